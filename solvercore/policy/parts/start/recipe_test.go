package start

import (
	"fmt"
	"math"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

// spy records the guesses, and finds no solution.
type spy struct {
	driver.Root
	guesses [][]float64
	relaxed []float64
}

func (s *spy) Solve(...driver.Subproblem) []milp.Result {
	result := milp.Result{Values: s.relaxed}
	result.Status = milp.Optimal
	return []milp.Result{result}
}

func (*spy) SetDualBound(float64) {}

func (s *spy) CanComplete() bool { return true }

func (s *spy) CompleteWithin(guess []float64, gapShare, _ float64, _ int64) []float64 {
	return s.Complete(guess, gapShare)
}

func (s *spy) Complete(guess []float64, _ float64) []float64 {
	s.guesses = append(s.guesses, guess)
	return nil
}

func TestTheCheapestThatFitsIsReusedAndWhatIsAgreedIsFixed(t *testing.T) {
	model := &milp.Model{}
	a, b := model.AddBinary("", 1), model.AddBinary("", 2)
	model.AddInteger("", 0, 9, 1)
	model.AddContinuous("", 0, 9, 1)
	model.AddRow("", 1, milp.Inf, milp.Term{Column: a, Value: 1}, milp.Term{Column: b, Value: 1})
	var archive past.Archive
	for week, values := range [][]float64{{0, 0, 5, 1}, {1, 1, 5, 2}, {1, 0, 5, 3}, {1, 1, 5, 4}} {
		archive.Add(week, "", model, values)
	}
	solutions := archive.Solutions(math.MaxInt)
	matched, err := solutions.Match(model)
	if err != nil {
		t.Fatal(err)
	}
	for agreement, want := range map[float64]string{
		0: "[[1 0 5 NaN]]", 1: "[[1 0 5 NaN] [NaN NaN 5 NaN]]", 0.75: "[[1 0 5 NaN] [1 NaN 5 NaN]]",
	} {
		var root spy
		Recipe{Agreement: agreement}.run(model, matched.Guesses(), &root)
		if got := fmt.Sprint(root.guesses); got != want {
			t.Errorf("agreement %v: got %s, want %s", agreement, got, want)
		}
	}
}

func TestTheRelaxationChoosesTheNearestAndAFailureWidensTheSearch(t *testing.T) {
	model := &milp.Model{}
	for range 5 {
		model.AddBinary("", 1)
	}
	model.AddContinuous("", 0, 9, 1)
	none := math.NaN()
	far, near := []float64{0, 1, 1, 0, none, none}, []float64{1, 0, 0, 1, none, none}
	const widened = "[NaN NaN NaN NaN 1 NaN]"
	for nearest, want := range []string{"[[1 0 NaN 0 1 NaN] " + widened + "]", "[[1 0 NaN NaN 1 NaN] " + widened + "]", "[" + widened + "]"} {
		root := spy{relaxed: []float64{1 - 1e-9, 0, 0.4, 0, 1, 3}}
		Recipe{Relax: true, Nearest: nearest}.run(model, [][]float64{far, near}, &root)
		if got := fmt.Sprint(root.guesses); got != want {
			t.Errorf("the nearest %d: got %s, want %s", nearest, got, want)
		}
	}
}
