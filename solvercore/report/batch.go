package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
)

func (p *page) addBatch() error {
	var study Study
	if err := p.details(&study); err != nil {
		return err
	}
	d, err := p.readEvaluations(EvaluationsFile, study, nil)
	if err != nil {
		return err
	}
	p.judgeStudy(d)
	if d == nil {
		return nil
	}
	if d.feasible > 0 && p.ExitCode == 0 {
		p.judgeBatch(d)
	}
	if err := p.addFindings(d, study); err != nil {
		return err
	}
	p.addDistributions(d)
	p.addFailures(d)
	return nil
}

// judgeBatch leads with the counts, as a batch is run to learn about all its designs.
func (p *page) judgeBatch(d *digest) {
	p.say("%s", p.describeBest(d))
	total := d.feasible + d.infeasible + d.failed
	p.Verdict.Headline = fmt.Sprintf("Of %s, none is infeasible and none failed.", counted(total, "design"))
	if d.feasible < total {
		p.Verdict.Tone = doubtful
		p.Verdict.Headline = fmt.Sprintf("Of %s: %s.", counted(total, "design"), d.tally())
	}
}

func (p *page) addDistributions(d *digest) {
	s := section{Title: "Distributions", Table: &grid{Header: []string{"Output", "Least", "5%", "Median", "95%", "Greatest"}}}
	if d.answered > maxSampled {
		s.Text = fmt.Sprintf("These describe a random %d of the %d evaluations that gave numbers.", maxSampled, d.answered)
	}
	for k, column := range d.numbers {
		values := d.values(k)
		if len(values) == 0 {
			continue
		}
		slices.Sort(values)
		cells := []string{d.label(column)}
		for _, share := range []float64{0, 0.05, 0.5, 0.95, 1} {
			cells = append(cells, number(stat.Quantile(share, stat.Empirical, values, nil)))
		}
		s.Table.add(cells...)
		if low, high := values[0], values[len(values)-1]; high-low <= finest*max(high, -low) {
			continue
		}
		c := newChart(d.label(column), "evaluations")
		c.Y.Scale = countScale
		c.add("", area, blue, histogram(values))
		s.Charts = append(s.Charts, drawn(c)...)
	}
	if len(s.Table.Rows) > 0 {
		p.add(s)
	}
}

// histogram has a point at the left of each bin, and one that closes the last. The values are sorted, and not all equal.
func histogram(values []float64) []point {
	const bins = 24
	low, high := values[0], values[len(values)-1]
	edge := func(bin int) float64 { return low + (high/bins-low/bins)*float64(bin) }
	points := make([]point, bins+1)
	for bin := range bins {
		inside := len(values)
		if bin < bins-1 {
			inside, _ = slices.BinarySearch(values, edge(bin+1))
		}
		values = values[inside:]
		points[bin] = point{edge(bin), float64(inside), fmt.Sprintf("%s from %s to %s", counted(inside, "evaluation"), number(edge(bin)), number(edge(bin+1)))}
	}
	points[bins] = point{x: high}
	return points
}
