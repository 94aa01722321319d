//go:build cgo

package engines_test

import (
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

const smallKnapsack = "max\n 5 x + 4 y + 3 z\nst\n 4 x + 3 y + 2 z <= 6\nbin\n x y z\nend"

func TestARootHeuristicsBoundEndsASolveOnlyAtAGap(t *testing.T) {
	for name, c := range map[string]struct {
		gap, bound float64
		status     milp.Status
		objective  float64
	}{
		"within the gap":            {0.2, 8, milp.GapLimit, 7},
		"a proof needs the search":  {0, 8, milp.Optimal, 8},
		"a solution disproves it":   {0.01, 6, milp.Optimal, 8},
		"it is too loose to finish": {0.01, 20, milp.Optimal, 8},
	} {
		got := solve(t, parse(t, smallKnapsack), driver.Options{Limits: milp.Limits{Gap: c.gap}, RootHeuristic: func(p driver.Root) {
			p.Complete([]float64{0, 1, 1}, 0)
			if p.SetDualBound(c.bound); p.ShouldContinue() == (c.status == milp.GapLimit) {
				t.Errorf("%s: more is wanted: %v", name, p.ShouldContinue())
			}
		}})
		if got.Status != c.status || got.Objective != c.objective || got.Bound < 8 {
			t.Errorf("%s: got %+v", name, got.Outcome)
		}
	}
}

func TestASubproblemThatFailsHasNoBound(t *testing.T) {
	good, bad := parse(t, smallKnapsack), parse(t, smallKnapsack)
	bad.Columns[0].Cost = milp.Inf
	solve(t, good, driver.Options{Threads: 2, RootHeuristic: func(p driver.Root) {
		results := p.Solve(driver.Subproblem{Model: bad}, driver.Subproblem{Model: good})
		if results[0].Bound != milp.Inf || results[0].Values != nil || results[1].Bound != 8 {
			t.Errorf("got %+v", results)
		}
	}})
}
