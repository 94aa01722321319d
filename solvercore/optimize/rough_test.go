package optimize_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func unitCube(dimensions int) (variables []space.Variable) {
	for j := range dimensions {
		variables = append(variables, space.Variable{Name: fmt.Sprint("x", j), Max: 1})
	}
	return variables
}

func (in inputs) position(dimensions int) (x []float64) {
	for j := range dimensions {
		x = append(x, in.get(fmt.Sprint("x", j)))
	}
	return x
}

// successes counts the seeds with which auto reaches a target.
func successes(t *testing.T, problem search.Problem, f formula, target float64, budget, seeds int) (count int) {
	t.Helper()
	for seed := range int64(seeds) {
		config := configOf("auto", problem, f, budget)
		config.Target, config.NewMethod = &target, func() search.Method { return auto.New(problem, seed) }
		if mustRun(t, config).Stop == optimize.TargetReached {
			count++
		}
	}
	return count
}

// twoWells has a wide well of depth 1, and a narrow one of depth 1.3.
func twoWells(in inputs) evaluate.Response {
	var wide, narrow float64
	for _, x := range in.position(4) {
		wide += (x - 0.7) * (x - 0.7)
		narrow += (x - 0.2) * (x - 0.2)
	}
	return evaluate.Response{Objective: min(-math.Exp(-4*wide), -1.3*math.Exp(-7*narrow))}
}

func TestRestartsFindADeeperBasin(t *testing.T) {
	if found := successes(t, problemOf(t, nil, unitCube(4)...), twoWells, -1.25, 250, 10); found < 9 {
		t.Errorf("%d of 10 searches found the deeper well", found)
	}
}

// surcharged is least, at 6/1.7, just short of a surcharge on any input above 0.7. On top of that it falls to 5.
func surcharged(in inputs) evaluate.Response {
	x := in.position(6)
	cost := 0.0
	for _, value := range x {
		cost += 1 / (1 + value)
	}
	if slices.Max(x) > 0.7 {
		cost += 2
	}
	return evaluate.Response{Objective: cost}
}

func TestASearchReachesTheFootOfACliff(t *testing.T) {
	problem := problemOf(t, nil, unitCube(6)...)
	if found := successes(t, problem, surcharged, 4.9, 100, 5); found < 5 {
		t.Errorf("%d of 5 searches got below the cliff", found)
	}
	if found := successes(t, problem, surcharged, 1.05*6/1.7, 200, 5); found < 4 {
		t.Errorf("%d of 5 searches came within 5%%", found)
	}
}

func TestRestartsAndCliffsSurviveAResume(t *testing.T) {
	for _, f := range []formula{twoWells, surcharged} {
		config := configOf("auto", problemOf(t, nil, unitCube(6)...), f, 130)
		unbroken := export(t, mustRun(t, config))
		config.Journal, config.CommitInterval = journalIn(t), time.Hour
		var resumed *optimize.Result
		for config.MaxEvaluations = 10; config.MaxEvaluations <= 130; config.MaxEvaluations += 15 {
			resumed = mustRun(t, config)
		}
		if diff := cmp.Diff(unbroken, export(t, resumed)); diff != "" {
			t.Errorf("%.2000s", diff)
		}
	}
}

// The optimum comes from dynamic programming over the allowed mass.
func TestPartsFromManyTablesAreChosenUnderATightLimit(t *testing.T) {
	const tables, parts, maxMass = 10, 30, 300
	rng, cheapest := rand.New(rand.NewPCG(1, 1)), make([]float64, maxMass+1)
	var catalog []*space.Table
	for table := range tables {
		var rows [][]string
		next := slices.Repeat([]float64{math.Inf(1)}, len(cheapest))
		for range parts {
			mass := 10 + rng.IntN(90)
			price := math.Round(1e4 * (1 + rng.Float64()) / float64(mass))
			rows = append(rows, []string{fmt.Sprint(mass), fmt.Sprint(price)})
			for allowed := mass; allowed <= maxMass; allowed++ {
				next[allowed] = min(next[allowed], cheapest[allowed-mass]+price)
			}
		}
		cheapest = next
		built, err := space.NewTable("", []string{fmt.Sprint("mass", table), fmt.Sprint("price", table)}, rows)
		if err != nil {
			t.Fatal(err)
		}
		catalog = append(catalog, built)
	}
	problem := search.Problem{Space: &space.Space{Catalog: space.Catalog{Tables: catalog}}}
	total := func(in inputs) evaluate.Response {
		var price, mass float64
		for table := range tables {
			price += in.get(fmt.Sprint("price", table))
			mass += in.get(fmt.Sprint("mass", table))
		}
		return evaluate.Response{Objective: price, Constraints: []float64{mass - maxMass}}
	}
	if found := successes(t, problem, total, 1.01*cheapest[maxMass], 100, 2); found < 2 {
		t.Errorf("%d of 2 searches came within 1%% of %v", found, cheapest[maxMass])
	}
}
