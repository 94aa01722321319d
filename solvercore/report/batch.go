package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"
)

func (p *page) addBatch() error {
	var study Study
	if err := p.details(&study); err != nil {
		return err
	}
	d, err := p.readEvaluations(EvaluationsFile, study, nil)
	if err != nil || d == nil {
		return err
	}
	if err := p.addFindings(d, study); err != nil {
		return err
	}
	if err := p.addDistributions(d); err != nil {
		return err
	}
	p.addFailures(d)
	return nil
}

func (p *page) addDistributions(d *digest) error {
	const bins = 24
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
		if values[0] == values[len(values)-1] {
			continue
		}
		histogram, err := plotter.NewHist(plotter.Values(values), bins)
		if err != nil {
			return err
		}
		histogram.FillColor, histogram.LineStyle.Width = blue, 0
		c := newChart(d.label(column), "evaluations")
		c.Add(histogram)
		s.Charts = append(s.Charts, c.draw(narrow))
	}
	if len(s.Table.Rows) > 0 {
		p.add(s)
	}
	return nil
}
