package policy

import (
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
)

func TestSkippingWholeCandidatesKeepsTheExpertsChoice(t *testing.T) {
	needSCIP(t)
	var nodes, skipped int
	brancher := rule(func(node branch.Node) branch.Decision {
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
	instance := load(t, family("jobshop", "6x6", 1), 0)
	if _, err := engines.Auto.Solve(t.Context(), instance.Model, driver.Options{Params: quickSettings(), Start: instance.Start, NewBrancher: brancher}); err != nil {
		t.Fatal(err)
	}
	if skipped == 0 {
		t.Errorf("no candidate was skipped in %d nodes", nodes)
	}
}
