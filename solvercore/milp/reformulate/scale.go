package reformulate

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Scale multiplies tiny rows, and a tiny objective, by powers of two, which is exact.
func Scale(model *milp.Model) Form {
	scaled := model.Variant()
	scaled.Value = slices.Clone(model.Value)
	for i := range scaled.Rows {
		_, values := scaled.Terms(i)
		scale := rowScale(values)
		for k := range values {
			values[k] *= scale
		}
		scaled.Rows[i].Lower *= scale
		scaled.Rows[i].Upper *= scale
	}
	form := Of(scaled)
	form.ObjectiveScale = objectiveScale(model)
	scaled.Offset *= form.ObjectiveScale
	for j := range scaled.Columns {
		scaled.Columns[j].Cost *= form.ObjectiveScale
	}
	return form
}

// toUnit returns the power of two that brings a positive size to between 1 and 2.
func toUnit(size float64) float64 { return math.Ldexp(1, min(-math.Ilogb(size), 200)) }

// objectiveScale is 1 unless every cost is so small that an engine's tolerances would blur them.
func objectiveScale(model *milp.Model) float64 {
	const blurredBelow = 1e-4
	largest := 0.0
	for j := range model.Columns {
		largest = max(largest, math.Abs(model.Columns[j].Cost))
	}
	if largest == 0 || largest >= blurredBelow || math.Abs(model.Offset)*toUnit(largest) > 1e12 {
		return 1
	}
	return toUnit(largest)
}

// rowScale is 1 unless an engine would drop one of the coefficients and scaling can save it without making another huge.
func rowScale(values []float64) float64 {
	const droppedBelow, widestRange = 1e-9, 1e13
	smallest, largest := milp.Inf, 0.0
	for _, value := range values {
		smallest, largest = min(smallest, math.Abs(value)), max(largest, math.Abs(value))
	}
	if smallest > droppedBelow || largest > smallest*widestRange {
		return 1
	}
	return toUnit(math.Sqrt(smallest) * math.Sqrt(largest))
}
