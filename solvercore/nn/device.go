package nn

import "errors"

// Device is a processor that networks are trained on. [CPU] is one, and package cuda opens another.
type Device interface {
	// Name is how a status names the device.
	Name() string
	// Hold takes over a vector of weights, of which the first trained elements are the ones that Adam moves.
	Hold(weights []float32, trained int) (Resident, error)
	// Close frees the device, once all that it holds is closed.
	Close()
}

// ErrOutOfMemory means that a batch does not fit the device. It has added nothing to the gradient.
var ErrOutOfMemory = errors.New("the device is out of memory")

// Resident is a network's weights, their gradient and Adam's moments, as a device holds them.
type Resident interface {
	NewQueue() Queue
	NewUploader() Uploader
	// Step takes a step of Adam, and clears the gradient.
	Step(rate float64) error
	// ReadWeights brings the vector that the device was given up to date.
	ReadWeights() error
	// ReadGradient returns the sum of all queues' gradients.
	ReadGradient() ([]float32, error)
	// Release frees the memory of all queues and uploaders, none of which may be at work.
	Release()
	Close()
}

// Queue runs one goroutine's passes through a network. A device may put off the work, and its errors, until Finish.
type Queue interface {
	Kernels
	// Weights and Gradient return the matrix that starts at an offset of the weights' vector, and its gradient.
	Weights(offset, rows, cols int) Tensor
	Gradient(offset, rows, cols int) Tensor
	// OnHost ends the forward pass. It has f read the output and fill the gradient, which starts as zeros and may be empty.
	OnHost(output, gradient Tensor, f func(output, gradient Matrix))
	// Finish ends a pass over the uploader's inputs. By then f has returned, but the device may still be at work.
	Finish(inputs Uploader) error
}

// Uploader takes one batch's inputs to a device.
type Uploader interface {
	// Upload copies data to the device, in place of a buffer that it returned before, or of nil.
	Upload(old Buffer, data []byte) Buffer
	// Stage returns host memory that Upload copies fastest from, or nil. It replaces that of the last call for the slot.
	Stage(slot, bytes int) []byte
}

// Buffer is a device's own handle on some of its memory. The CPU needs none.
type Buffer any

// Tensor is a matrix on a device. Only on the CPU can its Data be used.
type Tensor struct {
	Matrix
	Buffer Buffer
}

// Indices is a list of row numbers on a device.
type Indices struct {
	Rows   []int32
	Buffer Buffer
}

// Graph is a weighted graph on a device.
type Graph struct {
	*Edges
	StartBuffer, SourceBuffer, WeightBuffer Buffer
}

// MessageTerms are the three parts of a message, or their gradients. Edge is a single row.
type MessageTerms struct{ Target, Source, Edge Tensor }

// Kernels is the arithmetic that layers are written in. Package kernel defines each function that it has the name of.
type Kernels interface {
	// Resize gives t a shape, and elements that are undefined.
	Resize(t *Tensor, rows, cols int)
	Clear(t Tensor)

	Mul(c, start, a, b Tensor, act Activation)
	// MulTransposed sets c to start + a·bᵀ.
	MulTransposed(c, start, a, b Tensor)
	AddTransposedMul(c, a, b Tensor)
	AddColumnSums(c, b Tensor)

	Add(dst, a, b Tensor, act Activation)
	Gate(gradient, output Tensor)
	// AddScaled takes its factor from a tensor of one element.
	AddScaled(dst, factor, src Tensor)
	Standardize(dst, src, shift, scale Tensor)

	Gather(dst, src Tensor, rows Indices)
	GatherBack(dDst, dSrc Tensor, rows Indices)
	Aggregate(out, source Tensor, g Graph)
	AggregateBack(dOut, dSource Tensor, g Graph)
	Messages(out Tensor, in MessageTerms, g Graph)
	MessagesBack(dOut Tensor, in, d MessageTerms, g Graph)
}
