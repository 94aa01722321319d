package prover

// bound indexes the lower bound of a variable, if even, or of its negation, if odd. So b^1 is the opposite bound,
// upper bounds need no code of their own, and a Boolean is a variable from 0 to 1.
type bound = int32

// lit is the statement that a bound has reached a value.
type lit struct {
	bound bound
	value int32
}

func (l lit) not() lit { return lit{l.bound ^ 1, 1 - l.value} }

// truth is the literal of a Boolean: that it is true, for its even bound, and that it is false, for its odd one.
func truth(b bound) lit { return lit{b, 1 - b&1} }

// none stands for a missing bound or event.
const none = -1

// cause says how to explain an event, should a conflict ever need it.
type cause int32

const (
	decided      cause = iota // a decision, or a fact at the root
	byNogood                  // a: the nogood
	byArc                     // a: the arc's source; b: the Boolean that switched it on, if any
	byClash                   // a, b: the source and target of the arc that no longer fits
	bySum                     // a, b: the other two bounds of an operation's start + duration <= end
	byList                    // a, b: a range of Prover.lists
	byEnergy                  // as byList, but the times in the list may fall by as much as the event's
	byLink                    // a: the source of a link; b: its length
	byPropagator              // a: the propagator; b: its note
)

type reason struct {
	cause cause
	a, b  int32
}

// event is a rise of one bound.
type event struct {
	lit
	old      int32
	previous int32 // the event before it on the same bound
	level    int32
	reason
}

// mark is where a decision level starts.
type mark struct{ events, lists, parked int }

func (p *Prover) holds(l lit) bool { return p.value[l.bound] >= l.value }
func (p *Prover) fails(l lit) bool { return p.value[l.bound^1]+l.value > 0 }
func (p *Prover) level() int32     { return int32(len(p.marks)) }

// raise makes a literal hold that does not yet. It returns false, with the conflict recorded, if the literal fails.
func (p *Prover) raise(l lit, why reason) bool {
	if p.fails(l) {
		p.recordConflict(l, why)
		return false
	}
	p.trail = append(p.trail, event{l, p.value[l.bound], p.latest[l.bound], p.level(), why})
	p.value[l.bound], p.latest[l.bound] = l.value, int32(len(p.trail)-1)
	if l.bound >= p.firstOrder {
		p.flip(l.bound)
	}
	return true
}

// ensure is raise for a literal that may hold already.
func (p *Prover) ensure(l lit, why reason) bool { return p.holds(l) || p.raise(l, why) }

func (p *Prover) openLevel() {
	p.marks = append(p.marks, mark{len(p.trail), len(p.lists), len(p.parked)})
	p.decisions++
}

func (p *Prover) decide(l lit) {
	p.openLevel()
	p.raise(l, reason{})
}

// backtrack undoes every level above the given one.
func (p *Prover) backtrack(level int32) {
	if level >= p.level() {
		return
	}
	to := p.marks[level]
	for i := len(p.trail) - 1; i >= to.events; i-- {
		e := &p.trail[i]
		p.value[e.bound], p.latest[e.bound] = e.old, e.previous
		if e.bound >= p.firstOrder {
			p.flip(e.bound)
		}
		if e.bound >= p.firstBoolean {
			p.enqueue(p.numberOf(e.bound))
		}
	}
	p.trail, p.lists, p.marks, p.propagated = p.trail[:to.events], p.lists[:to.lists], p.marks[:level], to.events
	p.clearAgenda()
	p.sleepAll()
	p.pricesStale = false
	for _, number := range p.parked[to.parked:] {
		p.enqueue(number)
	}
	p.parked = p.parked[:to.parked]
}

// settle forgets how the facts at the root came about, once they have been propagated.
func (p *Prover) settle() {
	for _, e := range p.trail {
		p.root[e.bound], p.known[e.bound], p.latest[e.bound] = e.value, e.value, none
	}
	p.trail, p.lists, p.propagated = p.trail[:0], p.lists[:0], 0
}

// locate returns the event that made a literal hold. The literal must hold, and not at the root.
func (p *Prover) locate(l lit) int32 {
	at := p.latest[l.bound]
	for p.trail[at].old >= l.value {
		at = p.trail[at].previous
	}
	return at
}

// before returns a bound's value just before an event, and the event that had set it, if any.
func (p *Prover) before(b bound, when int32) (value, at int32) {
	value, at = p.value[b], p.latest[b]
	for at >= when {
		value, at = p.trail[at].old, p.trail[at].previous
	}
	return value, at
}
