package auto

import (
	"math"
	"math/rand/v2"
	"slices"
)

// box is a range of positions.
type box struct{ lower, upper []float64 }

func (b box) clone() box { return box{slices.Clone(b.lower), slices.Clone(b.upper)} }

func (b box) fix(j int, position float64) { b.lower[j], b.upper[j] = position, position }

func (b box) random(rng *rand.Rand) []float64 {
	x := make([]float64, len(b.lower))
	for j := range x {
		x[j] = b.lower[j] + rng.Float64()*(b.upper[j]-b.lower[j])
	}
	return x
}

// shrink moves each side inwards by a share of its axis's span.
func (b box) shrink(share float64) {
	for j := range b.lower {
		margin := share * (b.upper[j] - b.lower[j])
		b.lower[j] += margin
		b.upper[j] -= margin
	}
}

func (r *round) whole() box { return r.bounds.clone() }

// around is the positions within a radius, widened so that each discrete axis can move by one level.
func (r *round) around(centre []float64, radius float64) box {
	b := r.whole()
	for j, x := range centre {
		x = min(max(x, b.lower[j]), b.upper[j])
		b.lower[j], b.upper[j] = max(b.lower[j], x-radius), min(b.upper[j], x+radius)
	}
	for _, j := range r.discrete {
		index := math.Round(r.axes[j].indexAt(centre[j]))
		b.lower[j] = min(b.lower[j], r.axes[j].positionOf(index-1))
		b.upper[j] = max(b.upper[j], r.axes[j].positionOf(index+1))
	}
	return b
}
