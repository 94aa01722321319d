package decompose

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

const sites, items, links = 10, 100, 2

type usage [links]int

func keepCheaper(table map[usage]float64, use usage, cost float64) {
	if known, ok := table[use]; !ok || cost < known {
		table[use] = cost
	}
}

// addSite adds a block that takes two items, which are not neighbours. It returns the least cost of each use of the links.
func addSite(model *milp.Model, linked *[links][]milp.Term, random *rand.Rand) map[usage]float64 {
	var all []milp.Term
	var uses [items]usage
	var costs [items]float64
	for k := range items {
		uses[k] = usage{random.IntN(4), random.IntN(4)}
		costs[k] = float64(200 + random.IntN(100) - 25*uses[k][0] + 15*uses[k][1])
		all = append(all, milp.Term{Column: model.AddBinary("", model.Sense()*costs[k]), Value: 1})
		for link, amount := range uses[k] {
			linked[link] = append(linked[link], milp.Term{Column: all[k].Column, Value: float64(amount)})
		}
	}
	model.AddRow("", 2, 2, all...)
	table := map[usage]float64{}
	for k := range items - 1 {
		model.AddRow("", -milp.Inf, 1, all[k], all[k+1])
		for other := k + 2; other < items; other++ {
			keepCheaper(table, usage{uses[k][0] + uses[other][0], uses[k][1] + uses[other][1]}, costs[k]+costs[other])
		}
	}
	return table
}

// linkedSites returns a model and its optimum, by dynamic programming. The seed picks the sense and the kinds of link.
func linkedSites(seed uint64) (model *milp.Model, optimum float64) {
	const side, penalty = 30, 12
	random := rand.New(rand.NewPCG(seed, 0))
	model = &milp.Model{Maximize: seed%2 == 0, Offset: 77}
	var linked [links][]milp.Term
	reachable := map[usage]float64{{}: 0}
	for range sites {
		next := map[usage]float64{}
		for use, cost := range addSite(model, &linked, random) {
			for before, spent := range reachable {
				keepCheaper(next, usage{before[0] + use[0], before[1] + use[1]}, spent+cost)
			}
		}
		reachable = next
	}
	soft := seed%4 < 2
	if soft {
		linked[0] = append(linked[0], milp.Term{Column: model.AddContinuous("", 0, milp.Inf, model.Sense()*penalty), Value: -1})
	}
	most := []float64{milp.Inf, side + 5, side}[seed%3]
	model.AddRow("", -milp.Inf, side, linked[0]...)
	model.AddRow("", side, most, linked[1]...)
	optimum = milp.Inf
	for use, cost := range reachable {
		if (soft || use[0] <= side) && use[1] >= side && float64(use[1]) <= most {
			optimum = min(optimum, cost+penalty*float64(max(use[0]-side, 0)))
		}
	}
	return model, model.Offset + model.Sense()*optimum
}

// witness records the bounds that pass through a root.
type witness struct {
	driver.Root
	bounds []float64
}

func (w *witness) SetDualBound(bound float64) {
	w.bounds = append(w.bounds, bound)
	w.Root.SetDualBound(bound)
}

func solve(t *testing.T, model *milp.Model, options driver.Options, multipliers []float64, past ...[]float64) (result milp.Result, bounds, best []float64) {
	t.Helper()
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
	options.Params = driver.Params{scip.PresolvingEmphasis: "off", scip.HeuristicsEmphasis: "off", scip.SeparatingEmphasis: "off"}
	options.RootHeuristic = func(root driver.Root) {
		w := &witness{Root: root}
		best = Find(model).Solve(w, multipliers, past)
		bounds = w.bounds
	}
	result, err := engines.Auto.Solve(t.Context(), model, options)
	if err != nil {
		t.Fatal(err)
	}
	return result, bounds, best
}

func TestBoundsHoldFromAnyMultipliers(t *testing.T) {
	for seed := range uint64(12) {
		model, optimum := linkedSites(seed)
		random := rand.New(rand.NewPCG(seed, 1))
		multipliers := [][]float64{nil, {10 * random.NormFloat64(), 10 * random.NormFloat64()}, {1e300, -1e300}}[seed/4]
		result, bounds, _ := solve(t, model, driver.Options{Threads: 1 + int(seed%2)}, multipliers)
		if result.Status != milp.Optimal || math.Abs(result.Objective-optimum) > 1e-6 || multipliers == nil && len(bounds) == 0 {
			t.Errorf("seed %d: got %+v after bounds %v, want %v", seed, result.Outcome, bounds, optimum)
		}
		for _, bound := range bounds {
			if model.Sense()*(bound-optimum) > 1e-6 {
				t.Errorf("seed %d: the bound %v cuts off the optimum %v", seed, bound, optimum)
			}
		}
	}
}

func TestAGapIsReachedWithNoMainSearchAndSoonerWithWhatWasLearned(t *testing.T) {
	options := driver.Options{Limits: milp.Limits{Gap: 0.02}}
	for seed := range uint64(6) {
		model, optimum := linkedSites(seed)
		cold, coldBounds, multipliers := solve(t, model, options, nil)
		warm, warmBounds, _ := solve(t, model, options, multipliers, model.IntegersOf(cold.Values))
		for _, result := range []milp.Result{cold, warm} {
			if result.Status != milp.GapLimit || result.Nodes > 0 || result.Gap() > options.Limits.Gap || (result.Bound-optimum)*(result.Objective-optimum) > 0 {
				t.Errorf("seed %d: got %+v, and the optimum is %v", seed, result.Outcome, optimum)
			}
		}
		if len(warmBounds) >= len(coldBounds) {
			t.Errorf("seed %d: the bounds were %v from nothing and %v from its own result", seed, coldBounds, warmBounds)
		}
	}
}

// Seventy stores make ten routes, and one more block of columns that their own rows fix.
func TestOnlyModelsThatAFewRowsLinkAreDecomposed(t *testing.T) {
	for family, c := range map[[2]string]struct{ blocks, links int }{
		{"deliveries", "70"}: {11, 60}, {"deliveries", "21"}: {}, {"setcover", "500x1000"}: {}, {"indset", "500"}: {},
	} {
		instance, err := generate.New(family[0], family[1], 1, 0)
		if err != nil {
			t.Fatal(err)
		}
		b := Find(instance.Model)
		if b == nil {
			b = &Blocks{}
		}
		if len(b.blocks) != c.blocks || len(b.links) != c.links {
			t.Errorf("%v has %d blocks and %d links, want %+v", family, len(b.blocks), len(b.links), c)
		}
	}
	model, _ := linkedSites(0)
	if model.Indicators = []milp.Indicator{{Row: 1, Column: 5 * items, When: 1}}; Find(model) != nil {
		t.Error("a conditional row was taken for one that always holds")
	}
}
