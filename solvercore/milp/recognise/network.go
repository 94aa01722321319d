package recognise

import (
	"maps"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// network is the operations, with the precedences and disjunctions among them.
type network struct {
	system     *system
	operations []*operation
	uses       []*use
	// floors has the least time of each sink that does not depend on the operations.
	floors []float64
	// noise is the length below which a difference of times is taken for rounding.
	noise float64
}

// operation is a node that is in a disjunction.
type operation struct {
	node   node
	number int // in the network's list
	uses   []*use
	links  []*link
	sinks  []exit
	index  jobshop.Index
}

// use is one of an operation's choices. Its lengths are between nodes' times, as the model has them.
type use struct {
	operation *operation
	choice    int
	number    int // in the network's list
	conflicts []conflict
	// earliest and latest bound the node's time.
	earliest, latest float64

	// lead is how long after the operation's start its node's time is: 0 for a start, and the duration for an end.
	lead    float64
	machine int // or unshared
	// duration only falls, as more is found that it must fit in.
	duration float64
}

// unshared is the machine of a use that has one to itself.
const unshared = -1

// conflict says that either another use's time is at least ahead after this one's, or this one's at least behind after it.
// A side that cannot happen is infinite.
type conflict struct {
	other         *use
	ahead, behind float64
}

// link says that another operation's time is at least so much later, by this one's choice and then the other's.
type link struct {
	to      *operation
	lengths [][]float64
	// idle says that it is only the outer end of a disjunction, which the big M sets.
	idle bool
}

// exit says that a sink's time is at least so much later, by choice.
type exit struct {
	sink    int
	lengths []float64
}

// between turns a length between the times of two uses into one between their starts.
func between(from, to *use, length float64) float64 { return length + from.lead - to.lead }

// newNetwork returns nil if there are no operations, or too many.
func newNetwork(s *system, pairs []*pair, withForcedOrders bool, steps *budget) *network {
	n := &network{system: s, floors: slices.Repeat([]float64{-milp.Inf}, len(s.weights))}
	operations := n.addConflicts(pairs)
	if len(operations) == 0 || len(operations) > MaxOperations {
		return nil
	}
	paths := newPaths(s, pairs, operations, withForcedOrders, steps)
	for _, op := range n.operations {
		for to, path := range sorted(paths.from(op.node)) {
			n.addPath(op, to, operations[to], path)
		}
	}
	for to, path := range paths.from(s.origin()) {
		if op := operations[to]; op != nil {
			for l, u := range op.uses {
				u.earliest = path.lengths[0][l]
			}
		} else if to != s.origin() {
			n.floors[to-s.sink(0)] = path.lengths[0][0]
		}
	}
	if steps.spent() {
		return nil
	}
	return n
}

func sorted(paths map[node]path) func(func(node, path) bool) {
	return func(yield func(node, path) bool) {
		for _, v := range slices.Sorted(maps.Keys(paths)) {
			if !yield(v, paths[v]) {
				return
			}
		}
	}
}

// addConflicts makes the operations, and returns them by node.
func (n *network) addConflicts(pairs []*pair) map[node]*operation {
	operations := map[node]*operation{}
	useOf := func(v node, choice int) *use {
		if operations[v] == nil {
			operations[v] = n.addOperation(v)
		}
		return operations[v].uses[choice]
	}
	var widths, count float64
	for _, p := range pairs {
		if p.b >= n.system.origin() {
			continue
		}
		for k, cells := range p.cells {
			for l, c := range cells {
				if c.hasGap() {
					u, v := useOf(p.a, k), useOf(p.b, l)
					u.conflicts = append(u.conflicts, conflict{v, c.gap.most, -c.gap.least})
					v.conflicts = append(v.conflicts, conflict{u, -c.gap.least, c.gap.most})
					if !p.forced {
						widths, count = widths+c.gap.most-c.gap.least, count+1
					}
				}
			}
		}
	}
	if count == 0 {
		return nil
	}
	const noiseShare = 1e-9 // of the mean disjunction's width
	n.noise = math.Min(noiseShare*widths/count, milp.Tolerance)
	return operations
}

func (n *network) addOperation(v node) *operation {
	op := &operation{node: v, number: len(n.operations)}
	for k := range n.system.ways(v) {
		u := &use{operation: op, choice: k, number: len(n.uses), earliest: -milp.Inf, latest: milp.Inf, machine: unshared, duration: milp.Inf}
		op.uses, n.uses = append(op.uses, u), append(n.uses, u)
	}
	n.operations = append(n.operations, op)
	return op
}

func (n *network) addPath(from *operation, to node, next *operation, p path) {
	switch {
	case next == from:
	case next != nil:
		from.links = append(from.links, &link{to: next, lengths: p.lengths, idle: p.idle})
	case to == n.system.origin():
		for k, u := range from.uses {
			u.latest = -p.lengths[k][0]
		}
	default:
		e := exit{sink: to - n.system.sink(0)}
		for _, lengths := range p.lengths {
			e.lengths = append(e.lengths, lengths[0])
		}
		from.sinks = append(from.sinks, e)
	}
}
