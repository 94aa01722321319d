package lns

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
)

// assignment gives each of n tasks one of n places. Only the diagonal costs nothing, and the solution misses it everywhere.
func assignment(n int) (model *milp.Model, solution []float64) {
	model = &milp.Model{}
	tasks, places := make([][]milp.Term, n), make([][]milp.Term, n)
	solution = make([]float64, n*n)
	for task := range n {
		for place := range n {
			term := milp.Term{Column: model.AddBinary("", math.Abs(float64(task-place))), Value: 1}
			tasks[task] = append(tasks[task], term)
			places[place] = append(places[place], term)
		}
		solution[task*n+n-1-task] = 1
	}
	for _, terms := range slices.Concat(tasks, places) {
		model.AddRow("", 1, 1, terms...)
	}
	return model, solution
}

// alone runs the sub-MIPs with no main search.
type alone struct {
	t        *testing.T
	model    *milp.Model
	solution []float64
}

func (a *alone) Incumbent() []float64 { return a.solution }

func (a *alone) Progress() milp.Progress {
	return milp.Progress{Objective: a.model.Objective(a.solution), Bound: -milp.Inf}
}

func (a *alone) Search(guess []float64, limits milp.Limits, _ int64) (finished bool, iterations int64) {
	sub := a.model.Fix(guess)
	if sub.Violated != nil || len(sub.Columns) == len(guess) {
		a.t.Fatalf("a sub-MIP has %d of %d columns, and violates %v", len(sub.Columns), len(guess), sub.Violated)
	}
	result, err := engines.Auto.Solve(a.t.Context(), sub.Model, driver.Options{Engine: "highs", Limits: limits})
	if err != nil {
		a.t.Fatal(err)
	}
	if result.Objective < a.model.Objective(a.solution) {
		a.solution = sub.Whole(result.Values)
	}
	return true, result.Iterations
}

func TestSubMIPsAloneReachTheOptimumOfAnAssignment(t *testing.T) {
	if _, err := engines.Auto.Engine("highs").Version(); err != nil {
		t.Skip(err)
	}
	model, solution := assignment(40)
	search, subMIPs := NewAdaptive(model), &alone{t, model, solution}
	for step := 0; step < 100 && model.Objective(subMIPs.solution) > 0; step++ {
		search.Step(subMIPs)
	}
	if cost := model.Objective(subMIPs.solution); cost != 0 {
		t.Errorf("the cost fell from %v to %v, and the optimum is 0", model.Objective(solution), cost)
	}
}

func TestTheSupportsDestroyersFreeEveryZeroAndAsManyNonzerosAsAsked(t *testing.T) {
	const n, size = 30, 7
	model, solution := assignment(n)
	for seed := range uint64(10) {
		near := newAround(newGraph(model), solution, rand.New(rand.NewPCG(seed, 0)))
		for _, free := range [][]int32{near.relatedSupport(size), near.randomSupport(size)} {
			fixed := slices.DeleteFunc(near.guess(free), math.IsNaN)
			if !slices.Equal(fixed, slices.Repeat([]float64{1}, n-size)) {
				t.Errorf("seed %d: it fixed %v", seed, fixed)
			}
		}
	}
}

func TestTheShareOfTheWorkFollowsTheGains(t *testing.T) {
	const effort, mainWork = 1000, 10_000_000
	for gapClosed, want := range map[float64]float64{0: minShare, fairGain: maxShare} {
		turns, own := newTurns(effort), 0.0
		for range mainWork / effort {
			for earned := int64(effort); turns.due(earned); earned = 0 {
				turns.charge(gapClosed, effort, effort)
				own += effort
			}
		}
		if share := own / mainWork; share < want || share > 1.1*want {
			t.Errorf("closing %v of the gap at each step earned a share of %v, want %v", gapClosed, share, want)
		}
	}
}
