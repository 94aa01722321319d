//go:build cgo

package engines_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// production has bounded columns, of which some are integer, and rows of every kind.
func production(seed uint64, integers int) *milp.Model {
	random := rand.New(rand.NewPCG(seed, 5))
	m := &milp.Model{Maximize: seed%2 == 0, Offset: 3}
	point := make([]float64, 8)
	for j := range point {
		point[j] = float64(random.IntN(5))
		m.AddContinuous("", 0, 10, random.NormFloat64())
		if j < integers {
			m.Columns[j].Kind = milp.Integer
		}
	}
	for i := range 4 {
		var terms []milp.Term
		for j := range point {
			terms = append(terms, milp.Term{Column: j, Value: random.NormFloat64()})
		}
		m.AddRow("", -milp.Inf, milp.Inf, terms...)
		at := m.Activity(i, point)
		m.Rows[i] = []milp.Row{{Lower: at - 1, Upper: milp.Inf}, {Lower: -milp.Inf, Upper: at + 1}, {Lower: at, Upper: at}, {Lower: at - 1, Upper: at + 1}}[i]
	}
	return m
}

func TestDualsAreFiniteDifferences(t *testing.T) {
	const step = 1e-4
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		for seed := range uint64(8) {
			model := production(seed, 2*int(seed/4))
			result := solveWith(t.Context(), t, solver, model, driver.Options{Duals: true})
			if result.Duals == nil {
				t.Fatalf("seed %d: no duals: %+v", seed, result.Outcome)
			}
			wantSlope := func(what string, index int, got float64, move func(*milp.Model)) {
				moved := model.Variant()
				for j := range moved.Columns {
					if column := &moved.Columns[j]; column.Kind == milp.Integer {
						column.Kind, column.Lower, column.Upper = milp.Continuous, result.Values[j], result.Values[j]
					}
				}
				move(moved)
				want := (solve(t, moved, driver.Options{}).Objective - result.Objective) / step
				if math.Abs(got-want) > 1e-3 {
					t.Errorf("seed %d, %s %d: got %v, want %v", seed, what, index, got, want)
				}
			}
			for i, dual := range result.Duals {
				wantSlope("row", i, dual, func(m *milp.Model) { m.Rows[i].Lower, m.Rows[i].Upper = m.Rows[i].Lower+step, m.Rows[i].Upper+step })
			}
			for j, cost := range result.ReducedCosts {
				wantSlope("column", j, cost, func(m *milp.Model) {
					m.Columns[j].Lower, m.Columns[j].Upper = m.Columns[j].Lower+step, m.Columns[j].Upper+step
				})
			}
		}
	})
}

func TestDualsHoldTheDiscreteChoices(t *testing.T) {
	model := parse(t, "max\n 3 x + 2 y + z - a\nst\n on: a = 1 -> x <= 4\n off: a = 0 -> x <= 1\n cap: y + z <= 5\nbin\n a\nsos\n s: S1:: y:1 z:2\nend")
	result := solve(t, model, driver.Options{Duals: true})
	if len(result.Duals) != 3 || [3]float64(result.Duals) != [3]float64{3, 0, 2} {
		t.Errorf("got %v, want 3, 0 and 2; notes: %q", result.Duals, result.Notes)
	}
}
