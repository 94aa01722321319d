//go:build cgo

package engines_test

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
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

func answering(decision branch.Decision) func() branch.Rule {
	return rule(func(branch.Node) branch.Decision { return decision })
}

// expert follows strong branching, and counts the nodes at which it branches although both children are pruned.
func expert(candidates func(branch.Node) []int32, doomed *int64) func() branch.Rule {
	return rule(func(node branch.Node) branch.Decision {
		columns := candidates(node)
		gains, complete := node.StrongBranch(columns, 0)
		if !complete {
			return branch.UsePseudocosts
		}
		best := 0
		for k, gain := range gains {
			if gain.Score > gains[best].Score {
				best = k
			}
		}
		if info := node.Info(); info.Objective+min(gains[best].Down, gains[best].Up) >= min(info.Cutoff, 1e19)-1e-9 {
			*doomed++
		}
		return branch.On(columns[best])
	})
}

func allColumns(node branch.Node) []branch.Column {
	all := make([]int32, node.Info().Columns)
	for j := range all {
		all[j] = int32(j)
	}
	return slices.Clone(node.ColumnsAt(all))
}

func TestDecisionsRepeatSCIPsOwnRules(t *testing.T) {
	cover, err := generate.New("setcover", "150x120", 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	vanilla := driver.Params{"branching/vanillafullstrong/priority": "99999", "branching/vanillafullstrong/idempotent": "true", "branching/vanillafullstrong/scoreall": "true"}
	var doomed int64 // vanillafullstrong drops such a node at once, where a Brancher visits its two children
	pseudocosts := driver.Params{"branching/pscost/priority": "99999"}
	for name, test := range map[string]struct {
		ours  driver.Options
		scips driver.Params
	}{
		"default":        {driver.Options{NewBrancher: answering(branch.UseDefault)}, nil},
		"pseudocosts":    {driver.Options{NewBrancher: answering(branch.UsePseudocosts)}, pseudocosts},
		"strong":         {driver.Options{NewBrancher: expert(branch.Node.Candidates, &doomed)}, vanilla},
		"strong unfixed": {driver.Options{NewBrancher: expert(branch.Node.Unfixed, &doomed)}, with(vanilla, driver.Params{"branching/vanillafullstrong/integralcands": "true"})},
	} {
		for _, model := range []*milp.Model{knapsack(20), cover.Model} {
			test.ours.Params, doomed = plain, 0
			got, want := solve(t, model, test.ours), solve(t, model, driver.Options{Params: with(plain, test.scips)})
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
	solve(t, knapsack(25), driver.Options{Params: driver.Params{scip.HeuristicsEmphasis: "fast"}, NewBrancher: rule(func(node branch.Node) branch.Decision {
		info, columns, rows, matrix, candidates := node.Info(), allColumns(node), node.Rows(), node.Matrix(), node.Candidates()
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
				row.Basis == branch.AtUpper && !near(activity, row.Upper) {
				t.Errorf("row %d is %+v, but its activity is %v", i, row, activity)
			}
		}
		for j, column := range columns {
			if objective += column.Objective * column.Value; !near(column.Objective+reduced[j], column.ReducedCost) {
				t.Errorf("column %d is %+v, but its reduced cost is %v", j, column, column.Objective+reduced[j])
			}
		}
		if !near(objective, info.Objective) || info.Objective > info.Cutoff {
			t.Errorf("the node is %+v, but its objective is %v", info, objective)
		}
		for k, statistics := range node.Statistics(candidates) {
			column := columns[candidates[k]]
			if column != node.ColumnsAt(candidates)[k] || column.Basis != branch.Basic || column.Value == math.Round(column.Value) ||
				statistics.Value != column.Value || statistics.Upper != column.Upper || !slices.Contains(node.Unfixed(), candidates[k]) {
				t.Errorf("candidate %+v has %+v", column, statistics)
			}
		}
		return branch.On(candidates[0])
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
	solve(t, knapsack(25), driver.Options{Params: plain, NewBrancher: rule(func(node branch.Node) branch.Decision {
		candidates := node.Candidates()
		node.Unfixed()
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
			return branch.Stop
		}
		return branch.On(candidates[0])
	})})
	if clean < decisions*3/4 {
		t.Errorf("only %d of %d decisions allocated nothing", clean, decisions)
	}
}

func TestLevelsKeepDeepNodesOutOfGo(t *testing.T) {
	deepest := int32(-1)
	result := solve(t, knapsack(25), driver.Options{Params: plain, BranchLevels: 3, NewBrancher: rule(func(node branch.Node) branch.Decision {
		deepest = max(deepest, node.Info().Depth)
		return branch.UsePseudocosts
	})})
	if deepest != 2 || result.Status != milp.Optimal || result.Nodes < 16 {
		t.Errorf("saw depth %d in %+v", deepest, result.Outcome)
	}
}

func TestStopInterrupts(t *testing.T) {
	result := solve(t, knapsack(25), driver.Options{Params: plain, NewBrancher: answering(branch.Stop)})
	if result.Status != milp.Interrupted || result.Nodes != 1 || math.IsInf(result.Bound, 0) {
		t.Errorf("got %+v", result.Outcome)
	}
}

func TestFaultyBranchersEndTheSolveWithAnError(t *testing.T) {
	need(t, scipAlone)
	model := knapsack(25)
	model.Columns[0].Kind = milp.Continuous
	continuous := func(node branch.Node) int32 {
		return int32(slices.IndexFunc(allColumns(node), func(c branch.Column) bool { return c.Type == branch.Continuous }))
	}
	for want, brancher := range map[string]ruleFunc{
		"panicked: on purpose":     func(branch.Node) branch.Decision { panic("on purpose") },
		"chose column 25 of 25":    func(branch.Node) branch.Decision { return branch.On(25) },
		"-1 is not among the LP's": func(node branch.Node) branch.Decision { node.Statistics([]int32{-1}); return branch.Stop },
		"continuous or fixed":      func(node branch.Node) branch.Decision { return branch.On(continuous(node)) },
		"panicked: the branching rule nam": func(node branch.Node) branch.Decision {
			node.StrongBranch([]int32{continuous(node)}, 0)
			return branch.Stop
		},
	} {
		if _, err := scipAlone.Solve(t.Context(), model, driver.Options{Params: plain, NewBrancher: rule(brancher)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStopsDuringStrongBranchingAreClean(t *testing.T) {
	model := publicShop(t, "standard_layout/ft10.txt").Model
	for _, limit := range []time.Duration{time.Millisecond, 50 * time.Millisecond, 130 * time.Millisecond, 300 * time.Millisecond} {
		result := solve(t, model, driver.Options{Params: plain, NewBrancher: expert(branch.Node.Unfixed, new(int64)), Limits: milp.Limits{Time: limit}})
		if result.Status != milp.TimeLimit || result.Bound > 930 {
			t.Errorf("after %v: got %+v", limit, result.Outcome)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := solveWith(ctx, t, scipAlone, model, driver.Options{Params: plain, NewBrancher: rule(func(node branch.Node) branch.Decision {
		cancel()
		for {
			if gains, complete := node.StrongBranch(node.Unfixed(), 0); !complete {
				if gains != nil {
					t.Error("half-scored gains came back")
				}
				return branch.UseDefault
			}
		}
	})})
	if result.Status != milp.Interrupted {
		t.Errorf("got %+v", result.Outcome)
	}
}
