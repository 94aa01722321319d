package reformulate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Floating-point engines take a number within 1e-6 of a whole one for whole, let a row or a bound be passed by 1e-6,
// drop coefficients of 1e-9, and ignore reduced costs of 1e-7. These limits keep a model's numbers clear of all that.
const (
	// maxCoefficient times the integrality tolerance is a whole unit. So is a ratio of that size within a row.
	maxCoefficient = 1e6
	// minRowSize is the least that a row's largest coefficient may be before the row's tolerance swamps it.
	minRowSize = 1e-3
	// A coefficient below droppedBelow may be dropped. One below smallCoefficient is kept, but an LP passes over it as
	// a pivot, which matters for a column that can pass maxReach.
	droppedBelow, smallCoefficient, maxReach = 1e-8, 1e-5, 1e6
	minCost, maxCost                         = 2e-6, 1e7
	// From maxDistance on, neighbouring floating-point numbers are further apart than the tolerance.
	maxDistance = 1e10
	// From farFromZero on, an engine's relative errors in a column pass the absolute tolerance.
	farFromZero = 1e3
	// A value below minValue is lost in the tolerance. That counts if its column has a number of largeWeight or more.
	minValue, largeWeight = 1e-4, 1e3
	// Coefficients within nearWhole of whole numbers make near ties, unless what sets them apart is mereNoise.
	nearWhole, mereNoise = 1e-4, 1e-14
	// negligible is the size of a term that cannot add up to the check's tolerance.
	negligible = 1e-9
)

// Hazard returns nil if floating point can be trusted with a model's numbers, and otherwise names one that it cannot be.
func Hazard(model *milp.Model) error {
	for i := range model.Rows {
		if err := rowHazard(model, i); err != nil {
			return fmt.Errorf("row %q %w", model.RowName(i), err)
		}
	}
	for j, column := range model.Columns {
		if err := columnHazard(column, model.Offset); err != nil {
			return fmt.Errorf("column %q %w", model.ColumnName(j), err)
		}
	}
	return cmp.Or(nearTieHazard(model), smallValueHazard(model))
}

func rowHazard(model *milp.Model, i int) error {
	row := model.Rows[i]
	if row.Lower <= -milp.Huge && row.Upper >= milp.Huge {
		return nil
	}
	columns, values := model.Terms(i)
	smallest, largest, largestOnInteger := milp.Inf, 0.0, 0.0
	for k, j := range columns {
		size, column := math.Abs(values[k]), &model.Columns[j]
		if size < smallCoefficient && !matters(size, *column) {
			continue
		}
		if size >= maxCoefficient || size < droppedBelow || size < smallCoefficient && reach(*column) > maxReach {
			return fmt.Errorf("has the coefficient %g for %q", values[k], model.ColumnName(int(j)))
		}
		smallest, largest = min(smallest, size), max(largest, size)
		if column.Kind.Integral() {
			largestOnInteger = max(largestOnInteger, size)
		}
	}
	switch side := nearestToZero(row.Lower, row.Upper); {
	case largestOnInteger >= maxCoefficient*smallest:
		return fmt.Errorf("has coefficients from %g to %g", smallest, largest)
	case largest > 0 && largest < minRowSize:
		return fmt.Errorf("has no coefficient above %g", largest)
	case math.Abs(side) >= maxDistance:
		return fmt.Errorf("has the side %g", side)
	case row.Lower < row.Upper && math.Abs(side) >= maxReach*(row.Upper-row.Lower):
		return fmt.Errorf("has a range of %.3g at %g", row.Upper-row.Lower, side)
	}
	const largeSide, leftShare = 1e8, 1e-6
	return cancellingBound(model, i, largeSide, leftShare)
}

// cancellingBound finds a column whose bound all but uses up a row's large side, so that the last digits decide what is left.
func cancellingBound(model *milp.Model, i int, largeSide, leftShare float64) error {
	columns, values := model.Terms(i)
	for _, side := range []float64{model.Rows[i].Lower, model.Rows[i].Upper} {
		size := math.Abs(side)
		if size < largeSide || size >= milp.Huge {
			continue
		}
		for k, j := range columns {
			for _, bound := range []float64{model.Columns[j].Lower, model.Columns[j].Upper} {
				if left := math.Abs(side - values[k]*bound); left > 0 && left < leftShare*size {
					return fmt.Errorf("has the side %g, which the bound of %q all but cancels", side, model.ColumnName(int(j)))
				}
			}
		}
	}
	return nil
}

// shiftHazard finds what is left of a distant column that was shifted by a rounded bound, and so only part of the way.
func shiftHazard(shifted *milp.Model) error {
	const largeSide, leftShare = 1e5, 1e-4
	for i := range shifted.Rows {
		if err := cancellingBound(shifted, i, largeSide, leftShare); err != nil {
			return fmt.Errorf("row %q %w", shifted.RowName(i), err)
		}
	}
	return nil
}

func columnHazard(column milp.Column, offset float64) error {
	switch cost, bound := math.Abs(column.Cost), nearestToZero(column.Lower, column.Upper); {
	case cost >= maxCost || cost < minCost && matters(cost, column):
		return fmt.Errorf("costs %g", column.Cost)
	case math.Abs(bound) >= maxReach: // a relative tolerance is a whole unit there
		return fmt.Errorf("has the bound %g", bound)
	case math.Abs(bound) >= farFromZero && offset*column.Cost*bound < 0 && math.Abs(offset) >= cost*math.Abs(bound)/2:
		return fmt.Errorf("has the bound %g, whose cost the objective's constant cancels", bound)
	}
	return nil
}

// nearTieHazard finds a row of large weights that has been divided by their size, such as 1.00000002 x + 3.00000001 y.
func nearTieHazard(model *milp.Model) error {
	for i := range model.Rows {
		columns, values := model.Terms(i)
		nearlyWhole := 0
		for k, j := range columns {
			size := math.Abs(values[k])
			off := math.Abs(size - math.RoundToEven(size))
			if off > mereNoise*size && off < nearWhole && size > 0.5 && model.Columns[j].Kind.Integral() {
				nearlyWhole++
			}
		}
		if nearlyWhole >= max(3, len(columns)/2) {
			return fmt.Errorf("row %q has coefficients that differ from whole numbers only in their last digits", model.RowName(i))
		}
	}
	return nil
}

// smallValueHazard finds a continuous column that is measured in far too large a unit: it matters at tiny values,
// and none of its bounds and rows speaks of an ordinary one.
func smallValueHazard(model *milp.Model) error {
	isOrdinary := func(value float64) bool { return 1 <= value && value < maxReach }
	weights, ordinary := make([]float64, len(model.Columns)), make([]bool, len(model.Columns))
	for i, row := range model.Rows {
		side := smallestSize(row.Lower, row.Upper)
		columns, values := model.Terms(i)
		for k, j := range columns {
			size := math.Abs(values[k])
			weights[j] = max(weights[j], size)
			ordinary[j] = ordinary[j] || isOrdinary(side/size)
		}
	}
	for j, value := range smallestValues(model) {
		column := model.Columns[j]
		if ordinary[j] || isOrdinary(reach(column)) || isFixed(column) {
			continue
		}
		if value < minValue && max(weights[j], math.Abs(column.Cost)) >= largeWeight {
			return fmt.Errorf("column %q matters at values as small as %.3g", model.ColumnName(j), value)
		}
	}
	return nil
}

// nearestToZero returns the number between two limits that is smallest in size.
func nearestToZero(lower, upper float64) float64 { return min(max(0, lower), upper) }

// reach is the largest size that a column's value can have.
func reach(column milp.Column) float64 {
	lower, upper := column.Hull()
	return max(-lower, upper)
}

// matters reports whether a coefficient of some size can make a term that counts.
func matters(size float64, column milp.Column) bool {
	return size > 0 && size*reach(column) > negligible
}
