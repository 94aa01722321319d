package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// outageStreak failures in a row are checked with a control. Each check that passes doubles the count, up to
	// maxStreak, so that a region of bad designs costs few checks. At the end of the work, finalStreak are enough.
	outageStreak, maxStreak, finalStreak = 5, 160, 2

	// The wait before each new try doubles, within these bounds.
	firstBackOff, maxBackOff = 250 * time.Millisecond, 30 * time.Second
	// By default an outage may last as long as the work before it, within these bounds.
	minOutageLimit, maxOutageLimit = 30 * time.Second, time.Hour
)

// CouldBeOutage reports whether so many failures in a row call for a check.
func CouldBeOutage(streak int, atTheEnd bool) bool {
	return streak >= outageStreak || atTheEnd && streak >= finalStreak
}

// ErrUnavailable says that an outage has outlasted its limit. The designs that it hit have no outcome yet.
var ErrUnavailable = errors.New("the evaluator is unavailable")

// Guard is a [Batcher] that tells a failure of the design from an outage, such as that of a licence server.
//
// It holds a failure back until an evaluation that began after it has succeeded. After a streak of failures it repeats
// a control: a request that succeeded before. If the control fails too, or if an answer asks for a retry, it backs off
// until the evaluator works again, and then repeats what failed. So only the designs' own failures are handed over.
type Guard struct {
	Batcher Batcher
	// Control is a request that succeeded in an earlier attempt, if there is one.
	Control *Request
	// OutageLimit is how long an outage may last. Zero is the default.
	OutageLimit time.Duration
	// Held, if it is set, is told of each failure that is held back. A response with the same ID follows.
	Held func(Response)
	// BackingOff, if it is set, is told the error that causes each wait.
	BackingOff func(cause string)
}

// EvaluateAll implements [Batcher].
func (g Guard) EvaluateAll(ctx context.Context, requests <-chan Request, done func(Response) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out, responses := make(chan Request), make(chan Response)
	go func() {
		defer close(responses)
		stop(g.Batcher.EvaluateAll(ctx, out, func(response Response) error {
			responses <- response
			return nil
		}))
	}()
	w := &watch{Guard: g, done: done, began: time.Now(), running: map[int]sent{}, streakLimit: outageStreak}
	err := w.run(ctx, requests, out, responses)
	if err == nil {
		close(out)
	} else {
		stop(err)
	}
	for response := range responses {
		if !response.Failed() && !w.isControl(response) {
			_ = done(response) // it finished as the work was called off, and the first error stands
		}
	}
	return err
}

// watch is the state of one call of [Guard.EvaluateAll].
type watch struct {
	Guard
	done  func(Response) error
	began time.Time

	// queue holds the requests to send, and running those that have been sent.
	queue   []Request
	running map[int]sent
	// answers counts the responses so far. It is the clock by which a start is known to follow a failure.
	answers int

	held                []heldFailure
	streak, streakLimit int
	// checking is the control, while it is in the queue or running. Down says that the last one failed.
	checking *Request
	down     bool

	// resume is set during a back-off. Since is when the outage began, and cause its latest error.
	resume  <-chan time.Time
	backOff time.Duration
	since   time.Time
	cause   string
}

type sent struct {
	Request
	at int
}

type heldFailure struct {
	request  Request
	response Response
	at       int
}

func (w *watch) run(ctx context.Context, in <-chan Request, out chan<- Request, responses <-chan Response) error {
	for {
		idle := len(w.queue) == 0 && len(w.running) == 0 && w.resume == nil
		if in == nil && idle {
			if len(w.held) == 0 || w.streak < finalStreak {
				return w.release(w.answers)
			}
			w.check()
		}
		taking, sending, next := in, out, Request{}
		if len(w.queue) > 0 || w.paused() {
			taking = nil
		}
		if len(w.queue) > 0 && (!w.paused() || w.checking != nil && w.queue[0].ID == w.checking.ID) {
			next = w.queue[0]
		} else {
			sending = nil
		}

		var err error
		select {
		case request, open := <-taking:
			if open {
				w.queue = append(w.queue, request)
			} else {
				in = nil
			}
		case sending <- next:
			w.queue = w.queue[1:]
			w.running[next.ID] = sent{next, w.answers}
		case response, open := <-responses:
			if !open {
				return context.Cause(ctx)
			}
			err = w.receive(response)
		case <-w.resume:
			err = w.endBackOff()
		}
		if err != nil {
			return err
		}
	}
}

// paused reports whether a new design would only join the failures.
func (w *watch) paused() bool {
	return w.resume != nil || w.down || w.checking != nil && w.streak >= w.streakLimit
}

func (w *watch) isControl(response Response) bool {
	return w.checking != nil && response.ID == w.checking.ID
}

func (w *watch) receive(response Response) error {
	request, found := w.running[response.ID]
	if !found {
		return fmt.Errorf("evaluation %d was not asked for, or was answered twice", response.ID)
	}
	delete(w.running, response.ID)
	w.answers++
	switch {
	case w.isControl(response):
		return w.judgeControl(request, response)
	case response.Retry:
		w.queue = slices.Insert(w.queue, min(len(w.queue), 1), request.Request) // a control keeps its place at the front
		w.beginBackOff(response.Error)
		return nil
	case !response.Failed():
		return w.succeed(request, response)
	case w.Control == nil:
		return w.done(response)
	}
	w.held = append(w.held, heldFailure{request.Request, response, w.answers})
	if w.Held != nil {
		w.Held(response)
	}
	w.streak++
	if w.streak >= w.streakLimit && w.checking == nil && !w.down {
		w.check()
	}
	return nil
}

func (w *watch) succeed(request sent, response Response) error {
	w.Control = &request.Request
	w.since, w.backOff = time.Time{}, 0
	if !w.down {
		w.streak, w.streakLimit = 0, outageStreak
		if err := w.release(request.at); err != nil {
			return err
		}
	}
	return w.done(response)
}

// release hands over the failures that were known by a time.
func (w *watch) release(by int) error {
	for len(w.held) > 0 && w.held[0].at <= by {
		response := w.held[0].response
		w.held = w.held[1:]
		if err := w.done(response); err != nil {
			return err
		}
	}
	return nil
}

func (w *watch) check() {
	w.checking = w.Control
	w.queue = slices.Insert(w.queue, 0, *w.Control)
}

func (w *watch) judgeControl(control sent, response Response) error {
	w.checking = nil
	if response.Failed() {
		w.down = true
		w.beginBackOff(response.Error)
		return nil
	}
	w.streak = 0
	if !w.down {
		w.streakLimit = min(2*w.streakLimit, maxStreak)
		return w.release(control.at)
	}
	for _, failure := range w.held {
		w.queue = append(w.queue, failure.request)
	}
	w.held, w.down = nil, false
	w.since, w.backOff = time.Time{}, 0
	return nil
}

func (w *watch) outageLimit() time.Duration {
	if w.OutageLimit > 0 {
		return w.OutageLimit
	}
	return min(max(w.since.Sub(w.began), minOutageLimit), maxOutageLimit)
}

func (w *watch) beginBackOff(cause string) {
	w.cause = cause
	if w.resume != nil {
		return
	}
	if w.since.IsZero() {
		w.since = time.Now()
	}
	w.backOff = min(max(2*w.backOff, firstBackOff), maxBackOff)
	wait := w.backOff
	if len(w.running) == 0 {
		wait = min(wait, w.outageLimit()-time.Since(w.since))
	}
	w.resume = time.After(wait)
	if w.BackingOff != nil {
		w.BackingOff(cause)
	}
}

// endBackOff gives up only if nothing is under way, since an evaluation that got its licence may yet finish.
func (w *watch) endBackOff() error {
	w.resume = nil
	if !w.since.IsZero() && time.Since(w.since) >= w.outageLimit() && len(w.running) == 0 {
		return fmt.Errorf("%w after %v of retries: %s", ErrUnavailable, time.Since(w.since).Round(time.Second), w.cause)
	}
	if w.down && w.checking == nil {
		w.check()
	}
	return nil
}
