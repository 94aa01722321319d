package trial

import (
	"math"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

func TestAComparisonClaimsOnlyWhatItsIntervalShows(t *testing.T) {
	for want, seconds := range map[string][]float64{
		"pays: its speed-up is 2.00x": {4, 5, 6.25},
		"slows these models down":     {19, 20, 21},
		"do not show":                 {2, 9, 20},
		"One model gives no interval": {5},
	} {
		var pairs []Pair
		for _, with := range seconds {
			pairs = append(pairs, Pair{Without: Run{Result: milp.Optimal, Seconds: 10}, With: Run{Result: milp.Optimal, Seconds: with}, Parts: []string{"start"}})
		}
		if got := Compare(pairs).Summary; !strings.Contains(got, want) {
			t.Errorf("%v s beside 10: %s", seconds, got)
		}
	}
}

func TestAnswersAgreeWithinTheGap(t *testing.T) {
	optimal := Run{Result: milp.Optimal, Objective: -100}
	for other, want := range map[*Run]bool{
		{Result: milp.GapLimit, Objective: -99.5}:                 true,
		{Result: milp.GapLimit, Objective: -98}:                   false,
		{Result: milp.TimeLimit, Objective: -50}:                  true,
		{Result: milp.Infeasible, Objective: Figure(math.Inf(1))}: false,
	} {
		if got := (Pair{Without: optimal, With: *other}).Agrees(0.01); got != want {
			t.Errorf("%+v: got %v", *other, got)
		}
	}
}
