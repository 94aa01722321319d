package gcnn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
)

func draw(seed uint64, count, candidates int) (*gcnn.Incidence, gcnntest.Samples) {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := gcnntest.Incidence(rng, 16, 12, 3)
	samples := make(gcnntest.Samples, count)
	for i := range samples {
		samples[i] = gcnntest.NewSample(rng, m, candidates)
	}
	return m, samples
}

// fitted returns weights in which no bias is zero and no scale is one.
func fitted(t *testing.T, samples gcnn.Samples) *nn.Weights {
	w, rng := gcnn.NewWeights(1), rand.New(rand.NewPCG(2, 0))
	for _, p := range gcnn.Parameters() {
		if p.Trained && p.Rows == 1 {
			values := make([]float32, p.Cols)
			for i := range values {
				values[i] = float32(rng.NormFloat64()) / 5
			}
			w.Set(p.Value, values)
		}
	}
	if err := gcnn.FitPreNorm(t.Context(), w, samples); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestScoresEqualThePublishedNetworks(t *testing.T) {
	m, samples := draw(1, 10, 4)
	w := fitted(t, samples)
	scorer, r := gcnn.NewScorer(w), newReference(w)
	for _, s := range samples {
		got, want := scorer.Scores(&s.Graph), r.scores(m, s)
		if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-5 }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	m, samples := draw(2, 3, 4)
	samples[0].Expert = []float32{1, 0, 1, 0} // a tie
	w := fitted(t, samples)
	trainer, err := gcnn.NewTrainer(nn.CPU, w, gcnn.Training{Samples: samples, Loss: gcnn.CrossEntropy, Threads: 2, Rate: 1e-3})
	if err != nil {
		t.Fatal(err)
	}
	r, rng := newReference(w), rand.New(rand.NewPCG(3, 0))
	if loss, err := trainer.Backprop([]int{0, 1, 2}); err != nil || !(math.Abs(loss-r.meanLoss(m, samples)) < 1e-5) {
		t.Fatalf("got the loss %v (%v), want %v", loss, err, r.meanLoss(m, samples))
	}
	gradients, err := trainer.Gradients()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range gcnn.Parameters() {
		if !p.Trained {
			continue
		}
		const h = 1e-8
		start := r[p.Name]
		up, down, slope := slices.Clone(start), slices.Clone(start), 0.0
		for i, gradient := range gradients[p.Name] {
			direction := rng.NormFloat64()
			up[i], down[i], slope = up[i]+h*direction, down[i]-h*direction, slope+direction*float64(gradient)
		}
		r[p.Name] = up
		difference := r.meanLoss(m, samples)
		r[p.Name] = down
		difference = (difference - r.meanLoss(m, samples)) / (2 * h)
		r[p.Name] = start
		if !(math.Abs(slope-difference) < 1e-5+1e-4*math.Abs(difference)) {
			t.Errorf("%s: the gradient gives a slope of %v and finite differences %v", p.Name, slope, difference)
		}
	}
}

func TestPreNormStandardizesTheInputs(t *testing.T) {
	_, samples := draw(3, 100, 8)
	for _, s := range samples {
		for i := range s.Variables.Rows {
			s.Variables.Row(i)[3] = 0.1
		}
	}
	r := newReference(fitted(t, samples))
	shifts, scales := r["variable.shift"], r["variable.scale"]
	if math.Abs(shifts[0]+1) > 0.2 || math.Abs(scales[0]-0.5) > 0.05 {
		t.Errorf("a column of mean 1 and deviation 2 got the shift %v and scale %v", shifts[0], scales[0])
	}
	if scales[3] != 1 {
		t.Errorf("a constant column got the scale %v", scales[3])
	}
}

func TestLearnsFromNeighbours(t *testing.T) {
	_, samples := draw(4, 2200, 8)
	train, test := samples[:2000], samples[2000:]
	w, rng := fitted(t, train), rand.New(rand.NewPCG(5, 0))
	trainer, err := gcnn.NewTrainer(nn.CPU, w, gcnn.Training{Samples: train, Loss: gcnn.CrossEntropy, Threads: 1, Rate: 1e-3})
	if err != nil {
		t.Fatal(err)
	}
	for range 150 {
		if _, err := trainer.Step(rng.Perm(len(train))[:32], nil); err != nil {
			t.Fatal(err)
		}
	}
	a, err := gcnn.Measure(t.Context(), w, test, gcnn.CrossEntropy, len(test), 2)
	if err != nil || a.Samples != 200 || a.At1 < 0.7 || a.At3 < a.At1 || a.At10 != 1 || a.Chance != 0.125 {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestASelectionLeavesOutWhatItNames(t *testing.T) {
	m := &gcnn.Incidence{Variables: 4, ByConstraint: nn.Edges{
		Start: []int32{0, 2, 5}, Source: []int32{3, 1, 0, 1, 2}, Weight: []float32{1, 2, 3, 4, 5},
	}}
	m.Index()
	var n gcnn.Neighborhood
	variables, constraints := n.Select(m, gcnn.Selection{Candidates: []int32{1}, Fixed: []int32{0}, Loose: []int32{0}})
	got := fmt.Sprint(variables, constraints, n.ToCandidates, n.ToConstraints)
	if want := "[1 2] [1] {[0 1] [0] [4]} {[0 2] [0 1] [4 5]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADecisionDoesNotAllocate(t *testing.T) {
	m, samples := draw(5, 1, 6)
	s, scorer := samples[0], gcnn.NewScorer(gcnn.NewWeights(1))
	candidates := slices.Clone(s.VariableOf[:6])
	if allocations := testing.AllocsPerRun(5, func() {
		s.Select(m, gcnn.Selection{Candidates: candidates})
		scorer.Scores(&s.Graph)
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestTheGradedLossFollowsTheCostOfAChoice(t *testing.T) {
	expert, scores, gradient := []float32{10, 9, 1, 0}, []float32{0.3, -1, 2, 0.5}, make([]float32, 4)
	gcnn.GradedLoss(scores, expert, gradient, 1)
	const step = 1.0 / 128
	var favouring [4]float64
	for i := range scores {
		lossAt := func(change float32) float64 {
			moved := slices.Clone(scores)
			moved[i] += change
			return gcnn.GradedLoss(moved, expert, nil, 0)
		}
		if slope := (lossAt(step) - lossAt(-step)) / (2 * step); math.Abs(slope-float64(gradient[i])) > 1e-4 {
			t.Errorf("candidate %d: the gradient is %v, and the difference quotient %v", i, gradient[i], slope)
		}
		chosen := make([]float32, 4)
		chosen[i] = 3
		favouring[i] = gcnn.GradedLoss(chosen, expert, nil, 0)
	}
	if !slices.IsSorted(favouring[:]) || favouring[1]-favouring[0] > favouring[2]-favouring[1] {
		t.Errorf("favouring each candidate costs %v", favouring)
	}
}
