package reformulate

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// scale measures the continuous columns, the rows and the objective in units that suit their numbers.
// The factors are powers of two, so nothing is rounded.
//
// Unlike geometric scaling, it never makes a quantity that matters small. A big M over a small demand therefore stays
// a hazard, where geometric scaling would hide it.
func scale(model *milp.Model) Form {
	units := columnUnits(model)
	scaled := model.Variant()
	for j, unit := range units {
		column := &scaled.Columns[j]
		column.Lower, column.Upper, column.Cost = orInfinite(column.Lower)/unit, orInfinite(column.Upper)/unit, column.Cost*unit
	}
	scaled.Value = slices.Clone(model.Value)
	for i := range scaled.Rows {
		factor := rowFactor(model, i, units)
		columns, values := scaled.Terms(i)
		for k, j := range columns {
			values[k] *= factor * units[j]
		}
		row := &scaled.Rows[i]
		row.Lower, row.Upper = orInfinite(row.Lower)*factor, orInfinite(row.Upper)*factor
	}
	factor := objectiveFactor(scaled)
	scaled.Offset *= factor
	for j := range scaled.Columns {
		scaled.Columns[j].Cost *= factor
	}
	convert := func(exponent float64) func([]float64) []float64 {
		return func(values []float64) []float64 {
			for j, unit := range units {
				values[j] *= math.Pow(unit, exponent)
			}
			return values
		}
	}
	return Form{Model: scaled, ObjectiveScale: factor, toOriginal: convert(1), toImage: convert(-1)}
}

// powerOfTwoBelow returns the greatest power of two that is not above a positive size.
func powerOfTwoBelow(size float64) float64 { return math.Ldexp(1, math.Ilogb(size)) }

// smallestValues gives each continuous column the smallest value that means something for it: one of its bounds, or the
// value at which it weighs as much as a row's side or an integer's step. It is infinite if there is none, and 1 for
// the other columns.
func smallestValues(model *milp.Model) []float64 {
	smallest := make([]float64, len(model.Columns))
	for j, column := range model.Columns {
		smallest[j] = 1
		if !column.Kind.Integral() {
			smallest[j] = smallestSize(column.Lower, column.Upper)
		}
	}
	matchWithinRows(model, smallest, func(column *milp.Column) bool { return column.Kind.Integral() })
	return smallest
}

// matchWithinRows lowers each continuous column's value to where it weighs as much as a side of one of its rows, or as
// one of the columns there that count.
func matchWithinRows(model *milp.Model, smallest []float64, counts func(*milp.Column) bool) {
	for i, row := range model.Rows {
		columns, values := model.Terms(i)
		finest := smallestSize(row.Lower, row.Upper, row.Upper-row.Lower)
		for k, j := range columns {
			if counts(&model.Columns[j]) {
				finest = min(finest, math.Abs(values[k])*smallest[j])
			}
		}
		for k, j := range columns {
			if !model.Columns[j].Kind.Integral() {
				smallest[j] = min(smallest[j], finest/math.Abs(values[k]))
			}
		}
	}
}

// columnUnits are the columns' smallest values, passed on along rows of continuous columns, as powers of two.
// A unit that is a little below 1 is left at 1.
func columnUnits(model *milp.Model) []float64 {
	const passes = 3
	units := smallestValues(model)
	for range passes {
		matchWithinRows(model, units, func(*milp.Column) bool { return true })
	}
	for j, unit := range units {
		units[j] = 1
		if unit > 1 && unit < milp.Huge || unit < minRowSize && unit > 1/milp.Huge {
			units[j] = powerOfTwoBelow(unit)
		}
	}
	return units
}

// smallestSize leaves out zero and infinity. It is infinite if nothing is left.
func smallestSize(numbers ...float64) float64 {
	smallest := milp.Inf
	for _, number := range numbers {
		if size := math.Abs(number); size > 0 && size < milp.Huge {
			smallest = min(smallest, size)
		}
	}
	return smallest
}

// rowFactor is the least that leaves the largest coefficient near 1 or above, and shrinks none to below 1.
// A row that tells large coefficients on integer columns apart by their last digits is not shrunk at all.
func rowFactor(model *milp.Model, i int, units []float64) float64 {
	columns, values := model.Terms(i)
	factor, largest := 0.0, 0.0
	for k, j := range columns {
		size := math.Abs(values[k])
		floor := min(size, 1)
		if model.Columns[j].Kind.Integral() && size >= maxCoefficient && roundToDigits(size, coarseDigits) != size {
			floor = size
		}
		factor = max(factor, floor/(size*units[j]))
		largest = max(largest, size*units[j])
	}
	if largest == 0 {
		return 1
	}
	return 1 / powerOfTwoBelow(1/max(factor, 1/largest))
}

// objectiveFactor brings the costs into the middle of the range that engines resolve, unless they lie within it.
func objectiveFactor(model *milp.Model) float64 {
	smallest, largest := milp.Inf, 0.0
	for _, column := range model.Columns {
		size := math.Abs(column.Cost)
		largest = max(largest, size)
		if matters(size, column) {
			smallest = min(smallest, size)
		}
	}
	if largest == 0 {
		return 1
	}
	headroom := powerOfTwoBelow(maxCost / 2 / largest)
	switch {
	case largest >= maxCost:
		return headroom
	case min(smallest, largest) < minCost:
		return max(1, min(headroom, powerOfTwoBelow(1/min(smallest, largest))))
	}
	return 1
}
