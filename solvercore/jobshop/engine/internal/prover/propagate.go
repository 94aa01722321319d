package prover

import "math/bits"

// row holds the arcs that leave one time bound. An arc a -> b raises b's start from a's end and, in the mirror,
// lowers a's end from b's start: to this code the two are the same.
//
// The arcs that a Boolean may switch on lead to the operations of one group, so they are bits in three masks.
type row struct {
	next                  bound // the target of the job's arc, or none
	lag                   int32 // this bound's part of the length of every arc that leaves it
	targets               bound // bit k stands for the bound targets + 2k
	words                 int32
	possible, on, refused int32 // where the masks start in Prover.masks
	switches              int32 // where the Booleans of the arcs start in Prover.switches
	op                    int32
	links                 []link
}

// link is an arc that is always on, and has a length of its own.
type link struct {
	target bound
	length int32
}

// order is what one polarity of a precedence Boolean does.
type order struct {
	source, target bound     // of the forward arc that it switches on, or none
	bits           [2]uint32 // that it sets in Prover.masks
}

// noOrder stands in for a rule's Boolean. It flips one bit twice.
var noOrder = order{source: none, target: none}

func (p *Prover) length(source, target bound) int32 { return p.rows[source].lag + p.lead[target] }

func (p *Prover) flip(b bound) {
	o := &p.orders[b-p.firstOrder]
	p.masks[o.bits[0]/64] ^= 1 << (o.bits[0] % 64)
	p.masks[o.bits[1]/64] ^= 1 << (o.bits[1] % 64)
}

// propagate draws all consequences of the trail, the cheap ones first. It returns false on a conflict.
// When the work allowed runs out, it leaves machines on the agenda.
func (p *Prover) propagate() bool {
	// Bounds creep round a cycle of arcs until a window is empty, which is slow when windows dwarf durations.
	suspicious := len(p.trail) + len(p.value)
	for {
		for ; p.propagated < len(p.trail); p.propagated++ {
			if !p.propagateEvent(&p.trail[p.propagated]) {
				return false
			}
			if len(p.trail) > suspicious {
				suspicious *= 2
				if p.findCycle() {
					return false
				}
			}
		}
		if p.anyAwake() {
			if !p.runPropagator() {
				return false
			}
			continue
		}
		if p.pricesStale {
			p.pricesStale = false
			if !p.propagatePrices() {
				return false
			}
			continue
		}
		if p.agenda.empty() || p.work >= p.pauseAt {
			return true
		}
		if !p.propagateMachine() {
			return false
		}
	}
}

func (p *Prover) propagateEvent(e *event) bool {
	p.work += eventWork
	b, old, value := e.bound, e.old, e.value
	switch {
	case b >= p.firstOrder:
		if o := &p.orders[b-p.firstOrder]; o.source != none && (!p.push(o.source, o.target, b) || !p.push(o.target^1, o.source^1, b)) {
			return false
		}
	case b >= p.firstBoolean:
		for _, m := range p.choiceOf(b).machines {
			p.disturb(m)
		}
		p.pricesStale = true
	case value == p.value[b]: // otherwise a later event will do this
		if !p.propagateRow(b) {
			return false
		}
	}
	if p.subscribers != nil {
		for _, number := range p.subscribers[b] {
			p.wake(number)
		}
	}
	for list, last := p.watchList(lit{b, old + 1}), p.watchList(lit{b, value}); list <= last; list++ {
		if len(p.watches[list]) > 0 && !p.visit(list, b, old, value) {
			return false
		}
	}
	return true
}

// push enforces one arc.
func (p *Prover) push(source, target, because bound) bool {
	value := p.value[source] + p.length(source, target)
	return value <= p.value[target] || p.raise(lit{target, value}, reason{byArc, source, because})
}

// propagateRow pushes along the arcs that are on, and refuses the undecided ones that no longer fit.
func (p *Prover) propagateRow(source bound) bool {
	r := &p.rows[source]
	if r.next != none && !p.push(source, r.next, none) {
		return false
	}
	for _, l := range r.links {
		if !p.ensure(lit{l.target, p.value[source] + l.length}, reason{byLink, source, l.length}) {
			return false
		}
	}
	if p.flexible && !p.propagateSum(r.op) {
		return false
	}
	for _, m := range p.machinesOf[r.op] {
		p.disturb(m)
	}
	value, lead := p.value, p.lead
	end := value[source] + r.lag
	for word := range r.words {
		on := p.masks[r.on+word]
		undecided := p.masks[r.possible+word] &^ (on | p.masks[r.refused+word])
		targets, switches := r.targets+128*word, r.switches+64*word
		for ; on != 0; on &= on - 1 {
			k := int32(bits.TrailingZeros64(on))
			if t := targets + 2*k; end+lead[t] > value[t] && !p.raise(lit{t, end + lead[t]}, reason{byArc, source, p.switches[switches+k]}) {
				return false
			}
		}
		for ; undecided != 0; undecided &= undecided - 1 {
			k := int32(bits.TrailingZeros64(undecided))
			if t := targets + 2*k; end+lead[t]+value[t^1] > 0 {
				p.raise(truth(p.switches[switches+k]^1), reason{byClash, source, t})
			}
		}
	}
	return true
}

// findCycle records a conflict if the arcs that are on form a cycle. Operations that share a machine take time,
// so none is feasible.
func (p *Prover) findCycle() bool {
	const unseen, open, closed = 0, 1, 2
	state := make([]uint8, len(p.ops))
	entry := int32(none) // where the cycle closes, until the search has unwound to it
	var search func(op int32) bool
	follow := func(target, because bound) bool {
		if op := p.rows[target].op; state[op] == open {
			entry, p.conflict = op, p.conflict[:0]
		} else if state[op] == closed || !search(op) {
			return false
		}
		if entry != none && because != none {
			p.conflict = append(p.conflict, truth(because))
		}
		return true
	}
	search = func(op int32) bool {
		state[op] = open
		r := &p.rows[p.end(op)]
		found := r.next != none && follow(r.next, none)
		for i := 0; i < len(r.links) && !found; i++ {
			found = follow(r.links[i].target, none)
		}
		for k := int32(0); k < 64*r.words && !found; k++ {
			found = p.isOn(r, k) && follow(r.targets+2*k, p.switches[r.switches+k])
		}
		state[op] = closed
		if entry == op {
			entry = none
		}
		return found
	}
	for op := range state {
		if state[op] == unseen && search(int32(op)) {
			return true
		}
	}
	return false
}

func (p *Prover) isOn(r *row, k int32) bool { return p.masks[r.on+k>>6]>>(k&63)&1 != 0 }
