package engine

import (
	"context"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Conflict is a set of deadlines and fixed starts that cannot all be met. It is empty if the calendars alone leave too
// little time.
type Conflict struct {
	Deadlines []int           // jobs
	Fixed     []jobshop.Index // operations
	// Smallest is whether it is proved that no smaller set clashes. The search for one may run out of time.
	Smallest bool
}

// Limits on the search for a small conflict.
const (
	maxTrialNodes    = 2_000_000
	maxConflictNodes = 30_000_000
	maxTrials        = 3000
)

// promise is a job's deadline, if its Operation is None, or else an operation's fixed start.
type promise = jobshop.Index

func promisesOf(shop *jobshop.Shop) []promise {
	var all []promise
	for j, job := range shop.Jobs {
		if job.Deadline != nil {
			all = append(all, promise{Job: j, Operation: flat.None})
		}
		for k := range job.Operations {
			if job.Operations[k].Fixed != nil {
				all = append(all, promise{Job: j, Operation: k})
			}
		}
	}
	return all
}

// conflictFinder tries sets of promises, each by solving the shop with those alone.
type conflictFinder struct {
	ctx     context.Context
	shop    *jobshop.Shop
	options Options
	began   time.Time

	nodes, trials int64
	unsure        bool // some trial ended with neither a schedule nor a proof
	err           error
	met           []map[promise]bool // for each schedule found, the promises that it keeps
}

// findConflict explains an infeasible shop. It first narrows the promises to a set with none to spare, and then looks
// for a smaller one anywhere.
func findConflict(ctx context.Context, shop *jobshop.Shop, options Options, began time.Time) (*Conflict, error) {
	f := &conflictFinder{ctx: ctx, shop: shop, options: options, began: began}
	all := promisesOf(shop)
	clash := f.narrow(nil, all, true)
	for size := 1; size < len(clash) && !f.unsure; size++ {
		if smaller := f.extend(nil, all, size); smaller != nil {
			clash = smaller
		}
	}
	conflict := &Conflict{Smallest: !f.unsure}
	for _, p := range all {
		switch {
		case !slices.Contains(clash, p):
		case p.Operation == flat.None:
			conflict.Deadlines = append(conflict.Deadlines, p.Job)
		default:
			conflict.Fixed = append(conflict.Fixed, p)
		}
	}
	return conflict, f.err
}

// narrow returns a part of the candidates that clashes with the kept promises, as all of them do, and has none to spare
// (QuickXplain: Junker 2004).
func (f *conflictFinder) narrow(kept, candidates []promise, tryKept bool) []promise {
	if tryKept && f.try(kept) == nil {
		return nil
	}
	if len(candidates) <= 1 {
		return candidates
	}
	left, right := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	fromRight := f.narrow(slices.Concat(kept, left), right, true)
	fromLeft := f.narrow(slices.Concat(kept, fromRight), left, len(fromRight) > 0)
	return slices.Concat(fromLeft, fromRight)
}

// extend looks for a conflict of at most some size that has the kept promises and otherwise only candidates.
// Any such conflict has a promise that a schedule for the kept ones breaks (Reiter 1987).
func (f *conflictFinder) extend(kept, candidates []promise, size int) []promise {
	met := f.try(kept)
	if met == nil {
		return kept
	}
	if len(kept) == size {
		return nil
	}
	for _, p := range candidates {
		if met[p] || f.unsure {
			continue
		}
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(other promise) bool { return other == p })
		if clash := f.extend(append(slices.Clone(kept), p), candidates, size); clash != nil {
			return clash
		}
	}
	return nil
}

// try returns nil if some promises are proved to clash. Otherwise it returns the most promises that it knows a schedule
// to keep with them.
func (f *conflictFinder) try(kept []promise) map[promise]bool {
	f.trials++
	var known map[promise]bool
	for _, met := range f.met {
		if len(met) >= len(known) && !slices.ContainsFunc(kept, func(p promise) bool { return !met[p] }) {
			known = met
		}
	}
	outOfTime := f.ctx.Err() != nil || f.options.Time > 0 && time.Since(f.began) >= f.options.Time
	exhausted := len(f.met) > maxTrials || f.trials > 100*maxTrials || f.nodes > maxConflictNodes
	switch {
	case outOfTime || exhausted || f.err != nil:
		f.unsure = true
		return map[promise]bool{}
	case known != nil:
		return known
	}
	relaxed := relax(f.shop, kept)
	result, err := solveForAny(f.ctx, relaxed, f.options, f.began)
	if err != nil {
		f.err = err
		return map[promise]bool{}
	}
	f.nodes += result.Nodes + int64(relaxed.OperationCount())
	switch {
	case result.Status == milp.Infeasible:
		return nil
	case result.Schedule == nil:
		f.unsure = true
		return map[promise]bool{}
	}
	met := f.keptBy(relaxed, result.Schedule)
	f.met = append(f.met, met)
	return met
}

// keptBy returns the promises that a schedule of a relaxed shop keeps.
func (f *conflictFinder) keptBy(relaxed *jobshop.Shop, schedule jobshop.Schedule) map[promise]bool {
	e, _ := relaxed.Evaluate(schedule) // the engine has checked it
	met := map[promise]bool{}
	for _, p := range promisesOf(f.shop) {
		job := &f.shop.Jobs[p.Job]
		switch {
		case len(schedule[p.Job]) == 0:
		case p.Operation == flat.None && e.JobEnds[p.Job] <= *job.Deadline,
			p.Operation != flat.None && schedule[p.Job][p.Operation].Start == *job.Operations[p.Operation].Fixed:
			met[p] = true
		}
	}
	return met
}

func solveForAny(ctx context.Context, shop *jobshop.Shop, options Options, began time.Time) (*Result, error) {
	if shop.OperationCount() == 0 {
		return &Result{Schedule: shop.NewSchedule()}, nil
	}
	limits := milp.Limits{Time: options.Time, MemoryBytes: options.MemoryBytes, Nodes: maxTrialNodes}
	return solve(ctx, shop, Options{Limits: limits, Threads: options.Threads, Seed: options.Seed, anySchedule: true}, began)
}

// relax returns a shop with only some of its promises. Jobs that have no bearing on those could run last, so they lose
// their operations, unless there are set-ups: one of them might then shorten a set-up by running in between.
func relax(shop *jobshop.Shop, kept []promise) *jobshop.Shop {
	relaxed := *shop
	relaxed.Objective, relaxed.Jobs = jobshop.Makespan, make([]jobshop.Job, len(shop.Jobs))
	var include func(j int)
	include = func(j int) {
		job := &relaxed.Jobs[j]
		if job.Operations != nil {
			return
		}
		job.Name, job.Operations = shop.Jobs[j].Name, slices.Clone(shop.Jobs[j].Operations)
		for k := range job.Operations {
			operation := &job.Operations[k]
			operation.Fixed, operation.Previous = nil, nil
			for _, before := range operation.After {
				include(before)
			}
		}
	}
	if len(shop.Setups) > 0 {
		for j := range shop.Jobs {
			include(j)
		}
	}
	for _, p := range kept {
		include(p.Job)
		if p.Operation == flat.None {
			relaxed.Jobs[p.Job].Deadline = shop.Jobs[p.Job].Deadline
		} else {
			relaxed.At(p).Fixed = shop.At(p).Fixed
		}
	}
	return &relaxed
}

// refuteRelaxation looks for a conflict among the jobs with promises alone, and without the set-ups. That finds the
// plain mistakes in a shop too large for the prover. It returns nil if there is none.
func refuteRelaxation(ctx context.Context, problem *flat.Problem, options Options, began time.Time) (*Result, error) {
	const minOperations = 500 // below that, the prover copes with the whole shop
	if len(problem.Ops) < minOperations {
		return nil, nil
	}
	shop := *problem.Shop
	shop.Setups = nil
	trial := options
	if options.Time > 0 {
		trial.Time = options.Time / 4
	}
	result, err := solveForAny(ctx, relax(&shop, promisesOf(&shop)), trial, began)
	if err != nil || result.Status != milp.Infeasible {
		return nil, err
	}
	if result.Conflict, err = findConflict(ctx, &shop, options, began); err != nil {
		return nil, err
	}
	// With the set-ups, a smaller set might clash.
	size := len(result.Conflict.Deadlines) + len(result.Conflict.Fixed)
	result.Conflict.Smallest = result.Conflict.Smallest && (problem.Setups == nil || size == 1)
	return result, nil
}
