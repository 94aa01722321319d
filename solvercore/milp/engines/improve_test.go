//go:build cgo

package engines_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/lns"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

// counted is an improver that counts its steps, and may act after each.
type counted struct {
	driver.Improver
	steps int
	after func()
}

func (c *counted) Step(subMIPs driver.SubMIPs) {
	c.Improver.Step(subMIPs)
	c.steps++
	if c.after != nil {
		c.after()
	}
}

// packing is a knapsack of several dimensions whose items are worth about their weight, which takes a tree.
func packing(seed uint64, items int) *milp.Model {
	random := rand.New(rand.NewPCG(seed, 5))
	model := &milp.Model{Maximize: true}
	rows := make([][]milp.Term, 4)
	for j := range items {
		worth := float64(random.IntN(20))
		for i := range rows {
			weight := float64(1 + random.IntN(100))
			rows[i] = append(rows[i], milp.Term{Column: j, Value: weight})
			worth += weight
		}
		model.AddBinary("", worth)
	}
	for _, terms := range rows {
		model.AddRow("", -milp.Inf, float64(25*items), terms...)
	}
	return model
}

func TestAnImproverNeverChangesTheAnswer(t *testing.T) {
	for seed := range uint64(100) {
		model := milptest.Random(seed)
		options := driver.Options{Engine: engines.Auto.Engines[seed/2%2].Name(), Improver: lns.NewAdaptive(model), Threads: 1 + int(seed%2)}
		wantBruteForce(t, engines.Auto, seed, model, options)
	}
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		for seed := range uint64(6) {
			model := packing(seed, 14)
			improver := &counted{Improver: lns.NewAdaptive(model)}
			wantBruteForce(t, solver, seed, model, driver.Options{Improver: improver, Threads: 1 + int(seed%3), ShareTree: true})
			if seed%3 == 0 && improver.steps == 0 {
				t.Errorf("seed %d: the improver had no turn", seed)
			}
		}
	})
}

func TestASolveOnOneThreadIsRepeatableWithAnImprover(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		model := packing(1, 24)
		run := func() (iterations, nodes int64, steps int) {
			improver := &counted{Improver: lns.NewAdaptive(model)}
			result := solveWith(t.Context(), t, solver, model, driver.Options{Improver: improver})
			return result.Iterations, result.Nodes, improver.steps
		}
		iterations, nodes, steps := run()
		if again, nodesAgain, stepsAgain := run(); again != iterations || nodesAgain != nodes || stepsAgain != steps || steps == 0 {
			t.Errorf("%d iterations, %d nodes and %d steps, and then %d, %d and %d", iterations, nodes, steps, again, nodesAgain, stepsAgain)
		}
	})
}

// insatiable never lets the main search go on.
type insatiable struct{ driver.Improver }

func (insatiable) Due(int64) bool { return true }

func TestAnImproversTurnEndsWithTheSolve(t *testing.T) {
	eachEngine(t, func(t *testing.T, solver driver.Solver) {
		model := packing(1, 24)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		improver := &counted{Improver: insatiable{lns.NewAdaptive(model)}, after: cancel}
		if got := solveWith(ctx, t, solver, model, driver.Options{Improver: improver}); got.Status != milp.Interrupted || improver.steps != 1 {
			t.Errorf("got %+v after %d steps", got.Outcome, improver.steps)
		}
		limited := driver.Options{Improver: insatiable{lns.NewAdaptive(model)}, Limits: milp.Limits{Time: 300 * time.Millisecond}}
		if got := solveWith(t.Context(), t, solver, model, limited); got.Status != milp.TimeLimit {
			t.Errorf("got %+v", got.Outcome)
		}
	})
}

// absent is an engine that is not installed.
type absent struct {
	driver.Engine
	t *testing.T
}

func (absent) Version() (string, error) { return "", errors.New("it is not installed") }

func (a absent) Run(context.Context, driver.Request) (driver.Claim, error) {
	a.t.Error("a missing engine was run")
	return driver.Claim{}, errors.New("it is not installed")
}

func TestAnImproverPassesOverAMissingEngine(t *testing.T) {
	need(t, engines.Auto)
	solver := driver.Solver{Engines: []driver.Engine{absent{engines.Auto.Engine("scip"), t}, engines.Auto.Engine("highs")}}
	model := packing(0, 14)
	improver := &counted{Improver: lns.NewAdaptive(model)}
	got, err := solver.Solve(t.Context(), model, driver.Options{Engine: "highs", Improver: improver})
	if err != nil || got.Status != milp.Optimal || improver.steps == 0 {
		t.Errorf("got %+v after %d steps, %v", got.Outcome, improver.steps, err)
	}
}
