package anneal

import (
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

// After every move, kept or taken back, the list must be what placing its whole order afresh gives, and the checker
// must agree with its rating.
func TestMovesKeepTheListExact(t *testing.T) {
	for seed := range uint64(150) {
		shop := shoptest.Tangled(seed, 9, 6, 5)
		problem := flat.New(shop)
		s, now := NewSearcher(NewPool(problem), seed), problem.NewSolution()
		s.dispatch()
		for move := range 200 {
			if move%50 == 0 {
				s.begin(nil, move/50%flat.Levels)
			}
			s.step()
			fresh := newFloor(problem)
			for _, op := range s.order {
				fresh.assign(op, s.choices[op], s.tasks[op].held)
				fresh.place(op)
			}
			if !slices.Equal(fresh.slots, s.kept.slots) || s.rate(fresh) != s.now {
				t.Fatalf("seed %d, move %d: the times have drifted", seed, move)
			}
			s.store(now)
			e, err := shop.Evaluate(problem.ToSchedule(now))
			if (err == nil) != (s.now.overrun == 0) {
				t.Fatalf("seed %d, move %d: an overrun of %d, and the checker says %v", seed, move, s.now.overrun, err)
			}
			if err == nil && s.now.score != (flat.Score{int64(e.Objective), int64(e.Moved), int64(e.Makespan)}) {
				t.Fatalf("seed %d, move %d: rated %v, checked %v", seed, move, s.now.score, e.Score)
			}
		}
	}
}

func TestSearchAloneFindsOptimaOfTinyShops(t *testing.T) {
	const shops = 200
	missed := 0
	for seed := range uint64(shops) {
		shop := shoptest.Tiny(seed)
		want, feasible := shoptest.Enumerate(shop)
		problem := flat.New(shop)
		found, _ := NewSearcher(NewPool(problem), seed).Run(3_000_000, nil, flat.ObjectiveLevel)
		if feasible && (found == nil || problem.Score(found)[flat.ObjectiveLevel] != int64(want.Objective)) {
			missed++
		}
	}
	if missed > shops/100 {
		t.Errorf("missed %d optima", missed)
	}
}

func TestDispatchKeepsALargePlansPromises(t *testing.T) {
	shop := shoptest.Factory(1, 400, 20, shoptest.AllRules)
	problem := flat.New(shop)
	if _, err := shop.Check(problem.ToSchedule(Dispatch(problem))); err != nil {
		t.Error(err)
	}
}
