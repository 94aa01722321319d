package nn

// state is the memory that layers work in, and the kernels that they work with.
type state struct {
	Queue
	weights *Weights
	nodes   []node
	values  []Tensor
	edges   []Graph
	rows    []Indices

	// Only a Learner uses these.
	gradients []Tensor
	opened    []bool   // whether the gradient has had its first term
	spare     []Tensor // a stack, so that the next buffer taken is the one most likely to be in cache
}

func newState(w *Weights, queue Queue) state {
	n := w.network
	s := state{Queue: queue, weights: w, nodes: n.nodes, values: make([]Tensor, len(n.nodes))}
	for _, p := range n.parameters {
		s.values[p.Value] = queue.Weights(w.offsets[p.Value], p.Rows, p.Cols)
	}
	return s
}

// use makes b's inputs those of the next pass.
func (s *state) use(b *Batch) {
	for _, v := range s.weights.network.inputs {
		s.values[v] = b.values[v]
	}
	s.edges, s.rows = b.edges, b.rows
}

func (s *state) forward(v Value) { s.nodes[v].layer.forward(s, &s.values[v]) }

func (s *state) take() Tensor {
	if len(s.spare) == 0 {
		return Tensor{}
	}
	t := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return t
}

func (s *state) needsGradient(v Value) bool { return s.nodes[v].trained }

// openGradient returns v's gradient, and the sum of its terms so far: the same tensor, or an empty one
// if the caller brings the first term and must overwrite it.
func (s *state) openGradient(v Value) (gradient, soFar Tensor) {
	if s.opened[v] {
		return s.gradients[v], s.gradients[v]
	}
	s.gradients[v], s.opened[v] = s.take(), true
	s.Resize(&s.gradients[v], s.values[v].Rows, s.values[v].Cols)
	return s.gradients[v], Tensor{}
}

// gradient returns v's gradient, ready to be added to.
func (s *state) gradient(v Value) Tensor {
	first := !s.opened[v]
	gradient, _ := s.openGradient(v)
	if first {
		s.Clear(gradient)
	}
	return gradient
}

func (s *state) backward(v Value) {
	s.nodes[v].layer.backward(s, s.values[v], s.gradients[v])
	s.spare, s.opened[v] = append(s.spare, s.gradients[v]), false
}
