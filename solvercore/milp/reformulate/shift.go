package reformulate

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Shift measures the columns from an origin near the point. That makes the sides of the tight rows small, so that an
// engine's relative tolerance can no longer break a row with a large side by whole units.
func Shift(model *milp.Model, point []float64) Form {
	origin := originNear(model, point)
	shifted := model.Variant()
	shifted.Offset = model.Objective(origin)
	for j := range shifted.Columns {
		column := &shifted.Columns[j]
		column.Lower, column.Upper = less(column.Lower, origin[j]), less(column.Upper, origin[j])
	}
	for i := range shifted.Rows {
		row, activity := &shifted.Rows[i], model.Activity(i, origin)
		row.Lower, row.Upper = less(row.Lower, activity), less(row.Upper, activity)
	}
	move := func(direction float64) func([]float64) []float64 {
		return func(values []float64) []float64 {
			for j := range values {
				values[j] += direction * origin[j]
			}
			return values
		}
	}
	return Form{Model: shifted, ObjectiveScale: 1, toOriginal: move(1), toImage: move(-1)}
}

// originNear leaves at zero the columns whose zero has a meaning, and binaries that are still free.
func originNear(model *milp.Model, point []float64) []float64 {
	origin := slices.Clone(point)
	for j, column := range model.Columns {
		if column.Kind.Semi() || column.Binary() && column.Lower < column.Upper || !(math.Abs(point[j]) < milp.Huge) {
			origin[j] = 0
		}
	}
	for _, set := range model.Sets {
		for _, member := range set.Members {
			origin[member.Column] = 0
		}
	}
	for _, indicator := range model.Indicators {
		origin[indicator.Column] = 0
	}
	return origin
}

// less subtracts from a bound, unless the bound stands for infinity.
func less(bound, amount float64) float64 {
	if math.Abs(bound) >= milp.Huge {
		return bound
	}
	return bound - amount
}
