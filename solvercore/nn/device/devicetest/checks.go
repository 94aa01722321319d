// Package devicetest holds a GPU to the CPU's results. The same checks run on a card, and on the driver's stand-in in the tests.
package devicetest

import (
	"context"
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Check is one comparison.
type Check struct {
	Name string
	Run  func(ctx context.Context, gpu nn.Device) error
}

// Checks lists the comparisons.
var Checks = []Check{
	{"every layer's output and gradients", checkLayers},
	{"the branching network's training", checkBranching},
	{"the recommender's training", checkRecommender},
}

// compare fails unless got is want to within a share of want's norm.
func compare[T float32 | float64](what string, got, want []T, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s has %d elements, and should have %d", what, len(got), len(want))
	}
	var difference, norm float64
	for i := range want {
		difference = math.Hypot(difference, float64(got[i]-want[i]))
		norm = math.Hypot(norm, float64(want[i]))
	}
	if !(difference <= tolerance*norm) {
		return fmt.Errorf("%s is off by %.3g, where its norm is %.3g", what, difference, norm)
	}
	return nil
}
