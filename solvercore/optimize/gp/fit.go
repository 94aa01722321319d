package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
)

// Data is what a model learns from. It has at least one point.
type Data struct {
	Inputs []Input
	Points []Point
	Values []float64
	// Remoteness weighs a second noise term, which lets the model give up on far points to fit near ones.
	Remoteness []float64
	// Noisy says that the values are known to be. The fine term could otherwise be fitted to the noise.
	Noisy bool
}

func (d Data) dimensions() int { return len(d.Points[0].Linear) }

// Condition builds the model for parameters that [Learn] gave, with room for more points.
func Condition(data Data, parameters []float64, room int) *Model {
	m := newModel(data.dimensions(), len(data.Points)+room)
	m.condition(data, parameters, nil)
	return m
}

// condition returns the negative log marginal likelihood, with the overall variance at its best value.
// If given nearness, it fills in the lower triangle.
func (m *Model) condition(data Data, parameters []float64, nearness *matrix) float64 {
	m.Truncate(0)
	m.kernel = newKernel(data.Inputs, parameters)
	logDeterminant := 0.0
	for i, p := range data.Points {
		logDeterminant += math.Log(m.place(p, data.Remoteness[i]))
		if nearness != nil {
			copy(nearness.row(i), m.nearness[:i])
		}
	}
	return logDeterminant + m.setValues(data.Values, parameters[warpShape])
}

// minVariance keeps the likelihood finite for constant data.
const minVariance = 1e-12

// setValues returns the part of the negative log likelihood that depends on the values.
func (m *Model) setValues(values []float64, theta float64) float64 {
	n := float64(len(values))
	var logSlopes float64
	m.whitened, m.weights = m.whitened[:len(values)], m.weights[:0]
	m.warp, logSlopes = newWarp(values, theta, m.whitened)
	m.factor.forward(m.whitened[:cap(m.whitened)])
	m.variance = floats.Dot(m.whitened, m.whitened)/n + minVariance
	return n/2*math.Log(m.variance) - logSlopes
}

// learner evaluates the posterior of the parameters.
type learner struct {
	Data
	*Model
	priors []prior
	// nearness is 1/(1 + r²), sensitivity is ∂loss/∂K, and work is for the inverse and then ∂loss/∂r².
	nearness, sensitivity, work matrix
}

func newLearner(data Data) *learner {
	n := len(data.Points)
	l := &learner{
		Data: data, Model: newModel(data.dimensions(), n), priors: priors(data.Inputs),
		nearness: newMatrix(n, n), sensitivity: newMatrix(n, n), work: newMatrix(n, n),
	}
	if data.Noisy {
		l.priors[logNoise], l.priors[logDetail] = noisyPrior, noisyDetailPrior
	}
	l.priors[warpShape].low, l.priors[warpShape].high = warpRange(data.Values)
	return l
}

// Learn improves the parameters for some iterations. It starts from the given ones, or from the
// priors' means if those explain the data better.
func Learn(data Data, start []float64, iterations int) []float64 {
	l := newLearner(data)
	// The search runs on the parameters divided by their steps, which evens out the curvature.
	problem := sqp.Problem{Functions: 1, MaxStep: 1.5, Iterations: iterations, Tolerance: 0.01}
	var steps, usual []float64
	for _, p := range l.priors {
		step := min(p.spread, 2.5)
		steps, usual = append(steps, step), append(usual, p.mean)
		problem.Lower, problem.Upper = append(problem.Lower, p.low/step), append(problem.Upper, p.high/step)
	}
	parameters, loss := l.withBestWarp(usual)
	if len(start) == len(usual) {
		if earlier, earlierLoss := l.withBestWarp(start); earlierLoss < loss {
			parameters = earlier
		}
	}
	problem.Evaluate = func(x []float64, at *sqp.Local) {
		at.Values[0] = l.loss(floats.MulTo(usual, x, steps), at.Gradients[0])
		floats.Mul(at.Gradients[0], steps)
	}
	floats.Div(parameters, steps)
	return floats.MulTo(parameters, sqp.Minimize(problem, parameters).X, steps)
}

// withBestWarp scans θ, which costs little once the covariance is factored.
func (l *learner) withBestWarp(start []float64) (parameters []float64, loss float64) {
	const scanned = 12
	parameters, bounds := slices.Clone(start), l.priors[warpShape]
	parameters[warpShape] = min(max(start[warpShape], bounds.low), bounds.high)
	loss = l.condition(l.Data, parameters, nil) + l.penalty(parameters, nil)
	others := loss - l.setValues(l.Values, parameters[warpShape]) - bounds.penalty(parameters[warpShape])
	for i := range scanned + 1 {
		theta := bounds.low + (bounds.high-bounds.low)*float64(i)/scanned
		if tried := others + l.setValues(l.Values, theta) + bounds.penalty(theta); tried < loss {
			parameters[warpShape], loss = theta, tried
		}
	}
	return parameters, loss
}

func (p prior) penalty(value float64) float64 {
	return (value - p.mean) * (value - p.mean) / (2 * p.spread * p.spread)
}

// penalty is the negative log prior. If given a gradient, it sets it.
func (l *learner) penalty(parameters, gradient []float64) (total float64) {
	for i, p := range l.priors {
		total += p.penalty(parameters[i])
		if gradient != nil {
			gradient[i] = (parameters[i] - p.mean) / (p.spread * p.spread)
		}
	}
	return total
}

// loss is the negative log posterior, with its gradient.
func (l *learner) loss(parameters, gradient []float64) float64 {
	loss := l.condition(l.Data, parameters, &l.nearness) + l.penalty(parameters, gradient)
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return math.Inf(1)
	}
	l.solveWeights()
	l.factor.invert(l.sensitivity, l.work)
	l.addPairGradients(gradient)
	l.addCoordinateGradients(gradient)

	const step = 1e-4
	warped := l.slopes[:len(l.Values)]
	for _, sign := range []float64{-1, 1} {
		_, logSlopes := newWarp(l.Values, parameters[warpShape]+sign*step, warped)
		gradient[warpShape] += sign / (2 * step) * (floats.Dot(l.weights, warped)/l.variance - logSlopes)
	}
	return loss
}

// addPairGradients turns K⁻¹ into ∂loss/∂K = (K⁻¹ − ααᵀ/variance)/2, and fills work with ∂loss/∂r².
func (l *learner) addPairGradients(gradient []float64) {
	stride, byAmplitude, byDetail := l.work.stride, 0.0, 0.0
	for i, weight := range l.weights {
		sensitivity, slopes := l.sensitivity.row(i), l.work.row(i)
		weight /= l.variance
		for k, s := range l.nearness.row(i)[:i] {
			m := (sensitivity[k] - weight*l.weights[k]) / 2
			f := fine(s)
			byAmplitude, byDetail = byAmplitude+2*m*s*s, byDetail+2*m*f*f
			slope := m * l.slope(s, f)
			sensitivity[k], l.sensitivity.data[k*stride+i] = m, m
			slopes[k], l.work.data[k*stride+i] = slope, slope
		}
		sensitivity[i], slopes[i] = (sensitivity[i]-weight*l.weights[i])/2, 0
		byAmplitude, byDetail = byAmplitude+sensitivity[i], byDetail+sensitivity[i]
		gradient[logNoise] += sensitivity[i] * l.noise
		gradient[logRemoteNoise] += sensitivity[i] * l.remoteNoise * l.Remoteness[i]
	}
	gradient[logAmplitude] += l.amplitude * byAmplitude
	gradient[logDetail] += l.detail * byDetail
}

func (l *learner) addCoordinateGradients(gradient []float64) {
	d, n := len(l.blend), l.Len()
	byWeight, byBlend := make([]float64, d), make([]float64, d)
	for i, p := range l.Points {
		slopes, trend, terms := l.work.row(i)[:n], l.scaled, l.byPoint.row(i)
		clear(l.sums)
		clear(trend)
		l.byPoint.addRows(l.sums, slopes, 0, 0, d)
		l.byPoint.addRows(trend, l.sensitivity.row(i)[:n], 0, 0, 2*d)
		total := floats.Sum(slopes)
		for j, c := range terms[:d] {
			local := 4 * l.relevance[j] * (c*total - l.sums[j])
			byWeight[j] += local * c
			byBlend[j] += (local + 2*l.linear*trend[j] + 4*l.quadratic*c*trend[d+j]) * (p.Logarithmic[j] - p.Linear[j])
			gradient[logLinear] += l.linear * c * trend[j]
			gradient[logQuadratic] += l.quadratic * c * c * trend[d+j]
		}
	}
	for g, input := range l.Inputs {
		weight, blend := floats.Sum(byWeight[:input.Width]), floats.Sum(byBlend[:input.Width])
		byWeight, byBlend = byWeight[input.Width:], byBlend[input.Width:]
		gradient[sharedWeight] += weight
		gradient[fixedParameters+g] += weight
		gradient[fixedParameters+len(l.Inputs)+g] += blend
		if !input.Wide {
			gradient[sharedBlend] += blend
		}
	}
}
