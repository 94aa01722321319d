package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const peerEvaluations = 300

// peerRun is what a peer achieved.
type peerRun struct {
	Curve []optimize.Improvement
	// LateSeconds is its CPU time for each of its last proposals.
	LateSeconds float64
}

func (r peerRun) errorAfter(in instance, evaluations int) float64 {
	return in.errorOf((&optimize.Result{Curve: r.Curve}).BestAfter(evaluations))
}

// peerResult returns a peer's run, from the results folder if it is there. It runs the peer only if allowed.
func peerResult(peer string, in instance, seed int, mayRun bool) (peerRun, bool) {
	var compute func() peerRun
	if mayRun {
		compute = func() peerRun { return runPeer(peer, in, seed) }
	}
	return kept(fmt.Sprintf("%s-%s-%d", in.key(), peer, seed), compute)
}

// runPeer serves peer.py as its evaluator. The peer searches a unit box of the rows' features and
// the variables, and gets the nearest row of each table.
func runPeer(peer string, in instance, seed int) (run peerRun) {
	cmd := must(bench.Peer(context.Background(), "optuna", "python", "hack/bench/optimize/peer.py"))
	cmd.Env = append(cmd.Env, "OMP_NUM_THREADS=1")
	stdin := must(cmd.StdinPipe())
	send, receive := json.NewEncoder(stdin), json.NewDecoder(must(cmd.StdoutPipe()))
	check(cmd.Start())

	features, dimensions := make([][][]float64, len(in.Catalog.Tables)), len(in.Variables)
	for t, table := range in.Catalog.Tables {
		features[t] = unitFeatures(table)
		dimensions += len(features[t][0])
	}
	check(send.Encode(map[string]any{
		"peer": peer, "seed": seed, "dimensions": dimensions, "evaluations": peerEvaluations, "constrained": in.isConstrained(),
	}))
	history := search.NewHistory(in.Problem)
	for count := 1; count <= peerEvaluations; count++ {
		var point []float64
		check(receive.Decode(&point))
		row, evaluated := 0, []float64{}
		for t, parts := range features {
			part := nearest(parts, point)
			row, point, evaluated = in.Catalog.WithPart(row, t, part), point[len(parts[part]):], append(evaluated, parts[part]...)
		}
		trial := in.evaluate(history, in.At(row, point))
		if trial == history.Best && trial.Violation == 0 {
			run.Curve = append(run.Curve, optimize.Improvement{Evaluations: count, Objective: trial.Objective})
		}
		check(send.Encode([][]float64{append(evaluated, point...), peerAnswer(trial, in.Tolerance)}))
	}
	check(receive.Decode(&run.LateSeconds))
	check(cmd.Wait())
	return run
}

func (in instance) isConstrained() bool {
	history, rng := search.NewHistory(in.Problem), rand.New(rand.NewPCG(1, 1))
	for history.Best == nil {
		in.evaluate(history, in.Random(rng))
	}
	return history.Constraints+history.Equalities > 0
}

// peerAnswer is the cost followed by the constraints, or nothing for a failure.
func peerAnswer(trial *search.Trial, tolerance float64) []float64 {
	if trial.Failed() {
		return []float64{}
	}
	answer := append([]float64{trial.Cost}, trial.Constraints...)
	for _, h := range trial.Equalities {
		answer = append(answer, math.Abs(h)-tolerance)
	}
	return answer
}

// unitFeatures scales each number to [0, 1], by its logarithm if it spans more than a factor of ten, and makes text one-hot.
func unitFeatures(table *space.Table) [][]float64 {
	features := make([][]float64, table.Len())
	for _, column := range table.Columns {
		if column.ID {
			continue
		}
		for _, level := range slices.Compact(slices.Sorted(slices.Values(column.Texts))) {
			for row, text := range column.Texts {
				features[row] = append(features[row], 0)
				if text == level {
					features[row][len(features[row])-1] = 1
				}
			}
		}
		if column.Numbers != nil {
			low, high := slices.Min(column.Numbers), slices.Max(column.Numbers)
			scale := space.Variable{Min: low, Max: high, Log: low > 0 && high > 10*low}
			for row, number := range column.Numbers {
				features[row] = append(features[row], scale.Unit(number))
			}
		}
	}
	return features
}

func nearest(parts [][]float64, point []float64) (best int) {
	least := math.Inf(1)
	for row, features := range parts {
		distance := 0.0
		for j, feature := range features {
			distance += square(feature - point[j])
		}
		if distance < least {
			best, least = row, distance
		}
	}
	return best
}
