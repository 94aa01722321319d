//go:build cgo

package engines_test

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

var scipAlone = engines.Auto.Only(scip.Name)

// need skips a test whose engines are not installed, unless their places were given.
func need(t testing.TB, solver driver.Solver) {
	t.Helper()
	for _, engine := range solver.Engines {
		if _, err := engine.Version(); err != nil && os.Getenv(scip.LibraryEnv) == "" {
			t.Skip(err)
		}
	}
}

// eachEngine runs a test with each registered engine alone.
func eachEngine(t *testing.T, test func(*testing.T, driver.Solver)) {
	for _, engine := range engines.Auto.Engines {
		t.Run(engine.Name(), func(t *testing.T) { test(t, engines.Auto.Only(engine.Name())) })
	}
}

// solve uses SCIP.
func solve(t testing.TB, model *milp.Model, options driver.Options) milp.Result {
	t.Helper()
	return solveWith(t.Context(), t, scipAlone, model, options)
}

// solveWith also holds the result to what every result promises.
func solveWith(ctx context.Context, t testing.TB, solver driver.Solver, model *milp.Model, options driver.Options) milp.Result {
	t.Helper()
	need(t, solver)
	result, err := solver.Solve(ctx, model, options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Values == nil {
		if result.Status == milp.Optimal || result.Objective != model.Sense()*milp.Inf {
			t.Fatalf("%+v has no solution", result.Outcome)
		}
		return result
	}
	if err := model.Check(result.Values); err != nil {
		t.Fatal(err)
	}
	if result.Objective != model.Objective(result.Values) || model.Sense()*result.Bound > model.Sense()*result.Objective {
		t.Fatalf("%+v does not fit a solution worth %v", result.Outcome, model.Objective(result.Values))
	}
	return result
}

// plain switches off what finishes small models at the root, so that they branch, and quickly.
var plain = driver.Params{scip.SeparatingEmphasis: "off", scip.HeuristicsEmphasis: "off", scip.PresolvingEmphasis: "off"}

func with(params driver.Params, more driver.Params) driver.Params {
	params = maps.Clone(params)
	maps.Copy(params, more)
	return params
}

// knapsack has five capacities. With 25 items it takes some hundred nodes, and with 300 it outlasts any test.
func knapsack(items int) *milp.Model {
	random := rand.New(rand.NewPCG(1, 2))
	m := &milp.Model{Maximize: true}
	for range items {
		m.AddBinary("", float64(500+random.IntN(100)))
	}
	for range 5 {
		terms := make([]milp.Term, items)
		for j := range terms {
			terms[j] = milp.Term{Column: j, Value: float64(1 + random.IntN(999))}
		}
		m.AddRow("", -milp.Inf, float64(150*items), terms...)
	}
	return m
}

func parse(t testing.TB, text string) *milp.Model {
	t.Helper()
	model, err := milp.Read(strings.NewReader(text), "model")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func publicModel(t testing.TB, name string) *milp.Model {
	t.Helper()
	model, err := milp.ReadFile(fixture.Path(t, "milp", name))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func publicShop(t testing.TB, name string) *jobshop.Manne {
	t.Helper()
	text, err := os.ReadFile(fixture.Path(t, "jobshop", name))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := jobshop.Read(name, bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	manne, err := jobshop.NewManne(shop)
	if err != nil {
		t.Fatal(err)
	}
	return manne
}

func noted(result milp.Result, text string) bool {
	return strings.Contains(strings.Join(result.Notes, "\n"), text)
}

type ruleFunc func(branch.Node) branch.Decision

func (f ruleFunc) Branch(node branch.Node) branch.Decision { return f(node) }

// rule gives every thread the same branching rule.
func rule(f ruleFunc) func() branch.Rule {
	return func() branch.Rule { return f }
}

func wantBruteForce(t *testing.T, solver driver.Solver, seed uint64, model *milp.Model, options driver.Options) {
	t.Helper()
	switch best, result := milptest.BruteForce(model), solveWith(t.Context(), t, solver, model, options); {
	case best == nil && result.Status != milp.Infeasible:
		t.Errorf("seed %d: got %+v, want Infeasible", seed, result.Outcome)
	case best != nil && (result.Status != milp.Optimal || result.Objective != model.Objective(best)):
		t.Errorf("seed %d: got %+v, want %v", seed, result.Outcome, model.Objective(best))
	}
}
