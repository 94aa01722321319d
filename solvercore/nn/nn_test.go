package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// example uses every layer, values with several consumers, and a product of two weights.
type example struct {
	Network
	x, out Value
	edges  EdgeInput
	rows   RowInput
}

func newExample(width int) *example {
	e := &example{}
	e.x, e.edges, e.rows = e.Input(3), e.EdgeInput(), e.RowInput()
	x := e.Standardize(e.x, e.Frozen("shift", 1, 3, Filled(0.1)), e.Frozen("scale", 1, 3, Filled(0.7)))
	h := e.Dense("embed", width, ReLU, x)
	h = e.Add(ReLU, h, e.Dense("convolve", width, Linear, e.Aggregate(h, e.edges)))
	folded := e.Affine(Linear, None, Product{e.Trained("a", width, 7, Orthogonal(1)), e.Trained("b", 7, width, Orthogonal(1))})
	source := e.Affine(Linear, None, Product{h, e.Scale(folded, e.Frozen("factor", 1, 1, Filled(0.5)))})
	sums := e.Messages(e.Add(Linear, h, h), source, e.Trained("edge", 1, width, Orthogonal(1)), e.edges)
	e.out = e.Dense("head", 2, Linear, e.Gather(sums, e.rows), e.Gather(x, e.rows))
	return e
}

func (e *example) feed(in Inputs, nodes int) {
	rng := rand.New(rand.NewPCG(uint64(nodes), 2))
	x, edges, rows := NewMatrix(nodes, 3), &Edges{Start: []int32{0}}, []int32{0, 0}
	for i := range x.Data {
		x.Data[i] = float32(rng.NormFloat64())
	}
	for node := range nodes {
		for range 1 + rng.IntN(3) {
			edges.Source, edges.Weight = append(edges.Source, rng.Int32N(int32(nodes))), append(edges.Weight, rng.Float32())
		}
		edges.Start, rows = append(edges.Start, int32(len(edges.Source))), append(rows, int32(node))
	}
	in.Set(e.x, x)
	in.SetEdges(e.edges, edges)
	in.SetRows(e.rows, rows)
}

func distanceFromOne(output, gradient Matrix) (loss float64) {
	for i, value := range output.Data {
		gradient.Data[i] = value - 1
		loss += float64(value-1) * float64(value-1) / 2
	}
	return loss
}

func lossOf(r *Runner) float64 {
	out := r.Run()
	return distanceFromOne(out, NewMatrix(out.Rows, out.Cols))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, width := range []int{5, 64, 83} {
		e := newExample(width)
		w := e.NewWeights(rand.New(rand.NewPCG(1, 1)))
		optimizer := must(NewOptimizer(CPU, w, 0))
		learner, batch, runner := must(optimizer.NewLearner(e.out)), optimizer.NewBatch(), NewRunner(w, e.out)
		// Gradients add up over batches of different shapes.
		batches := []int{9, 1, 14}
		total := func() (sum float64) {
			for _, nodes := range batches {
				e.feed(runner, nodes)
				sum += lossOf(runner)
			}
			return sum
		}
		var learnerLoss float64
		for _, nodes := range batches {
			e.feed(batch, nodes)
			learnerLoss += must(learner.Backprop(batch, distanceFromOne))
		}
		if learnerLoss != total() {
			t.Fatalf("width %d: the learner's loss is %v and the runner's %v", width, learnerLoss, total())
		}
		for _, p := range e.Parameters() {
			if !p.Trained {
				continue
			}
			gradient, start := must(optimizer.Gradients())[p.Name], slices.Clone(w.Get(p.Value).Data)
			var norm float64
			for _, g := range gradient {
				norm = math.Hypot(norm, float64(g))
			}
			moved := func(distance float64) float64 {
				values := slices.Clone(start)
				for i, g := range gradient {
					values[i] += float32(distance / norm * float64(g))
				}
				w.Set(p.Value, values)
				defer w.Set(p.Value, start)
				return total()
			}
			const h = 1e-3
			if slope := (moved(h) - moved(-h)) / (2 * h); !(math.Abs(slope-norm) < 0.01*norm) {
				t.Errorf("width %d, %s: the gradient's norm is %v but the slope along it is %v", width, p.Name, norm, slope)
			}
		}
	}
}

func TestAdamFollowsItsFormula(t *testing.T) {
	e := newExample(8)
	w := e.NewWeights(rand.New(rand.NewPCG(2, 1)))
	rate := 0.01
	adam, want := must(NewOptimizer(CPU, w, rate)), slices.Clone(w.data)
	learners, batch := []*Learner{must(adam.NewLearner(e.out)), must(adam.NewLearner(e.out))}, adam.NewBatch()
	gradientOf := func(l *Learner) []float32 { return l.state.Queue.(*cpuQueue).gradient.Data }
	m, v := make([]float64, w.trained), make([]float64, w.trained)
	for step := 1.0; step <= 6; step++ {
		for i, l := range learners {
			e.feed(batch, 4+i)
			must(l.Backprop(batch, distanceFromOne))
		}
		rate /= 2
		adam.SetRate(rate)
		for i := range m {
			g := float64(gradientOf(learners[0])[i] + gradientOf(learners[1])[i])
			m[i], v[i] = 0.9*m[i]+0.1*g, 0.999*v[i]+0.001*g*g
			want[i] -= float32(rate * m[i] / (1 - math.Pow(0.9, step)) / (math.Sqrt(v[i]/(1-math.Pow(0.999, step))) + 1e-8))
		}
		if err := adam.Step(); err != nil {
			t.Fatal(err)
		}
	}
	for i := range want {
		if !(math.Abs(float64(w.data[i]-want[i])) < 1e-5) {
			t.Fatalf("weight %d is %v, want %v", i, w.data[i], want[i])
		}
	}
}

func TestRunnerDoesNotAllocate(t *testing.T) {
	e := newExample(64)
	runner := NewRunner(e.NewWeights(rand.New(rand.NewPCG(3, 1))), e.out)
	e.feed(runner, 50)
	if allocations := testing.AllocsPerRun(5, func() { runner.Run() }); allocations != 0 {
		t.Errorf("%v allocations per run", allocations)
	}
}

func TestOrthogonal(t *testing.T) {
	m := NewMatrix(4, 9)
	Orthogonal(2)(m, rand.New(rand.NewPCG(4, 1)))
	for i := range m.Rows {
		for j := range m.Rows {
			var dot, want float64
			for c := range m.Cols {
				dot += float64(m.Row(i)[c] * m.Row(j)[c])
			}
			if i == j {
				want = 4
			}
			if math.Abs(dot-want) > 1e-5 {
				t.Errorf("rows %d and %d have the product %v, want %v", i, j, dot, want)
			}
		}
	}
}
