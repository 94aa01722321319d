package recognise

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// assignMachines covers the uses greedily with cliques, in which every two conflict, are in order or are kept apart by their bounds,
// and returns their number. A use is on one machine, so conflicts across machines are dropped.
func assignMachines(n *network, o *order, steps *budget) (machines int) {
	marks := make([]*use, len(n.uses)) // the last use found to conflict with each
	mark := func(u *use) {
		steps.take(len(u.conflicts))
		for _, c := range u.conflicts {
			marks[c.other.number] = u
		}
	}
	for _, seed := range n.uses {
		if seed.machine != unshared || steps.spent() {
			continue
		}
		mark(seed)
		candidates := neighbours(seed, marks, steps)
		clique, tried := []*use{seed}, map[*use]bool{seed: true}
		for i := 0; i < len(candidates); i++ {
			u := candidates[i]
			if tried[u] || u.machine != unshared {
				continue
			}
			tried[u] = true
			mark(u)
			unrelated := slices.DeleteFunc(slices.Clone(clique), func(v *use) bool {
				return marks[v.number] == u || o.precedes(u.operation, v.operation) || o.precedes(v.operation, u.operation)
			})
			steps.take(len(clique))
			if slices.ContainsFunc(unrelated, func(v *use) bool { return !n.areInstants(u, v) && !n.endsBefore(u, v) && !n.endsBefore(v, u) }) {
				continue
			}
			for _, v := range unrelated {
				switch {
				case n.areInstants(u, v):
					u.duration, v.duration = 0, 0
				case n.endsBefore(u, v):
					u.duration = min(u.duration, room(u, v))
				default:
					v.duration = min(v.duration, room(v, u))
				}
			}
			clique = append(clique, u)
			for _, c := range u.conflicts {
				if !tried[c.other] {
					candidates = append(candidates, c.other)
				}
			}
		}
		if len(clique) > 1 {
			for _, u := range clique {
				u.machine = machines
			}
			machines++
		}
	}
	for _, u := range n.uses {
		u.conflicts = slices.DeleteFunc(u.conflicts, func(c conflict) bool { return u.machine == unshared || c.other.machine != u.machine })
	}
	return machines
}

// takesNoTime reports whether a conflict lets another use start as soon as this one has.
func (n *network) takesNoTime(u *use) bool {
	return slices.ContainsFunc(u.conflicts, func(c conflict) bool { return between(u, c.other, c.ahead) <= n.noise })
}

// areInstants reports whether two uses take no time, in which case their rows leave no gap.
func (n *network) areInstants(u, v *use) bool {
	return u.operation != v.operation && n.takesNoTime(u) && n.takesNoTime(v)
}

// room returns the least time that their bounds leave between the starts of two uses.
func room(first, second *use) float64 { return between(first, second, second.earliest-first.latest) }

// endsBefore reports whether bounds leave a use as much room before another as one of its conflicts does.
// A careful writer leaves out the rows of such a pair.
func (n *network) endsBefore(first, second *use) bool {
	fits := func(c conflict) bool { return between(first, c.other, c.ahead) <= room(first, second)+n.noise }
	return first.operation != second.operation && room(first, second) >= 0 && slices.ContainsFunc(first.conflicts, fits)
}

// neighbours returns the uses that conflict with a marked one. Those that share most of its conflicts come first, so that
// a single conflict with another machine's use does not break up the clique.
func neighbours(seed *use, marks []*use, steps *budget) []*use {
	var list []*use
	shared := map[*use]int{}
	for _, c := range seed.conflicts {
		if c.other.machine != unshared {
			continue
		}
		list = append(list, c.other)
		steps.take(len(c.other.conflicts))
		for _, further := range c.other.conflicts {
			if marks[further.other.number] == seed {
				shared[c.other]++
			}
		}
	}
	slices.SortStableFunc(list, func(u, v *use) int { return cmp.Compare(shared[v], shared[u]) })
	return list
}

// fitDurations gives each use a duration that none of its conflicts and links is shorter than. What they need beyond
// it is a set-up or a wait.
func fitDurations(n *network) {
	for _, op := range n.operations {
		for _, u := range op.uses {
			for _, c := range u.conflicts {
				u.duration = min(u.duration, between(u, c.other, c.ahead))
			}
			for _, l := range op.links {
				u.duration = min(u.duration, l.after(u))
			}
		}
		if len(op.links) > 0 {
			evenOut(op, op.links[0].after)
		} else if len(op.sinks) > 0 {
			evenOut(op, op.sinks[0].after)
		}
		for _, u := range op.uses {
			if u.duration < milp.Inf {
				continue
			}
			// Nothing follows it but the objective.
			u.duration = 0
			if len(op.sinks) > 0 {
				u.duration = max(op.sinks[0].after(u), 0)
			}
		}
	}
}

// evenOut shortens an operation's durations, where it can, until the same time is left before what follows it whatever
// the choice. A shop has no wait that depends on the choice.
func evenOut(op *operation, after func(*use) float64) {
	left := -milp.Inf
	for _, u := range op.uses {
		left = max(left, after(u)-u.duration)
	}
	if left == -milp.Inf || slices.ContainsFunc(op.uses, func(u *use) bool { return after(u) < left }) {
		return
	}
	for _, u := range op.uses {
		u.duration = min(u.duration, after(u)-left)
	}
}

// slack returns the least time from an operation's end to what follows it.
func (op *operation) slack(after func(*use) float64) float64 {
	least := milp.Inf
	for _, u := range op.uses {
		least = min(least, after(u)-u.duration)
	}
	return least
}
