// Package engine solves job shops exactly, in pure Go.
//
// Each thread divides its time among a few activities, which share the best schedule and the best bound: a local search
// for better schedules; a proof, by clause learning, that none is better than the best; and probes, which raise the
// bound by refuting lower ceilings while that proof is out of reach. A plain shop's local search is a tabu search.
// Any other shop gets simulated annealing, and a large neighbourhood search on the prover.
package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/anneal"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// MaxThreads is the most threads that a solve uses, however many it is offered.
const MaxThreads = 64

const progressInterval = 200 * time.Millisecond

// Options control a solve. The zero value solves to optimality on all cores.
type Options struct {
	// Limits end the solve early. A node is a branching decision or a move of the local search.
	milp.Limits
	// Threads is all cores if zero. One thread and one seed always give one result, unless the clock stops the solve.
	Threads int
	Seed    int64
	// Start is a warm start. Only its machines and its order of work count.
	Start jobshop.Schedule
	// Offers, if set, hands the running solve schedules that were found elsewhere. Each is taken as a warm start is.
	Offers <-chan jobshop.Schedule
	// Progress, if set, is called a few times a second on the goroutine that called Solve.
	Progress func(milp.Progress)
	// Incumbent, if set, receives the first schedule and then, as often as Progress is called, any better one.
	// It runs on the goroutine that called Solve, while the search goes on, and may keep the schedule.
	Incumbent func(jobshop.Schedule, milp.Progress)
	// ObjectiveOnly ends the solve once the objective is proved, with its ties unbroken.
	ObjectiveOnly bool

	anySchedule bool // the first schedule ends the solve
}

// Result is how a solve ended. Optimal speaks of the objective; a note says if the ties were not broken for certain.
type Result struct {
	milp.Outcome
	// Schedule has passed [jobshop.Shop.Check]. It is nil only if deadlines or fixed starts allow none, or none was found in time.
	Schedule jobshop.Schedule
	// Conflict is set if the shop is infeasible.
	Conflict *Conflict
}

// Solve minimises a shop's objective. Cancelling the context is no error: the status is then Interrupted.
func Solve(ctx context.Context, shop *jobshop.Shop, options Options) (*Result, error) {
	began := time.Now()
	if err := shop.Validate(); err != nil {
		return nil, input.Errorf("%w", err)
	}
	result, err := solve(ctx, shop, options, began)
	if err != nil || result.Status != milp.Infeasible || result.Conflict != nil {
		return result, err
	}
	result.Conflict, err = findConflict(ctx, shop, options, began)
	result.Elapsed = time.Since(began)
	return result, err
}

func solve(ctx context.Context, shop *jobshop.Shop, options Options, began time.Time) (*Result, error) {
	problem := flat.New(shop)
	s := &shared{ctx: ctx, problem: problem, options: options, began: began}
	s.score, s.lower = flat.NoScore, lowerBounds(problem)
	var notes []string
	if options.Start != nil {
		start, err := repair(problem, options.Start)
		if err != nil && !problem.Rescheduling { // there the plan has changed since, which is no fault
			notes = append(notes, fmt.Sprintf("the warm start was refused: %v", err))
		}
		s.update(report{found: start})
	}
	_, goOn := s.update(report{found: dispatch(problem)})
	announce := s.announcer()
	announce()
	if goOn && s.best == nil && !options.anySchedule {
		if result, err := refuteRelaxation(ctx, problem, options, began); result != nil || err != nil {
			return result, err
		}
	}
	if goOn {
		threads := options.Threads
		if threads <= 0 {
			threads = runtime.GOMAXPROCS(0)
		}
		workers, workerNotes := newWorkers(s, min(threads, MaxThreads))
		notes = append(notes, workerNotes...)
		run(workers, announce)
		announce()
	}
	return s.result(notes)
}

// dispatch returns a first schedule, or nil if that misses a deadline or a fixed start.
func dispatch(problem *flat.Problem) *flat.Solution {
	if problem.Plain {
		schedule, _ := problem.Shop.Dispatch()
		return problem.FromSchedule(schedule)
	}
	if first := anneal.Dispatch(problem); check(problem, first) == nil {
		return first
	}
	return nil
}

// repair returns a valid solution with a schedule's choices and order of work.
func repair(problem *flat.Problem, schedule jobshop.Schedule) (*flat.Solution, error) {
	if problem.Plain {
		compact, _, err := problem.Shop.Compact(schedule)
		if err != nil {
			return nil, err
		}
		return problem.FromSchedule(compact), nil
	}
	if err := problem.Shop.Fits(schedule); err != nil {
		return nil, err
	}
	solution := anneal.Tidy(problem, problem.FromSchedule(schedule))
	if err := check(problem, solution); err != nil {
		return nil, err
	}
	return solution, nil
}

// check has the checker judge a solution, and compares its score with the engine's.
func check(problem *flat.Problem, solution *flat.Solution) error {
	e, err := problem.Shop.Evaluate(problem.ToSchedule(solution))
	if err != nil {
		return err
	}
	if claimed := problem.Score(solution); claimed != (flat.Score{int64(e.Objective), int64(e.Moved), int64(e.Makespan)}) {
		return fmt.Errorf("its score is %v, and not %v", e.Score, claimed)
	}
	return nil
}

// tidy starts a valid solution's operations as early as their order allows. The annealer does that, and it need not
// know every rule, so the result is checked.
func tidy(problem *flat.Problem, solution *flat.Solution) *flat.Solution {
	if problem.Plain {
		return solution
	}
	if early := anneal.Tidy(problem, solution); check(problem, early) == nil {
		return early
	}
	return solution
}

// announcer returns a function that tells the caller of Solve how things stand.
func (s *shared) announcer() func() {
	var announced *flat.Solution
	return func() {
		now, progress := s.snapshot()
		if s.options.Progress != nil {
			s.options.Progress(progress)
		}
		if s.options.Incumbent != nil && now.best != announced {
			announced = now.best
			s.options.Incumbent(s.problem.ToSchedule(now.best), progress)
		}
	}
}

// run returns when all workers have. Meanwhile it ticks, and passes on the offers.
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
	pool := workers[0].workerPool
	offers := pool.shared.options.Offers
	// The first ticks come quickly, as most of a solve's progress does.
	wait := time.Millisecond
	for timer := time.NewTimer(wait); ; {
		select {
		case <-done:
			return
		case offer, open := <-offers:
			if open {
				pool.offer(offer)
			} else {
				offers = nil
			}
		case <-timer.C:
			tick()
			wait = min(wait*3/2, progressInterval)
			timer.Reset(wait)
		}
	}
}

// result checks the incumbent once more, and words the outcome.
func (s *shared) result(notes []string) (*Result, error) {
	if s.err != nil {
		return nil, s.err
	}
	_, progress := s.snapshot()
	result := &Result{Outcome: milp.Outcome{Status: s.status, Progress: progress, Notes: notes}}
	if s.best == nil {
		return result, nil
	}
	best := tidy(s.problem, s.best)
	if err := check(s.problem, best); err != nil {
		return nil, fmt.Errorf("the job-shop engine made an invalid schedule: %w", err)
	}
	s.score = s.problem.Score(best)
	if objective, lower := s.score[flat.ObjectiveLevel], s.lower[flat.ObjectiveLevel]; objective < lower {
		return nil, fmt.Errorf("the job-shop engine claims a bound of %d for a schedule that scores %d", lower, objective)
	}
	result.Status, result.Objective, result.Schedule = s.verdict(), float64(s.score[flat.ObjectiveLevel]), s.problem.ToSchedule(best)
	switch level := s.level(); {
	case result.Status != milp.Optimal:
	case level == flat.MovedLevel:
		result.Notes = append(result.Notes, "the objective is proved optimal, but another such schedule may move fewer operations")
	case level == flat.MakespanLevel:
		result.Notes = append(result.Notes, "the objective is proved optimal, but another such schedule may have a shorter makespan")
	}
	return result, nil
}
