package recognise_test

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
)

var rounds = flag.Uint64("rounds", 1, "multiplies the number of random models")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func solve(t *testing.T, m *milp.Model, options driver.Options) milp.Result {
	t.Helper()
	shop := recognise.Find(m)
	if shop == nil {
		t.Fatal("no shop was found")
	}
	result := must(shop.Solve(t.Context(), engines.Auto, options))
	if result.Values != nil {
		if err := m.Check(result.Values); err != nil || m.Objective(result.Values) != result.Objective {
			t.Fatalf("the solution is invalid (%v), or its objective is not %v", err, result.Objective)
		}
	}
	return result
}

func bySCIP(t *testing.T, m *milp.Model) milp.Result {
	t.Helper()
	return must(engines.Auto.Only("scip").Solve(t.Context(), m, driver.Options{Params: driver.ParseParams("separating/maxroundsroot=0")}))
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-5*(1+math.Abs(b)) }

func TestEveryStyleIsSolvedByTheShopAloneInAnyDisguise(t *testing.T) {
	for seed := range 80 * *rounds {
		rng := rand.New(rand.NewPCG(seed, 2))
		s := randomStyle(rng)
		m := writeShop(seed, 3, 3, s)
		want := bySCIP(t, m).Objective
		for i, m := range []*milp.Model{m, disguise(m, rng), disguise(m, rng)} {
			got := solve(t, m, driver.Options{})
			if got.Status != milp.Optimal || got.Engine != recognise.EngineName || !near(m.Sense()*got.Objective, want) {
				t.Errorf("seed %d, disguise %d, %+v: got %v %v from %s, want %v: %v", seed, i, s, got.Status, got.Objective, got.Engine, want, got.Notes)
			}
		}
	}
}

func TestATimeForEachMachineIsTheSameShop(t *testing.T) {
	for seed := range 30 * *rounds {
		s := randomStyle(rand.New(rand.NewPCG(seed, 5)))
		s.times, s.flexible = starts, true
		want := solve(t, writeShop(seed, 4, 3, s), driver.Options{}).Objective
		s.times = timesByMachine
		if got := solve(t, writeShop(seed, 4, 3, s), driver.Options{}); got.Status != milp.Optimal || got.Engine != recognise.EngineName || !near(got.Objective, want) {
			t.Errorf("seed %d, %+v: got %+v from %s, want %v", seed, s, got.Outcome, got.Engine, want)
		}
	}
}

func TestAPlainShopComesBackAsItWasWritten(t *testing.T) {
	for pairs := range pairForms {
		for times := range timeForms {
			m := writeShop(1, 6, 5, style{pairs: pairs, times: times, bigM: 1, decimal: true})
			found := recognise.Find(disguise(m, rand.New(rand.NewPCG(1, 3))))
			const want = "a job shop of 6 jobs, 5 machines and 30 operations, for the least makespan"
			if found == nil || found.String() != want || !found.Shop.Plain() || found.Shop.OperationCount() != 30 {
				t.Errorf("pairs %d, times %d: got %v", pairs, times, found)
			}
		}
	}
}

// checkMutant compares with the truth each bound on the way, and the answer. It reports whether the shop alone gave that.
func checkMutant(t *testing.T, seed uint64, m *milp.Model, truth milptest.Truth) (byShop bool) {
	t.Helper()
	got := solve(t, m, driver.Options{Progress: func(now milp.Progress) {
		if truth.Status == milp.Unbounded && !math.IsInf(now.Bound, 0) ||
			truth.Status == milp.Optimal && m.Sense()*now.Bound > m.Sense()*truth.Objective && !near(now.Bound, truth.Objective) {
			t.Errorf("seed %d: the bound %v is false, given %+v", seed, now.Bound, truth)
		}
	}})
	if !got.Status.Proved() || truth.Contradicts(m, got) {
		t.Errorf("seed %d: got %v %v from %s, want %+v: %v", seed, got.Status, got.Objective, got.Engine, truth, got.Notes)
	}
	return got.Engine == recognise.EngineName
}

func mutant(seed uint64, jobs, machines int) *milp.Model {
	rng := rand.New(rand.NewPCG(seed, 4))
	s := randomStyle(rng)
	if rng.IntN(3) == 0 {
		s.bigM = float64(5+rng.IntN(25)) / float64(20*jobs*machines+20) // too small
	}
	s.zeros = rng.IntN(3) == 0
	if rng.IntN(5) == 0 {
		s.times, s.flexible = timesByMachine, true
	}
	m := writeShop(seed, jobs, machines, s)
	if rng.IntN(4) == 0 {
		m = must(jobshop.NewManne(shoptest.Odd(seed, jobs+1, machines, machines))).Model
	}
	if len(m.Value) == 0 {
		return m
	}
	for range rng.IntN(5) {
		mutate(m, rng)
	}
	return m
}

func TestMutantsAgreeWithBruteForce(t *testing.T) {
	var found, byShop uint64
	count := 600 * *rounds
	for seed := range count {
		m := mutant(seed, 2+int(seed%2), 2)
		if m.Validate() != nil || recognise.Find(m) == nil {
			continue
		}
		truth, ok := bruteForce(m)
		if !ok {
			continue
		}
		found++
		if checkMutant(t, seed, m, truth) {
			byShop++
		}
	}
	if t.Logf("of %d models, %d held a shop, which solved %d", count, found, byShop); byShop < count/8 || found == byShop {
		t.Error("the mutants do not test both routes")
	}
}

func TestMutantsAgreeWithSCIP(t *testing.T) {
	var found, byShop uint64
	count := 150 * *rounds
	for seed := range count {
		m := mutant(seed, 3, 2+int(seed%2))
		if m.Validate() != nil || recognise.Find(m) == nil {
			continue
		}
		want := bySCIP(t, m)
		if want.Status != milp.Optimal && want.Status != milp.Infeasible {
			continue
		}
		found++
		if checkMutant(t, seed, m, milptest.Truth{Status: want.Status, Objective: want.Objective}) {
			byShop++
		}
	}
	if t.Logf("of %d models, %d held a shop, which solved %d", count, found, byShop); byShop < count/4 || found == byShop {
		t.Error("the mutants do not test both routes")
	}
}

func TestAnyBigMGivesTheSameAnswer(t *testing.T) {
	want := solve(t, writeShop(3, 5, 4, style{bigM: 1, decimal: true}), driver.Options{}).Objective
	for _, bigM := range []float64{1e3, 1e6, 1e9} {
		got := solve(t, writeShop(3, 5, 4, style{bigM: bigM, decimal: true}), driver.Options{})
		if got.Status != milp.Optimal || got.Engine != recognise.EngineName || !near(got.Objective, want) {
			t.Errorf("M = %g horizons: got %+v, want %v", bigM, got.Outcome, want)
		}
	}
}

func TestTimesWithNoCommonUnitGiveATrueBound(t *testing.T) {
	for seed := range 8 * *rounds {
		m, rng := writeShop(seed, 4, 3, style{bigM: 1, goal: goalForm(seed) % goalForms}), rand.New(rand.NewPCG(seed, 6))
		for i := range m.Rows {
			by := rng.Float64() / 2
			m.Rows[i].Lower, m.Rows[i].Upper = m.Rows[i].Lower+by, m.Rows[i].Upper+by
		}
		for j := range m.Columns {
			m.Columns[j].Cost *= 1 + rng.Float64()
		}
		got, want := solve(t, m, driver.Options{Limits: milp.Limits{AbsoluteGap: 1e-3}}), bySCIP(t, m).Objective
		if got.Engine != recognise.EngineName || !got.Status.Finished() || got.Bound > want+1e-5 || got.Objective > want+1e-3 {
			t.Errorf("seed %d: got %+v from %s, want %v", seed, got.Outcome, got.Engine, want)
		}
	}
}

func TestOurOwnManneModelsMatchTheEngine(t *testing.T) {
	for seed := range 60 * *rounds {
		shop := shoptest.Odd(seed, 4, 3, 3)
		m := must(jobshop.NewManne(shop)).Model
		if recognise.Find(m) == nil {
			continue
		}
		want := must(engine.Solve(t.Context(), shop, engine.Options{Threads: 1})).Objective
		if got := solve(t, m, driver.Options{}); got.Status != milp.Optimal || !near(got.Objective, want) {
			t.Errorf("seed %d: got %+v, want %v", seed, got.Outcome, want)
		}
	}
}

// Our own writer gives each row the least M that a horizon allows, and leaves out the pairs that it keeps apart.
func TestTightMsAndMissingPairsStillGiveThePlainShop(t *testing.T) {
	for i := range 8 {
		m := must(jobshop.NewManne(must(generate.New("jobshop", "8x8", 1, i)).Shop)).Model
		found, got := recognise.Find(m), solve(t, m, driver.Options{})
		if got.Engine != recognise.EngineName || !found.Shop.Plain() || !strings.Contains(found.String(), "8 jobs, 8 machines") {
			t.Errorf("instance %d: got %+v from %s", i, got.Outcome, got.Engine)
		}
	}
}

func read(t *testing.T, text string) *milp.Model {
	t.Helper()
	return must(milp.Read(strings.NewReader(text), "model.lp"))
}

// In Manne's rows, z cannot sit inside a, though it takes no time.
func TestAnOperationOfLengthZeroKeepsItsPlace(t *testing.T) {
	got := solve(t, read(t, `Minimize
 c
Subject To
 a_ends: c - a >= 10
 z_ends: c - z >= 5
 a_first: z - a - 100 y >= -90
 z_first: a - z + 100 y >= 0
Bounds
 z >= 5
Binary
 y
End`), driver.Options{})
	if got.Status != milp.Optimal || got.Objective != 15 || got.Engine != recognise.EngineName {
		t.Errorf("got %+v from %s", got.Outcome, got.Engine)
	}
	for seed := range 20 * *rounds {
		m := writeShop(seed, 4, 3, style{bigM: 1, zeros: true, releases: true, goal: goalForm(seed) % goalForms})
		if got, want := solve(t, m, driver.Options{}), bySCIP(t, m); got.Engine != recognise.EngineName || !near(got.Objective, want.Objective) {
			t.Errorf("seed %d: got %+v from %s, want %v", seed, got.Outcome, got.Engine, want.Objective)
		}
	}
}

func TestPackingAndRoutingAreNoShops(t *testing.T) {
	for name, text := range map[string]string{
		"two squares in a strip": `Minimize
 h
Subject To
 h - y1 >= 3
 h - y2 >= 3
 x2 - x1 - 20 left >= -17
 x1 - x2 - 20 right >= -17
 y2 - y1 - 20 below >= -17
 y1 - y2 - 20 above >= -17
 left + right + below + above >= 1
Bounds
 x1 <= 4
 x2 <= 4
Binary
 left right below above
End`,
		"a cost on the order": `Minimize
 c + y
Subject To
 c - a >= 3
 c - b >= 3
 b - a - 20 y >= -17
 a - b + 20 y >= 3
Binary
 y
End`,
	} {
		if found := recognise.Find(read(t, text)); found != nil {
			t.Errorf("%s holds %v", name, found)
		}
	}
	for seed := range uint64(300) {
		if m := milptest.Random(seed); recognise.Find(m) != nil {
			t.Errorf("the random model %d holds a shop", seed)
		}
	}
}

// withSideRow forbids the shop's best schedule, by a row over three starts.
func withSideRow(t *testing.T, m *milp.Model) {
	t.Helper()
	best := solve(t, m, driver.Options{}).Values
	m.AddRow("side", best[1]+best[2]+best[3]+30, milp.Inf, milp.Term{Column: 1, Value: 1}, milp.Term{Column: 2, Value: 1}, milp.Term{Column: 3, Value: 1})
}

func TestASideRowSendsTheSolveOnWithTheShopsBound(t *testing.T) {
	m := writeShop(5, 4, 4, style{bigM: 1})
	bound := solve(t, m, driver.Options{}).Objective
	withSideRow(t, m)
	got := solve(t, m, driver.Options{})
	if got.Status != milp.Optimal || got.Engine != "scip" || !near(got.Objective, bySCIP(t, m).Objective) || !strings.Contains(got.Notes[0], `"side"`) {
		t.Errorf("got %+v from %s", got.Outcome, got.Engine)
	}
	if got := solve(t, m, driver.Options{Limits: milp.Limits{Gap: 0.9}}); !got.Status.Finished() || got.Bound < bound {
		t.Errorf("at a wide gap, got %+v, where the shop's bound is %v", got.Outcome, bound)
	}
}

func TestDeadlinesThatBindGoToTheEngine(t *testing.T) {
	m := writeShop(5, 5, 4, style{bigM: 1})
	const last = 4 // the first job's last start
	m.Columns[last].Upper = 27
	want := bySCIP(t, m)
	if got := solve(t, m, driver.Options{}); got.Engine != recognise.EngineName || got.Status != milp.Optimal || !near(got.Objective, want.Objective) {
		t.Errorf("got %+v from %s, want %+v", got.Outcome, got.Engine, want.Outcome)
	}
	m.Columns[last].Upper = 11
	if got := solve(t, m, driver.Options{}); got.Engine != recognise.EngineName || got.Status != milp.Infeasible {
		t.Errorf("got %+v from %s", got.Outcome, got.Engine)
	}
}

func TestColumnsBesideTheShopAreFilledIn(t *testing.T) {
	m := writeShop(5, 4, 4, style{bigM: 1})
	total, late := m.AddContinuous("total", 0, milp.Inf, 0), m.AddBinary("late", 0)
	m.AddRow("", 0, 0, milp.Term{Column: total, Value: -1}, milp.Term{Column: 1, Value: 1}, milp.Term{Column: 2, Value: 1}, milp.Term{Column: 3, Value: 1})
	m.AddRow("", -milp.Inf, 5, milp.Term{Column: total, Value: 1}, milp.Term{Column: late, Value: -1000})
	if got := solve(t, m, driver.Options{Duals: true}); got.Engine != recognise.EngineName || got.Values[late] != 1 || len(got.Duals) != len(m.Rows) {
		t.Errorf("got %+v from %s, with %d duals", got.Outcome, got.Engine, len(got.Duals))
	}
}

func TestLimitsStartsAndOffers(t *testing.T) {
	m := writeShop(7, 14, 12, style{bigM: 1, goal: tardiness})
	good := solve(t, m, driver.Options{Limits: milp.Limits{Nodes: 20_000}})
	first := solve(t, m, driver.Options{Limits: milp.Limits{Time: time.Nanosecond}})
	if good.Status != milp.NodeLimit || first.Status != milp.TimeLimit || !(good.Objective < first.Objective) || first.Values == nil {
		t.Fatalf("got %+v, and at once %+v", good.Outcome, first.Outcome)
	}
	if got := solve(t, m, driver.Options{Start: good.Values, Limits: milp.Limits{Time: time.Nanosecond}}); got.Objective > good.Objective {
		t.Errorf("from a start of %v, got %v", good.Objective, got.Objective)
	}
	if got := solve(t, m, driver.Options{Limits: milp.Limits{AbsoluteGap: first.Objective}}); got.Status != milp.GapLimit {
		t.Errorf("got %+v", got.Outcome)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	offers := make(chan []float64, 1)
	offers <- good.Values
	got := must(recognise.Find(m).Solve(ctx, engines.Auto, driver.Options{Offers: offers, Incumbent: func(values []float64) {
		if m.Objective(values) <= good.Objective {
			stop()
		}
	}}))
	if got.Status != milp.Interrupted || got.Objective > good.Objective {
		t.Errorf("after an offer of %v, got %+v", good.Objective, got.Outcome)
	}
}
