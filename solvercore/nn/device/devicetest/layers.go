package devicetest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Layers is a network with every layer, values that have several consumers, and a product of two weights.
type Layers struct {
	nn.Network
	Output nn.Value
	Rows   nn.RowInput
	x      nn.Value
	edges  nn.EdgeInput
}

// NewLayers describes the network with hidden layers of the given width.
func NewLayers(width int) *Layers {
	n := &Layers{}
	n.x, n.edges, n.Rows = n.Input(3), n.EdgeInput(), n.RowInput()
	x := n.Standardize(n.x, n.Frozen("shift", 1, 3, nn.Orthogonal(1)), n.Frozen("scale", 1, 3, nn.Orthogonal(2)))
	h := n.Affine(nn.ReLU, n.Trained("bias", 1, width, nn.Orthogonal(1)), nn.Product{X: x, W: n.Trained("embed", 3, width, nn.Orthogonal(1))})
	h = n.Add(nn.ReLU, h, n.Dense("convolve", width, nn.Linear, n.Aggregate(h, n.edges)))
	factors := nn.Product{X: n.Trained("a", width, 7, nn.Orthogonal(1)), W: n.Trained("b", 7, width, nn.Orthogonal(1))}
	folded := n.Scale(n.Affine(nn.Linear, nn.None, factors), n.Frozen("factor", 1, 1, nn.Filled(0.5)))
	source := n.Affine(nn.Linear, nn.None, nn.Product{X: h, W: folded})
	sums := n.Messages(n.Add(nn.Linear, h, h), source, n.Trained("edge", 1, width, nn.Orthogonal(1)), n.edges)
	n.Output = n.Dense("head", 2, nn.Linear, n.Gather(sums, n.Rows), n.Gather(x, n.Rows))
	return n
}

// Feed sets a random graph, the same for the same number of nodes. Some nodes have no edge, and some are gathered twice.
func (n *Layers) Feed(in nn.Inputs, nodes int) {
	const maxDegree = 9
	rng := rand.New(rand.NewPCG(uint64(nodes), 0))
	x := nn.NewMatrix(nodes, 3)
	for i := range x.Data {
		x.Data[i] = float32(rng.NormFloat64())
	}
	edges := &nn.Edges{Start: []int32{0}}
	for range nodes {
		for range rng.IntN(maxDegree + 1) {
			edges.Source = append(edges.Source, rng.Int32N(int32(nodes)))
			edges.Weight = append(edges.Weight, rng.Float32()-0.5)
		}
		edges.Start = append(edges.Start, int32(len(edges.Source)))
	}
	rows := make([]int32, nodes*3/2)
	for i := range rows {
		rows[i] = rng.Int32N(int32(nodes))
	}
	in.Set(n.x, x)
	in.SetEdges(n.edges, edges)
	in.SetRows(n.Rows, rows)
}

// DistanceFromOne is a loss.
func DistanceFromOne(output, gradient nn.Matrix) (loss float64) {
	for i, value := range output.Data {
		gradient.Data[i] = value - 1
		loss += float64(value-1) * float64(value-1) / 2
	}
	return loss
}

// checkLayers tries widths and heights on both sides of a tile's, in an order that makes buffers grow and then be too large.
func checkLayers(_ context.Context, gpu nn.Device) error {
	for _, width := range []int{5, 64, 83} {
		n := NewLayers(width)
		w := n.NewWeights(rand.New(rand.NewPCG(1, 0)))
		heights := []int{1, 0, 64, 150, 65}
		want, err := n.results(nn.CPU, w, heights)
		if err != nil {
			return err
		}
		got, err := n.results(gpu, w, heights)
		if err != nil {
			return err
		}
		for name := range want {
			err = errors.Join(err, compare(name, got[name], want[name], 1e-4))
		}
		if err != nil {
			return fmt.Errorf("width %d: %w", width, err)
		}
	}
	return nil
}

// results returns the outputs for all heights, and each parameter's gradient summed over them.
func (n *Layers) results(on nn.Device, w *nn.Weights, heights []int) (map[string][]float32, error) {
	optimizer, err := nn.NewOptimizer(on, w, 0)
	if err != nil {
		return nil, err
	}
	defer optimizer.Close()
	learner, err := optimizer.NewLearner(n.Output)
	if err != nil {
		return nil, err
	}
	batch := optimizer.NewBatch()
	var outputs []float32
	for _, nodes := range heights {
		n.Feed(batch, nodes)
		if _, err := learner.Backprop(batch, func(output, gradient nn.Matrix) float64 {
			outputs = append(outputs, output.Data...)
			return DistanceFromOne(output, gradient)
		}); err != nil {
			return nil, err
		}
	}
	results, err := optimizer.Gradients()
	if err != nil {
		return nil, err
	}
	results["the output"] = outputs
	return results, nil
}
