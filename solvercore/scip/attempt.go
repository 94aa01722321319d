//go:build cgo

package scip

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	progressEvery = 200 * time.Millisecond
	// patience is how long an interrupted SCIP gets to stop. After that the solve returns with what was copied out,
	// and SCIP's thread cleans up whenever it does notice.
	patience = 250 * time.Millisecond
)

// baseParams apply to every instance, and leave the search as it is.
var baseParams = Params{
	"misc/catchctrlc":        "false", // signals belong to Go
	"display/verblevel":      "0",
	"timing/statistictiming": "false", // spares two clock readings for each call of each plug-in
}

// attempt is one run of SCIP on the search's model, on a variant of it with the same columns, or on a part of it.
type attempt struct {
	model    *milp.Model
	origin   []float64  // if set, the model's columns are measured from this point
	part     *milp.Part // if set, the model is that of this part
	start    []float64  // a solution of the search's model, or the part's columns of one
	params   []Params   // later ones win
	deadline time.Time  // zero for none
	nodes    int64      // zero for no limit
	memory   int64      // in bytes, zero for no limit
	gap      float64
	seed     int64
	brancher Brancher
	// whole says that the model has the same solutions as the search's, so that its bound and its nodes count.
	whole bool
	// shares says that other attempts run beside this one, on the same model, and that it should take their solutions.
	shares bool
	team   *team // set if they divide one tree
}

// ending is how an attempt ended. The status is SCIP's claim, and not yet believed.
type ending struct {
	status milp.Status
	err    error
	cpu    time.Duration
	// rejected is SCIP's best point, rounded, if it failed the check, and fault is why it did.
	rejected []float64
	fault    error
}

// try runs an attempt on a thread of its own, and offers each of its solutions to the search.
func (s *search) try(ctx context.Context, a attempt) ending {
	if status := overdue(ctx, a.deadline); status != "" {
		return ending{status: status}
	}
	var (
		rejected []float64
		fault    error
		own      = s.model.Sense() * milp.Inf // the objective of SCIP's best point
	)
	in := newInstance(a.model)
	in.brancher = a.brancher
	in.onIncumbent = func(values []float64) {
		for j, origin := range a.origin {
			values[j] += origin
		}
		if a.part != nil {
			values = a.part.Whole(values)
		}
		if rejected, fault = nil, s.offer(values); fault != nil {
			rejected = values
		}
		own = s.model.Objective(values)
	}
	in.better = func() []float64 { return s.bestIfBetterThan(own) }
	if a.team != nil {
		a.team.join(in)
	}
	if a.whole {
		s.follow(in)
	}
	began, done := time.Now(), make(chan ending, 1)
	go func() {
		runtime.LockOSThread() // SCIP's errors and the CPU clock belong to the thread
		defer runtime.UnlockOSThread()
		defer in.free() // after the result is out: nobody need wait for it
		before := threadTime()
		status, err := s.runInstance(in, a)
		done <- ending{status: status, err: err, cpu: threadTime() - before}
	}()
	end := s.supervise(ctx, in, a.deadline, done)
	in.detach()
	if end.cpu == 0 {
		end.cpu = time.Since(began) // the most that an abandoned thread can have used
	}
	if errors.Is(end.err, errMemory) {
		end.status, end.err = milp.MemoryLimit, nil
	}
	end.rejected, end.fault = rejected, fault
	s.account(in, end)
	return end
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

// supervise reports progress until the instance ends, or is stopped by a limit, or has ignored a stop for too long.
func (s *search) supervise(ctx context.Context, in *instance, deadline time.Time, done <-chan ending) ending {
	limited := ctx
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for limited.Err() == nil && !s.closed() {
		select {
		case end := <-done:
			return end
		case <-ticker.C:
			s.report()
		case <-limited.Done():
		}
	}
	reason := cmp.Or(overdue(ctx, deadline), milp.GapLimit)
	in.interrupt()
	if errors.Is(context.Cause(ctx), errOutrun) {
		return ending{status: reason}
	}
	select {
	case end := <-done:
		// An LP that was cut off can surface as a time limit or as an LP error.
		if end.status == milp.Interrupted || end.status == milp.TimeLimit || errors.Is(end.err, errLP) {
			end.status, end.err = reason, nil
		}
		return end
	case <-time.After(patience):
		return ending{status: reason}
	}
}

func (s *search) runInstance(in *instance, a attempt) (milp.Status, error) {
	if err := in.create(); err != nil {
		return "", err
	}
	if a.brancher != nil {
		if err := in.includeBrancher(s.options.BrancherLevels); err != nil {
			return "", err
		}
	}
	for _, params := range append([]Params{baseParams, a.limitParams()}, a.params...) {
		if err := in.setParams(params); err != nil {
			return "", err
		}
	}
	// After the parameters, since switching heuristics off would take this one with them.
	if a.shares {
		if err := in.includeSharing(); err != nil {
			return "", err
		}
	}
	if a.team != nil {
		if err := in.includeTeam(); err != nil {
			return "", err
		}
	}
	if err := in.load(); err != nil {
		return "", err
	}
	if a.start != nil {
		start := slices.Clone(a.start)
		for j, origin := range a.origin {
			start[j] -= origin
		}
		if _, err := in.addSolution(start, false); err != nil {
			return "", err
		}
	}
	// SCIP's own limit reaches the sub-problems of its heuristics, which an interrupt does not.
	if !a.deadline.IsZero() {
		if err := in.setParam("limits/time", formatReal(max(time.Until(a.deadline).Seconds(), 0))); err != nil {
			return "", err
		}
	}
	return in.solve()
}

func (a attempt) limitParams() Params {
	params := Params{
		"randomization/randomseedshift": strconv.FormatInt(a.seed&math.MaxInt32, 10),
		"limits/gap":                    formatReal(a.gap),
	}
	if a.nodes > 0 {
		params["limits/totalnodes"] = strconv.FormatInt(a.nodes, 10)
	}
	if a.memory > 0 {
		params["limits/memory"] = formatReal(float64(a.memory>>10) / (1 << 10))
	}
	return params
}

func formatReal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // the calling thread's clock always exists
	return time.Duration(now.Nano())
}
