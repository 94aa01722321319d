package lns

import (
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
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

// spy records the guesses that pass through a root.
type spy struct {
	driver.Root
	guesses [][]float64
}

func (s *spy) Complete(guess []float64, gapShare float64) []float64 {
	s.guesses = append(s.guesses, guess)
	return s.Root.Complete(guess, gapShare)
}

func TestAnOldSolutionIsRepairedAndImprovedInSmallSteps(t *testing.T) {
	const blocks = 400
	demands := slices.Repeat([]int{4}, blocks)
	demands[3], demands[77] = 8, 8
	model := shelves(demands)
	old := slices.Repeat([]float64{4, 0, 0}, blocks) // dear everywhere, and too little in two places
	for _, engine := range engines.Auto.Engines {
		if _, err := engine.Version(); err != nil {
			t.Skip(err)
		}
		var (
			seen spy
			best []float64
		)
		_, err := engines.Auto.Solve(t.Context(), model, driver.Options{Engine: engine.Name(), RootHeuristic: func(root driver.Root) {
			seen.Root = root
			search := New(model, &seen)
			search.Repair(old)
			search.Improve()
			best = root.Incumbent()
		}})
		if err != nil || best == nil {
			t.Fatal(engine.Name(), err)
		}
		for _, guess := range seen.guesses {
			if free := len(model.Fix(guess).Columns); free > len(guess)/4 {
				t.Errorf("%s: a sub-MIP has %d of %d columns", engine.Name(), free, len(guess))
			}
		}
		if got, want := model.Objective(best), 5.0*(blocks+2); got != want {
			t.Errorf("%s: the start costs %v, and the optimum %v", engine.Name(), got, want)
		}
	}
}
