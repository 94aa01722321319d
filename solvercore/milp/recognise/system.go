package recognise

import (
	"math"
	"math/big"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// A node is a time. Nodes are numbered as their columns are. After those comes the origin, which is time 0,
// and then a sink for each column with a cost: a copy of it that stays when the column is substituted.
type node = int

// literal is a value of a binary column.
type literal struct {
	column int
	value  bool
}

// relief is how much shorter an arc is unless a literal holds. An indicator's is infinite.
type relief struct {
	unless literal
	amount float64
	// gated says that the literal is a gate. The arc's row then says something else while the gate is closed.
	gated bool
}

// arc says that the time of one node is at least a length after that of another. It holds its greatest length,
// so that no big M takes part in the arithmetic where the arc binds.
type arc struct {
	from, to node
	longest  float64
	reliefs  []relief
	// reverse is the other half of an equation, or nil.
	reverse *arc
}

func (a *arc) length(binaries []bool) float64 {
	length := a.longest
	for _, r := range a.reliefs {
		if binaries[r.unless.column] != r.unless.value {
			length -= r.amount
		}
	}
	return length
}

// system is the part of a model that speaks of times.
type system struct {
	model *milp.Model
	// lower and upper are the columns' bounds, with the rows of a single column taken in.
	lower, upper []float64
	// scale turns a column's value into a time. It is 0 for a column that is no time.
	scale []float64
	arcs  []*arc
	// logic lists the rows that have only binaries and constants.
	logic []int
	// The objective, as if minimised, is constant plus each sink's weight times its time.
	constant float64
	weights  []float64
	// choices has the literals, of which exactly one holds, that say how a node's operation runs.
	choices map[node][]literal
	gates   map[int]gate // by column
}

func (s *system) origin() node          { return len(s.model.Columns) }
func (s *system) sink(i int) node       { return s.origin() + 1 + i }
func (s *system) fixed(j int) bool      { return s.lower[j] == s.upper[j] }
func (s *system) isBinary(j int) bool   { return s.model.Columns[j].Binary() && !s.fixed(j) }
func (s *system) isTimeLike(j int) bool { return !s.model.Columns[j].Binary() }

// timeRow is a row with one or two time columns, beside which it has only binaries, constants and slacks.
type timeRow struct {
	row   int
	times []milp.Term
	// switched says that it has a binary or an indicator.
	switched bool
	// needs are the gates that must be open for the times to be the row's columns.
	needs []literal
}

// readSystem returns nil unless the objective is a sum of times, some of which binaries relate to others.
func readSystem(model *milp.Model) *system {
	costsBinary := func(c milp.Column) bool { return c.Cost != 0 && c.Binary() && c.Lower < c.Upper }
	if slices.ContainsFunc(model.Columns, costsBinary) || !slices.ContainsFunc(model.Columns, milp.Column.Binary) {
		return nil
	}
	s := &system{model: model, constant: model.Sense() * model.Offset}
	indicators := model.IndicatorsByRow()
	s.readBounds(indicators)
	rows := s.classifyRows(indicators)
	if !slices.ContainsFunc(rows, func(r timeRow) bool { return r.switched && len(r.times) == 2 }) {
		return nil
	}
	s.scale = findScales(s, rows)
	if !s.readObjective() {
		return nil
	}
	for _, row := range rows {
		s.addRow(row, indicators)
	}
	for j, scale := range s.scale {
		if scale != 0 {
			lower, upper := s.boundsOf(j)
			ends := []float64{scale * lower, scale * upper}
			s.addArc(&arc{from: s.origin(), to: j, longest: slices.Min(ends)})
			s.addArc(&arc{from: j, to: s.origin(), longest: -slices.Max(ends)})
		}
	}
	return s
}

func (s *system) readBounds(indicators map[int]milp.Indicator) {
	m := s.model
	s.lower, s.upper = make([]float64, len(m.Columns)), make([]float64, len(m.Columns))
	for j, column := range m.Columns {
		domain := column.Domain()
		s.lower[j], s.upper[j] = domain.Lower, domain.Upper
	}
	for i, row := range m.Rows {
		columns, values := m.Terms(i)
		if len(columns) != 1 {
			continue
		}
		if _, conditional := indicators[i]; conditional {
			continue
		}
		j, a, b := columns[0], row.Lower/values[0], row.Upper/values[0]
		bounds := milp.Column{Kind: m.Columns[j].Kind.Plain(), Lower: min(a, b), Upper: max(a, b)}.Domain()
		s.lower[j], s.upper[j] = max(s.lower[j], bounds.Lower), min(s.upper[j], bounds.Upper)
	}
}

// classifyRows fills in the logic, and returns the rows that can be arcs.
func (s *system) classifyRows(indicators map[int]milp.Indicator) (rows []timeRow) {
	m := s.model
	closing := s.findGates(indicators)
	uses := make([]int32, len(m.Columns))
	for i := range m.Rows {
		if columns, _ := m.Terms(i); len(columns) > 1 {
			for _, j := range columns {
				uses[j]++
			}
		}
	}
	isConstant := func(t milp.Term) bool { return s.fixed(t.Column) && s.gates[t.Column].family == nil }
	isSlack := func(t milp.Term) bool { return uses[t.Column] == 1 && m.Columns[t.Column].Cost == 0 }
	var times []milp.Term
	for i := range m.Rows {
		columns, values := m.Terms(i)
		times = times[:0]
		binaries := 0
		for k, j := range columns {
			if s.isTimeLike(int(j)) {
				times = append(times, milp.Term{Column: int(j), Value: values[k]})
			} else if s.isBinary(int(j)) {
				binaries++
			}
		}
		var needs []literal
		readable := !closing[i] && binaries <= MaxRowBinaries
		if readable && len(s.gates) > 0 && len(times) <= MaxRowBinaries {
			times, needs, readable = s.mergeFamilies(times)
		} else if len(times) > MaxRowBinaries {
			readable = false
		}
		if len(times) > 2 {
			times = slices.DeleteFunc(times, isConstant)
		}
		if len(times) > 2 {
			times = slices.DeleteFunc(times, isSlack)
		}
		_, conditional := indicators[i]
		switch {
		case !readable || len(times) > 2 || len(columns) == 1 && !conditional:
		case len(times) > 0:
			rows = append(rows, timeRow{row: i, times: slices.Clone(times), switched: conditional || binaries > 0, needs: needs})
		case !conditional && s.isLogic(i):
			s.logic = append(s.logic, i)
		}
	}
	return rows
}

func (s *system) isLogic(row int) bool {
	columns, _ := s.model.Terms(row)
	return !slices.ContainsFunc(columns, func(j int32) bool { return s.isTimeLike(int(j)) && !s.fixed(int(j)) })
}

// readObjective fails if a column with a cost is the better for being late.
func (s *system) readObjective() bool {
	for j, column := range s.model.Columns {
		cost := s.model.Sense() * column.Cost
		switch {
		case cost == 0:
		case s.fixed(j):
			s.constant += cost * s.lower[j]
		case cost*s.scale[j] <= 0:
			return false
		default:
			s.addArc(&arc{from: j, to: s.sink(len(s.weights))})
			s.weights = append(s.weights, cost/s.scale[j])
		}
	}
	return len(s.weights) > 0
}

// sameScale is the share by which a row's two coefficients may differ, in time's units. Files often give 12 digits.
const sameScale = 1e-10

// addRow adds an arc for each side of a row, unless its times are in other units than the rest of the model has them in.
func (s *system) addRow(r timeRow, indicators map[int]milp.Indicator) {
	first := r.times[0]
	if s.scale[first.Column] == 0 {
		return
	}
	// The row is unit·(time of to - time of from), and then its other terms.
	from, to, unit := s.origin(), first.Column, first.Value/s.scale[first.Column]
	if len(r.times) == 2 {
		from = r.times[1].Column
		if other := r.times[1].Value / s.scale[from]; !(math.Abs(other+unit) <= sameScale*math.Abs(unit)) {
			return
		}
	}
	if unit < 0 {
		from, to = to, from
	}
	row := s.model.Rows[r.row]
	forward := s.sideArc(r, row.Lower, 1, math.Abs(unit))
	backward := s.sideArc(r, row.Upper, -1, math.Abs(unit))
	forward.from, forward.to, backward.from, backward.to = from, to, to, from
	indicator, conditional := indicators[r.row]
	if conditional {
		off := relief{unless: literal{indicator.Column, indicator.When == 1}, amount: milp.Inf}
		if !s.fixed(indicator.Column) {
			forward.reliefs, backward.reliefs = append(forward.reliefs, off), append(backward.reliefs, off)
		} else if s.lower[indicator.Column] != float64(indicator.When) {
			return
		}
	}
	for _, open := range r.needs {
		closed := relief{unless: open, amount: milp.Inf, gated: true}
		forward.reliefs, backward.reliefs = append(forward.reliefs, closed), append(backward.reliefs, closed)
	}
	both := s.addArc(forward)
	both = s.addArc(backward) && both
	if both && !conditional && r.needs == nil && row.Lower == row.Upper && !s.hasSlack(r) {
		forward.reverse, backward.reverse = backward, forward
	}
}

func (s *system) hasSlack(r timeRow) bool {
	columns, _ := s.model.Terms(r.row)
	return slices.ContainsFunc(columns, func(j int32) bool { return s.isTimeLike(int(j)) && !s.fixed(int(j)) && !r.has(s.nodeOf(int(j))) })
}

func (r timeRow) has(column int) bool {
	return r.times[0].Column == column || r.times[len(r.times)-1].Column == column
}

// sideArc returns the length of the arc that sign·row >= sign·side stands for. Slacks take the value that helps most.
func (s *system) sideArc(r timeRow, side, sign, unit float64) *arc {
	a := &arc{longest: -milp.Inf}
	if math.IsInf(side, 0) {
		return a
	}
	products := append(make([][2]float64, 0, 8), [2]float64{sign, side})
	columns, values := s.model.Terms(r.row)
	for k, column := range columns {
		j, value := int(column), sign*values[k]
		switch {
		case r.has(s.nodeOf(j)):
		case s.isBinary(j):
			a.reliefs = append(a.reliefs, relief{unless: literal{j, value < 0}, amount: math.Abs(value) / unit})
			products = append(products, [2]float64{-min(value, 0), 1})
		case value > 0:
			products = append(products, [2]float64{-value, s.upper[j]})
		default:
			products = append(products, [2]float64{-value, s.lower[j]})
		}
	}
	a.longest = sumOfProducts(products) / unit
	return a
}

// sumOfProducts takes large numbers as the decimals that the file gave, so that a big M cancels without a trace.
func sumOfProducts(products [][2]float64) float64 {
	const maxPlain, maxWhole = 1e5, 1e14
	sum, largest, whole := 0.0, 0.0, true
	for _, p := range products {
		product := p[0] * p[1]
		sum += product
		largest = max(largest, math.Abs(product))
		whole = whole && p[0] == math.Trunc(p[0]) && p[1] == math.Trunc(p[1])
	}
	if largest < maxPlain || whole && largest < maxWhole || math.IsInf(largest, 0) {
		return sum
	}
	exact := new(big.Rat)
	for _, p := range products {
		factor := milp.Decimal(p[0])
		exact.Add(exact, factor.Mul(factor, milp.Decimal(p[1])))
	}
	sum, _ = exact.Float64()
	return sum
}

// maxSwitchedLength keeps out an arc that is so long that taking a relief from it would lose its digits.
const maxSwitchedLength = 1e9

// addArc reports whether the arc says anything, and was added.
func (s *system) addArc(a *arc) bool {
	if !(math.Abs(a.longest) < milp.Huge) || len(a.reliefs) > 0 && a.longest > maxSwitchedLength {
		return false
	}
	s.arcs = append(s.arcs, a)
	return true
}
