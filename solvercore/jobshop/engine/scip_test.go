package engine

import (
	"flag"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

var scipSeeds = flag.Int("scip-seeds", 400, "how many seeds to compare with SCIP on")

// quickSCIP skips the root's cuts, which take most of the time on a small shop.
var quickSCIP = driver.Params{"separating/maxroundsroot": "0", "separating/maxrounds": "0"}

func TestAgreesWithManneOnSCIP(t *testing.T) {
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
	for seed := range uint64(*scipSeeds) {
		if seed>>3%4 == 3 {
			continue // durations of 1 beside 1,000,000 are below a MILP's tolerances
		}
		shop := shoptest.Odd(seed, 5-int(seed&1), 4-int(seed&1), 4)
		manne, err := jobshop.NewManne(shop)
		if err != nil {
			t.Fatal(err)
		}
		start, err := manne.Start(nil)
		if err != nil {
			t.Fatal(err)
		}
		answer, err := engines.Auto.Solve(t.Context(), manne.Model, driver.Options{Start: start, Params: quickSCIP})
		if err != nil || answer.Status != milp.Optimal {
			t.Fatalf("seed %d: %+v: %v", seed, answer.Outcome, err)
		}
		_, makespan, err := manne.Schedule(answer.Values)
		ours := mustSolve(t.Context(), t, shop, Options{Threads: 1})
		if err != nil || float64(makespan) != answer.Objective || ours.Objective != answer.Objective {
			t.Fatalf("seed %d: %v, but SCIP has %v and a schedule of length %d: %v", seed, ours.Objective, answer.Objective, makespan, err)
		}
	}
}
