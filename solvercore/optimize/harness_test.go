package optimize_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/mdpso"
	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

type inputs map[string]any

func (in inputs) get(name string) float64 { return in[name].(float64) }

type formula func(inputs) evaluate.Response

// parts has rows p0, p1, ... of size 1, 2, ...
func parts(count int) []string {
	lines := []string{"id,size,maker"}
	for i := range count {
		lines = append(lines, fmt.Sprintf("p%d,%d,%c", i, i+1, 'A'+i%3))
	}
	return lines
}

func problemOf(t *testing.T, lines []string, variables ...space.Variable) search.Problem {
	t.Helper()
	var catalog space.Catalog
	if lines != nil {
		table, err := space.ReadTable("parts", "parts.csv", strings.NewReader(strings.Join(lines, "\n")))
		if err != nil {
			t.Fatal(err)
		}
		catalog.Tables = append(catalog.Tables, table)
	}
	s, err := space.New(catalog, variables)
	if err != nil {
		t.Fatal(err)
	}
	return search.Problem{Space: s}
}

var plane = []space.Variable{{Name: "x", Max: 3}, {Name: "y", Max: 3}}

// bowl has its optimum of 0.5 at size 7, x = 1.5 and y = 0.5, on the constraint.
func bowl(in inputs) evaluate.Response {
	x, y := in.get("x"), in.get("y")
	return evaluate.Response{Objective: math.Abs(in.get("size")-7) + (x-2)*(x-2) + (y-1)*(y-1), Constraints: []float64{1e6 * (x + y - 2)}}
}

var methodNames = []string{"auto", "mdpso", "navco"}

func configOf(method string, problem search.Problem, f formula, budget int) optimize.Config {
	simulate := evaluate.Func(func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
		return f(request.Inputs), nil
	})
	swarm := mdpso.Settings{Seed: 1, Particles: 15}
	return optimize.Config{
		Problem: problem, MaxEvaluations: budget, Seed: 1, Noisy: new(false), Batcher: evaluate.Workers{Evaluator: simulate.Evaluator(0)},
		NewMethod: func() search.Method {
			switch method {
			case "auto":
				return auto.New(problem, 1)
			case "mdpso":
				return mdpso.New(problem, swarm)
			}
			return navco.New(problem, navco.Settings{Swarm: swarm, Contexts: 8, SubgraphRows: 8, Training: navco.Training{Epochs: 30}})
		},
	}
}

func journalIn(t *testing.T) *store.Dir {
	t.Helper()
	folder, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func mustRun(t *testing.T, config optimize.Config) *optimize.Result {
	t.Helper()
	result, err := optimize.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func export(t *testing.T, result *optimize.Result) string {
	t.Helper()
	var text bytes.Buffer
	if err := result.WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func forEachMethod(t *testing.T, test func(t *testing.T, method string)) {
	for _, method := range methodNames {
		t.Run(method, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, method) }) })
	}
}
