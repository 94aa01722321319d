package prover

import (
	"math"
	"slices"
)

// unmarked is the need of an event that the conflict does not rest on.
const unmarked = math.MinInt32

// analysis is the scratch space of conflict analysis.
type analysis struct {
	needed   []int32 // by event: the value of its bound that the conflict rests on
	hopeless []int32 // by event: the last conflict in which it proved not to be implied
	known    []int32 // by bound: the value that the nogood's earlier literals imply; between conflicts, the root's
	raised   []bound // whose known value is above the root's
	inGlue   []int32 // by level: the last conflict whose nogood has a literal there
	earlier  []int32 // the marked events below the conflict's level
	pending  int     // how many marked events at the conflict's level are still to be explained
	stack    []lit
	nogood   []lit
}

// learn turns the conflict into a nogood with one literal at its highest level (the first unique implication point),
// jumps back, and asserts it. A conflict that needs no decision ends the search.
func (p *Prover) learn() {
	p.conflicts++
	p.clock = (p.clock + 1) & (1<<30 - 1)
	level := int32(0)
	for _, l := range p.conflict {
		if l.value > p.root[l.bound] {
			level = max(level, p.trail[p.locate(l)].level)
		}
	}
	if level == 0 || level == 1 && p.restricted {
		p.refuted, p.exhausted = level == 0, true
		return
	}
	for len(p.needed) < len(p.trail) {
		p.needed, p.hopeless = append(p.needed, unmarked), append(p.hopeless, none)
	}
	for len(p.inGlue) <= int(level) {
		p.inGlue = append(p.inGlue, none)
	}
	p.earlier, p.pending = p.earlier[:0], 0
	p.require(p.conflict, level)
	var point lit
	for at := int32(len(p.trail)) - 1; ; at-- {
		value := p.needed[at]
		if value == unmarked {
			continue
		}
		p.needed[at] = unmarked
		p.pending--
		if p.pending == 0 {
			point = lit{p.trail[at].bound, value}
			break
		}
		p.stack = p.explain(p.stack[:0], &p.trail[at], at, value)
		p.require(p.stack, level)
	}
	glue, jumpTo := p.assemble(point)
	p.noteNogood(glue)
	p.backtrack(jumpTo)
	var why reason
	if len(p.nogood) > 1 {
		why = reason{cause: byNogood, a: p.attach(glue, p.nogood)}
	}
	p.raise(point.not(), why)
}

// require marks the events that made the literals hold.
func (p *Prover) require(lits []lit, level int32) {
	p.work += int64(len(lits)) * analysisWork
	for _, l := range lits {
		if l.value <= p.root[l.bound] {
			continue
		}
		at := p.locate(l)
		if p.needed[at] == unmarked {
			p.bump(l.bound)
			if p.trail[at].level == level {
				p.pending++
			} else {
				p.earlier = append(p.earlier, at)
			}
		}
		p.needed[at] = max(p.needed[at], l.value)
	}
}

// maxDepth limits how far back a literal is traced to show that a nogood can do without it.
const maxDepth = 30

// assemble builds the nogood from the implication point and the marked events of earlier levels, less those that the
// others imply. Taking them in the order of the trail keeps that reasoning free of circles.
// It returns the number of levels in the nogood and the second highest of them.
func (p *Prover) assemble(point lit) (glue, jumpTo int32) {
	slices.Sort(p.earlier)
	p.stack = p.stack[:0]
	kept := p.earlier[:0]
	for _, at := range p.earlier {
		e := &p.trail[at]
		l := lit{e.bound, p.needed[at]}
		if l.value > p.known[l.bound] && !p.follows(at, l.value, maxDepth) {
			kept, p.inGlue[e.level] = append(kept, at), p.clock
		} else {
			p.needed[at] = unmarked
		}
		p.know(l)
	}
	p.forget()

	// Of several literals on one bound, the latest implies the rest.
	p.nogood, glue = append(p.nogood[:0], point), 1
	p.know(point)
	lastLevel := int32(none)
	for _, at := range slices.Backward(kept) {
		e := &p.trail[at]
		if l := (lit{e.bound, p.needed[at]}); l.value > p.known[l.bound] {
			p.know(l)
			p.nogood, jumpTo = append(p.nogood, l), max(jumpTo, e.level)
			if e.level != lastLevel {
				glue, lastLevel = glue+1, e.level
			}
		}
		p.needed[at] = unmarked
	}
	p.forget()
	return glue, jumpTo
}

func (p *Prover) know(l lit) {
	if l.value > p.known[l.bound] {
		p.known[l.bound], p.raised = l.value, append(p.raised, l.bound)
	}
}

func (p *Prover) forget() {
	for _, b := range p.raised {
		p.known[b] = p.root[b]
	}
	p.raised = p.raised[:0]
}

// follows reports whether what is known implies that an event's bound reaches a value.
func (p *Prover) follows(at, value int32, depth int) bool {
	e := &p.trail[at]
	if e.cause == decided || depth == 0 || p.inGlue[e.level] != p.clock || p.hopeless[at] == p.clock {
		return false
	}
	first := len(p.stack)
	p.stack = p.explain(p.stack, e, at, value)
	p.work += int64(len(p.stack)-first) * analysisWork
	for i := first; i < len(p.stack); i++ {
		l := p.stack[i]
		if l.value <= p.known[l.bound] {
			continue
		}
		if !p.follows(p.locate(l), l.value, depth-1) {
			p.stack, p.hopeless[at] = p.stack[:first], p.clock
			return false
		}
		p.know(l)
	}
	p.stack = p.stack[:first]
	return true
}
