package milp

import (
	"math"
	"slices"
)

// SubMIP is what is left to decide once some columns of a model are fixed.
// It has only the free columns and their rows, so a small one is quick to solve however large the model.
type SubMIP struct {
	*Model
	// Violated lists the rows of the whole model that the fixed values break on their own.
	Violated []int

	fixed   []float64 // by column of the whole model, NaN where it is free
	columns []int     // where the sub-MIP's columns are in the whole model
}

// Fix returns the sub-MIP that the values leave. A column is free if its value is NaN, or is one that it cannot take.
func (m *Model) Fix(values []float64) *SubMIP {
	p := &SubMIP{Model: &Model{Maximize: m.Maximize, Offset: m.Offset}, fixed: slices.Clone(values)}
	for j, x := range values {
		if !math.IsNaN(x) && m.Columns[j].check(x, ordinary) != nil {
			p.fixed[j] = math.NaN()
		}
	}
	conditional := m.IndicatorsByRow()
	m.fixDefined(p.fixed, conditional)
	places := p.addColumns(m)
	var terms []Term
	for i, row := range m.Rows {
		columns, coefficients := m.Terms(i)
		terms = terms[:0]
		constant := 0.0
		for k, j := range columns {
			if places[j] < 0 {
				constant += coefficients[k] * p.fixed[j]
			} else {
				terms = append(terms, Term{places[j], coefficients[k]})
			}
		}
		indicator, isConditional := conditional[i]
		if isConditional {
			p.Indicators = append(p.Indicators, Indicator{len(p.Rows), places[indicator.Column], indicator.When})
		}
		if len(terms) > 0 || isConditional {
			p.AddRow("", row.Lower-constant, row.Upper-constant, terms...)
		} else if excess(constant, row.Lower, row.Upper) > Tolerance+roundoff*math.Abs(constant) {
			p.Violated = append(p.Violated, i)
		}
	}
	for _, set := range m.Sets {
		set.Members = slices.Clone(set.Members)
		for k, member := range set.Members {
			set.Members[k].Column = places[member.Column]
		}
		p.Sets = append(p.Sets, set)
	}
	return p
}

// IntegersOf returns a point's integer columns, for [Model.Fix]. The others, and those listed, are NaN.
func (m *Model) IntegersOf(point []float64, free ...int32) []float64 {
	values := slices.Clone(point)
	for j, column := range m.Columns {
		if !column.Kind.Integral() {
			values[j] = math.NaN()
		}
	}
	for _, j := range free {
		values[j] = math.NaN()
	}
	return values
}

// fixDefined fixes each continuous column that is the only free one of an equality, such as the total of fixed amounts.
func (m *Model) fixDefined(fixed []float64, conditional map[int]Indicator) {
	for i, row := range m.Rows {
		if _, ok := conditional[i]; ok || row.Lower != row.Upper {
			continue
		}
		columns, coefficients := m.Terms(i)
		free, last, rest := 0, 0, row.Upper
		for k, j := range columns {
			if math.IsNaN(fixed[j]) {
				free, last = free+1, k
			} else {
				rest -= coefficients[k] * fixed[j]
			}
		}
		if free != 1 {
			continue
		}
		if j, x := columns[last], rest/coefficients[last]; m.Columns[j].Kind == Continuous && m.Columns[j].check(x, ordinary) == nil {
			fixed[j] = x
		}
	}
}

// addColumns returns the place in the sub-MIP of each column of the whole, or -1. Fixed columns that sets or indicators
// refer to stay, with equal bounds.
func (p *SubMIP) addColumns(whole *Model) (places []int) {
	referred := make([]bool, len(whole.Columns))
	for _, set := range whole.Sets {
		for _, member := range set.Members {
			referred[member.Column] = true
		}
	}
	for _, indicator := range whole.Indicators {
		referred[indicator.Column] = true
		columns, _ := whole.Terms(indicator.Row)
		for _, j := range columns {
			referred[j] = true
		}
	}
	places = make([]int, len(whole.Columns))
	for j, column := range whole.Columns {
		if x := p.fixed[j]; !math.IsNaN(x) {
			if !referred[j] {
				places[j], p.Offset = -1, p.Offset+column.Cost*x
				continue
			}
			column.Lower, column.Upper = x, x
			if column.Kind != Integer {
				column.Kind = Continuous
			}
		}
		places[j], p.columns = p.AddColumn(column), append(p.columns, j)
	}
	return places
}

// Whole returns the point of the whole model that a point of the sub-MIP stands for.
func (p *SubMIP) Whole(values []float64) []float64 {
	whole := slices.Clone(p.fixed)
	for k, j := range p.columns {
		whole[j] = values[k]
	}
	return whole
}

// Of returns the sub-MIP's columns of a point of the whole model, or nil for nil.
func (p *SubMIP) Of(whole []float64) (values []float64) {
	if whole == nil {
		return nil
	}
	for _, j := range p.columns {
		values = append(values, whole[j])
	}
	return values
}
