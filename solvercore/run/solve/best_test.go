package solve

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

func TestWorkFromElsewhereSettlesAnAnswer(t *testing.T) {
	none := math.Inf(1)
	type state struct {
		status           milp.Status
		objective, bound float64
		file             string
	}
	for name, test := range map[string]struct {
		own, other, want state
		gap              float64
	}{
		"nothing new":            {state{milp.TimeLimit, 10, 5, "own"}, state{"", 12, 4, "other"}, state{milp.TimeLimit, 10, 5, "own"}, 0},
		"a better solution":      {state{milp.TimeLimit, 10, 5, "own"}, state{"", 8, 4, "other"}, state{milp.TimeLimit, 8, 5, "other"}, 0},
		"a better bound":         {state{milp.TimeLimit, 10, 5, "own"}, state{"", none, 9, ""}, state{milp.TimeLimit, 10, 9, "own"}, 0.1},
		"the gap closes":         {state{milp.Interrupted, 10, 5, "own"}, state{"", none, 9.5, ""}, state{milp.GapLimit, 10, 9.5, "own"}, 0.1},
		"the bounds meet":        {state{milp.Interrupted, 10, 8, "own"}, state{"", 8, 4, "other"}, state{milp.Optimal, 8, 8, "other"}, 0},
		"a tiny gap stays open":  {state{milp.TimeLimit, 2e-10, 0, "own"}, state{"", none, 1e-10, ""}, state{milp.TimeLimit, 2e-10, 1e-10, "own"}, 0},
		"a refuted bound":        {state{milp.TimeLimit, 10, 5, "own"}, state{"", none, 11, ""}, state{milp.TimeLimit, 10, 5, "own"}, 0},
		"a refuted optimum":      {state{milp.TimeLimit, 10, 5, "own"}, state{milp.Optimal, 11, 11, "other"}, state{milp.TimeLimit, 10, 5, "own"}, 0},
		"another's optimum":      {state{milp.Interrupted, none, 5, ""}, state{milp.Optimal, 8, 8, "other"}, state{milp.Optimal, 8, 8, "other"}, 0},
		"another's infeasible":   {state{milp.Interrupted, none, 5, ""}, state{milp.Infeasible, none, -none, ""}, state{milp.Infeasible, none, -none, ""}, 0},
		"a refuted infeasible":   {state{milp.TimeLimit, 10, 5, "own"}, state{milp.Infeasible, none, -none, ""}, state{milp.TimeLimit, 10, 5, "own"}, 0},
		"the engine's own proof": {state{milp.Optimal, 10, 10, "own"}, state{"", 12, 4, "other"}, state{milp.Optimal, 10, 10, "own"}, 0},
	} {
		for _, sense := range []float64{1, -1} {
			outcomeOf := func(s state) (found answer) {
				found.Status, found.Objective, found.Bound = s.status, sense*s.objective, sense*s.bound
				if s.file != "" {
					found.files = []answerFile{{SolutionFile, []byte(s.file)}}
				}
				return found
			}
			other := outcomeOf(test.other)
			figures := v1alpha1.SolveReport{Result: string(other.Status)}
			setFigures(&figures, other.Progress)
			report, _ := json.Marshal(figures)
			known := newBest(sense < 0)
			known.adopt(&wire.Incumbent{Report: report, Files: filesByName(other.files)})
			got, err := known.settle(outcomeOf(test.own), milp.Limits{Gap: test.gap})
			want := outcomeOf(test.want)
			if err != nil || got.Status != want.Status || got.Progress != want.Progress || string(filesByName(got.files)[SolutionFile]) != test.want.file {
				t.Errorf("%s, with the sense %v: got %+v, %v", name, sense, got, err)
			}
		}
	}
}
