package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/hack/bench/internal/torch"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
)

const (
	batchSize = 32
	// Batches are drawn from more samples than the processor's caches hold.
	poolSize    = 8 * batchSize
	targetRatio = 2
)

// workload is a family's graph at the root, where every integer variable is a candidate, with random features.
type workload struct {
	family   string
	samples  gcnntest.Samples
	weights  *nn.Weights
	training gcnn.Training
	ours     float64 // samples a second
}

func newWorkload(ctx context.Context, family, size string) (*workload, error) {
	instance, err := generate.New(family, size, 7001, 0)
	if err != nil {
		return nil, err
	}
	model := instance.Model
	if instance.Shop != nil {
		manne, err := jobshop.NewManne(instance.Shop)
		if err != nil {
			return nil, err
		}
		model = manne.Model
	}
	incidence, root := graphOf(model)
	w := &workload{family: family + " " + size, weights: gcnn.NewWeights(1)}
	rng := rand.New(rand.NewPCG(1, 0))
	for range poolSize {
		w.samples = append(w.samples, gcnntest.SampleOf(rng, incidence, root))
	}
	w.training = gcnn.Training{Samples: w.samples, Loss: gcnn.CrossEntropy, Threads: *threads, Rate: 1e-3}
	return w, gcnn.FitPreNorm(ctx, w.weights, w.samples[:4])
}

// graphOf scales each row to a norm of one, as the solver's samples are.
func graphOf(model *milp.Model) (*gcnn.Incidence, gcnn.Selection) {
	incidence := &gcnn.Incidence{Variables: len(model.Columns), ByConstraint: nn.Edges{Start: model.Start, Source: model.Index}}
	for row := range model.Rows {
		_, values := model.Terms(row)
		norm := floats.Norm(values, 2)
		for _, value := range values {
			incidence.ByConstraint.Weight = append(incidence.ByConstraint.Weight, float32(value/norm))
		}
	}
	incidence.Index()
	var root gcnn.Selection
	for i, column := range model.Columns {
		if column.Kind.Integral() {
			root.Candidates = append(root.Candidates, int32(i))
		}
	}
	return incidence, root
}

func speed(ctx context.Context, gpu nn.Device) error {
	var workloads []*workload
	bench.Header("Graph", "Nodes", "Edges", "Candidates", "Samples/s on "+gpu.Name(), "Launches a step", "What auto would choose")
	for _, family := range [][2]string{{"jobshop", "10x10"}, {"deliveries", "21"}} {
		w, err := newWorkload(ctx, family[0], family[1])
		if err != nil {
			return err
		}
		if err := w.measure(gpu); err != nil {
			return fmt.Errorf("%s: %w", w.family, err)
		}
		workloads = append(workloads, w)
	}

	var failed error
	bench.Header("Graph", "PyTorch", "Its samples/s", "Ours", "Ratio", "Target")
	for mode := range strings.SplitSeq(*modes, ",") {
		for _, w := range workloads {
			failed = errors.Join(failed, w.compare(ctx, mode))
		}
	}
	return failed
}

// measure checks the card on a batch of full size, and times the training on it.
func (w *workload) measure(gpu nn.Device) error {
	rng := rand.New(rand.NewPCG(2, 0))
	draw := func() []int { return rng.Perm(poolSize)[:batchSize] }
	trial := gcnn.Trial(w.weights, w.training, draw())
	if err := device.Check(gpu, trial); err != nil {
		return err
	}
	choice := device.Fastest(trial, device.TimeStep)
	choice.Device.Close()

	trainer, err := gcnn.NewTrainer(gpu, w.weights.Clone(), w.training)
	if err != nil {
		return err
	}
	defer trainer.Close()
	launches := gpu.(interface{ Launches() int64 }).Launches
	var launchesPerStep int64
	batch := draw()
	for _, duration := range []time.Duration{*timing / 10, *timing} { // the first round warms up
		began, launched, steps := time.Now(), launches(), int64(0)
		for ; steps == 0 || time.Since(began) < duration; steps++ {
			next := draw()
			if _, err := trainer.Step(batch, next); err != nil {
				return err
			}
			batch = next
		}
		if err := trainer.Sync(); err != nil {
			return err
		}
		w.ours = float64(steps*batchSize) / time.Since(began).Seconds()
		launchesPerStep = (launches() - launched) / steps
	}
	g := w.samples[0]
	bench.Row(w.family, g.Nodes(), len(g.ToConstraints.Source), len(g.Candidates), w.ours, launchesPerStep, choice)
	return nil
}

func (w *workload) compare(ctx context.Context, mode string) error {
	cmd, cancel := command(ctx, 2*time.Minute, *python)
	defer cancel()
	cmd.Stderr = os.Stderr
	answer, err := torch.Request{Task: mode, Threads: *threads, Duration: *timing, Weights: w.weights, Samples: w.samples[:batchSize]}.Ask(cmd)
	if err != nil {
		return fmt.Errorf("%s, %s: %w", w.family, mode, err)
	}
	if !strings.HasSuffix(answer.Version, "on cuda") {
		return fmt.Errorf("%s, %s: %s ran PyTorch %s, which is not the peer", w.family, mode, *python, answer.Version)
	}
	theirs := batchSize / answer.Seconds
	ratio := w.ours / theirs
	bench.Row(w.family, answer.Version+", "+mode, theirs, w.ours, ratio, fmt.Sprintf("%dx, %s", targetRatio, bench.Verdict(ratio >= targetRatio)))
	return nil
}
