package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/policy"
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

type trainingStatus struct {
	Accuracy, SpeedUp *float64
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
	if details.Summary == "" {
		p.addRecommender(details.Validations)
		return nil
	}
	report := &details.Report
	report.Baseline = cmp.Or(report.Baseline, "SCIP's default") // the first release had no other
	p.judgePolicy(report)
	p.show("Engine", engineName(report.Engine))
	p.show("Trained in", optional(p.Report.Seconds, duration))
	p.addParts(report)
	p.addTrials(report)
	p.addEpochs(report.Epochs)
	if len(details.Settings) > 0 {
		p.add(section{Title: "The policy's SCIP settings", Table: pairs("Parameter", "Value", details.Settings)})
	}
	p.add(section{Title: "The training's own summary", Text: report.Summary})
	return nil
}

func ratio(value float64) string { return fmt.Sprintf("%.2f×", value) }

func (p *page) judgePolicy(report *learn.Report) {
	speedUp, baseline := report.SpeedUp, report.Baseline
	switch {
	case p.Reason == "JobShop":
		p.Verdict = verdict{Tone: fair, Headline: "No policy is needed: these models are job shops, which have an engine of their own."}
	case report.InServiceStays:
		p.Verdict = verdict{Tone: fair, Headline: "Keep the policy in service: the new one was not shown to be faster."}
	case len(report.Parts) == 0:
		p.Verdict = verdict{Tone: fair, Headline: "Solve without a policy: nothing clearly beat " + baseline + "."}
		p.say("The policy that was written changes nothing, so using it does no harm.")
	case speedUp == nil:
		p.Verdict = verdict{Tone: doubtful, Headline: "Do not rely on this policy yet: its speed was not measured."}
		p.say("Too few solves fitted in the budget. Train with a larger one.")
	case speedUp.Low > 1:
		p.Verdict = verdict{Tone: good, Headline: fmt.Sprintf("Use this policy: it is %s as fast as %s.", ratio(speedUp.Ratio), baseline)}
	case speedUp.High < 1:
		p.Verdict = verdict{Tone: bad, Headline: fmt.Sprintf("Do not use this policy: it is only %s as fast as %s.", ratio(speedUp.Ratio), baseline)}
	default:
		p.Verdict = verdict{Tone: doubtful, Headline: "This policy is not clearly faster than " + baseline + "."}
	}
	if speedUp != nil {
		p.say("%s", describeSpeedUp("The speed-up over "+baseline, speedUp))
	}
	if over := report.OverInService; over != nil {
		p.say("%s", describeSpeedUp("The new policy's speed-up over the one in service", over))
	}
}

func describeSpeedUp(subject string, s *policy.SpeedUp) string {
	return fmt.Sprintf("%s is %s, measured in trials on %s. With 95%% confidence it is between %s and %s.",
		subject, ratio(s.Ratio), counted(s.Instances, "model"), ratio(s.Low), ratio(s.High))
}

func (p *page) addParts(report *learn.Report) {
	parts := report.TriedParts()
	for _, part := range report.Parts {
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return
	}
	g := &grid{Header: []string{"Part", "Kept", "Speed-up", "95% interval", "Models", "What it holds"}}
	for _, part := range parts {
		measured := make([]string, 3)
		if gain, timed := report.Gains[part]; timed {
			measured = []string{ratio(gain.Ratio), ratio(gain.Low) + " to " + ratio(gain.High), count(gain.Instances)}
		}
		g.add(slices.Concat([]string{part, yesOrNo(slices.Contains(report.Parts, part))}, measured, []string{report.Contents[part]})...)
	}
	p.add(section{Title: "Where the gain comes from", Text: "Each part's speed-up is over the parts above it.", Table: g})
}

// comparedRun is a trial's solve under the policy or, if that holds nothing, under all that was tried.
func comparedRun(report *learn.Report, t trial.Trial) (label string, run *trial.Run) {
	switch {
	case report.InServiceStays:
		return "the policy in service", t.Runs[trial.InServiceArm]
	case len(report.Parts) == 0:
		return "the parts that were tried", t.RunWith(report.TriedParts())
	}
	return "the policy", t.RunWith(report.Parts)
}

func describeRun(run *trial.Run) string {
	switch {
	case run.Finished():
		return duration(run.Seconds)
	case run.Gap == 0 || run.Gap.IsZero():
		return "unfinished after " + duration(run.Seconds)
	}
	return fmt.Sprintf("unfinished after %s, at a gap of %s", duration(run.Seconds), percent(float64(run.Gap)))
}

func (p *page) addTrials(report *learn.Report) {
	const resolution = 1e-3
	baseline := report.Baseline
	var finished, unfinished []point
	var compared string
	g := &grid{}
	for _, t := range report.Trials {
		label, after := comparedRun(report, t)
		before := t.Runs[trial.DefaultArm]
		if before == nil || after == nil || before == after {
			continue
		}
		compared = label
		g.add(t.Instance, describeRun(before), describeRun(after))
		note := fmt.Sprintf("%s: %s with %s; %s with %s", t.Instance, describeRun(before), baseline, describeRun(after), label)
		at := point{max(before.Seconds, resolution), max(after.Seconds, resolution), note}
		if before.Finished() && after.Finished() {
			finished = append(finished, at)
		} else {
			unfinished = append(unfinished, at)
		}
	}
	if compared == "" {
		return
	}
	g.Header = []string{"Model", "With " + baseline, "With " + compared}
	c := newChart("seconds with "+baseline, "seconds with "+compared).over(logScale)
	c.Y.Scale = logScale
	c.add("both finished", dots, blue, finished)
	c.add("not both finished", rings, orange, unfinished)
	low, high := min(c.X.Min, c.Y.Min)/1.2, max(c.X.Max, c.Y.Max)*1.2
	c.add("equal time", dashes, grey, []point{{x: low, y: low}, {x: high, y: high}})
	text := "Each point is one model and seed, solved both ways on one thread. Below the line, " + baseline + " took longer."
	if len(unfinished) > 0 {
		text += " A ring shows where a solve was stopped: it would have needed longer."
		p.say("In %s of %s a solve did not finish. It counts only as far as it got.", count(len(unfinished)), counted(len(g.Rows), "comparison"))
	}
	p.add(section{Title: "Model by model", Text: text, Charts: drawn(c), Table: g})
}

func (p *page) addEpochs(epochs []learn.Epoch) {
	if len(epochs) == 0 {
		return
	}
	curve := func(c *chart, label string, shade colour, value func(learn.Epoch) float64) {
		c.add(label, line, shade, pointsOf(epochs, func(i int, e learn.Epoch) (x, y float64) { return float64(i + 1), value(e) }))
	}
	loss, accuracy := newChart("epoch", "loss").over(countScale), newChart("epoch", "validation accuracy, %").over(countScale)
	curve(loss, "training", grey, func(e learn.Epoch) float64 { return e.TrainLoss })
	curve(loss, "validation", blue, func(e learn.Epoch) float64 { return e.Validation.Loss })
	curve(accuracy, "top 10", purple, func(e learn.Epoch) float64 { return 100 * e.Validation.At10 })
	curve(accuracy, "top 5", green, func(e learn.Epoch) float64 { return 100 * e.Validation.At5 })
	curve(accuracy, "top 3", orange, func(e learn.Epoch) float64 { return 100 * e.Validation.At3 })
	curve(accuracy, "first", blue, func(e learn.Epoch) float64 { return 100 * e.Validation.At1 })
	accuracy.Y.Min, accuracy.Y.Max = 0, 100
	p.add(section{
		Title: "The branching network", Charts: drawn(loss, accuracy),
		Text: "Accuracy is how often strong branching's choice is the network's first, or among its top few.",
	})
}

func (p *page) addRecommender(validations []Validation) {
	if accuracy := p.Report.Accuracy; accuracy != nil {
		p.Verdict.Headline = fmt.Sprintf("The recommender picks the better of two catalogue rows %s of the time.", percent(*accuracy))
		p.say("That was measured on contexts kept out of the training. A guess would be right half of the time.")
	} else {
		p.say("%s", sentence(p.Message))
	}
	p.show("Trained in", optional(p.Report.Seconds, duration))
	loss, accuracy := newChart("epoch", "edge loss").over(countScale), newChart("epoch", "pairs ranked rightly, %").over(countScale)
	loss.add("", line, blue, pointsOf(validations, func(_ int, v Validation) (x, y float64) { return float64(v.Epoch), v.EdgeLoss }))
	accuracy.add("", line, blue, pointsOf(validations, func(_ int, v Validation) (x, y float64) { return float64(v.Epoch), 100 * v.SignAccuracy }))
	if charts := drawn(loss, accuracy); len(charts) > 0 {
		p.add(section{Title: "The recommender", Text: "The best network so far, on contexts that it was not trained on.", Charts: charts})
	}
}
