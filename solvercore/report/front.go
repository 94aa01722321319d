package report

import (
	"fmt"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/espalier-ops/espalier/solvercore/optimize"
)

// addFront draws the first objective against each of the others, and the hypervolume's rise.
func (p *page) addFront(all *digest, search Search) error {
	var members []evaluation
	front, err := p.readEvaluations(FrontFile, search.Goal, func(_ *digest, e evaluation) { members = append(members, e) })
	if err != nil {
		return err
	}
	if len(members) == 0 {
		p.addBest(all)
		return nil
	}
	objectives := search.Goal.Objectives
	s := section{
		Title: "The Pareto front",
		Text:  fmt.Sprintf("No feasible design beats one of these %d in every objective. The table has an even sample, and %s has them all.", len(members), FrontFile),
	}
	for k := 1; k < len(objectives); k++ {
		c := newChart(objectives[0].Metric, objectives[k].Metric)
		c.dots("other feasible designs", all.feasiblePoints(k), grey)
		c.dots("front", front.feasiblePoints(k), orange)
		s.Charts = append(s.Charts, c.draw(narrow))
	}
	shown := make([]evaluation, min(len(members), maxDesigns))
	for i := range shown {
		shown[i] = members[i*(len(members)-1)/max(len(shown)-1, 1)]
	}
	s.Table = front.designs(shown)
	p.add(s)

	c := newChart("evaluation", "hypervolume")
	curve := series(search.Convergence, func(_ int, at optimize.Improvement) (x, y float64) { return float64(at.Evaluations), at.Objective })
	c.line("", curve, orange, plotter.PostStep)
	p.add(section{Title: "Convergence", Text: fmt.Sprintf("The hypervolume is measured from %.6g.", search.Reference), Charts: []figure{c.draw(wide)}})
	return nil
}

// feasiblePoints pairs the first objective with another, for some of the feasible designs.
func (d *digest) feasiblePoints(k int) (points plotter.XYs) {
	const maxDots = 600
	for i := 0; i < len(d.sample); i += 1 + len(d.sample)/maxDots {
		if s := d.sample[i]; s.feasible {
			x, _ := strconv.ParseFloat(s.values[0], 64)
			y, _ := strconv.ParseFloat(s.values[k], 64)
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points
}
