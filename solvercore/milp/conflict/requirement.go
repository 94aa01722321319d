package conflict

import (
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// requirement is something that a model asks for, and that can be left out.
type requirement struct {
	kind  kind
	index int // of a row, set or column
}

type kind uint8

const (
	row kind = iota
	set
	lowerBound
	upperBound
)

func (r requirement) name(model *milp.Model) string {
	number := func(value float64) string { return strconv.FormatFloat(value, 'g', 15, 64) }
	switch r.kind {
	case row:
		return model.RowName(r.index)
	case set:
		return model.SetName(r.index)
	case lowerBound:
		return model.ColumnName(r.index) + " >= " + number(model.Columns[r.index].Lower)
	}
	return model.ColumnName(r.index) + " <= " + number(model.Columns[r.index].Upper)
}

func rowsAndSets(model *milp.Model) (requirements []requirement) {
	for i := range model.Rows {
		requirements = append(requirements, requirement{row, i})
	}
	for s := range model.Sets {
		requirements = append(requirements, requirement{set, s})
	}
	return requirements
}

// emptyDomain returns the bounds of a column that has no value between them, or nil.
func emptyDomain(model *milp.Model) []requirement {
	for j, column := range model.Columns {
		if domain := column.Domain(); domain.Lower > domain.Upper {
			return []requirement{{lowerBound, j}, {upperBound, j}}
		}
	}
	return nil
}

// columnsUnder returns the columns of some rows and sets, in the model's order.
func columnsUnder(model *milp.Model, requirements []requirement) (columns []int) {
	conditional := model.IndicatorsByRow()
	for _, r := range requirements {
		switch r.kind {
		case row:
			indices, _ := model.Terms(r.index)
			for _, j := range indices {
				columns = append(columns, int(j))
			}
			if indicator, isConditional := conditional[r.index]; isConditional {
				columns = append(columns, indicator.Column)
			}
		case set:
			for _, member := range model.Sets[r.index].Members {
				columns = append(columns, member.Column)
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// boundsUnder returns the finite bounds of the columns of some rows and sets.
func boundsUnder(model *milp.Model, requirements []requirement) (bounds []requirement) {
	for _, j := range columnsUnder(model, requirements) {
		if model.Columns[j].Lower > -milp.Huge {
			bounds = append(bounds, requirement{lowerBound, j})
		}
		if model.Columns[j].Upper < milp.Huge {
			bounds = append(bounds, requirement{upperBound, j})
		}
	}
	return bounds
}

// submodel has the requirements alone, on their own columns, with no objective. Unless listsBounds, it has every bound.
func submodel(model *milp.Model, requirements []requirement, listsBounds bool) *milp.Model {
	sub := &milp.Model{}
	places := map[int]int{}
	for _, j := range columnsUnder(model, requirements) {
		column := model.Columns[j]
		if listsBounds {
			column.Lower, column.Upper = -milp.Inf, milp.Inf
		}
		places[j] = sub.AddColumn(milp.Column{Kind: column.Kind, Lower: column.Lower, Upper: column.Upper})
	}
	moved := func(terms []milp.Term) []milp.Term {
		for k := range terms {
			terms[k].Column = places[terms[k].Column]
		}
		return terms
	}
	conditional := model.IndicatorsByRow()
	for _, r := range requirements {
		switch r.kind {
		case row:
			i := sub.AddRow("", model.Rows[r.index].Lower, model.Rows[r.index].Upper, moved(model.AppendTerms(nil, r.index))...)
			if indicator, isConditional := conditional[r.index]; isConditional {
				sub.Indicators = append(sub.Indicators, milp.Indicator{Row: i, Column: places[indicator.Column], When: indicator.When})
			}
		case set:
			original := model.Sets[r.index]
			sub.Sets = append(sub.Sets, milp.SOS{Type: original.Type, Members: moved(slices.Clone(original.Members))})
		case lowerBound:
			sub.Columns[places[r.index]].Lower = model.Columns[r.index].Lower
		case upperBound:
			sub.Columns[places[r.index]].Upper = model.Columns[r.index].Upper
		}
	}
	for _, indicator := range sub.Indicators { // its column is binary by definition
		column := &sub.Columns[indicator.Column]
		column.Lower, column.Upper = max(column.Lower, 0), min(column.Upper, 1)
	}
	return sub
}
