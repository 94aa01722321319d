package rules

import (
	"math"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/anneal"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/lns"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

// checked returns the checker's score for a solution, which must be valid and under a ceiling.
func checked(t *testing.T, seed uint64, problem *flat.Problem, found *flat.Solution, ceiling flat.Score) flat.Score {
	t.Helper()
	e, err := problem.Shop.Evaluate(problem.ToSchedule(found))
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	score := flat.Score{int64(e.Objective), int64(e.Moved), int64(e.Makespan)}
	for level := range score {
		if score[level] > ceiling[level] {
			t.Fatalf("seed %d: a score of %v under a ceiling of %v", seed, score, ceiling)
		}
	}
	return score
}

// descend minimises level by level with the prover alone.
func descend(t *testing.T, seed uint64, problem *flat.Problem) flat.Score {
	t.Helper()
	best := flat.NoScore
	for level := range flat.Levels {
		p := prover.New(problem, best.Ceiling(level, best[level]-1), seed, All...)
		for best[level] > 0 && !p.Refuted() {
			if found, _ := p.Search(math.MaxInt32, float64(seed%3)/2); found != nil {
				best = checked(t, seed, problem, found, p.Ceiling())
				p.Guide(found)
				p.Tighten(best.Ceiling(level, max(0, best[level]-1)))
			}
		}
		if best == flat.NoScore {
			break
		}
	}
	return best
}

func TestProverAloneAgreesWithEnumeration(t *testing.T) {
	infeasible := 0
	for seed := range uint64(1500) {
		shop := shoptest.Tiny(seed)
		want := flat.NoScore
		if best, feasible := shoptest.Enumerate(shop); feasible {
			want = flat.Score{int64(best.Objective), int64(best.Moved), int64(best.Makespan)}
		} else {
			infeasible++
		}
		if got := descend(t, seed, flat.New(shop)); got != want {
			t.Fatalf("seed %d: %v, want %v", seed, got, want)
		}
	}
	if infeasible < 50 {
		t.Errorf("only %d shops were infeasible", infeasible)
	}
}

// A wrong explanation shows only after many conflicts, so these shops are too large to enumerate. The annealer shares
// no reasoning with the prover, and must never beat what it proves; nor may a second proof differ from the first.
func TestNothingBeatsAProof(t *testing.T) {
	for seed := range uint64(300) {
		problem := flat.New(shoptest.Tangled(seed, 5, 3, 4))
		proved := descend(t, seed, problem)
		if again := descend(t, seed+1, problem); again != proved {
			t.Fatalf("seed %d: proved %v, and then %v", seed, proved, again)
		}
		found, _ := anneal.NewSearcher(anneal.NewPool(problem), seed).Run(1_000_000, nil, flat.ObjectiveLevel)
		if found == nil {
			continue
		}
		if score := checked(t, seed, problem, found, flat.NoScore); slices.Compare(score[:], proved[:]) < 0 {
			t.Fatalf("seed %d: proved %v, but found %v", seed, proved, score)
		}
	}
}

// The neighbourhoods grow until they are the whole shop, so the search alone must reach the optimum.
func TestNeighbourhoodSearchReachesTheOptimum(t *testing.T) {
	for seed := range uint64(20) {
		problem := flat.New(shoptest.Tangled(seed, 7, 6, 12))
		p := prover.New(problem, flat.NoScore, seed, All...)
		best, _ := p.Search(math.MaxInt32, 0)
		if best == nil {
			continue
		}
		want := descend(t, seed, problem)[flat.ObjectiveLevel]
		searcher := lns.NewSearcher(problem, seed)
		for score := problem.Score(best); score[flat.ObjectiveLevel] != want; {
			p.Tighten(score.Ceiling(flat.ObjectiveLevel, score[flat.ObjectiveLevel]-1))
			p.Guide(best)
			if best, _ = searcher.Run(p, best, math.MaxInt32); best == nil {
				t.Fatalf("seed %d: stuck at %v, want %d", seed, score, want)
			}
			score = checked(t, seed, problem, best, p.Ceiling())
		}
	}
}
