package trial

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// solve runs for a second for each gap, and ends with the last.
func solve(status milp.Status, gaps ...float64) Run {
	var (
		result  milp.Result
		history []milp.Progress
	)
	for i, gap := range gaps {
		result.Progress = milp.Progress{Objective: 1 + gap, Bound: 1, Elapsed: time.Duration(i+1) * time.Second}
		history = append(history, result.Progress)
	}
	result.Status, result.CPU = status, result.Elapsed
	return NewRun(result, history)
}

func TestUnfinishedSolvesNeverOverstateALead(t *testing.T) {
	none := math.Inf(1)
	for name, c := range map[string]struct {
		a, b Run
		want [2]float64
	}{
		"both finish":        {solve(milp.Optimal, 0), solve(milp.GapLimit, 1, 0), [2]float64{1, 2}},
		"one finishes":       {solve(milp.Optimal, 0), solve(milp.TimeLimit, 4, 2, 1), [2]float64{1, 3}},
		"one fails early":    {solve(milp.Optimal, 1, 0), solve(milp.NumericalFailure, 1), [2]float64{2, 2}},
		"one is ahead":       {solve(milp.TimeLimit, 4, 1, 1, 0.5), solve(milp.TimeLimit, 8, 4, 3, 2), [2]float64{2, 4}},
		"by a hair":          {solve(milp.TimeLimit, 0.99, 0.99), solve(milp.TimeLimit, 2, 1), [2]float64{2, 2}},
		"only by going on":   {solve(milp.TimeLimit, 4, 3, 1), solve(milp.TimeLimit, 4, 3), [2]float64{3, 3}},
		"one has no answer":  {solve(milp.TimeLimit, none, 5, 5), solve(milp.TimeLimit, none, none, none), [2]float64{2, 3}},
		"neither has answer": {solve(milp.TimeLimit, none, none), solve(milp.TimeLimit, none, none), [2]float64{2, 2}},
	} {
		var got, swapped [2]float64
		got[0], got[1] = Times(c.a, c.b)
		swapped[1], swapped[0] = Times(c.b, c.a)
		if _, err := json.Marshal(c.b); got != c.want || swapped != c.want || err != nil {
			t.Errorf("%s: got %v and %v, %v", name, got, swapped, err)
		}
	}
}

func TestSpeedUpInterval(t *testing.T) {
	// The instances' ratios are 2, 4 and 8. The first comes from two trials, which must count once.
	gains := Gains{}
	for number, ratio := range []float64{1, 4, 8, 4} {
		gains.Add(number%3, math.Log(ratio))
	}
	const studentT = 4.302653 // 97.5% with two degrees of freedom
	margin := math.Pow(2, studentT/math.Sqrt(3))
	got := gains.SpeedUp()
	if got.Instances != 3 || math.Abs(got.Ratio-4)+math.Abs(got.Low-4/margin)+math.Abs(got.High-4*margin) > 1e-4 {
		t.Errorf("got %v, want 4 within a factor of %v", got, margin)
	}
	if got := (Gains{0: {1, 2}}).SpeedUp(); got != nil {
		t.Errorf("one instance gave %v", got)
	}
}

func TestPoolingWeighsByPrecision(t *testing.T) {
	got := Estimate{Mean: 1, SD: 3}.Pool(Estimate{Mean: 2, SD: 4}).Pool(Gains{}.Estimate())
	if math.Abs(got.Mean-1.36)+math.Abs(got.SD-2.4)+math.Abs(got.Above(1.36-2.4)-0.8413) > 1e-4 {
		t.Errorf("got %+v", got)
	}
}

func TestStepsAddUpToNoMoreThanTheWhole(t *testing.T) {
	finished := []Run{{Result: milp.Optimal, Seconds: 8}, {Result: milp.Optimal, Seconds: 2}, {Result: milp.Optimal, Seconds: 4}}
	if got := Steps(finished); !floats.EqualApprox(got, []float64{2 * math.Ln2, -math.Ln2}, 1e-9) {
		t.Errorf("got %v", got)
	}
	// Each passes the one before it in a quarter of the time, and the last passes the first no sooner than that.
	cutShort := []Run{solve(milp.TimeLimit, 9, 9, 9, 9), solve(milp.TimeLimit, 5, 5, 5, 5), solve(milp.TimeLimit, 1, 1, 1, 1)}
	if got := Steps(cutShort); !floats.EqualApprox(got, []float64{math.Ln2, math.Ln2}, 1e-9) {
		t.Errorf("got %v", got)
	}
}
