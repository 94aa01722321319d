package policy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/near"
	"github.com/espalier-ops/espalier/solvercore/policy/settings"
)

func TestPricesComeFromOtherInstancesThatGotClose(t *testing.T) {
	var past pastSolutions
	for instance, gap := range []float64{0.5, 0.01, 0.015, 0.001} {
		past.addPrices(knownPrices{instance, gap, []float64{float64(instance), -2}})
	}
	for without, want := range map[int][]float64{3: {1.5, -2}, -1: {3, -2}} {
		if got := past.pricesWithout(without); !slices.Equal(got, want) {
			t.Errorf("without %d: got %v, want %v", without, got, want)
		}
	}
	for range mostPrices {
		past.addPrices(knownPrices{9, 1, []float64{7}})
	}
	if got := past.pricesWithout(9); got != nil {
		t.Errorf("the oldest were kept: %v", got)
	}
}

func TestOneWeekTeachesTheNextItsPrices(t *testing.T) {
	needSCIP(t)
	const gap = 0.1
	weeks, tr := family("deliveries", "70", 2), &training{options: Options{GapLimit: gap}}
	choice := settings.Choice{settings.Start: settings.Split, "cuts": "off", "heuristics": "off", "presolving": "fast", "branching": "pseudocosts"}
	if _, err := tr.solveAndRemember(t.Context(), load(t, weeks, 0), choice, driver.Options{}); err != nil || !tr.state.Finishes || tr.state.Branches {
		t.Fatalf("got %+v, %v", tr.state, err)
	}
	p, next := roundTrip(t, tr.policyFor(choice, -1)), load(t, weeks, 1)
	var firstBound float64 // of the blocks, as the bound is infinite until they give one
	options := driver.Options{Limits: milp.Limits{Gap: gap}, Progress: func(p milp.Progress) {
		if firstBound == 0 && finite(p.Bound) {
			firstBound = p.Bound
		}
	}}
	p.Apply(next.Model, &options)
	result, err := engines.Auto.Solve(t.Context(), next.Model, options)
	if err != nil || result.Status != milp.GapLimit || result.Nodes > 0 || len(p.Start.Prices) == 0 {
		t.Fatalf("got %+v from %v, %v", result.Outcome, p.Start.Prices, err)
	}
	learned := firstBound
	firstBound, p.Start.Prices, p.Start.Past, options.Limits.Gap = 0, nil, nil, 10
	if _, err := engines.Auto.Solve(t.Context(), next.Model, options); err != nil || firstBound >= learned {
		t.Errorf("the first bound is %v with the prices and %v without, %v", learned, firstBound, err)
	}

	part := subMIP(source{next, result.Values, near.NewGraph(next.Model)}, rand.New(rand.NewPCG(1, 0)))
	if columns := len(part.Model.Columns); columns < 1000 || columns > len(next.Model.Columns)/2 ||
		part.Model.Check(part.Start) != nil || math.Abs(part.Model.Objective(part.Start)-result.Objective) > 1e-3 {
		t.Errorf("a sub-MIP of %d columns starts at %v, and the whole at %v", columns, part.Model.Objective(part.Start), result.Objective)
	}
}
