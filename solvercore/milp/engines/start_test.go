//go:build cgo

package engines_test

import (
	"math"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

func TestStartTimesAloneAreCompleted(t *testing.T) {
	manne := publicShop(t, "standard_layout/ft10.txt")
	start, err := manne.Start(nil)
	if err != nil {
		t.Fatal(err)
	}
	makespan := manne.Model.Objective(start)
	for j, column := range manne.Model.Columns {
		if column.Binary() {
			start[j] = math.NaN()
		}
	}
	result := solve(t, manne.Model, driver.Options{Start: start, Params: plain, Limits: milp.Limits{Nodes: 1}})
	if result.Objective != makespan || !noted(result, "warm start was completed") {
		t.Errorf("got %+v, want %v", result.Outcome, makespan)
	}
}

func TestInfeasibleStartsAreMendedOrRefused(t *testing.T) {
	model := parse(t, "min\n x + 3 a + 2 b\nst\n need: x + a + b >= 2.5\n one: a + b <= 1\nbin\n a b\nend")
	for _, test := range []struct {
		start []float64
		first float64
		note  string
	}{
		{[]float64{9, 0, 1e-7}, 9, ""},
		{[]float64{0, 1, 0}, 4.5, "completed, keeping the values of 2 of 3"},
		{[]float64{math.NaN(), 7, 1}, 3.5, "completed, keeping the values of 1 of 3"},
		{[]float64{9, 1, 1}, 2.5, `refused: row "one" is broken by 1`},
	} {
		first := milp.Inf
		result := solve(t, model, driver.Options{Start: test.start, Params: plain, Progress: func(p milp.Progress) {
			if first == milp.Inf {
				first = p.Objective
			}
		}})
		if first != test.first || result.Objective != 2.5 || !noted(result, test.note) || test.note == "" && result.Notes != nil {
			t.Errorf("%v: got %v and then %+v", test.start, first, result.Outcome)
		}
	}
}

// A start must reach SCIP, and not only our own record: an optimal one prunes the tree.
func TestSCIPHoldsTheStart(t *testing.T) {
	model := knapsack(25)
	cold := solve(t, model, driver.Options{Params: plain})
	// An indicator that is off gives SCIP a slack variable, which the start must fill too.
	for j, value := range cold.Values {
		if value == 0 {
			row := model.AddRow("", 1, 1, milp.Term{Column: j, Value: 1})
			model.Indicators = append(model.Indicators, milp.Indicator{Row: row, Column: j, When: 1})
		}
	}
	held := false
	solve(t, model, driver.Options{Params: plain, Start: cold.Values, NewBrancher: rule(func(node branch.Node) branch.Decision {
		held = node.Info().Depth == 0 && !math.IsInf(node.Info().Cutoff, 0)
		return branch.Stop
	})})
	if !held {
		t.Error("SCIP had no solution at the root")
	}
}
