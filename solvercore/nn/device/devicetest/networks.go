package devicetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// trainingTolerance is wider than a single pass needs, since Adam makes a full step of a gradient that is only rounding.
const trainingTolerance = 5e-3

// Branching returns starting weights of the branching network, and a training on small samples of different sizes.
func Branching(ctx context.Context, count int) (*nn.Weights, gcnn.Training, error) {
	rng := rand.New(rand.NewPCG(1, 0))
	samples := make(gcnntest.Samples, count)
	for i := range samples {
		samples[i] = gcnntest.NewSample(rng, gcnntest.Incidence(rng, 24, 20, 5), 4+rng.IntN(16))
	}
	w := gcnn.NewWeights(1)
	return w, gcnn.Training{Samples: samples, Loss: gcnn.GradedLoss, Threads: 3, Rate: 1e-3}, gcnn.FitPreNorm(ctx, w, samples)
}

func checkBranching(ctx context.Context, gpu nn.Device) error {
	start, training, err := Branching(ctx, 16)
	if err != nil {
		return err
	}
	batches := [][]int{{0, 1, 2, 3, 4, 5, 6}, {7, 8}, {9, 10, 11, 12, 13, 14, 15}, {3}, {0, 5, 10, 15, 1, 6}, {2, 4, 8}}
	if err := device.Check(gpu, gcnn.Trial(start, training, batches[0])); err != nil {
		return err
	}
	want, err := trainBranching(ctx, nn.CPU, start.Clone(), training, batches)
	if err != nil {
		return err
	}
	got, err := trainBranching(ctx, gpu, start.Clone(), training, batches)
	if err != nil {
		return err
	}
	for name := range want {
		err = errors.Join(err, compare(name, got[name], want[name], trainingTolerance))
	}
	return err
}

func trainBranching(ctx context.Context, on nn.Device, w *nn.Weights, training gcnn.Training, batches [][]int) (map[string][]float64, error) {
	trainer, err := gcnn.NewTrainer(on, w, training)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	var losses []float64
	for i, batch := range batches {
		// The last step announces a batch that never comes.
		loss, err := trainer.Step(batch, batches[(i+1)%len(batches)])
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
	}
	accuracy, err := trainer.Measure(ctx, training.Samples, math.MaxInt)
	if err != nil {
		return nil, err
	}
	if err := trainer.Sync(); err != nil {
		return nil, err
	}
	graph, _, err := training.Samples.NewReader()(0)
	if err != nil {
		return nil, err
	}
	var scores []float64
	for _, score := range gcnn.NewScorer(w).Scores(graph) {
		scores = append(scores, float64(score))
	}
	return map[string][]float64{
		"the steps' loss":                   losses,
		"the measured loss":                 {accuracy.Loss},
		"the count of measured samples":     {float64(accuracy.Samples), accuracy.Candidates},
		"the CPU's scores with the weights": scores,
	}, nil
}

// checkRecommender lets the training open the GPU for itself.
func checkRecommender(ctx context.Context, _ nn.Device) error {
	history, err := valley()
	if err != nil {
		return err
	}
	var rows []space.Row
	for row := range valleyRows {
		rows = append(rows, space.RowOf(row))
	}
	for _, loss := range []navco.Loss{navco.SignLoss, navco.NodeLoss} {
		potentials := map[device.Request][]float64{}
		for _, request := range []device.Request{device.CPU, device.CUDA} {
			recommender, err := navco.Train(ctx, history.Space, history.Trials, navco.Training{Loss: loss, Epochs: 3, Device: request})
			if err != nil {
				return err
			}
			potentials[request], _ = recommender.Potentials(rows, []float64{2})
		}
		if err := compare(fmt.Sprintf("the ranking under the %s loss", loss), potentials[device.CUDA], potentials[device.CPU], trainingTolerance); err != nil {
			return err
		}
	}
	return nil
}

const valleyRows = 6

// valley is a problem whose best row is the one nearest to its variable, with every row evaluated in ten contexts.
func valley() (*search.History, error) {
	table, err := space.NewTable("parts", []string{"size"}, [][]string{{"0"}, {"1"}, {"2"}, {"3"}, {"4"}, {"5"}})
	if err != nil {
		return nil, err
	}
	designs := &space.Space{Catalog: space.Catalog{Tables: []*space.Table{table}}, Variables: []space.Variable{{Name: "x", Max: 5}}}
	history := search.NewHistory(search.Problem{Space: designs})
	for context := range 10 {
		x := float64(context) / 2
		for row := range valleyRows {
			history.Add(search.Evaluation{Design: space.Design{Row: space.RowOf(row), Values: []float64{x}}, Response: evaluate.Response{Objective: math.Abs(float64(row) - x)}})
		}
	}
	return history, nil
}
