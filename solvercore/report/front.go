package report

import (
	"fmt"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

// addFront draws the first objective against each of the others. It reports false if the result has no front.
func (p *page) addFront(all *digest, study Study) (bool, error) {
	var members []evaluation
	front, err := p.readEvaluations(FrontFile, study, func(_ *digest, e evaluation) { members = append(members, e) })
	if err != nil || len(members) == 0 {
		return false, err
	}
	objectives := study.Goal.Objectives
	p.Verdict.Headline = fmt.Sprintf("The Pareto front has %s to choose from.", counted(len(members), "design"))
	s := section{
		Title: "The Pareto front",
		Text:  fmt.Sprintf("No feasible design beats one of these %d in every objective. The table has an even sample, and %s has them all.", len(members), FrontFile),
	}
	for k := 1; k < len(objectives); k++ {
		c := newChart(all.axisLabel(objectives[0]), all.axisLabel(objectives[k]))
		c.add("other feasible designs", dots, grey, all.feasiblePoints(k))
		c.add("front", dots, orange, front.feasiblePoints(k))
		s.Charts = append(s.Charts, drawn(c)...)
	}
	shown := make([]evaluation, min(len(members), maxDesigns))
	for i := range shown {
		shown[i] = members[i*(len(members)-1)/max(len(shown)-1, 1)]
	}
	s.Table = front.designs(shown)
	p.add(s)
	return true, nil
}

func (d *digest) axisLabel(objective evaluate.Objective) string {
	if objective.Maximize {
		return d.outputLabel(objective.Metric) + ", higher is better"
	}
	return d.outputLabel(objective.Metric) + ", lower is better"
}

// feasiblePoints pairs the first objective with another, for some of the feasible designs.
func (d *digest) feasiblePoints(k int) (points []point) {
	const maxDots = 600
	for i := 0; i < len(d.sample); i += 1 + len(d.sample)/maxDots {
		if s := d.sample[i]; s.feasible {
			x, _ := strconv.ParseFloat(s.values[0], 64)
			y, _ := strconv.ParseFloat(s.values[k], 64)
			note := fmt.Sprintf("evaluation %.0f: %s %s, %s %s", s.id, d.label(d.numbers[0]), number(x), d.label(d.numbers[k]), number(y))
			points = append(points, point{x, y, note})
		}
	}
	return points
}
