// Package engine solves job shops exactly, in pure Go.
//
// Each thread divides its time among three activities, which share the best schedule and the best bound:
// a tabu search for shorter schedules; a proof, by clause learning, that none is shorter than the best;
// and probes, which raise the bound by refuting easier deadlines while that proof is out of reach.
package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// MaxThreads is the most threads that a solve uses, however many it is offered.
const MaxThreads = 64

const progressInterval = 200 * time.Millisecond

// Options control a solve. The zero value solves to optimality on all cores.
type Options struct {
	// Limits end the solve early. A node is a branching decision or a move of the tabu search.
	milp.Limits
	// Threads is all cores if zero. One thread and one seed always give one result, unless the clock stops the solve.
	Threads int
	Seed    int64
	// Start is a warm start. Only its machines and its order of work count.
	Start jobshop.Schedule
	// Progress, if set, is called a few times a second on the goroutine that called Solve.
	Progress func(milp.Progress)
	// Incumbent, if set, receives the first schedule and then, as often as Progress is called, any better one.
	// It runs on the goroutine that called Solve, while the search goes on, and may keep the schedule.
	Incumbent func(jobshop.Schedule, milp.Progress)
}

// Result is how a solve ended. It always has a schedule, which has passed [jobshop.Shop.Check], and a bound.
type Result struct {
	milp.Outcome
	Schedule jobshop.Schedule
}

// Solve minimises a shop's makespan. Cancelling the context is no error: the status is then Interrupted.
func Solve(ctx context.Context, shop *jobshop.Shop, options Options) (*Result, error) {
	began := time.Now()
	if err := shop.Validate(); err != nil {
		return nil, input.Errorf("%w", err)
	}
	first, notes := firstSchedule(shop, options.Start)
	problem := flat.New(shop)
	b := newBoard(ctx, problem, problem.FromSchedule(first), options.Limits, began)
	threads := options.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var announced *flat.Solution
	announce := func() {
		best, progress := b.snapshot()
		if options.Progress != nil {
			options.Progress(progress)
		}
		if options.Incumbent != nil && best != announced {
			announced = best
			options.Incumbent(problem.ToSchedule(best), progress)
		}
	}
	announce()
	if !b.finished() {
		workers, staffNotes := staff(b, min(threads, MaxThreads), options.Seed)
		notes = append(notes, staffNotes...)
		run(workers, announce)
		announce()
	}

	schedule := problem.ToSchedule(b.best)
	makespan, err := shop.Check(schedule)
	if err != nil {
		return nil, fmt.Errorf("the job-shop engine made an invalid schedule: %w", err)
	}
	if makespan != int(b.best.Makespan) || makespan < int(b.bound) {
		return nil, fmt.Errorf("the job-shop engine claims a makespan of %d and a bound of %d for a schedule of length %d", b.best.Makespan, b.bound, makespan)
	}
	return &Result{milp.Outcome{Status: b.status, Progress: b.progress(), Notes: notes}, schedule}, nil
}

// firstSchedule returns the shorter of the warm start and a dispatched schedule.
func firstSchedule(shop *jobshop.Shop, start jobshop.Schedule) (schedule jobshop.Schedule, notes []string) {
	schedule, makespan := shop.Dispatch()
	if start == nil {
		return schedule, nil
	}
	compact, length, err := shop.Compact(start)
	if err != nil {
		return schedule, []string{fmt.Sprintf("the warm start was refused: %v", err)}
	}
	if length <= makespan {
		return compact, nil
	}
	return schedule, nil
}

// run returns when all workers have, and ticks meanwhile.
func run(workers []*worker, tick func()) {
	var running sync.WaitGroup
	for _, w := range workers {
		running.Go(w.run)
	}
	done := make(chan struct{})
	go func() {
		running.Wait()
		close(done)
	}()
	// The first ticks come quickly, as most of a solve's progress does.
	for wait := time.Millisecond; ; wait = min(wait*3/2, progressInterval) {
		select {
		case <-done:
			return
		case <-time.After(wait):
			tick()
		}
	}
}
