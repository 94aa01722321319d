package gcnn

import (
	"context"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// groupNodes is the size up to which samples go through the network as one graph on the CPU. Small groups stay in cache,
// and large ones spread the fixed cost of a pass.
const groupNodes = 2000

// workers share each batch among the CPU's threads.
type workers struct {
	weights *nn.Weights
	lossOf  Loss
	each    []*worker
}

type worker struct {
	learner *nn.Learner
	inputs  *nn.Batch
	feeder
	read  Reader
	group group
	loss  float64
}

func newWorkers(optimizer *nn.Optimizer, w *nn.Weights, training Training) (*workers, error) {
	all := &workers{weights: w, lossOf: training.Loss}
	for range training.Threads {
		learner, err := optimizer.NewLearner(described().scores)
		if err != nil {
			return nil, err
		}
		all.each = append(all.each, &worker{learner: learner, inputs: optimizer.NewBatch(), read: training.Samples.NewReader()})
	}
	return all, nil
}

func (all *workers) backprop(batch, _ []int) (float64, error) {
	err := inParallel(len(all.each), func(i int) error {
		return all.each[i].backprop(share(batch, i, len(all.each)), all.lossOf, 1/float64(len(batch)))
	})
	var loss float64
	for _, w := range all.each {
		loss += w.loss
	}
	return loss, err
}

func (w *worker) backprop(samples []int, lossOf Loss, weight float64) (err error) {
	w.loss = 0
	for len(samples) > 0 {
		if samples, err = w.group.fill(w.read, samples, groupNodes); err != nil {
			return err
		}
		w.feed(w.inputs, &w.group.Graph)
		loss, err := w.learner.Backprop(w.inputs, func(scores, gradient nn.Matrix) float64 {
			return w.group.loss(lossOf, scores.Data, gradient.Data, weight)
		})
		if err != nil {
			return err
		}
		w.loss += loss
	}
	return nil
}

func (all *workers) measure(ctx context.Context, samples Samples, limit int) (Accuracy, error) {
	return Measure(ctx, all.weights, samples, all.lossOf, limit, len(all.each))
}

func (*workers) stop() {}
