package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// conclude returns the policy that is to be used from now on, and completes the report.
func conclude(j *judge, report *learn.Report) *policy.Policy {
	rungs, dropped := j.verdict()
	learned := j.learners.policy(rungs.top().choice)
	learned.TrainedOn.Configuration = rungs.top().choice
	report.Races, report.Gains = len(j.races), reportedGains(j, rungs)
	learned.SpeedUp = wholeSpeedUp(j.trials, rungs, report.Gains)
	learned.TypicalSeconds = typicalSeconds(j.trials, rungs.kinds())
	describe(report, learned, j.learners)

	sentences := slices.Clone(report.Remarks)
	for _, kind := range dropped {
		if !slices.Contains(rungs.kinds(), kind) {
			sentences = append(sentences, droppedSentence(kind, report.Gains))
		}
	}
	report.Baseline = j.baseline()
	sentences = append(sentences, keptSentence(report, report.Baseline))
	if caveat := unfinishedSentence(j.trials); caveat != "" {
		sentences = append(sentences, caveat)
	}
	report.Summary = strings.Join(sentences, " ")
	if j.inService == nil {
		return learned
	}
	return challenge(j, report, learned)
}

// reportedGains has each kept part's gain as its rung measures it, and what the trials showed of the others.
func reportedGains(j *judge, rungs ladder) map[string]policy.SpeedUp {
	all, kept := j.gains(steps), j.gains(rungs.steps)
	for _, kind := range rungs.kinds() {
		all[kind] = kept[kind]
	}
	reported := map[string]policy.SpeedUp{}
	for kind, gains := range all {
		if speedUp := gains.SpeedUp(); speedUp != nil {
			reported[kind] = *speedUp
		}
	}
	return reported
}

func describe(report *learn.Report, p *policy.Policy, l *learners) {
	report.Engine, report.SpeedUp = p.Engine, p.SpeedUp
	report.Parts, report.Contents = l.contents(p), map[string]string{}
	for _, part := range p.Parts {
		report.Contents[part.Kind()] = part.String()
	}
}

// wholeSpeedUp is the product of the kept parts' gains. Its margin comes from the trials that measured them all.
func wholeSpeedUp(trials []trial.Trial, rungs ladder, gains map[string]policy.SpeedUp) *policy.SpeedUp {
	complete := trial.Gains{}
	for _, t := range trials {
		measured, total, count := rungs.steps(t), 0.0, 0
		for _, r := range rungs[1:] {
			if gain, ok := measured[r.added()]; ok {
				total += gain
				count++
			}
		}
		if count > 0 && count == len(rungs)-1 {
			complete.Add(t.Position, total)
		}
	}
	whole := complete.SpeedUp()
	if whole == nil {
		return nil
	}
	product := 1.0
	for _, r := range rungs[1:] {
		product *= gains[r.added()].Ratio
	}
	margin := whole.High / whole.Ratio
	return &policy.SpeedUp{Ratio: product, Low: product / margin, High: product * margin, Instances: whole.Instances}
}

// typicalSeconds is 0 unless most of the solves with these parts finished.
func typicalSeconds(trials []trial.Trial, kinds []string) float64 {
	var times []float64
	finished := 0
	for _, t := range trials {
		if run := t.RunWith(kinds); run != nil {
			times = append(times, math.Max(run.Seconds, 1e-3))
			if run.Finished() {
				finished++
			}
		}
	}
	if 4*finished <= 3*len(times) {
		return 0
	}
	return stat.GeometricMean(times, nil)
}

// baseline names an untrained solve on one thread.
func (j *judge) baseline() string {
	return j.learners.title(j.learners.engines.Levels[0].Name) + "'s default"
}

func droppedSentence(kind string, gains map[string]policy.SpeedUp) string {
	gain, measured := gains[kind]
	if !measured {
		return fmt.Sprintf("The %s part was left out, as too few solves fit in the budget to know whether it pays.", kind)
	}
	return fmt.Sprintf("The %s part showed no clear gain: its speed-up was %v.", kind, &gain)
}

func keptSentence(report *learn.Report, baseline string) string {
	if len(report.Parts) == 0 {
		return "The policy changes nothing."
	}
	parts := slices.Clone(report.Parts)
	for i, kind := range report.Parts {
		if kind == policy.EngineKind {
			parts[i] += " " + report.Engine
		}
		if gain, timed := report.Gains[kind]; timed && len(report.Gains) > 1 {
			parts[i] += fmt.Sprintf(" (%.2fx)", gain.Ratio)
		}
	}
	return fmt.Sprintf("The policy holds %s. Its speed-up over %s is %v.", strings.Join(parts, ", "), baseline, report.SpeedUp)
}

// unfinishedSentence says how far the speed-up rests on solves that did not finish.
func unfinishedSentence(trials []trial.Trial) string {
	cutShort, noFinisher := 0, 0
	for _, t := range trials {
		finished := 0
		for _, run := range t.Runs {
			if run.Finished() {
				finished++
			}
		}
		if finished == 0 {
			noFinisher++
		}
		if finished < len(t.Runs) {
			cutShort++
		}
	}
	switch {
	case 2*noFinisher > len(trials):
		return fmt.Sprintf("Too few solves finished to know the time to the gap limit: in %d of %d trials none did, "+
			"so the speed-ups compare the times to reach the gap of the slower solve.", noFinisher, len(trials))
	case cutShort > 0:
		return fmt.Sprintf("In %d of %d trials a solve did not finish, and counts as far as it got.", cutShort, len(trials))
	}
	return ""
}

// challenge returns whichever of a new policy and the one in service is to be used from now on, and records why.
func challenge(j *judge, report *learn.Report, learned *policy.Policy) *policy.Policy {
	overInService, ofInService := trial.Gains{}, trial.Gains{}
	for _, t := range j.trials {
		old := t.Runs[trial.InServiceArm]
		if run := t.RunWith(report.Parts); old != nil && run != nil {
			overInService.Add(t.Position, trial.Gain(*old, *run))
		}
		if untrained := t.Runs[trial.DefaultArm]; old != nil && untrained != nil {
			ofInService.Add(t.Position, trial.Gain(*untrained, *old))
		}
	}
	over := overInService.SpeedUp()
	report.OverInService = over
	report.InServiceStays = !j.keepAll && (over == nil || over.Ratio < 1)
	if !report.InServiceStays {
		report.Summary += fmt.Sprintf(" Its speed-up over the policy that it replaces is %v.", over)
		return learned
	}
	describe(report, j.inService, j.learners)
	report.SpeedUp = cmp.Or(ofInService.SpeedUp(), j.inService.SpeedUp)
	report.Summary = fmt.Sprintf("The policy in service stays, because the new one's speed-up over it was %v.", over)
	return j.inService
}
