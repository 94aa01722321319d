package engine

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// mustSolve also checks what must hold however a solve ends.
func mustSolve(ctx context.Context, t *testing.T, shop *jobshop.Shop, options Options) *Result {
	t.Helper()
	result, err := Solve(ctx, shop, options)
	if err != nil {
		t.Fatal(err)
	}
	makespan, err := shop.Check(result.Schedule)
	if err != nil || float64(makespan) != result.Objective || result.Bound > result.Objective ||
		(result.Status == milp.Optimal) != (result.Bound == result.Objective) {
		t.Fatalf("%+v for a schedule of length %d: %v", result.Outcome, makespan, err)
	}
	return result
}

func randomShop(t *testing.T, size string, index int) *jobshop.Shop {
	t.Helper()
	instance, err := generate.New("jobshop", size, 6, index)
	if err != nil {
		t.Fatal(err)
	}
	return instance.Shop
}

func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(3000) {
		shop := shoptest.Odd(seed, 4, 3, 3)
		result := mustSolve(t.Context(), t, shop, Options{Threads: 1 + int(seed%3), Seed: int64(seed)})
		if want := shoptest.BruteForce(shop); result.Status != milp.Optimal || result.Objective != float64(want) {
			t.Fatalf("seed %d: %+v, want %d", seed, result.Outcome, want)
		}
	}
}

func TestNeverContradictsPublishedBounds(t *testing.T) {
	for _, load := range []func(string) ([]shoptest.Published, error){shoptest.Classic, shoptest.Flexible} {
		all, err := load(fixture.Path(t))
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range all {
			options := Options{Threads: 1, Limits: milp.Limits{Nodes: 1500}}
			quick := strings.Contains("ft06 ft10 ft20 la16 la19 la36 orb07 abz6 swv16 ta51 ta71 mk01 mk04 mk09 kacem2", p.Name)
			if quick {
				options.Nodes = 0
			}
			result := mustSolve(t.Context(), t, p.Shop, options)
			if result.Objective < float64(p.Lower) || result.Bound > float64(p.Upper) || quick && result.Status != milp.Optimal {
				t.Errorf("%s: %+v, but the optimum lies from %d to %d", p.Name, result.Outcome, p.Lower, p.Upper)
			}
		}
	}
}

func TestThreadsAgreeWithOne(t *testing.T) {
	for index := range 6 {
		shop := randomShop(t, "10x10", index)
		one, many := mustSolve(t.Context(), t, shop, Options{Threads: 1}), mustSolve(t.Context(), t, shop, Options{Threads: 2 + index/2})
		if one.Objective != many.Objective {
			t.Errorf("shop %d: %v with one thread, and %v with several", index, one.Objective, many.Objective)
		}
	}
}

func TestOneThreadAndSeedGiveOneResult(t *testing.T) {
	for _, options := range []Options{{Threads: 1, Seed: 3}, {Threads: 1, Limits: milp.Limits{Nodes: 9000}}} {
		shop := randomShop(t, "11x11", 0)
		a, b := mustSolve(t.Context(), t, shop, options), mustSolve(t.Context(), t, shop, options)
		a.Elapsed, b.Elapsed = 0, 0
		if !reflect.DeepEqual(a, b) {
			t.Errorf("%+v, then %+v", a.Outcome, b.Outcome)
		}
	}
}

func TestEveryStopKeepsScheduleAndBound(t *testing.T) {
	shop := randomShop(t, "20x20", 0)
	for want, limits := range map[milp.Status]milp.Limits{
		milp.TimeLimit:   {Time: 30 * time.Millisecond},
		milp.NodeLimit:   {Nodes: 100},
		milp.GapLimit:    {Gap: 0.3},
		milp.MemoryLimit: {MemoryBytes: 1 << 20},
	} {
		result := mustSolve(t.Context(), t, shop, Options{Limits: limits})
		if result.Status != want || result.Bound <= 0 || want == milp.GapLimit && result.Gap() > limits.Gap {
			t.Errorf("%+v, want %s", result.Outcome, want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []milp.Progress
	result := mustSolve(ctx, t, shop, Options{Progress: func(now milp.Progress) {
		if seen = append(seen, now); now.Nodes > 0 {
			cancel()
		}
	}})
	if result.Status != milp.Interrupted || result.Objective >= seen[0].Objective || result.Bound < seen[0].Bound {
		t.Errorf("%+v after %+v", result.Outcome, seen)
	}
}

func TestIncumbentsImproveUpToTheResult(t *testing.T) {
	shop := randomShop(t, "10x10", 2)
	var seen []int
	result := mustSolve(t.Context(), t, shop, Options{Incumbent: func(schedule jobshop.Schedule, now milp.Progress) {
		makespan, err := shop.Check(schedule)
		if err != nil || float64(makespan) != now.Objective || len(seen) > 0 && makespan >= seen[len(seen)-1] {
			t.Errorf("a schedule of length %d with %+v, after %v: %v", makespan, now, seen, err)
		}
		seen = append(seen, makespan)
	}})
	if len(seen) < 2 || float64(seen[len(seen)-1]) != result.Objective {
		t.Errorf("incumbents %v for a result of %v", seen, result.Objective)
	}
}

func TestWarmStart(t *testing.T) {
	shop := randomShop(t, "10x10", 1)
	best := mustSolve(t.Context(), t, shop, Options{})
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if result := mustSolve(stopped, t, shop, Options{Start: best.Schedule}); result.Objective != best.Objective {
		t.Errorf("started at %v, not %v", result.Objective, best.Objective)
	}
	if result := mustSolve(stopped, t, shop, Options{Start: best.Schedule[1:]}); len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "refused") {
		t.Errorf("notes %q", result.Notes)
	}
}

func TestDegenerateShops(t *testing.T) {
	for text, want := range map[string]float64{
		"2 6\n0 3 1 2\n1 4 0 1\n":  6,  // idle machines
		"1 3\n0 3 1 2 0 4\n":       9,  // one job
		"2 1\n0 0\n0 0\n":          0,  // nothing takes time
		"2 3\n0 10\n1 5 0 0 2 5\n": 10, // a length of zero needs no free machine
	} {
		shop, err := jobshop.Read("shop", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if result := mustSolve(t.Context(), t, shop, Options{}); result.Objective != want {
			t.Errorf("%q: %v, want %v", text, result.Objective, want)
		}
	}
	late, err := jobshop.Read("shop", strings.NewReader("1 1\n0 2 0 0\n"))
	if err != nil {
		t.Fatal(err)
	}
	late.Jobs[0].Operations[1].Release = 7
	if result := mustSolve(t.Context(), t, late, Options{}); result.Objective != 7 {
		t.Errorf("a release of work with no length gave %v, want 7", result.Objective)
	}
	if _, err := Solve(t.Context(), &jobshop.Shop{}, Options{}); !input.IsError(err) {
		t.Errorf("an empty shop gave %v", err)
	}
}

func TestHugeShopGetsScheduleAndBound(t *testing.T) {
	result := mustSolve(t.Context(), t, randomShop(t, "1000x100", 0), Options{Threads: 2, Limits: milp.Limits{Nodes: 200}})
	if result.Gap() > 0.15 || len(result.Notes) != 1 {
		t.Errorf("%+v", result.Outcome)
	}
}
