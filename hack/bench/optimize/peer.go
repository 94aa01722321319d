package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// peer is named as peer.py takes it.
type peer string

var (
	peers       = []peer{"ax", "smac", "optuna-gp", "optuna-tpe", "pymoo"}
	peerBudgets = []int{100, 200}
)

// trace lists the feasible designs that a run found and that none before them dominated: the evaluation's number, and then the costs.
type trace [][]float64

func traceOf(history *search.History) (t trace) {
	var front [][]float64
	for i, trial := range history.Trials {
		if !trial.Feasible() {
			continue
		}
		var added bool
		if front, added = pareto.Insert(front, trial.Costs, func(costs []float64) []float64 { return costs }); added {
			t = append(t, append([]float64{float64(i + 1)}, trial.Costs...))
		}
	}
	return t
}

// score is the error after a number of evaluations or, with several objectives, minus the hypervolume.
func (in instance) score(t trace, evaluations int) float64 {
	var points [][]float64
	for _, entry := range t {
		if entry[0] <= float64(evaluations) {
			points = append(points, entry[1:])
		}
	}
	if len(in.reference) > 0 {
		return -pareto.Hypervolume(points, in.reference)
	}
	if len(points) == 0 {
		return math.Inf(1)
	}
	return in.errorOf(in.Aims()[0].Cost(points[len(points)-1][0]), true)
}

// peerRun is one line of the file of kept runs.
type peerRun struct {
	Problem     string `json:"problem"`
	Peer        string `json:"peer"`
	Seed        int    `json:"seed"`
	Evaluations int    `json:"evaluations"`
	Trace       trace  `json:"trace"`
}

// kept returns a trace for each seed with which the peer has made at least so many evaluations of a problem.
func (p peer) kept(problem string, evaluations int) map[int]trace {
	lines, _ := os.ReadFile(*peerFile) // with no file, every run is due
	traces := map[int]trace{}
	for line := range bytes.Lines(lines) {
		var run peerRun
		check(json.Unmarshal(line, &run))
		if run.Problem == problem && run.Peer == string(p) && run.Evaluations >= evaluations {
			traces[run.Seed] = run.Trace
		}
	}
	return traces
}

// runPeers makes the runs that the file lacks, and adds each as it ends.
func runPeers() {
	for _, name := range wantedPublicProblems() {
		start := sync.OnceValues(func() (instance, func()) { return publicInstance(name) })
		stop := func() {}
		for _, p := range peers {
			for seed := defaultFirstSeed; seed < defaultFirstSeed+*peerSeeds; seed++ {
				if _, done := p.kept(name, *peerBudget)[seed]; done || !must(regexp.MatchString(*peerNames, string(p))) {
					continue
				}
				var in instance
				in, stop = start()
				run := peerRun{name, string(p), seed, *peerBudget, p.run(in, seed, *peerBudget)}
				file := must(os.OpenFile(*peerFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644))
				check(cmp.Or(json.NewEncoder(file).Encode(run), file.Close()))
			}
		}
		stop()
	}
}

// run serves peer.py as its evaluator. Each table is a categorical input.
func (p peer) run(in instance, seed, budget int) trace {
	var variables []variable
	for _, table := range in.Catalog.Tables {
		labels := make([]string, table.Len())
		for part := range labels {
			labels[part] = "kind-" + strconv.Itoa(part)
		}
		variables = append(variables, variable{Name: table.Name, Labels: labels})
	}
	for _, v := range in.Variables {
		variables = append(variables, variable{Name: v.Name, Min: v.Min, Max: v.Max, Log: v.Log, Integer: v.Integer, Values: v.Values})
	}
	program := startPython("peer.py", string(p))
	defer program.stop()
	check(program.Encode(map[string]any{"seed": seed, "evaluations": budget, "variables": variables, "reference": in.reference, "sizes": in.outputSizes()}))
	history := search.NewHistory(in.Problem)
	for range budget {
		var inputs map[string]any
		check(program.Decode(&inputs))
		var design space.Design
		for t, table := range in.Catalog.Tables {
			design.Row = design.Row.With(t, slices.Index(variables[t].Labels, inputs[table.Name].(string)))
		}
		for _, v := range in.Variables {
			design.Values = append(design.Values, inputs[v.Name].(float64))
		}
		check(program.Encode(in.outputs(in.evaluate(history, design))))
	}
	return traceOf(history)
}

// outputs are the costs followed by the constraints, or nothing for a failure.
func (in instance) outputs(trial *search.Trial) []float64 {
	outputs := slices.Concat(trial.Costs, trial.Constraints)
	for _, h := range trial.Equalities {
		outputs = append(outputs, math.Abs(h)-in.EqualityTolerance())
	}
	return append([]float64{}, outputs...)
}

// outputSizes is each output's median absolute deviation over random designs. The peers that add outputs together get it for nothing.
func (in instance) outputSizes() (sizes []float64) {
	history, rng := search.NewHistory(in.Problem), rand.New(rand.NewPCG(1, 1))
	var samples [][]float64
	for len(samples) < 101 {
		if trial := in.evaluate(history, in.Random(rng)); !trial.Failed() {
			samples = append(samples, in.outputs(trial))
		}
	}
	for k := range samples[0] {
		var values, deviations []float64
		for _, sample := range samples {
			values = append(values, sample[k])
		}
		for _, value := range values {
			deviations = append(deviations, math.Abs(value-bench.Median(values)))
		}
		sizes = append(sizes, cmp.Or(bench.Median(deviations), 1))
	}
	return sizes
}
