package nn

import (
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/espalier-ops/espalier/solvercore/nn/kernel"
)

// CPU runs package kernel's functions at once, on the weights and inputs where they lie.
var CPU Device = cpu{}

type cpu struct{}

func (cpu) Name() string { return "cpu" }
func (cpu) Close()       {}

func (cpu) Hold(weights []float32, trained int) (Resident, error) {
	sum := NewMatrix(1, trained)
	vector := valueGrad{
		value:    tensor.New(tensor.WithBacking(weights[:trained:trained])),
		gradient: tensor.New(tensor.WithBacking(sum.Data)),
	}
	return &cpuResident{weights: weights, sum: sum, adam: gorgonia.NewAdamSolver(), model: []gorgonia.ValueGrad{vector}}, nil
}

// cpuResident applies Gorgonia's Adam to all the trained parameters as one vector.
type cpuResident struct {
	weights []float32
	queues  []*cpuQueue
	sum     Matrix
	adam    *gorgonia.AdamSolver
	model   []gorgonia.ValueGrad
}

type valueGrad struct{ value, gradient *tensor.Dense }

func (v valueGrad) Value() gorgonia.Value         { return v.value }
func (v valueGrad) Grad() (gorgonia.Value, error) { return v.gradient, nil }

func (r *cpuResident) NewQueue() Queue {
	q := &cpuQueue{weights: r.weights, gradient: NewMatrix(1, r.sum.Cols)}
	r.queues = append(r.queues, q)
	return q
}

// collect moves the queues' gradients into the sum.
func (r *cpuResident) collect() {
	for _, q := range r.queues {
		kernel.Add(r.sum, r.sum, q.gradient, Linear)
		clear(q.gradient.Data)
	}
}

func (r *cpuResident) Step(rate float64) error {
	r.collect()
	gorgonia.WithLearnRate(rate)(r.adam)
	return r.adam.Step(r.model) // which clears the sum
}

func (r *cpuResident) ReadGradient() ([]float32, error) {
	r.collect()
	return slices.Clone(r.sum.Data), nil
}

func (*cpuResident) NewUploader() Uploader { return inPlace{} }
func (*cpuResident) ReadWeights() error    { return nil }
func (*cpuResident) Release()              {}
func (*cpuResident) Close()                {}

// inPlace leaves inputs where they are.
type inPlace struct{}

func (inPlace) Upload(Buffer, []byte) Buffer { return nil }
func (inPlace) Stage(int, int) []byte        { return nil }

// cpuQueue has a gradient of its own, so that goroutines need no lock.
type cpuQueue struct {
	weights    []float32
	gradient   Matrix
	transposed Matrix
}

func tensorAt(vector []float32, offset, rows, cols int) Tensor {
	return Tensor{Matrix: Matrix{Rows: rows, Cols: cols, Data: vector[offset:][:rows*cols]}}
}

func (q *cpuQueue) Weights(offset, rows, cols int) Tensor {
	return tensorAt(q.weights, offset, rows, cols)
}

func (q *cpuQueue) Gradient(offset, rows, cols int) Tensor {
	return tensorAt(q.gradient.Data, offset, rows, cols)
}

func (*cpuQueue) OnHost(output, gradient Tensor, f func(output, gradient Matrix)) {
	clear(gradient.Data)
	f(output.Matrix, gradient.Matrix)
}

func (*cpuQueue) Finish(Uploader) error            { return nil }
func (*cpuQueue) Resize(t *Tensor, rows, cols int) { t.Resize(rows, cols) }
func (*cpuQueue) Clear(t Tensor)                   { clear(t.Data) }

func (*cpuQueue) Mul(c, start, a, b Tensor, act Activation) {
	kernel.Mul(c.Matrix, start.Matrix, a.Matrix, b.Matrix, act)
}

func (q *cpuQueue) MulTransposed(c, start, a, b Tensor) {
	q.transposed.Resize(b.Cols, b.Rows)
	kernel.Transpose(q.transposed, b.Matrix)
	kernel.Mul(c.Matrix, start.Matrix, a.Matrix, q.transposed, Linear)
}

func (*cpuQueue) AddTransposedMul(c, a, b Tensor) {
	kernel.AddTransposedMul(c.Matrix, a.Matrix, b.Matrix)
}

func (*cpuQueue) AddColumnSums(c, b Tensor) { kernel.AddColumnSums(c.Matrix, b.Matrix) }

func (*cpuQueue) Add(dst, a, b Tensor, act Activation) {
	kernel.Add(dst.Matrix, a.Matrix, b.Matrix, act)
}

func (*cpuQueue) Gate(gradient, output Tensor) { kernel.Gate(gradient.Matrix, output.Matrix) }

func (*cpuQueue) AddScaled(dst, factor, src Tensor) {
	kernel.AddScaled(dst.Matrix, factor.Data[0], src.Matrix)
}

func (*cpuQueue) Standardize(dst, src, shift, scale Tensor) {
	kernel.Standardize(dst.Matrix, src.Matrix, shift.Matrix, scale.Matrix)
}

func (*cpuQueue) Gather(dst, src Tensor, rows Indices) {
	kernel.Gather(dst.Matrix, src.Matrix, rows.Rows)
}

func (*cpuQueue) GatherBack(dDst, dSrc Tensor, rows Indices) {
	kernel.GatherBack(dDst.Matrix, dSrc.Matrix, rows.Rows)
}

func (*cpuQueue) Aggregate(out, source Tensor, g Graph) {
	kernel.Aggregate(out.Matrix, source.Matrix, g.Edges)
}

func (*cpuQueue) AggregateBack(dOut, dSource Tensor, g Graph) {
	kernel.AggregateBack(dOut.Matrix, dSource.Matrix, g.Edges)
}

func (*cpuQueue) Messages(out Tensor, in MessageTerms, g Graph) {
	kernel.Messages(out.Matrix, in.onCPU(), g.Edges)
}

func (*cpuQueue) MessagesBack(dOut Tensor, in, d MessageTerms, g Graph) {
	kernel.MessagesBack(dOut.Matrix, in.onCPU(), d.onCPU(), g.Edges)
}

func (m MessageTerms) onCPU() kernel.MessageTerms {
	return kernel.MessageTerms{Target: m.Target.Matrix, Source: m.Source.Matrix, Edge: m.Edge.Matrix}
}
