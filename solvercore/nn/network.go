// Package nn describes small neural networks once, and runs them for inference or for training.
//
// A [Network] is a list of layers over matrices whose widths are fixed and whose row counts may change with every
// call. A [Runner] calls the layers' kernels directly and allocates nothing once its buffers have grown. A [Learner]
// also calls each layer's hand-written derivative, in an order that Gorgonia works out.
//
// Layers are written in [Kernels], which each [Device] implements. An [Optimizer] keeps the weights on its device, and
// applies Adam there: Gorgonia's on the CPU. Inference is always on the CPU.
//
// Parameters are values like any other, so a layer may take one as its input. That folds two linear layers into
// one product of their weights, which a Runner computes once.
//
// Mismatched shapes panic.
package nn

import (
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/nn/kernel"
)

type (
	// Matrix is a dense matrix stored row by row.
	Matrix = kernel.Matrix
	// Edges is a weighted graph grouped by target.
	Edges = kernel.Edges
	// Activation is applied to each element of a layer's result.
	Activation = kernel.Activation
)

// The activations.
const (
	Linear = kernel.Linear
	ReLU   = kernel.ReLU
)

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return kernel.NewMatrix(rows, cols) }

// Value names a matrix of a [Network]: an input, a parameter or a layer's result.
type Value int

// None stands for a missing bias.
const None Value = -1

// EdgeInput names a graph that is supplied with each call.
type EdgeInput int

// RowInput names a list of row numbers that is supplied with each call.
type RowInput int

// Network is the description of a network. The zero value is empty. Once it is described, goroutines may share it.
type Network struct {
	nodes                 []node // each after its inputs
	parameters            []Parameter
	inputs                []Value
	edgeInputs, rowInputs int
}

type node struct {
	cols    int
	layer   layer // nil for inputs and parameters
	inputs  []Value
	varies  bool // it depends on an input, not on parameters alone
	trained bool // it depends on a parameter that training changes
}

// Parameter is a named matrix that [Weights] hold.
type Parameter struct {
	Name       string
	Value      Value
	Rows, Cols int
	Trained    bool
	fill       Initializer
}

// Parameters lists the trained and the frozen parameters in the order they were described.
func (n *Network) Parameters() []Parameter { return n.parameters }

// Cols returns the width of v.
func (n *Network) Cols(v Value) int { return n.nodes[v].cols }

// Input adds a matrix that is supplied with each call.
func (n *Network) Input(cols int) Value {
	v := n.push(node{cols: cols, varies: true})
	n.inputs = append(n.inputs, v)
	return v
}

// EdgeInput adds a graph that is supplied with each call.
func (n *Network) EdgeInput() EdgeInput {
	n.edgeInputs++
	return EdgeInput(n.edgeInputs - 1)
}

// RowInput adds a list of row numbers that is supplied with each call.
func (n *Network) RowInput() RowInput {
	n.rowInputs++
	return RowInput(n.rowInputs - 1)
}

// Trained adds a parameter that training changes.
func (n *Network) Trained(name string, rows, cols int, fill Initializer) Value {
	return n.parameter(Parameter{Name: name, Rows: rows, Cols: cols, Trained: true, fill: fill})
}

// Frozen adds a parameter that only [Weights.Set] changes.
func (n *Network) Frozen(name string, rows, cols int, fill Initializer) Value {
	return n.parameter(Parameter{Name: name, Rows: rows, Cols: cols, fill: fill})
}

func (n *Network) parameter(p Parameter) Value {
	for _, other := range n.parameters {
		if other.Name == p.Name {
			panic(fmt.Sprintf("nn: two parameters are named %q", p.Name))
		}
	}
	p.Value = n.push(node{cols: p.Cols, trained: p.Trained})
	n.parameters = append(n.parameters, p)
	return p.Value
}

func (n *Network) push(added node) Value {
	for _, input := range added.inputs {
		added.varies = added.varies || n.nodes[input].varies
		added.trained = added.trained || n.nodes[input].trained
	}
	n.nodes = append(n.nodes, added)
	return Value(len(n.nodes) - 1)
}

// ancestors marks the outputs and everything that they are computed from.
func (n *Network) ancestors(outputs ...Value) []bool {
	needed := make([]bool, len(n.nodes))
	for _, output := range outputs {
		needed[output] = true
	}
	for v := len(n.nodes) - 1; v >= 0; v-- {
		for _, input := range n.nodes[v].inputs {
			needed[input] = needed[input] || needed[v]
		}
	}
	return needed
}
