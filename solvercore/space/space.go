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
}

// Design is one point of a space.
type Design struct {
	// Row counts from 0, and is 0 when there is no catalogue.
	Row int `json:"row"`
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
	for _, variable := range variables {
		if err := variable.validate(); err != nil {
			return nil, err
		}
	}
	s := &Space{Catalog: catalog, Variables: variables}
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

// Size counts the designs. It is infinite if a variable is continuous.
func (s *Space) Size() float64 {
	size := float64(s.Catalog.Len())
	for _, variable := range s.Variables {
		size *= variable.Levels()
	}
	return size
}

// At is the design with the given row and a position in [0, 1] for each variable.
func (s *Space) At(row int, unit []float64) Design {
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
	return s.At(rng.IntN(s.Catalog.Len()), unit)
}

// Inputs names a design's values, as an evaluator receives them.
func (s *Space) Inputs(design Design) map[string]any {
	inputs := make(map[string]any, 2*len(s.Variables))
	for t, table := range s.Catalog.Tables {
		part := s.Catalog.Part(design.Row, t)
		for c := range table.Columns {
			inputs[table.Columns[c].Name] = table.Columns[c].Value(part)
		}
	}
	for j, variable := range s.Variables {
		inputs[variable.Name] = design.Values[j]
	}
	return inputs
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
	key := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+8*len(d.Values)), uint32(d.Row))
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

// SampleRows draws count distinct numbers below rows, in random order, in time that grows with count alone.
func SampleRows(rng *rand.Rand, rows, count int) []int {
	moved := make(map[int]int, count) // the entries that a partial shuffle of 0..rows-1 has displaced
	at := func(i int) int {
		if row, found := moved[i]; found {
			return row
		}
		return i
	}
	sample := make([]int, min(count, rows))
	for i := range sample {
		j := i + rng.IntN(rows-i)
		sample[i], moved[j] = at(j), at(i)
	}
	return sample
}
