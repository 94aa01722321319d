//go:build cgo

package scip

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const guessNodes = 300

// prelude is the [Prelude] of one solve.
type prelude struct {
	*search
	ctx context.Context
	// guessesEnd leaves two thirds of a time limit to work that gives a bound.
	guessesEnd time.Time
}

func (s *search) runPrelude(ctx context.Context) {
	if s.options.Prelude == nil {
		return
	}
	p := &prelude{search: s, ctx: ctx}
	if !s.deadline.IsZero() {
		p.guessesEnd = time.Now().Add(time.Until(s.deadline) / 3)
	}
	s.options.Prelude(p)
}

func (p *prelude) Wanted() bool { return overdue(p.ctx, p.deadline) == "" && !p.closed() }

func (p *prelude) MayTry() bool { return overdue(p.ctx, p.guessesEnd) == "" && !p.closed() }

func (p *prelude) Try(guess []float64, gapShare float64) []float64 {
	switch part := p.model.Hold(guess); {
	case part.Broken != nil:
	case len(part.Columns) == 0:
		_ = p.offer(part.Whole(nil)) // a guess may be wrong
	default:
		a := p.sideAttempt(part.Model)
		a.part, a.start, a.params, a.seed, a.brancher = part, part.Of(p.result.Values), []Params{p.options.Params}, p.options.Seed, p.options.Brancher
		a.deadline, a.nodes, a.gap = p.guessesEnd, guessNodes, gapShare*p.options.Limits.Gap
		p.try(p.ctx, a) // any fault of SCIP's comes up again in the main search
	}
	return p.result.Values
}

func (p *prelude) Solve(sides ...Side) []milp.Result {
	results, threads := make([]milp.Result, len(sides)), min(max(p.options.Threads, 1), len(sides))
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range threads {
		options := Options{Params: p.options.Params, Seed: p.options.Seed, BrancherLevels: p.options.BrancherLevels}
		if options.Limits.MemoryBytes = p.options.Limits.MemoryBytes; options.Limits.MemoryBytes > 0 {
			options.Limits.MemoryBytes = max(options.Limits.MemoryBytes/int64(threads), 1)
		}
		if worker == 0 {
			options.Brancher = p.options.Brancher
		}
		workers.Go(func() {
			for k := int(next.Add(1)) - 1; k < len(sides); k = int(next.Add(1)) - 1 {
				results[k] = p.solveSide(sides[k], options)
				p.report()
			}
		})
	}
	workers.Wait()
	for _, result := range results {
		p.result.CPU, p.result.Iterations = p.result.CPU+result.CPU, p.result.Iterations+result.Iterations
	}
	return results
}

// solveSide gives a result with no solution and no bound for a side that fails, or for which there is no time.
func (p *prelude) solveSide(side Side, options Options) milp.Result {
	nothing := newSearch(side.Model, Options{}, time.Time{}).result
	if overdue(p.ctx, p.deadline) != "" {
		return nothing
	}
	if !p.deadline.IsZero() {
		options.Limits.Time = max(time.Until(p.deadline), 1)
	}
	if side.Params != nil {
		options.Params, options.Brancher = side.Params, nil
	}
	options.Start, options.Limits.Gap, options.Limits.Nodes = side.Start, side.GapShare*p.options.Limits.Gap, side.Nodes
	result, err := Solve(p.ctx, side.Model, options)
	if err != nil || result.Status == milp.NumericalFailure {
		return nothing
	}
	return result
}

func (p *prelude) Prove(bound float64) {
	const margin = 1e-6 // for the tolerances of the solves that it came from
	bound -= p.model.Sense() * margin * (1 + math.Abs(bound))
	p.mu.Lock()
	if p.better(p.proved, bound) {
		p.proved, p.result.Bound = bound, bound
	}
	p.mu.Unlock()
	p.report()
}

// closed reports whether the prelude's bound puts the best solution within the gap limit. A solution that is better than
// the bound disproves it.
func (s *search) closed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.better(s.proved, s.result.Objective) && milp.Progress{Objective: s.result.Objective, Bound: s.proved}.Gap() <= s.options.Limits.Gap
}
