//go:build cgo

package cuda

// #include "program.h"
import "C"

import (
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Each kernel checks its shapes, and records an op. How it says that the op touches each buffer must be
// what kernels.cu does, since the schedule rests on that alone.

func mustBe(t nn.Tensor, rows, cols int) {
	if t.Rows != rows || t.Cols != cols {
		panic(fmt.Sprintf("cuda: a %dx%d matrix where %dx%d is needed", t.Rows, t.Cols, rows, cols))
	}
}

// operand checks a tensor's shape, and uses its buffer.
func (q *queue) operand(t nn.Tensor, rows, cols int, how access) C.Address {
	mustBe(t, rows, cols)
	return q.use(t.Buffer, how)
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func (q *queue) Clear(t nn.Tensor) {
	q.record(C.OP_CLEAR, t, C.Op{out: q.use(t.Buffer, writeOwn)})
}

func (q *queue) Mul(c, start, a, b nn.Tensor, act nn.Activation) {
	op := q.product(c, start, a)
	op.b = q.operand(b, a.Cols, c.Cols, readAny)
	op.relu = flag(act == nn.ReLU)
	q.record(C.OP_MUL, c, op)
}

func (q *queue) MulTransposed(c, start, a, b nn.Tensor) {
	op := q.product(c, start, a)
	op.b = q.operand(b, c.Cols, a.Cols, readAny)
	q.record(C.OP_MUL_TRANSPOSED, c, op)
}

func (q *queue) product(c, start, a nn.Tensor) C.Op {
	op := C.Op{out: q.use(c.Buffer, writeOwn), a: q.operand(a, c.Rows, a.Cols, readOwn), depth: C.int(a.Cols)}
	switch start.Rows {
	case 0:
	case c.Rows:
		op.c = q.operand(start, c.Rows, c.Cols, readOwn)
	default:
		op.c, op.bias = q.operand(start, 1, c.Cols, readAny), 1
	}
	return op
}

func (q *queue) AddTransposedMul(c, a, b nn.Tensor) {
	q.record(C.OP_ADD_TRANSPOSED_MUL, b, C.Op{
		out:   q.operand(c, a.Cols, b.Cols, addAny),
		a:     q.operand(a, b.Rows, a.Cols, readOwn),
		b:     q.use(b.Buffer, readOwn),
		depth: C.int(a.Cols),
	})
}

func (q *queue) AddColumnSums(c, b nn.Tensor) {
	q.record(C.OP_ADD_COLUMN_SUMS, b, C.Op{out: q.operand(c, 1, b.Cols, addAny), a: q.use(b.Buffer, readOwn)})
}

// elementwise starts an op that sets each element of out from the same element of a.
func (q *queue) elementwise(out, a nn.Tensor) C.Op {
	return C.Op{out: q.use(out.Buffer, writeOwn), a: q.operand(a, out.Rows, out.Cols, readOwn)}
}

func (q *queue) Add(dst, a, b nn.Tensor, act nn.Activation) {
	op := q.elementwise(dst, a)
	op.b = q.operand(b, dst.Rows, dst.Cols, readOwn)
	op.relu = flag(act == nn.ReLU)
	q.record(C.OP_ADD, dst, op)
}

func (q *queue) Gate(gradient, output nn.Tensor) {
	q.record(C.OP_GATE, gradient, q.elementwise(gradient, output))
}

func (q *queue) AddScaled(dst, factor, src nn.Tensor) {
	op := q.elementwise(dst, src)
	op.b = q.operand(factor, 1, 1, readAny)
	q.record(C.OP_ADD_SCALED, dst, op)
}

func (q *queue) Standardize(dst, src, shift, scale nn.Tensor) {
	op := q.elementwise(dst, src)
	op.b = q.operand(shift, 1, dst.Cols, readAny)
	op.c = q.operand(scale, 1, dst.Cols, readAny)
	q.record(C.OP_STANDARDIZE, dst, op)
}

// indexed starts an op with a row of dst for each index into src.
func (q *queue) indexed(dst, src nn.Tensor, rows nn.Indices) C.Op {
	mustBe(dst, len(rows.Rows), src.Cols)
	return C.Op{index: q.use(rows.Buffer, readAny), depth: C.int(src.Rows)}
}

func (q *queue) Gather(dst, src nn.Tensor, rows nn.Indices) {
	op := q.indexed(dst, src, rows)
	op.out = q.use(dst.Buffer, writeOwn)
	op.a = q.use(src.Buffer, readAny)
	q.record(C.OP_GATHER, dst, op)
}

func (q *queue) GatherBack(dDst, dSrc nn.Tensor, rows nn.Indices) {
	op := q.indexed(dDst, dSrc, rows)
	op.out = q.use(dSrc.Buffer, addAny)
	op.a = q.use(dDst.Buffer, readOwn)
	q.record(C.OP_GATHER_BACK, dDst, op)
}

// overEdges starts an op on a graph that joins the rows of target to those of source.
func (q *queue) overEdges(target, source nn.Tensor, g nn.Graph) C.Op {
	mustBe(target, g.Targets(), source.Cols)
	return C.Op{
		start:  q.use(g.StartBuffer, readAny),
		index:  q.use(g.SourceBuffer, readAny),
		weight: q.use(g.WeightBuffer, readAny),
		edges:  C.int(min(len(g.Source), len(g.Weight))),
		depth:  C.int(source.Rows),
	}
}

func (q *queue) Aggregate(out, source nn.Tensor, g nn.Graph) {
	op := q.overEdges(out, source, g)
	op.out = q.use(out.Buffer, writeOwn)
	op.a = q.use(source.Buffer, readAny)
	q.record(C.OP_AGGREGATE, out, op)
}

func (q *queue) AggregateBack(dOut, dSource nn.Tensor, g nn.Graph) {
	op := q.overEdges(dOut, dSource, g)
	op.out = q.use(dSource.Buffer, addAny)
	op.a = q.use(dOut.Buffer, readOwn)
	q.record(C.OP_AGGREGATE_BACK, dOut, op)
}

func (q *queue) messages(out nn.Tensor, in nn.MessageTerms, g nn.Graph) C.Op {
	op := q.overEdges(out, in.Source, g)
	op.a = q.operand(in.Target, out.Rows, out.Cols, readOwn)
	op.b = q.use(in.Source.Buffer, readAny)
	op.c = q.operand(in.Edge, 1, out.Cols, readAny)
	return op
}

func (q *queue) Messages(out nn.Tensor, in nn.MessageTerms, g nn.Graph) {
	op := q.messages(out, in, g)
	op.out = q.use(out.Buffer, writeOwn)
	q.record(C.OP_MESSAGES, out, op)
}

func (q *queue) MessagesBack(dOut nn.Tensor, in, d nn.MessageTerms, g nn.Graph) {
	if d.Target.Buffer == d.Source.Buffer {
		panic("cuda: the targets and the sources of messages are one value")
	}
	op := q.messages(dOut, in, g)
	op.out = q.use(dOut.Buffer, readOwn)
	op.d_a = q.operand(d.Target, dOut.Rows, dOut.Cols, writeOwn)
	op.d_b = q.operand(d.Source, in.Source.Rows, dOut.Cols, addAny)
	op.d_c = q.operand(d.Edge, 1, dOut.Cols, addAny)
	q.record(C.OP_MESSAGES_BACK, dOut, op)
}
