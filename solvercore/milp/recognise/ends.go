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
type definition struct{ there, back *arc }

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
	var spread func(v node, path definition)
	spread = func(v node, path definition) {
		reached[v] = true
		for _, a := range outOf[v] {
			if a.reverse == nil || reached[a.to] {
				continue
			}
			if longer := (definition{join(path.there, a), join(a.reverse, path.back)}); len(longer.there.reliefs) <= MaxRowBinaries {
				definitions[a.to] = longer
				spread(a.to, longer)
			}
		}
	}
	for _, v := range tied {
		if !reached[v] {
			spread(v, definition{&arc{from: v, to: v}, &arc{from: v, to: v}})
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
		if len(into[v]) != 1 || needed[v] {
			continue
		}
		there := into[v][0]
		_, replaced := definitions[there.from]
		leadsBack := slices.ContainsFunc(outOf[v], func(a *arc) bool { return a.to == there.from })
		switched := slices.ContainsFunc(outOf[v], func(a *arc) bool { return len(a.reliefs) > 0 })
		if switched && !leadsBack && !replaced {
			definitions[v], needed[there.from] = definition{there: there}, true
		}
	}
	return definitions
}

func substitute(arcs []*arc, definitions map[node]definition) []*arc {
	if len(definitions) == 0 {
		return arcs
	}
	var rewritten []*arc
	for _, a := range arcs {
		if d, ok := definitions[a.from]; ok {
			a = join(d.there, a)
		}
		if d, ok := definitions[a.to]; ok {
			if d.back == nil {
				continue
			}
			a = join(a, d.back)
		}
		if a.from != a.to {
			rewritten = append(rewritten, a)
		}
	}
	return rewritten
}

// join returns the arc that one followed by another implies.
func join(first, second *arc) *arc {
	return &arc{from: first.from, to: second.to, longest: first.longest + second.longest, reliefs: slices.Concat(first.reliefs, second.reliefs)}
}
