package reformulate

import (
	"math"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func parse(t *testing.T, text string) *milp.Model {
	t.Helper()
	model, err := milp.Read(strings.NewReader(text), "model")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestHazards(t *testing.T) {
	for _, c := range []struct {
		text, hazard string
		canBeSafe    bool
	}{
		{"min\n x + 90 b\nst\n c: x - 5000 b <= 0\nbin\n b\nend", "", true},
		{"min\n x + 90 b\nst\n c: x - 1e9 b <= 0\n d: x <= 70\nbin\n b\nend", `row "c" has the coefficient -1e+09 for "b"`, true},
		{"min\n - x + 90 b\nst\n c: x - 1e9 b <= 0\n d: x >= 1\nbin\n b\nend", `row "c" has the coefficient -1e+09 for "b"`, false},
		{"min\n x\nst\n c: 1e-6 x >= 1e-5\nbounds\n x <= 100\nend", `row "c" has no coefficient above 1e-06`, true},
		{"min\n 1e-9 x\nst\n c: x >= 1\nend", `column "x" costs 1e-09`, true},
		{"min\n x\nst\n c: x - y >= 1\nbounds\n y >= 5e6\nend", `column "y" has the bound 5e+06`, true},
	} {
		model := parse(t, c.text)
		var got string
		if hazard := Hazard(model); hazard != nil {
			got = hazard.Error()
		}
		if _, left := MakeSafe(model, milp.Inf); got != c.hazard || (left == nil) != c.canBeSafe {
			t.Errorf("%q: got %q, and %v in the safe form", c.text, got, left)
		}
	}
}

// asCost puts every answer on one scale, on which less is better.
func asCost(model *milp.Model, truth milptest.Truth) float64 {
	switch truth.Status {
	case milp.Infeasible:
		return milp.Inf
	case milp.Unbounded:
		return -milp.Inf
	}
	return model.Sense() * truth.Objective
}

func TestPropagationKeepsTheOptimum(t *testing.T) {
	for seed := range uint64(160) {
		model := milptest.IllScaled(seed)
		truth := milptest.Enumerate(model)
		cutoff := model.Sense() * milp.Inf
		if truth.Status == milp.Optimal {
			cutoff = truth.Objective
		}
		if got := milptest.Enumerate(Propagate(model, cutoff)); got != truth {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, truth)
		}
	}
}

// optimumByCases branches on every disjunction that Linearize leaves open.
func optimumByCases(model *milp.Model) float64 {
	form, open := Linearize(model)
	if len(open) == 0 {
		return asCost(model, milptest.Enumerate(form.Model))
	}
	best := milp.Inf
	for _, variant := range open[0].Cases() {
		best = math.Min(best, optimumByCases(variant))
	}
	return best
}

func TestLinearizationAndCasesKeepTheOptimum(t *testing.T) {
	for round := range uint64(120) {
		model := milptest.IllScaled(milptest.IllScaledKinds*round + milptest.IllScaledKinds - 1) // the kind with conditions
		if got, want := optimumByCases(model), asCost(model, milptest.Enumerate(model)); got != want {
			t.Errorf("round %d: got %v, want %v", round, got, want)
		}
	}
}
