package start

import (
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// shelves has many small blocks. Each must hold its demand in boxes of 1, 2 or 4, and larger boxes are cheaper.
func shelves(demands []int) *milp.Model {
	model := &milp.Model{}
	for _, demand := range demands {
		var held []milp.Term
		for _, size := range []float64{1, 2, 4} {
			held = append(held, milp.Term{Column: model.AddInteger("", 0, 9, size+1), Value: size})
		}
		model.AddRow("", float64(demand), milp.Inf, held...)
	}
	return model
}

func TestPolishRepairsAndImprovesAnOldSolution(t *testing.T) {
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
	const blocks = 400
	demands := slices.Repeat([]int{4}, blocks)
	demands[3], demands[77] = 8, 8
	model := shelves(demands)
	old := Keep(model, slices.Repeat([]float64{4, 0, 0}, blocks)) // dear everywhere, and too little in two places
	s := New(ShapeOf(model), []Solution{old}, Recipe{Polish: true})
	w := &watcher{}
	run, err := s.For(model)
	if err != nil {
		t.Fatal(err)
	}
	_, err = engines.Auto.Solve(t.Context(), model, driver.Options{RootHeuristic: func(prelude driver.Root) {
		w.Root = prelude
		run(w)
	}})
	if err != nil || model.Check(w.best) != nil {
		t.Fatal(err, model.Check(w.best))
	}
	for _, guess := range w.tried {
		if open := len(model.Fix(guess).Columns); open > len(guess)/4 {
			t.Errorf("a sub-MIP has %d of %d columns", open, len(guess))
		}
	}
	if got, want := model.Objective(w.best), 5.0*(blocks+2); got != want {
		t.Errorf("the start costs %v, and the optimum %v", got, want)
	}
}
