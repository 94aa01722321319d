package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// publicProblems are named as problems.py takes them. Auto was tuned on others from the same libraries.
const publicProblems = "botorch:Hartmann:6,botorch:Ackley:5,botorch:Rosenbrock:4,pymoo:g9," +
	"coco:bbob-constrained:20:5,coco:bbob-constrained:44:5,coco:bbob-mixint:8:5,coco:bbob-mixint:14:10:labels," +
	"botorch:BraninCurrin,pymoo:zdt3:6,pymoo:welded_beam,pymoo:dtlz2:6,botorch:VehicleSafety"

// variable is one input, as the Python programs state it.
type variable struct {
	Name    string    `json:"name"`
	Min     float64   `json:"min"`
	Max     float64   `json:"max"`
	Log     bool      `json:"log,omitempty"`
	Integer bool      `json:"integer,omitempty"`
	Values  []float64 `json:"values,omitempty"`
	Labels  []string  `json:"labels,omitempty"`
}

// python is a running program that exchanges lines of JSON.
type python struct {
	*json.Encoder
	*json.Decoder
	stop func()
}

func startPython(script string, args ...string) python {
	cmd := must(bench.Peer(context.Background(), "search", "python", append([]string{"hack/bench/optimize/" + script}, args...)...))
	cmd.Env = append(cmd.Env, "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "PATH="+withOwnTools(cmd))
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	return python{json.NewEncoder(stdin), json.NewDecoder(stdout), func() {
		stdin.Close()
		check(cmd.Wait())
	}}
}

// withOwnTools puts a peer's folder on the PATH, where BoTorch looks for ninja to build its fast hypervolume code.
func withOwnTools(cmd *exec.Cmd) string {
	return filepath.Dir(cmd.Path) + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// publicInstance starts a problem's evaluator. Call stop after use.
func publicInstance(name string) (in instance, stop func()) {
	evaluator := startPython("problems.py", name)
	var statement struct {
		Variables []variable
		Optimum   float64
		Reference []float64
	}
	check(evaluator.Decode(&statement))
	var catalog space.Catalog
	var variables []space.Variable
	for _, v := range statement.Variables {
		if v.Labels != nil {
			catalog.Tables = append(catalog.Tables, space.Choice(v.Name, v.Labels))
		} else {
			variables = append(variables, space.Variable{Name: v.Name, Min: v.Min, Max: v.Max, Integer: v.Integer})
		}
	}
	in = instance{Problem: search.Problem{Space: must(space.New(catalog, variables))}, name: name, optimum: statement.Optimum, reference: statement.Reference}
	for k := range statement.Reference {
		in.Objectives = append(in.Objectives, evaluate.Objective{Metric: fmt.Sprint("f", k+1), Reference: &statement.Reference[k]})
	}
	in.simulate = func(_ context.Context, request evaluate.Request) (response evaluate.Response, err error) {
		check(evaluator.Encode(request))
		return response, evaluator.Decode(&response)
	}
	return in, evaluator.stop
}

// againstPeers compares auto, in half the evaluations, with the peers at each of their budgets.
func againstPeers() {
	tables := map[int][][]any{}
	for name := range strings.SplitSeq(*public, ",") {
		if !wanted(name) {
			continue
		}
		in, stop := publicInstance(name)
		for budget, row := range peerRows(in) {
			tables[budget] = append(tables[budget], row)
		}
		stop()
	}
	for _, budget := range peerBudgets {
		columns := []string{"Problem", fmt.Sprint("auto at ", budget/2), fmt.Sprint("auto at ", budget)}
		for _, p := range peers {
			if p.budget >= budget {
				columns = append(columns, fmt.Sprintf("%s at %d (seeds)", p.name, budget))
			}
		}
		bench.Header(append(columns, "Target: no worse in half")...)
		for _, row := range tables[budget] {
			bench.Row(row...)
		}
	}
}

// peerRows has a row for each budget. A score is an error, or minus a hypervolume.
func peerRows(in instance) map[int][]any {
	ours := overSeeds(*seeds, func(seed int) trace { return traceOf(in.runAuto(seed, slices.Max(peerBudgets)).History) })
	theirs := map[string][]trace{}
	for _, p := range peers {
		theirs[p.name] = p.runs(in)
	}
	median := func(traces []trace, evaluations int) float64 {
		var scores []float64
		for _, t := range traces {
			scores = append(scores, in.score(t, evaluations))
		}
		return bench.Median(scores)
	}
	format := formatError
	if in.reference != nil {
		format = func(score float64) string { return fmt.Sprintf("%.5g", -score) }
	}
	rows := map[int][]any{}
	for _, budget := range peerBudgets {
		half, best := median(ours, budget/2), math.NaN()
		row := []any{in.name, format(half), format(median(ours, budget))}
		for _, p := range peers {
			if traces := theirs[p.name]; p.budget >= budget && len(traces) == 0 {
				row = append(row, "not run")
			} else if p.budget >= budget {
				score := median(traces, budget)
				row = append(row, fmt.Sprintf("%s (%d)", format(score), len(traces)))
				if !(score >= best) {
					best = score
				}
			}
		}
		verdict := bench.Verdict(half <= best && !math.IsInf(half, 1))
		if math.IsNaN(best) {
			verdict = "no peer was run"
		}
		rows[budget] = append(row, verdict)
	}
	return rows
}
