package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

// limit is a constraint on one column, with a count of the evaluations that break it.
type limit struct {
	column    int
	low, high float64
	// tolerance widens an equality.
	tolerance float64
	broken    int
}

// limitsOf lists the spec's constraints, and then the answers' own.
func (d *digest) limitsOf(own evaluate.Shape) (limits []*limit) {
	add := func(column int, low, high *float64) {
		l := &limit{column: column, low: *cmp.Or(low, new(math.Inf(-1))), high: *cmp.Or(high, new(math.Inf(1)))}
		if l.low == l.high {
			l.tolerance = d.goal.EqualityTolerance()
		}
		if column >= 0 {
			limits = append(limits, l)
		}
	}
	for _, given := range d.goal.Limits {
		add(d.columnOf(given.Metric), given.Min, given.Max)
	}
	zero := new(0.0)
	for k := range own.Constraints {
		add(d.Column(evaluate.ConstraintHeading(k)), nil, zero)
	}
	for k := range own.Equalities {
		add(d.Column(evaluate.EqualityHeading(k)), zero, zero)
	}
	return limits
}

func (l *limit) isBrokenBy(e evaluation) bool {
	value, isNumber := e.number(l.column)
	return !e.Feasible() && isNumber && max(l.low-value, value-l.high) > l.tolerance
}

func (d *digest) describe(l *limit) string {
	name := d.label(l.column)
	switch {
	case l.low == l.high:
		return fmt.Sprintf("%s = %s", name, number(l.low))
	case math.IsInf(l.low, -1):
		return fmt.Sprintf("%s ≤ %s", name, number(l.high))
	case math.IsInf(l.high, 1):
		return fmt.Sprintf("%s ≥ %s", name, number(l.low))
	}
	return fmt.Sprintf("%s ≤ %s ≤ %s", number(l.low), name, number(l.high))
}

// addLimits lists the constraints, those most often broken first. The best design may be nil.
func (p *page) addLimits(d *digest, best *evaluation) {
	const maxLimits = 20
	if len(d.limits) == 0 {
		return
	}
	g := &grid{Header: []string{"Constraint", "Evaluations that break it"}}
	if best != nil {
		g.Header = append(g.Header, fmt.Sprintf("In evaluation %.0f", best.id))
	}
	limits := slices.SortedStableFunc(slices.Values(d.limits), func(a, b *limit) int { return cmp.Compare(b.broken, a.broken) })
	for _, l := range limits[:min(len(limits), maxLimits)] {
		cells := []string{d.describe(l), strconv.Itoa(l.broken)}
		if best != nil {
			cells = append(cells, shortened(best.cells[l.column]))
		}
		g.add(cells...)
	}
	s := section{Title: "Constraints", Table: g}
	if len(limits) > maxLimits {
		s.Text = fmt.Sprintf("The %d most often broken, of %d.", maxLimits, len(limits))
	}
	p.add(s)
}
