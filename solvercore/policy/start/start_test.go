package start

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// watcher records the guesses, and passes them on if it has a prelude.
type watcher struct {
	driver.Root
	tried [][]float64
	best  []float64
}

func (w *watcher) Complete(guess []float64, gapShare float64) []float64 {
	if w.tried = append(w.tried, guess); w.Root != nil {
		w.best = w.Root.Complete(guess, gapShare)
	}
	return w.best
}

func guesses(s *Start, model *milp.Model) [][]float64 {
	w := &watcher{}
	if run, err := s.For(model); err == nil {
		run(w)
	}
	return w.tried
}

func TestGuessesRecallTheBestThatFitsAndFixWhatIsAgreed(t *testing.T) {
	model := &milp.Model{}
	a, b := model.AddBinary("", 1), model.AddBinary("", 2)
	model.AddInteger("", 0, 9, 1)
	model.AddContinuous("", 0, 9, 1)
	model.AddRow("", 1, milp.Inf, milp.Term{Column: a, Value: 1}, milp.Term{Column: b, Value: 1})
	var past []Solution
	for _, values := range [][]float64{{0, 0, 5, 1}, {1, 1, 5, 2}, {1, 0, 5, 3}, {1, 1, 5, 4}} {
		past = append(past, Keep(model, values))
	}
	for agreement, want := range map[float64]string{
		0: "[[1 0 5 NaN]]", 1: "[[1 0 5 NaN] [NaN NaN 5 NaN]]", 0.75: "[[1 0 5 NaN] [1 NaN 5 NaN]]",
	} {
		if got := fmt.Sprint(guesses(New(ShapeOf(model), past, Recipe{Agreement: agreement}), model)); got != want {
			t.Errorf("agreement %v: got %s, want %s", agreement, got, want)
		}
	}
	s := New(ShapeOf(model), past, Recipe{Agreement: 1})
	model.Columns[a].Kind, model.Columns[3].Kind = milp.Continuous, milp.Integer
	if got := guesses(s, model); got != nil || s.Validate() != nil {
		t.Errorf("another shape got %v", got)
	}
	if s.Shape.Columns = 2; s.Validate() == nil {
		t.Error("a column outside the shape was accepted")
	}
}

func TestOnlySolutionsThatAgreeBeyondChanceAreRelated(t *testing.T) {
	const columns = 1000
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		density := 0.05 + 0.9*random.Float64()
		for _, related := range []bool{false, true} {
			past := make([]Solution, 2+random.IntN(5))
			for i := range past {
				for j := range int32(columns) {
					draw := random.Float64()
					if related && random.IntN(5) > 0 {
						draw = float64(j) / columns
					}
					if draw < density {
						past[i].Ones = append(past[i].Ones, j)
					}
				}
			}
			shape := Shape{Columns: columns, Integers: columns}
			if New(shape, past, Recipe{}).Related() != related || New(shape, past[:1], Recipe{}).Related() {
				t.Errorf("seed %d, density %.2f: want related %v", seed, density, related)
			}
		}
	}
}
