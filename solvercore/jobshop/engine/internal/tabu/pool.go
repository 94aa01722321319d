package tabu

import (
	"math/rand/v2"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/elite"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

const firstStallLimit, maxStallLimit = 2000, 200_000 // moves without a record

// maxForRandomStarts is the number of operations above which a run from a random schedule takes too long to catch up.
// The pool then fills with disturbed copies of the best schedule.
const maxForRandomStarts = 1000

// Pool is the population that all searchers share. The runs of each epoch are longer than those of the last.
type Pool struct {
	problem *flat.Problem

	mutex      sync.Mutex
	population elite.Population[*member]
	best       *member          // of all epochs
	seeds      []*flat.Solution // found elsewhere, and yet to be searched from
	stallLimit int64
}

// NewPool returns a pool whose first run starts from the given schedule.
func NewPool(problem *flat.Problem, start *flat.Solution) *Pool {
	return &Pool{problem: problem, seeds: []*flat.Solution{start}, stallLimit: max(firstStallLimit, 10*int64(len(problem.Ops)))}
}

// Suggest makes a schedule the start of the next run.
func (p *Pool) Suggest(solution *flat.Solution) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.seeds = append(p.seeds[:0], solution)
}

// next returns where a run should start, and how many moves it may make without a record.
func (p *Pool) next(random *rand.Rand) (plan, int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.seeds) > 0 {
		seed := p.seeds[0]
		p.seeds = p.seeds[1:]
		return planOf(seed), p.stallLimit
	}
	if p.population.NextEpoch() {
		p.stallLimit = max(p.stallLimit, min(maxStallLimit, 2*p.stallLimit))
	}
	if a, b, ok := p.population.Parents(random); ok {
		return relink(p.problem, a, b, random), p.stallLimit
	}
	if len(p.problem.Ops) > maxForRandomStarts && p.best != nil {
		return relink(p.problem, p.best, p.best, random), p.stallLimit
	}
	return randomPlan(p.problem, random), p.stallLimit
}

// add takes the result of a run.
func (p *Pool) add(solution *flat.Solution) {
	newcomer := newMember(p.problem, solution)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.population.Add(newcomer)
	if p.best == nil || solution.Makespan <= p.best.Makespan {
		p.best = newcomer
	}
}
