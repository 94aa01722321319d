package reformulate

import (
	"math"
	"math/big"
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
	return shiftedForm(shifted, origin)
}

// recentre measures each column that lies far from zero from its nearer bound. Unlike [Shift] it works in decimals,
// since a side of that size is off by more than the tolerance as soon as it is read.
func recentre(model *milp.Model) Form {
	origin := make([]float64, len(model.Columns))
	for j, column := range model.Columns {
		if bound := nearestToZero(column.Lower, column.Upper); math.Abs(bound) >= farFromZero {
			origin[j] = math.Trunc(bound)
		}
	}
	origin = originNear(model, origin)
	shifted := model.Variant()
	offset := milp.Decimal(model.Offset)
	for j := range shifted.Columns {
		if column := &shifted.Columns[j]; origin[j] != 0 {
			column.Lower, column.Upper = lessExactly(column.Lower, milp.Decimal(origin[j])), lessExactly(column.Upper, milp.Decimal(origin[j]))
			offset.Add(offset, product(column.Cost, origin[j]))
		}
	}
	shifted.Offset, _ = offset.Float64()
	for i := range shifted.Rows {
		var activity big.Rat
		columns, values := model.Terms(i)
		for k, j := range columns {
			if origin[j] != 0 {
				activity.Add(&activity, product(values[k], origin[j]))
			}
		}
		row := &shifted.Rows[i]
		row.Lower, row.Upper = lessExactly(row.Lower, &activity), lessExactly(row.Upper, &activity)
	}
	return shiftedForm(shifted, origin)
}

func shiftedForm(shifted *milp.Model, origin []float64) Form {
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

// lessExactly is [less] for the decimal that the bound stands for.
func lessExactly(bound float64, amount *big.Rat) float64 {
	if math.Abs(bound) >= milp.Huge || amount.Sign() == 0 {
		return bound
	}
	exact := milp.Decimal(bound)
	bound, _ = exact.Sub(exact, amount).Float64()
	return bound
}
