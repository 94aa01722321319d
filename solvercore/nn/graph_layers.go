package nn

// Gather returns the listed rows of x, which may repeat.
func (n *Network) Gather(x Value, rows RowInput) Value {
	return n.push(node{cols: n.Cols(x), layer: gather{x, rows}, inputs: []Value{x}, varies: true})
}

type gather struct {
	x    Value
	rows RowInput
}

func (l gather) forward(s *state, out *Tensor) {
	s.Resize(out, len(s.rows[l.rows].Rows), s.values[l.x].Cols)
	s.Gather(*out, s.values[l.x], s.rows[l.rows])
}

func (l gather) backward(s *state, _, dOut Tensor) {
	s.GatherBack(dOut, s.gradient(l.x), s.rows[l.rows])
}

// Aggregate returns, for each target of the edges, the weighted sum of its sources' rows of x.
// With weights of one it is a segment sum, and with weights of 1/degree a mean.
func (n *Network) Aggregate(x Value, edges EdgeInput) Value {
	return n.push(node{cols: n.Cols(x), layer: aggregate{x, edges}, inputs: []Value{x}, varies: true})
}

type aggregate struct {
	x     Value
	edges EdgeInput
}

func (l aggregate) forward(s *state, out *Tensor) {
	s.Resize(out, s.edges[l.edges].Targets(), s.values[l.x].Cols)
	s.Aggregate(*out, s.values[l.x], s.edges[l.edges])
}

func (l aggregate) backward(s *state, _, dOut Tensor) {
	s.AggregateBack(dOut, s.gradient(l.x), s.edges[l.edges])
}

// Messages returns, for each target t of the edges, the sum of ReLU(target[t] + source[s] + w·edge) over its edges,
// each from a source s with weight w. edge is a single row. The three are different values, and depend on trained parameters.
func (n *Network) Messages(target, source, edge Value, edges EdgeInput) Value {
	l := messages{target, source, edge, edges}
	return n.push(node{cols: n.Cols(target), layer: l, inputs: []Value{target, source, edge}, varies: true})
}

type messages struct {
	target, source, edge Value
	edges                EdgeInput
}

func (l messages) terms(s *state) MessageTerms {
	return MessageTerms{Target: s.values[l.target], Source: s.values[l.source], Edge: s.values[l.edge]}
}

func (l messages) forward(s *state, out *Tensor) {
	in := l.terms(s)
	s.Resize(out, in.Target.Rows, in.Target.Cols)
	s.Messages(*out, in, s.edges[l.edges])
}

func (l messages) backward(s *state, _, dOut Tensor) {
	d := MessageTerms{Target: s.gradient(l.target), Source: s.gradient(l.source), Edge: s.gradient(l.edge)}
	s.MessagesBack(dOut, l.terms(s), d, s.edges[l.edges])
}
