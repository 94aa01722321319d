package recognise

import (
	"cmp"
	"slices"
)

// substituteEnds rewrites the arcs so that an operation is one node, where the model has a start and an end for it.
// Each new arc is a path of old ones, and so follows from them.
func substituteEnds(s *system) []*arc {
	arcs := substitute(s.arcs, equatedNodes(s, s.arcs))
	return substitute(arcs, trailingNodes(s, arcs))
}

// definition is the arcs between a node and the one that replaces it. Without back, the arcs into the node are dropped.
// There are several arcs there if each holds under one choice.
type definition struct {
	there []*arc
	back  *arc
}

// adjacency lists the arcs into and out of each node, less those of the origin.
func adjacency(s *system, arcs []*arc) (into, outOf [][]*arc) {
	into, outOf = make([][]*arc, s.sink(len(s.weights))), make([][]*arc, s.sink(len(s.weights)))
	for _, a := range arcs {
		if a.from != s.origin() && a.to != s.origin() {
			into[a.to], outOf[a.from] = append(into[a.to], a), append(outOf[a.from], a)
		}
	}
	return into, outOf
}

// equatedNodes defines the nodes that equations tie together by one of them: that with the most other arcs into it,
// which is a start.
func equatedNodes(s *system, arcs []*arc) map[node]definition {
	if !slices.ContainsFunc(arcs, func(a *arc) bool { return a.reverse != nil }) {
		return nil
	}
	into, outOf := adjacency(s, arcs)
	var tied []node
	waits := make([]int, len(into))
	for v := range into {
		for _, a := range into[v] {
			if a.reverse == nil {
				waits[v]++
			}
		}
		if waits[v] < len(into[v]) {
			tied = append(tied, v)
		}
	}
	slices.SortStableFunc(tied, func(u, v node) int { return cmp.Compare(waits[v], waits[u]) })

	definitions, reached := map[node]definition{}, make([]bool, len(into))
	var spread func(v node, there, back *arc)
	spread = func(v node, there, back *arc) {
		reached[v] = true
		for _, a := range outOf[v] {
			if a.reverse == nil || reached[a.to] {
				continue
			}
			if there, back := join(there, a), join(a.reverse, back); len(there.reliefs) <= MaxRowBinaries {
				definitions[a.to] = definition{[]*arc{there}, back}
				spread(a.to, there, back)
			}
		}
	}
	for _, v := range tied {
		if !reached[v] {
			spread(v, &arc{from: v, to: v}, &arc{from: v, to: v})
		}
	}
	return definitions
}

// trailingNodes defines the ends that are written as end >= start + duration: nodes that follow only one other,
// and that binaries put before further ones.
func trailingNodes(s *system, arcs []*arc) map[node]definition {
	into, outOf := adjacency(s, arcs)
	definitions, needed := map[node]definition{}, map[node]bool{}
	for v := range into {
		if len(into[v]) == 0 || len(into[v]) > MaxRowBinaries || needed[v] {
			continue
		}
		start := into[v][0].from
		if slices.ContainsFunc(into[v], func(a *arc) bool { return a.from != start }) {
			continue
		}
		_, replaced := definitions[start]
		// Where there is a time for each machine, a row that ties a start to its end may go both ways.
		leadsBack := slices.ContainsFunc(outOf[v], func(a *arc) bool { return a.to == start && !a.isGated() })
		switched := slices.ContainsFunc(outOf[v], func(a *arc) bool { return len(a.reliefs) > 0 })
		if switched && !leadsBack && !replaced {
			definitions[v], needed[start] = definition{there: into[v]}, true
		}
	}
	return definitions
}

func substitute(arcs []*arc, definitions map[node]definition) []*arc {
	if len(definitions) == 0 {
		return arcs
	}
	var rewritten []*arc
	add := func(a *arc) {
		if d, ok := definitions[a.to]; ok {
			if d.back == nil {
				return
			}
			a = join(a, d.back)
		}
		if a.from != a.to {
			rewritten = append(rewritten, a)
		}
	}
	for _, a := range arcs {
		d, ok := definitions[a.from]
		if !ok {
			add(a)
			continue
		}
		// An arc behind one of the operation's gates needs only the definition behind that gate.
		if at := slices.IndexFunc(d.there, a.sharesGate); at >= 0 {
			d.there = d.there[at : at+1]
		}
		for _, there := range d.there {
			add(join(there, a))
		}
	}
	return rewritten
}

func (a *arc) isGated() bool {
	return slices.ContainsFunc(a.reliefs, func(r relief) bool { return r.gated })
}

func (a *arc) sharesGate(other *arc) bool {
	return slices.ContainsFunc(a.reliefs, func(r relief) bool { return r.gated && slices.Contains(other.reliefs, r) })
}

// join returns the arc that one followed by another implies.
func join(first, second *arc) *arc {
	return &arc{from: first.from, to: second.to, longest: first.longest + second.longest, reliefs: slices.Concat(first.reliefs, second.reliefs)}
}
