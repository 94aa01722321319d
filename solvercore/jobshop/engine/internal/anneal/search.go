// Package anneal finds good schedules for shops with any of the rules, by simulated annealing over an order of all
// operations. It works in runs, each of which cools from a starting point: the incumbent, a dispatched schedule, or the
// child of two earlier runs. Missing a deadline is allowed along the way, at a penalty.
package anneal

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

const (
	firstDispatches = 20 // before the first run
	moveWork        = 250
	maxForPool      = 250 // operations; with more, there is time only for runs from the incumbent
	tidyInterval    = 8   // accepted moves

	sumTemperature = 1    // at the start of a typical run on a sum over jobs
	makespanHeat   = 0.25 // that of any other run, as a part of it
	coolingRatio   = 0.2  // of a run's last temperature to its first
)

// The penalty rises while the search is past a limit and falls while it is not, so that it keeps crossing the border.
const (
	minPenalty, maxPenalty = 2, 1e4
	penaltyStep            = 1.05
	penaltyInterval        = 128 // moves
)

// run is one cooling.
type run struct {
	left                 int64 // moves
	temperature, cooling float64
	record               *member // nil unless the pool wants it
}

// Searcher is one thread's annealing.
type Searcher struct {
	*list
	judge
	pool   *Pool
	source *rand.PCG
	random *rand.Rand

	now       rating
	nowEnergy float64
	chain     []wait
	chainUses int // how many more moves are drawn from it

	best       *flat.Solution
	bestRating rating
	improved   bool  // since Run last returned
	polished   int64 // the objective at which ties were last worked on

	run
	dispatches      int
	movesPerOp      float64 // of the next run from the incumbent
	moves, accepted int64
}

// NewSearcher returns a searcher for the pool's problem.
func NewSearcher(pool *Pool, seed uint64) *Searcher {
	source := rand.NewPCG(seed, seed^0xa22e)
	return &Searcher{
		list: newList(pool.problem), judge: newJudge(pool.problem), pool: pool, source: source, random: rand.New(source),
		best: pool.problem.NewSolution(), bestRating: rating{overrun: flat.Unlimited}, polished: flat.Unlimited, movesPerOp: 5,
	}
}

// Dispatch returns a first schedule at once. It may miss deadlines and fixed starts.
func Dispatch(problem *flat.Problem) *flat.Solution {
	s := NewSearcher(NewPool(problem), 0)
	const maxTries = 6
	s.dispatch()
	for s.dispatches < maxTries && (s.bestRating.overrun > 0 || problem.Rescheduling && s.dispatches < 2) {
		s.dispatch()
	}
	return s.best
}

// Moves returns the number of moves tried so far.
func (s *Searcher) Moves() int64 { return s.moves }

// Run searches for about the given amount of work. The levels of the incumbent's score before the given one are optimal.
// It returns its best valid schedule, if that is new, and the work done.
func (s *Searcher) Run(work int64, incumbent *flat.Solution, level int) (*flat.Solution, int64) {
	for s.work = 0; s.work < work; {
		switch {
		case s.dispatches < firstDispatches:
			s.dispatch()
			s.moves++
		case s.left == 0 || s.level < level:
			s.begin(incumbent, level)
		default:
			s.step()
		}
	}
	if !s.improved || s.bestRating.overrun > 0 {
		return nil, s.work
	}
	s.improved = false
	return s.best.Clone(), s.work
}

// dispatch loads a schedule from a dispatching rule. After the first two, the rules are random.
func (s *Searcher) dispatch() {
	rule := priorities{slackScale: 4, delayScale: 0.5, leadFactor: 2, caution: 10, keepPrevious: s.dispatches%2 == 0}
	if s.dispatches >= 2 || s.dispatches == 1 && !s.pool.problem.Rescheduling {
		rule.slackScale, rule.delayScale = s.between(1, 50), s.between(0.05, 3)
		rule.leadFactor, rule.caution, rule.lookAhead = s.between(1, 8), s.between(2, 100), s.between(0.05, 1)
	}
	s.dispatches++
	dispatch(s.list, rule, s.meanDuration)
	s.rateAfresh()
}

// begin ends a run, and starts the next.
func (s *Searcher) begin(incumbent *flat.Solution, level int) {
	if s.record != nil {
		s.pool.add(s.record)
	}
	s.run = run{}
	if incumbent != nil {
		s.load(incumbent)
		s.rateAfresh()
	}
	s.level, s.allowed = s.pickLevel(level), s.bestRating.score
	problem := s.pool.problem
	small := len(problem.Ops) <= maxForPool
	movesPerOp := s.movesPerOp
	switch {
	case s.level == flat.ObjectiveLevel && small && !s.chance(0.1):
		var start *flat.Solution
		start, movesPerOp = s.pool.next(s.random)
		s.record = &member{problem.NewSolution(), math.Inf(1), s.meanDuration}
		if start == nil {
			s.dispatch()
		} else {
			s.load(start)
		}
	case s.level == flat.MovedLevel && small && s.chance(0.3):
		s.dispatches += s.dispatches % 2 // keeps the previous places, and leaves it to the penalty to restore the objective
		s.dispatch()
	default:
		s.load(s.best)
		s.movesPerOp *= 1.3
		if small {
			s.movesPerOp = min(s.movesPerOp, 4*firstMovesPerOp)
		}
	}
	s.rateAfresh()
	s.left = int64(movesPerOp * float64(len(problem.Ops)))
	s.temperature = s.firstTemperature(movesPerOp, small)
	s.cooling = math.Pow(coolingRatio, 1/float64(s.left))
}

// pickLevel returns the level of the score that the next run works on. Ties get some runs even before the objective is
// proved, since it may never be.
func (s *Searcher) pickLevel(open int) int {
	problem, objective := s.pool.problem, s.bestRating.score[flat.ObjectiveLevel]
	switch {
	case s.bestRating.overrun > 0:
	case open == flat.ObjectiveLevel && problem.Rescheduling && (s.polished > objective || s.chance(0.25)) && s.level == open:
		s.polished = objective
		return flat.MovedLevel
	case open < flat.MakespanLevel && problem.Objective != jobshop.Makespan && s.chance(0.02):
		return flat.MakespanLevel
	}
	return open
}

// firstTemperature is random, as the best one differs from shop to shop. A short run on a large shop has no time to
// recover from heat.
func (s *Searcher) firstTemperature(movesPerOp float64, small bool) float64 {
	temperature := sumTemperature * s.between(0.5, 2)
	if s.level != flat.ObjectiveLevel || s.pool.problem.Objective == jobshop.Makespan {
		temperature *= makespanHeat
	}
	if !small {
		temperature *= min(1, math.Sqrt(movesPerOp/2000))
	}
	return temperature
}

// step tries one move.
func (s *Searcher) step() {
	s.moves++
	s.left--
	s.temperature *= s.cooling
	s.work += moveWork
	if s.moves%penaltyInterval == 0 {
		s.adaptPenalty()
	}
	if !s.propose() {
		s.takeBack()
		return
	}
	s.evaluate()
	r := s.rate(s.floor)
	energy := s.energy(&r)
	const hopeless = 12 // temperatures
	if rise := (energy - s.nowEnergy) / s.temperature; rise > hopeless || rise > 0 && !s.chance(math.Exp(-rise)) {
		s.takeBack()
		return
	}
	s.keep()
	s.now, s.nowEnergy, s.chainUses = r, energy, 0
	s.noteRecords()
	s.accepted++
	if s.accepted%tidyInterval == 0 {
		s.tidy()
		s.rateAfresh()
	}
}

func (s *Searcher) adaptPenalty() {
	if s.excess(&s.now) > 0 {
		s.penalty = min(maxPenalty, s.penalty*penaltyStep)
	} else {
		s.penalty = max(minPenalty, s.penalty/penaltyStep)
	}
	s.nowEnergy = s.energy(&s.now)
}

// rateAfresh takes note of a list that has been rebuilt.
func (s *Searcher) rateAfresh() {
	s.now = s.rate(s.floor)
	s.nowEnergy, s.chainUses = s.energy(&s.now), 0
	s.noteRecords()
}

func (s *Searcher) noteRecords() {
	if s.now.better(&s.bestRating) {
		s.store(s.best)
		s.bestRating, s.improved = s.now, true
	}
	if cost := s.now.effort + maxPenalty*s.excess(&s.now); s.record != nil && cost < s.record.cost {
		s.store(s.record.Solution)
		s.record.cost = cost
	}
}

func (s *Searcher) below(n int) int {
	high, _ := bits.Mul64(s.source.Uint64(), uint64(n))
	return int(high)
}

func (s *Searcher) chance(p float64) bool { return float64(s.source.Uint64()>>11) < p*(1<<53) }

// between returns a number whose logarithm is uniform.
func (s *Searcher) between(low, high float64) float64 {
	return low * math.Pow(high/low, s.random.Float64())
}
