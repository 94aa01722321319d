package recognise

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Some flexible models give an operation a time on each of its machines, which is zero unless the machine is chosen
// (Özgüven, Özbakır and Yavuz, 2010). The sum of those columns is then the operation's one time.

// gate says that a column is its family's time if a literal holds, and is otherwise zero.
type gate struct {
	open   literal
	family *family
}

// family has a column for each of an operation's choices. The first is the node that stands for their sum.
type family struct{ columns []int }

// nodeOf returns the node that stands for a column.
func (s *system) nodeOf(column int) node {
	if g, ok := s.gates[column]; ok {
		return g.family.columns[0]
	}
	return column
}

// findGates sets the gates, and returns the rows that close them.
func (s *system) findGates(indicators map[int]milp.Indicator) (closing map[int]bool) {
	closing, opens := map[int]bool{}, map[int]literal{}
	for i := range s.model.Rows {
		if _, conditional := indicators[i]; !conditional && s.readGate(i, opens) {
			closing[i] = true
		}
	}
	if len(opens) == 0 {
		return closing
	}
	// groups has, for each literal of which exactly one holds, the row that says so and the number of its literals.
	type group struct{ row, size int }
	groups := map[literal]group{}
	for i := range s.model.Rows {
		if _, conditional := indicators[i]; !conditional && s.isLogic(i) {
			literals := s.exactlyOne(i)
			for _, l := range literals {
				groups[l] = group{i, len(literals)}
			}
		}
	}
	// A family shows itself as terms of one row, with one coefficient and a different literal of one group each.
	s.gates = map[int]gate{}
	type key struct {
		group
		value float64
	}
	for i := range s.model.Rows {
		columns, values := s.model.Terms(i)
		if closing[i] || len(columns) > MaxRowBinaries {
			continue
		}
		sums := map[key][]int{}
		for k, column := range columns {
			j := int(column)
			open, gated := opens[j]
			if g, grouped := groups[open]; gated && grouped && s.gates[j].family == nil {
				sums[key{g, values[k]}] = append(sums[key{g, values[k]}], j)
			}
		}
		for k, members := range sums {
			distinct := map[literal]bool{}
			for _, j := range members {
				distinct[opens[j]] = true
			}
			if len(members) == k.size && len(distinct) == k.size {
				f := &family{members}
				for _, j := range members {
					s.gates[j] = gate{opens[j], f}
				}
			}
		}
	}
	return closing
}

// readGate reports whether a row limits a sum of columns that cannot be negative, and to zero unless its one binary
// has some value. If that binary is fixed at the other, so are the columns at zero.
func (s *system) readGate(i int, opens map[int]literal) bool {
	const maxColumns = 3 // a start, an end and the binary
	row := s.model.Rows[i]
	columns, values := s.model.Terms(i)
	if len(columns) < 2 || len(columns) > maxColumns || !math.IsInf(row.Lower, 0) && !math.IsInf(row.Upper, 0) {
		return false
	}
	sign, side := 1.0, row.Upper // the row is sign·terms <= side
	if math.IsInf(side, 0) {
		sign, side = -1, -row.Lower
	}
	at := slices.IndexFunc(columns, func(j int32) bool { return !s.isTimeLike(int(j)) })
	if at < 0 {
		return false
	}
	for k, j := range columns {
		column := s.model.Columns[j]
		if k != at && (column.Binary() || column.Cost != 0 || s.lower[j] != 0 || sign*values[k] < 0) {
			return false
		}
	}
	coefficient := sign * values[at]
	if side != max(coefficient, 0) {
		return false
	}
	open := literal{int(columns[at]), coefficient < 0}
	for k, j := range columns {
		switch {
		case k == at:
		case !s.fixed(open.column):
			opens[int(j)] = open
		case (s.lower[open.column] == 1) != open.value:
			s.upper[j] = 0
		}
	}
	return true
}

// mergeFamilies replaces the terms of a family by one of its node. That holds always if they are the whole family,
// and for a single one while its gate is open. It fails on any other part of a family.
func (s *system) mergeFamilies(terms []milp.Term) (merged []milp.Term, needs []literal, ok bool) {
	for _, term := range terms {
		g, gated := s.gates[term.Column]
		if !gated {
			merged = append(merged, term)
			continue
		}
		members, alike := 0, true
		for _, other := range terms {
			if s.gates[other.Column].family == g.family {
				members, alike = members+1, alike && other.Value == term.Value
			}
		}
		switch first := g.family.columns[0]; {
		case members == 1:
			merged, needs = append(merged, milp.Term{Column: first, Value: term.Value}), append(needs, g.open)
		case members < len(g.family.columns) || !alike:
			return nil, nil, false
		case term.Column == first:
			merged = append(merged, term)
		}
	}
	return merged, needs, true
}

// boundsOf returns the least and the greatest value of a node's column, or of its family's sum.
func (s *system) boundsOf(v node) (lower, upper float64) {
	lower, upper = s.lower[v], s.upper[v]
	if g, ok := s.gates[v]; ok {
		for _, j := range g.family.columns {
			upper = max(upper, s.upper[j])
		}
	}
	return lower, upper
}
