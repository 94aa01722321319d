package auto

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/feature"
	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// encoder turns designs into the models' points: the row's features, then the variables.
//
// The search moves in the unit box of the relaxed variables, in which an integer may take any value in its range.
type encoder struct {
	*space.Space
	rows     *feature.Rows
	inputs   []gp.Input
	relaxed  []space.Variable
	integers []int
	// lower and upper are the unit box, closed up where a variable is fixed.
	lower, upper []float64
}

func newEncoder(s *space.Space) *encoder {
	e := &encoder{Space: s, rows: feature.Of(s.Catalog)}
	for _, column := range e.rows.Columns {
		e.inputs = append(e.inputs, gp.Input{Width: column.Width(), Wide: column.Wide()})
	}
	for j, variable := range s.Variables {
		e.inputs = append(e.inputs, gp.Input{Width: 1, Wide: variable.Log || scaleOf(variable).Wide()})
		e.lower, e.upper = append(e.lower, 0), append(e.upper, 1)
		if variable.Min == variable.Max {
			e.lower[j], e.upper[j] = 0.5, 0.5
		} else if variable.Integer {
			e.integers = append(e.integers, j)
		}
		variable.Integer = false
		e.relaxed = append(e.relaxed, variable)
	}
	return e
}

func scaleOf(variable space.Variable) feature.Scale {
	return feature.Scale{Low: variable.Min, High: variable.Max}
}

func newPoint(width int) gp.Point {
	both := make([]float64, 2*width)
	return gp.Point{Linear: both[:width], Logarithmic: both[width:]}
}

func (e *encoder) width() int { return e.rows.Width + len(e.relaxed) }

func (e *encoder) pointOf(design space.Design) gp.Point {
	p := newPoint(e.width())
	e.setRow(p, design.Row)
	for j, value := range design.Values {
		e.setValue(p, j, value)
	}
	return p
}

func (e *encoder) setRow(p gp.Point, row int) { e.rows.Fill(row, p.Linear, p.Logarithmic) }

func (e *encoder) setValue(p gp.Point, j int, value float64) {
	scale := scaleOf(e.relaxed[j])
	p.Linear[e.rows.Width+j], p.Logarithmic[e.rows.Width+j] = scale.Linear(value), scale.Logarithmic(value)
}

// setPosition places the variables, and gives the derivatives of their coordinates by the position.
func (e *encoder) setPosition(p, rates gp.Point, x []float64) {
	for j, variable := range e.relaxed {
		value, scale := variable.At(x[j]), scaleOf(variable)
		e.setValue(p, j, value)
		rates.Linear[j], rates.Logarithmic[j] = 1, 1
		if !scale.Bends() {
			continue
		}
		if logByLinear := (scale.High - scale.Low) / (value * scale.LogSpan()); variable.Log {
			rates.Linear[j] = 1 / logByLinear
		} else {
			rates.Logarithmic[j] = logByLinear
		}
	}
}

func (e *encoder) position(design space.Design) []float64 {
	x := make([]float64, len(e.relaxed))
	for j, variable := range e.relaxed {
		x[j] = variable.Unit(design.Values[j])
	}
	return x
}

func (e *encoder) design(row int, x []float64) space.Design {
	design := space.Design{Row: row, Values: make([]float64, len(x))}
	for j, variable := range e.relaxed {
		if design.Values[j] = variable.At(x[j]); e.Variables[j].Integer {
			design.Values[j] = math.Round(design.Values[j]) + 0 // the sum turns -0 into 0
		}
	}
	return design
}

// box is a range of positions.
type box struct{ lower, upper []float64 }

func (e *encoder) whole() box { return box{slices.Clone(e.lower), slices.Clone(e.upper)} }

// around is the positions within a radius, widened so that each integer can move by one.
func (e *encoder) around(design space.Design, radius float64) box {
	b := e.whole()
	for j, centre := range e.position(design) {
		b.lower[j], b.upper[j] = max(b.lower[j], centre-radius), min(b.upper[j], centre+radius)
	}
	for _, j := range e.integers {
		b.lower[j], b.upper[j] = min(b.lower[j], e.level(j, design.Values[j]-1)), max(b.upper[j], e.level(j, design.Values[j]+1))
	}
	return b
}

// level is the position of the variable's nearest value.
func (e *encoder) level(j int, value float64) float64 {
	variable := e.relaxed[j]
	return variable.Unit(min(max(value, variable.Min), variable.Max))
}

// squaredDistance is between two points, halfway between their two scales.
func squaredDistance(a, b gp.Point) (sum float64) {
	for j := range a.Linear {
		gap := (a.Linear[j] - b.Linear[j] + a.Logarithmic[j] - b.Logarithmic[j]) / 2
		sum += gap * gap
	}
	return sum
}
