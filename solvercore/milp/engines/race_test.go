//go:build cgo

package engines_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func TestRaceAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(20) {
		wantBruteForce(t, engines.Auto, seed, milptest.Random(seed), driver.Options{Threads: 6, Params: plain})
	}
}

// The first thread has no heuristics, so a solution high in its tree is another's.
func TestRacersShareSolutions(t *testing.T) {
	found, shared := make(chan struct{}, 1), false
	result := solve(t, knapsack(300), driver.Options{
		Threads: 3,
		Params:  plain,
		Limits:  milp.Limits{Time: time.Minute},
		Progress: func(p milp.Progress) {
			if p.Objective > 0 && len(found) == 0 {
				found <- struct{}{}
			}
		},
		NewBrancher: rule(func(node branch.Node) branch.Decision {
			if node.Info().Depth == 0 {
				<-found
				return branch.UsePseudocosts
			}
			shared = !math.IsInf(node.Info().Cutoff, 0)
			return branch.Stop
		}),
	})
	if !shared || result.Status != milp.Interrupted {
		t.Errorf("shared: %v, in %+v", shared, result.Outcome)
	}
}

func TestRaceKeepsToItsLimits(t *testing.T) {
	for _, nodes := range []int64{2, 31} {
		result := solve(t, knapsack(300), driver.Options{Threads: 3, Params: plain, Limits: milp.Limits{Nodes: nodes}})
		if result.Status != milp.NodeLimit || result.Nodes != nodes {
			t.Errorf("got %+v, want %d nodes", result.Outcome, nodes)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if result := solveWith(ctx, t, scipAlone, knapsack(300), driver.Options{Threads: 2}); result.Status != milp.Interrupted {
		t.Errorf("got %+v", result.Outcome)
	}
}
