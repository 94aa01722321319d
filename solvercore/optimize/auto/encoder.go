package auto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/feature"
	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// encoder turns designs into the models' points: the row's features, then the axes.
//
// The search moves in the unit box of the axes, each relaxed to take any value in its range. The axes are the variables,
// and the tables whose parts differ in one number only, as a series of resistors does. A row here picks from the other tables.
type encoder struct {
	*space.Space
	// tables lists those that a row picks from, and rowCount is the size of their product.
	tables   []int
	rowCount float64
	rows     *feature.Rows
	axes     []axis
	// discrete lists the axes that have two levels or more.
	discrete []int
	inputs   []gp.Input
	// lower and upper are the unit box, closed up where a variable is fixed.
	lower, upper []float64
}

type axis struct {
	space.Variable
	relaxed space.Variable
	scale   feature.Scale
	// A table's axis has its place in the catalogue, its column, and the part at each level.
	table  int
	column []float64
	parts  []int
}

func newEncoder(s *space.Space) *encoder {
	e := &encoder{Space: s, rowCount: 1}
	for _, variable := range s.Variables {
		e.axes = append(e.axes, axis{Variable: variable})
	}
	var columns []feature.Column
	for t, table := range s.Catalog.Tables {
		described := feature.Describe(space.Catalog{Tables: []*space.Table{table}})
		if series, isSeries := seriesOf(table, described); isSeries {
			series.table = t
			e.axes = append(e.axes, series)
			continue
		}
		e.tables = append(e.tables, t)
		e.rowCount *= float64(table.Len())
		columns = append(columns, described...)
	}
	e.rows, _ = feature.Encode(columns, s.Catalog) // it has every column that describes it
	for _, column := range columns {
		e.inputs = append(e.inputs, gp.Input{Width: column.Width(), Wide: column.Wide()})
	}
	for j := range e.axes {
		e.prepare(j)
	}
	return e
}

// seriesOf reports false unless one column of distinct numbers is all that describes the table.
func seriesOf(table *space.Table, described []feature.Column) (axis, bool) {
	if len(described) != 1 || described[0].Levels != nil || described[0].Hashed {
		return axis{}, false
	}
	name := described[0].Name
	numbers := table.Columns[slices.IndexFunc(table.Columns, func(c space.Column) bool { return c.Name == name })].Numbers
	sorted := slices.Compact(slices.Sorted(slices.Values(numbers)))
	if len(sorted) < len(numbers) || math.IsNaN(sorted[0]) {
		return axis{}, false
	}
	series := axis{Variable: space.Variable{Name: name, Min: sorted[0], Max: sorted[len(sorted)-1], Values: sorted}, column: numbers}
	for part := range numbers {
		series.parts = append(series.parts, part)
	}
	slices.SortFunc(series.parts, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	return series, true
}

func (e *encoder) prepare(j int) {
	a := &e.axes[j]
	a.relaxed, a.scale = a.Relaxed(), feature.Scale{Low: a.Min, High: a.Max}
	// Listed values that are spaced more evenly in their logarithms are searched that way.
	if median := len(a.Values) / 2; len(a.Values) > 2 && a.scale.Bends() {
		a.relaxed.Log = a.Log || math.Abs(a.scale.Logarithmic(a.Values[median])) < math.Abs(a.scale.Linear(a.Values[median]))
	}
	e.inputs = append(e.inputs, gp.Input{Width: 1, Wide: a.Log || a.scale.Wide()})
	low, high := 0.0, 1.0
	if a.Min == a.Max {
		low, high = 0.5, 0.5
	} else if a.Discrete() {
		e.discrete = append(e.discrete, j)
	}
	e.lower, e.upper = append(e.lower, low), append(e.upper, high)
}

// rowOf leaves out the parts that are axes.
func (e *encoder) rowOf(design space.Design) space.Row {
	row := design.Row
	for _, a := range e.axes[len(e.Variables):] {
		row = row.With(a.table, 0)
	}
	return row
}

func (e *encoder) randomRow(rng *rand.Rand) space.Row {
	return e.rowOf(space.Design{Row: e.Catalog.Random(rng)})
}

// value is a design's on one axis.
func (e *encoder) value(design space.Design, j int) float64 {
	if j < len(e.Variables) {
		return design.Values[j]
	}
	return e.axes[j].column[design.Row.Part(e.axes[j].table)]
}

func newPoint(width int) gp.Point {
	both := make([]float64, 2*width)
	return gp.Point{Linear: both[:width], Logarithmic: both[width:]}
}

func (e *encoder) width() int { return e.rows.Width + len(e.axes) }

func (e *encoder) pointOf(design space.Design) gp.Point {
	p := newPoint(e.width())
	e.setDesign(p, design)
	return p
}

func (e *encoder) setDesign(p gp.Point, design space.Design) {
	e.setRow(p, design.Row)
	for j := range e.axes {
		e.setValue(p, j, e.value(design, j))
	}
}

func (e *encoder) setRow(p gp.Point, row space.Row) { e.rows.Fill(row, p.Linear, p.Logarithmic) }

func (e *encoder) setValue(p gp.Point, j int, value float64) {
	p.Linear[e.rows.Width+j] = e.axes[j].scale.Linear(value)
	p.Logarithmic[e.rows.Width+j] = e.axes[j].scale.Logarithmic(value)
}

// setPosition places the axes, and gives the derivatives of their coordinates by the position.
func (e *encoder) setPosition(p, rates gp.Point, x []float64) {
	for j := range e.axes {
		a := &e.axes[j]
		value := a.relaxed.At(x[j])
		e.setValue(p, j, value)
		rates.Linear[j], rates.Logarithmic[j] = 1, 1
		if !a.scale.Bends() {
			continue
		}
		if logByLinear := (a.Max - a.Min) / (value * a.scale.LogSpan()); a.relaxed.Log {
			rates.Linear[j] = 1 / logByLinear
		} else {
			rates.Logarithmic[j] = logByLinear
		}
	}
}

func (e *encoder) position(design space.Design) []float64 {
	x := make([]float64, len(e.axes))
	for j := range x {
		x[j] = e.axes[j].relaxed.Unit(e.value(design, j))
	}
	return x
}

// design is the one nearest to a position.
func (e *encoder) design(row space.Row, x []float64) space.Design {
	design := e.relaxedDesign(row, x)
	for j := range design.Values {
		design.Values[j] = e.axes[j].Nearest(design.Values[j])
	}
	return design
}

// relaxedDesign leaves the variables between their levels.
func (e *encoder) relaxedDesign(row space.Row, x []float64) space.Design {
	design := space.Design{Row: row, Values: make([]float64, len(e.Variables))}
	for j := range e.axes {
		if a := &e.axes[j]; a.parts != nil {
			design.Row = design.Row.With(a.table, a.parts[int(math.Round(a.indexAt(x[j])))])
		} else {
			design.Values[j] = a.relaxed.At(x[j])
		}
	}
	return design
}

// indexAt is the level at a position. Between two levels it has a fraction.
func (a *axis) indexAt(position float64) float64 { return a.Index(a.relaxed.At(position)) }

// positionOf is that of a level, or of the nearest bound.
func (a *axis) positionOf(index float64) float64 { return a.relaxed.Unit(a.Level(index)) }

// squaredDistance is between two points, halfway between their two scales.
func squaredDistance(a, b gp.Point) (sum float64) {
	for j := range a.Linear {
		gap := (a.Linear[j] - b.Linear[j] + a.Logarithmic[j] - b.Logarithmic[j]) / 2
		sum += gap * gap
	}
	return sum
}
