package policy

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

func timed(seconds float64) *Run { return &Run{Result: milp.Optimal, Seconds: seconds, Decisions: 1} }

func TestSpeedUpInterval(t *testing.T) {
	// The instances' ratios are 2, 4 and 8. The first comes from two trials, which must count once.
	var trials []Trial
	for number, ratio := range []float64{1, 4, 8, 4} {
		trials = append(trials, Trial{Number: number, Runs: map[Arm]*Run{DefaultArm: timed(ratio), InServiceArm: timed(1)}})
	}
	const studentT = 4.302653 // 97.5% with two degrees of freedom
	margin := math.Pow(2, studentT/math.Sqrt(3))
	got := (&Report{Trials: trials, Instances: Counts{Test: 3}}).speedUp(DefaultArm, InServiceArm)
	if got.Instances != 3 || math.Abs(got.Ratio-4)+math.Abs(got.Low-4/margin)+math.Abs(got.High-4*margin) > 1e-4 {
		t.Errorf("got %v, want 4 within a factor of %v", got, margin)
	}
	if got := (&Report{Trials: trials, Instances: Counts{Test: 1}}).speedUp(DefaultArm, InServiceArm); got != nil {
		t.Errorf("one instance gave %v", got)
	}
}

func TestUnfinishedSolves(t *testing.T) {
	// solve runs for a second for each gap, and ends with the last.
	solve := func(status milp.Status, gaps ...float64) *Run {
		var result milp.Result
		var history []milp.Progress
		for i, gap := range gaps {
			result.Progress = milp.Progress{Objective: 1 + gap, Bound: 1, Elapsed: time.Duration(i+1) * time.Second}
			history = append(history, result.Progress)
		}
		result.Status, result.CPU = status, result.Elapsed
		return newRun(result, history)
	}
	none := math.Inf(1)
	for name, c := range map[string]struct {
		a, b *Run
		want [2]float64
	}{
		"both finish":             {solve(milp.Optimal, 1, 0), solve(milp.GapLimit, 0.01), [2]float64{2, 1}},
		"failing early is slow":   {solve(milp.Optimal, 1, 0), solve(milp.NumericalFailure, 1), [2]float64{2, 2}},
		"one closes the gap more": {solve(milp.TimeLimit, 0.5, 0.5, 0.5, 0.5), solve(milp.TimeLimit, 1, 0.3, 0.2, 0.1), [2]float64{4, 2}},
		"a lead of a hair":        {solve(milp.TimeLimit, 0.5, 0.5), solve(milp.TimeLimit, 0.49, 0.49), [2]float64{2, 2}},
		"neither has a solution":  {solve(milp.TimeLimit, none, none), solve(milp.TimeLimit, none, none), [2]float64{2, 2}},
		"one has no solution":     {solve(milp.TimeLimit, none, none), solve(milp.TimeLimit, 3, 3), [2]float64{2, 1}},
	} {
		if got := [2]float64{c.a.SecondsBeside(c.b), c.b.SecondsBeside(c.a)}; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestUnfinishedTrialsAreCounted(t *testing.T) {
	cutShort := &Run{Result: milp.TimeLimit}
	var trials []Trial
	for _, pair := range [][2]*Run{{timed(1), timed(2)}, {timed(1), cutShort}, {cutShort, cutShort}} {
		trials = append(trials, Trial{Runs: map[Arm]*Run{DefaultArm: pair[0], SettingsPart: pair[1]}})
	}
	if cut, byGap := unfinishedTrials(trials); cut != 2 || byGap != 1 {
		t.Errorf("%d were cut short, and %d went by the gap", cut, byGap)
	}
}

func TestOnlyClearGainsAreKept(t *testing.T) {
	both, noise := []string{SettingsPart, BranchingPart}, []float64{0.8, 1.3, 0.9, 1.2, 1, 1.1}
	for name, c := range map[string]struct {
		method            Method
		settings, network float64 // their times, where the default takes 1
		want              []string
	}{
		"both gain":                      {Auto, 0.5, 0.2, both},
		"the network's gain is noise":    {Auto, 0.5, 0.48, []string{SettingsPart}},
		"the network only undoes a loss": {Auto, 4, 2, nil},
		"nothing gains":                  {Auto, 0.95, 0.95, nil},
		"the paper's network is slower":  {Paper, 1, 9, both},
	} {
		report := Report{Method: c.method, Settings: quickSettings(), Instances: Counts{Test: len(noise)}}
		for i, factor := range noise {
			report.Trials = append(report.Trials,
				Trial{Number: i, Runs: map[Arm]*Run{
					DefaultArm: timed(1), SettingsPart: timed(c.settings * factor), "settings + branching": timed(c.network * noise[len(noise)-1-i]),
				}})
		}
		p := choose(&report, []*Policy{{}, {Settings: quickSettings()}, {Settings: quickSettings(), Network: &Network{}}})
		if !slices.Equal(p.Parts(), c.want) || (p.SpeedUp == nil) != (c.want == nil) {
			t.Errorf("%s: kept %v: %s", name, p.Parts(), report.Summary)
		}
		if c.method == Paper && p.SpeedUp.High > 0.2 {
			t.Errorf("%s: the speed-up is given as %v", name, p.SpeedUp)
		}
	}
}

func TestTheFasterPolicyIsInService(t *testing.T) {
	trained, inService := &Policy{Settings: quickSettings()}, &Policy{Settings: paperSettings()}
	for name, c := range map[string]struct {
		method  Method
		trials  int
		seconds float64 // of the new policy, where the one in service takes 1
		want    *Policy
	}{
		"faster":             {Auto, 3, 0.9, trained},
		"slower":             {Auto, 3, 1.1, inService},
		"not measured":       {Auto, 1, 0.9, inService},
		"the paper's method": {Paper, 3, 1.1, trained},
	} {
		report := Report{Method: c.method, Instances: Counts{Test: 3}}
		for i := range c.trials {
			report.Trials = append(report.Trials, Trial{Number: i, Runs: map[Arm]*Run{DefaultArm: timed(2), SettingsPart: timed(c.seconds), InServiceArm: timed(1)}})
		}
		if got := challenge(&report, trained, inService); got != c.want || report.InServiceStays != (got == inService) {
			t.Errorf("%s: %s", name, report.Summary)
		}
	}
}
