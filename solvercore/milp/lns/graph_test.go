package lns

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

func TestNeighboursFollowShortRows(t *testing.T) {
	// A ring of pairs, and one long row that joins all columns.
	const columns, wanted = 400, 100
	model := &milp.Model{}
	var all []milp.Term
	for range columns {
		all = append(all, milp.Term{Column: model.AddBinary("", 1), Value: 1})
	}
	model.AddRow("", 0, columns, all...)
	for j := range columns {
		model.AddRow("", 1, 2, all[j], all[(j+1)%columns])
	}
	g := newGraph(model)
	for seed := range uint64(10) {
		guess := model.IntegersOf(make([]float64, columns), g.neighbourhood(nil, wanted, rand.New(rand.NewPCG(seed, 0)))...)
		open, borders := 0, 0
		for j, value := range guess {
			if math.IsNaN(value) {
				open++
			}
			if math.IsNaN(value) != math.IsNaN(guess[(j+1)%columns]) {
				borders++
			}
		}
		if open != wanted || borders != 2 {
			t.Errorf("seed %d: %d open columns with %d borders", seed, open, borders)
		}
	}
	if all := g.neighbourhood([]int32{7}, 2*columns, rand.New(rand.NewPCG(0, 0))); len(all) != columns || all[0] != 7 {
		t.Errorf("asking for more than there are gave %d, from %d on", len(all), all[0])
	}
}
