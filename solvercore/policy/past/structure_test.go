package past

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const units, hours = 20, 12

// commitment has a nameless column for each listed unit and hour. A unit's hours form a chain, and each hour has a load.
func commitment(listed []int, capacity func(unit int) float64) *milp.Model {
	model, places := &milp.Model{}, map[int]int{}
	for _, id := range listed {
		places[id] = model.AddInteger("", 0, units*hours, 1)
	}
	loads := make([][]milp.Term, hours)
	for _, id := range listed {
		loads[id%hours] = append(loads[id%hours], milp.Term{Column: places[id], Value: capacity(id / hours)})
		if before, has := places[id-1]; has && id%hours > 0 {
			model.AddRow("", 0, milp.Inf, milp.Term{Column: places[id], Value: 1}, milp.Term{Column: before, Value: -1})
		}
	}
	for _, load := range loads {
		model.AddRow("", 1, milp.Inf, load...)
	}
	return model
}

func TestColumnsWithNoNamesAreMatchedByStructure(t *testing.T) {
	usual := func(unit int) float64 { return float64(10 + unit) }
	var all []int
	for id := range units * hours {
		all = append(all, id)
	}
	shuffled := slices.Clone(all)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
	fewer := slices.DeleteFunc(slices.Clone(all), func(id int) bool { return id/hours == 2 || id == 100 })

	// Each column's value says which it is.
	var archive Archive
	for week, listed := range [][]int{shuffled, all} {
		var values []float64
		for _, id := range listed {
			values = append(values, float64(id))
		}
		archive.Add(week, "", commitment(listed, usual), values)
	}
	solutions, _ := throughJSON(t, archive.Solutions(math.MaxInt))
	for name, c := range map[string]struct {
		listed   []int
		capacity func(int) float64
		minShare float64
	}{
		"shuffled":           {shuffled, usual, 1},
		"columns removed":    {fewer, usual, 0.97},
		"other coefficients": {all, func(unit int) float64 { return usual(units - unit) }, 1},
	} {
		matched, err := solutions.Match(commitment(c.listed, c.capacity))
		if err != nil || len(matched.List) != 2 {
			t.Fatalf("%s: got %v, %v", name, matched, err)
		}
		for _, guess := range matched.Guesses() {
			right := 0.0
			for j, id := range c.listed {
				if guess[j] == float64(id) {
					right++
				}
			}
			if right < c.minShare*float64(len(c.listed)) {
				t.Errorf("%s: %v of %d columns have their own values", name, right, len(c.listed))
			}
		}
	}
}
