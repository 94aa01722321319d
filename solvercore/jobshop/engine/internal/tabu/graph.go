package tabu

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// node is an operation in the graph of job and machine arcs. A missing neighbour is the sentinel,
// whose times are all zero, so the inner loops test for nothing.
type node struct {
	jobPrev, jobNext int32
	prev, next       int32 // on its machine
	duration         int32
	release          int32
	end              int32 // its earliest end
	tail             int32 // the longest path from its start
}

func (n *node) start() int32 { return n.end - n.duration }

// graph is a schedule that can be changed by moving one operation.
type graph struct {
	problem  *flat.Problem
	nodes    []node // the last is the sentinel
	none     int32  // the sentinel's index
	machine  []int32
	first    []int32 // by machine
	jobEnds  []int32
	order    []int32 // topological
	rank     []int32 // the inverse of order
	makespan int32

	dragged []bool // scratch for reordering
	held    []int32
}

func newGraph(problem *flat.Problem) *graph {
	n := len(problem.Ops)
	g := &graph{
		problem: problem, nodes: make([]node, n+1), none: int32(n), machine: make([]int32, n), first: make([]int32, problem.Machines),
		order: make([]int32, n), rank: make([]int32, n), dragged: make([]bool, n+1),
	}
	for i, op := range problem.Ops {
		g.nodes[i] = node{jobPrev: op.Prev, jobNext: op.Next, release: op.Release}
		if op.Prev == flat.None {
			g.nodes[i].jobPrev = g.none
		}
		if op.Next == flat.None {
			g.nodes[i].jobNext = g.none
			g.jobEnds = append(g.jobEnds, int32(i))
		}
	}
	return g
}

// plan is a schedule without its times: machines, and an order of all operations that respects the jobs.
type plan struct {
	order  []int32
	choice []flat.Choice
}

func planOf(solution *flat.Solution) plan {
	order := make([]int32, len(solution.Start))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(solution.Start[a], solution.Start[b]), cmp.Compare(a, b))
	})
	return plan{order, slices.Clone(solution.Choice)}
}

func (g *graph) load(p plan) {
	copy(g.order, p.order)
	for m := range g.first {
		g.first[m] = g.none
	}
	for rank, op := range slices.Backward(g.order) {
		g.rank[op] = int32(rank)
		g.link(op, p.choice[op], g.none, g.first[p.choice[op].Machine])
	}
	g.retime(0, len(g.order)-1)
}

// store copies the schedule into a solution.
func (g *graph) store(into *flat.Solution) {
	into.Makespan = g.problem.Floor
	for i, machine := range g.machine {
		into.Place(i, flat.Choice{Machine: machine, Duration: g.nodes[i].duration}, g.nodes[i].start(), g.nodes[i].end)
	}
}

func (g *graph) link(op int32, choice flat.Choice, prev, next int32) {
	n := &g.nodes[op]
	n.prev, n.next, n.duration, g.machine[op] = prev, next, choice.Duration, choice.Machine
	g.nodes[prev].next, g.nodes[next].prev = op, op
	if prev == g.none {
		g.first[choice.Machine] = op
	}
}

// move puts an operation between two neighbours on a machine, which must make no cycle.
// It returns the number of operations whose times it worked out again.
func (g *graph) move(op int32, choice flat.Choice, prev, next int32) int {
	n := &g.nodes[op]
	g.nodes[n.prev].next, g.nodes[n.next].prev = n.next, n.prev
	if n.prev == g.none {
		g.first[g.machine[op]] = n.next
	}
	g.link(op, choice, prev, next)

	low, high := int(g.rank[op]), int(g.rank[op])
	if prev != g.none && g.rank[prev] > g.rank[op] {
		high = int(g.rank[prev])
		g.reorder(low, high, 1)
	} else if next != g.none && g.rank[next] < g.rank[op] {
		low = int(g.rank[next])
		g.reorder(high, low, -1)
	}
	g.retime(low, high)
	return len(g.order) + high - low
}

// reorder carries the operation of rank from past that of rank to, with all in between that depend on it.
// step is the direction.
func (g *graph) reorder(from, to, step int) {
	held := append(g.held[:0], g.order[from])
	g.dragged[held[0]] = true
	free := from
	for rank := from + step; rank != to+step; rank += step {
		op := g.order[rank]
		inJob, onMachine := g.nodes[op].jobPrev, g.nodes[op].prev
		if step < 0 {
			inJob, onMachine = g.nodes[op].jobNext, g.nodes[op].next
		}
		if g.dragged[inJob] || g.dragged[onMachine] {
			g.dragged[op], held = true, append(held, op)
			continue
		}
		g.order[free], g.rank[op] = op, int32(free)
		free += step
	}
	for _, op := range held {
		g.order[free], g.rank[op], g.dragged[op] = op, int32(free), false
		free += step
	}
	g.held = held
}

// retime works out the ends from rank low up, and the tails from rank high down.
func (g *graph) retime(low, high int) {
	nodes := g.nodes
	for _, op := range g.order[low:] {
		n := &nodes[op]
		n.end = max(nodes[n.jobPrev].end, nodes[n.prev].end, n.release) + n.duration
	}
	for _, op := range slices.Backward(g.order[:high+1]) {
		n := &nodes[op]
		n.tail = max(nodes[n.jobNext].tail, nodes[n.next].tail) + n.duration
	}
	var makespan int32
	for _, op := range g.jobEnds {
		makespan = max(makespan, nodes[op].end)
	}
	g.makespan = makespan
}

// mayReach is false only if there is certainly no path from a to b. Either may be the sentinel.
func (g *graph) mayReach(a, b int32) bool {
	if a == g.none || b == g.none {
		return false
	}
	from, to := &g.nodes[a], &g.nodes[b]
	return a == b || from.tail-from.duration >= to.tail && from.end <= to.start()
}
