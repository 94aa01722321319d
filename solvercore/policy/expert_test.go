package policy

import (
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/scip"
)

func TestSkippingWholeCandidatesKeepsTheExpertsChoice(t *testing.T) {
	needSCIP(t)
	var nodes, skipped int
	brancher := scip.BrancherFunc(func(node scip.Node) scip.Decision {
		if nodes++; nodes > 60 {
			return scip.Stop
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
		return scip.UsePseudocosts
	})
	instance := load(t, family("jobshop", "6x6", 1), 0)
	if _, err := scip.Solve(t.Context(), instance.Model, scip.Options{Params: quickSettings(), Start: instance.Start, Brancher: brancher}); err != nil {
		t.Fatal(err)
	}
	if skipped == 0 {
		t.Errorf("no candidate was skipped in %d nodes", nodes)
	}
}
