//go:build cgo

package scip

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// completionGap is good enough for a start: the main search improves on it anyway.
const completionGap = 0.01

// takeStart turns Options.Start into a checked solution. It tries the values as they are, with zeros where they are
// unknown, as solution files leave zeros out; then solves for the unknown ones; then also for the continuous ones.
func (s *search) takeStart(ctx context.Context) error {
	start := s.options.Start
	if start == nil {
		return nil
	}
	filled := slices.Clone(start)
	for j, value := range filled {
		if math.IsNaN(value) {
			filled[j] = 0
		}
	}
	fault := s.offer(filled)
	if fault == nil {
		return nil
	}
	fixedBefore := len(start)
	for _, integersOnly := range []bool{false, true} {
		variant, fixed := fix(s.model, start, integersOnly)
		if fixed == fixedBefore || fixed == 0 {
			continue
		}
		fixedBefore = fixed
		a := s.sideAttempt(variant)
		a.gap, a.params = completionGap, []Params{s.options.Params}
		end := s.try(ctx, a)
		if end.err != nil && !errors.Is(end.err, errLP) {
			return end.err
		}
		if s.result.Values == nil && end.rejected != nil {
			s.repair(ctx, end.rejected)
		}
		if s.result.Values != nil {
			s.note("the warm start was completed, keeping the values of %d of %d columns", fixed, len(start))
			return nil
		}
	}
	s.note("the warm start was refused: %v, and no completion was found", fault)
	return nil
}

// fix returns a variant in which each column whose value is known and allowed is held at it, and counts those columns.
func fix(model *milp.Model, values []float64, integersOnly bool) (variant *milp.Model, fixed int) {
	variant = model.Variant()
	for j, value := range values {
		column := &variant.Columns[j]
		if column.Kind.Integral() {
			value = math.Round(value)
		} else if integersOnly {
			continue
		}
		d := domainOf(*column)
		held := min(max(value, d.lower), d.upper)
		if !(math.Abs(held-value) <= milp.Tolerance && math.Abs(value) < milp.Huge) || d.from < held && held < d.to {
			continue
		}
		column.Lower, column.Upper = held, held
		switch column.Kind {
		case milp.SemiContinuous:
			column.Kind = milp.Continuous
		case milp.SemiInteger:
			column.Kind = milp.Integer
		}
		fixed++
	}
	return variant, fixed
}
