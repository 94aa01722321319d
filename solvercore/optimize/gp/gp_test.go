package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// pointAt places values from 1 to 10.
func pointAt(v []float64) (p Point) {
	for _, value := range v {
		p.Linear, p.Logarithmic = append(p.Linear, (value-1)/9-0.5), append(p.Logarithmic, math.Log10(value)-0.5)
	}
	return p
}

func stress(v []float64) float64 { return 3e8*v[0]/(v[1]*v[1]*math.Sqrt(v[2])) - 2e7 }

func randomValues(rng *rand.Rand) []float64 {
	return []float64{1 + 9*rng.Float64(), 1 + 9*rng.Float64(), 1 + 9*rng.Float64(), 1 + 9*rng.Float64()}
}

func sample(count int, rng *rand.Rand) Data {
	data := Data{Inputs: []Input{{Width: 1, Wide: true}, {Width: 2}, {Width: 1}}}
	for range count {
		v := randomValues(rng)
		data.Points, data.Values = append(data.Points, pointAt(v)), append(data.Values, stress(v))
		data.Remoteness = append(data.Remoteness, rng.Float64())
	}
	return data
}

var someParameters = []float64{-1, -3, -2, -1.5, -6, -5, 2, 0.2, 0.4, 0.3, -0.2, 0.1, -0.1, 0.2, 0.3}

func TestVectorCodeRoundsLikePortableCode(t *testing.T) {
	rng, rows := rand.New(rand.NewPCG(1, 1)), newMatrix(7, 40)
	for i := range rows.data {
		rows.data[i] = rng.NormFloat64()
	}
	got, want := slices.Clone(rows.row(0)), slices.Clone(rows.row(0))
	addPanels(got, rows.row(1)[:7], rows.data, rows.stride)
	if addPanelsPortable(want, rows.row(1)[:7], rows.data, rows.stride); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPredictionsMatchTheTextbookFormulas(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	data, query := sample(37, rng), pointAt(randomValues(rng))
	m := Condition(data, someParameters, 2)
	covariance := func(a, b Point) float64 {
		distance, trend := 0.0, 1.0
		for j, blend := range m.blend {
			ca, cb := a.Linear[j]*(1-blend)+a.Logarithmic[j]*blend, b.Linear[j]*(1-blend)+b.Logarithmic[j]*blend
			distance += m.relevance[j] * (ca - cb) * (ca - cb)
			trend += m.linear*ca*cb + m.quadratic*ca*ca*cb*cb
		}
		broad, detail := 1+distance, 1+fineness*distance
		return m.amplitude/(broad*broad) + m.detail/(detail*detail) + trend
	}
	extra := randomValues(rng)
	m.Observe(pointAt(extra), stress(extra), 0)
	m.Expect(query)
	m.Truncate(38)
	points, values, remoteness := append(data.Points, pointAt(extra)), append(data.Values, stress(extra)), append(data.Remoteness, 0)
	gram, k, y := mat.NewDense(38, 38, nil), mat.NewVecDense(38, nil), mat.NewVecDense(38, nil)
	for i, a := range points {
		for j, b := range points {
			gram.Set(i, j, covariance(a, b))
		}
		gram.Set(i, i, gram.At(i, i)+m.noise+m.remoteNoise*remoteness[i])
		k.SetVec(i, covariance(a, query))
		y.SetVec(i, m.Warp(values[i]))
	}
	var solved mat.VecDense
	if err := solved.SolveVec(gram, k); err != nil {
		t.Fatal(err)
	}
	got := []float64{m.Mean(query), m.Deviation()}
	want := []float64{mat.Dot(&solved, y), math.Sqrt(m.variance * (covariance(query, query) - mat.Dot(&solved, k)))}
	if !floats.EqualApprox(got, want, 1e-8) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	rng, central := rand.New(rand.NewPCG(3, 3)), &fd.Settings{Formula: fd.Central, Step: 1e-5}
	data := sample(37, rng)
	l, got := newLearner(data), make([]float64, len(someParameters))
	want := fd.Gradient(nil, func(p []float64) float64 { return l.loss(p, got) }, someParameters, central)
	if l.loss(someParameters, got); !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("the loss: got %v, want %v", got, want)
	}
	m, v := Condition(data, someParameters, 0), randomValues(rng)
	for _, kappa := range []float64{0, -1.5} {
		want := fd.Gradient(nil, func(v []float64) float64 { return m.Mean(pointAt(v)) + kappa*m.Deviation() }, v, central)[2:]
		m.Mean(pointAt(v))
		m.Gradient(got[:2], Point{[]float64{1. / 9, 1. / 9}, []float64{math.Log10E / v[2], math.Log10E / v[3]}}, kappa, m.Deviation())
		if !floats.EqualApprox(got[:2], want, 1e-5) {
			t.Errorf("κ = %v: got %v, want %v", kappa, got[:2], want)
		}
	}
}

func TestAPowerLawIsLearnedFromFewPoints(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	data := sample(25, rng)
	m := Condition(data, Learn(data, nil, 60), 0)
	for range 50 {
		v := randomValues(rng)
		if got, want := m.Mean(pointAt(v)), m.Warp(stress(v)); stress(v) > slices.Min(data.Values) && math.Abs(got-want) > 0.05 {
			t.Errorf("at %v: got %v, want %v", v, got, want)
		}
	}
}

func TestExtremeValuesLeaveTheModelFinite(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, values := range [][]float64{{7, 7, 7, 7, 7, 7, 7}, {-1.7e308, 1, 2, 3, 4, 5, 1.7e308}, {0, 5e-324, 0, 0, 0, 0, 0}} {
		data := sample(len(values), rng)
		data.Values, data.Points[1] = values, data.Points[0]
		m := Condition(data, Learn(data, nil, 10), 1)
		m.Observe(data.Points[0], -1e300, 0)
		if sum := m.Mean(data.Points[2]) + m.Deviation() + m.Warp(0); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("%v gave %v", values, sum)
		}
	}
}

func TestUnwarpInvertsWarp(t *testing.T) {
	data := sample(20, rand.New(rand.NewPCG(1, 1)))
	for _, theta := range []float64{-3, 0, 2} {
		parameters := slices.Clone(someParameters)
		parameters[warpShape] = theta
		model := Condition(data, parameters, 0)
		for _, warped := range []float64{-30, -2, 0, 1, 30} {
			slope := fd.Derivative(model.Unwarp, warped, &fd.Settings{Formula: fd.Central})
			if again := model.Warp(model.Unwarp(warped)); math.Abs(again-warped) > 1e-6 || math.Abs(model.UnwarpSlope(warped)/slope-1) > 1e-4 {
				t.Errorf("with θ = %v, %v came back as %v, and its slope is %v, want %v", theta, warped, again, model.UnwarpSlope(warped), slope)
			}
		}
	}
}
