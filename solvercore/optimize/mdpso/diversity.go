package mdpso

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/space"
)

// diversityConstants are γc0, γmin and λ, at the values of the authors' implementation.
type diversityConstants struct{ max, min, boxSide float64 }

var (
	withoutConstraints = diversityConstants{max: 0.5, min: 1e-10, boxSide: 0.25}
	withConstraints    = diversityConstants{max: 2, min: 1e-5, boxSide: 0.1}
)

// maxDiscrete is γd0.
const maxDiscrete = 0.5

// pressure is how hard the swarm is pushed apart.
type pressure struct {
	// continuous weighs the push away from the leader.
	continuous float64
	// discrete is, for each axis, the chance that a position is rounded at random.
	discrete []float64
}

// diversityPressure measures the box that encloses the particles, corrected by how many of them
// crowd into a small box around the leader, since one outlier can hold the large box open.
func diversityPressure(positions [][]float64, leader []float64, axes []space.Variable, constrained bool) pressure {
	constants := withoutConstraints
	if constrained {
		constants = withConstraints
	}
	spread, outside := make([]float64, len(axes)), make([]bool, len(positions))
	var logSpread, free float64
	for j, axis := range axes {
		low, high := math.Inf(1), math.Inf(-1)
		for _, x := range positions {
			low, high = min(low, x[j]), max(high, x[j])
		}
		spread[j] = high - low
		side := constants.boxSide * spread[j]
		top := max(low+side, min(leader[j]+side/2, high))
		for i, x := range positions {
			outside[i] = outside[i] || x[j] > top || x[j] < top-side
		}
		if axis.Min < axis.Max {
			logSpread, free = logSpread+math.Log(spread[j]), free+1
		}
	}
	crowd := 0
	for _, isOutside := range outside {
		if !isOutside {
			crowd++
		}
	}
	free = max(free, 1)
	correction := math.Pow(constants.boxSide*float64(len(positions)+1)/float64(crowd+1), 1/free)
	diversity := correction * math.Exp(logSpread/free)
	result := pressure{continuous: constants.max * math.Pow(constants.min, diversity*diversity), discrete: spread}
	for j, axis := range axes {
		diversity := correction * spread[j]
		result.discrete[j] = maxDiscrete * math.Pow(axis.Levels(), -diversity*diversity)
	}
	return result
}
