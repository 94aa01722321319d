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

// repair fixes the integers of a rejected point and solves for the other columns.
func repair(ctx context.Context, s *solve, point []float64) {
	fixed, _ := fixBounds(s.model, s.model.IntegersOf(point))
	a := s.sideAttempt(reformulate.Shift(fixed, point))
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

// retries lists the further rounds for an answer that does not hold up.
var retries = []struct {
	tolerance               float64
	splitBigM, skipPresolve bool
}{
	{tolerance: 1e-7},
	{tolerance: 1e-7, splitBigM: true},
	{tolerance: 1e-9, splitBigM: true, skipPresolve: true},
}

// retryAttempt drops the caller's parameters and branching rule, which were chosen for the model as it stood.
func retryAttempt(s *solve, round int, near []float64) attempt {
	form, engine := reformulate.Of(s.model), s.lead
	if retries[round].splitBigM {
		split := reformulate.SplitBigM(s.model)
		if able, err := s.solver.choose(Request{Model: split.Model}); err == nil {
			form, engine = split, able
		}
	}
	if near == nil {
		near, _ = s.tracker.incumbent()
	}
	if near != nil {
		form = form.Then(reformulate.Shift(form.Model, near))
	}
	request := Request{Seed: s.options.Seed, Tolerance: retries[round].tolerance, SkipPresolve: retries[round].skipPresolve}
	return attempt{engine: engine, form: form.Then(reformulate.Scale(form.Model)), request: request}
}
