// Package space describes the designs that a search or a sample can choose from: a row of a
// catalogue, and a value for each variable.
package space

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// MaxVariables is the limit on variables.
const MaxVariables = 200

// Space is a catalogue and some variables. Either may be empty.
type Space struct {
	Catalog   Catalog
	Variables []Variable
	// Rules must all hold for a design to be evaluated.
	Rules []Rule
}

// Design is one point of a space.
type Design struct {
	Row Row `json:"row"`
	// Values are the variables', in their order and their own units.
	Values []float64 `json:"values,omitempty"`
}

// New checks that the bounds make sense and that no two inputs share a name.
func New(catalog Catalog, variables []Variable) (*Space, error) {
	if len(catalog.Tables) == 0 && len(variables) == 0 {
		return nil, input.Errorf("there is nothing to choose: give a catalog, variables or both")
	}
	if len(variables) > MaxVariables {
		return nil, input.Errorf("%d variables pass the limit of %d", len(variables), MaxVariables)
	}
	s := &Space{Catalog: catalog}
	for _, given := range variables {
		variable, err := given.normalised()
		if err != nil {
			return nil, err
		}
		s.Variables = append(s.Variables, variable)
	}
	seen := map[string]bool{}
	for _, name := range s.Names() {
		if seen[name] {
			return nil, input.Errorf("two inputs are called %q: catalogue columns and variables need distinct names", name)
		}
		seen[name] = true
	}
	return s, nil
}

// Names lists the inputs: the catalogue's columns, then the variables.
func (s *Space) Names() []string {
	var names []string
	for _, table := range s.Catalog.Tables {
		for _, column := range table.Columns {
			names = append(names, column.Name)
		}
	}
	for _, variable := range s.Variables {
		names = append(names, variable.Name)
	}
	return names
}

// Size counts the designs, legal or not. It is infinite if a variable is continuous.
func (s *Space) Size() float64 {
	size := s.Catalog.Size()
	for _, variable := range s.Variables {
		size *= variable.Levels()
	}
	return size
}

// At is the design with the given row and a position in [0, 1] for each variable.
func (s *Space) At(row Row, unit []float64) Design {
	design := Design{Row: row, Values: make([]float64, len(s.Variables))}
	for j, variable := range s.Variables {
		design.Values[j] = variable.At(unit[j])
	}
	return design
}

// Unit is the position of each of a design's variables in [0, 1].
func (s *Space) Unit(design Design) []float64 {
	unit := make([]float64, len(s.Variables))
	for j, variable := range s.Variables {
		unit[j] = variable.Unit(design.Values[j])
	}
	return unit
}

// Random draws a design uniformly.
func (s *Space) Random(rng *rand.Rand) Design {
	unit := make([]float64, len(s.Variables))
	for j := range unit {
		unit[j] = rng.Float64()
	}
	return s.At(s.Catalog.Random(rng), unit)
}

// Inputs names a design's values, as an evaluator receives them.
func (s *Space) Inputs(design Design) map[string]any {
	inputs := make(map[string]any, 2*len(s.Variables))
	for t, table := range s.Catalog.Tables {
		part := design.Row.Part(t)
		for c := range table.Columns {
			inputs[table.Columns[c].Name] = table.Columns[c].Value(part)
		}
	}
	for j, variable := range s.Variables {
		inputs[variable.Name] = design.Values[j]
	}
	return inputs
}

// Readers has a function for each input, which gives what [Space.Inputs] would under that name.
func (s *Space) Readers() map[string]func(Design) any {
	readers := map[string]func(Design) any{}
	for t, table := range s.Catalog.Tables {
		for _, column := range table.Columns {
			readers[column.Name] = func(design Design) any { return column.Value(design.Row.Part(t)) }
		}
	}
	for j, variable := range s.Variables {
		readers[variable.Name] = func(design Design) any { return design.Values[j] }
	}
	return readers
}

// Locate finds the design that the cells describe.
func (s *Space) Locate(cells Cells) (Design, Match) {
	row, match := s.Catalog.Locate(cells)
	if match != Found {
		return Design{}, match
	}
	design := Design{Row: row, Values: make([]float64, len(s.Variables))}
	for j, variable := range s.Variables {
		text, present := cells(variable.Name, true)
		if !present {
			return Design{}, Incomplete
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !variable.Allows(value) {
			return Design{}, Absent
		}
		design.Values[j] = value
	}
	return design, Found
}

// Key is equal for equal designs, and serves as a map key.
func (d Design) Key() string {
	key := append(make([]byte, 0, len(d.Row.packed)+8*len(d.Values)), d.Row.packed...)
	for _, value := range d.Values {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value))
	}
	return string(key)
}

// LatinHypercube draws count points of the unit box, so that each of count equal slices of each axis holds one.
func LatinHypercube(rng *rand.Rand, count, dimensions int) [][]float64 {
	points := make([][]float64, count)
	for i := range points {
		points[i] = make([]float64, dimensions)
	}
	for j := range dimensions {
		for i, slice := range rng.Perm(count) {
			points[i][j] = (float64(slice) + rng.Float64()) / float64(count)
		}
	}
	return points
}

// SampleIndexes draws up to count distinct numbers below limit, in random order, in time that grows with count alone.
func SampleIndexes(rng *rand.Rand, limit, count int) []int {
	sample := make([]int, min(count, limit))
	moved := make(map[int]int, len(sample)) // the entries that a partial shuffle of 0..limit-1 has displaced
	at := func(i int) int {
		if index, found := moved[i]; found {
			return index
		}
		return i
	}
	for i := range sample {
		j := i + rng.IntN(limit-i)
		sample[i], moved[j] = at(j), at(i)
	}
	return sample
}
