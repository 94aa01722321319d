// Package prover decides whether a shop has a schedule under a ceiling on its score, by search with clause learning
// over precedences and bounds on start times (lazy clause generation: Ohrimenko, Stuckey and Codish 2009).
package prover

import (
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// Work is counted in rough nanoseconds, so that sharing it out is fair and yet does not depend on the clock.
const (
	eventWork      = 40
	watchWork      = 2
	nogoodWork     = 20
	analysisWork   = 10
	machineWork    = 2
	priceWork      = 5
	propagatorWork = 20
)

// Prover searches for a schedule under its ceiling. The ceiling can only fall, so all it learns stays true.
type Prover struct {
	problem  *flat.Problem
	flexible bool // whether ends are variables of their own, as with choices or calendars
	ceiling  flat.Score
	deadline int32 // by which the ceiling makes all operations end
	refuted  bool
	random   *rand.Rand

	// The model.
	ops                      []int32 // the problem's index of each operation
	position                 []int32 // the inverse of ops
	firstBoolean, firstOrder bound
	firstRule                bound
	rows                     []row   // by time bound
	lead                     []int32 // by time bound: its part of the length of every arc that reaches it
	masks                    []uint64
	switches                 []bound
	orders                   []order   // by bound, from firstOrder
	choices                  []choice  // by variable, from firstBoolean
	firstChoice              []bound   // by operation, and one more
	maxSurcharge             int64     // if every operation took its dearest machine
	machines                 []machine // and resources with a count of one
	machinesOf               [][]int32 // by operation: those that any of its choices holds

	// The state of the search.
	value, root []int32 // by bound: now, and before any decision
	latest      []int32 // by bound: its last event
	trail       []event
	marks       []mark
	lists       []lit // the reasons of events that are explained at once
	propagated  int   // how much of the trail
	agenda      agenda
	pricesStale bool
	conflict    []lit

	// The nogoods.
	arena, spare []lit
	watches      [][]watch
	buckets      []buckets
	learnt       int
	capacity     int   // for learnt nogoods
	clock        int32 // conflicts, wrapped round
	onLearn      func(glue int32, conditions []lit)
	exchange     *Exchange
	collected    int // of the exchange's posts

	registry
	analysis
	branching

	// The neighbourhood.
	restricted, exhausted bool
	assumptions           []lit

	work, pauseAt        int64
	decisions, conflicts int64
	restartAt            int64
	guidance             float64 // the share of restarts that follow the guide
	meanGlue             float64 // of recent nogoods found without the guide
	glueSamples          int
}

const (
	restartInterval = 30 // conflicts
	firstCapacity   = 1500
	capacityGrowth  = 200 // at each reduction
)

// New returns a prover for the problem's precedences and machines, and for whatever the rules add.
func New(problem *flat.Problem, ceiling flat.Score, seed uint64, rules ...Rule) *Prover {
	p := &Prover{problem: problem, ceiling: ceiling, deadline: problem.Deadline(ceiling), capacity: firstCapacity}
	p.flexible = problem.Flexible || problem.Calendars != nil
	p.random = rand.New(rand.NewPCG(seed, seed^0x9a7e))
	for i := range problem.Ops {
		if op := &problem.Ops[i]; int64(op.Head)+int64(op.Shortest)+int64(op.Tail) > int64(p.deadline) {
			p.refuted = true
			return p
		}
	}
	p.build(rules)
	p.pricesStale = problem.Flexible
	for b := range p.firstBoolean {
		p.refuted = p.refuted || !p.propagateRow(b)
	}
	if !problem.Plain {
		p.narrowWatches()
	}
	p.rankBooleans()
	return p
}

// narrowWatches lays the watches out again once the rules have narrowed the windows, which begin as wide as the horizon.
func (p *Prover) narrowWatches() {
	p.wakeAll()
	if p.refuted || !p.propagate() {
		p.refuted = true
		return
	}
	p.settle()
	p.layOutWatches()
	p.reduce()
}

// Decisions returns the number of branching decisions so far.
func (p *Prover) Decisions() int64 { return p.decisions }

// Conflicts returns the number of conflicts so far.
func (p *Prover) Conflicts() int64 { return p.conflicts }

// Glue returns the mean number of decision levels in recent nogoods, or 0 before there are any.
// The work left in a proof grows roughly exponentially with it.
func (p *Prover) Glue() float64 { return p.meanGlue }

// Bytes estimates the memory that the nogoods take.
func (p *Prover) Bytes() int64 { return 8*int64(cap(p.arena)+cap(p.spare)) + 100*int64(p.capacity) }

// Tighten lowers the ceiling. No level may rise.
func (p *Prover) Tighten(ceiling flat.Score) {
	p.ceiling, p.deadline = ceiling, p.problem.Deadline(ceiling)
	if p.refuted {
		return
	}
	p.backtrack(0)
	p.pricesStale = p.problem.Flexible
	p.wakeAll()
	for op := range int32(len(p.ops)) {
		end := p.end(op)
		p.refuted = p.refuted || !p.ensure(lit{end ^ 1, p.rows[end].lag + p.op(op).Tail - p.deadline}, reason{})
	}
}

// Search goes on for about the given amount of work, and follows the guide in the given share of its restarts.
// It returns a schedule under the ceiling, if it finds one, and the work done.
func (p *Prover) Search(work int64, guidance float64) (*flat.Solution, int64) {
	began := p.work
	p.pauseAt, p.guidance = began+work, guidance
	for p.work < p.pauseAt && !p.Exhausted() {
		switch {
		case !p.propagate():
			p.learn()
		case !p.agenda.empty(): // propagation has paused
		case p.level() == 0 && len(p.trail) > 0:
			p.settle()
		case p.level() == 0 && p.restricted:
			p.assume()
		case p.conflicts >= p.restartAt && !p.restricted:
			p.restart()
		default:
			decision, ok := p.pick()
			if !ok {
				return p.solution(), p.work - began
			}
			p.decide(decision)
		}
	}
	return nil, p.work - began
}

// Refuted reports whether it is proved that no schedule is under the ceiling.
func (p *Prover) Refuted() bool { return p.refuted }

func (p *Prover) restart() {
	p.backtrack(0)
	p.restartAt = p.conflicts + restartInterval
	p.guided = p.random.Float64() < p.guidance && p.guide != nil
	if p.learnt > p.capacity && len(p.trail) == 0 {
		p.reduce()
		p.capacity += capacityGrowth
	}
	p.collect()
}

func (p *Prover) noteNogood(glue int32) {
	const memory = 1000 // conflicts
	p.age()
	if !p.guided {
		p.glueSamples = min(memory, p.glueSamples+1)
		p.meanGlue += (float64(glue) - p.meanGlue) / float64(p.glueSamples)
	}
	if p.onLearn != nil {
		p.onLearn(glue, p.nogood)
	}
}
