package past

import (
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// minCoverage is the share of a model's integer columns that a past solution must have, to be of use to it.
const minCoverage = 0.5

// Shape identifies a model's columns by their number and by which are integers. Policies of format version 1 had no names.
type Shape struct {
	Columns  int    `json:"columns"`
	Integers int    `json:"integers"`
	Pattern  uint32 `json:"pattern"`
}

// ShapeOf returns a model's shape.
func ShapeOf(model *milp.Model) Shape {
	shape, integral := Shape{Columns: len(model.Columns)}, make([]byte, len(model.Columns))
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			integral[j] = 1
			shape.Integers++
		}
	}
	shape.Pattern = crc32.ChecksumIEEE(integral)
	return shape
}

// Matched are the past solutions that are of use to one model.
type Matched struct {
	List  []Solution
	model *milp.Model
	// places has the model's column for each remembered one, or -1.
	places []int32
}

// ErrOtherColumns says that no past solution is of use to a model.
var ErrOtherColumns = errors.New("it has no past solution with these columns")

// Match maps the solutions onto a model, or returns [ErrOtherColumns].
func (s *Solutions) Match(model *milp.Model) (*Matched, error) {
	shape := ShapeOf(model)
	m := &Matched{model: model}
	switch {
	case s.Fingerprints != nil && isNumbered(model):
		m.places = placesByStructure(s.Fingerprints, model)
	case s.Shape == nil:
		m.places = placesByName(s.Names, model)
	case *s.Shape == shape:
		m.places = placesByPosition(model)
	default:
		return nil, ErrOtherColumns
	}
	placed := 0
	for _, place := range m.places {
		if place >= 0 {
			placed++
		}
	}
	for _, solution := range s.List {
		covered := placed
		for _, j := range solution.Absent {
			if m.places[j] >= 0 {
				covered--
			}
		}
		if covered > 0 && float64(covered) >= minCoverage*float64(shape.Integers) {
			m.List = append(m.List, solution)
		}
	}
	if len(m.List) == 0 {
		return nil, ErrOtherColumns
	}
	return m, nil
}

func placesByPosition(model *milp.Model) []int32 {
	places := slices.Repeat([]int32{-1}, len(model.Columns))
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			places[j] = int32(j)
		}
	}
	return places
}

func placesByStructure(remembered []Fingerprint, model *milp.Model) []int32 {
	integers := integersOf(model)
	places := align(remembered, fingerprints(model))
	for k, place := range places {
		if place >= 0 {
			places[k] = integers[place]
		}
	}
	return places
}

// placesByName matches names as they are, and then those that are left without their punctuation.
func placesByName(names []string, model *milp.Model) []int32 {
	places := slices.Repeat([]int32{-1}, len(names))
	taken := make([]bool, len(model.Columns))
	for _, spelling := range []func(string) string{func(name string) string { return name }, plain} {
		free := map[string]int32{}
		for j, column := range model.Columns {
			if column.Kind.Integral() && !taken[j] {
				free[spelling(model.ColumnName(j))] = int32(j)
			}
		}
		for k, name := range names {
			if places[k] >= 0 || len(free) == 0 {
				continue
			}
			if j, found := free[spelling(name)]; found && !taken[j] {
				places[k], taken[j] = j, true
			}
		}
	}
	return places
}

// plain spells x[1,2], x(1_2) and x_1_2 alike, as the writers of LP and MPS files replace different characters.
func plain(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "_")
}

// Guess returns the kth solution as a point of the model. It is NaN in continuous columns, and in those that are new.
func (m *Matched) Guess(k int) []float64 {
	guess := slices.Repeat([]float64{math.NaN()}, len(m.model.Columns))
	set := func(j int32, value float64) {
		if place := m.places[j]; place >= 0 {
			guess[place] = value
		}
	}
	for j := range m.places {
		set(int32(j), 0)
	}
	solution := m.List[k]
	for _, j := range solution.Absent {
		set(j, math.NaN())
	}
	for at, j := range solution.Nonzero {
		set(j, solution.Values[at])
	}
	return guess
}

// Guesses returns every solution as [Matched.Guess] does.
func (m *Matched) Guesses() [][]float64 {
	guesses := make([][]float64, len(m.List))
	for k := range guesses {
		guesses[k] = m.Guess(k)
	}
	return guesses
}
