// Package kernel is the float32 arithmetic beneath package nn. It is the CPU's, and the reference for other devices.
//
// Each function checks its shapes, gives whole panels of columns to the best instruction set that the processor
// has, and finishes the remaining columns in portable Go. Mismatched shapes and indices out of range panic.
package kernel

import (
	"fmt"
	"math"
	"slices"
)

//go:generate go run ./gen -out simd_amd64.s -stubs simd_amd64.go -pkg kernel

// Matrix is a dense matrix stored row by row, so len(Data) is Rows*Cols.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{rows, cols, make([]float32, rows*cols)} }

// Row returns row i, sharing its storage.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Resize sets the shape, keeping the storage if it is large enough. It does not clear the elements.
func (m *Matrix) Resize(rows, cols int) {
	size := rows * cols
	if size > cap(m.Data) {
		// The headroom keeps a slowly growing input from allocating each time, and the rounding aligns to cache lines.
		m.Data = make([]float32, size, (size+size/4+255)&^255)
	}
	m.Rows, m.Cols, m.Data = rows, cols, m.Data[:size]
}

func (m Matrix) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || len(m.Data) != rows*cols {
		panic(fmt.Sprintf("kernel: a %dx%d matrix of %d elements where %dx%d is needed", m.Rows, m.Cols, len(m.Data), rows, cols))
	}
}

// Activation is applied to each element of a result.
type Activation bool

// The activations.
const (
	Linear Activation = false
	ReLU   Activation = true
)

// floor is the least value that the activation lets through.
func (a Activation) floor() float32 {
	if a == ReLU {
		return 0
	}
	return float32(math.Inf(-1))
}

// Edges is a weighted graph grouped by target: target t has the edges from Start[t] up to Start[t+1].
type Edges struct {
	Start  []int32 // one more than there are targets
	Source []int32
	Weight []float32
}

// Targets returns the number of target nodes.
func (e *Edges) Targets() int { return len(e.Start) - 1 }

// mustJoin checks every index, as the assembly does not.
func (e *Edges) mustJoin(targets, sources int) {
	var highest uint32
	for _, source := range e.Source {
		highest = max(highest, uint32(source))
	}
	if e.Targets() != targets || e.Start[0] != 0 || int(e.Start[targets]) != len(e.Source) || !slices.IsSorted(e.Start) ||
		len(e.Weight) != len(e.Source) || (len(e.Source) > 0 && int(highest) >= sources) {
		panic(fmt.Sprintf("kernel: the edges do not join %d targets to %d sources", targets, sources))
	}
}

// instructionSet is one family of assembly routines. gen/ states what each computes. Strides count bytes.
type instructionSet struct {
	name  string
	lanes int // floats in a vector

	gemmWide, gemmMasked func(c, start, a, b *float32, m, k, cStride, startStride, aStride, aStep int, floor float32, mask *int32)
	add                  func(dst, a, b *float32, n int, floor float32)
	gate                 func(gradient, output *float32, n int)
	aggregate, scatter   func(target, source *float32, start, from *int32, weight *float32, targets, stride int)
	messages             func(out, target, source, edge *float32, start, from *int32, weight *float32, targets, stride int)
	messagesBack         func(dOut, target, source, edge, dTarget, dSource, dEdge *float32, start, from *int32, weight *float32, targets, stride int)

	// The columns that one call handles.
	gemmPanel, aggregatePanel, messagesPanel, messagesBackPanel int
}

const floatBytes = 4

// simd is the instruction set in use. It is nil where only portable Go runs.
var simd = append(supported(), nil)[0]

// InstructionSet names the kernels in use.
func InstructionSet() string {
	if simd == nil {
		return "portable"
	}
	return simd.name
}
