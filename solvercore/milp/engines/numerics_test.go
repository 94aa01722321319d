//go:build cgo

package engines_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func wantOptimum(t *testing.T, name string, model *milp.Model, want float64) {
	t.Helper()
	result := solve(t, model, driver.Options{})
	if result.Status != milp.Optimal || math.Abs(result.Objective-want) > min(1e-5, 1e-5*math.Abs(want)) {
		t.Errorf("%s: got %+v, want %v", name, result.Outcome, want)
	}
}

// oneMachine sequences tasks with a big M. The least makespan is the sum of their lengths.
func oneMachine(lengths []float64, bigM float64) *milp.Model {
	m := &milp.Model{}
	makespan := m.AddContinuous("", 0, milp.Inf, 1)
	for _, length := range lengths {
		m.AddRow("", length, milp.Inf, milp.Term{Column: makespan, Value: 1}, milp.Term{Column: m.AddContinuous("", 0, milp.Inf, 0), Value: -1})
	}
	for a := range lengths {
		for b := range a {
			order := m.AddBinary("", 0)
			m.AddRow("", lengths[a]-bigM, milp.Inf, milp.Term{Column: 1 + b, Value: 1}, milp.Term{Column: 1 + a, Value: -1}, milp.Term{Column: order, Value: -bigM})
			m.AddRow("", lengths[b], milp.Inf, milp.Term{Column: 1 + a, Value: 1}, milp.Term{Column: 1 + b, Value: -1}, milp.Term{Column: order, Value: bigM})
		}
	}
	return m
}

func TestToleranceTraps(t *testing.T) {
	for _, size := range []float64{1e7, 1e9, 1e11, 1e13} {
		wantOptimum(t, fmt.Sprint("big M of ", size), oneMachine([]float64{5, 3, 8}, size), 16)
		large := fmt.Sprintf("max\n t\nst\n t - x <= %.0f\nbounds\n %[1]f <= t <= %.0f\nbin\n x\nend", size, size+7)
		wantOptimum(t, fmt.Sprint("side of ", size), parse(t, large), size+1)
		fixedCharge := fmt.Sprintf("min\n 100 a + 90 b + x + 2 y\nst\n x + y >= 3\n x - %g a <= 0\n y - %[1]g b <= 0\n x - y <= 2\nbin\n a b\nend", size)
		wantOptimum(t, fmt.Sprint("fixed charge of ", size), parse(t, fixedCharge), 96)
	}
	wantOptimum(t, "tiny row", parse(t, "min\n x\nst\n 1e-10 x >= 1e-5\nend"), 1e5)
	wantOptimum(t, "tiny costs", parse(t, "max\n 3e-11 x + 2e-11 y\nst\n x + y <= 4\n x <= 3\ngen\n x y\nend"), 11e-11)
}

// Moving a model far from the origin keeps its optimum, but makes SCIP's relative tolerance worth many units.
func TestDistantModelsAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(150) {
		near := milptest.Random(seed)
		near.Sets = nil
		random := rand.New(rand.NewPCG(seed, 1))
		offsets := make([]float64, len(near.Columns))
		for j := 1; j < len(offsets); j++ {
			near.Columns[j].Kind, offsets[j] = milp.Integer, float64(random.Int64N(1e9))
		}
		far := near.Variant()
		for j, offset := range offsets {
			far.Columns[j].Lower += offset
			far.Columns[j].Upper += offset
			far.Offset -= far.Columns[j].Cost * offset
		}
		for i := range far.Rows {
			far.Rows[i].Lower += far.Activity(i, offsets)
			far.Rows[i].Upper += far.Activity(i, offsets)
		}
		wantBruteForce(t, scipAlone, seed, far, driver.Options{})
	}
}
