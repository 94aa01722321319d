package prover

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// This file lays a problem out as variables. In order they are: starts; in a flexible shop, ends and durations;
// choices of machine; precedences; the rules' Booleans. The layout does not depend on the ceiling, so provers can exchange nogoods.
//
// In a classic shop one Boolean orders two operations of a machine, and an end is the start plus a constant.
// In a flexible shop two operations that may share a machine have a Boolean for each order, and if they do share
// one, either must hold. Those Booleans name no machine, so what is learnt on one machine serves on all.

// group is a range of operations that meet only each other on machines.
type group struct{ first, size int32 }

func (p *Prover) start(op int32) bound { return 2 * op }

func (p *Prover) end(op int32) bound {
	if p.flexible {
		return 2 * (int32(len(p.ops)) + op)
	}
	return p.start(op)
}

func (p *Prover) duration(op int32) bound { return 2 * (2*int32(len(p.ops)) + op) }

// arrange orders the problem's operations so that each group is a range.
func arrange(problem *flat.Problem) (ops []int32, groups []group) {
	leader := make([]int32, problem.Machines+len(problem.Counts))
	for m := range leader {
		leader[m] = int32(m)
	}
	find := func(m int32) int32 {
		for leader[m] != m {
			leader[m] = leader[leader[m]]
			m = leader[m]
		}
		return m
	}
	var held []int32
	for i, op := range problem.Ops {
		ops = append(ops, int32(i))
		for _, c := range op.Choices {
			held = problem.Unary(held[:0], c)
			for _, m := range held {
				leader[find(m)] = find(op.Choices[0].Machine)
			}
		}
	}
	groupOf := func(op int32) int32 { return find(problem.Ops[op].Choices[0].Machine) }
	slices.SortStableFunc(ops, func(a, b int32) int { return cmp.Compare(groupOf(a), groupOf(b)) })
	for i, op := range ops {
		if i == 0 || groupOf(op) != groupOf(ops[i-1]) {
			groups = append(groups, group{first: int32(i)})
		}
		groups[len(groups)-1].size++
	}
	return ops, groups
}

// Footprint estimates the bytes that a prover for the problem takes before it has learnt anything.
func Footprint(problem *flat.Problem) int64 {
	const perOperation, perCell, perBoolean, perClause, perRule = 3000, 8, 220, 120, 250
	_, groups := arrange(problem)
	bytes := int64(len(problem.Ops)) * perOperation
	var cells, meetings int64
	for _, g := range groups {
		cells += int64(g.size) * int64(g.size)
	}
	users := make([]int64, problem.Machines+len(problem.Counts))
	var held []int32
	for _, op := range problem.Ops {
		bytes += int64(len(op.Choices)*(len(op.Choices)-1)) * perClause
		for _, c := range op.Choices {
			held = problem.Unary(held[:0], c)
			for _, m := range held {
				meetings += users[m]
				users[m]++
			}
		}
	}
	if !problem.Plain {
		bytes += meetings * perRule
	}
	if problem.Flexible || problem.Calendars != nil {
		return bytes + cells*perCell + min(cells, 2*meetings)*perBoolean + meetings*perClause
	}
	return bytes + cells*perCell + meetings*perBoolean
}

// addVariable returns the even bound of a new variable.
func (p *Prover) addVariable(lower, upper int32) bound {
	p.value = append(p.value, lower, -upper)
	return bound(len(p.value) - 2)
}

// build creates the variables and constraints. Every job must fit within the deadline.
func (p *Prover) build(rules []Rule) {
	var groups []group
	p.ops, groups = arrange(p.problem)
	p.position = make([]int32, len(p.ops))
	for op, i := range p.ops {
		p.position[i] = int32(op)
	}
	p.addTimes()
	p.addRows(groups)
	if !p.problem.Plain {
		p.addLinks()
	}
	p.firstBoolean = bound(len(p.value))
	p.addMachines()
	p.firstOrder = bound(len(p.value))
	for _, m := range p.machines {
		forPairs(m.tasks, p.addOrder)
	}
	p.firstRule = bound(len(p.value))
	for _, rule := range rules {
		rule(p, p.problem)
	}
	if p.subscribers != nil {
		p.subscribers = append(p.subscribers, make([][]int32, len(p.value)-len(p.subscribers))...)
	}
	p.root, p.known = slices.Clone(p.value), slices.Clone(p.value)
	p.latest = slices.Repeat([]int32{none}, len(p.value))
	p.layOutWatches()
	if p.flexible {
		p.addChoiceRules()
	}
	for _, conditions := range p.forbidden {
		p.forbid(0, conditions...)
	}
	p.forbidden = nil
}

func forPairs(tasks []task, do func(a, b *task)) {
	for i := range tasks {
		for j := range i {
			do(&tasks[j], &tasks[i])
		}
	}
}

func (p *Prover) op(op int32) *flat.Op { return &p.problem.Ops[p.ops[op]] }

func (p *Prover) addTimes() {
	for _, i := range p.ops {
		op := &p.problem.Ops[i]
		p.addVariable(op.Head, p.deadline-op.Tail-op.Shortest)
	}
	if !p.flexible {
		return
	}
	for _, i := range p.ops {
		op := &p.problem.Ops[i]
		p.addVariable(op.Head+op.Shortest, p.deadline-op.Tail)
	}
	for _, i := range p.ops {
		op := &p.problem.Ops[i]
		p.addVariable(op.Shortest, slices.MaxFunc(op.Choices, func(a, b flat.Choice) int { return cmp.Compare(a.Duration, b.Duration) }).Duration)
	}
}

func (p *Prover) addRows(groups []group) {
	p.rows, p.lead = make([]row, len(p.value)), make([]int32, len(p.value))
	for b := range p.rows {
		p.rows[b] = row{next: none, op: int32(b / 2 % len(p.ops))}
	}
	newMask := func(words int32) int32 {
		p.masks = append(p.masks, make([]uint64, words)...)
		return int32(len(p.masks)) - words
	}
	for _, g := range groups {
		for op := g.first; op < g.first+g.size; op++ {
			forward, mirror := &p.rows[p.end(op)], &p.rows[p.start(op)^1]
			forward.targets, mirror.targets = p.start(g.first), p.end(g.first)^1
			words := (g.size + 63) / 64
			possible := newMask(words)
			for _, r := range []*row{forward, mirror} {
				r.words, r.possible, r.on, r.switches = words, possible, newMask(words), int32(len(p.switches))
				p.switches = append(p.switches, slices.Repeat([]bound{none}, int(g.size))...)
			}
			if p.flexible {
				forward.refused, mirror.refused = newMask(words), newMask(words)
			} else {
				forward.refused, mirror.refused = mirror.on, forward.on
				forward.lag, p.lead[p.start(op)^1] = p.op(op).Shortest, p.op(op).Shortest
			}
			if next := p.op(op).Next; next != flat.None {
				forward.next = p.start(p.position[next])
			}
			if prev := p.op(op).Prev; prev != flat.None {
				mirror.next = p.end(p.position[prev]) ^ 1
			}
		}
	}
}

func (p *Prover) addLinks() {
	connect := func(source, target bound, lag int32) {
		p.rows[source].links = append(p.rows[source].links, link{target, p.length(source, target) + lag})
	}
	for op := range int32(len(p.ops)) {
		for _, after := range p.op(op).After {
			next := p.start(p.position[after.Op])
			connect(p.end(op), next, after.Lag)
			connect(next^1, p.end(op)^1, after.Lag)
		}
	}
}

func (p *Prover) addMachines() {
	p.machines = make([]machine, p.problem.Machines+len(p.problem.Counts))
	for m, calendar := range p.problem.Calendars {
		p.machines[m].calendar = calendar
	}
	p.machinesOf, p.firstChoice = make([][]int32, len(p.ops)), []bound{p.firstBoolean}
	for op := range int32(len(p.ops)) {
		var dearest int64
		for _, c := range p.op(op).Choices {
			machines, present := p.problem.Unary(nil, c), bound(none)
			if len(p.op(op).Choices) > 1 {
				prices := p.problem.Prices
				surcharge := prices.Cost(c) - prices.Cost(prices.Cheapest(p.op(op)))
				present, dearest = p.addVariable(0, 1), max(dearest, surcharge)
				p.choices = append(p.choices, choice{op, machines, surcharge})
			}
			for _, m := range machines {
				p.addTask(op, m, c.Duration, present)
			}
		}
		p.firstChoice = append(p.firstChoice, bound(len(p.value)))
		p.maxSurcharge += dearest
	}
}

// addTask puts a choice on a machine. If all the operation's choices hold it for the same time, they are one task.
func (p *Prover) addTask(op, machine, duration int32, present bound) {
	differs := func(c flat.Choice) bool {
		return c.Duration != duration || !slices.Contains(p.problem.Unary(nil, c), machine)
	}
	known := slices.Contains(p.machinesOf[op], machine)
	if present != none && !slices.ContainsFunc(p.op(op).Choices, differs) {
		if known {
			return
		}
		present = none
	}
	t := task{op: op, duration: duration, present: present, heads: [2]bound{p.start(op), p.end(op) ^ 1}}
	t.bit = op - p.rows[p.rows[p.end(op)].targets].op
	p.machines[machine].add(t)
	if !known {
		p.machinesOf[op] = append(p.machinesOf[op], machine)
	}
}

// precedes returns the Boolean that puts a before b in a direction of time, or none if they belong to one job.
func (p *Prover) precedes(a, b *task, direction int) bound {
	return p.switches[p.rows[a.heads[1-direction]^1].switches+b.bit]
}

func (p *Prover) addOrder(a, b *task) {
	if p.op(a.op).Job == p.op(b.op).Job || p.precedes(a, b, 0) != none {
		return
	}
	first := p.addVariable(0, 1)
	if p.flexible {
		p.addArc(a, b, first)
		second := p.addVariable(0, 1)
		p.addArc(b, a, second)
		if !p.problem.Plain { // a makespan's windows are narrow enough to see this at once
			p.Forbid(truth(first), truth(second))
		}
	} else {
		p.addArc(a, b, first)
		p.addArc(b, a, first^1)
	}
}

// addArc gives the next Boolean bound its meaning, that a goes before b.
func (p *Prover) addArc(a, b *task, on bound) {
	forward, mirror := &p.rows[p.end(a.op)], &p.rows[p.start(b.op)^1]
	p.switches[forward.switches+b.bit], p.switches[mirror.switches+a.bit] = on, on
	p.masks[forward.possible+b.bit/64] |= 1 << (b.bit % 64)
	bit := func(mask int32, t *task) uint32 { return uint32(64*mask + t.bit) }
	p.orders = append(p.orders, order{p.end(a.op), p.start(b.op), [2]uint32{bit(forward.on, b), bit(mirror.on, a)}})
	if p.flexible {
		p.orders = append(p.orders, order{none, none, [2]uint32{bit(forward.refused, b), bit(mirror.refused, a)}})
	}
}

// solution reads the schedule off the earliest starts, once nothing is left to decide.
func (p *Prover) solution() *flat.Solution {
	solution := p.problem.NewSolution()
	for op := range int32(len(p.ops)) {
		chosen := p.op(op).Choices[p.chosen(op)]
		start, end := p.problem.Fit(chosen, p.value[p.start(op)])
		solution.Place(int(p.ops[op]), chosen, start, end)
	}
	return solution
}
