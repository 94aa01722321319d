package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

// Two numbers are alike if they differ by less than alikeShare of their input's range. Positive ones must also be
// within alikeRatio of each other, since a range over orders of magnitude would hide its small values.
const alikeShare, alikeRatio = 0.1, 2

// inputRange spans the numbers in an input's column.
type inputRange struct {
	column    int
	low, high float64
}

func inputRanges(headings []string) (ranges []*inputRange) {
	for column, heading := range headings {
		if _, isInput := evaluate.InputName(heading); isInput {
			ranges = append(ranges, &inputRange{column, math.Inf(1), math.Inf(-1)})
		}
	}
	return ranges
}

func (r *inputRange) include(e evaluation) {
	if value, isNumber := e.number(r.column); isNumber {
		r.low, r.high = min(r.low, value), max(r.high, value)
	}
}

func (r *inputRange) alike(a, b evaluation) bool {
	if a.cells[r.column] == b.cells[r.column] {
		return true
	}
	x, xIsNumber := a.number(r.column)
	y, yIsNumber := b.number(r.column)
	if !xIsNumber || !yIsNumber || r.low > 0 && max(x, y) > alikeRatio*min(x, y) {
		return false
	}
	return math.Abs(x-y) < alikeShare*(r.high-r.low)
}

func (e evaluation) number(column int) (float64, bool) {
	value, err := strconv.ParseFloat(e.cells[column], 64)
	return value, err == nil
}

// distinctBest passes over each design that is a near copy of a better one.
func (d *digest) distinctBest() (distinct []evaluation) {
	for _, e := range d.best {
		isCopyOf := func(better evaluation) bool {
			return !slices.ContainsFunc(d.inputs, func(input *inputRange) bool { return !input.alike(e, better) })
		}
		if !slices.ContainsFunc(distinct, isCopyOf) {
			distinct = append(distinct, e)
		}
		if len(distinct) == maxDesigns {
			break
		}
	}
	return distinct
}

func (p *page) addBest(d *digest) {
	if len(d.best) == 0 {
		return
	}
	text := "Feasible ones come first. A design is left out if a better one is within a tenth of the range of every input. " +
		EvaluationsFile + " has them all, with every digit."
	if p.Report.Noisy {
		text = "These are single evaluations of a noisy simulator, and so lucky draws. " + text
	}
	p.add(section{Title: "The best designs", Text: text, Table: d.designs(d.distinctBest())})
}

// designs has a column for each design, since there may be far more inputs than designs.
func (d *digest) designs(shown []evaluation) *grid {
	feasible := d.Column("feasible")
	order := slices.Concat([]int{d.Column("evaluation")}, d.goalColumns(), []int{feasible})
	for column, name := range d.Columns {
		repeatsObjective := slices.Contains(d.twins, column) && d.label(column) == d.outputLabel(evaluate.ObjectiveName)
		if !slices.Contains(order, column) && name != "seed" && name != "error" && !repeatsObjective {
			order = append(order, column)
		}
	}
	var g grid
	for _, column := range order {
		cells := []string{d.label(column)}
		for _, e := range shown {
			if column == feasible {
				cells = append(cells, yesOrNo(e.Feasible()))
			} else {
				cells = append(cells, shortened(e.cells[column]))
			}
		}
		g.add(cells...)
	}
	g.Header, g.Rows = g.Rows[0].cells, g.Rows[1:]
	return &g
}
