package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Study is the details of a batch's record, and part of a search's.
type Study struct {
	Goal       evaluate.Goal   `json:"goal"`
	Labels     evaluate.Labels `json:"labels,omitzero"`
	Importance []Importance    `json:"importance,omitempty"`
}

// Importance says which inputs matter to one output, the greatest first.
type Importance struct {
	Output string       `json:"output"`
	Inputs []InputShare `json:"inputs"`
}

// InputShare is one input's part in the variation of an output, from 0 to 1.
type InputShare struct {
	Input string  `json:"input"`
	Share float64 `json:"share"`
}

type studyStatus struct {
	Method      string
	Evaluations int
	Noisy       bool
	Converged   *bool
	Best        *struct {
		Objective  float64
		Feasible   bool
		Replicates int
		Interval   []float64
		Inputs     map[string]any
	}
}

// judgeStudy takes nil for a run that left no evaluations.
func (p *page) judgeStudy(d *digest) {
	if d == nil || p.ExitCode != 0 && p.Reason != "NoFeasibleDesign" {
		p.say("%s", sentence(p.Message))
	}
	if d == nil {
		return
	}
	p.show("Feasible", count(d.feasible))
	p.show("Infeasible", count(d.infeasible))
	p.show("Failed", count(d.failed))
	p.show("Method", p.Report.Method)
	best := p.describeBest(d)
	switch {
	case p.ExitCode != 0 && p.Reason != "NoFeasibleDesign":
		p.say("%s", best)
	case d.feasible == 0:
		p.Verdict = verdict{Tone: bad, Headline: cmp.Or(best, "No design is feasible.")}
	case p.Kind == "OptimizeRun":
		p.Verdict.Headline = cmp.Or(best, p.Verdict.Headline)
		p.say("The search %s. Of %s: %s.", strings.ToLower(p.ending().words), counted(d.feasible+d.infeasible+d.failed, "evaluation"), d.tally())
		if converged := p.Report.Converged; converged != nil && !*converged && p.Reason == "BudgetSpent" {
			p.Verdict.Tone = doubtful
			p.say("It had not settled, so more evaluations may find a better design.")
		}
	}
}

// addFindings adds what a search and a batch have in common: the designs to choose from, what limits them, and what matters.
func (p *page) addFindings(d *digest, study Study) error {
	hasFront, err := p.addFront(d, study)
	if err != nil {
		return err
	}
	if !hasFront {
		p.addMean(d)
		p.addBest(d)
	}
	p.addLimits(d, p.chosen(d))
	p.addImportance(d, study.Importance)
	return nil
}

func (d *digest) tally() string {
	return fmt.Sprintf("%s feasible, %s infeasible and %s failed", count(d.feasible), count(d.infeasible), count(d.failed))
}

// chosen is the design that the page recommends. There is none among several objectives, or if single evaluations are noisy.
func (p *page) chosen(d *digest) *evaluation {
	if len(d.best) == 0 || p.Report.Noisy || len(d.goal.Aims()) > 1 && d.feasible > 0 {
		return nil
	}
	return &d.best[0]
}

func (p *page) describeBest(d *digest) string {
	best := p.chosen(d)
	if best == nil {
		return ""
	}
	if !best.Feasible() {
		var broken []string
		for _, l := range d.limits {
			if l.isBrokenBy(*best) && len(broken) < maxDesigns {
				broken = append(broken, d.describe(l))
			}
		}
		return fmt.Sprintf("No design is feasible. The nearest is evaluation %.0f, which breaks %s.", best.id, strings.Join(broken, " and "))
	}
	objective, extreme := d.goal.Aims()[0], "lowest"
	if objective.Maximize {
		extreme = "highest"
	}
	return fmt.Sprintf("The %s feasible %s is %s, in evaluation %.0f.", extreme, d.outputLabel(objective.Metric), number(objective.Cost(best.Cost())), best.id)
}

// addMean shows the best design of a noisy search.
func (p *page) addMean(d *digest) {
	best := p.Report.Best
	if best == nil || len(best.Interval) != 2 {
		return
	}
	shown := map[string]string{}
	for name, value := range best.Inputs {
		shown[name] = shortened(space.Format(value))
	}
	output := d.outputLabel(d.goal.Aims()[0].Metric)
	if best.Feasible && p.ExitCode == 0 {
		p.Verdict.Headline = fmt.Sprintf("The best design has a mean %s of %s.", output, number(best.Objective))
	}
	p.add(section{
		Title: "The best design by its mean", Table: pairs("Input", "Value", shown),
		Text: fmt.Sprintf("Over %d evaluations its %s is %s, with a 95%% interval from %s to %s.",
			best.Replicates, output, number(best.Objective), number(best.Interval[0]), number(best.Interval[1])),
	})
}

func (p *page) addImportance(d *digest, outputs []Importance) {
	const maxInputs = 20
	if len(outputs) == 0 {
		return
	}
	g := &grid{Header: []string{"Input"}, bars: true}
	shares, greatest := map[[2]string]float64{}, map[string]float64{}
	for _, output := range outputs {
		g.Header = append(g.Header, d.outputLabel(output.Output))
		for _, share := range output.Inputs {
			shares[[2]string{output.Output, share.Input}] = share.Share
			greatest[share.Input] = max(greatest[share.Input], share.Share)
		}
	}
	inputs := slices.SortedFunc(maps.Keys(greatest), func(a, b string) int {
		return cmp.Or(cmp.Compare(greatest[b], greatest[a]), cmp.Compare(a, b))
	})
	for _, input := range inputs[:min(len(inputs), maxInputs)] {
		cells := []string{input}
		for _, output := range outputs {
			cells = append(cells, fmt.Sprintf("%.0f%%", 100*shares[[2]string{output.Output, input}]))
		}
		g.add(cells...)
	}
	p.add(section{
		Title: "Which inputs matter", Table: g,
		Text: "Each input's share of an output's variation over the whole space, by a model of the evaluations.",
	})
}
