package reformulate

import (
	"cmp"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// MakeSafe tries to rid a model of its hazards, and returns one that is left, if any.
//
// The form is a relaxation: it keeps every solution whose objective is no worse than cutoff, which may be infinite, and
// seldom gains one. So its bound holds for the model, while its solutions must be checked.
func MakeSafe(model *milp.Model, cutoff float64) (form Form, hazard error) {
	bounded := Propagate(model, cutoff)
	form = recentre(tighten(bounded))
	form = form.Then(scale(form.Model))
	if form.Model.Validate() != nil {
		return Of(model), Hazard(model) // a side or a bound has left the range of finite numbers
	}
	// Near ties may be gone from the form, but a solution that the tolerance lets through them is still wrong.
	return form, cmp.Or(nearTieHazard(model), Hazard(form.Model), shiftHazard(form.Model))
}

// Box returns a variant in which no column strays further than the model's ordinary sides add up to, twice over.
// That is what a careful modeller would take for a big M. It may lose the optimum, so it only serves to find solutions.
func Box(model *milp.Model) *milp.Model {
	radius := 1.0
	for i, row := range model.Rows {
		if side := smallestSize(row.Lower, row.Upper); side < milp.Huge && rowHazard(model, i) == nil {
			radius += 2 * side
		}
	}
	boxed := model.Variant()
	for j := range boxed.Columns {
		if column := &boxed.Columns[j]; !column.Kind.Semi() {
			centre := nearestToZero(column.Lower, column.Upper)
			column.Lower = max(column.Lower, math.Floor(centre-radius))
			column.Upper = min(column.Upper, math.Ceil(centre+radius))
		}
	}
	return boxed
}
