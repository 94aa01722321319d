package reformulate

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// FixedLP returns the LP that is left when a solution's discrete choices are held: its integers, which indicators are on,
// and which semi-continuous columns and members of sets are zero. Row k of the LP is row rows[k] of the model.
func FixedLP(model *milp.Model, solution []float64) (form Form, rows []int) {
	held := heldColumns(model, solution)
	lp := &milp.Model{Maximize: model.Maximize, Offset: model.Offset}
	places := make([]int, len(model.Columns))
	var free []int
	for j, column := range model.Columns {
		if held[j] {
			lp.Offset += column.Cost * solution[j]
			continue
		}
		if domain := column.Domain(); !domain.HasHole() {
			column.Lower, column.Upper = domain.Lower, domain.Upper
		}
		places[j] = lp.AddContinuous("", column.Lower, column.Upper, column.Cost)
		free = append(free, j)
	}
	conditional := model.IndicatorsByRow()
	var terms []milp.Term
	for i, row := range model.Rows {
		if indicator, isConditional := conditional[i]; isConditional && solution[indicator.Column] != float64(indicator.When) {
			continue
		}
		terms = terms[:0]
		var constant float64
		columns, values := model.Terms(i)
		for k, j := range columns {
			if held[j] {
				constant += values[k] * solution[j]
			} else {
				terms = append(terms, milp.Term{Column: places[j], Value: values[k]})
			}
		}
		if len(terms) > 0 {
			lp.AddRow("", less(row.Lower, constant), less(row.Upper, constant), terms...)
			rows = append(rows, i)
		}
	}
	toOriginal := func(point []float64) []float64 {
		values := slices.Clone(solution)
		for k, j := range free {
			values[j] = point[k]
		}
		return values
	}
	toImage := func(values []float64) []float64 {
		for k, j := range free {
			values[k] = values[j]
		}
		return values[:len(free)]
	}
	return Form{Model: lp, ObjectiveScale: 1, toOriginal: toOriginal, toImage: toImage}, rows
}

func heldColumns(model *milp.Model, solution []float64) []bool {
	isZero := func(j int) bool { return math.Abs(solution[j]) <= milp.Tolerance }
	held := make([]bool, len(model.Columns))
	for j, column := range model.Columns {
		held[j] = column.Kind.Integral() || column.Domain().HasHole() && isZero(j)
	}
	for _, set := range model.Sets {
		for _, member := range set.Members {
			held[member.Column] = held[member.Column] || isZero(member.Column)
		}
	}
	return held
}

// Relaxation returns the LP relaxation, with the same rows and columns. A row that has an indicator is left free.
func Relaxation(model *milp.Model) *milp.Model {
	lp := model.Variant()
	lp.Sets, lp.Indicators, lp.Declarations = nil, nil, nil
	for j, column := range model.Columns {
		domain := column.Domain()
		lp.Columns[j].Kind, lp.Columns[j].Lower, lp.Columns[j].Upper = milp.Continuous, domain.Lower, domain.Upper
	}
	for _, indicator := range model.Indicators {
		lp.Rows[indicator.Row].Lower, lp.Rows[indicator.Row].Upper = -milp.Inf, milp.Inf
	}
	return lp
}
