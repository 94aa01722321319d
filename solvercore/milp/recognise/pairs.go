package recognise

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	// maxClusterBinaries limits the binaries whose values are all tried together. A larger cluster is left out.
	maxClusterBinaries = 8
	// maxLogicBinaries limits those that one row of the logic may tie together.
	maxLogicBinaries = 4
)

// pair is all that the model says directly about the time of b less the time of a.
type pair struct {
	a, b     node
	clusters []*cluster
	// cells has what follows from the clusters, by a's choice and then b's.
	cells [][]cell
	// forced says that the pair is a disjunction of which a tight M leaves one side. Its gap then has no end on the other.
	forced bool
}

// cluster is the arcs of a pair and the rows of the logic that share binaries, other than the two nodes' choices.
type cluster struct {
	binaries []int
	arcs     []*arc
	logic    []int
}

// span is the numbers from least to most, which may be infinite.
type span struct{ least, most float64 }

var everything = span{-milp.Inf, milp.Inf}

// cell says that a difference of times is within a span, and not strictly inside a gap.
type cell struct{ span, gap span }

func (c cell) hasGap() bool { return c.gap.least < c.gap.most }

// analysePairs returns the pairs that arcs join, with a before b in number. It stops early if the steps run out.
func analysePairs(s *system, arcs []*arc, steps *budget) []*pair {
	ends := func(x *arc) (node, node) { return min(x.from, x.to), max(x.from, x.to) }
	compare := func(x, y *arc) int {
		xa, xb := ends(x)
		ya, yb := ends(y)
		return cmp.Or(cmp.Compare(xa, ya), cmp.Compare(xb, yb))
	}
	arcs = slices.Clone(arcs)
	slices.SortFunc(arcs, compare)

	e := &enumerator{system: s, steps: steps, binaries: make([]bool, len(s.model.Columns))}
	e.logicOf, e.chooser = make([][]int, len(s.model.Columns)), slices.Repeat([]node{-1}, len(s.model.Columns))
	for _, row := range s.logic {
		columns, _ := s.model.Terms(row)
		for _, j := range columns {
			e.logicOf[j] = append(e.logicOf[j], row)
		}
	}
	for v, literals := range s.choices {
		for _, l := range literals {
			e.chooser[l.column] = v
		}
	}
	var pairs []*pair
	for len(arcs) > 0 && !steps.spent() {
		n := 1
		for n < len(arcs) && compare(arcs[0], arcs[n]) == 0 {
			n++
		}
		p := &pair{}
		p.a, p.b = ends(arcs[0])
		e.cluster(p, arcs[:n])
		e.fill(p)
		p.findForcedOrder()
		pairs, arcs = append(pairs, p), arcs[n:]
	}
	return pairs
}

// enumerator tries the values of each pair's binaries.
type enumerator struct {
	*system
	steps    *budget
	binaries []bool
	logicOf  [][]int // the rows of the logic, by column
	chooser  []node  // the node whose choice a column is, or -1
	// These are reused from cell to cell.
	allowed, spans, scratch []span
}

func (e *enumerator) isChoice(p *pair, column int) bool {
	return e.chooser[column] == p.a || e.chooser[column] == p.b
}

// cluster sorts a pair's arcs into clusters, and adds the rows of the logic that involve no other pair.
func (e *enumerator) cluster(p *pair, arcs []*arc) {
	var own []int
	for _, a := range arcs {
		c := &cluster{arcs: []*arc{a}}
		for _, r := range a.reliefs {
			if !e.isChoice(p, r.unless.column) {
				c.binaries = append(c.binaries, r.unless.column)
			}
		}
		own = append(own, c.binaries...)
		e.merge(p, c)
	}
	slices.Sort(own)
	own = slices.Compact(own)
	for _, j := range own {
		e.steps.take(len(e.logicOf[j]))
		for _, row := range e.logicOf[j] {
			if binaries := e.ownBinaries(p, own, row); len(binaries) > 0 && binaries[0] == j {
				e.merge(p, &cluster{binaries: binaries, logic: []int{row}})
			}
		}
	}
	p.clusters = slices.DeleteFunc(p.clusters, func(c *cluster) bool { return len(c.binaries) > maxClusterBinaries })
}

// ownBinaries returns a row's binaries that are not the pair's choices, or nil unless they are few and all its own.
func (e *enumerator) ownBinaries(p *pair, own []int, row int) (binaries []int) {
	columns, _ := e.model.Terms(row)
	for _, column := range columns {
		j := int(column)
		if e.fixed(j) || e.isChoice(p, j) {
			continue
		}
		if _, isOwn := slices.BinarySearch(own, j); !isOwn || len(binaries) == maxLogicBinaries {
			return nil
		}
		binaries = append(binaries, j)
	}
	return binaries
}

// merge adds a cluster to a pair, joined with those that share a binary with it.
func (e *enumerator) merge(p *pair, c *cluster) {
	if e.steps.spent() {
		return
	}
	p.clusters = slices.DeleteFunc(p.clusters, func(other *cluster) bool {
		e.steps.take(1 + len(other.binaries))
		if !slices.ContainsFunc(other.binaries, func(j int) bool { return slices.Contains(c.binaries, j) }) {
			return false
		}
		c.binaries = append(other.binaries, c.binaries...)
		c.arcs = append(other.arcs, c.arcs...)
		c.logic = append(other.logic, c.logic...)
		return true
	})
	slices.Sort(c.binaries)
	c.binaries = slices.Compact(c.binaries)
	p.clusters = append(p.clusters, c)
}

func (e *enumerator) fill(p *pair) {
	p.cells = make([][]cell, e.ways(p.a))
	for k := range p.cells {
		p.cells[k] = make([]cell, e.ways(p.b))
		e.choose(e.binaries, p.a, k)
		for l := range p.cells[k] {
			e.choose(e.binaries, p.b, l)
			p.cells[k][l] = e.cell(p)
		}
	}
}

func (p *pair) hasGap() bool {
	return slices.ContainsFunc(p.cells, func(cells []cell) bool { return slices.ContainsFunc(cells, cell.hasGap) })
}

func (p *pair) findForcedOrder() {
	if p.hasGap() || slices.ContainsFunc(p.clusters, func(c *cluster) bool { return len(c.binaries) == 0 }) {
		return
	}
	for _, cells := range p.cells {
		for l, c := range cells {
			switch {
			case c.span.least > 0:
				cells[l].gap, p.forced = span{-milp.Inf, c.span.least}, true
			case c.span.most < 0:
				cells[l].gap, p.forced = span{c.span.most, milp.Inf}, true
			}
		}
	}
}

// cell intersects what the clusters allow under the choices that are set.
func (e *enumerator) cell(p *pair) cell {
	e.allowed = append(e.allowed[:0], everything)
	for _, c := range p.clusters {
		if e.steps.take((len(c.arcs) + len(c.logic)) << len(c.binaries)); e.steps.spent() {
			break
		}
		e.spans = e.spans[:0]
		for values := range 1 << len(c.binaries) {
			c.set(e.binaries, values)
			if allowed, ok := e.allows(p, c, e.binaries); ok {
				e.spans = append(e.spans, allowed)
			}
		}
		e.allowed, e.scratch = intersect(e.scratch[:0], e.allowed, unite(e.spans)), e.allowed
	}
	if len(e.allowed) == 0 {
		return cell{span: everything} // the shop has no way to forbid two choices together
	}
	c := cell{span: span{e.allowed[0].least, e.allowed[len(e.allowed)-1].most}}
	for i := 1; i < len(e.allowed); i++ {
		if gap := (span{e.allowed[i-1].most, e.allowed[i].least}); gap.most-gap.least > c.gap.most-c.gap.least {
			c.gap = gap
		}
	}
	return c
}

// set gives the cluster's binaries the bits of values.
func (c *cluster) set(binaries []bool, values int) {
	for bit, j := range c.binaries {
		binaries[j] = values>>bit&1 == 1
	}
}

// allows returns the differences that a cluster allows under some values of the binaries, if there are any.
func (s *system) allows(p *pair, c *cluster, binaries []bool) (span, bool) {
	for _, row := range c.logic {
		if s.breaks(row, binaries) {
			return span{}, false
		}
	}
	allowed := everything
	for _, a := range c.arcs {
		if a.from == p.a {
			allowed.least = max(allowed.least, a.length(binaries))
		} else {
			allowed.most = min(allowed.most, -a.length(binaries))
		}
	}
	return allowed.proper()
}

// proper reports whether a span has a number in it. One that rounding may have turned over is turned back.
func (s span) proper() (span, bool) {
	if s.least <= s.most {
		return s, true
	}
	return span{s.most, s.least}, s.least-s.most <= milp.Tolerance*(1+math.Abs(s.most))
}

// breaks reports whether a row of the logic is broken by more than any tolerance.
func (s *system) breaks(i int, binaries []bool) bool {
	activity, size := 0.0, 1.0
	columns, values := s.model.Terms(i)
	for k, column := range columns {
		term := 0.0
		if j := int(column); s.fixed(j) {
			term = values[k] * s.lower[j]
		} else if binaries[j] {
			term = values[k]
		}
		activity, size = activity+term, size+math.Abs(term)
	}
	row := s.model.Rows[i]
	return max(row.Lower-activity, activity-row.Upper) > milp.Tolerance*size
}

// unite sorts spans and joins those that meet, in place.
func unite(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.least, b.least) })
	united := spans[:0]
	for _, next := range spans {
		if last := len(united) - 1; last >= 0 && next.least <= united[last].most {
			united[last].most = max(united[last].most, next.most)
		} else {
			united = append(united, next)
		}
	}
	return united
}

// intersect appends the numbers that are in both of two sorted lists.
func intersect(both, first, second []span) []span {
	for _, a := range first {
		for _, b := range second {
			if shared, ok := (span{max(a.least, b.least), min(a.most, b.most)}).proper(); ok {
				both = append(both, shared)
			}
		}
	}
	return unite(both)
}
