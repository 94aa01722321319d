package policy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// speedUp compares two arms. An instance's trials are averaged first, because they are not independent.
// It returns nil if an arm was not run, or if too few instances were for an interval.
func (r *Report) speedUp(before, after Arm) *SpeedUp {
	const resolution = 1e-3 // seconds; keeps a solve that took no time from giving an infinite ratio
	byInstance := make([][]float64, min(r.Instances.Test, maxTrials))
	for _, trial := range r.Trials {
		if b, a := trial.Runs[before], trial.Runs[after]; b != nil && a != nil {
			i := trial.Number % r.Instances.Test
			byInstance[i] = append(byInstance[i], math.Log(max(b.SecondsBeside(a), resolution)/max(a.SecondsBeside(b), resolution)))
		}
	}
	var logs []float64
	for _, ratios := range byInstance {
		if len(ratios) > 0 {
			logs = append(logs, stat.Mean(ratios, nil))
		}
	}
	if len(logs) < 2 {
		return nil
	}
	n := float64(len(logs))
	mean, deviation := stat.MeanStdDev(logs, nil)
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n)
	return &SpeedUp{math.Exp(mean), math.Exp(mean - margin), math.Exp(mean + margin), len(logs)}
}

func (s *SpeedUp) beyondNoise() bool { return s != nil && s.Low > 1 }

// String words the speed-up, which may be nil.
func (s *SpeedUp) String() string {
	if s == nil {
		return "not measured, as too few trials fit in the budget"
	}
	return fmt.Sprintf("%.2fx (95%% interval %.2f to %.2f, %d unseen instances)", s.Ratio, s.Low, s.High, s.Instances)
}

// conclude decides what the policy keeps, and completes the report.
func (t *training) conclude() *Policy {
	s, report := &t.state, &t.state.Report
	report.Seconds = s.Spent.Seconds()
	p := choose(report, t.ladder())
	report.Summary = strings.TrimSpace(s.NoNetwork + " " + report.Summary)
	if p.Start != nil && p.Start.Split {
		report.Summary += " The start solves a model block by block, which also gives a bound."
	}
	if report.SubMIPs {
		report.Summary += " Whole instances outlast the budget, so the samples come from sub-MIPs."
	}
	p.TrainedOn = Provenance{
		Source: t.instances.Source, Digest: t.instances.Digest, Instances: t.instances.Count, Profile: s.Profile,
		Method: t.options.Method, GapLimit: t.options.GapLimit, Seed: t.options.Seed, Samples: report.Samples.Total(), Seconds: report.Seconds,
	}
	if rival := t.rival(); rival != nil {
		return challenge(report, p, rival)
	}
	return p
}

// challenge returns whichever of a new policy and the one in service is to be used from now on, and records why.
func challenge(report *Report, trained, inService *Policy) *Policy {
	over := report.speedUp(InServiceArm, trained.arm())
	report.OverInService, report.InServiceStays = over, report.Method != Paper && (over == nil || over.Ratio < 1)
	if !report.InServiceStays {
		report.Summary += fmt.Sprintf(" Its speed-up over the policy that it replaces is %v.", over)
		return trained
	}
	report.Summary = fmt.Sprintf("The policy in service stays, because the new one's speed-up over it was %v.", over)
	report.Parts = inService.Parts()
	report.SpeedUp = cmp.Or(report.speedUp(DefaultArm, InServiceArm), inService.SpeedUp)
	return inService
}

// choose returns the highest rung of the ladder that the report's trials support, and records why.
func choose(report *Report, ladder []*Policy) *Policy {
	report.Gains = map[string]SpeedUp{}
	p, sentences := ladder[0], []string{}
	for i, rung := range ladder[1:] {
		part, gain := addedPart(ladder[i], rung), report.speedUp(ladder[i].arm(), rung.arm())
		if gain != nil {
			report.Gains[part] = *gain
		}
		whole, overKept := report.speedUp(DefaultArm, rung.arm()), report.speedUp(p.arm(), rung.arm())
		if report.Method == Paper || whole.beyondNoise() && overKept.beyondNoise() && (rung.Network == nil || report.decided(rung.arm())) {
			p, rung.SpeedUp, sentences = rung, whole, nil
		} else {
			sentences = append(sentences, fmt.Sprintf("The %s showed no clear gain: the speed-up was %v.", partNames[part], overKept))
		}
	}
	report.Settings = p.Settings
	if report.Parts, report.SpeedUp = p.Parts(), p.SpeedUp; len(report.Parts) == 0 {
		sentences = append(sentences, "The policy is SCIP's defaults.")
	} else {
		sentences = append(sentences, fmt.Sprintf("The policy holds %s. Its speed-up over SCIP's default is %v.", report.shares(), p.SpeedUp))
	}
	if cut, byGap := unfinishedTrials(report.Trials); byGap > 0 {
		sentences = append(sentences, fmt.Sprintf("In %d of %d trials no solve finished, so those compare the times to reach one gap.", byGap, len(report.Trials)))
	} else if cut > 0 {
		sentences = append(sentences, fmt.Sprintf("In %d of %d trials a solve did not finish, and counts as far as it got.", cut, len(report.Trials)))
	}
	report.Summary = strings.Join(sentences, " ")
	return p
}

var partNames = map[string]string{SettingsPart: "settings", StartPart: "learned start", BranchingPart: "network"}

// shares lists the policy's parts, each with its speed-up over those before it.
func (r *Report) shares() string {
	parts := slices.Clone(r.Parts)
	for i, part := range parts {
		if gain, timed := r.Gains[part]; timed && len(r.Gains) > 1 {
			parts[i] += fmt.Sprintf(" (%.2fx)", gain.Ratio)
		}
	}
	return strings.Join(parts, ", ")
}

// decided reports whether an arm's network ever chose a branching.
func (r *Report) decided(arm Arm) bool {
	return slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Runs[arm] != nil && t.Runs[arm].Decisions > 0 })
}

// unfinishedTrials counts the trials in which some solve did not finish, and those in which none did.
func unfinishedTrials(trials []Trial) (cut, byGap int) {
	for _, trial := range trials {
		runs := slices.Collect(maps.Values(trial.Runs))
		if slices.ContainsFunc(runs, func(run *Run) bool { return !run.Result.Finished() }) {
			cut++
		}
		if !slices.ContainsFunc(runs, func(run *Run) bool { return run.Result.Finished() }) {
			byGap++
		}
	}
	return cut, byGap
}
