package tabu

import (
	"math"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/elite"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

// After every move, the times kept up to date must be those of a fresh graph, and form a valid schedule.
// Runs are cut short so that the pool fills and starts come from relinking too.
func TestMovesKeepTheGraphExact(t *testing.T) {
	for seed := range uint64(64) {
		shop := shoptest.Odd(seed, 8, 7, 5)
		problem := flat.New(shop)
		schedule, _ := shop.Dispatch()
		s := NewSearcher(NewPool(problem, problem.FromSchedule(schedule)), seed)
		fresh, now := newGraph(problem), problem.NewSolution()
		for range 2 * elite.FirstSize {
			s.begin()
			for range 25 {
				s.step()
				s.store(now)
				if makespan, err := shop.Check(problem.ToSchedule(now)); err != nil || makespan != int(now.Makespan) {
					t.Fatalf("seed %d: makespan %d, checked %d: %v", seed, now.Makespan, makespan, err)
				}
				if fresh.load(planOf(now)); !slices.Equal(fresh.nodes[:s.none], s.nodes[:s.none]) {
					t.Fatalf("seed %d, move %d: the times have drifted", seed, s.moves)
				}
			}
			s.pool.add(s.record.Clone())
		}
	}
}

func TestSearchAloneFindsOptimaOfTinyShops(t *testing.T) {
	missed := 0
	for seed := range uint64(200) {
		shop := shoptest.Odd(seed, 4, 3, 3)
		problem, want := flat.New(shop), int32(shoptest.BruteForce(shop))
		if len(problem.Ops) == 0 {
			continue
		}
		schedule, _ := shop.Dispatch()
		found, _ := NewSearcher(NewPool(problem, problem.FromSchedule(schedule)), seed).Run(5_000_000, math.MaxInt32, want)
		if found.Makespan != want {
			missed++
		}
	}
	if missed > 0 {
		t.Errorf("missed %d optima", missed)
	}
}
