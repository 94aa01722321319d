// Package policytest has the small families and stand-ins that the tests of policies share.
package policytest

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// NeedEngines skips a test unless all of a solver's engines are installed.
func NeedEngines(tb testing.TB, solver driver.Solver) {
	tb.Helper()
	for _, engine := range solver.Engines {
		if _, err := engine.Version(); err != nil {
			tb.Skip(err)
		}
	}
}

// QuickSettings make SCIP branch at once on small models.
func QuickSettings() driver.Params {
	return driver.ParseParams("separating/emphasis=off heuristics/emphasis=off")
}

// Knapsack returns one week of a family whose weights stay and whose values change. It is tiny and still needs a tree,
// because the values follow the weights closely. Files of format version 1 in testdata were made from it.
func Knapsack(week int) *milp.Model {
	const items, rows = 16, 3
	weights, values := rand.New(rand.NewPCG(0, 9)), rand.New(rand.NewPCG(uint64(week), 1))
	model := &milp.Model{Maximize: true}
	for j := range items {
		model.AddBinary(fmt.Sprint("item", j), float64(values.IntN(100)))
	}
	for range rows {
		terms := make([]milp.Term, items)
		for j := range terms {
			terms[j] = milp.Term{Column: j, Value: float64(1 + weights.IntN(1000))}
			model.Columns[j].Cost += terms[j].Value
		}
		model.AddRow("", -milp.Inf, 250*items, terms...)
	}
	return model
}

// LoadKnapsack returns [Knapsack] as an instance.
func LoadKnapsack(week int) (task.Instance, error) {
	return task.Instance{Name: fmt.Sprint("knapsack-", week), Model: Knapsack(week)}, nil
}

// BruteForce returns the optimum of a small model that maximises over binary columns.
func BruteForce(model *milp.Model) (best float64) {
	values := make([]float64, len(model.Columns))
	for set := range 1 << len(values) {
		for j := range values {
			values[j] = float64(set >> j & 1)
		}
		if objective := model.Objective(values); objective > best && model.Check(values) == nil {
			best = objective
		}
	}
	return best
}

// Generated returns an instance of a generated family. A job shop becomes Manne's model.
func Generated(tb testing.TB, family, size string, index int) task.Instance {
	tb.Helper()
	generated, err := generate.New(family, size, 1, index)
	instance := task.Instance{Name: generated.Name, Model: generated.Model}
	if err == nil && generated.Shop != nil {
		var manne *jobshop.Manne
		if manne, err = jobshop.NewManne(generated.Shop); err == nil {
			instance.Model = manne.Model
			instance.Start, err = manne.Start(nil)
		}
	}
	if err != nil {
		tb.Error(err)
	}
	return instance
}

// Rule is a branching rule.
type Rule func(branch.Node) branch.Decision

// Branch implements [branch.Rule].
func (r Rule) Branch(node branch.Node) branch.Decision { return r(node) }

// New gives every thread the same rule.
func (r Rule) New() branch.Rule { return r }

// Checkpoints are kept in memory, by name.
type Checkpoints map[string][]byte

// Read returns a checkpoint.
func (c Checkpoints) Read(_ context.Context, name string) ([]byte, error) {
	if data, ok := c[name]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

// Write stores a checkpoint.
func (c Checkpoints) Write(_ context.Context, name string, data []byte) error {
	c[name] = data
	return nil
}

// List returns the names that start with a prefix.
func (c Checkpoints) List(_ context.Context, prefix string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(name string) bool { return !strings.HasPrefix(name, prefix) }), nil
}
