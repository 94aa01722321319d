package past

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Fingerprint describes an integer column's place in the matrix, from its number of terms alone to ever wider
// surroundings. Costs, sides and bounds are left out, as they change from instance to instance.
type Fingerprint [1 + len(radii)]uint32

// radii are the rounds of refinement after which a fingerprint takes a colour.
var radii = [...]int{1, 3, 24}

// minSizeRatio tells models of which a few columns have come or gone from those that have other columns altogether.
const minSizeRatio = 0.8

// isNumbered reports whether the names of a model's integer columns say no more than their positions, as x1, x2 and so on do.
func isNumbered(model *milp.Model) bool {
	integers := integersOf(model)
	if len(integers) < 2 {
		return false
	}
	split := func(j int32) (prefix string, offset int, ok bool) {
		name := model.ColumnName(int(j))
		prefix = strings.TrimRight(name, "0123456789")
		number, err := strconv.Atoi(name[len(prefix):])
		return prefix, number - int(j), err == nil
	}
	firstPrefix, firstOffset, _ := split(integers[0])
	return !slices.ContainsFunc(integers, func(j int32) bool {
		prefix, offset, ok := split(j)
		return !ok || prefix != firstPrefix || offset != firstOffset
	})
}

func integersOf(model *milp.Model) (integers []int32) {
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			integers = append(integers, int32(j))
		}
	}
	return integers
}

// mix is the finaliser of SplitMix64. Fingerprints are stored, so it must not change.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// fingerprints returns those of the integer columns, by colour refinement (Weisfeiler and Leman, 1968): a column's next
// colour sums up its coefficients and its rows, and a row's its coefficients and its columns. The order of neither matters.
// The first round leaves the rows' other columns out, so that one that is added or removed changes no other's colour.
func fingerprints(model *milp.Model) []Fingerprint {
	integers := integersOf(model)
	prints := make([]Fingerprint, len(integers))
	colours, next := make([]uint64, len(model.Columns)), make([]uint64, len(model.Columns))
	for _, j := range model.Index {
		colours[j]++
	}
	level := 0
	record := func() {
		for k, j := range integers {
			prints[k][level] = uint32(colours[j])
		}
		level++
	}
	record()
	// Writers differ in a coefficient's last digits.
	weight := func(value float64) uint64 { return uint64(math.Float32bits(float32(value))) << 32 }
	for round := 1; level < len(Fingerprint{}); round++ {
		for j, colour := range colours {
			next[j] = mix(colour)
		}
		for i := range model.Rows {
			columns, values := model.Terms(i)
			var row uint64
			if round > 1 {
				for k, j := range columns {
					row += mix(colours[j] ^ weight(values[k]))
				}
			}
			for k, j := range columns {
				next[j] += mix(row ^ weight(values[k]))
			}
		}
		colours, next = next, colours
		if round == radii[level-1] {
			record()
		}
	}
	return prints
}

// align returns, for each of one model's integer columns, the place of its counterpart among another's, or -1.
// Columns are paired by the widest surroundings that they share, and the rest by lying next to a pair.
func align(from, to []Fingerprint) []int32 {
	a := alignment{from: from, to: to, places: slices.Repeat([]int32{-1}, len(from)), taken: make([]bool, len(to))}
	if float64(min(len(from), len(to))) < minSizeRatio*float64(max(len(from), len(to))) {
		return a.places
	}
	widest := len(Fingerprint{}) - 1
	a.pairClasses(widest)
	// With the same pattern and other coefficients, narrower colours agree only by chance.
	samePattern := slices.EqualFunc(from, to, func(x, y Fingerprint) bool { return x[0] == y[0] })
	for level := widest - 1; level > 0 && !samePattern; level-- {
		a.pairClasses(level)
	}
	a.extend()
	return a.places
}

type alignment struct {
	from, to []Fingerprint
	places   []int32
	taken    []bool
}

func (a *alignment) pair(k, place int32) { a.places[k], a.taken[place] = place, true }

// pairClasses pairs, in order, the free columns of each colour that has as many in both models.
func (a *alignment) pairClasses(level int) {
	classes := map[uint32][2][]int32{}
	add := func(side, k int, colour uint32) {
		class := classes[colour]
		class[side] = append(class[side], int32(k))
		classes[colour] = class
	}
	for k, place := range a.places {
		if place < 0 {
			add(0, k, a.from[k][level])
		}
	}
	for k, taken := range a.taken {
		if !taken {
			add(1, k, a.to[k][level])
		}
	}
	for _, class := range classes {
		if len(class[0]) != len(class[1]) {
			continue
		}
		for at, k := range class[0] {
			a.pair(k, class[1][at])
		}
	}
}

// extend pairs the columns that follow a pair or the start, and then those that precede a pair or the end, for as long as
// they have as many terms.
func (a *alignment) extend() {
	// follow returns the column's place, after trying the one that is expected.
	follow := func(k int, expected int32) int32 {
		free := a.places[k] < 0 && expected >= 0 && int(expected) < len(a.to) && !a.taken[expected]
		if free && a.from[k][0] == a.to[expected][0] {
			a.pair(int32(k), expected)
		}
		if a.places[k] < 0 {
			return math.MinInt32 / 2
		}
		return a.places[k]
	}
	last := int32(-1)
	for k := range a.from {
		last = follow(k, last+1)
	}
	last = int32(len(a.to))
	for k := range slices.Backward(a.from) {
		last = follow(k, last-1)
	}
}
