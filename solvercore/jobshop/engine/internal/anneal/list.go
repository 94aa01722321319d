package anneal

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// list is a schedule as an order of all operations in which to place them, with a choice for each. It can try a change,
// and then keep it or take it back. Only the part of the order from the change on is placed again.
type list struct {
	*floor
	order    []int32
	position []int32 // the inverse of order
	trial    checkpoints
	stride   int // of the checkpoints

	// The schedule before the change.
	kept struct {
		order []int32
		slots []slot
		checkpoints
	}
	low, high int // the positions that the change has touched, if low <= high
	undo      []assignment
	staleFrom int // from this position on, the floor's slots may be those of a change that was taken back

	// Scratch for shifting.
	stamp            int64
	opMark, unitMark []int64
	dragged          []int32

	opWork, work int64
}

// checkpoints hold the floor's state before every so many positions.
type checkpoints struct {
	last    []int32
	overrun []int64
}

type assignment struct {
	op     int32
	choice flat.Choice
	held   bool
}

func newList(problem *flat.Problem) *list {
	n := len(problem.Ops)
	l := &list{floor: newFloor(problem), order: make([]int32, n), position: make([]int32, n)}
	l.stride = max(16, len(l.last)/2)
	count := n/l.stride + 1
	for _, c := range []*checkpoints{&l.trial, &l.kept.checkpoints} {
		*c = checkpoints{slices.Repeat([]int32{l.none}, count*len(l.last)), make([]int64, count)}
	}
	l.kept.order, l.kept.slots = make([]int32, n), make([]slot, n+1)
	l.opMark, l.unitMark = make([]int64, n), make([]int64, problem.Machines)

	const simpleWork, otherWork = 3, 14
	for i := range n {
		if l.tasks[i].simple {
			l.opWork += simpleWork
		} else {
			l.opWork += otherWork
		}
	}
	l.opWork /= int64(n)
	return l
}

// load takes a solution's choices and order of starts. An operation is held if it is at its previous start.
func (l *list) load(solution *flat.Solution) {
	rank := make([]int32, len(l.order))
	for i := range int32(len(l.order)) {
		op := &l.problem.Ops[i]
		l.assign(i, solution.Choice[i], op.PreviousStart != flat.None && solution.Start[i] >= op.PreviousStart)
		rank[i], l.order[i] = solution.Start[i], i
		for _, link := range op.Before {
			rank[i] = max(rank[i], rank[link.Op])
		}
	}
	slices.SortFunc(l.order, func(a, b int32) int { return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b)) })
	l.work += 100 * int64(len(l.order))
	l.rebuild()
}

// tidy sorts the order by start. No operation then starts later, and neighbours in time are near in the order.
func (l *list) tidy() {
	for at, op := range l.order {
		for ; at > 0 && l.kept.slots[l.order[at-1]].start > l.kept.slots[op].start; at-- {
			l.order[at] = l.order[at-1]
			l.work++
		}
		l.order[at] = op
	}
	l.rebuild()
}

func (l *list) rebuild() {
	for at, op := range l.order {
		l.position[op] = int32(at)
	}
	l.low, l.high, l.staleFrom = 0, len(l.order)-1, 0
	l.evaluate()
	l.keep()
}

func (l *list) touch(low, high int) { l.low, l.high = min(l.low, low), max(l.high, high) }

// reassign changes an operation's choice, or whether it is held.
func (l *list) reassign(op int32, choice flat.Choice, held bool) {
	l.undo = append(l.undo, assignment{op, l.choices[op], l.tasks[op].held})
	l.assign(op, choice, held)
	l.touch(int(l.position[op]), int(l.position[op]))
}

// shift takes an operation just past another, with those between that its job ties to it. If keepMachines is set it
// also takes those that their machines tie to them, so that the order changes on one machine only.
// It changes nothing, and returns false, if the other is itself tied to it.
func (l *list) shift(op, past int32, keepMachines bool) bool {
	from, to := int(l.position[op]), int(l.position[past])
	step := 1
	if to < from {
		step = -1
	}
	l.stamp++
	l.dragged = l.dragged[:0]
	l.work += 4 * int64((to-from)*step)
	for at := from; at != to+step; at += step {
		i := l.order[at]
		unit := l.tasks[i].unit
		if at != from && l.opMark[i] != l.stamp && l.unitMark[unit] != l.stamp {
			continue
		}
		if i == past {
			return false
		}
		l.opMark[i], l.dragged = l.stamp, append(l.dragged, i)
		if keepMachines && at != from {
			l.unitMark[unit] = l.stamp
		}
		links := l.problem.Ops[i].After
		if step < 0 {
			links = l.problem.Ops[i].Before
		}
		for _, link := range links {
			l.opMark[link.Op] = l.stamp
		}
	}
	free := from
	for at := from; at != to+step; at += step {
		if i := l.order[at]; l.opMark[i] != l.stamp {
			l.order[free], l.position[i] = i, int32(free)
			free += step
		}
	}
	for _, i := range l.dragged {
		l.order[free], l.position[i] = i, int32(free)
		free += step
	}
	l.touch(min(from, to), max(from, to))
	return true
}

// evaluate places the operations again from the change on.
func (l *list) evaluate() {
	block, width := l.low/l.stride, len(l.last)
	from := block * l.stride
	for _, op := range l.order[min(l.staleFrom, from):from] {
		l.slots[op] = l.kept.slots[op]
	}
	l.staleFrom = from
	copy(l.last, l.kept.last[block*width:])
	l.overrun = l.kept.overrun[block]
	for at := from; at < len(l.order); at += l.stride {
		copy(l.trial.last[block*width:], l.last)
		l.trial.overrun[block] = l.overrun
		l.placeAll(l.order[at:min(at+l.stride, len(l.order))])
		block++
	}
	l.work += l.opWork * int64(len(l.order)-from)
}

// keep makes an evaluated change part of the schedule.
func (l *list) keep() {
	block, width := l.staleFrom/l.stride, len(l.last)
	copy(l.kept.last[block*width:], l.trial.last[block*width:])
	copy(l.kept.overrun[block:], l.trial.overrun[block:])
	copy(l.kept.order[l.low:], l.order[l.low:l.high+1])
	copy(l.kept.slots, l.slots)
	l.staleFrom = len(l.order)
	l.work += int64(len(l.order))
	l.forget()
}

// takeBack undoes a change.
func (l *list) takeBack() {
	for at := l.low; at <= l.high; at++ {
		op := l.kept.order[at]
		l.order[at], l.position[op] = op, int32(at)
	}
	for _, a := range slices.Backward(l.undo) {
		l.assign(a.op, a.choice, a.held)
	}
	l.forget()
}

func (l *list) forget() { l.low, l.high, l.undo = len(l.order), -1, l.undo[:0] }

// store copies the kept schedule into a solution.
func (l *list) store(into *flat.Solution) {
	into.Makespan = 0
	for i, choice := range l.choices {
		into.Place(i, choice, l.kept.slots[i].start, l.kept.slots[i].end)
	}
	l.work += 2 * int64(len(l.choices))
}

// Tidy returns a solution with the same choices and order, in which no operation starts later and none waits for nothing.
func Tidy(problem *flat.Problem, solution *flat.Solution) *flat.Solution {
	const maxRounds = 20 // only pools need more than one
	l, tidy := newList(problem), solution.Clone()
	for range maxRounds {
		before := slices.Clone(tidy.Start)
		l.load(tidy)
		l.store(tidy)
		if len(problem.Counts) == 0 || slices.Equal(before, tidy.Start) {
			break
		}
	}
	return tidy
}
