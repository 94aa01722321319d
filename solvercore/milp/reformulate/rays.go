package reformulate

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Rays returns an LP whose solutions are the directions along which a plain model's objective improves without end.
// A model that has one is unbounded or infeasible (Meyer, 1974). It returns nil if the bounds alone rule one out.
func Rays(model *milp.Model) *milp.Model {
	objective := objectiveCutoff(model, 0)
	if minActivity(model, objective).infinite == 0 {
		return nil
	}
	homogeneous := func(limit float64) float64 {
		if math.Abs(limit) >= milp.Huge {
			return limit
		}
		return 0
	}
	rays := model.Variant()
	rays.Offset, rays.Declarations = 0, nil
	for j, column := range model.Columns {
		rays.Columns[j] = milp.Column{Lower: homogeneous(column.Lower), Upper: homogeneous(column.Upper)}
	}
	for i, row := range model.Rows {
		rays.Rows[i].Lower, rays.Rows[i].Upper = homogeneous(row.Lower), homogeneous(row.Upper)
	}
	var costs []milp.Term
	for k, j := range objective.columns {
		costs = append(costs, milp.Term{Column: int(j), Value: objective.sign * objective.values[k]})
	}
	rays.AddRow("", -1, -1, costs...)
	return rays
}
