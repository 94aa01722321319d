package recognise

import (
	"math"
	"slices"
)

// path is the least time from one node to another, by the first's choice and then the second's.
type path struct {
	lengths [][]float64
	idle    bool // see [link]
}

// paths follows precedences through the nodes that are no operations: a job's completion, the makespan,
// or a step that has its machine to itself.
type paths struct {
	system     *system
	operations map[node]*operation
	steps      *budget
	direct     map[node][]hop
	// found has the paths from the nodes in between. A node's entry is empty while it is being worked out, which cuts cycles.
	found map[node]map[node]path
}

type hop struct {
	to node
	path
}

func newPaths(s *system, pairs []*pair, operations map[node]*operation, withForcedOrders bool, steps *budget) *paths {
	p := &paths{system: s, operations: operations, steps: steps, direct: map[node][]hop{}, found: map[node]map[node]path{}}
	for _, pair := range pairs {
		if pair.forced && !withForcedOrders {
			continue
		}
		idle := pair.hasGap()
		p.addHop(pair.a, pair.b, idle, func(k, l int) float64 { return pair.cells[k][l].span.least })
		p.addHop(pair.b, pair.a, idle, func(l, k int) float64 { return -pair.cells[k][l].span.most })
	}
	return p
}

func (p *paths) addHop(from, to node, idle bool, length func(k, l int) float64) {
	lengths := table(p.system.ways(from), p.system.ways(to), length)
	if !slices.ContainsFunc(lengths, func(row []float64) bool { return math.IsInf(slices.Min(row), 0) }) {
		p.direct[from] = append(p.direct[from], hop{to, path{lengths, idle}})
	}
}

func table(rows, columns int, entry func(k, l int) float64) [][]float64 {
	entries, t := make([]float64, rows*columns), make([][]float64, rows)
	for k := range t {
		t[k] = entries[k*columns:][:columns]
		for l := range t[k] {
			t[k][l] = entry(k, l)
		}
	}
	return t
}

// from returns the longest paths found from a node to each operation, each sink and the origin.
func (p *paths) from(v node) map[node]path {
	longest := map[node]path{}
	keep := func(to node, found path) {
		if old, ok := longest[to]; ok {
			found.lengths = table(len(old.lengths), len(old.lengths[0]), func(k, l int) float64 { return max(old.lengths[k][l], found.lengths[k][l]) })
			found.idle = found.idle && old.idle
		}
		longest[to] = found
	}
	for _, h := range p.direct[v] {
		if h.to >= p.system.origin() || p.operations[h.to] != nil {
			keep(h.to, h.path)
			continue
		}
		for to, rest := range p.through(h.to) {
			const stepsPerPath = 20
			if p.steps.take(stepsPerPath * len(h.lengths) * len(rest.lengths) * len(rest.lengths[0])); p.steps.spent() {
				return nil
			}
			keep(to, h.then(rest))
		}
	}
	return longest
}

func (p *paths) through(v node) map[node]path {
	if _, ok := p.found[v]; !ok {
		p.found[v] = nil
		p.found[v] = p.from(v)
	}
	return p.found[v]
}

// then joins two paths, by the choice in between that makes them shortest.
func (first path) then(second path) path {
	lengths := table(len(first.lengths), len(second.lengths[0]), func(k, l int) float64 {
		least := math.Inf(1)
		for between, length := range first.lengths[k] {
			least = min(least, length+second.lengths[between][l])
		}
		return least
	})
	return path{lengths: lengths}
}
