package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
)

const (
	autoEvaluations = 300
	// The targets, as shares of the optimum.
	smoothError, roughError = 0.01, 0.05
	// hartmannBasin is how near the optimum of -3.3224 a run is once it is in the global basin. The next basin's is -3.2032.
	hartmannBasin = 0.05
)

func (in instance) runAuto(seed, evaluations int) *optimize.Result {
	return in.run(auto.New(in.Problem, int64(seed)), evaluations)
}

// errorAfter is that of the best feasible design.
func (in instance) errorAfter(result *optimize.Result, evaluations int) float64 {
	return in.errorOf(result.Curve(math.MaxInt).After(evaluations))
}

func formatError(value float64) string {
	if math.IsInf(value, 1) {
		return "none feasible"
	}
	return fmt.Sprintf("%.2g", value)
}

func autoOnThesisCases() {
	bench.Header("Case", "Evaluations", "auto's median error", "Worst", "Target", "")
	for _, c := range thesisCases {
		if c.autoEvaluations == 0 || !wanted(c.String()) {
			continue
		}
		errors := overSeeds(*seeds, func(seed int) float64 {
			in := c.instance(seed)
			return in.errorAfter(in.runAuto(seed, c.autoEvaluations), c.autoEvaluations)
		})
		median := bench.Median(errors)
		bench.Row(c, c.autoEvaluations, formatError(median), formatError(slices.Max(errors)), c.autoError, bench.Verdict(median <= c.autoError))
	}
}

var reachColumns = []string{"Median error at 300", "Target", "Seeds within it", "Median evaluations to it", ""}

// reach gives the cells of reachColumns. The target is met if it is by the given share of the seeds.
func (in instance) reach(target, share float64) []any {
	var errors, needed []float64
	reached := 0
	for _, result := range overSeeds(*seeds, func(seed int) *optimize.Result { return in.runAuto(seed, autoEvaluations) }) {
		curve := result.Curve(math.MaxInt)
		evaluations := math.Inf(1)
		if at := slices.IndexFunc(curve, func(p optimize.Improvement) bool { return in.errorOf(p.Objective, true) <= target }); at >= 0 {
			evaluations = float64(curve[at].Evaluations)
			reached++
		}
		errors, needed = append(errors, in.errorAfter(result, autoEvaluations)), append(needed, evaluations)
	}
	median := bench.Median(errors)
	met := median <= target && float64(reached) >= share*float64(*seeds)
	return []any{formatError(median), target, fmt.Sprintf("%d of %d", reached, *seeds), bench.Median(needed), bench.Verdict(met)}
}

func autoOnEngineering() {
	bench.Header(append([]string{"Problem", "Traits", "Rows", "Feasible", "Within 1%", "Rows that win somewhere"}, reachColumns...)...)
	for i, e := range slices.Concat(tuningProblems, heldOutProblems) {
		if !wanted(e.name) {
			continue
		}
		in, facts := e.solved()
		name, target := e.name, smoothError
		if i >= len(tuningProblems) {
			name += " (held out)"
		}
		if e.rough {
			target = roughError
		}
		bench.Row(append([]any{name, e.traits, in.Catalog.Len(), facts.FeasibleRows, facts.NearRows, facts.Winners}, in.reach(target, 0)...)...)
	}
}

func autoOnManyBasins() {
	bench.Header(append([]string{"Problem", "Optimum"}, reachColumns...)...)
	for _, c := range []struct {
		name          string
		target, share float64
	}{{"botorch:Hartmann:6", hartmannBasin, 0.9}, {"botorch:KeaneBumpFunction:10", 0.747 * roughError, 0}} {
		if wanted(c.name) {
			in, stop := publicInstance(c.name)
			bench.Row(append([]any{c.name, in.optimum}, in.reach(c.target, c.share)...)...)
			stop()
		}
	}
}

func autoOnListedChoices() {
	bench.Header(append([]string{"Problem", "Choices", "Best known"}, reachColumns...)...)
	for _, in := range []instance{tenBars.instance(), tower().instance(), chain()} {
		if wanted(in.name) {
			bench.Row(append([]any{in.name, len(in.Variables) + len(in.Catalog.Tables), fmt.Sprintf("%.2f", in.optimum)}, in.reach(smoothError, 0)...)...)
		}
	}
}
