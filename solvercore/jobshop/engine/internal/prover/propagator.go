package prover

import "github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"

// This file is all that a scheduling rule sees of the prover. The prover itself knows precedences, choices and
// machines. Every other rule adds propagators, which tighten bounds and say why, so that conflicts can be learnt from.
// Operations are numbered as in the problem.

// Rule adds the propagators that a problem needs for one rule, which may be none.
type Rule func(p *Prover, problem *flat.Problem)

// Propagator enforces a constraint.
type Propagator interface {
	// Propagate tightens bounds through [Prover.Imply], and returns false as soon as that or [Prover.Fail] does.
	// It runs at the start, under each new ceiling, and when a bound that it watches has moved.
	// Once every Boolean has a value, it must leave the earliest times satisfying the constraint, or be a [Brancher].
	Propagate(p *Prover) bool
}

// Explainer is a propagator that gives its reasons only when a conflict needs them. See [Prover.ImplyLazily].
type Explainer interface {
	// Explain appends literals that held at a moment and imply l, which may be weaker than the literal implied then.
	Explain(p *Prover, into []Lit, l Lit, note int32, when Moment) []Lit
}

// Brancher is a propagator whose constraint may still be broken by the earliest times when every Boolean has a value.
type Brancher interface {
	// Branch returns an undecided literal to try, unless the earliest times satisfy the constraint.
	Branch(p *Prover) (decision Lit, ok bool)
}

// Lit is the statement that a variable is at least, or at most, some value. A Boolean is a variable from 0 to 1.
type Lit = lit

// True always holds.
var True = Lit{none, 0}

// Not returns the opposite statement. It must not be called on [True].
func (l lit) Not() Lit { return l.not() }

// Var is a start or an end.
type Var struct {
	bound  bound
	offset int32
}

// AtLeast returns the literal v >= time.
func (v Var) AtLeast(time int32) Lit { return Lit{v.bound, time - v.offset} }

// AtMost returns the literal v <= time.
func (v Var) AtMost(time int32) Lit { return Lit{v.bound ^ 1, v.offset - time} }

// Time returns the time that a literal on the variable names.
func (v Var) Time(l Lit) int32 {
	if l.bound == v.bound {
		return l.value + v.offset
	}
	return v.offset - l.value
}

// Rises is for [Prover.Add], to watch the variable's lower bound.
func (v Var) Rises() Lit { return v.AtLeast(0) }

// Falls is for [Prover.Add], to watch the variable's upper bound.
func (v Var) Falls() Lit { return v.AtMost(0) }

// Start returns an operation's start.
func (p *Prover) Start(op int32) Var { return Var{bound: p.start(p.position[op])} }

// End returns an operation's end.
func (p *Prover) End(op int32) Var {
	end := p.end(p.position[op])
	return Var{end, p.rows[end].lag}
}

// Chosen returns the literal that an operation takes the choice with a given index.
func (p *Prover) Chosen(op int32, choice int) Lit {
	first, end := p.choicesOf(p.position[op])
	if first == end {
		return True
	}
	return truth(first + 2*bound(choice))
}

// Precedes returns the literal that a ends before b starts, for two operations that may meet on a machine. If they do,
// it holds for one order or the other. There is none if their job puts b first.
func (p *Prover) Precedes(a, b int32) (Lit, bool) {
	if p.problem.Ops[a].Job == p.problem.Ops[b].Job {
		return True, a < b
	}
	r := &p.rows[p.end(p.position[a])]
	return truth(p.switches[r.switches+p.position[b]-p.rows[r.targets].op]), true
}

// Min returns a variable's lower bound.
func (p *Prover) Min(v Var) int32 { return p.value[v.bound] + v.offset }

// Max returns a variable's upper bound.
func (p *Prover) Max(v Var) int32 { return v.offset - p.value[v.bound^1] }

// Holds reports whether a literal is known to be true.
func (p *Prover) Holds(l Lit) bool { return l == True || p.holds(l) }

// Fails reports whether a literal is known to be false.
func (p *Prover) Fails(l Lit) bool { return l != True && p.fails(l) }

// Moment is a point on the trail of deductions. Later ones are greater, and [Root] is before all.
type Moment = int32

// Root is the moment of what holds before any decision.
const Root Moment = none

// MinBefore returns a variable's lower bound just before a moment, and the moment at which it was reached.
func (p *Prover) MinBefore(v Var, when Moment) (int32, Moment) {
	value, at := p.before(v.bound, when)
	return value + v.offset, at
}

// HeldBefore reports whether a literal held just before a moment.
func (p *Prover) HeldBefore(l Lit, when Moment) bool {
	value, _ := p.before(l.bound, when)
	return value >= l.value
}

// Now returns the present moment.
func (p *Prover) Now() Moment { return Moment(len(p.trail)) }

// Ceiling returns the score that a schedule must not exceed at any level.
func (p *Prover) Ceiling() flat.Score { return p.ceiling }

// Guided returns the schedule that the search is following, or nil.
func (p *Prover) Guided() *flat.Solution {
	if !p.guided {
		return nil
	}
	return p.guide
}

// Spend counts a propagator's work, in rough nanoseconds.
func (p *Prover) Spend(work int) { p.work += int64(work) }

// Imply makes a literal hold because others do. It returns false if the literal has failed.
func (p *Prover) Imply(l Lit, because ...Lit) bool {
	if p.Holds(l) {
		return true
	}
	first := len(p.lists)
	p.lists = appendUncertain(p.lists, because)
	return p.raise(l, reason{byList, int32(first), int32(len(p.lists))})
}

// Exclude makes a literal fail because others hold. It returns false if the literal holds too.
func (p *Prover) Exclude(l Lit, because ...Lit) bool {
	if l == True {
		return p.Fail(because...)
	}
	return p.Imply(l.not(), because...)
}

// ImplyLazily is [Prover.Imply] for an [Explainer], which gets the note back if it is asked for the reason.
func (p *Prover) ImplyLazily(l Lit, note int32) bool {
	return p.ensure(l, reason{byPropagator, p.running, note})
}

// Fail reports literals that hold and cannot all do so. It returns false.
func (p *Prover) Fail(because ...Lit) bool {
	p.conflict = appendUncertain(p.conflict[:0], because)
	return false
}

// appendUncertain appends the literals other than [True].
func appendUncertain(into, lits []Lit) []Lit {
	for _, l := range lits {
		if l != True {
			into = append(into, l)
		}
	}
	return into
}

// Add registers a propagator, to run whenever a bound moves towards one of the watched literals. It is for a [Rule].
func (p *Prover) Add(propagator Propagator, watched ...Lit) {
	number := int32(len(p.propagators))
	explainer, _ := propagator.(Explainer)
	p.propagators = append(p.propagators, registered{Propagator: propagator, explainer: explainer})
	if brancher, ok := propagator.(Brancher); ok {
		p.branchers = append(p.branchers, brancher)
	}
	p.subscribers = append(p.subscribers, make([][]int32, len(p.value)-len(p.subscribers))...)
	for _, l := range appendUncertain(nil, watched) {
		p.subscribers[l.bound] = append(p.subscribers[l.bound], number)
	}
}

// NewBoolean returns a literal about an operation, for the search to branch on. It tries true first, unless it
// follows a schedule in which the literal does not hold. It is for a [Rule].
func (p *Prover) NewBoolean(op int32, holdsIn func(*flat.Solution) bool) Lit {
	p.ruleBooleans = append(p.ruleBooleans, ruleBoolean{op, holdsIn})
	p.orders = append(p.orders, noOrder, noOrder)
	return truth(p.addVariable(0, 1))
}

// Forbid says that some literals, each on a variable of its own, never all hold. It is for a [Rule].
func (p *Prover) Forbid(lits ...Lit) { p.forbidden = append(p.forbidden, appendUncertain(nil, lits)) }
