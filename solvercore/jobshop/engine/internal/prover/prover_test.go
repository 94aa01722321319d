package prover

import (
	"math"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/tabu"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

func ceiling(makespan int) flat.Score {
	return flat.NoScore.Ceiling(flat.ObjectiveLevel, int64(makespan))
}

// descend minimises with the prover alone, which must then cover what the tabu search usually would.
func descend(t *testing.T, shop *jobshop.Shop, seed uint64) int {
	t.Helper()
	problem := flat.New(shop)
	schedule, makespan := shop.Dispatch()
	least := problem.Floor
	for _, op := range problem.Ops {
		least = max(least, op.Head+op.Shortest+op.Tail)
	}
	p := New(problem, ceiling(makespan), seed)
	p.Guide(problem.FromSchedule(schedule))
	for best := math.MaxInt; ; {
		found, _ := p.Search(math.MaxInt32, float64(seed%3)/2)
		if p.Refuted() {
			return best
		}
		if found == nil {
			continue
		}
		var err error
		if best, err = shop.Check(problem.ToSchedule(found)); err != nil || best > int(p.deadline) {
			t.Fatalf("seed %d: length %d for a deadline of %d: %v", seed, best, p.deadline, err)
		}
		if best == int(least) {
			return best
		}
		p.Guide(found)
		p.Tighten(ceiling(best - 1))
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(4000) {
		shop := shoptest.Odd(seed, 4, 3, 3)
		if got, want := descend(t, shop, seed), shoptest.BruteForce(shop); got != want {
			t.Fatalf("seed %d: %d, want %d", seed, got, want)
		}
	}
}

// assignment gives every bound its value in a schedule.
func (p *Prover) assignment(solution *flat.Solution) []int32 {
	values := make([]int32, len(p.value))
	set := func(b bound, value int32) { values[b], values[b^1] = value, -value }
	for op, i := range p.ops {
		if p.flexible {
			set(p.end(int32(op)), solution.Start[i]+solution.Choice[i].Duration)
			set(p.duration(int32(op)), solution.Choice[i].Duration)
		}
		set(p.start(int32(op)), solution.Start[i])
	}
	p.Guide(solution)
	for number, on := range p.inGuide {
		if on {
			set(p.boolean(int32(number)), 1)
		}
	}
	return values
}

// witnesses returns good schedules from searches that share nothing with the prover, and the longest makespan of them.
func witnesses(shop *jobshop.Shop, problem *flat.Problem, count int, work int64) (all []*flat.Solution, longest int32) {
	schedule, _ := shop.Dispatch()
	for seed := range count {
		found, _ := tabu.NewSearcher(tabu.NewPool(problem, problem.FromSchedule(schedule)), uint64(seed)).Run(work, math.MaxInt32, 0)
		all, longest = append(all, found), max(longest, found.Makespan)
	}
	return all, longest
}

// checkNogoods fails if a nogood rules out a schedule that meets the deadline. It returns how many it checked.
// Each schedule that the prover finds is banned, to keep it learning; witnesses that the ban covers retire.
func checkNogoods(t *testing.T, name any, problem *flat.Problem, schedules []*flat.Solution, deadline int32, conflicts int64) int {
	t.Helper()
	p := New(problem, ceiling(int(deadline)), 1)
	var points [][]int32
	for _, schedule := range schedules {
		points = append(points, p.assignment(schedule))
	}
	coveredBy := func(conditions []lit) func([]int32) bool {
		return func(point []int32) bool {
			return !slices.ContainsFunc(conditions, func(l lit) bool { return point[l.bound] < l.value })
		}
	}
	checked := 0
	p.onLearn = func(_ int32, conditions []lit) {
		if checked++; slices.ContainsFunc(points, coveredBy(conditions)) {
			t.Fatalf("%v: the nogood %v rules out a schedule", name, conditions)
		}
	}
	for turn := 0; turn < 100 && p.conflicts < conflicts && len(points) > 0; turn++ {
		found, _ := p.Search(1_000_000, 0.2)
		if p.Refuted() {
			t.Fatalf("%v: refuted a deadline that a schedule meets", name)
		}
		if found != nil {
			var decisions []lit
			for _, m := range p.marks {
				decisions = append(decisions, p.trail[m.events].lit)
			}
			points = slices.DeleteFunc(points, coveredBy(decisions))
			p.backtrack(0)
			p.forbid(0, decisions...)
		}
	}
	return checked
}

func TestNogoodsRuleOutNoSchedule(t *testing.T) {
	checked := 0
	for seed := range uint64(64) {
		shop := shoptest.Odd(seed, 12, 12, 12-4*int(seed&1))
		problem := flat.New(shop)
		schedules, deadline := witnesses(shop, problem, 4, 1_500_000)
		checked += checkNogoods(t, seed, problem, schedules, deadline, 300)
	}
	if checked < 1000 {
		t.Errorf("only %d nogoods were checked", checked)
	}
}

// A wrong deduction is likeliest to show where few schedules are left: at the optimum.
func TestFindsPublishedOptimaAndRefutesLess(t *testing.T) {
	all, err := shoptest.Classic(fixture.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, instance := range all {
		if instance.Shop.OperationCount() > 100 || len(instance.Shop.Jobs) > 10 {
			continue
		}
		p := New(flat.New(instance.Shop), ceiling(instance.Upper), 1)
		p.capacity = 100 // so that reductions are covered too
		if found, _ := p.Search(math.MaxInt64/2, 0); found == nil || int(found.Makespan) != instance.Upper {
			t.Fatalf("%s: found %v, want %d", instance.Name, found, instance.Upper)
		}
		p.Tighten(ceiling(instance.Upper - 1))
		if p.Search(math.MaxInt64/2, 0); !p.Refuted() {
			t.Errorf("%s: %d was not refuted", instance.Name, instance.Upper-1)
		}
	}
}

func TestCycleInWideWindowsIsFoundAtOnce(t *testing.T) {
	routes := [][]jobshop.Choice{{{Machine: 0, Duration: 1}}, {{Machine: 0, Duration: 1}}, {{Machine: 0, Duration: 1}}}
	p := New(flat.New(jobshop.FromRoutes(1, routes)), flat.NoScore, 1)
	tasks := p.machines[0].tasks
	for i := range tasks {
		p.decide(truth(p.precedes(&tasks[i], &tasks[(i+1)%3], 0)))
	}
	if p.propagate() || len(p.conflict) != 3 || len(p.trail) > 100 {
		t.Errorf("conflict %v after %d events", p.conflict, len(p.trail))
	}
}
