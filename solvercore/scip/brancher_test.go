//go:build cgo

package scip_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/scip"
)

func answering(decision scip.Decision) scip.Brancher {
	return scip.BrancherFunc(func(scip.Node) scip.Decision { return decision })
}

// expert follows strong branching, and counts the nodes at which it branches although both children are pruned.
func expert(candidates func(scip.Node) []int32, doomed *int64) scip.BrancherFunc {
	return func(node scip.Node) scip.Decision {
		columns := candidates(node)
		gains, complete := node.StrongBranch(columns, 0)
		if !complete {
			return scip.UsePseudocosts
		}
		best := 0
		for k, gain := range gains {
			if gain.Score > gains[best].Score {
				best = k
			}
		}
		if gains[best].DownPruned && gains[best].UpPruned {
			*doomed++
		}
		return scip.BranchOn(columns[best])
	}
}

func TestDecisionsRepeatSCIPsOwnRules(t *testing.T) {
	cover, err := generate.New("setcover", "150x120", 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	vanilla := scip.Params{"branching/vanillafullstrong/priority": "99999", "branching/vanillafullstrong/idempotent": "true", "branching/vanillafullstrong/scoreall": "true"}
	var doomed int64 // vanillafullstrong drops such a node at once, where a Brancher visits its two children
	pseudocosts := scip.Params{"branching/pscost/priority": "99999"}
	for name, test := range map[string]struct {
		ours  scip.Options
		scips scip.Params
	}{
		"default":        {scip.Options{Brancher: answering(scip.UseDefault)}, nil},
		"pseudocosts":    {scip.Options{Brancher: answering(scip.UsePseudocosts)}, pseudocosts},
		"strong":         {scip.Options{Brancher: expert(scip.Node.Candidates, &doomed)}, vanilla},
		"strong unfixed": {scip.Options{Brancher: expert(scip.Node.Unfixed, &doomed)}, with(vanilla, scip.Params{"branching/vanillafullstrong/integralcands": "true"})},
	} {
		for _, model := range []*milp.Model{knapsack(20), cover.Model} {
			test.ours.Params, doomed = plain, 0
			got, want := solve(t, model, test.ours), solve(t, model, scip.Options{Params: with(plain, test.scips)})
			if got.Nodes != want.Nodes+2*doomed || got.Objective != want.Objective || model != cover.Model && want.Nodes < 2 {
				t.Errorf("%s: got %+v, and SCIP's rule %+v", name, got.Outcome, want.Outcome)
			}
		}
	}
}

// The copies must describe one LP: activities follow from the matrix, and reduced costs from the duals.
func TestNodeViewSatisfiesTheLPsEquations(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*max(1, math.Abs(a)) }
	matrices, decisions := map[uint64]int{}, 0
	solve(t, knapsack(25), scip.Options{Params: scip.Params{scip.HeuristicsEmphasis: "fast"}, Brancher: scip.BrancherFunc(func(node scip.Node) scip.Decision {
		info, columns, rows, matrix, candidates := node.Info(), node.Columns(), node.Rows(), node.Matrix(), node.Candidates()
		decisions++
		matrices[node.Stamp()]++
		reduced, objective := make([]float64, len(columns)), 0.0
		for i, row := range rows {
			var activity, squares, dot float64
			for k := matrix.Start[i]; k < matrix.Start[i+1]; k++ {
				j, a := matrix.Index[k], matrix.Value[k]
				activity, squares, dot = activity+a*columns[j].Value, squares+a*a, dot+a*columns[j].Objective
				reduced[j] -= a * row.Dual
			}
			if !near(activity, row.Activity) || !near(math.Sqrt(squares), matrix.Norm[i]) || !near(dot, matrix.ObjectiveDot[i]) ||
				row.Basis == scip.AtUpper && !near(activity, row.Upper) {
				t.Errorf("row %d is %+v, but its activity is %v", i, row, activity)
			}
		}
		for j, column := range columns {
			if objective += column.Objective * column.Value; !near(column.Objective+reduced[j], column.ReducedCost) {
				t.Errorf("column %d is %+v, but its reduced cost is %v", j, column, column.Objective+reduced[j])
			}
		}
		if !near(objective, info.Objective) || info.LowerBound > info.Objective+1e-6 || info.Objective > info.Cutoff {
			t.Errorf("the node is %+v, but its objective is %v", info, objective)
		}
		for k, statistics := range node.Statistics(candidates) {
			column := columns[candidates[k]]
			if column != node.ColumnsAt(candidates)[k] || column.Basis != scip.Basic || column.Value == math.Round(column.Value) ||
				statistics.Value != column.Value || statistics.GlobalUpper < column.Upper || !slices.Contains(node.Unfixed(), candidates[k]) {
				t.Errorf("candidate %+v has %+v", column, statistics)
			}
		}
		return scip.BranchOn(candidates[0])
	})})
	if len(matrices) < 2 || len(matrices) >= decisions {
		t.Errorf("%d decisions saw %d matrices; the test needs both changes and repeats", decisions, len(matrices))
	}
}

func TestDecisionsAllocateNothing(t *testing.T) {
	var (
		memory    runtime.MemStats
		last      uint64
		decisions int
		clean     int
	)
	solve(t, knapsack(25), scip.Options{Params: plain, Brancher: scip.BrancherFunc(func(node scip.Node) scip.Decision {
		candidates := node.Candidates()
		node.Unfixed()
		node.Columns()
		node.ColumnsAt(candidates)
		node.Rows()
		node.Matrix()
		node.Statistics(candidates)
		node.StrongBranch(candidates, 0)
		// The count spans the way out of Go and back in. Buffers still grow at first, and a new solution is copied.
		if runtime.ReadMemStats(&memory); memory.Mallocs == last {
			clean++
		}
		if last, decisions = memory.Mallocs, decisions+1; decisions == 100 {
			return scip.Stop
		}
		return scip.BranchOn(candidates[0])
	})})
	if clean < decisions*3/4 {
		t.Errorf("only %d of %d decisions allocated nothing", clean, decisions)
	}
}

func TestLevelsKeepDeepNodesOutOfGo(t *testing.T) {
	deepest := int32(-1)
	result := solve(t, knapsack(25), scip.Options{Params: plain, BrancherLevels: 3, Brancher: scip.BrancherFunc(func(node scip.Node) scip.Decision {
		deepest = max(deepest, node.Info().Depth)
		return scip.UsePseudocosts
	})})
	if deepest != 2 || result.Status != milp.Optimal || result.Nodes < 16 {
		t.Errorf("saw depth %d in %+v", deepest, result.Outcome)
	}
}

func TestStopInterrupts(t *testing.T) {
	result := solve(t, knapsack(25), scip.Options{Params: plain, Brancher: answering(scip.Stop)})
	if result.Status != milp.Interrupted || result.Nodes != 1 || math.IsInf(result.Bound, 0) {
		t.Errorf("got %+v", result.Outcome)
	}
}

func TestFaultyBranchersEndTheSolveWithAnError(t *testing.T) {
	needSCIP(t)
	model := knapsack(25)
	model.Columns[0].Kind = milp.Continuous
	continuous := func(node scip.Node) int32 {
		return int32(slices.IndexFunc(node.Columns(), func(c scip.Column) bool { return c.Type == scip.Continuous }))
	}
	for want, brancher := range map[string]scip.BrancherFunc{
		"panicked: on purpose":       func(scip.Node) scip.Decision { panic("on purpose") },
		"chose column 25 of 25":      func(scip.Node) scip.Decision { return scip.BranchOn(25) },
		"-1 is not among the LP's":   func(node scip.Node) scip.Decision { node.Statistics([]int32{-1}); return scip.Stop },
		"continuous or fixed":        func(node scip.Node) scip.Decision { return scip.BranchOn(continuous(node)) },
		"panicked: the brancher nam": func(node scip.Node) scip.Decision { node.StrongBranch([]int32{continuous(node)}, 0); return scip.Stop },
	} {
		if _, err := scip.Solve(t.Context(), model, scip.Options{Params: plain, Brancher: brancher}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStopsDuringStrongBranchingAreClean(t *testing.T) {
	model := publicShop(t, "standard_layout/ft10.txt").Model
	for _, limit := range []time.Duration{time.Millisecond, 50 * time.Millisecond, 130 * time.Millisecond, 300 * time.Millisecond} {
		result := solve(t, model, scip.Options{Params: plain, Brancher: expert(scip.Node.Unfixed, new(int64)), Limits: milp.Limits{Time: limit}})
		if result.Status != milp.TimeLimit || result.Bound > 930 {
			t.Errorf("after %v: got %+v", limit, result.Outcome)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := solveUnder(ctx, t, model, scip.Options{Params: plain, Brancher: scip.BrancherFunc(func(node scip.Node) scip.Decision {
		cancel()
		for {
			if gains, complete := node.StrongBranch(node.Unfixed(), 0); !complete {
				if gains != nil {
					t.Error("half-scored gains came back")
				}
				return scip.UseDefault
			}
		}
	})})
	if result.Status != milp.Interrupted {
		t.Errorf("got %+v", result.Outcome)
	}
}
