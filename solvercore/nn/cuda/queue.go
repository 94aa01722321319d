//go:build cgo

package cuda

// #include "shim.h"
import "C"

import (
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// queue records a pass. OnHost launches the forward half, which then runs while the backward half is recorded.
// So Finish knows that the whole pass fits in memory before it adds anything to the gradient.
type queue struct {
	device   *device
	resident *resident

	// The n-th tensor of each pass gets the n-th buffer. None is used twice in a pass, since that would
	// make ops wait for each other that need not.
	buffers []*buffer
	taken   int

	ops      []C.Op
	schedule schedule
	err      error // the pass's first

	output, gradient         nn.Tensor
	onHost                   func(output, gradient nn.Matrix)
	hostOutput, hostGradient pinned
}

var _ nn.Queue = (*queue)(nil)

func (q *queue) Weights(offset, rows, cols int) nn.Tensor {
	return view(&q.resident.weights, offset, rows, cols)
}

func (q *queue) Gradient(offset, rows, cols int) nn.Tensor {
	return view(&q.resident.gradient, offset, rows, cols)
}

func view(vector *buffer, offset, rows, cols int) nn.Tensor {
	part := &buffer{address: vector.address + C.Address(floatBytes*offset), bytes: floatBytes * rows * cols}
	return nn.Tensor{Matrix: nn.Matrix{Rows: rows, Cols: cols}, Buffer: part}
}

func (q *queue) Resize(t *nn.Tensor, rows, cols int) {
	if q.taken == len(q.buffers) {
		q.buffers = append(q.buffers, &buffer{})
	}
	b := q.buffers[q.taken]
	q.taken++
	if q.err == nil {
		q.err = q.device.reserve(b, floatBytes*rows*cols)
	}
	*t = nn.Tensor{Matrix: nn.Matrix{Rows: rows, Cols: cols}, Buffer: b}
}

// use notes how the op that is being recorded touches a buffer, and returns the buffer's address.
func (q *queue) use(handle nn.Buffer, how access) C.Address {
	b := handle.(*buffer)
	if q.err == nil {
		q.err = b.err
	}
	q.schedule.touch(b, how)
	return b.address
}

// record adds an op that works on the rows of over.
func (q *queue) record(kind C.int, over nn.Tensor, op C.Op) {
	op.kind, op.rows, op.cols = kind, C.int(over.Rows), C.int(over.Cols)
	q.ops = append(q.ops, op)
	q.schedule.add((over.Rows + C.TILE - 1) / C.TILE)
}

// flush launches the recorded ops, unless the pass has failed.
func (q *queue) flush() {
	var program C.Program
	for _, launch := range q.schedule.launches(C.MAX_OPS) {
		for i, placed := range launch.ops {
			program.ops[i] = q.ops[placed.op]
			program.ops[i].first_block = C.int(placed.firstBlock)
		}
		program.count = C.int(len(launch.ops))
		if q.err == nil {
			q.err = q.device.launch(q.device.program, launch.blocks, unsafe.Pointer(&program))
		}
	}
	q.ops = q.ops[:0]
	q.schedule.reset()
}

func (q *queue) OnHost(output, gradient nn.Tensor, f func(output, gradient nn.Matrix)) {
	q.flush()
	q.output, q.gradient, q.onHost = output, gradient, f
}

func (q *queue) Finish(inputs nn.Uploader) error {
	if q.err == nil {
		q.err = q.visitHost()
	}
	q.flush()
	if err := inputs.(*uploader).markUsed(); q.err == nil {
		q.err = err
	}
	err := q.err
	q.err, q.taken = nil, 0
	return err
}

func (q *queue) visitHost() error {
	d := q.device
	output, gradient := q.output.Matrix, q.gradient.Matrix
	output.Data = floatsOf(q.hostOutput.resize(d, floatBytes*output.Rows*output.Cols))
	gradient.Data = floatsOf(q.hostGradient.resize(d, floatBytes*gradient.Rows*gradient.Cols))
	clear(gradient.Data)
	if err := d.copyOut(bytesOf(output.Data), q.output.Buffer.(*buffer)); err != nil {
		return err
	}
	q.onHost(output, gradient)
	if q.gradient.Buffer == nil {
		return nil
	}
	return d.copyIn(d.compute, q.gradient.Buffer.(*buffer), bytesOf(gradient.Data))
}

func (q *queue) release() {
	for _, b := range q.buffers {
		q.device.release(b)
	}
}

func (q *queue) close() {
	q.release()
	q.hostOutput.release(q.device)
	q.hostGradient.release(q.device)
}
