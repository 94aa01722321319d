package optimize_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func TestEachMethodFindsAConstrainedOptimum(t *testing.T) {
	for method, budget := range map[string]int{"auto": 50, "mdpso": 1500, "navco": 1500} {
		best := mustRun(t, configOf(method, problemOf(t, parts(30), plane...), bowl, budget)).History.Best
		if best.Violation > 0 || best.Cost() > 0.52 {
			t.Errorf("%s reached %v with violation %v", method, best.Cost(), best.Violation)
		}
	}
}

// A search must learn to stay away from failures (optuna/optuna#5664).
func TestFailuresBecomeRarer(t *testing.T) {
	f := func(in inputs) evaluate.Response {
		switch size := int(in.get("size")); {
		case in.get("y") > 2:
			return evaluate.Response{Objective: math.NaN()}
		case size > 25:
			return evaluate.Response{Objective: math.Inf(-1)}
		case size < 3:
			return evaluate.Response{Error: "crashed"}
		}
		return bowl(in)
	}
	for method, budget := range map[string]int{"auto": 100, "mdpso": 600, "navco": 600} {
		result := mustRun(t, configOf(method, problemOf(t, parts(30), plane...), f, budget))
		trials := result.History.Trials
		late := slices.DeleteFunc(slices.Clone(trials[len(trials)/2:]), func(trial *search.Trial) bool { return !trial.Failed() })
		// Random designs fail 49% of the time.
		if share := 2 * float64(len(late)) / float64(len(trials)); len(result.Failures()) == 0 || share > 0.2 || result.History.Best.Cost() > 0.6 {
			t.Errorf("%s: %d failed, %v of the later half, and the best is %v", method, len(result.Failures()), share, result.History.Best.Cost())
		}
	}
}

// No design may be evaluated twice (optuna/optuna#5440).
func TestASmallSpaceIsExhaustedWithoutRepeats(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		for size, problem := range map[int]search.Problem{
			12: problemOf(t, parts(12)),
			1:  problemOf(t, parts(1)),
			15: problemOf(t, parts(3), space.Variable{Name: "n", Min: 1, Max: 5, Integer: true}, space.Variable{Name: "fixed", Min: 2, Max: 2}),
			20: problemOf(t, nil, space.Variable{Name: "size", Min: 1, Max: 20, Integer: true, Log: true}),
		} {
			calls := 0
			result := mustRun(t, configOf(method, problem, func(in inputs) evaluate.Response {
				calls++
				return evaluate.Response{Objective: in.get("size")}
			}, 50))
			if calls != size || result.Stop != optimize.SpaceExhausted || !result.Converged() {
				t.Errorf("%d designs took %d calls, and stopped as %s", size, calls, result.Stop)
			}
		}
	})
}

func TestASearchCollapsedOnABoundRepeatsNothing(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		seen := map[[2]float64]bool{}
		problem := problemOf(t, nil, space.Variable{Name: "x", Max: 1}, space.Variable{Name: "n", Max: 3, Integer: true})
		mustRun(t, configOf(method, problem, func(in inputs) evaluate.Response {
			design := [2]float64{in.get("x"), in.get("n")}
			if seen[design] {
				t.Errorf("%v is evaluated again", design)
			}
			seen[design] = true
			return evaluate.Response{Objective: design[0] + design[1]}
		}, 150))
	})
}

func TestABrokenEvaluatorStopsTheRunEarly(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		result := mustRun(t, configOf(method, problemOf(t, parts(30), plane...), func(inputs) evaluate.Response { return evaluate.Response{Error: "no licence"} }, 1000))
		if result.Stop != optimize.EvaluatorFailing || result.Evaluations < 20 || result.Evaluations > 30 || result.Failures()[0].Error != "no licence" {
			t.Errorf("stopped as %s after %d, with %q", result.Stop, result.Evaluations, result.Failures()[0].Error)
		}
	})
}

func TestAnAnswerThatOmitsItsConstraintsIsNotFeasible(t *testing.T) {
	for _, lacking := range []int{1, 5} {
		calls := 0
		result := mustRun(t, configOf("auto", problemOf(t, parts(30), plane...), func(in inputs) evaluate.Response {
			calls++
			if calls == lacking {
				return evaluate.Response{Objective: -100}
			}
			return bowl(in)
		}, 15))
		if curve := result.Curve(10); len(result.Failures()) != 1 || result.Best().Cost() < 0 || curve[0].Objective < 0 {
			t.Errorf("%d failed, and the best is %v after %v", len(result.Failures()), result.Best().Cost(), curve)
		}
	}
}

func TestAutoCopes(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		problem   search.Problem
		maximize  bool
		batchSize int
		formula   formula
		target    float64
	}{
		"a step beside the optimum": {problem: problemOf(t, parts(30), plane...), target: 0.26, formula: func(in inputs) evaluate.Response {
			return evaluate.Response{Objective: bowl(in).Objective + 5*math.Floor(in.get("x")/1.5)}
		}},
		"a fifth failing at random": {problem: problemOf(t, parts(30), plane...), target: 0.505, formula: func(in inputs) evaluate.Response {
			if math.Mod(1e6*(in.get("x")+in.get("y")*math.Pi), 1) < 0.2 {
				return evaluate.Response{Error: "lost"}
			}
			return bowl(in)
		}},
		"noise": {problem: problemOf(t, parts(30), plane...), target: 0.51, formula: func(in inputs) evaluate.Response {
			response := bowl(in)
			response.Objective += 0.01 * noise.NormFloat64()
			return response
		}},
		"wide batches": {problem: problemOf(t, parts(30), plane...), batchSize: 16, target: 0.505, formula: bowl},
		"a large equality, maximised": {problem: problemOf(t, parts(30), plane...), maximize: true, target: 1.999, formula: func(in inputs) evaluate.Response {
			return evaluate.Response{Objective: in.get("x") * in.get("y") / (1 + math.Abs(in.get("size")-4)), Equalities: []float64{1000 * (in.get("x") + 2*in.get("y") - 4)}}
		}},
		"scales 1e12 apart, and 1 row in 500 feasible": {problem: problemOf(t, parts(500), plane...), target: 1.01, formula: func(in inputs) evaluate.Response {
			size := in.get("size")
			return evaluate.Response{Objective: in.get("x") + in.get("y"), Constraints: []float64{1e6 * (size - 321.5), 1e-6 * (320.5 - size), 0.25 - in.get("x")*in.get("y")}}
		}},
		"a log scale and an integer": {
			problem: problemOf(t, nil, space.Variable{Name: "rate", Min: 1e-8, Max: 1, Log: true}, space.Variable{Name: "n", Min: 1, Max: 200, Integer: true}), target: 1e-3,
			formula: func(in inputs) evaluate.Response {
				return evaluate.Response{Objective: math.Pow(math.Log10(in.get("rate"))+5, 2) + math.Pow(in.get("n")-37, 2)/100}
			},
		},
		"rows alone, with text": {problem: problemOf(t, parts(3000)), target: 0, formula: func(in inputs) evaluate.Response {
			return evaluate.Response{Objective: math.Pow((in.get("size")-1202)/100, 2) + map[any]float64{"A": 3, "C": 1}[in["maker"]]}
		}},
	} {
		c.problem.Objectives = []evaluate.Objective{{Metric: evaluate.ObjectiveName, Maximize: c.maximize}}
		config := configOf("auto", c.problem, c.formula, 160)
		config.Target, config.BatchSize = &c.target, c.batchSize
		result := mustRun(t, config)
		if result.Stop != optimize.TargetReached {
			t.Errorf("%s: the best is %+v", name, *result.History.Best)
		}
	}
}
