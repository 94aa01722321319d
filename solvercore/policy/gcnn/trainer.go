package gcnn

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Samples is a set of graphs whose candidates an expert has scored.
type Samples interface {
	Len() int
	// NewReader returns a reader for one goroutine.
	NewReader() Reader
}

// Reader returns the i-th sample, with the expert's score for each candidate. Both are valid until the next call.
type Reader func(i int) (g *Graph, expert []float32, err error)

// Trainer takes gradient steps on a device. The weights that it was given follow them only at each Sync.
type Trainer struct {
	*nn.Optimizer
	engine engine
}

// engine is how batches reach the network: [workers] on the CPU, and a [pipeline] on another device.
type engine interface {
	backprop(batch, next []int) (float64, error)
	measure(ctx context.Context, samples Samples, limit int) (Accuracy, error)
	// stop ends what runs in the background.
	stop()
}

// Training is what a trainer learns from, and how.
type Training struct {
	Samples Samples
	Loss    Loss
	Threads int
	Rate    float64
}

// NewTrainer prepares to train w. The trainer must be closed before the device is.
func NewTrainer(on nn.Device, w *nn.Weights, training Training) (*Trainer, error) {
	optimizer, err := nn.NewOptimizer(on, w, training.Rate)
	if err != nil {
		return nil, err
	}
	t := &Trainer{Optimizer: optimizer}
	if on == nn.CPU {
		t.engine, err = newWorkers(optimizer, w, training)
	} else {
		t.engine, err = newPipeline(optimizer, training)
	}
	if err != nil {
		optimizer.Close()
		return nil, err
	}
	return t, nil
}

// Trial returns the training of w on one batch, by which a device is chosen.
func Trial(w *nn.Weights, training Training, batch []int) nn.NewTrial {
	return func(on nn.Device) (nn.Trial, error) {
		t, err := NewTrainer(on, w.Clone(), training)
		if err != nil {
			return nn.Trial{}, err
		}
		backprop := func() (float64, error) { return t.engine.backprop(batch, batch) }
		return nn.Trial{Optimizer: t.Optimizer, Backprop: backprop, Close: t.Close}, nil
	}
}

// Backprop adds the gradient of the listed samples' mean loss to the trainer's, and returns that loss.
func (t *Trainer) Backprop(batch []int) (float64, error) { return t.engine.backprop(batch, nil) }

// Step moves the weights by one step of Adam on the listed samples, and returns their mean loss before it.
// Meanwhile the trainer may begin to read the next batch, which may be empty.
func (t *Trainer) Step(batch, next []int) (float64, error) {
	loss, err := t.engine.backprop(batch, next)
	if err != nil {
		return 0, err
	}
	return loss, t.Optimizer.Step()
}

// Measure is [Measure] of the latest weights, on the trainer's device.
func (t *Trainer) Measure(ctx context.Context, samples Samples, limit int) (Accuracy, error) {
	return t.engine.measure(ctx, samples, limit)
}

// Close frees what the trainer holds on its device.
func (t *Trainer) Close() {
	t.engine.stop()
	t.Optimizer.Close()
}

// spread returns at most limit samples, spread evenly over the set.
func spread(samples Samples, limit int) []int {
	chosen := make([]int, min(limit, samples.Len()))
	for i := range chosen {
		chosen[i] = i * samples.Len() / len(chosen)
	}
	return chosen
}

// Measure returns the accuracy of w on at most limit samples, spread evenly over the set.
func Measure(ctx context.Context, w *nn.Weights, samples Samples, loss Loss, limit, threads int) (Accuracy, error) {
	chosen := spread(samples, limit)
	parts := make([]Accuracy, threads)
	group, ctx := errgroup.WithContext(ctx)
	for part := range parts {
		group.Go(func() error {
			read, scorer := samples.NewReader(), NewScorer(w)
			for i := part; i < len(chosen) && ctx.Err() == nil; i += threads {
				g, expert, err := read(chosen[i])
				if err != nil {
					return err
				}
				parts[part].merge(accuracyOf(loss, scorer.Scores(g), expert))
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	var total Accuracy
	for _, part := range parts {
		total.merge(part)
	}
	return total, err
}
