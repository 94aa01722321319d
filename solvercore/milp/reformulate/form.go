// Package reformulate rewrites a MILP into forms that an engine handles better, and maps points between the two.
package reformulate

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Form is a model that stands for another, the original.
type Form struct {
	Model *milp.Model
	// ObjectiveScale is the form's objective over the original's, at points that correspond.
	ObjectiveScale float64

	// These may change their argument in place.
	toOriginal, toImage func(values []float64) []float64
}

// Of returns a form with the original's own columns and objective. The model may be the original itself.
func Of(model *milp.Model) Form {
	same := func(values []float64) []float64 { return values }
	return Form{Model: model, ObjectiveScale: 1, toOriginal: same, toImage: same}
}

// Restrict returns a sub-MIP as a form of its whole model.
func Restrict(sub *milp.SubMIP) Form {
	return Form{Model: sub.Model, ObjectiveScale: 1, toOriginal: sub.Whole, toImage: sub.Of}
}

// Original returns the point of the original that a point of the form stands for, in a new slice.
func (f Form) Original(point []float64) []float64 {
	return f.toOriginal(append([]float64{}, point...))
}

// Image returns the point of the form that stands for a point of the original, in a new slice, or nil for nil.
func (f Form) Image(values []float64) []float64 {
	if values == nil {
		return nil
	}
	return f.toImage(slices.Clone(values))
}

// Then returns a form of the form's model as one of the original.
func (f Form) Then(next Form) Form {
	return Form{
		Model:          next.Model,
		ObjectiveScale: f.ObjectiveScale * next.ObjectiveScale,
		toOriginal:     func(values []float64) []float64 { return f.toOriginal(next.toOriginal(values)) },
		toImage:        func(values []float64) []float64 { return next.toImage(f.toImage(values)) },
	}
}
