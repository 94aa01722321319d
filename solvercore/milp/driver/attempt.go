package driver

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

const (
	progressInterval = 200 * time.Millisecond
	// stopGrace is how long an interrupted engine gets to stop. After that the solve returns with what was copied out,
	// and the engine's thread cleans up whenever it does notice.
	stopGrace = 250 * time.Millisecond
)

// attempt is one run of an engine, on the solve's model or on a form of it.
type attempt struct {
	engine Engine
	form   reformulate.Form
	// request holds the run's settings. Its model and callbacks are filled in by [attempt.run],
	// and its start is a point of the solve's model.
	request     Request
	newBrancher func() branch.Rule
	// takeBound is set if the form keeps the model's best solutions, so that the run's bound and nodes count.
	takeBound func(bound float64)
	// imports says that other attempts run beside this one, and that it should take their solutions.
	imports bool
	// giveTurn, if set, runs whenever the engine asks for those solutions, and the engine waits for it.
	// It is told the LP iterations since its last run.
	giveTurn func(iterations int64)
	// stopsAtGap says that bounds or solutions come from elsewhere too, so the engine cannot tell when the gap is reached.
	stopsAtGap bool
	// ignoresGap says that the engine's solutions may be none of the model's, so that its own gap means nothing.
	ignoresGap bool
	// log, if set, takes the engine's log, each line after the label.
	log   *engineLog
	label string
}

// ending is how an attempt ended.
type ending struct {
	Claim
	engine Engine
	tuned  bool // it ran with parameters
	err    error
	// iterations are those of its LPs.
	iterations int64
	// rejected is the engine's best point, rounded, if it failed the check, and fault is why it did.
	rejected []float64
	fault    error
}

// fatal returns the error unless another try could get past it.
func (e ending) fatal() error {
	if errors.Is(e.err, ErrNumerical) {
		return nil
	}
	return e.err
}

// run runs the engine on a thread of its own, and offers each of its points to the tracker.
// It keeps to the deadline and to ctx even when the engine is too busy to notice them.
func (a attempt) run(ctx context.Context, t *tracker) ending {
	if status := overdue(ctx, a.request.Deadline); status != "" {
		return ending{Claim: Claim{Status: status}, engine: a.engine}
	}
	engineCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	if deadline := a.request.Deadline; !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), interrupt).Stop()
	}
	relay := newRelay(a, t, interrupt)
	request := relay.request()

	var meter threadMeter
	done := make(chan outcome, 1)
	go func() { done <- runOnThread(engineCtx, a.engine, request, &meter) }()
	result, finished := await(engineCtx, t, done)
	if !finished {
		result = awaitStop(ctx, done, &meter)
	}
	t.addWork(0, 0, result.cpu)

	end := relay.detach()
	end.Claim, end.engine, end.tuned = result.claim, a.engine, len(a.request.Params) > 0
	end.err = cmp.Or(end.err, result.err)
	// An LP that was cut off can surface as a time limit or as numerical trouble.
	cutOff := end.Status == milp.Interrupted || end.Status == milp.TimeLimit || errors.Is(end.err, ErrNumerical)
	if cutOff && engineCtx.Err() != nil {
		end.Status, end.err = cmp.Or(overdue(ctx, a.request.Deadline), milp.GapLimit), end.fatal()
	}
	return end
}

// outcome is what an engine's thread returns.
type outcome struct {
	claim Claim
	err   error
	cpu   time.Duration
}

func runOnThread(ctx context.Context, engine Engine, request Request, meter *threadMeter) outcome {
	runtime.LockOSThread() // an engine's errors and the processor clock belong to the thread
	defer runtime.UnlockOSThread()
	meter.start()
	claim, err := engine.Run(ctx, request)
	return outcome{claim, err, meter.used()}
}

// await reports progress until the engine ends or is interrupted.
func await(ctx context.Context, t *tracker, done <-chan outcome) (result outcome, finished bool) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case result = <-done:
			return result, true
		case <-ticker.C:
			t.report()
		case <-ctx.Done():
			return result, false
		}
	}
}

// awaitStop waits a little for an interrupted engine, unless it has lost a race.
func awaitStop(ctx context.Context, done <-chan outcome, meter *threadMeter) outcome {
	abandoned := outcome{claim: Claim{Status: milp.Interrupted}, cpu: meter.used()}
	if errors.Is(context.Cause(ctx), errRaceOver) {
		return abandoned
	}
	select {
	case result := <-done:
		return result
	case <-time.After(stopGrace):
		return abandoned
	}
}

// overdue returns the status of a solve that may not go on, or else "".
func overdue(ctx context.Context, deadline time.Time) milp.Status {
	switch {
	case ctx.Err() != nil:
		return milp.Interrupted
	case !deadline.IsZero() && !time.Now().Before(deadline):
		return milp.TimeLimit
	}
	return ""
}
