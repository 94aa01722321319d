package nn

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Loss returns the loss of a network's output, and writes its derivatives into gradient, which starts as zeros.
type Loss func(output, gradient Matrix) float64

// Learner computes gradients on one goroutine. Several learners may share one set of weights.
//
// Gorgonia fixes shapes when it builds a graph, and building one costs more than running a small batch. So the
// graph is built once, with a scalar standing for each matrix. Gorgonia orders its backward pass, and
// each op applies a layer's own derivative to the real matrices in the learner's buffers.
type Learner struct {
	state
	machine gorgonia.VM
	sum     []float32 // the gradient of the trained weights since the last Adam step
	ops     int

	loss      Loss
	lossValue float64
}

// NewLearner prepares to differentiate a loss of output with respect to w's trained parameters.
func NewLearner(w *Weights, output Value) (*Learner, error) {
	l := &Learner{state: newState(w), sum: make([]float32, w.trained)}
	l.gradients, l.opened = make([]Matrix, len(l.nodes)), make([]bool, len(l.nodes))
	for _, p := range w.network.parameters {
		if p.Trained {
			l.gradients[p.Value], l.opened[p.Value] = w.view(l.sum, p), true
		}
	}
	graph, err := l.differentiate(output)
	if err != nil {
		return nil, fmt.Errorf("differentiating the network: %w", err)
	}
	l.machine = gorgonia.NewTapeMachine(graph)
	return l, nil
}

func (l *Learner) differentiate(output Value) (*gorgonia.ExprGraph, error) {
	graph := gorgonia.NewGraph()
	symbols := make(gorgonia.Nodes, len(l.nodes))
	var trained gorgonia.Nodes
	for i, needed := range l.weights.network.ancestors(output) {
		v, n := Value(i), l.nodes[i]
		switch {
		case !needed:
		case n.layer == nil:
			symbols[v] = gorgonia.NewScalar(graph, gorgonia.Float32, gorgonia.WithName(fmt.Sprint("value", v)), gorgonia.WithValue(float32(0)))
			if n.trained {
				trained = append(trained, symbols[v])
			}
		default:
			layerOp := l.newOp(func() { l.forward(v) }, func() { l.backward(v) })
			var inputs gorgonia.Nodes
			for _, input := range n.inputs {
				inputs, layerOp.trained = append(inputs, symbols[input]), append(layerOp.trained, l.needsGradient(input))
			}
			var err error
			if symbols[v], err = gorgonia.ApplyOp(layerOp, inputs...); err != nil {
				return nil, err
			}
		}
	}
	// A Loss gives its gradient along with its value, which leaves nothing for the way back.
	lossOp := l.newOp(func() { l.lossValue = l.loss(l.values[output], l.gradient(output)) }, func() {})
	lossOp.trained = []bool{true}
	cost, err := gorgonia.ApplyOp(lossOp, symbols[output])
	if err != nil {
		return nil, err
	}
	one := gorgonia.NewScalar(graph, gorgonia.Float32, gorgonia.WithName("seed"), gorgonia.WithValue(float32(1)))
	_, err = gorgonia.Backpropagate(gorgonia.Nodes{cost}, gorgonia.Nodes{one}, trained)
	return graph, err
}

// Backprop runs the network on its inputs, returns the loss, and adds its gradient to that of earlier calls.
func (l *Learner) Backprop(loss Loss) (float64, error) {
	l.loss = loss
	defer l.machine.Reset()
	err := l.machine.RunAll()
	return l.lossValue, err
}

// Gradient returns a trained parameter's gradient, summed since the last [Adam.Step].
func (l *Learner) Gradient(parameter Value) Matrix { return l.gradients[parameter] }

// op is a layer, or its way back, as Gorgonia sees it.
type op struct {
	id        int // Gorgonia merges ops that hash alike
	trained   []bool
	run, back func()
	result    gorgonia.F32
}

var _ gorgonia.SDOp = (*op)(nil)

func (l *Learner) newOp(run, back func()) *op {
	l.ops++
	return &op{id: l.ops, run: run, back: back}
}

func (o *op) Do(...gorgonia.Value) (gorgonia.Value, error) {
	o.run()
	return &o.result, nil
}

// SymDiff gives all the inputs one node, because a layer finds their gradients together.
func (o *op) SymDiff(inputs gorgonia.Nodes, output, gradient *gorgonia.Node) (gorgonia.Nodes, error) {
	back, err := gorgonia.ApplyOp(&op{id: -o.id, trained: make([]bool, 2), run: o.back}, output, gradient)
	return slices.Repeat(gorgonia.Nodes{back}, len(inputs)), err
}

func (o *op) Type() hm.Type {
	return hm.NewFnType(slices.Repeat([]hm.Type{gorgonia.Float32}, o.Arity()+1)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return tensor.ScalarShape(), nil }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func (o *op) DiffWRT(int) []bool    { return o.trained }
func (o *op) Arity() int            { return len(o.trained) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) WriteHash(h hash.Hash) { h.Write([]byte(o.String())) }
func (o *op) String() string        { return fmt.Sprint("layer", o.id) }
