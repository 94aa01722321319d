package nn

import (
	"math"
	"strings"
)

// layer is one coarse operation.
type layer interface {
	// forward resizes and fills out.
	forward(s *state, out *Tensor)
	// backward adds to the gradients of the inputs that need one. It may overwrite dOut.
	backward(s *state, out, dOut Tensor)
}

// Product is the term X·W of [Network.Affine].
type Product struct{ X, W Value }

// Dense returns act([x₁ x₂ ...]·W + b) with new parameters: W is orthogonal and b is zero at first.
// The inputs are joined side by side without being copied.
func (n *Network) Dense(name string, cols int, act Activation, xs ...Value) Value {
	terms := make([]Product, len(xs))
	for i, x := range xs {
		// A second input's weights are name.weight+, and so on.
		terms[i] = Product{x, n.Trained(name+".weight"+strings.Repeat("+", i), n.Cols(x), cols, Orthogonal(1/math.Sqrt(float64(len(xs)))))}
	}
	return n.Affine(act, n.Trained(name+".bias", 1, cols, Filled(0)), terms...)
}

// Affine returns act(bias + X₁·W₁ + X₂·W₂ + ...). The bias is one row, or [None].
func (n *Network) Affine(act Activation, bias Value, terms ...Product) Value {
	var inputs []Value
	if bias != None {
		inputs = append(inputs, bias)
	}
	for _, term := range terms {
		inputs = append(inputs, term.X, term.W)
	}
	return n.push(node{cols: n.Cols(terms[0].W), layer: affine{act, bias, terms}, inputs: inputs})
}

type affine struct {
	act   Activation
	bias  Value
	terms []Product
}

func (l affine) forward(s *state, out *Tensor) {
	s.Resize(out, s.values[l.terms[0].X].Rows, s.values[l.terms[0].W].Cols)
	var start Tensor
	if l.bias != None {
		start = s.values[l.bias]
	}
	for i, term := range l.terms {
		s.Mul(*out, start, s.values[term.X], s.values[term.W], l.act && i == len(l.terms)-1)
		start = *out
	}
}

func (l affine) backward(s *state, out, dOut Tensor) {
	if l.act == ReLU {
		s.Gate(dOut, out)
	}
	if l.bias != None && s.needsGradient(l.bias) {
		s.AddColumnSums(s.gradient(l.bias), dOut)
	}
	for _, term := range l.terms {
		if s.needsGradient(term.W) {
			s.AddTransposedMul(s.gradient(term.W), s.values[term.X], dOut)
		}
		if s.needsGradient(term.X) {
			dX, soFar := s.openGradient(term.X)
			s.MulTransposed(dX, soFar, dOut, s.values[term.W])
		}
	}
}

// Add returns act(a + b) for two matrices of one shape.
func (n *Network) Add(act Activation, a, b Value) Value {
	return n.push(node{cols: n.Cols(a), layer: add{act, a, b}, inputs: []Value{a, b}})
}

type add struct {
	act  Activation
	a, b Value
}

func (l add) forward(s *state, out *Tensor) {
	a := s.values[l.a]
	s.Resize(out, a.Rows, a.Cols)
	s.Add(*out, a, s.values[l.b], l.act)
}

func (l add) backward(s *state, out, dOut Tensor) {
	if l.act == ReLU {
		s.Gate(dOut, out)
	}
	for _, v := range [...]Value{l.a, l.b} {
		if s.needsGradient(v) {
			gradient := s.gradient(v)
			s.Add(gradient, gradient, dOut, Linear)
		}
	}
}

// Scale returns factor·x. The factor is a single number that is not trained.
func (n *Network) Scale(x, factor Value) Value {
	n.mustBeUntrained(factor)
	return n.push(node{cols: n.Cols(x), layer: scale{x, factor}, inputs: []Value{x, factor}})
}

type scale struct{ x, factor Value }

func (l scale) forward(s *state, out *Tensor) {
	x := s.values[l.x]
	s.Resize(out, x.Rows, x.Cols)
	s.Clear(*out)
	s.AddScaled(*out, s.values[l.factor], x)
}

func (l scale) backward(s *state, _, dOut Tensor) {
	s.AddScaled(s.gradient(l.x), s.values[l.factor], dOut)
}

// Standardize returns (x + shift)·scale, column by column. None of the three is trained.
func (n *Network) Standardize(x, shift, scale Value) Value {
	n.mustBeUntrained(x, shift, scale)
	return n.push(node{cols: n.Cols(x), layer: standardize{x, shift, scale}, inputs: []Value{x, shift, scale}})
}

type standardize struct{ x, shift, scale Value }

func (l standardize) forward(s *state, out *Tensor) {
	x := s.values[l.x]
	s.Resize(out, x.Rows, x.Cols)
	s.Standardize(*out, x, s.values[l.shift], s.values[l.scale])
}

func (standardize) backward(*state, Tensor, Tensor) {}

func (n *Network) mustBeUntrained(values ...Value) {
	for _, v := range values {
		if n.nodes[v].trained {
			panic("nn: the layer has no gradient for a trained input")
		}
	}
}
