package nn

import "unsafe"

// Inputs is what a [Runner] and a [Batch] are fed through. An input stays set until it is set again,
// and the caller must not change it meanwhile.
type Inputs interface {
	Set(input Value, m Matrix)
	SetEdges(input EdgeInput, edges *Edges)
	SetRows(input RowInput, rows []int32)
}

// Batch holds a network's inputs on a device. One goroutine may fill a batch while a [Learner] works on another.
type Batch struct {
	uploader Uploader
	values   []Tensor
	edges    []Graph
	rows     []Indices
}

// NewBatch returns an empty batch on the optimizer's device.
func (o *Optimizer) NewBatch() *Batch {
	batch := newBatch(o.weights.network, o.resident.NewUploader())
	return &batch
}

func newBatch(n *Network, uploader Uploader) Batch {
	return Batch{uploader, make([]Tensor, len(n.nodes)), make([]Graph, n.edgeInputs), make([]Indices, n.rowInputs)}
}

// Set supplies an input matrix.
func (b *Batch) Set(input Value, m Matrix) {
	b.values[input] = Tensor{m, upload(b, b.values[input].Buffer, m.Data)}
}

// SetEdges supplies a graph.
func (b *Batch) SetEdges(input EdgeInput, edges *Edges) {
	g := &b.edges[input]
	g.Edges = edges
	g.StartBuffer = upload(b, g.StartBuffer, edges.Start)
	g.SourceBuffer = upload(b, g.SourceBuffer, edges.Source)
	g.WeightBuffer = upload(b, g.WeightBuffer, edges.Weight)
}

// SetRows supplies a list of row numbers.
func (b *Batch) SetRows(input RowInput, rows []int32) {
	b.rows[input] = Indices{rows, upload(b, b.rows[input].Buffer, rows)}
}

// Word is what inputs are made of.
type Word interface{ int32 | float32 }

const wordBytes = 4

func upload[T Word](b *Batch, old Buffer, words []T) Buffer {
	return b.uploader.Upload(old, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), wordBytes*len(words)))
}

// Stage returns room for n words of an input, in memory that reaches the batch's device sooner than Go's own does.
// It is valid until the next call with the same slot, or until the optimizer is closed.
func Stage[T Word](b *Batch, slot, n int) []T {
	bytes := b.uploader.Stage(slot, wordBytes*n)
	if bytes == nil {
		return make([]T, n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}
