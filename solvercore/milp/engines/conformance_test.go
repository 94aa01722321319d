//go:build cgo

package engines_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/highs"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

// Every registered engine must pass the tests of this file.

func TestEngineAgreesWithBruteForce(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		for seed := range uint64(150) {
			model := milptest.Random(seed)
			model.Sets, model.Indicators = nil, nil
			if solver.Engines[0].Supports(driver.Request{Model: model}) == nil {
				wantBruteForce(t, solver, seed, model, driver.Options{})
			}
		}
	})
}

func TestDegenerateModels(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		for text, want := range map[string]milp.Status{
			"min\n 7\nend":                milp.Optimal,
			"min\n x\nst\n 0 x >= 1\nend": milp.Infeasible,
			"max\n x\nend":                milp.Unbounded,
			"min\n x\nbounds\n 0.2 <= x <= 0.8\ngen\n x\nend":                                   milp.Infeasible,
			"max\n z\nst\n 2 x - 2 y = 1\nbounds\n x <= 9\n y <= 9\ngen\n x y\nend":             milp.Infeasible,
			"min\n x\nst\n x >= 1\nbounds\n 5 <= x <= 9\nsemi\n x\nend":                         milp.Optimal,
			"max\n z\nst\n x + y >= 2\n x - y <= 0\n y + w <= 1\n w + x >= 1.5\nbin\n x y\nend": milp.Infeasible,
		} {
			if result := solveWith(t.Context(), t, solver, parse(t, text), driver.Options{}); result.Status != want {
				t.Errorf("%q: got %+v, want %s", text, result.Outcome, want)
			}
		}
	})
}

func TestEngineKeepsTheSolutionAndTheBoundAtEveryStop(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		for _, c := range []struct {
			limits milp.Limits
			want   milp.Status
		}{
			{milp.Limits{Nodes: 1}, milp.NodeLimit},
			{milp.Limits{Gap: 0.05}, milp.GapLimit},
			{milp.Limits{AbsoluteGap: 3000}, milp.GapLimit},
			{milp.Limits{}, milp.Interrupted},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			var incumbent []float64
			result := solveWith(ctx, t, solver, knapsack(100), driver.Options{
				Limits:    c.limits,
				Incumbent: func(values []float64) { incumbent = values },
				Progress: func(p milp.Progress) {
					if c.want == milp.Interrupted && p.Gap() < 0.1 {
						cancel()
					}
				},
			})
			cancel()
			if result.Status != c.want || !(result.Gap() > 0 && result.Gap() < 0.1) || &incumbent[0] != &result.Values[0] {
				t.Errorf("%+v: got %+v, want %s", c.limits, result.Outcome, c.want)
			}
			if result.Engine != solver.Engines[0].Name() || result.Iterations <= 0 {
				t.Errorf("%+v: got %d iterations from %q", c.limits, result.Iterations, result.Engine)
			}
		}
		limits := milp.Limits{Time: 200 * time.Millisecond}
		if result := solveWith(t.Context(), t, solver, knapsack(300), driver.Options{Limits: limits}); result.Status != milp.TimeLimit {
			t.Errorf("got %+v", result.Outcome)
		}
	})
}

// An engine that holds an optimal solution has no better one to report.
func TestEngineTakesStartsAndImports(t *testing.T) {
	model := knapsack(20)
	best := solve(t, model, driver.Options{})
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		need(t, solver)
		worseAfter := func(change func(request *driver.Request, given *bool)) (worse int) {
			given := false
			request := driver.Request{Model: model, Progress: func(driver.Work) {}, Solution: func(values []float64) {
				if given && model.Objective(values) < best.Objective-0.5 {
					worse++
				}
			}}
			change(&request, &given)
			if claim, err := solver.Engines[0].Run(t.Context(), request); err != nil || claim.Status != milp.Optimal || !given {
				t.Fatalf("got %+v and %v; given: %v", claim, err, given)
			}
			return worse
		}
		cold := worseAfter(func(_ *driver.Request, given *bool) { *given = true })
		started := worseAfter(func(request *driver.Request, given *bool) { request.Start, *given = best.Values, true })
		imported := worseAfter(func(request *driver.Request, given *bool) {
			request.Import = func() []float64 {
				if *given {
					return nil
				}
				*given = true
				return best.Values
			}
		})
		if cold == 0 || started > 0 || imported > 0 {
			t.Errorf("worse solutions: %d cold, %d after a start, %d after an import", cold, started, imported)
		}
	})
}

func TestEngineRepeatsItsSearch(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		first := solveWith(t.Context(), t, solver, knapsack(20), driver.Options{Seed: 3})
		again := solveWith(t.Context(), t, solver, knapsack(20), driver.Options{Seed: 3})
		if first.Nodes != again.Nodes || first.Iterations != again.Iterations {
			t.Errorf("got %+v, and then %+v", first, again)
		}
	})
}

func TestEngineRefusesAnUnknownParameter(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		need(t, solver)
		for _, name := range []string{"no/such", "no_such"} {
			_, err := solver.Solve(t.Context(), knapsack(5), driver.Options{Params: driver.Params{name: "1"}})
			if !input.IsError(err) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestWhatHiGHSLacksGoesToSCIP(t *testing.T) {
	model := parse(t, "max\n a + 2 b\nst\n a + b <= 5\nbounds\n a <= 4\n b <= 3\nsos\n s: S1:: a:1 b:2\nend")
	result := solveWith(t.Context(), t, engines.Auto, model, driver.Options{Engine: highs.Name, Threads: 2})
	if math.Abs(result.Objective-6) > 1e-9 || result.Engine != "scip" || !noted(result, "takes no special ordered sets") {
		t.Errorf("got %+v from %s", result.Outcome, result.Engine)
	}
	if _, err := engines.Auto.Only(highs.Name).Solve(t.Context(), model, driver.Options{}); !input.IsError(err) {
		t.Errorf("HiGHS alone gave %v", err)
	}
}
