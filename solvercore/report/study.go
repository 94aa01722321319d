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

// addFindings adds what a search and a batch have in common: the designs to choose from, what limits them, and what matters.
func (p *page) addFindings(d *digest, study Study) error {
	p.add(section{Title: "What was found", Text: d.tally() + " " + p.describeBest(d)})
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
	return fmt.Sprintf("Evaluations: %d feasible, %d infeasible and %d failed.", d.feasible, d.infeasible, d.failed)
}

// chosen is the design that the page recommends. There is none among several objectives, or if single evaluations are noisy.
func (p *page) chosen(d *digest) *evaluation {
	if len(d.best) == 0 || p.Report["noisy"] == true || len(d.goal.Aims()) > 1 && d.feasible > 0 {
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
	best, _ := p.Report["best"].(map[string]any)
	interval, _ := best["interval"].([]any)
	if len(interval) != 2 {
		return
	}
	shown := map[string]string{}
	inputs, _ := best["inputs"].(map[string]any)
	for name, value := range inputs {
		shown[name] = shortened(space.Format(value))
	}
	p.add(section{
		Title: "The best design by its mean", Table: pairs("Input", "Value", shown),
		Text: fmt.Sprintf("Over %v evaluations its %s is %.6g, with a 95%% interval from %.6g to %.6g.",
			best["replicates"], d.outputLabel(d.goal.Aims()[0].Metric), best["objective"], interval[0], interval[1]),
	})
}

func (p *page) addImportance(d *digest, outputs []Importance) {
	const maxInputs = 20
	if len(outputs) == 0 {
		return
	}
	g := &grid{Header: []string{"Input"}}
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
