// Package lns improves schedules by large neighbourhood search: it frees a part of one, and has the prover look for a
// better way to place that part. It knows no rule, so it serves every rule that has a propagator. Each kind of
// neighbourhood adapts its size to how often the prover can settle it (Laborie and Godard 2007).
package lns

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

const (
	firstSize    = 30   // free operations
	growth       = 1.05 // of the size, after a neighbourhood is settled; it shrinks as much after one that is not
	maxConflicts = 100  // in a neighbourhood
	guidance     = 0.7  // the share of neighbourhoods in which the search tries the schedule's own order first
)

// neighbourhoods each give every operation a key. Those with the least keys are freed.
var neighbourhoods = []func(*Searcher, *flat.Solution){
	(*Searcher).timeWindow,
	(*Searcher).someJobs,
	(*Searcher).someMachines,
}

// Searcher is one thread's search.
type Searcher struct {
	problem *flat.Problem
	random  *rand.Rand
	sizes   []float64 // by kind of neighbourhood

	open     bool // whether a neighbourhood is being searched
	kind     int
	giveUpAt int64

	keys  []float64
	order []int
	free  []bool
}

// NewSearcher returns a searcher for a problem.
func NewSearcher(problem *flat.Problem, seed uint64) *Searcher {
	n := len(problem.Ops)
	s := &Searcher{problem: problem, random: rand.New(rand.NewPCG(seed, seed^0x1275)), keys: make([]float64, n), free: make([]bool, n)}
	s.sizes = slices.Repeat([]float64{firstSize}, len(neighbourhoods))
	for op := range n {
		s.order = append(s.order, op)
	}
	return s
}

// Run searches around the prover's guide for about the given amount of work. It returns a schedule under the prover's
// ceiling, if it finds one, and the work done.
func (s *Searcher) Run(p *prover.Prover, guide *flat.Solution, work int64) (*flat.Solution, int64) {
	const slice, keyWork = 100_000, 100
	var done int64
	for done < work && !p.Refuted() {
		if !s.open || !p.Restricted() {
			s.pick(guide)
			p.Restrict(s.free, guidance)
			s.open, s.giveUpAt = true, p.Conflicts()+maxConflicts
			done += keyWork * int64(len(s.keys))
		}
		found, searched := p.Search(slice, guidance)
		done += searched
		switch {
		case found != nil:
			s.open = false
			return found, done
		case p.Exhausted():
			s.open, s.sizes[s.kind] = false, min(float64(len(s.keys)), s.sizes[s.kind]*growth)
		case p.Conflicts() >= s.giveUpAt:
			s.open, s.sizes[s.kind] = false, max(2, s.sizes[s.kind]/growth)
		}
	}
	return nil, done
}

func (s *Searcher) pick(guide *flat.Solution) {
	s.kind = s.random.IntN(len(neighbourhoods))
	neighbourhoods[s.kind](s, guide)
	slices.SortFunc(s.order, func(a, b int) int { return cmp.Or(cmp.Compare(s.keys[a], s.keys[b]), cmp.Compare(a, b)) })
	for rank, op := range s.order {
		s.free[op] = float64(rank) < s.sizes[s.kind]
	}
}

func (s *Searcher) timeWindow(guide *flat.Solution) {
	centre := guide.Start[s.random.IntN(len(s.keys))]
	for op, start := range guide.Start {
		s.keys[op] = float64(max(start-centre, centre-start))
	}
}

func (s *Searcher) someJobs(*flat.Solution) {
	for op := range s.keys {
		s.keys[op] = s.random.Float64()
		s.keys[op] = s.keys[s.problem.Ops[op].Job]
	}
}

// someMachines frees whole machines, and of the last as many operations as fit, around one time.
func (s *Searcher) someMachines(guide *flat.Solution) {
	s.timeWindow(guide)
	ranks := s.random.Perm(s.problem.Machines)
	for op, choice := range guide.Choice {
		s.keys[op] += float64(ranks[choice.Machine]) * float64(guide.Makespan+1)
	}
}
