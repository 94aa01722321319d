package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// load is work that an operation puts on a machine or a resource, whichever choice it takes.
type load struct {
	op               *flat.Op
	head, work, tail int32
}

// lowerBounds returns the bounds that need no search.
func lowerBounds(problem *flat.Problem) flat.Score {
	loads := certainLoads(problem)
	makespan := makespanBound(problem, loads)
	lower := flat.Score{flat.ObjectiveLevel: makespan, flat.MakespanLevel: makespan}
	if problem.Plain {
		return lower
	}
	if problem.Objective != jobshop.Makespan {
		lower[flat.ObjectiveLevel] = latenessBound(problem, loads)
	}
	for i := range problem.Ops {
		op := &problem.Ops[i]
		if op.PreviousStart != flat.None && (op.PreviousStart < op.Head || op.PreviousMachine == flat.None) {
			lower[flat.MovedLevel]++
		}
		if problem.EarliestEnd(op) > op.Deadline || op.Fixed != flat.None && op.Head > op.Fixed {
			lower[flat.ObjectiveLevel] = flat.Unlimited
		}
	}
	return lower
}

// certainLoads lists the loads by machine, and then by resource.
func certainLoads(problem *flat.Problem) [][]load {
	loads := make([][]load, problem.Machines+len(problem.Counts))
	for i := range problem.Ops {
		op := &problem.Ops[i]
		if op.Shortest == 0 {
			continue
		}
		l, first := load{op, op.Head, op.Shortest, op.Tail}, op.Choices[0]
		if !slices.ContainsFunc(op.Choices, func(c flat.Choice) bool { return c.Machine != first.Machine }) {
			loads[first.Machine] = append(loads[first.Machine], l)
		}
		for _, r := range problem.Modes[first.Mode].Needs {
			if !slices.ContainsFunc(op.Choices, func(c flat.Choice) bool { return !slices.Contains(problem.Modes[c.Mode].Needs, r) }) {
				loads[problem.Machines+int(r)] = append(loads[problem.Machines+int(r)], l)
			}
		}
	}
	return loads
}

// capacity returns how many operations a machine or a resource can hold at once.
func capacity(problem *flat.Problem, owner int) int {
	if owner < problem.Machines {
		return 1
	}
	return int(problem.Counts[owner-problem.Machines])
}

// workingClock converts to and from the working time of a machine or a resource.
type workingClock struct{ calendar *flat.Calendar }

func clockOf(problem *flat.Problem, owner int) workingClock {
	if problem.Calendars == nil {
		return workingClock{}
	}
	return workingClock{problem.Calendars[owner]}
}

func (c workingClock) worked(time int32) int32 {
	if c.calendar == nil {
		return time
	}
	return c.calendar.Worked(min(time, jobshop.MaxHorizon))
}

func (c workingClock) time(worked int32) int64 {
	if c.calendar == nil {
		return int64(worked)
	}
	return int64(c.calendar.Earliest(worked))
}

// makespanBound is the best of the longest job, each machine and resource on its own, and the work that machines share.
func makespanBound(problem *flat.Problem, loads [][]load) int64 {
	bound := int64(problem.Floor)
	if problem.Flexible {
		bound = max(bound, int64(problem.Prices.Bound()))
	}
	for i := range problem.Ops {
		op := &problem.Ops[i]
		bound = max(bound, int64(problem.EarliestEnd(op))+int64(op.Tail))
	}
	for owner, list := range loads {
		if count := capacity(problem, owner); count > 1 {
			bound = max(bound, poolBound(list, count))
			continue
		}
		bound = max(bound, preemptiveBound(list, clockOf(problem, owner)))
	}
	return bound
}

// preemptiveBound is the makespan of one machine whose operations may be interrupted (Jackson's schedule): the most
// that any set of them needs, counting its least head, its work and its least tail. A tree over the operations in
// order of head takes them in by falling tail, and keeps the earliest end of those it has (Vilím 2004).
func preemptiveBound(loads []load, clock workingClock) int64 {
	type subtree struct{ work, end int32 }
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.head, b.head) })
	leaves := 1
	for leaves < len(loads) {
		leaves *= 2
	}
	byTail := make([]int, len(loads))
	for i := range byTail {
		byTail[i] = i
	}
	slices.SortFunc(byTail, func(a, b int) int { return cmp.Compare(loads[b].tail, loads[a].tail) })
	tree, bound := make([]subtree, 2*leaves), int64(0)
	for _, i := range byTail {
		l := &loads[i]
		tree[leaves+i] = subtree{l.work, clock.worked(l.head) + l.work}
		for at := (leaves + i) / 2; at > 0; at /= 2 {
			left, right := tree[2*at], tree[2*at+1]
			tree[at] = subtree{left.work + right.work, max(left.end+right.work, right.end)}
		}
		bound = max(bound, clock.time(tree[1].end)+int64(l.tail))
	}
	return bound
}

// poolBound shares a pool's work out evenly. Each member also idles for one head and one tail (Carlier 1987).
func poolBound(loads []load, count int) int64 {
	if len(loads) < count {
		return 0
	}
	var total int64
	heads, tails := make([]int32, len(loads)), make([]int32, len(loads))
	for i, l := range loads {
		heads[i], tails[i] = l.head, l.tail
		total += int64(l.work)
	}
	slices.Sort(heads)
	slices.Sort(tails)
	for i := range count {
		total += int64(heads[i]) + int64(tails[i])
	}
	return int64(math.Ceil(float64(total) / float64(count)))
}
