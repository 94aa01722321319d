package milp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func TestAPartHasTheSolutionsOfTheWholeThatKeepItsValues(t *testing.T) {
	solutions := 0
	for seed := range uint64(500) {
		model, random := milptest.Random(seed), rand.New(rand.NewPCG(seed, 1))
		point, held := make([]float64, len(model.Columns)), make([]float64, len(model.Columns))
		for range 20 {
			for j, column := range model.Columns {
				point[j] = column.Lower + float64(random.IntN(int(column.Upper-column.Lower)+1))
				held[j] = []float64{point[j], point[j], math.NaN(), 99}[random.IntN(4)] // no column can take the last
			}
			part := model.Fix(held)
			own := part.Of(point)
			solves := model.Check(point) == nil
			if err := part.Validate(); err != nil || solves != (part.Violated == nil && part.Check(own) == nil) ||
				part.Objective(own) != model.Objective(point) || !slices.Equal(part.Whole(own), point) {
				t.Fatalf("seed %d: the part for %v disagrees at %v: %v", seed, held, point, err)
			}
			if solves {
				solutions++
			}
		}
	}
	if solutions < 500 {
		t.Errorf("only %d points were solutions", solutions)
	}
}

func TestAPartLeavesOutATotalOfHeldColumns(t *testing.T) {
	model := &milp.Model{}
	boxes, total := model.AddInteger("", 0, 9, 0), model.AddContinuous("", 0, milp.Inf, 1)
	model.AddRow("", 0, 0, milp.Term{Column: boxes, Value: 3}, milp.Term{Column: total, Value: -2})
	limit := model.AddRow("", -milp.Inf, 5, milp.Term{Column: total, Value: 1})
	if part := model.Fix([]float64{3, math.NaN()}); part.Offset != 4.5 || len(part.Columns)+len(part.Rows)+len(part.Violated) > 0 {
		t.Errorf("got %+v", part.Model)
	}
	if broken := model.Fix([]float64{4, math.NaN()}).Violated; !slices.Equal(broken, []int{limit}) {
		t.Errorf("the broken rows are %v", broken)
	}
}
