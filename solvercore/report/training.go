package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// Recommender is the details of a recommender's training.
type Recommender struct {
	Validations []Validation `json:"validations"`
}

// Validation measures the best network up to an epoch.
type Validation struct {
	Epoch int `json:"epoch"`
	navco.Metrics
}

func (p *page) addTraining() error {
	var details struct {
		learn.Report
		Recommender
		// Settings are in the results of format version 1 policies.
		Settings map[string]string `json:"settings"`
	}
	if err := p.details(&details); err != nil {
		return err
	}
	p.addTrials(&details.Report)
	p.addEpochs(details.Epochs)
	p.addValidations(details.Validations)
	if len(details.Contents) > 0 {
		p.add(section{Title: "What the policy holds", Table: pairs("Part", "Contents", details.Contents)})
	}
	if len(details.Settings) > 0 {
		p.add(section{Title: "The policy's SCIP settings", Table: pairs("Parameter", "Value", details.Settings)})
	}
	return nil
}

func series[T any](items []T, point func(i int, item T) (x, y float64)) plotter.XYs {
	points := make(plotter.XYs, len(items))
	for i, item := range items {
		points[i].X, points[i].Y = point(i, item)
	}
	return points
}

func (p *page) addEpochs(epochs []learn.Epoch) {
	if len(epochs) == 0 {
		return
	}
	curve := func(c *chart, label string, colour color.Color, value func(learn.Epoch) float64) {
		c.line(label, series(epochs, func(i int, e learn.Epoch) (x, y float64) { return float64(i + 1), value(e) }), colour, plotter.NoStep)
	}
	loss, accuracy := newChart("epoch", "loss"), newChart("epoch", "validation accuracy, %")
	curve(loss, "training", grey, func(e learn.Epoch) float64 { return e.TrainLoss })
	curve(loss, "validation", blue, func(e learn.Epoch) float64 { return e.Validation.Loss })
	curve(accuracy, "at 10", purple, func(e learn.Epoch) float64 { return 100 * e.Validation.At10 })
	curve(accuracy, "at 5", green, func(e learn.Epoch) float64 { return 100 * e.Validation.At5 })
	curve(accuracy, "at 3", orange, func(e learn.Epoch) float64 { return 100 * e.Validation.At3 })
	curve(accuracy, "at 1", blue, func(e learn.Epoch) float64 { return 100 * e.Validation.At1 })
	accuracy.Y.Min, accuracy.Y.Max = 0, 100
	p.add(section{Title: "The branching network", Charts: []figure{loss.draw(narrow), accuracy.draw(narrow)}})
}

func (p *page) addValidations(validations []Validation) {
	if len(validations) == 0 {
		return
	}
	loss, accuracy := newChart("epoch", "edge loss"), newChart("epoch", "sign accuracy, %")
	loss.line("", series(validations, func(_ int, v Validation) (x, y float64) { return float64(v.Epoch), v.EdgeLoss }), blue, plotter.NoStep)
	accuracy.line("", series(validations, func(_ int, v Validation) (x, y float64) { return float64(v.Epoch), 100 * v.SignAccuracy }), blue, plotter.NoStep)
	p.add(section{
		Title: "The recommender", Text: "The best network so far, on contexts that it was not trained on.",
		Charts: []figure{loss.draw(narrow), accuracy.draw(narrow)},
	})
}

func (p *page) addTrials(report *learn.Report) {
	if len(report.Trials) == 0 {
		return
	}
	shares := &grid{Header: []string{"Part", "Speed-up over the parts before it", "95% interval", "Instances", "Kept"}}
	for _, part := range report.TriedParts() {
		if gain, timed := report.Gains[part]; timed {
			kept := map[bool]string{true: "yes", false: "no"}[slices.Contains(report.Parts, part)]
			shares.add(part, fmt.Sprintf("%.2fx", gain.Ratio), fmt.Sprintf("%.2f to %.2f", gain.Low, gain.High), fmt.Sprint(gain.Instances), kept)
		}
	}
	const resolution = 1e-3
	c, colours := newChart("SCIP's default, seconds", "with the policy's parts, seconds"), []color.Color{blue, orange, green, purple, grey}
	for i, arm := range report.Arms() {
		var points plotter.XYs
		for _, t := range report.Trials {
			if before, after := t.Runs[trial.DefaultArm], t.Runs[arm]; before != nil && after != nil && arm != trial.DefaultArm {
				x, y := trial.Times(*before, *after)
				points = append(points, plotter.XY{X: x, Y: y})
			}
		}
		c.dots(string(arm), points, colours[i%len(colours)])
	}
	low, high := math.Min(c.X.Min, c.Y.Min)/1.5, math.Max(c.X.Max, c.Y.Max)*1.5
	if low > high {
		low, high = resolution, 1
	}
	c.line("equal time", plotter.XYs{{X: low, Y: low}, {X: high, Y: high}}, grey, plotter.NoStep)
	for _, axis := range []*plot.Axis{&c.X, &c.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, oneTwoFive{}
	}
	p.add(section{
		Title: "Paired solves of unseen instances", Text: "A dot below the line is a solve that was faster than SCIP's default.",
		Charts: []figure{c.draw(wide)}, Table: shares,
	})
}

// oneTwoFive labels a log axis more closely than by decades, since times often span less than one.
type oneTwoFive struct{}

func (oneTwoFive) Ticks(low, high float64) (ticks []plot.Tick) {
	for decade := math.Pow(10, math.Floor(math.Log10(low))); decade <= high; decade *= 10 {
		for _, value := range []float64{decade, 2 * decade, 5 * decade} {
			if low <= value && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: number(value)})
			}
		}
	}
	return ticks
}
