package nn

import "slices"

// Runner computes a network's outputs on one goroutine. It allocates only when an input outgrows all before it.
type Runner struct {
	Batch
	state   state
	outputs []Value
	folds   []Value // layers that depend on the weights alone
	folded  int     // the version of the weights that they were computed from
	steps   []step
	buffers []Tensor
}

// step computes a value in a buffer that no value still needed lies in.
type step struct {
	value  Value
	buffer int
}

// NewRunner prepares to compute the outputs, and nothing that they do not need. It follows changes to w.
func NewRunner(w *Weights, outputs ...Value) *Runner {
	r := &Runner{Batch: newBatch(w.network, inPlace{}), state: newState(w, &cpuQueue{weights: w.data}), outputs: outputs, folded: -1}
	needed := w.network.ancestors(outputs...)
	lastUse := make([]int, len(w.network.nodes))
	for v, n := range w.network.nodes {
		for _, input := range n.inputs {
			if needed[v] {
				lastUse[input] = v
			}
		}
	}
	var free []int
	held := map[Value]int{}
	for v, n := range w.network.nodes {
		if !needed[v] || n.layer == nil {
			continue
		}
		if !n.varies {
			r.folds = append(r.folds, Value(v))
			continue
		}
		if len(free) == 0 {
			free, r.buffers = append(free, len(r.buffers)), append(r.buffers, Tensor{})
		}
		held[Value(v)], free = free[len(free)-1], free[:len(free)-1]
		r.steps = append(r.steps, step{Value(v), held[Value(v)]})
		for _, input := range n.inputs {
			if buffer, ok := held[input]; ok && lastUse[input] == v && !slices.Contains(outputs, input) {
				free = append(free, buffer)
				delete(held, input)
			}
		}
	}
	return r
}

// Run computes the outputs and returns the first, which is valid until the next Run.
func (r *Runner) Run() Matrix {
	s := &r.state
	s.use(&r.Batch)
	if r.folded != s.weights.version {
		for _, v := range r.folds {
			s.forward(v)
		}
		r.folded = s.weights.version
	}
	for _, step := range r.steps {
		s.values[step.value] = r.buffers[step.buffer]
		s.forward(step.value)
		r.buffers[step.buffer] = s.values[step.value]
	}
	return r.Output(0)
}

// Output returns the i-th output of the last [Runner.Run].
func (r *Runner) Output(i int) Matrix { return r.state.values[r.outputs[i]].Matrix }
