// Package milp holds mixed-integer linear programs, their file formats, and the check that every solution must pass.
package milp

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Inf is the absent bound: -Inf below, Inf above.
var Inf = math.Inf(1)

// Kind is the set of values that a column may take between its bounds.
type Kind uint8

// The kinds of column. A binary column is an Integer with bounds 0 and 1.
const (
	Continuous     Kind = iota
	Integer             // a whole number
	SemiContinuous      // zero, or within the bounds
	SemiInteger         // zero, or a whole number within the bounds
)

// Integral reports whether the kind takes whole numbers only.
func (k Kind) Integral() bool { return k == Integer || k == SemiInteger }

// Semi reports whether the kind may be zero whatever its bounds.
func (k Kind) Semi() bool { return k == SemiContinuous || k == SemiInteger }

// Plain returns the kind without its licence to be zero.
func (k Kind) Plain() Kind {
	if k.Integral() {
		return Integer
	}
	return Continuous
}

// Column is a variable. Its name may be empty.
type Column struct {
	Name         string
	Kind         Kind
	Lower, Upper float64
	Cost         float64
}

// Binary reports whether the column can only be 0 or 1.
func (c Column) Binary() bool { return c.Kind == Integer && c.Lower >= 0 && c.Upper <= 1 }

// Hull returns the least and the greatest of the column's values.
func (c Column) Hull() (lower, upper float64) {
	if c.Kind.Semi() {
		return min(c.Lower, 0), max(c.Upper, 0)
	}
	return c.Lower, c.Upper
}

// Cheapest returns the least cost of a value between two bounds, which may be infinite.
func Cheapest(cost, lower, upper float64) float64 {
	if cost == 0 {
		return 0
	}
	return min(cost*lower, cost*upper)
}

// Row holds the sides of the constraint Lower <= sum of terms <= Upper. Its name may be empty.
type Row struct {
	Name         string
	Lower, Upper float64
}

// Term is a coefficient times a column.
type Term struct {
	Column int
	Value  float64
}

// SOS is a special ordered set. In the order of their weights, at most Type (1 or 2) neighbouring members are not zero.
type SOS struct {
	Name    string
	Type    int
	Members []Term // each Value is a weight
}

// Ordered returns the members by rising weight.
func (s SOS) Ordered() []Term {
	return slices.SortedStableFunc(slices.Values(s.Members), func(a, b Term) int { return cmp.Compare(a.Value, b.Value) })
}

// Indicator makes a row conditional: it need only hold when a binary column equals When, which is 0 or 1.
type Indicator struct {
	Row, Column, When int
}

// Model minimises or maximises Offset plus the sum of each column's Cost times its value. The zero value is an empty model.
//
// Solving and writing only read a model, so goroutines may share one.
type Model struct {
	Name     string
	Maximize bool
	Offset   float64
	Columns  []Column
	Rows     []Row // grows through AddRow only

	// The matrix in compressed rows: row i is Index and Value from Start[i] up to Start[i+1].
	// Within a row the columns rise strictly and no value is zero. Start is empty while there are no rows.
	Start []int32
	Index []int32
	Value []float64

	Sets       []SOS
	Indicators []Indicator // at most one for a row

	Declarations []Declaration // in file order; only readers set them
	// Notes tell the user where a reader chose a reading that other programs may not share.
	Notes []string
}

// AddColumn appends a column and returns its index.
func (m *Model) AddColumn(column Column) int {
	m.Columns = append(m.Columns, column)
	return len(m.Columns) - 1
}

// AddBinary appends a 0/1 column and returns its index.
func (m *Model) AddBinary(name string, cost float64) int { return m.AddInteger(name, 0, 1, cost) }

// AddInteger appends a whole-number column and returns its index.
func (m *Model) AddInteger(name string, lower, upper, cost float64) int {
	return m.AddColumn(Column{Name: name, Kind: Integer, Lower: lower, Upper: upper, Cost: cost})
}

// AddContinuous appends a real column and returns its index.
func (m *Model) AddContinuous(name string, lower, upper, cost float64) int {
	return m.AddColumn(Column{Name: name, Lower: lower, Upper: upper, Cost: cost})
}

// AddRow appends lower <= sum of terms <= upper and returns its index.
// The terms may come in any order, those of one column are added up, and the slice is neither kept nor changed.
func (m *Model) AddRow(name string, lower, upper float64, terms ...Term) int {
	byColumn := func(a, b Term) int { return cmp.Compare(a.Column, b.Column) }
	if !slices.IsSortedFunc(terms, byColumn) {
		terms = slices.Clone(terms)
		slices.SortStableFunc(terms, byColumn)
	}
	if len(m.Start) == 0 {
		m.Start = append(m.Start, 0)
	}
	for k := 0; k < len(terms); {
		column, sum := terms[k].Column, 0.0
		for ; k < len(terms) && terms[k].Column == column; k++ {
			sum += terms[k].Value
		}
		if sum != 0 {
			m.Index = append(m.Index, int32(column))
			m.Value = append(m.Value, sum)
		}
	}
	m.Start = append(m.Start, int32(len(m.Index)))
	m.Rows = append(m.Rows, Row{Name: name, Lower: lower, Upper: upper})
	return len(m.Rows) - 1
}

// Terms returns the columns and coefficients of a row, as views of the model's storage.
func (m *Model) Terms(row int) (columns []int32, values []float64) {
	from, to := m.Start[row], m.Start[row+1]
	return m.Index[from:to], m.Value[from:to]
}

// AppendTerms appends copies of a row's terms to a slice.
func (m *Model) AppendTerms(terms []Term, row int) []Term {
	columns, values := m.Terms(row)
	for k, j := range columns {
		terms = append(terms, Term{int(j), values[k]})
	}
	return terms
}

// IndicatorsByRow returns the indicator of each conditional row.
func (m *Model) IndicatorsByRow() map[int]Indicator {
	byRow := make(map[int]Indicator, len(m.Indicators))
	for _, indicator := range m.Indicators {
		byRow[indicator.Row] = indicator
	}
	return byRow
}

// ColumnName returns a column's name, or x followed by its index if it has none.
func (m *Model) ColumnName(column int) string { return nameOr(m.Columns[column].Name, "x", column) }

// RowName returns a row's name, or c followed by its index if it has none.
func (m *Model) RowName(row int) string { return nameOr(m.Rows[row].Name, "c", row) }

// SetName returns a set's name, or s followed by its index if it has none.
func (m *Model) SetName(set int) string { return nameOr(m.Sets[set].Name, "s", set) }

func nameOr(name, prefix string, index int) string {
	if name != "" {
		return name
	}
	return prefix + strconv.Itoa(index)
}

// Variant returns a copy whose columns and rows may be changed, as for a sub-MIP.
// It shares the matrix, sets and indicators, which may be added to but not overwritten.
func (m *Model) Variant() *Model {
	v := *m
	v.Columns, v.Rows = slices.Clone(m.Columns), slices.Clone(m.Rows)
	v.Start, v.Index, v.Value = slices.Clip(m.Start), slices.Clip(m.Index), slices.Clip(m.Value)
	v.Sets, v.Indicators = slices.Clip(m.Sets), slices.Clip(m.Indicators)
	return &v
}

// WithoutObjective returns a variant in which all solutions are equally good.
func (m *Model) WithoutObjective() *Model {
	flat := m.Variant()
	flat.Offset = 0
	for j := range flat.Columns {
		flat.Columns[j].Cost = 0
	}
	return flat
}

// Objective returns the objective at a point, in the model's own sense.
func (m *Model) Objective(values []float64) float64 {
	var total exactSum
	total.add(m.Offset, 1)
	for j := range m.Columns {
		total.add(m.Columns[j].Cost, values[j])
	}
	return total.value()
}

// Sense is 1 when the model minimises and -1 when it maximises, so that Sense times the objective is better when smaller.
func (m *Model) Sense() float64 {
	if m.Maximize {
		return -1
	}
	return 1
}
