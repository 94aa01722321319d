package batch

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Points gives one coordinate, in [0, 1), of one point of a sample.
type Points func(point, dimension int) float64

// Sampler lays out a number of points in the unit box.
type Sampler func(count, dimensions int, seed int64) Points

// LatinHypercube puts one point in each of count equal slices of every axis.
func LatinHypercube(count, _ int, seed int64) Points {
	return func(point, dimension int) float64 {
		key := hash(uint64(seed), uint64(dimension))
		within := float64(hash(^key, uint64(point))>>40) / (1 << 24)
		return (float64(permute(point, count, key)) + within) / float64(count)
	}
}

// sample computes each design from its index, so that it stores none.
type sample struct {
	space  *space.Space
	count  int
	seed   int64
	design func(index int) space.Design
}

func (s sample) Len() int { return s.count }

func (s sample) Request(index int) (evaluate.Request, error) {
	return newRequest(index, s.seed, s.space.Inputs(s.design(index))), nil
}

// Sample draws count designs. The catalogue's row is one more axis of the sample, unless rowsPerPoint is
// above 1: then that many consecutive designs share their variables, and have distinct rows drawn at random.
func Sample(s *space.Space, sampler Sampler, count, rowsPerPoint int, seed int64) (Designs, error) {
	rows, variables := s.Catalog.Len(), len(s.Variables)
	if rowsPerPoint > rows {
		return nil, input.Errorf("sample.rowsPerPoint is %d, but the catalogue has %d rows", rowsPerPoint, rows)
	}
	points := sampler((count+rowsPerPoint-1)/rowsPerPoint, variables+1, seed)
	return sample{s, count, seed, func(index int) space.Design {
		point := index / rowsPerPoint
		unit := make([]float64, variables)
		for j := range unit {
			unit[j] = points(point, j)
		}
		if rowsPerPoint > 1 {
			return s.At(permute(index%rowsPerPoint, rows, hash(^uint64(seed), uint64(point))), unit)
		}
		return s.At(min(int(points(point, variables)*float64(rows)), rows-1), unit)
	}}, nil
}

// Grid is every row of the catalogue at every combination of levels. The rows vary fastest, then the last variable.
func Grid(s *space.Space, levels int, seed int64) (Designs, error) {
	rows := s.Catalog.Len()
	count, values := float64(rows), make([][]float64, len(s.Variables))
	for j, variable := range s.Variables {
		values[j] = gridValues(variable, levels)
		if count *= float64(len(values[j])); count > MaxDesigns {
			return nil, input.Errorf("with variable %q the grid passes the limit of %d designs; use fewer levels, or a sample with a count",
				variable.Name, MaxDesigns)
		}
	}
	return sample{s, int(count), seed, func(index int) space.Design {
		design := space.Design{Row: index % rows, Values: make([]float64, len(values))}
		index /= rows
		for j, choices := range slices.Backward(values) {
			design.Values[j] = choices[index%len(choices)]
			index /= len(choices)
		}
		return design
	}}, nil
}

// gridValues spaces distinct values evenly from bound to bound. A single level is the middle.
func gridValues(variable space.Variable, levels int) []float64 {
	var values []float64
	switch {
	case variable.Levels() <= float64(levels):
		for k := range int(variable.Levels()) {
			values = append(values, variable.Min+float64(k))
		}
	case levels == 1:
		values = append(values, variable.At(0.5))
	default:
		smooth := variable
		smooth.Integer = false
		for k := range levels {
			value := smooth.At(float64(k) / float64(levels-1))
			if variable.Integer {
				value = math.Round(value) + 0 // the sum turns -0 into 0
			}
			values = append(values, value)
		}
	}
	return slices.Compact(values)
}

// permute is a pseudo-random permutation of 0..count-1 that takes no memory. A Feistel network permutes the
// numbers below a power of four, and is applied again until the result is in range.
func permute(index, count int, key uint64) int {
	const rounds = 8
	half := max((bits.Len(uint(count-1))+1)/2, 2)
	mask := uint64(1)<<half - 1
	for x := uint64(index); ; {
		left, right := x>>half, x&mask
		for round := range uint64(rounds) {
			left, right = right, (left+hash(key+round, right))&mask
		}
		if x = left<<half | right; x < uint64(count) {
			return int(x)
		}
	}
}

// hash mixes two numbers into one.
func hash(a, b uint64) uint64 {
	var mixer rand.PCG
	mixer.Seed(a, b)
	mixer.Seed(mixer.Uint64(), a^b)
	return mixer.Uint64()
}
