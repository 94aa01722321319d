package reformulate

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Linearize states a model's indicators, sets and holes as rows with binaries, which come after its own columns.
// The big Ms come from the bounds and may be huge, so the form suits only an exact engine.
// One that depends on an unbounded column is left out and returned as open, which makes the form a relaxation.
func Linearize(model *milp.Model) (form Form, open []Disjunction) {
	l := linearizer{original: model, Model: withoutRows(model)}
	l.Sets, l.Indicators, l.Declarations = nil, nil, nil
	conditional := model.IndicatorsByRow()
	for i, row := range model.Rows {
		if indicator, isConditional := conditional[i]; isConditional {
			l.addIndicator(indicator)
		} else {
			l.AddRow(row.Name, row.Lower, row.Upper, model.AppendTerms(nil, i)...)
		}
	}
	for j, column := range model.Columns {
		if column.Domain().HasHole() {
			l.addHole(j)
		}
	}
	for s := range model.Sets {
		l.addSet(s)
	}
	own := func(values []float64) []float64 { return values[:len(model.Columns)] }
	return Form{Model: l.Model, ObjectiveScale: 1, toOriginal: own, toImage: l.extend}, l.open
}

type linearizer struct {
	*milp.Model
	original *milp.Model
	// switches tell from a point of the original whether each added binary is 1.
	switches []func(values []float64) bool
	open     []Disjunction
}

func (l *linearizer) addSwitch(on func(values []float64) bool) int {
	l.switches = append(l.switches, on)
	return l.AddBinary("", 0)
}

func (l *linearizer) extend(values []float64) []float64 {
	for _, on := range l.switches {
		value := 0.0
		if on(values) {
			value = 1
		}
		values = append(values, value)
	}
	return values
}

// addIndicator adds terms - M off <= side for each side. Having off as a column of its own keeps M out of every sum
// that could not be held exactly.
func (l *linearizer) addIndicator(indicator milp.Indicator) {
	off := l.addSwitch(func(values []float64) bool { return values[indicator.Column] != float64(indicator.When) })
	when := float64(indicator.When)
	l.AddRow("", when, when, milp.Term{Column: off, Value: 1}, milp.Term{Column: indicator.Column, Value: 2*when - 1})
	for _, side := range sidesOf(l.original, indicator.Row) {
		excess := maxExcess(l.original, side)
		if excess >= milp.Huge {
			l.open = append(l.open, indicatorDisjunction(l.original, indicator))
			return
		}
		terms := l.original.AppendTerms(nil, indicator.Row)
		for k := range terms {
			terms[k].Value *= side.sign
		}
		l.AddRow("", -milp.Inf, side.side, append(terms, milp.Term{Column: off, Value: -roundUp(max(excess, 1), boundDigits)})...)
	}
}

func (l *linearizer) addHole(j int) {
	domain := l.original.Columns[j].Domain()
	column := &l.Columns[j]
	column.Kind, column.Lower, column.Upper = column.Kind.Plain(), domain.Lower, domain.Upper
	if reach(*column) >= milp.Huge {
		l.open = append(l.open, holeDisjunction(l.original, j))
		return
	}
	on := l.addSwitch(func(values []float64) bool { return values[j] != 0 })
	if domain.HoleTo > 0 {
		l.confine(j, domain.HoleTo, domain.Upper, on)
	} else {
		l.confine(j, domain.Lower, domain.HoleFrom, on)
	}
}

// addSet chooses at most one window of neighbouring members, and holds the members outside it at zero.
func (l *linearizer) addSet(s int) {
	set := l.original.Sets[s]
	members := set.Ordered()
	if len(members) <= set.Type {
		return
	}
	if slices.ContainsFunc(members, func(member milp.Term) bool { return reach(l.original.Columns[member.Column]) >= milp.Huge }) {
		l.open = append(l.open, setDisjunction(l.original, s))
		return
	}
	windows := make([]int, len(members)-set.Type+1)
	choice := make([]milp.Term, len(windows))
	for w := range windows {
		windows[w] = l.addSwitch(func(values []float64) bool { return w == min(firstNonzero(members, values), len(windows)-1) })
		choice[w] = milp.Term{Column: windows[w], Value: 1}
	}
	l.AddRow("", -milp.Inf, 1, choice...)
	for k, member := range members {
		lower, upper := l.original.Columns[member.Column].Hull()
		l.confine(member.Column, min(lower, 0), max(upper, 0), windows[max(k-set.Type+1, 0):min(k+1, len(windows))]...)
	}
}

func firstNonzero(members []milp.Term, values []float64) int {
	for k, member := range members {
		if values[member.Column] != 0 {
			return k
		}
	}
	return len(members)
}

// confine holds a column between two bounds while one of the switches is on, and at zero otherwise.
func (l *linearizer) confine(j int, lower, upper float64, switches ...int) {
	less := func(bound float64) []milp.Term {
		terms := []milp.Term{{Column: j, Value: 1}}
		for _, on := range switches {
			terms = append(terms, milp.Term{Column: on, Value: -bound})
		}
		return terms
	}
	l.AddRow("", 0, milp.Inf, less(lower)...)
	l.AddRow("", -milp.Inf, 0, less(upper)...)
}
