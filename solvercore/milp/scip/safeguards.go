package scip

import (
	"maps"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// safeguarded changes the parameters under which SCIP would ignore its limits on this model, or never end.
func safeguarded(model *milp.Model, params driver.Params) driver.Params {
	safe := driver.Params{}
	maps.Copy(safe, params)
	if hasLargeKnapsack(model) {
		safe["constraints/knapsack/dualpresolving"] = "false"
	}
	if hasLargeIntegerTerm(model) {
		safe["constraints/linear/rangedrowpropagation"] = "false"
	}
	if safe["lp/solvefreq"] == "-1" && needsLP(model) {
		delete(safe, "lp/solvefreq")
	}
	return safe
}

// hasLargeKnapsack reports whether presolving may fill a large table of items by capacity, which no memory limit stops.
func hasLargeKnapsack(model *milp.Model) bool {
	const maxCells = 1e6
	for i := range model.Rows {
		columns, values := model.Terms(i)
		var items, weight float64
		scale := 1.0
		for k, j := range columns {
			if !model.Columns[j].Kind.Integral() {
				continue
			}
			items++
			weight += math.Abs(values[k])
			if values[k] != math.Trunc(values[k]) {
				scale = 1000 // the most by which SCIP scales a row to make it whole
			}
		}
		// Rows of unit weights are not knapsacks to SCIP, however long.
		if weight > items && items*weight*scale > maxCells {
			return true
		}
	}
	return false
}

// hasLargeIntegerTerm reports whether propagating a row may count through billions of values, which nothing interrupts.
func hasLargeIntegerTerm(model *milp.Model) bool {
	const large = 1e6
	for k, j := range model.Index {
		if math.Abs(model.Value[k]) >= large && model.Columns[j].Kind.Integral() {
			return true
		}
	}
	return false
}

// needsLP reports whether a search by propagation alone could go on for ever.
func needsLP(model *milp.Model) bool {
	unboundedInteger := func(column milp.Column) bool {
		return column.Kind.Integral() && max(-column.Lower, column.Upper) >= milp.Huge
	}
	return slices.ContainsFunc(model.Columns, unboundedInteger) || improvesForEver(model)
}

// improvesForEver reports whether only the rows can keep the objective finite.
func improvesForEver(model *milp.Model) bool {
	return slices.ContainsFunc(model.Columns, func(column milp.Column) bool {
		cost := model.Sense() * column.Cost
		return cost > 0 && column.Lower <= -milp.Huge || cost < 0 && column.Upper >= milp.Huge
	})
}
