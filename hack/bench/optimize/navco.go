package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/optimize/mdpso"
	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	thesisEvaluations = 10_100
	signAccuracy      = 0.99
)

var psig40 = thesisCases[3]

// randomRanker stands in for the network.
type randomRanker struct{ *rand.Rand }

func (r randomRanker) Potentials(rows []space.Row, _ []float64) (potentials []float64, curl float64) {
	for range rows {
		potentials = append(potentials, r.Float64())
	}
	return potentials, 0
}

// navcoOnThesisCases gives random recommendations the whole budget, as they need no training set.
func navcoOnThesisCases() {
	var accuracies []float64
	bench.Header("Case", "Thesis: MDPSO", "mdpso: mean", "Thesis: GNN", "navco: mean", "Target: no worse", "navco: median", "Random recommendations: median (mean)", "Target: navco is better")
	for _, c := range thesisCases {
		if !wanted(c.String()) {
			continue
		}
		errorsOf := func(methodFor func(search.Problem, mdpso.Settings) search.Method) []float64 {
			return overSeeds(*seeds, func(seed int) float64 {
				in := c.instance(seed)
				method := methodFor(in.Problem, mdpso.Settings{Seed: int64(seed)})
				result := in.run(method, thesisEvaluations)
				if network, isNavCo := method.(*navco.Search); isNavCo && c == psig40 {
					if validation, _ := network.Report(); validation != nil {
						accuracies = append(accuracies, validation.SignAccuracy)
					}
				}
				return in.errorAfter(result, thesisEvaluations)
			})
		}
		swarm := errorsOf(func(p search.Problem, swarm mdpso.Settings) search.Method { return mdpso.New(p, swarm) })
		ours := errorsOf(func(p search.Problem, swarm mdpso.Settings) search.Method {
			return navco.New(p, navco.Settings{Swarm: swarm, Training: navco.Training{Seed: swarm.Seed}})
		})
		random := errorsOf(func(p search.Problem, swarm mdpso.Settings) search.Method {
			return navco.New(p, navco.Settings{Swarm: swarm, Ranker: randomRanker{rand.New(rand.NewPCG(uint64(swarm.Seed), 1))}})
		})
		mean, median := stat.Mean(ours, nil), bench.Median(ours)
		bench.Row(c, c.swarmError, formatError(stat.Mean(swarm, nil)), c.networkError, formatError(mean), bench.Verdict(mean <= c.networkError), formatError(median),
			fmt.Sprintf("%s (%s)", formatError(bench.Median(random)), formatError(stat.Mean(random, nil))), bench.Verdict(median < bench.Median(random)))
	}
	if len(accuracies) == 0 {
		return
	}
	bench.Header("Sign accuracy on held-out contexts", "Median", "Target", "")
	bench.Row(psig40, bench.Median(accuracies), signAccuracy, bench.Verdict(bench.Median(accuracies) >= signAccuracy))
}

// contexts evaluates the thesis's training set, with each position raised to a power to skew it towards the lower bounds.
func contexts(in instance, skew float64, rng *rand.Rand) []*search.Trial {
	history := search.NewHistory(in.Problem)
	for _, position := range space.LatinHypercube(rng, navco.DefaultContexts, len(in.Variables)) {
		for j := range position {
			position[j] = math.Pow(position[j], skew)
		}
		for _, row := range in.Catalog.Sample(rng, navco.DefaultSubgraphRows) {
			in.evaluate(history, in.At(row, position))
		}
	}
	return history.Trials
}

// cycleStudy redoes the thesis's Tables 3.2 and 3.3: psig40, its edge loss and its linear transform, measured on fresh contexts.
func cycleStudy() {
	bench.Header("Contexts", "Cycle weight", "Sign accuracy", "Thesis", "Edge loss", "Cycle loss")
	for _, row := range []struct {
		contexts             string
		skew, weight, thesis float64
	}{
		{"uniform", 1, 1, 0.99517}, {"uniform", 1, 0.003, 0.99172}, {"uniform", 1, 0, 0.99080},
		{"skewed", 4, 1, 0.97333}, {"skewed", 4, 0.003, 0.98011}, {"skewed", 4, 0, 0.96701},
	} {
		var accuracy, edge, cycle []float64
		for _, m := range overSeeds(*studySeeds, func(seed int) navco.Metrics {
			in, rng := psig40.instance(seed), rand.New(rand.NewPCG(uint64(seed), 1))
			training := navco.Training{Seed: int64(seed), Transform: navco.Linear, Loss: navco.EdgeLoss, CycleWeight: &row.weight}
			return must(navco.Train(context.Background(), in.Space, contexts(in, row.skew, rng), training)).Measure(contexts(in, row.skew, rng))
		}) {
			accuracy, edge, cycle = append(accuracy, m.SignAccuracy), append(edge, m.EdgeLoss), append(cycle, m.CycleLoss)
		}
		bench.Row(row.contexts, row.weight, bench.Median(accuracy), row.thesis, bench.Median(edge), bench.Median(cycle))
	}
}
