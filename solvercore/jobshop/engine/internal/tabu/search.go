// Package tabu finds short schedules: a tabu search on the critical path, restarted from points between good
// schedules, after the TS/PR of Peng, Lü and Cheng (2015).
package tabu

import (
	"math/bits"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/elite"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// Work is counted in rough nanoseconds, so that sharing it out is fair and yet does not depend on the clock.
const (
	retimeWork = 2  // for each operation whose times are worked out
	pathWork   = 25 // for each operation on the critical path
	placeWork  = 4  // for each place tried on another machine
)

const banTableBits = 14

// A move may not be undone for minTenure moves, and up to tenureSpan more.
const minTenure, tenureSpan = 6, 7

// Searcher is one thread's tabu search. It takes its starting points from a pool, and hands back the best of each run.
type Searcher struct {
	*graph
	pool   *Pool
	source *rand.PCG
	random *rand.Rand

	running    bool
	record     *flat.Solution // the best of this run
	stallLimit int64          // how many moves a run goes on without a record
	giveUpAt   int64
	moves      int64
	work       int64
	// bans holds, by hash, the move until which one operation may not go before another, or return to a machine.
	// A collision only bans a little more.
	bans [1 << banTableBits]int64

	path      []int32
	stretches []stretch // by index on the path
	pick      selection
}

// NewSearcher returns a searcher for the pool's problem, which must have an operation.
func NewSearcher(pool *Pool, seed uint64) *Searcher {
	source := rand.NewPCG(seed, seed^0x7ab0)
	return &Searcher{graph: newGraph(pool.problem), pool: pool, source: source, random: rand.New(source), record: pool.problem.NewSolution()}
}

// Moves returns the number of moves made so far.
func (s *Searcher) Moves() int64 { return s.moves }

// Run searches for about the given amount of work, or until it reaches a makespan that is known to be least.
// It returns the best schedule that it met, if that is shorter than toBeat, and the work done.
func (s *Searcher) Run(work int64, toBeat, least int32) (*flat.Solution, int64) {
	var found *flat.Solution
	keep := func() {
		if s.record.Makespan < toBeat {
			found, toBeat = s.record.Clone(), s.record.Makespan
		}
	}
	for s.work = 0; s.work < work && toBeat > least; {
		if !s.running {
			s.begin()
		}
		s.step()
		if s.moves >= s.giveUpAt || s.record.Makespan <= least {
			keep()
			s.pool.add(s.record.Clone())
			s.running = false
		}
	}
	keep()
	return found, s.work
}

func (s *Searcher) begin() {
	var start plan
	start, s.stallLimit = s.pool.next(s.random)
	s.load(start)
	s.store(s.record)
	s.giveUpAt, s.running = s.moves+s.stallLimit, true
	s.work += int64(len(s.order)) * relinkWork
}

func (s *Searcher) step() {
	m, ok := s.choose()
	s.moves++
	s.work += int64(len(s.path)) * pathWork
	if !ok {
		s.giveUpAt = s.moves
		return
	}
	until := s.moves + minTenure + int64(s.below(tenureSpan))
	for i := m.from + 1; i <= m.to; i++ {
		*s.ban(m.op, s.path[i]) = until
	}
	for i := m.to; i < m.from; i++ {
		*s.ban(s.path[i], m.op) = until
	}
	if m.from == m.to {
		*s.ban(m.op, ^s.machine[m.op]) = until + int64(s.below(uint64(len(s.path))))
	}
	s.work += int64(s.move(m.op, m.choice, m.prev, m.next)) * retimeWork
	if max(s.makespan, s.problem.Floor) < s.record.Makespan {
		s.store(s.record)
		s.giveUpAt = s.moves + s.stallLimit
	}
}

// ban returns the entry for putting a before b or, if b is a complemented machine, for putting a on it.
func (s *Searcher) ban(a, b int32) *int64 {
	return &s.bans[(uint32(a)*0x9e3779b1+uint32(b)*0x85ebca6b)>>(32-banTableBits)]
}

func (s *Searcher) below(n uint64) uint64 {
	high, _ := bits.Mul64(s.source.Uint64(), n)
	return high
}

func (s *Searcher) oneIn(n uint64) bool { return n == 1 || s.below(n) == 0 }

// Footprint estimates the bytes that some searchers and their full pool take.
func Footprint(problem *flat.Problem, searchers int) int64 {
	const searcher, member = 100, 20 // for each operation
	ops := int64(len(problem.Ops))
	return int64(searchers)*(8<<banTableBits+ops*searcher) + ops*member*elite.MaxSize
}
