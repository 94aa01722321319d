package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/hack/bench/internal/torch"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/kernel"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
)

// sizes pairs a graph's nodes with the batch that it is trained in.
var sizes = [][2]int{{500, 32}, {5_000, 32}, {50_000, 4}}

// workload is a batch of graphs in the proportions of Manne's model, with weights that have been trained a little.
// Most variables are candidates, so the scores depend on nearly every node.
type workload struct {
	samples gcnntest.Samples
	batch   []int
	weights *nn.Weights
}

func newWorkload(ctx context.Context, nodes, batch int) (*workload, error) {
	rng, w := rand.New(rand.NewPCG(uint64(*seed), uint64(nodes))), &workload{weights: gcnn.NewWeights(uint64(*seed))}
	variables := nodes * 36 / 100
	for i := range batch {
		incidence := gcnntest.Incidence(rng, variables, nodes-variables, *perRow)
		w.samples, w.batch = append(w.samples, gcnntest.NewSample(rng, incidence, variables*8/10)), append(w.batch, i)
	}
	if err := gcnn.FitPreNorm(ctx, w.weights, w.samples[:1]); err != nil {
		return nil, err
	}
	trainer, err := w.trainer(w.weights, 1)
	if err != nil {
		return nil, err
	}
	_, err = trainer.Step(w.batch[:1], nil) // so that no bias is zero
	return w, err
}

func (w *workload) trainer(weights *nn.Weights, threads int) (*gcnn.Trainer, error) {
	return gcnn.NewTrainer(nn.CPU, weights, gcnn.Training{Samples: w.samples, Loss: gcnn.CrossEntropy, Threads: threads, Rate: 1e-3})
}

func (w *workload) askPeer(ctx context.Context, task string, threads int, gradients map[string][]float32) (torch.Answer, error) {
	python, err := bench.Peer(ctx, "torch", "python")
	if err != nil {
		return torch.Answer{}, err
	}
	return torch.Request{Task: task, Threads: threads, Duration: *timing, Weights: w.weights, Samples: w.samples, Gradients: gradients}.Ask(python)
}

// medianSeconds times f after one call to warm up. It takes processor time on one thread, which other work
// disturbs less, and wall time on several.
func medianSeconds(threads int, f func() error) (float64, error) {
	clock := func() time.Duration {
		var now unix.Timespec
		id := int32(unix.CLOCK_MONOTONIC)
		if threads == 1 {
			id = unix.CLOCK_PROCESS_CPUTIME_ID
		}
		_ = unix.ClockGettime(id, &now) // both clocks always exist
		return time.Duration(now.Nano())
	}
	var seconds []float64
	err := f()
	for began := time.Now(); err == nil && (len(seconds) < 3 || time.Since(began) < *timing); {
		start := clock()
		err = f()
		seconds = append(seconds, (clock() - start).Seconds())
	}
	if err != nil {
		return 0, err
	}
	return bench.Median(seconds), nil
}

func speed(ctx context.Context) error {
	fmt.Printf("\nKernels: %s\n", kernel.InstructionSet())
	for _, table := range []func(context.Context) error{inferenceSpeed, trainingSpeed} {
		if err := table(ctx); err != nil {
			return err
		}
	}
	return nil
}

func inferenceSpeed(ctx context.Context) error {
	bench.Header("Inference, one thread: nodes", "Edges", "Ours ms", "PyTorch ms", "Ratio", "Allocations", "Target")
	for _, size := range sizes {
		w, err := newWorkload(ctx, size[0], 1)
		if err != nil {
			return err
		}
		scorer, g := gcnn.NewScorer(w.weights), &w.samples[0].Graph
		ours, _ := medianSeconds(1, func() error { scorer.Scores(g); return nil })
		allocations := testing.AllocsPerRun(3, func() { scorer.Scores(g) })
		theirs, err := w.askPeer(ctx, "infer", 1, nil)
		if err != nil {
			return err
		}
		ratio := theirs.Seconds / ours
		bench.Row(g.Nodes(), len(g.ToConstraints.Source), 1e3*ours, 1e3*theirs.Seconds, ratio, allocations,
			"3x and none, "+bench.Verdict(ratio >= 3 && allocations == 0))
	}
	return nil
}

func trainingSpeed(ctx context.Context) error {
	bench.Header("Training: nodes", "Batch", "Threads", "Ours samples/s", "PyTorch samples/s", "Ratio", "Target")
	for _, size := range sizes {
		w, err := newWorkload(ctx, size[0], size[1])
		if err != nil {
			return err
		}
		for _, count := range slices.Compact([]int{1, *threads}) {
			trainer, err := w.trainer(w.weights.Clone(), count)
			if err != nil {
				return err
			}
			ours, err := medianSeconds(count, func() error { _, err := trainer.Step(w.batch, nil); return err })
			if err != nil {
				return err
			}
			theirs, err := w.askPeer(ctx, "train", count, nil)
			if err != nil {
				return err
			}
			ratio, batch := theirs.Seconds/ours, float64(size[1])
			bench.Row(w.samples[0].Nodes(), size[1], count, batch/ours, batch/theirs.Seconds, ratio, "2x, "+bench.Verdict(ratio >= 2))
		}
	}
	return nil
}

// agreement compares our scores with PyTorch's, and our gradient with central differences of PyTorch's loss in float64.
func agreement(ctx context.Context) error {
	const scoreTolerance, slopeTolerance = 1e-4, 1e-3
	bench.Header("Agreement: nodes", "Scores, largest difference", "Gradients, largest relative error", "Target")
	for _, size := range sizes {
		w, err := newWorkload(ctx, size[0], 1)
		if err != nil {
			return err
		}
		trainer, err := w.trainer(w.weights, 1)
		if err != nil {
			return err
		}
		if _, err := trainer.Backprop(w.batch); err != nil {
			return err
		}
		gradients, err := trainer.Gradients()
		if err != nil {
			return err
		}
		theirs, err := w.askPeer(ctx, "check", 1, gradients)
		if err != nil {
			return err
		}
		var difference float64
		for i, score := range gcnn.NewScorer(w.weights).Scores(&w.samples[0].Graph) {
			difference = max(difference, math.Abs(float64(score)-theirs.Scores[i]))
		}
		bench.Row(w.samples[0].Nodes(), difference, theirs.SlopeError,
			fmt.Sprintf("%g and %g, %s", scoreTolerance, slopeTolerance, bench.Verdict(difference < scoreTolerance && theirs.SlopeError < slopeTolerance)))
	}
	return nil
}
