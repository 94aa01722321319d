package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	maxWarp = 20
	// minDistinct is the number of distinct values below which there is no shape to learn.
	minDistinct = 6
	// closestPole keeps the logarithm's pole this share of the data's lowest fifth away from the data.
	// Nearer, the likelihood would reward the one extreme value without bound.
	closestPole = 0.1
	// Values that differ by roundingError of their range count as one, as 0 and cos(π/2) should.
	roundingError = 1e-14
)

// warp is the increasing map from observed values to those that the process models:
//
//	t = log(1 + (e^θ − 1) u) / θ,  for u the value's position in the data's range, then standardised.
//
// θ = 0 is linear, θ > 0 is a shifted logarithm that tames large values, and θ < 0 is its mirror image.
type warp struct {
	low, halfSpan, theta float64
	// growth is e^θ − 1, and knee is the logarithm's argument below which the map carries on straight.
	growth, knee float64
	mean, spread float64
}

// newWarp also fills warped with the images of the values, and returns the sum of the log-slopes there.
func newWarp(values []float64, theta float64, warped []float64) (w warp, logSlopes float64) {
	if math.Abs(theta) < 1e-7 {
		theta = 1e-7
	}
	low := slices.Min(values)
	w = warp{low: low, halfSpan: slices.Max(values)/2 - low/2, theta: theta, growth: math.Expm1(theta), knee: min(1, math.Exp(theta)) / 2, spread: 1}
	if w.halfSpan == 0 {
		w.halfSpan = max(math.Abs(low), 1)
	}
	for i, value := range values {
		warped[i] = w.apply(value)
		logSlopes += math.Log(w.growth/theta) - theta*warped[i]
	}
	w.mean, w.spread = stat.PopMeanStdDev(warped, nil)
	if !(w.spread > 0) {
		w.spread = 1
	}
	for i := range warped {
		warped[i] = (warped[i] - w.mean) / w.spread
	}
	return w, logSlopes - float64(len(values))*math.Log(w.spread)
}

// maxWarped bounds a warped value, so that one wild observation cannot overflow the arithmetic.
const maxWarped = 1e3

func (w warp) apply(value float64) float64 {
	excess := w.growth * ((value/2 - w.low/2) / w.halfSpan)
	t := math.Log1p(excess)
	if 1+excess < w.knee {
		t = math.Log(w.knee) + (1+excess)/w.knee - 1
	}
	return min(max((t/w.theta-w.mean)/w.spread, -maxWarped), maxWarped)
}

// invert returns the value whose image is given, and the value's derivative by it.
func (w warp) invert(warped float64) (value, slope float64) {
	const maxExponent = 300
	t := min(w.theta*(warped*w.spread+w.mean), maxExponent)
	excess, byT := math.Expm1(t), math.Exp(t)
	if byT < w.knee {
		excess, byT = w.knee*(t-math.Log(w.knee)+1)-1, w.knee
	}
	perExcess := 2 * w.halfSpan / w.growth
	return w.low + perExcess*excess, perExcess * byT * w.theta * w.spread
}

// warpRange gives the bounds on θ for these values.
func warpRange(values []float64) (low, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	rounding := roundingError * (sorted[len(sorted)-1]/2 - sorted[0]/2)
	distinct := slices.CompactFunc(sorted, func(a, b float64) bool { return math.Abs(a-b) <= rounding })
	last := len(distinct) - 1
	if len(distinct) < minDistinct {
		return 0, 0
	}
	halfSpan, fifth := distinct[last]/2-distinct[0]/2, max(len(distinct)/5, 2)
	limit := func(halfGap float64) float64 { return min(math.Log1p(halfSpan/(closestPole*halfGap)), maxWarp) }
	return -limit(distinct[last]/2 - distinct[last-fifth]/2), limit(distinct[fifth]/2 - distinct[0]/2)
}
