package driver

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// Root is what a heuristic may do before the main search, within the solve's limits.
type Root interface {
	// Complete fixes a guess's values and searches the columns that it leaves free (NaN) for a few nodes, to a share of
	// the gap limit. It returns the solve's best solution so far, which must not be changed, or nil.
	Complete(guess []float64, gapShare float64) (best []float64)
	// CompleteWithin is Complete with a node limit of its own, and stops at minGap if that is wider.
	CompleteWithin(guess []float64, gapShare, minGap float64, nodes int64) (best []float64)
	// Solve solves other models, on all the solve's threads.
	Solve(subproblems ...Subproblem) []milp.Result
	// Incumbent returns the solve's best solution so far, which must not be changed, or nil.
	Incumbent() []float64
	// SetParams replaces the parameters of the engine that the options name, for the rest of the solve.
	SetParams(params Params)
	// SetDualBound supplies a bound, for which the caller vouches. It can end a solve at its gap limit, but never
	// makes one optimal, and is ignored where floating point cannot be trusted.
	SetDualBound(bound float64)
	// ShouldContinue reports whether there is time for more, and the gap limit has not been reached.
	ShouldContinue() bool
	// CanComplete is ShouldContinue for Complete, which may use a third of a time limit.
	CanComplete() bool
}

// Subproblem is a model that a root heuristic solves.
type Subproblem struct {
	Model *milp.Model
	Start []float64
	// Engine, if set, and Params replace the solve's engine, parameters and branching rule.
	Engine   string
	Params   Params
	GapShare float64 // of the solve's gap limit
	Nodes    int64   // zero for no limit
}

// completionNodes is the node limit of [Root.Complete].
const completionNodes = 300

// root is the [Root] of one solve.
type root struct {
	solve *solve
	ctx   context.Context
	// completionDeadline leaves two thirds of a time limit to work that gives a bound.
	completionDeadline time.Time
}

func newRoot(ctx context.Context, s *solve) *root {
	r := &root{solve: s, ctx: ctx}
	if !s.deadline.IsZero() {
		r.completionDeadline = time.Now().Add(time.Until(s.deadline) / 3)
	}
	return r
}

func (r *root) ShouldContinue() bool { return r.hasTimeUntil(r.solve.deadline) }

func (r *root) CanComplete() bool { return r.hasTimeUntil(r.completionDeadline) }

func (r *root) hasTimeUntil(deadline time.Time) bool {
	return overdue(r.ctx, deadline) == "" && !r.solve.tracker.gapReached()
}

func (r *root) Complete(guess []float64, gapShare float64) []float64 {
	return r.CompleteWithin(guess, gapShare, 0, completionNodes)
}

func (r *root) CompleteWithin(guess []float64, gapShare, minGap float64, nodes int64) []float64 {
	s := r.solve
	switch sub := s.model.Fix(guess); {
	case sub.Violated != nil:
	case len(sub.Columns) == 0:
		_ = s.tracker.offer(sub.Whole(nil)) // a guess may be wrong
	default:
		a := s.leadAttempt(reformulate.Restrict(sub).Then(s.workable(sub.Model)))
		a.request.Deadline = r.completionDeadline
		a.request.Limits = milp.Limits{Nodes: nodes, Gap: max(gapShare*s.options.Limits.Gap, minGap), MemoryBytes: s.options.Limits.MemoryBytes}
		a.run(r.ctx, s.tracker) // any fault of the engine's comes up again in the main search
	}
	return r.Incumbent()
}

func (r *root) Incumbent() []float64 {
	best, _ := r.solve.tracker.incumbent()
	return best
}

func (r *root) SetParams(params Params) {
	if r.solve.options.Engine != "" { // otherwise it was passed over
		r.solve.options.Params = params
	}
}

func (r *root) Solve(subproblems ...Subproblem) []milp.Result {
	results := make([]milp.Result, len(subproblems))
	threads := min(max(r.solve.options.Threads, 1), len(subproblems))
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range threads {
		workers.Go(func() {
			for k := int(next.Add(1)) - 1; k < len(subproblems); k = int(next.Add(1)) - 1 {
				results[k] = r.solveOne(subproblems[k], threads)
				r.solve.tracker.addWork(0, results[k].Iterations, results[k].CPU)
				r.solve.tracker.report()
			}
		})
	}
	workers.Wait()
	return results
}

// solveOne gives a result with no solution and no bound for a subproblem that fails, or for which there is no time.
func (r *root) solveOne(sub Subproblem, threads int) milp.Result {
	s := r.solve
	nothing := milp.Result{Outcome: milp.Outcome{Progress: nothingKnown(sub.Model)}}
	if overdue(r.ctx, s.deadline) != "" {
		return nothing
	}
	options := Options{Engine: sub.Engine, Params: sub.Params, Seed: s.options.Seed, Start: sub.Start}
	if sub.Engine == "" {
		options.Engine, options.Params = s.options.Engine, s.options.Params
		options.NewBrancher, options.BranchLevels = s.options.NewBrancher, s.options.BranchLevels
	}
	options.Limits = milp.Limits{Time: timeLimitFor(s.deadline), Gap: sub.GapShare * s.options.Limits.Gap, Nodes: sub.Nodes}
	if memory := s.options.Limits.MemoryBytes; memory > 0 {
		options.Limits.MemoryBytes = max(memory/int64(threads), 1)
	}
	result, err := s.solver.Solve(r.ctx, sub.Model, options)
	if err != nil || result.Status == milp.NumericalFailure {
		return nothing
	}
	return result
}

func (r *root) SetDualBound(bound float64) {
	if r.solve.hazard != nil {
		return // it was added up in floating point
	}
	const margin = 1e-6 // for the tolerances of the solves that it came from
	r.solve.tracker.raiseBound(bound - r.solve.model.Sense()*margin*(1+math.Abs(bound)))
	r.solve.tracker.report()
}
