package recognise

import (
	"cmp"
	"math/big"
	"slices"
)

// order is the precedences among the operations, which form no cycle.
type order struct {
	// sorted has each operation before all that follow it.
	sorted []*operation
	// reaches has, by operation, a bit for each operation that follows it, and after those for each sink.
	reaches []big.Int
}

func (o *order) precedes(a, b *operation) bool { return o.reaches[a.number].Bit(b.number) == 1 }

// newOrder cuts the operations' links and exits down to the precedences that no others imply. It returns nil if
// they form a cycle, which is for a MILP engine to prove infeasible.
func newOrder(n *network) *order {
	for _, op := range n.operations {
		op.links = slices.DeleteFunc(op.links, func(l *link) bool { return !n.isPrecedence(op, l) })
	}
	o := &order{sorted: sortByLinks(n.operations), reaches: make([]big.Int, len(n.operations))}
	if len(o.sorted) < len(n.operations) {
		return nil
	}
	places := make([]int, len(o.sorted))
	for place, op := range o.sorted {
		places[op.number] = place
	}
	for _, op := range slices.Backward(o.sorted) {
		reaches := &o.reaches[op.number]
		// isImplied is asked about the nearest first.
		isImplied := func(bit int) bool {
			implied := reaches.Bit(bit) == 1
			reaches.SetBit(reaches, bit, 1)
			return implied
		}
		slices.SortFunc(op.links, func(a, b *link) int { return cmp.Compare(places[a.to.number], places[b.to.number]) })
		var links []*link
		for _, l := range op.links {
			if !isImplied(l.to.number) {
				links = append(links, l)
				reaches.Or(reaches, &o.reaches[l.to.number])
			}
		}
		op.links = links
		op.sinks = slices.DeleteFunc(op.sinks, func(e exit) bool { return isImplied(len(n.operations) + e.sink) })
	}
	return o
}

// isPrecedence reports whether a link leaves the operation time to run. One of length zero counts only after an
// operation that takes no time: otherwise it just orders two starts, as a row that breaks a symmetry does.
func (n *network) isPrecedence(op *operation, l *link) bool {
	for _, u := range op.uses {
		if length := l.after(u); length < -n.noise || length <= n.noise && (l.idle || !n.takesNoTime(u)) {
			return false
		}
	}
	return true
}

// sortByLinks is Kahn's topological sort. It leaves out the operations on or after a cycle.
func sortByLinks(operations []*operation) (sorted []*operation) {
	waits := make([]int, len(operations))
	for _, op := range operations {
		for _, l := range op.links {
			waits[l.to.number]++
		}
	}
	for _, op := range operations {
		if waits[op.number] == 0 {
			sorted = append(sorted, op)
		}
	}
	for i := 0; i < len(sorted); i++ {
		for _, l := range sorted[i].links {
			if waits[l.to.number]--; waits[l.to.number] == 0 {
				sorted = append(sorted, l.to)
			}
		}
	}
	return sorted
}
