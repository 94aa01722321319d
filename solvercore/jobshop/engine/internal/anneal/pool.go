package anneal

import (
	"math/rand/v2"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/elite"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

const (
	firstMovesPerOp = 100 // in a run of the first epoch
	mutationShare   = 0.3 // of children
)

// member is the best schedule of a run. It may miss deadlines.
type member struct {
	*flat.Solution
	cost float64
	unit float64 // of distance
}

func (m *member) Cost() float64 { return m.cost }

// Distance is how far the starts are apart in all, in mean durations.
func (m *member) Distance(other *member) int {
	var total int64
	for op, start := range m.Start {
		total += int64(max(start-other.Start[op], other.Start[op]-start))
	}
	return int(float64(total) / m.unit)
}

// Pool is the population that all searchers share. The runs of each epoch are longer than those of the last.
type Pool struct {
	problem *flat.Problem

	mutex      sync.Mutex
	population elite.Population[*member]
	movesPerOp float64
}

// NewPool returns an empty pool for a problem that is not plain.
func NewPool(problem *flat.Problem) *Pool {
	return &Pool{problem: problem, movesPerOp: firstMovesPerOp}
}

// next returns where a run should start, or nil for a fresh start, and how long it should be.
func (p *Pool) next(random *rand.Rand) (start *flat.Solution, movesPerOp float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.population.NextEpoch() {
		p.movesPerOp *= 2
	}
	if a, b, ok := p.population.Parents(random); ok {
		start = p.cross(a, b, random)
	}
	return start, p.movesPerOp
}

// cross takes each job's starts and choices from one parent or the other (job-based order crossover: Ono, Yamamura and
// Kobayashi 1996). Sometimes it also moves one job far in time, which single moves seldom bring about.
func (p *Pool) cross(a, b *member, random *rand.Rand) *flat.Solution {
	ops, child := p.problem.Ops, a.Clone()
	mutant, offset := ops[random.IntN(len(ops))].Job, int32(0)
	if random.Float64() < mutationShare {
		offset = int32((random.Float64() - 0.5) * float64(a.Makespan))
	}
	parent := a
	for i := range ops {
		if ops[i].Job == int32(i) {
			parent = []*member{a, b}[random.IntN(2)]
		}
		child.Start[i], child.Choice[i] = parent.Start[i], parent.Choice[i]
		if ops[i].Job == mutant {
			child.Start[i] += offset
		}
	}
	return child
}

func (p *Pool) add(m *member) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.population.Add(m)
}
