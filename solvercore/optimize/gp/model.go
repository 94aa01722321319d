// Package gp is a Gaussian process shaped for engineering quantities, which tend to be smooth products
// of powers of their inputs. Its covariance is
//
//	k(c, c′) = a₁/(1 + r²)² + a₂/(1 + 30 r²)² + b₁ Σ cⱼ c′ⱼ + b₂ Σ cⱼ² c′ⱼ² + 1,   r² = Σ wⱼ² (cⱼ − c′ⱼ)²
//
// that is, a broad and a fine rational quadratic around a quadratic trend. Each coordinate cⱼ is a blend of an input's
// linear and logarithmic positions, and the output passes through a shifted logarithm. The weights, the
// blends, the warp and the noise are all learned from the marginal likelihood.
package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Point is an input, with each coordinate's position on both scales, from -0.5 to 0.5.
type Point struct{ Linear, Logarithmic []float64 }

// Model is a process conditioned on data. Its values are warped and standardised; see [Model.Warp].
// It is for one goroutine at a time.
type Model struct {
	kernel
	warp warp
	// variance scales the whole covariance.
	variance float64

	// terms holds each point's c and c², byPoint along rows and byTerm along columns. norms are Σ wⱼ² cⱼ².
	byPoint, byTerm matrix
	norms           []float64
	factor          cholesky
	// whitened is L⁻¹y. weights is K⁻¹y, and trend its sum over the terms; both are stale while weights is empty.
	whitened, weights, trend []float64

	// The query: its terms, and 1/(1 + r²) and the covariance to each point.
	terms, nearness, covariance []float64
	scaled, slopes, sums        []float64
}

func newModel(dimensions, capacity int) *Model {
	perPoint := func() []float64 { return make([]float64, padded(capacity)) }
	perTerm := func() []float64 { return make([]float64, padded(2*dimensions)) }
	return &Model{
		byPoint: newMatrix(capacity, 2*dimensions), byTerm: newMatrix(2*dimensions, capacity), factor: newCholesky(capacity),
		norms: perPoint()[:0], whitened: perPoint()[:0], weights: perPoint()[:0], nearness: perPoint(), covariance: perPoint(), slopes: perPoint(),
		terms: perTerm(), trend: perTerm(), scaled: perTerm(), sums: perTerm(),
	}
}

// Len counts the points.
func (m *Model) Len() int { return len(m.norms) }

// Warp maps an observed value to the model's scale, on which the data have mean 0 and spread 1.
func (m *Model) Warp(value float64) float64 { return m.warp.apply(value) }

// Unwarp is the inverse of [Model.Warp].
func (m *Model) Unwarp(warped float64) float64 {
	value, _ := m.warp.invert(warped)
	return value
}

// UnwarpSlope is the derivative of [Model.Unwarp].
func (m *Model) UnwarpSlope(warped float64) float64 {
	_, slope := m.warp.invert(warped)
	return slope
}

// LeaveOneOutErrors are how far each point's value lies from what the other points predict, on the model's scale
// (Rasmussen and Williams, Gaussian Processes for Machine Learning, equation 5.12).
func (m *Model) LeaveOneOutErrors() []float64 {
	m.solveWeights()
	n := m.Len()
	inverse := newMatrix(n, n)
	m.factor.invert(inverse, newMatrix(n, n))
	errors := make([]float64, n)
	for i := range errors {
		errors[i] = m.weights[i] / inverse.row(i)[i]
	}
	return errors
}

// BestShift is the multiple of a pattern that, added to the points' warped values, makes them likeliest:
// its coefficient by generalised least squares, negated.
func (m *Model) BestShift(pattern []float64) float64 {
	whitened := make([]float64, padded(m.Len()))
	copy(whitened, pattern)
	m.factor.forward(whitened)
	whitened = whitened[:m.Len()]
	return -floats.Dot(whitened, m.whitened) / floats.Dot(whitened, whitened)
}

// Observe adds a point, within the capacity that the model was given. Remoteness is as in [Data].
func (m *Model) Observe(p Point, value, remoteness float64) {
	n := m.Len()
	diagonal := m.place(p, remoteness)
	m.whitened = append(m.whitened, (m.Warp(value)-floats.Dot(m.covariance[:n], m.whitened))/diagonal)
}

// Expect adds a point whose value is awaited. The mean stays as it is, and the uncertainty there goes.
func (m *Model) Expect(p Point) {
	m.place(p, 0)
	m.whitened = append(m.whitened, 0)
}

// Truncate forgets all but the first n points.
func (m *Model) Truncate(n int) {
	m.norms, m.whitened, m.factor.reciprocal, m.weights = m.norms[:n], m.whitened[:n], m.factor.reciprocal[:n], m.weights[:0]
}

// place extends the factor by a point, and returns the new diagonal element.
func (m *Model) place(p Point, remoteness float64) float64 {
	n, norm := m.Len(), m.moveTo(p)
	noise := m.noise + m.remoteNoise*remoteness
	diagonal := math.Sqrt(m.residual() + noise)
	m.factor.extend(m.covariance, diagonal)
	copy(m.byPoint.row(n), m.terms)
	for j, term := range m.terms[:2*len(m.blend)] {
		m.byTerm.data[j*m.byTerm.stride+n] = term
	}
	m.norms, m.weights = append(m.norms, norm), m.weights[:0]
	return diagonal
}

// moveTo makes p the query, and returns its norm.
func (m *Model) moveTo(p Point) (norm float64) {
	d, n := len(m.blend), m.Len()
	for j, blend := range m.blend {
		c := p.Linear[j] + blend*(p.Logarithmic[j]-p.Linear[j])
		m.terms[j], m.terms[d+j], m.scaled[j] = c, c*c, -2*m.relevance[j]*c
		norm += m.relevance[j] * c * c
	}
	copy(m.nearness, m.norms)
	m.byTerm.addRows(m.nearness, m.scaled[:d], 0, 0, n)
	for i, rest := range m.nearness[:n] {
		m.nearness[i] = 1 / (1 + norm + rest)
	}
	return norm
}

// residual is the query's variance that the points leave unexplained. It leaves L⁻¹k in covariance.
func (m *Model) residual() float64 {
	d, n := len(m.blend), m.Len()
	own := m.local(1) + 1
	for j := range d {
		m.scaled[j], m.scaled[d+j] = m.linear*m.terms[j], m.quadratic*m.terms[d+j]
		own += m.scaled[j]*m.terms[j] + m.scaled[d+j]*m.terms[d+j]
	}
	for i, s := range m.nearness[:n] {
		m.covariance[i] = m.local(s) + 1
	}
	m.byTerm.addRows(m.covariance, m.scaled[:2*d], 0, 0, n)
	m.factor.forward(m.covariance)
	return max(own-floats.Dot(m.covariance[:n], m.covariance[:n]), 0)
}

func (m *Model) solveWeights() {
	if len(m.weights) > 0 {
		return
	}
	m.weights = append(m.weights, m.whitened...)
	m.factor.backward(m.weights[:cap(m.weights)])
	clear(m.trend)
	m.byPoint.addRows(m.trend, m.weights, 0, 0, len(m.trend))
}

// Mean predicts the value at p, and makes p the query of [Model.Deviation] and [Model.Gradient].
func (m *Model) Mean(p Point) float64 {
	m.solveWeights()
	m.moveTo(p)
	var local, constant float64
	for i, s := range m.nearness[:len(m.weights)] {
		local += m.weights[i] * m.local(s)
		constant += m.weights[i]
	}
	d := len(m.blend)
	return local + constant + m.linear*floats.Dot(m.trend[:d], m.terms[:d]) + m.quadratic*floats.Dot(m.trend[d:2*d], m.terms[d:2*d])
}

// minResidual keeps the deviation's gradient finite at an observed point.
const minResidual = 1e-13

// Deviation is the standard deviation of the noiseless value at the query.
func (m *Model) Deviation() float64 { return math.Sqrt(m.variance * (m.residual() + minResidual)) }

// Gradient differentiates mean + κ·deviation at the query, for the last len(gradient) coordinates.
// Rates holds the derivatives of their two positions. Unless κ is 0, pass what [Model.Deviation] has just returned.
func (m *Model) Gradient(gradient []float64, rates Point, kappa, deviation float64) {
	d, n := len(m.blend), m.Len()
	// The result is Σ uᵢ ∂kᵢ + share/2 · ∂k(c, c), where u = K⁻¹y − share·K⁻¹k.
	u, trend, share := m.weights, m.trend, 0.0
	if kappa != 0 {
		share = kappa * m.variance / deviation
		m.factor.backward(m.covariance)
		u, trend = floats.AddScaledTo(m.covariance[:n], m.weights, -share, m.covariance[:n]), m.scaled
		clear(trend)
		m.byPoint.addRows(trend, u, 0, 0, len(trend))
	}
	total := 0.0
	for i, s := range m.nearness[:n] {
		m.slopes[i] = 2 * u[i] * m.slope(s, fine(s))
		total += m.slopes[i]
	}
	first := d - len(gradient)
	clear(m.sums)
	m.byPoint.addRows(m.sums, m.slopes[:n], 0, first/lanes*lanes, d)
	for k := range gradient {
		j := first + k
		c := m.terms[j]
		slope := m.relevance[j]*(c*total-m.sums[j]) + m.linear*(trend[j]+share*c) + 2*m.quadratic*c*(trend[d+j]+share*c*c)
		gradient[k] = slope * (rates.Linear[k] + m.blend[j]*(rates.Logarithmic[k]-rates.Linear[k]))
	}
}
