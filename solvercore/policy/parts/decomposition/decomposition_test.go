package decomposition

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

func TestMultipliersComeFromOtherInstancesThatGotClose(t *testing.T) {
	l := &learner{}
	observe := func(instance int, gap float64, values ...float64) {
		finding, _ := json.Marshal(Multipliers{Values: values})
		run := learn.Run{Run: trial.Run{Gap: trial.Figure(gap)}, Finding: finding}
		if err := l.Observe(learn.Observation{ID: fmt.Sprint(instance), Runs: []learn.Run{run}}); err != nil {
			t.Fatal(err)
		}
	}
	without := func(instance string) []float64 {
		part := l.Part("scip", factor.Choice{}.With(Factor(true), On)).(policy.Forgetter)
		return part.Without(map[string]bool{instance: true}).(*Part).Multipliers.Values
	}
	for instance, gap := range []float64{0.5, 0.01, 0.015, 0.001} {
		observe(instance, gap, float64(instance), -2)
	}
	for instance, want := range map[string][]float64{"3": {1.5, -2}, "none": {3, -2}} {
		if got := without(instance); !slices.Equal(got, want) {
			t.Errorf("without %s: got %v, want %v", instance, got, want)
		}
	}
	for range maxFindings {
		observe(9, 1, 7)
	}
	if got := without("9"); got != nil {
		t.Errorf("the oldest were kept: %v", got)
	}
}

func TestMultipliersFollowTheirRowsNames(t *testing.T) {
	model := &milp.Model{}
	for _, name := range []string{"c", "new", "a", "x", "y"} {
		model.AddRow(name, 0, 1)
	}
	learned := Multipliers{Rows: []string{"a", "b", "c"}, Values: []float64{1, 2, 3}}
	for want, rows := range map[string][]int{"[3 0 1]": {0, 1, 2}, "[1 2 3]": {1, 3, 4}, "[]": {3, 4}} {
		if got := fmt.Sprint(learned.on(model, rows)); got != want {
			t.Errorf("rows %v: got %s, want %s", rows, got, want)
		}
	}
}
