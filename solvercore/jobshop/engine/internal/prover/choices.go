package prover

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// This file holds what only flexible shops need.

// choice is what a Boolean for a choice of machine stands for.
type choice struct {
	op        int32
	machines  []int32 // that it holds
	surcharge int64   // what it costs beyond the operation's cheapest, at the problem's prices
}

func (p *Prover) choiceOf(b bound) *choice { return &p.choices[p.numberOf(b)] }

// choicesOf returns the range of an operation's Booleans, which is empty if it has one machine.
func (p *Prover) choicesOf(op int32) (first, end bound) {
	return p.firstChoice[op], p.firstChoice[op+1]
}

// chosen returns the index of an operation's choice, or none if that is still open.
func (p *Prover) chosen(op int32) int32 {
	first, end := p.choicesOf(op)
	if first == end {
		return 0
	}
	for b := first; b < end; b += 2 {
		if p.holds(truth(b)) {
			return (b - first) / 2
		}
	}
	return none
}

// meet reports whether two choices hold one machine, or one resource with a count of one.
func (p *Prover) meet(a, b flat.Choice) bool {
	if a.Machine == b.Machine && a.Duration > 0 && b.Duration > 0 {
		return true
	}
	for _, r := range p.problem.Modes[a.Mode].Needs {
		if p.problem.Counts[r] == 1 && slices.Contains(p.problem.Modes[b.Mode].Needs, r) {
			return true
		}
	}
	return false
}

// pickMachine chooses for an operation whose machine is open: the guide's, or else the most active.
func (p *Prover) pickMachine(op int32) lit {
	best := bound(none)
	for b, end := p.choicesOf(op); b < end; b += 2 {
		if p.fails(truth(b)) {
			continue
		}
		if p.guided && p.inGuide[p.numberOf(b)] {
			return truth(b)
		}
		if best == none || p.activity[p.numberOf(b)] > p.activity[p.numberOf(best)] {
			best = b
		}
	}
	return truth(best)
}

// minSurcharge returns what an operation must cost beyond its cheapest, given the machines that it has lost.
func (p *Prover) minSurcharge(op int32) int64 {
	first, end := p.choicesOf(op)
	if first == end {
		return 0
	}
	least := int64(math.MaxInt64)
	for b := first; b < end; b += 2 {
		if !p.fails(truth(b)) {
			least = min(least, p.choiceOf(b).surcharge)
		}
	}
	return least
}

// propagatePrices keeps the surcharges of all operations within the room that the deadline leaves.
func (p *Prover) propagatePrices() bool {
	room := p.problem.Prices.Room(p.deadline)
	if room >= p.maxSurcharge {
		return true
	}
	p.work += int64(len(p.choices)) * priceWork
	first := len(p.lists)
	for op := range int32(len(p.ops)) {
		least := p.minSurcharge(op)
		room -= least
		for b, end := p.choicesOf(op); b < end && least > 0; b += 2 {
			if p.choiceOf(b).surcharge < least {
				p.lists = append(p.lists, truth(b^1))
			}
		}
	}
	if room < 0 {
		p.conflict = append(p.conflict[:0], p.lists[first:]...)
		return false
	}
	why := reason{byList, int32(first), int32(len(p.lists))}
	for op := range int32(len(p.ops)) {
		most := room + p.minSurcharge(op)
		for b, end := p.choicesOf(op); b < end; b += 2 {
			if p.choiceOf(b).surcharge > most && !p.ensure(truth(b^1), why) {
				return false
			}
		}
	}
	if p.propagated == len(p.trail) {
		p.lists = p.lists[:first]
	}
	return true
}

// propagateSum enforces start + duration <= end for an operation.
func (p *Prover) propagateSum(op int32) bool {
	start, end, duration := p.start(op), p.end(op), p.duration(op)
	return p.ensure(lit{end, p.value[start] + p.value[duration]}, reason{bySum, start, duration}) &&
		p.ensure(lit{start ^ 1, p.value[end^1] + p.value[duration]}, reason{bySum, end ^ 1, duration}) &&
		p.ensure(lit{duration ^ 1, p.value[start] + p.value[end^1]}, reason{bySum, start, end ^ 1})
}

// addChoiceRules ties the choices of machine to each other, to durations and to precedences.
func (p *Prover) addChoiceRules() {
	for op := range int32(len(p.ops)) {
		choices := p.op(op).Choices
		if len(choices) == 1 {
			continue
		}
		chosen := func(k int) lit { return truth(p.firstChoice[op] + 2*bound(k)) }
		var nowhere []lit
		for k, c := range choices {
			nowhere = append(nowhere, chosen(k).not())
			shorter := lit{p.duration(op), c.Duration}.not()
			p.forbid(0, chosen(k), shorter)
			noneShorter := []lit{shorter}
			for j, other := range choices {
				if j < k {
					p.forbid(0, chosen(j), chosen(k))
				}
				if other.Duration < c.Duration {
					noneShorter = append(noneShorter, chosen(j).not())
				}
			}
			p.forbid(0, noneShorter...)
		}
		p.forbid(0, nowhere...)
	}
	for _, m := range p.machines {
		forPairs(m.tasks, func(a, b *task) {
			if p.precedes(a, b, 0) != none {
				p.forbid(0, b.withPresence(a.withPresence([]lit{truth(p.precedes(a, b, 0) ^ 1), truth(p.precedes(b, a, 0) ^ 1)}))...)
			}
		})
	}
}
