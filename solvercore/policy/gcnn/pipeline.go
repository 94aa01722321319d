package gcnn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// maxPieceSamples is the most that go through the network together, until memory runs out.
const maxPieceSamples = 64

// pipeline keeps a device busy. A whole batch goes through the network as one graph, while the threads read, join and
// upload the next. A batch that does not fit the device's memory goes in pieces, whose gradients add up to the same.
type pipeline struct {
	optimizer *nn.Optimizer
	learner   *nn.Learner
	lossOf    Loss
	readers   []Reader // of the training samples, one for each thread

	pieceSamples   int
	current, ahead *piece
	// loaded has the outcome of loading ahead. It is nil if that has not been started.
	loaded chan error
}

func newPipeline(optimizer *nn.Optimizer, training Training) (*pipeline, error) {
	learner, err := optimizer.NewLearner(described().scores)
	if err != nil {
		return nil, err
	}
	return &pipeline{
		optimizer: optimizer, learner: learner, lossOf: training.Loss,
		readers:      newReaders(training.Samples, training.Threads),
		pieceSamples: maxPieceSamples,
		current:      newPiece(optimizer, training.Threads),
		ahead:        newPiece(optimizer, training.Threads),
	}, nil
}

func newReaders(samples Samples, threads int) []Reader {
	readers := make([]Reader, threads)
	for i := range readers {
		readers[i] = samples.NewReader()
	}
	return readers
}

func (p *pipeline) backprop(batch, next []int) (total float64, err error) {
	err = p.run(p.readers, batch, next, func(piece *piece) error {
		loss, err := p.learner.Backprop(piece.inputs, func(scores, gradient nn.Matrix) float64 {
			return piece.loss(p.lossOf, scores.Data, gradient.Data, 1/float64(len(batch)))
		})
		total += loss
		return err
	})
	return total, err
}

func (p *pipeline) measure(ctx context.Context, samples Samples, limit int) (total Accuracy, err error) {
	// What is loaded ahead must never be taken for the same numbers of another set.
	p.stop()
	defer p.stop()
	err = p.run(newReaders(samples, len(p.readers)), spread(samples, limit), nil, func(piece *piece) error {
		scores, err := p.learner.Forward(piece.inputs)
		if err != nil {
			return err
		}
		total.merge(piece.accuracy(p.lossOf, scores.Data))
		return ctx.Err()
	})
	return total, err
}

// run calls pass with each piece of the samples, and leaves the first piece of next loading.
func (p *pipeline) run(readers []Reader, samples, next []int, pass func(*piece) error) error {
	for len(samples) > 0 {
		first := p.firstPiece(samples)
		following := samples[len(first):]
		if len(following) == 0 {
			following = next
		}
		err := p.passOver(readers, first, p.firstPiece(following), pass)
		switch {
		case err == nil:
			samples = samples[len(first):]
		case !errors.Is(err, nn.ErrOutOfMemory):
			return err
		case len(first) > 1:
			p.pieceSamples = (len(first) + 1) / 2
			p.release()
		default:
			// Earlier pieces and the next one hold memory too. Give this sample the device to itself.
			p.release()
			if err := p.passOver(readers, first, nil, pass); err != nil {
				return fmt.Errorf("a single sample of %d nodes: %w", p.current.joined.Nodes(), err)
			}
			samples = samples[1:]
		}
	}
	return nil
}

func (p *pipeline) firstPiece(samples []int) []int {
	return samples[:min(len(samples), p.pieceSamples)]
}

// passOver calls pass with the samples as one piece, while the following ones load.
func (p *pipeline) passOver(readers []Reader, samples, following []int, pass func(*piece) error) error {
	if p.loaded == nil || !slices.Equal(p.ahead.samples, samples) {
		p.loadAhead(readers, samples)
	}
	err := <-p.loaded
	p.loaded = nil
	if err != nil {
		return err
	}
	p.current, p.ahead = p.ahead, p.current
	if len(following) > 0 {
		p.loadAhead(readers, following)
	}
	return pass(p.current)
}

func (p *pipeline) loadAhead(readers []Reader, samples []int) {
	p.stop()
	piece, loaded := p.ahead, make(chan error, 1)
	piece.samples = append(piece.samples[:0], samples...)
	p.loaded = loaded
	go func() { loaded <- piece.load(readers) }()
}

// stop waits for what is loading, and drops it.
func (p *pipeline) stop() {
	if p.loaded != nil {
		<-p.loaded
		p.loaded = nil
	}
}

func (p *pipeline) release() {
	p.stop()
	p.optimizer.Release()
}
