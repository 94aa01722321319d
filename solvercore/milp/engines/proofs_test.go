//go:build cgo

package engines_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/highs"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// ways to solve, none of which may change an answer.
var ways = map[string]driver.Options{
	"SCIP":        {Engine: scip.Name},
	"HiGHS":       {Engine: highs.Name},
	"two threads": {Threads: 2},
	"exact":       {Exact: true},
	"plain":       {Engine: scip.Name, Params: plain},
	"no LP":       {Engine: scip.Name, Params: with(plain, driver.Params{"lp/solvefreq": "-1"})},
}

func wantTruth(t *testing.T, name string, model *milp.Model, truth milptest.Truth, options driver.Options) milp.Result {
	t.Helper()
	options.Limits.Time = time.Minute
	result := solveWith(t.Context(), t, engines.Auto, model, options)
	if result.Status != truth.Status || truth.Contradicts(model, result) {
		t.Errorf("%s: got %+v, want %+v", name, result.Outcome, truth)
	}
	return result
}

func optimum(objective float64) milptest.Truth {
	return milptest.Truth{Status: milp.Optimal, Objective: objective}
}

func TestModelsThatMisleadFloatingPoint(t *testing.T) {
	for file, truth := range map[string]milptest.Truth{
		"big-m-infeasible.lp":       optimum(-19999980),
		"big-m-optimal.lp":          optimum(-46.5),
		"big-m-unbounded.lp":        {Status: milp.Infeasible},
		"large-weights.lp":          optimum(339),
		"large-costs.lp":            optimum(8000000000083),
		"invalid-bound.lp":          optimum(359),
		"no-answer.lp":              optimum(144),
		"tiny-cost.lp":              optimum(5),
		"tiny-cost-indicator.lp":    optimum(5),
		"tiny-coefficient.lp":       optimum(5),
		"settings-change-answer.lp": optimum(-23),
		"unbounded-with-no-lp.lp":   {Status: milp.Unbounded},
		"memory.lp":                 optimum(352),
	} {
		model, err := milp.ReadFile(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		var start []float64
		for way, options := range ways {
			start = wantTruth(t, file+", "+way, model, truth, options).Values
		}
		wantTruth(t, file+", from its answer", model, truth, driver.Options{Start: start})
	}
}

func TestIllScaledModelsAgreeWithEnumeration(t *testing.T) {
	const models = 80
	var first uint64
	for _, way := range []string{"SCIP", "HiGHS", "two threads", "exact", "plain", "no LP"} {
		for seed := first; seed < first+models; seed++ {
			model := milptest.IllScaled(seed)
			wantTruth(t, fmt.Sprint("seed ", seed, ", ", way), model, milptest.Enumerate(model), ways[way])
		}
		first += models
	}
}

func TestIllScaledModelsThatOnceWentWrong(t *testing.T) {
	for _, seed := range []uint64{3718, 6150, 6300, 6687, 7107, 9508, 10079, 12455, 14254, 14709, 19524, 110606, 201286, 203126, 305606} {
		model := milptest.IllScaled(seed)
		for way, options := range ways {
			wantTruth(t, fmt.Sprint("seed ", seed, ", ", way), model, milptest.Enumerate(model), options)
		}
	}
}

// The exact engine takes none of these, and no big M can state them.
func TestExactProofsOfConditionsOnUnboundedColumns(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		truth milptest.Truth
	}{
		"indicators": {"max\n x - y + 3 a\nst\n a = 1 -> x - y <= 2\n a = 0 -> x - y <= 4.5\nbin\n a\nend", optimum(5)},
		"set":        {"max\n x + y\nst\n x - y <= 2\n y - x <= 3\nsos\n s: S1:: x:1 y:2\nend", optimum(3)},
		"hole":       {"max\n y\nst\n y - x <= 0\n x + y - z <= 1\n y <= 2\n z - x <= 0.5\nbounds\n x >= 4\nsemi-continuous\n x\nend", optimum(1.5)},
		"no case":    {"max\n x\nst\n a = 1 -> x - y <= -1\n a = 0 -> x - y >= 1\n x - y = 0\nbin\n a\nend", milptest.Truth{Status: milp.Infeasible}},
		"a ray":      {"max\n x\nst\n a = 1 -> x <= 1\n a = 0 -> x - y >= 1\nbin\n a\nend", milptest.Truth{Status: milp.Unbounded}},
		"a ray in a case with no solution": {
			"max\n x\nst\n a = 1 -> x <= 7\n a = 0 -> y - z >= 1\n y - z <= 0\nbin\n a\nend", optimum(7)},
	} {
		if result := wantTruth(t, name, parse(t, c.text), c.truth, ways["exact"]); !result.Exact {
			t.Errorf("%s: the proof was not exact: %q", name, result.Notes)
		}
	}
}

func TestAClaimThatCannotBeSupportedIsNotMade(t *testing.T) {
	model, err := milp.ReadFile("testdata/large-costs.lp")
	if err != nil {
		t.Fatal(err)
	}
	solver := engines.Auto
	solver.Exact = nil
	result := solveWith(t.Context(), t, solver, model, driver.Options{})
	if result.Status != milp.NumericalFailure || result.Bound < 8000000000083 || result.Values == nil || !noted(result, "there is no proof") {
		t.Errorf("got %+v, want a solution, a valid bound and the reason", result.Outcome)
	}
}

func TestNothingFalseIsClaimedNearInfinity(t *testing.T) {
	for _, seed := range []uint64{8735, 19255} { // in each, a column can reach 1e18
		model := milptest.IllScaled(seed)
		if result := solve(t, model, driver.Options{}); milptest.Enumerate(model).Contradicts(model, result) {
			t.Errorf("seed %d: got %+v", seed, result.Outcome)
		}
	}
}

func TestAnUnboundedModelWithAnIndicator(t *testing.T) {
	model := parse(t, "min\n - 8 a + b + 0.7 x\nst\n a = 1 -> - a - 0.77 x = -10\n - a + 0.06 x <= 1.2\nbounds\n -inf <= x <= 35\nbin\n a b\nend")
	for way, options := range ways {
		wantTruth(t, way, model, milptest.Truth{Status: milp.Unbounded}, options)
	}
}
