package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

// noisySearches adds normal noise to Hartmann's function, and sets what a search reports beside its design's true value.
func noisySearches() {
	const deviation = 0.2
	exact, stop := publicInstance("botorch:Hartmann:6")
	defer stop()
	noisy := exact
	noisy.simulate = func(ctx context.Context, request evaluate.Request) (evaluate.Response, error) {
		response, err := exact.simulate(ctx, request)
		response.Objective += deviation * rand.New(rand.NewPCG(uint64(request.Seed), 1)).NormFloat64()
		return response, err
	}
	bench.Header("noisy", "Median true value", "Median reported", "Mean of reported less true", "Median interval", "Intervals that hold the true value")
	for _, setting := range []struct {
		name  string
		noisy *bool
	}{{"false", new(false)}, {"unset", nil}, {"true", new(true)}} {
		var truths, reports, halves []float64
		var bias float64
		covered := 0
		for _, best := range overSeeds(*seeds, func(seed int) *optimize.Estimate {
			config := noisy.config(auto.New(noisy.Problem, int64(seed)), autoEvaluations)
			config.Noisy, config.Seed = setting.noisy, int64(seed)
			return must(optimize.Run(context.Background(), config)).Best()
		}) {
			truth := exact.evaluate(search.NewHistory(exact.Problem), best.Design).Cost()
			low, high, known := best.Interval(exact.Aims()[0])
			if known && low <= truth && truth <= high {
				covered++
			}
			truths, reports, halves = append(truths, truth), append(reports, best.Cost()), append(halves, math.Abs(high-low)/2)
			bias += (best.Cost() - truth) / float64(*seeds)
		}
		bench.Row(setting.name, bench.Median(truths), bench.Median(reports), fmt.Sprintf("%.3f", bias),
			fmt.Sprintf("±%.3f", bench.Median(halves)), fmt.Sprintf("%d of %d", covered, *seeds))
	}
}
