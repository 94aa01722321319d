package pareto

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const side = 6

// latticePoints have whole coordinates, so that many tie, and some lie beyond the reference.
func latticePoints(rng *rand.Rand, count, costs int) [][]float64 {
	points := make([][]float64, count)
	for i := range points {
		for range costs {
			points[i] = append(points[i], float64(rng.IntN(side+2)))
		}
	}
	return points
}

// coveredCells counts the unit cells below the reference that the points cover.
func coveredCells(points [][]float64, costs int) (count float64) {
	corner := make([]float64, costs)
	for cell := range int(math.Pow(side, float64(costs))) {
		for k := range corner {
			corner[k] = float64(cell % side)
			cell /= side
		}
		if slices.ContainsFunc(points, func(point []float64) bool { return Covers(point, corner) }) {
			count++
		}
	}
	return count
}

func TestHypervolumeAndGainAgreeWithCounting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	ramp := func(z float64) (float64, float64) { return max(z, 0), 0 }
	for range 300 {
		costs := 2 + rng.IntN(3)
		points, reference := latticePoints(rng, 2+rng.IntN(20), costs), slices.Repeat([]float64{side}, costs)
		want, tolerance := coveredCells(points, costs), 0.0
		if costs > MaxExact {
			tolerance = 0.02 * math.Pow(side, float64(costs))
		}
		if got := Hypervolume(points, reference); math.Abs(got-want) > tolerance {
			t.Errorf("%v cover %v, want %v", points, got, want)
		}
		floor := slices.Repeat([]float64{math.Inf(-1)}, costs)
		// Nothing is gained below a floor.
		floor[0] = 0
		if points[0][0] == 0 {
			points[0][0] = -3
		}
		gain := NewRegion(points[1:], floor, reference).Gain(points[0], slices.Repeat([]float64{1}, costs), ramp, nil)
		want -= coveredCells(points[1:], costs)
		if gain != want {
			t.Errorf("the first of %v gains %v, want %v", points, gain, want)
		}
	}
}

func TestTheGainsGradientAgreesWithFiniteDifferences(t *testing.T) {
	region := NewRegion(latticePoints(rand.New(rand.NewPCG(2, 2)), 12, 3), []float64{0, math.Inf(-1), 0}, []float64{side, side, side})
	ramp := func(z float64) (float64, float64) { return math.Log1p(math.Exp(z)), 1 / (1 + math.Exp(-z)) }
	point, widths, gradient := []float64{1.3, 2.1, 0.7}, []float64{0.3, 0.5, 0.2}, make([]float64, 3)
	gain := region.Gain(point, widths, ramp, gradient)
	for k := range point {
		moved := slices.Clone(point)
		moved[k] += 1e-6
		if slope := (region.Gain(moved, widths, ramp, nil) - gain) / 1e-6; math.Abs(slope-gradient[k]) > 1e-3 {
			t.Errorf("the slope in cost %d is %v, want %v", k, gradient[k], slope)
		}
	}
}
