package mdpso

import (
	"math"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/space"
)

func TestDiversityPressure(t *testing.T) {
	axes := []space.Variable{{Max: 1}, {Max: 9, Integer: true}}
	// The spreads are 0.4 and 0.1. The small box, of sides 0.1 and 0.025, holds two particles, so A = √(0.25·4/3).
	spread := [][]float64{{0.1, 0.5}, {0.15, 0.51}, {0.5, 0.6}}
	got := diversityPressure(spread, spread[0], axes, false)
	if want := 0.5 * math.Pow(1e-10, 0.04/3); math.Abs(got.continuous-want) > 1e-12 {
		t.Errorf("γc is %v, want %v", got.continuous, want)
	}
	if want := 0.5 * math.Pow(10, -0.01/3); math.Abs(got.discrete[1]-want) > 1e-12 {
		t.Errorf("γd is %v, want %v", got.discrete[1], want)
	}
	if got := diversityPressure([][]float64{spread[0], spread[0]}, spread[0], axes, true); got.continuous != 2 {
		t.Errorf("a collapsed swarm has γc = %v, want 2", got.continuous)
	}
}
