package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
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

func wantedPublicProblems() []string {
	return slices.DeleteFunc(strings.Split(*public, ","), func(name string) bool { return !wanted(name) })
}

// againstPeers compares auto, in half the evaluations, with the peers' kept runs at each budget.
func againstPeers() {
	tables := map[int][][]any{}
	for _, name := range wantedPublicProblems() {
		in, stop := publicInstance(name)
		ours := overSeeds(*seeds, func(seed int) trace { return traceOf(in.runAuto(seed, slices.Max(peerBudgets)/2).History) })
		stop()
		for _, budget := range peerBudgets {
			tables[budget] = append(tables[budget], in.peerRow(ours, budget))
		}
	}
	for _, budget := range peerBudgets {
		columns := []string{"Problem", fmt.Sprint("auto at ", budget/2)}
		for _, p := range peers {
			columns = append(columns, fmt.Sprintf("%s at %d", p, budget))
		}
		bench.Header(append(columns, "Target: no worse")...)
		for _, row := range tables[budget] {
			bench.Row(row...)
		}
	}
}

// peerRow gives each median error or hypervolume, and after a peer's the number of its seeds.
func (in instance) peerRow(ours []trace, budget int) []any {
	format := formatError
	if len(in.reference) > 0 {
		format = func(score float64) string { return fmt.Sprintf("%.5g", -score) }
	}
	own := in.medianScore(ours, budget/2)
	row := []any{in.name, format(own)}
	var scores []float64
	for _, p := range peers {
		traces := slices.Collect(maps.Values(p.kept(in.name, budget)))
		if len(traces) == 0 {
			row = append(row, "not run")
			continue
		}
		score := in.medianScore(traces, budget)
		scores = append(scores, score)
		row = append(row, fmt.Sprintf("%s (%d)", format(score), len(traces)))
	}
	if len(scores) == 0 {
		return append(row, "no peer was run")
	}
	return append(row, bench.Verdict(own <= slices.Min(scores) && !math.IsInf(own, 1)))
}

func (in instance) medianScore(traces []trace, evaluations int) float64 {
	var scores []float64
	for _, t := range traces {
		scores = append(scores, in.score(t, evaluations))
	}
	return bench.Median(scores)
}
