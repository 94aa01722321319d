package batch

import (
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

// Sample draws count legal designs. The catalogue's row is one more axis of the sample, unless rowsPerPoint is
// above 1: then that many consecutive designs share their variables, and have distinct rows drawn at random.
// A catalogue with more rows than can be numbered has an axis for each table.
func Sample(s *space.Space, sampler Sampler, count, rowsPerPoint int, seed int64) (Designs, error) {
	if rowsPerPoint > s.Catalog.Len() {
		return nil, input.Errorf("sample.rowsPerPoint is %d, but the catalogue has %d rows", rowsPerPoint, s.Catalog.Len())
	}
	draw := func(count int) sample { return drawSample(s, sampler, count, rowsPerPoint, seed) }
	if len(s.Rules) == 0 {
		return draw(count), nil
	}
	// A larger sample has enough legal designs, and they are as evenly spread as it is.
	for drawn := count; ; {
		legal := draw(drawn).legalPart(count)
		switch {
		case legal.count == count:
			return legal, nil
		case drawn == maxDrawn || legal.count == 0 && drawn >= maxDrawn/20:
			return nil, input.Errorf("only %d of %d sampled designs keep the rules, and sample.count is %d; narrow the variables' bounds", legal.count, drawn, count)
		}
		drawn = int(min(1.1*float64(drawn)*float64(count+1)/float64(legal.count+1)+1, maxDrawn))
	}
}

// maxDrawn bounds the designs that are drawn to find a sample's legal ones.
const maxDrawn = 2 * MaxDesigns

func drawSample(s *space.Space, sampler Sampler, count, rowsPerPoint int, seed int64) sample {
	rows, variables, rowAxes := s.Catalog.Len(), len(s.Variables), 1
	if rows > space.MaxTableRows {
		rowAxes = len(s.Catalog.Tables)
	}
	points := sampler((count+rowsPerPoint-1)/rowsPerPoint, variables+rowAxes, seed)
	pick := func(point, axis, choices int) int { return min(int(points(point, axis)*float64(choices)), choices-1) }
	rowOf := func(index int) (row space.Row) {
		point := index / rowsPerPoint
		switch {
		case rowsPerPoint > 1 && rows == space.MaxLen:
			return s.Catalog.Random(rand.New(rand.NewPCG(hash(uint64(seed), uint64(index)), 0)))
		case rowsPerPoint > 1:
			return s.Catalog.RowAt(permute(index%rowsPerPoint, rows, hash(^uint64(seed), uint64(point))))
		case rowAxes == 1:
			return s.Catalog.RowAt(pick(point, variables, rows))
		}
		for t, table := range s.Catalog.Tables {
			row = row.With(t, pick(point, variables+t, table.Len()))
		}
		return row
	}
	return sample{s, count, seed, func(index int) space.Design {
		unit := make([]float64, variables)
		for j := range unit {
			unit[j] = points(index/rowsPerPoint, j)
		}
		return s.At(rowOf(index), unit)
	}}
}

// legalPart is the first legal designs, up to a limit.
func (s sample) legalPart(limit int) sample {
	var indexes []int32
	for index := 0; index < s.count && len(indexes) < limit; index++ {
		if s.space.Legal(s.design(index)) {
			indexes = append(indexes, int32(index))
		}
	}
	return sample{s.space, len(indexes), s.seed, func(index int) space.Design { return s.design(int(indexes[index])) }}
}

// Grid is every row of the catalogue at every combination of levels, but for the designs that break a rule.
// The rows vary fastest, then the last variable.
func Grid(s *space.Space, levels int, seed int64) (Designs, error) {
	rows := s.Catalog.Len()
	if rows > MaxDesigns {
		return nil, input.Errorf("the catalogue's rows alone pass the limit of %d designs; use a sample with a count", MaxDesigns)
	}
	count, values := float64(rows), make([][]float64, len(s.Variables))
	for j, variable := range s.Variables {
		values[j] = gridValues(variable, levels)
		count *= float64(len(values[j]))
		if count > MaxDesigns {
			return nil, input.Errorf("with variable %q the grid passes the limit of %d designs; use fewer levels, or a sample with a count",
				variable.Name, MaxDesigns)
		}
	}
	grid := sample{s, int(count), seed, func(index int) space.Design {
		design := space.Design{Row: s.Catalog.RowAt(index % rows), Values: make([]float64, len(values))}
		index /= rows
		for j, choices := range slices.Backward(values) {
			design.Values[j] = choices[index%len(choices)]
			index /= len(choices)
		}
		return design
	}}
	if len(s.Rules) > 0 {
		grid = grid.legalPart(grid.count)
	}
	if grid.count == 0 {
		return nil, input.Errorf("no design of the grid keeps the rules")
	}
	return grid, nil
}

// gridValues spaces distinct values evenly from bound to bound. A single level is the middle. Listed values are all taken.
func gridValues(variable space.Variable, levels int) []float64 {
	var values []float64
	switch {
	case len(variable.Values) > 0:
		return variable.Values
	case variable.Min == variable.Max:
		return []float64{variable.Min}
	case variable.Levels() <= float64(levels):
		for k := range int(variable.Levels()) {
			values = append(values, variable.Level(float64(k)))
		}
	case levels == 1:
		values = append(values, variable.At(0.5))
	default:
		for k := range levels {
			values = append(values, variable.Nearest(variable.Relaxed().At(float64(k)/float64(levels-1))))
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
		x = left<<half | right
		if x < uint64(count) {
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
