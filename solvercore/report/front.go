package report

import (
	"fmt"
	"strconv"

	"gonum.org/v1/plot/plotter"
)

// addFront draws the first objective against each of the others. It reports false if the result has no front.
func (p *page) addFront(all *digest, study Study) (bool, error) {
	var members []evaluation
	front, err := p.readEvaluations(FrontFile, study, func(_ *digest, e evaluation) { members = append(members, e) })
	if err != nil || len(members) == 0 {
		return false, err
	}
	objectives := study.Goal.Objectives
	s := section{
		Title: "The Pareto front",
		Text:  fmt.Sprintf("No feasible design beats one of these %d in every objective. The table has an even sample, and %s has them all.", len(members), FrontFile),
	}
	for k := 1; k < len(objectives); k++ {
		c := newChart(all.outputLabel(objectives[0].Metric), all.outputLabel(objectives[k].Metric))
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
	return true, nil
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
