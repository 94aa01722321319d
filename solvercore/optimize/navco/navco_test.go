package navco

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// valley is a problem whose best row is the one nearest to its variable, with its training set evaluated.
func valley(tb testing.TB) *search.History {
	tb.Helper()
	var rows [][]string
	for size := range 12 {
		rows = append(rows, []string{fmt.Sprint(size)})
	}
	table, err := space.NewTable("parts", []string{"size"}, rows)
	if err != nil {
		tb.Fatal(err)
	}
	problem := search.Problem{Space: &space.Space{Catalog: space.Catalog{Tables: []*space.Table{table}}, Variables: []space.Variable{{Name: "x", Max: 11}}}}
	history := search.NewHistory(problem)
	for _, design := range New(problem, Settings{Contexts: 40, SubgraphRows: 8}).sample(history) {
		history.Add(search.Evaluation{Design: design, Response: evaluate.Response{Objective: math.Abs(float64(design.Row.Part(0)) - design.Values[0])}})
	}
	return history
}

func trained(tb testing.TB, history *search.History, settings Training) *Recommender {
	tb.Helper()
	r, err := Train(tb.Context(), history.Space, history.Trials, settings)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

var allRows = func() (rows []space.Row) {
	for part := range 12 {
		rows = append(rows, space.RowOf(part))
	}
	return rows
}()

func TestTheBestRowFollowsTheContext(t *testing.T) {
	history := valley(t)
	for _, loss := range []Loss{SignLoss, EdgeLoss, NodeLoss} {
		r := trained(t, history, Training{Loss: loss, Epochs: 120})
		for _, x := range []float64{2, 9} {
			if potentials, curl := r.Potentials(allRows, []float64{x}); math.Abs(float64(floats.MinIdx(potentials))-x) > 1 || curl > highCurl {
				t.Errorf("%s: for x = %v it recommends row %d, with curl %v", loss, x, floats.MinIdx(potentials), curl)
			}
		}
		if accuracy := r.Measure(history.Trials).SignAccuracy; accuracy < 0.88 {
			t.Errorf("%s: the sign accuracy is %v", loss, accuracy)
		}
	}
}

func randomFlows(size int) flows {
	rng, f := rand.New(rand.NewPCG(1, 1)), flows{size: size}
	for range size * size {
		f.output = append(f.output, float32(rng.NormFloat64()/10))
	}
	return f
}

func TestTheCycleLossIsTheMeanSquaredCurlOfTriangles(t *testing.T) {
	f, want := randomFlows(5), 0.0
	for triple := range 125 {
		i, j, k := triple/25, triple/5%5, triple%5
		want += math.Pow(f.at(i, j)+f.at(j, k)+f.at(k, i), 2) / 125
	}
	if _, cyclic := f.squares(f.potentials()); math.Abs(3*2*cyclic/25-want) > 1e-12 {
		t.Errorf("got %v, want %v", 3*2*cyclic/25, want)
	}
}

func TestLossGradientsMatchFiniteDifferences(t *testing.T) {
	graph := []node{{energy: 0.3, order: 0.3}, {energy: -0.5, order: -0.5}, {energy: 0.1, order: 0.1}, {energy: 0.1, order: 0.1}}
	for _, kind := range []Loss{SignLoss, EdgeLoss, NodeLoss} {
		model := &Model{Loss: kind}
		model.describeNetwork()
		loss := (&trainer{Recommender: &Recommender{model: model}, cycleWeight: 0.7}).lossOf([][]node{graph})
		output, gradient := nn.Matrix{Data: randomFlows(4).output}, nn.NewMatrix(16, 1)
		loss(output, gradient)
		for i, value := range output.Data {
			const step = 1e-3
			slope := 0.0
			for _, sign := range []float32{1, -1} {
				output.Data[i] = value + sign*step
				slope += float64(sign) * loss(output, nn.NewMatrix(16, 1)) / (2 * step)
			}
			if output.Data[i] = value; math.Abs(slope-float64(gradient.Data[i])) > 1e-3 {
				t.Errorf("%s: output %d has gradient %v, want %v", kind, i, gradient.Data[i], slope)
			}
		}
	}
}

func TestTransformsKeepTheOrder(t *testing.T) {
	var trials []*search.Trial
	for _, response := range []evaluate.Response{{Objective: -5}, {Objective: 3}, {Objective: -9, Constraints: []float64{2}}, {Error: "crashed"}} {
		trials = append(trials, &search.Trial{Outcome: evaluate.Goal{}.Judge(response, evaluate.Shape{})})
	}
	for _, transform := range []Transform{Raw, Linear, Log, Log10x, Log1000x, Exponential} {
		energy := energyOf(trials, transform)
		for i, trial := range trials[1:] {
			if !(energy(trials[i]) < energy(trial)) {
				t.Errorf("%s: %v is not below %v", transform, energy(trials[i]), energy(trial))
			}
		}
	}
}

// cyclicRanker would always recommend row 0, but its flows run in circles.
type cyclicRanker struct{}

func (cyclicRanker) Potentials(rows []space.Row, _ []float64) (potentials []float64, curl float64) {
	for _, row := range rows {
		potentials = append(potentials, float64(row.Part(0)))
	}
	return potentials, 0.5
}

func TestAHighCurlIsDistrusted(t *testing.T) {
	s, rng, zeros := New(valley(t).Problem, Settings{Ranker: cyclicRanker{}}), rand.New(rand.NewPCG(1, 1)), 0
	for range 100 {
		if s.recommend(space.Design{Row: space.RowOf(5)}, space.RowOf(5), rng) == space.RowOf(0) {
			zeros++
		}
	}
	if _, distrusted := s.Report(); distrusted < 60 || zeros > 15 {
		t.Errorf("%d were distrusted, and %d followed", distrusted, zeros)
	}
}

func FuzzDecode(f *testing.F) {
	history := valley(f)
	r := trained(f, history, Training{Epochs: 1})
	file, err := r.Model().Encode()
	if err != nil {
		f.Fatal(err)
	}
	want, _ := r.Potentials(allRows, []float64{3})
	f.Add(file)
	f.Add(file[:len(file)-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := Decode("file", data)
		if err != nil {
			if !input.IsError(err) || slices.Equal(data, file) {
				t.Fatal(err)
			}
			return
		}
		loaded, err := model.For(history.Space)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := loaded.Potentials(allRows, []float64{3}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
