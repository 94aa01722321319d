//go:build cgo

package engines_test

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// marketSplit picks items so that two sums each hit a target, which takes a wide tree. Every third item is the twin of
// the one before, for SCIP's symmetry handling. It also returns the best objective, by trying every choice.
func marketSplit(seed uint64, items int, maximize bool) (model *milp.Model, best float64) {
	random := rand.New(rand.NewPCG(seed, 3))
	model = &milp.Model{Maximize: maximize}
	var rows [2][]milp.Term
	var item, missing [3]float64 // two weights and a cost
	kinds := make([][3]float64, items)
	for j := range kinds {
		if j%3 != 2 {
			item = [3]float64{float64(random.IntN(100)), float64(random.IntN(100)), float64(random.IntN(50))}
		}
		kinds[j] = item
		model.AddBinary("", item[2])
		for i := range rows {
			rows[i] = append(rows[i], milp.Term{Column: j, Value: item[i]})
		}
	}
	for i, terms := range rows {
		missing[i] = float64(24 * items)
		model.AddRow("", missing[i], missing[i], terms...)
	}
	best = model.Sense() * milp.Inf
	for step := uint(1); step < 1<<items; step++ { // a Gray code changes one item at a time
		j := bits.TrailingZeros(step)
		taken := float64(int((step^step>>1)>>j&1)*2 - 1)
		for i := range missing {
			missing[i] -= taken * kinds[j][i]
		}
		if missing[0] == 0 && missing[1] == 0 && model.Sense()*-missing[2] < model.Sense()*best {
			best = -missing[2]
		}
	}
	return model, best
}

func TestASharedTreeAgreesWithBruteForce(t *testing.T) {
	settings := []driver.Params{plain, {scip.SeparatingEmphasis: "off", "branching/pscost/priority": "99999"}, nil}
	statuses := map[milp.Status]int{}
	for seed := range uint64(24) {
		model, best := marketSplit(seed, 19, seed%2 == 0)
		options := driver.Options{Threads: 2 + int(seed%4)/3, ShareTree: true, Params: settings[seed%3]}
		result := solve(t, model, options)
		if statuses[result.Status]++; !result.Status.Finished() || result.Objective != best {
			t.Errorf("seed %d: got %+v, want %v", seed, result.Outcome, best)
		}
		options.Limits.Nodes = result.Nodes * 2 / 3
		if cut := solve(t, model, options); model.Sense()*cut.Bound > model.Sense()*best+1e-6 || cut.Nodes > options.Limits.Nodes {
			t.Errorf("seed %d: within %d nodes got %+v, where the best is %v", seed, options.Limits.Nodes, cut.Outcome, best)
		}
	}
	if statuses[milp.Optimal] == 0 || statuses[milp.Infeasible] == 0 {
		t.Errorf("the models ended as %v", statuses)
	}
}

func TestASharedTreeIsDividedUnlessAWorkerDiverges(t *testing.T) {
	model, best := marketSplit(1, 22, false)
	// These rules learn nothing, so a subtree has the same size whichever worker searches it.
	first := rule(func(node branch.Node) branch.Decision { return branch.On(slices.Min(node.Candidates())) })
	last := rule(func(node branch.Node) branch.Decision { return branch.On(slices.Max(node.Candidates())) })
	options := driver.Options{Params: with(plain, driver.Params{"conflict/enable": "false"}), ShareTree: true, NewBrancher: first}
	options.Start = solve(t, model, options).Values // or the tree would depend on which thread finds it, and when
	alone := solve(t, model, options)
	options.Threads = 3
	for name, c := range map[string]struct {
		other   func() branch.Rule
		divides bool
	}{
		"alike":    {first, true},
		"diverged": {last, false},
	} {
		var made atomic.Int32
		options.NewBrancher = func() branch.Rule {
			if made.Add(1) == 1 {
				return first()
			}
			return c.other()
		}
		if got := solve(t, model, options); got.Objective != best || c.divides != (got.Nodes < 3*alone.Nodes/2) {
			t.Errorf("%s: got %+v, want %v; one thread took %d nodes", name, got.Outcome, best, alone.Nodes)
		}
	}
}

func TestASharedTreeKeepsToItsLimits(t *testing.T) {
	options := driver.Options{Threads: 2, ShareTree: true, Params: plain, Limits: milp.Limits{Gap: 0.02}}
	if result := solve(t, knapsack(60), options); result.Status != milp.GapLimit || result.Gap() > 0.02 {
		t.Errorf("got %+v", result.Outcome)
	}
	options.Limits = milp.Limits{Time: 300 * time.Millisecond}
	if result := solve(t, knapsack(300), options); result.Status != milp.TimeLimit {
		t.Errorf("got %+v", result.Outcome)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if result := solveWith(ctx, t, scipAlone, knapsack(300), options); result.Status != milp.Interrupted {
		t.Errorf("got %+v", result.Outcome)
	}
}
