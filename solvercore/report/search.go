package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
)

// Search is the details of an optimisation's record.
type Search struct {
	Study
	// Maximize is the first objective's direction. An old record has no other part of the goal.
	Maximize bool `json:"maximize,omitempty"`
	// Convergence is the best feasible objective or, with several, the hypervolume from the Reference.
	Convergence optimize.Curve `json:"convergence"`
	Reference   []float64      `json:"reference,omitempty"`
	// CatalogColumns are the inputs that come from the catalogue.
	CatalogColumns []string `json:"catalogColumns,omitempty"`
}

// triedRow is a catalogue row's part in a search.
type triedRow struct {
	best            evaluation
	tried, feasible int
}

func (p *page) addSearch() error {
	var search Search
	if err := p.details(&search); err != nil {
		return err
	}
	if len(search.Goal.Objectives) == 0 {
		search.Goal.Objectives = []evaluate.Objective{{Metric: evaluate.ObjectiveName, Maximize: search.Maximize}}
	}
	var columns []int
	var rows []*triedRow
	byCells := map[string]*triedRow{}
	d, err := p.readEvaluations(EvaluationsFile, search.Study, func(d *digest, e evaluation) {
		if d.answered == 1 {
			columns = inputColumns(d.Columns, search.CatalogColumns)
		}
		key := strings.Join(pick(e.cells, columns), "\x00")
		if byCells[key] == nil {
			byCells[key] = &triedRow{best: e}
			rows = append(rows, byCells[key])
		}
		row := byCells[key]
		row.tried++
		if e.Feasible() {
			row.feasible++
		}
		row.best = slices.MinFunc([]evaluation{row.best, e}, compareEvaluations)
	})
	if err != nil {
		return err
	}
	p.judgeStudy(d)
	if d == nil {
		return nil
	}
	if err := p.addFindings(d, search.Study); err != nil {
		return err
	}
	if len(search.Goal.Objectives) > 1 {
		p.addHypervolume(search)
	} else {
		p.addConvergence(d, search)
	}
	if len(columns) > 0 {
		p.addRows(d, columns, rows)
	}
	p.addFailures(d)
	return nil
}

func inputColumns(headings, names []string) (columns []int) {
	for column, heading := range headings {
		if name, isInput := evaluate.InputName(heading); isInput && slices.Contains(names, name) {
			columns = append(columns, column)
		}
	}
	return columns
}

func pick(cells []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = cells[column]
	}
	return picked
}

func (p *page) addConvergence(d *digest, search Search) {
	const maxDots, shown = 600, 0.9
	if d.answered == 0 {
		return
	}
	objective := search.Goal.Objectives[0]
	costs := d.values(0)
	for i := range costs {
		costs[i] = objective.Cost(costs[i])
	}
	slices.Sort(costs)
	best := improvements(search.Convergence)
	worstShown := stat.Quantile(shown, stat.Empirical, costs, nil)
	if total := p.Report.Evaluations; total > 0 && len(best) > 0 {
		best = append(best, point{x: float64(total), y: best[len(best)-1].y})
		worstShown = max(worstShown, objective.Cost(best[len(best)-1].y))
	}
	tried := map[bool][]point{}
	for i := 0; i < len(d.sample); i += 1 + len(d.sample)/maxDots {
		s := d.sample[i]
		if value, _ := strconv.ParseFloat(s.values[0], 64); objective.Cost(value) <= worstShown {
			tried[s.feasible] = append(tried[s.feasible], point{x: s.id, y: value})
		}
	}
	c := newChart("evaluation", d.outputLabel(objective.Metric)).over(countScale)
	c.add("infeasible", rings, grey, tried[false])
	c.add("feasible", dots, blue, tried[true])
	c.add("best feasible", steps, orange, best)
	if objective.Maximize {
		c.Y.Min = max(c.Y.Min, -worstShown)
	} else {
		c.Y.Max = min(c.Y.Max, worstShown)
	}
	p.add(section{
		Title: "Convergence", Text: fmt.Sprintf("Up to %d evaluations are drawn, without the worst tenth.", maxDots),
		Charts: drawn(c),
	})
}

func (p *page) addRows(d *digest, columns []int, rows []*triedRow) {
	const maxRows = 20
	slices.SortStableFunc(rows, func(a, b *triedRow) int { return compareEvaluations(a.best, b.best) })
	objective := d.goal.Aims()[0]
	g := &grid{Header: append([]string{"Best feasible " + d.outputLabel(objective.Metric), "Evaluations", "Feasible"}, pick(d.Columns, columns)...)}
	for _, row := range rows[:min(len(rows), maxRows)] {
		cells := []string{"none", strconv.Itoa(row.tried), strconv.Itoa(row.feasible)}
		if row.best.Feasible() {
			cells[0] = number(objective.Cost(row.best.Cost()))
		}
		for _, cell := range pick(row.best.cells, columns) {
			cells = append(cells, cmp.Or(shortened(cell), "–"))
		}
		g.add(cells...)
	}
	p.add(section{
		Title: "How the catalogue's rows compare", Table: g,
		Text: fmt.Sprintf("The best %d of the %d rows that were tried. One with few evaluations may do better with other variables.", len(g.Rows), len(rows)),
	})
}

func (p *page) addHypervolume(search Search) {
	if len(search.Convergence) == 0 {
		return
	}
	var corner []string
	for k, objective := range search.Goal.Objectives[:min(len(search.Goal.Objectives), len(search.Reference))] {
		corner = append(corner, objective.Metric+" "+number(search.Reference[k]))
	}
	c := newChart("evaluation", "hypervolume").over(countScale)
	c.add("", steps, orange, improvements(search.Convergence))
	p.add(section{
		Title: "Convergence", Charts: drawn(c),
		Text: fmt.Sprintf("The hypervolume is the volume that the front covers, measured from %s. It levels off as the front settles.", strings.Join(corner, " and ")),
	})
}

func improvements(curve optimize.Curve) []point {
	return pointsOf(curve, func(_ int, at optimize.Improvement) (x, y float64) { return float64(at.Evaluations), at.Objective })
}
