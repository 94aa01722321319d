package milptest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// IllScaledKinds is the number of consecutive seeds in which [IllScaled] goes through its kinds.
const IllScaledKinds = 8

// IllScaled returns a model that [Enumerate] can solve, with numbers of the kinds that mislead a floating-point engine.
// Their sizes run from the harmless to the absurd. The model's name says which kind it has.
func IllScaled(seed uint64) *milp.Model {
	g := generator{rand.New(rand.NewPCG(seed, 7))}
	kinds := [IllScaledKinds]struct {
		name string
		make func() *milp.Model
	}{
		{"big-m", func() *milp.Model { return g.withBigM(g.ordinary()) }},
		{"big-m", func() *milp.Model { return g.withBigM(g.withBigM(g.ordinary())) }},
		{"large-weights", func() *milp.Model { return g.knapsack(g.power(4, 12), 1) }},
		{"large-costs", func() *milp.Model { return g.knapsack(1, g.power(4, 12)) }},
		{"units", func() *milp.Model { return g.withUnits(g.ordinary()) }},
		{"penalties", func() *milp.Model { return g.withPenalty(g.ordinary()) }},
		{"distant", func() *milp.Model { return g.distant(g.ordinary()) }},
		{"conditions", func() *milp.Model { return g.withUnits(g.withConditions(g.withBigM(g.ordinary()))) }},
	}
	kind := kinds[seed%IllScaledKinds]
	model := kind.make()
	model.Name = kind.name
	return model
}

type generator struct{ *rand.Rand }

func (g generator) between(low, high int) float64 { return float64(low + g.IntN(high-low+1)) }

func (g generator) power(low, high int) float64 { return math.Pow10(int(g.between(low, high))) }

// coefficient is small, not zero, and now and then has a decimal.
func (g generator) coefficient() float64 {
	value := g.between(1, 9) * (2*g.between(0, 1) - 1)
	if g.IntN(4) == 0 {
		return value / 10
	}
	return value
}

// ordinary has two or three binaries, then an integer or none, then one or two continuous columns, which may be unbounded.
// Its rows hold at some point, as a rule.
func (g generator) ordinary() *milp.Model {
	m := &milp.Model{Maximize: g.IntN(2) == 0}
	var point []float64
	add := func(kind milp.Kind, lower, upper float64) {
		m.AddColumn(milp.Column{Name: fmt.Sprint("x", len(point)), Kind: kind, Lower: lower, Upper: upper, Cost: g.between(-9, 9)})
		point = append(point, g.between(int(lower), int(upper)))
	}
	for range 2 + g.IntN(2) {
		add(milp.Integer, 0, 1)
	}
	if lower := g.between(-3, 2); g.IntN(2) == 0 {
		add(milp.Integer, lower, lower+g.between(1, 3))
	}
	for range 1 + g.IntN(2) {
		add(milp.Continuous, min(0, g.between(-5, 8)), g.between(1, 20))
		column := &m.Columns[len(point)-1]
		if g.IntN(3) == 0 {
			column.Upper = milp.Inf
		}
		if g.IntN(8) == 0 {
			column.Lower = -milp.Inf
		}
	}
	for i := range 1 + g.IntN(3) {
		row := m.AddRow(fmt.Sprint("r", i), -milp.Inf, milp.Inf, g.terms(m)...)
		at := math.Round(10*m.Activity(row, point)) / 10
		below, above := sum(at, -g.between(-2, 12)/2), sum(at, g.between(-2, 12)/2)
		sides := [][2]float64{{-milp.Inf, above}, {below, milp.Inf}, {min(below, above), max(below, above)}, {at, at}}[g.IntN(13)/4]
		m.Rows[row].Lower, m.Rows[row].Upper = sides[0], sides[1]
	}
	return m
}

func (g generator) terms(m *milp.Model) (terms []milp.Term) {
	for _, j := range g.Perm(len(m.Columns))[:2+g.IntN(2)] {
		terms = append(terms, milp.Term{Column: j, Value: g.coefficient()})
	}
	return terms
}

// withBigM adds a row that a binary switches off.
func (g generator) withBigM(m *milp.Model) *milp.Model {
	binary, bigM := g.IntN(2), g.power(4, 12)*g.between(1, 3)
	terms := []milp.Term{{Column: 2 + g.IntN(len(m.Columns)-2), Value: 1}}
	side := 0.0
	if g.IntN(3) > 0 {
		terms, side = g.terms(m), g.between(-100, 100)/10
	}
	for k := range terms {
		if terms[k].Column == binary {
			terms[k].Value = 0
		}
	}
	if g.IntN(2) == 0 {
		bigM, side = -bigM, sum(side, bigM)
	}
	m.AddRow(fmt.Sprint("m", len(m.Rows)), -milp.Inf, side, append(terms, milp.Term{Column: binary, Value: -bigM})...)
	return m
}

// knapsack has weights and costs that are small multiples of a unit, plus a little. The little decides.
func (g generator) knapsack(weightUnit, costUnit float64) *milp.Model {
	m := &milp.Model{Maximize: true}
	nearMultiple := func(unit float64) float64 { return unit*g.between(1, 4) + g.between(1, 50) }
	for j := range 9 {
		m.AddBinary(fmt.Sprint("x", j), nearMultiple(costUnit))
	}
	for i := range 1 + g.IntN(2) {
		var terms []milp.Term
		var chosen float64
		for j := range m.Columns {
			terms = append(terms, milp.Term{Column: j, Value: nearMultiple(weightUnit)})
			chosen += terms[j].Value * g.between(0, 1)
		}
		if g.IntN(4) == 0 {
			m.AddRow(fmt.Sprint("c", i), chosen, chosen, terms...)
		} else {
			m.AddRow(fmt.Sprint("c", i), -milp.Inf, chosen+g.between(-20, 20), terms...)
		}
	}
	if g.IntN(4) == 0 {
		scaleRow(m, 0, 1/weightUnit)
	}
	return m
}

// withUnits measures the last column, and perhaps a row or the objective, in other units.
func (g generator) withUnits(m *milp.Model) *milp.Model {
	j, unit := len(m.Columns)-1, g.power(-12, 9)
	column := &m.Columns[j]
	inverse := math.Pow10(-int(math.Round(math.Log10(unit))))
	column.Lower, column.Upper, column.Cost = times(column.Lower, inverse), times(column.Upper, inverse), times(column.Cost, unit)
	for k, index := range m.Index {
		if int(index) == j {
			m.Value[k] = times(m.Value[k], unit)
		}
	}
	if g.IntN(2) == 0 {
		scaleRow(m, 0, g.power(-9, 7))
	}
	if factor := g.power(-4, 6); g.IntN(4) == 0 {
		for j := range m.Columns {
			m.Columns[j].Cost = times(m.Columns[j].Cost, factor)
		}
	}
	return m
}

// withPenalty lets a row be broken at a high price, or gives a column a tiny one.
func (g generator) withPenalty(m *milp.Model) *milp.Model {
	if g.IntN(4) == 0 {
		last := &m.Columns[len(m.Columns)-1]
		last.Cost, last.Upper = times(g.coefficient(), g.power(-12, -5)), g.power(3, 12)
		return m
	}
	terms := g.terms(m)
	slack := m.AddContinuous("slack", 0, milp.Inf, m.Sense()*g.power(5, 12))
	m.AddRow("soft", g.between(-10, 20)/2, milp.Inf, append(terms, milp.Term{Column: slack, Value: 1})...)
	return m
}

// distant moves the columns that are not binary far from the origin.
func (g generator) distant(m *milp.Model) *milp.Model {
	offsets := make([]float64, len(m.Columns))
	for j := range m.Columns {
		if column := &m.Columns[j]; !column.Binary() {
			offsets[j] = 10 * math.Floor(g.Float64()*g.power(4, 11))
			column.Lower, column.Upper = column.Lower+offsets[j], column.Upper+offsets[j]
			m.Offset -= column.Cost * offsets[j]
		}
	}
	for i := range m.Rows {
		moved := math.Round(m.Activity(i, offsets))
		m.Rows[i].Lower, m.Rows[i].Upper = sum(m.Rows[i].Lower, moved), sum(m.Rows[i].Upper, moved)
	}
	return m
}

// withConditions gives the first row an indicator, the last column a hole, or the first three columns a set.
func (g generator) withConditions(m *milp.Model) *milp.Model {
	last := &m.Columns[len(m.Columns)-1]
	switch choice := g.IntN(4); {
	case choice == 0:
		last.Kind, last.Lower, last.Upper = milp.SemiContinuous, g.between(1, 4), g.between(5, 30)
	case choice == 1 && m.Columns[2].Kind.Integral():
		m.Sets = []milp.SOS{{Name: "set", Type: 1 + g.IntN(2), Members: []milp.Term{{Column: 0, Value: 1}, {Column: 1, Value: 2}, {Column: 2, Value: 3}}}}
	default:
		m.Indicators = []milp.Indicator{{Row: 0, Column: g.IntN(2), When: g.IntN(2)}}
	}
	return m
}

func scaleRow(m *milp.Model, i int, factor float64) {
	_, values := m.Terms(i)
	for k := range values {
		values[k] = times(values[k], factor)
	}
	m.Rows[i].Lower, m.Rows[i].Upper = times(m.Rows[i].Lower, factor), times(m.Rows[i].Upper, factor)
}

// sum and times work in decimals, as a modeller would, so that a number does not gain a tail of digits.
func sum(a, b float64) float64   { return decimally((*big.Rat).Add, a, b) }
func times(a, b float64) float64 { return decimally((*big.Rat).Mul, a, b) }

func decimally(operation func(z, x, y *big.Rat) *big.Rat, a, b float64) float64 {
	if math.IsInf(a, 0) {
		return a
	}
	result, _ := operation(new(big.Rat), milp.Decimal(a), milp.Decimal(b)).Float64()
	return result
}
