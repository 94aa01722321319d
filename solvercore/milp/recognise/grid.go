package recognise

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// grid is the unit in which real numbers become the shop's whole ones.
type grid float64

// snapShare is how far, as a share of the unit, a number may be from the grid and count as on it.
const snapShare = 1e-6

// newGrid returns the largest unit that all the numbers are multiples of. If that is below finest, it returns
// finest instead, and the numbers must be rounded in the direction that relaxes.
func newGrid(numbers []float64, finest float64) grid {
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(x float64) bool { return x < finest })
	if len(numbers) == 0 {
		return grid(finest)
	}
	slices.Sort(numbers)
	unit := grid(numbers[0])
	for _, x := range numbers {
		if unit = unit.divisorWith(x, finest); unit == 0 {
			return grid(finest)
		}
	}
	return grid(tidy(float64(unit)))
}

// divisorWith returns the largest unit that both g and x are multiples of, or 0 if it is below finest. It takes
// the convergents of x/g's continued fraction, and measures the unit by x, which as the larger has more digits.
func (g grid) divisorWith(x, finest float64) grid {
	rest := x / float64(g)
	for before, parts := 0.0, 1.0; float64(g)/parts >= finest; {
		unit := g / grid(parts)
		if whole, on := unit.nearest(x); on {
			return grid(x / whole)
		}
		rest = 1 / (rest - math.Floor(rest))
		before, parts = parts, math.Floor(rest)*parts+before
	}
	return 0
}

func (g grid) nearest(x float64) (whole float64, on bool) {
	whole = math.Round(x / float64(g))
	return whole, math.Abs(x-whole*float64(g)) <= min(snapShare*float64(g), milp.Tolerance)
}

// floor returns the whole units in x, and ceil those that cover it.
func (g grid) floor(x float64) int {
	if whole, on := g.nearest(x); on {
		return int(whole)
	}
	return int(math.Floor(x / float64(g)))
}

func (g grid) ceil(x float64) int { return -g.floor(-x) }

// tidy takes the rounding out of a number that is meant as a short decimal, such as 0.30000000000000004.
func tidy(x float64) float64 {
	const places, within = 1e6, 1e-12
	if short := math.Round(x*places) / places; math.Abs(short-x) <= within*math.Abs(x) {
		return short
	}
	return x
}
