package engine

import (
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

func TestRulesAgreeWithEnumeration(t *testing.T) {
	for seed := uint64(5000); seed < 5800; seed++ {
		shop := shoptest.Tiny(seed)
		want, feasible := shoptest.Enumerate(shop)
		if lower := lowerBounds(flat.New(shop)); feasible && (lower[0] > int64(want.Objective) || lower[1] > int64(want.Moved) || lower[2] > int64(want.Makespan)) {
			t.Fatalf("seed %d: first bounds of %v for %v", seed, lower, want)
		}
		result, err := Solve(t.Context(), shop, Options{Threads: 1 + int(seed%3), Seed: int64(seed)})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !feasible {
			if result.Status != milp.Infeasible || result.Schedule != nil || result.Conflict == nil {
				t.Fatalf("seed %d: %+v, want infeasible", seed, result)
			}
			continue
		}
		e, err := shop.Evaluate(result.Schedule)
		if err != nil || e.Score != want || result.Status != milp.Optimal || result.Bound != float64(want.Objective) || len(result.Notes) > 0 {
			t.Fatalf("seed %d: %+v with %v, want %v: %v", seed, result.Outcome, e, want, err)
		}
	}
}

// only returns a shop with some of its promises, and all its jobs.
func only(shop *jobshop.Shop, kept []promise) *jobshop.Shop {
	part := *shop
	part.Jobs = slices.Clone(shop.Jobs)
	for j := range part.Jobs {
		part.Jobs[j].Operations = slices.Clone(part.Jobs[j].Operations)
	}
	for _, p := range promisesOf(shop) {
		switch {
		case slices.Contains(kept, p):
		case p.Operation == flat.None:
			part.Jobs[p.Job].Deadline = nil
		default:
			part.At(p).Fixed = nil
		}
	}
	return &part
}

func TestConflictClashesAndNoSmallerSetDoes(t *testing.T) {
	sizes := map[int]int{}
	for seed := range uint64(400) {
		shop := shoptest.Tiny(seed)
		// Each deadline can be met alone, so that conflicts have several members.
		for j := range shop.Jobs {
			shop.Jobs[j].Deadline = nil
		}
		problem := flat.New(shop)
		for i := range problem.Ops {
			op := &problem.Ops[i]
			shop.Jobs[op.Source.Job].Deadline = new(int(problem.EarliestEnd(op)) + int(seed+uint64(i))%7)
		}
		result, err := Solve(t.Context(), shop, Options{Threads: 1})
		if err != nil {
			t.Fatal(err)
		}
		if result.Status != milp.Infeasible {
			continue
		}
		clash := slices.Clone(result.Conflict.Fixed)
		for _, j := range result.Conflict.Deadlines {
			clash = append(clash, promise{Job: j, Operation: flat.None})
		}
		sizes[len(clash)]++
		if _, feasible := shoptest.Enumerate(only(shop, clash)); feasible || !result.Conflict.Smallest {
			t.Fatalf("seed %d: %+v is no smallest conflict", seed, result.Conflict)
		}
		all := promisesOf(shop)
		for set := range uint(1) << len(all) {
			if bits.OnesCount(set) != len(clash)-1 {
				continue
			}
			smaller := slices.DeleteFunc(slices.Clone(all), func(p promise) bool { return set>>slices.Index(all, p)&1 == 0 })
			if _, feasible := shoptest.Enumerate(only(shop, smaller)); !feasible {
				t.Fatalf("seed %d: %v is smaller than %v", seed, smaller, clash)
			}
		}
	}
	if sizes[1] == 0 || sizes[2] < 20 || sizes[3] == 0 {
		t.Errorf("conflicts by size: %v", sizes)
	}
}

func TestConflictIsFoundInAPlanTooLargeToProve(t *testing.T) {
	shop := shoptest.Factory(1, 600, 6, shoptest.Rules{Tardiness: true, Setups: true})
	first := jobshop.Index{Job: 10}
	second := jobshop.Index{Job: 500}
	shop.At(first).Choices = shop.At(first).Choices[:1]
	shop.At(second).Choices = shop.At(first).Choices
	shop.At(first).Fixed, shop.At(second).Fixed, shop.Jobs[7].Deadline = new(1000), new(1005), new(50_000)
	result, err := Solve(t.Context(), shop, Options{Threads: 1})
	if err != nil || result.Status != milp.Infeasible || !slices.Equal(result.Conflict.Fixed, []jobshop.Index{first, second}) || result.Conflict.Deadlines != nil {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestRulesNeverContradictPublishedBounds(t *testing.T) {
	for set, names := range map[string][2]string{ // those to prove, and those to stop early
		"weighted-tardiness": {`la0[23]/f=1.6|la1[789]/f=1.6`, `f=1.5`},
		"operators":          {`ft06|la0[15]/operators=5`, `(la[0-3]1|orb01|abz5)/`},
		"assembly":           {`YFJS0[1-4]|DAFJS0[145]`, `.`},
		"setup-fattahi":      {`_(0.|1[0-3])`, `.`},
		"workers":            {`Fattahi[1-9]$`, `Fattahi|Mk1$`},
	} {
		all, err := shoptest.Set(fixture.Path(t), set, regexp.MustCompile(names[0]+"|"+names[1]))
		if err != nil {
			t.Fatal(err)
		}
		toProve := regexp.MustCompile(names[0])
		for _, p := range all {
			options := Options{Threads: 1, Limits: milp.Limits{Nodes: 1500}}
			if toProve.MatchString(p.Name) {
				options.Nodes = 0
			}
			result := mustSolve(t.Context(), t, p.Shop, options)
			if result.Objective < float64(p.Lower) || result.Bound > float64(p.Upper) {
				t.Errorf("%s: %+v, but the optimum lies from %d to %d", p.Name, result.Outcome, p.Lower, p.Upper)
			}
		}
	}
}

func TestAllRulesRepeatWithOneThreadAndImprove(t *testing.T) {
	shop := shoptest.Factory(2, 20, 6, shoptest.AllRules)
	first := 0.0
	options := Options{Threads: 1, Limits: milp.Limits{Nodes: 30_000}, Incumbent: func(_ jobshop.Schedule, now milp.Progress) { first = max(first, now.Objective) }}
	a, b := mustSolve(t.Context(), t, shop, options), mustSolve(t.Context(), t, shop, options)
	a.Elapsed, b.Elapsed = 0, 0
	if !reflect.DeepEqual(a, b) || a.Objective > 0.8*first {
		t.Errorf("%+v, then %+v, from %v", a.Outcome, b.Outcome, first)
	}
	options = Options{Start: a.Schedule, Threads: 1, Limits: milp.Limits{Nodes: 1}}
	if again := mustSolve(t.Context(), t, shop, options); again.Objective > a.Objective {
		t.Errorf("a warm start of %v gave %v", a.Objective, again.Objective)
	}
}

// Following the delays back must lead from each operation to a release, a fixed start or a kept one, with no idle time
// that the rules do not explain.
func TestDelaysExplainEveryStart(t *testing.T) {
	for seed := range uint64(150) {
		shop := shoptest.Tangled(seed, 6, 4, 4)
		result, err := Solve(t.Context(), shop, Options{Threads: 1, Limits: milp.Limits{Nodes: 1000}})
		if err != nil {
			t.Fatal(err)
		}
		if result.Schedule == nil {
			continue
		}
		e, _ := shop.Evaluate(result.Schedule)
		for j, delays := range e.Delays() {
			for k, delay := range delays {
				b := e.Bookings[j][k]
				ready := shop.At(b.Index).Release
				switch delay.Cause {
				case jobshop.ByFixing, jobshop.ByKeeping:
					continue
				case jobshop.ByStep:
					ready = delay.On.End + shop.At(delay.On.Index).Wait
				case jobshop.ByMachine:
					ready = delay.On.End + b.Setup
				case jobshop.ByJob, jobshop.ByOperator:
					ready = delay.On.End
				}
				if ready > b.Start || (ready < b.Start) != delay.Closed {
					t.Fatalf("seed %d: %+v starts at %d, and %+v explains %d", seed, b.Index, b.Start, delay, ready)
				}
			}
		}
	}
}

func TestOfferedScheduleBecomesTheIncumbent(t *testing.T) {
	for _, shop := range []*jobshop.Shop{randomShop(t, "20x20", 0), shoptest.Factory(3, 30, 6, shoptest.AllRules)} {
		good := mustSolve(t.Context(), t, shop, Options{Threads: 1, Limits: milp.Limits{Nodes: 20_000}})
		problem := flat.New(shop)
		s := &shared{ctx: t.Context(), problem: problem, bounds: bounds{score: flat.NoScore}}
		s.update(report{found: dispatch(problem)})
		workers, _ := newWorkers(s, 1)
		workers[0].offer(good.Schedule[1:])
		workers[0].offer(good.Schedule)
		if got := float64(s.score[flat.ObjectiveLevel]); got != good.Objective {
			t.Errorf("%v after an offer of %v", got, good.Objective)
		}
	}
}
