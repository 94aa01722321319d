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

// Learner computes gradients on one goroutine. Several learners may share one [Optimizer].
//
// Gorgonia fixes shapes when it builds a graph, and building one costs more than running a small batch. So the
// graph is built once, with a scalar standing for each matrix. Gorgonia orders its backward pass, and
// each op applies a layer's own derivative to the real matrices in the learner's buffers.
type Learner struct {
	state   state
	output  Value
	layers  []Value // those that the output needs, in order
	machine gorgonia.VM
	ops     int

	onHost func(output, gradient Matrix)
}

// NewLearner prepares to differentiate a loss of output with respect to the trained parameters.
func (o *Optimizer) NewLearner(output Value) (*Learner, error) {
	w := o.weights
	l := &Learner{state: newState(w, o.resident.NewQueue()), output: output}
	s := &l.state
	s.gradients, s.opened = make([]Tensor, len(s.nodes)), make([]bool, len(s.nodes))
	for _, p := range w.network.parameters {
		if p.Trained {
			s.gradients[p.Value], s.opened[p.Value] = s.Gradient(w.offsets[p.Value], p.Rows, p.Cols), true
		}
	}
	graph, err := l.differentiate()
	if err != nil {
		return nil, fmt.Errorf("differentiating the network: %w", err)
	}
	l.machine = gorgonia.NewTapeMachine(graph)
	return l, nil
}

func (l *Learner) differentiate() (*gorgonia.ExprGraph, error) {
	s, output := &l.state, l.output
	graph := gorgonia.NewGraph()
	symbols := make(gorgonia.Nodes, len(s.nodes))
	var trained gorgonia.Nodes
	for i, needed := range s.weights.network.ancestors(output) {
		v, n := Value(i), s.nodes[i]
		switch {
		case !needed:
		case n.layer == nil:
			symbols[v] = gorgonia.NewScalar(graph, gorgonia.Float32, gorgonia.WithName(fmt.Sprint("value", v)), gorgonia.WithValue(float32(0)))
			if n.trained {
				trained = append(trained, symbols[v])
			}
		default:
			l.layers = append(l.layers, v)
			layerOp := l.newOp(func() { s.forward(v) }, func() { s.backward(v) })
			var inputs gorgonia.Nodes
			for _, input := range n.inputs {
				inputs, layerOp.trained = append(inputs, symbols[input]), append(layerOp.trained, s.needsGradient(input))
			}
			var err error
			if symbols[v], err = gorgonia.ApplyOp(layerOp, inputs...); err != nil {
				return nil, err
			}
		}
	}
	// A Loss gives its gradient along with its value, which leaves nothing for the way back.
	lossOp := l.newOp(func() {
		gradient, _ := s.openGradient(output)
		s.OnHost(s.values[output], gradient, l.onHost)
	}, func() {})
	lossOp.trained = []bool{true}
	cost, err := gorgonia.ApplyOp(lossOp, symbols[output])
	if err != nil {
		return nil, err
	}
	one := gorgonia.NewScalar(graph, gorgonia.Float32, gorgonia.WithName("seed"), gorgonia.WithValue(float32(1)))
	_, err = gorgonia.Backpropagate(gorgonia.Nodes{cost}, gorgonia.Nodes{one}, trained)
	return graph, err
}

// Backprop runs the network on a batch, returns the loss, and adds its gradient to the optimizer's.
func (l *Learner) Backprop(b *Batch, loss Loss) (float64, error) {
	var value float64
	l.onHost = func(output, gradient Matrix) { value = loss(output, gradient) }
	l.state.use(b)
	defer l.machine.Reset()
	if err := l.machine.RunAll(); err != nil {
		return 0, err
	}
	err := l.state.Finish(b.uploader)
	return value, err
}

// Forward runs the network on a batch. The output is valid until the learner's next call.
func (l *Learner) Forward(b *Batch) (Matrix, error) {
	s := &l.state
	s.use(b)
	for _, v := range l.layers {
		s.forward(v)
	}
	var result Matrix
	s.OnHost(s.values[l.output], Tensor{}, func(output, _ Matrix) { result = output })
	err := s.Finish(b.uploader)
	return result, err
}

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
