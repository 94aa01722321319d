package optimize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
)

func startFrom(t *testing.T, config *optimize.Config, tables ...string) {
	t.Helper()
	for _, table := range tables {
		if _, err := config.Start.Read(config.Problem, "earlier.csv", strings.NewReader(table)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEarlierResultsSeedARun(t *testing.T) {
	problem := problemOf(t, parts(30), plane...)
	earlier := mustRun(t, configOf("auto", problem, bowl, 40))
	forEachMethod(t, func(t *testing.T, method string) {
		config := configOf(method, problem, bowl, 5)
		startFrom(t, &config, export(t, earlier), "ID;X;Y\np3;0,25;1\nnone;1;1\n")
		result := mustRun(t, config)
		if result.Imported != 40 || result.Evaluations != 5 || result.Best().Cost() > earlier.Best().Cost() {
			t.Errorf("%d imported and %d evaluated, with a best of %v", result.Imported, result.Evaluations, result.Best().Cost())
		}
		queued, rechecked := result.Own()[0], result.Own()[1]
		if queued.Row.Part(0) != 3 || !slices.Equal(queued.Values, []float64{0.25, 1}) {
			t.Errorf("the first evaluation is of %v", queued.Design)
		}
		if rechecked.Key() != earlier.Best().Key() || rechecked.Seed != earlier.Best().Seed {
			t.Errorf("the second evaluation is of %v, and not of the imported best with its seed", rechecked.Design)
		}
	})
	for _, table := range []string{"id,x,objective\np1,1,2\n", "id,x,y,objective\np1,1,1,high\n", "id,x,y\np1,1,9\n"} {
		if _, err := new(optimize.Start).Read(problem, "earlier.csv", strings.NewReader(table)); !input.IsError(err) {
			t.Errorf("%q gave %v", table, err)
		}
	}
}

func TestAnImportedBestIsEvaluatedAgainBeforeItIsReported(t *testing.T) {
	problem := problemOf(t, parts(30), plane...)
	earlier := export(t, mustRun(t, configOf("auto", problem, bowl, 60)))
	for limit, optimum := range map[float64]float64{1: 2, 1.999: 0.5010005} { // a limit tightened by much, and by little
		tightened := func(in inputs) evaluate.Response {
			return evaluate.Response{Objective: bowl(in).Objective, Constraints: []float64{1e6 * (in.get("x") + in.get("y") - limit)}}
		}
		config := configOf("auto", problem, tightened, 80)
		startFrom(t, &config, earlier)
		unbroken := export(t, mustRun(t, config))
		config.Journal = journalIn(t)
		for _, config.MaxEvaluations = range []int{1, 3, 80} {
			result := mustRun(t, config)
			best := result.Best()
			if holds := best.Values[0]+best.Values[1] <= limit; best.ID() == 0 || best.Feasible() != holds {
				t.Errorf("with a limit of %v and %d evaluations, the best is %+v", limit, config.MaxEvaluations, best.Trial)
			}
			if config.MaxEvaluations < 80 {
				continue
			}
			if !best.Feasible() || best.Cost() > 1.01*optimum {
				t.Errorf("with a limit of %v, the best is %v, want %v", limit, best.Cost(), optimum)
			}
			if diff := cmp.Diff(unbroken, export(t, result)); diff != "" {
				t.Errorf("with a limit of %v, a resumed run differs: %.1000s", limit, diff)
			}
		}
	}
}
