// Package pareto compares points that have several costs, all to be minimised.
package pareto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Covers reports whether a is at least as good as b in every cost.
func Covers(a, b []float64) bool {
	for k := range a {
		if a[k] > b[k] {
			return false
		}
	}
	return true
}

// Insert adds an item to a front, unless a member covers it, and removes the members that it covers. It may change the slice.
func Insert[T any](front []T, item T, costs func(T) []float64) (_ []T, added bool) {
	point := costs(item)
	if slices.ContainsFunc(front, func(member T) bool { return Covers(costs(member), point) }) {
		return front, false
	}
	front = slices.DeleteFunc(front, func(member T) bool { return Covers(point, costs(member)) })
	return append(front, item), true
}

// Reference is the usual reference point: beyond the front's worst costs by a tenth of its extent (Ishibuchi, Imada,
// Setoguchi and Nojima, Evolutionary Computation 26, 2018, discuss the choice).
func Reference(front [][]float64) []float64 {
	reference := make([]float64, len(front[0]))
	for k := range reference {
		low, high := math.Inf(1), math.Inf(-1)
		for _, point := range front {
			low, high = min(low, point[k]), max(high, point[k])
		}
		reference[k] = high + cmp.Or(high-low, math.Abs(high), 1)/10
	}
	return reference
}

// MaxExact is the number of costs up to which a hypervolume is exact. Beyond it the exact one takes too long.
const MaxExact = 3

// Hypervolume is the volume of all that the points cover, up to the reference (Zitzler and Thiele, 1998).
// With more than [MaxExact] costs it is estimated from a fixed sample, to about 1% of the enclosing box.
func Hypervolume(points [][]float64, reference []float64) float64 {
	points = slices.DeleteFunc(slices.Clone(points), func(point []float64) bool { return !Covers(point, reference) })
	switch {
	case len(points) == 0:
		return 0
	case len(reference) > MaxExact:
		return sampledVolume(points, reference)
	}
	return slicedVolume(points, reference)
}

// slicedVolume sweeps along the last cost, and sums the slices (While, Hingston, Barone and Huband, 2006). It sorts the points.
func slicedVolume(points [][]float64, reference []float64) (volume float64) {
	last := len(reference) - 1
	slices.SortFunc(points, func(a, b []float64) int { return cmp.Compare(a[last], b[last]) })
	if last == 0 {
		return reference[0] - points[0][0]
	}
	var slice [][]float64
	area := 0.0
	for i, point := range points {
		var added bool
		if slice, added = Insert(slice, point[:last], func(p []float64) []float64 { return p }); added {
			area = slicedVolume(slice, reference[:last])
		}
		top := reference[last]
		if i+1 < len(points) {
			top = points[i+1][last]
		}
		volume += area * (top - point[last])
	}
	return volume
}

func sampledVolume(points [][]float64, reference []float64) float64 {
	const samples = 10_000
	low, box := slices.Clone(reference), 1.0
	for k := range low {
		for _, point := range points {
			low[k] = min(low[k], point[k])
		}
		box *= reference[k] - low[k]
	}
	rng, sample, covered := rand.New(rand.NewPCG(1, 1)), make([]float64, len(low)), 0
	for range samples {
		for k := range sample {
			sample[k] = low[k] + rng.Float64()*(reference[k]-low[k])
		}
		if slices.ContainsFunc(points, func(point []float64) bool { return Covers(point, sample) }) {
			covered++
		}
	}
	return box * float64(covered) / samples
}
