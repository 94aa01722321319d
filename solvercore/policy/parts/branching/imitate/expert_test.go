package imitate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
)

func TestSkippingWholeCandidatesKeepsTheExpertsChoice(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	var nodes, skipped int
	brancher := policytest.Rule(func(node branch.Node) branch.Decision {
		if nodes++; nodes > 60 {
			return branch.Stop
		}
		candidates := slices.Clone(node.Unfixed())
		got := strongScores(node, candidates, 0)
		gains, _ := node.StrongBranch(candidates, 0)
		var best float64
		for _, gain := range gains {
			best = max(best, gain.Score)
		}
		for i, gain := range gains {
			if got[i] == 0 {
				skipped++
				if gain.Score >= best {
					t.Errorf("node %d: candidate %d was skipped, but has the best score %v", nodes, i, best)
				}
			}
		}
		return branch.UsePseudocosts
	})
	instance := policytest.Generated(t, "jobshop", "6x6", 0)
	if _, err := engines.Auto.Solve(t.Context(), instance.Model, driver.Options{Params: policytest.QuickSettings(), Start: instance.Start, NewBrancher: brancher.New}); err != nil {
		t.Fatal(err)
	}
	if skipped == 0 {
		t.Errorf("no candidate was skipped in %d nodes", nodes)
	}
}

func TestEachInstanceHasOneRole(t *testing.T) {
	for count := 8; count < 60; count++ {
		pools := split(count, rand.New(rand.NewPCG(uint64(count), 0)))
		all := slices.Sorted(slices.Values(slices.Concat(pools[:]...)))
		if len(all) != count || len(slices.Compact(all)) != count || len(pools[ForValidation]) < 1 || len(pools[ForTest]) < 3 {
			t.Errorf("%d instances were split as %v", count, pools)
		}
	}
}
