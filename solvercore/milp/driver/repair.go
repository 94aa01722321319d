package driver

import (
	"context"
	"math"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

const (
	repairTolerance = 1e-8
	// repairGrace is the time that repairing a last solution may take after a limit or a cancellation.
	repairGrace = 500 * time.Millisecond
)

// repairIfBetter repairs an attempt's last point if that failed the check and would have been the best.
func repairIfBetter(ctx context.Context, s *solve, end ending) {
	_, objective := s.tracker.incumbent()
	if end.Status != milp.Unbounded && better(s.model, objectiveOf(s.model, end.rejected), objective) {
		repair(ctx, s, end.rejected)
	}
}

// repair fixes the integers of a rejected point and solves for the other columns.
func repair(ctx context.Context, s *solve, point []float64) {
	fixed, _ := fixBounds(s.model, s.model.IntegersOf(point))
	form := s.workable(fixed)
	a := s.sideAttempt(form.Then(reformulate.Shift(form.Model, form.Image(point))))
	a.request.Tolerance = repairTolerance
	if overdue(ctx, s.deadline) != "" {
		ctx, a.request.Deadline = context.WithoutCancel(ctx), time.Now().Add(repairGrace)
	}
	a.run(ctx, s.tracker) // a solution, if there is one, is offered on the way
}

// fixBounds returns a variant in which each column whose value is known and allowed is fixed, and counts those columns.
// Unlike [milp.Model.Fix] it keeps every column and row, so that the sides are not rounded.
func fixBounds(model *milp.Model, values []float64) (variant *milp.Model, count int) {
	variant = model.Variant()
	for j, value := range values {
		column := &variant.Columns[j]
		if column.Kind.Integral() {
			value = math.Round(value)
		}
		domain := column.Domain()
		nearest := min(max(value, domain.Lower), domain.Upper)
		inHole := domain.HoleFrom < nearest && nearest < domain.HoleTo
		if inHole || !(math.Abs(nearest-value) <= milp.Tolerance && math.Abs(value) < milp.Huge) {
			continue
		}
		column.Lower, column.Upper, column.Kind = nearest, nearest, column.Kind.Plain()
		count++
	}
	return variant, count
}
