package parts_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/decomposition"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
)

func quick(more ...policy.Part) *policy.Policy {
	return &policy.Policy{Engine: "scip", Parts: append([]policy.Part{settings.Part(policytest.QuickSettings())}, more...)}
}

func TestTheCallersParametersAndEngineComeFirst(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	model := policytest.Knapsack(0)
	p := quick(&start.Part{Past: solutionsOf(model, make([]float64, 16))}, network())
	options := driver.Options{Params: driver.Params{"separating/emphasis": "fast"}}
	p.Apply(engines.Auto, model, &options)
	if want := driver.ParseParams("separating/emphasis=fast heuristics/emphasis=off"); !maps.Equal(options.Params, want) {
		t.Errorf("got %v", options.Params)
	}
	for _, c := range []struct {
		solver driver.Solver
		params driver.Params
	}{{solver: engines.Auto.Only("highs")}, {engines.Auto, driver.Params{"presolve": "off"}}} {
		options := driver.Options{Params: c.params}
		use := p.Apply(c.solver, model, &options)
		result, err := c.solver.Solve(t.Context(), model, options)
		if err != nil || result.Engine != "highs" || !maps.Equal(options.Params, c.params) || !slices.Equal(use.Applied, []string{"start"}) || len(use.Notes) != 2 {
			t.Errorf("got %s with %v, the parts %v and the notes %q, %v", result.Engine, options.Params, use.Applied, use.Notes, err)
		}
	}
}

func TestThreadsDivideTheTreeOnlyForAProofWithLPs(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	model, proof := policytest.Knapsack(0), driver.Options{Threads: 2}
	for _, options := range []*driver.Options{&proof, {Limits: milp.Limits{Gap: 0.01}}, {Params: driver.Params{"lp/solvefreq": "-1"}}} {
		quick(network()).Apply(engines.Auto, model, options)
		if options.ShareTree != (options == &proof) {
			t.Errorf("got %+v", options)
		}
	}
	result, err := engines.Auto.Solve(t.Context(), model, proof)
	if err != nil || result.Status != milp.Optimal || result.Objective != policytest.BruteForce(model) {
		t.Errorf("got %+v, %v", result.Outcome, err)
	}
}

func TestAPolicyStepsAsideForAnotherFamilyButNotForALargerSize(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	sizes := map[string][2]string{
		"jobshop": {"7x4", "10x5"}, "deliveries": {"7", "14"}, "setcover": {"200x300", "300x400"},
		"auctions": {"50x250", "80x400"}, "facilities": {"20x20", "30x20"}, "indset": {"200", "300"},
	}
	for name, size := range sizes {
		p := quick()
		p.TrainedOn.Profile = policy.Profile{}
		for i := range 3 {
			p.TrainedOn.Profile.Widen(policy.ProfileOf(policytest.Generated(t, name, size[0], i).Model))
		}
		p = roundTrip(t, p)
		for other, size := range sizes {
			var options driver.Options
			notes := p.Apply(engines.Auto, policytest.Generated(t, other, size[1], 0).Model, &options).Notes
			applied := options.Engine != ""
			if applied != (other == name) || applied == strings.Contains(strings.Join(notes, " "), "stepped aside") {
				t.Errorf("a policy for %s, given %s: applied %v, notes %q", name, other, applied, notes)
			}
		}
	}
}

// spy notes the parameters of each run on the whole model.
type spy struct {
	driver.Engine
	columns int
	params  *driver.Params
}

func (s spy) Tuning() *driver.Tuning { return driver.TuningOf(s.Engine) }

func (s spy) Run(ctx context.Context, request driver.Request) (driver.Claim, error) {
	if len(request.Model.Columns) == s.columns {
		*s.params = request.Params
	}
	return s.Engine.Run(ctx, request)
}

func TestHeuristicsComeBackUnlessThereIsASolutionToStartFrom(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	model, renamed := policytest.Knapsack(0), policytest.Knapsack(0)
	for j := range renamed.Columns {
		renamed.Columns[j].Name += "b"
	}
	fits, overfull := make([]float64, 16), slices.Repeat([]float64{1}, 16)
	for engine, params := range map[string][2]driver.Params{
		"scip":  {{"separating/emphasis": "off"}, {"heuristics/emphasis": "off"}},
		"highs": {{"mip_allow_restart": "false"}, {"mip_heuristic_run_rens": "false"}},
	} {
		both := maps.Clone(params[0])
		maps.Copy(both, params[1])
		for name, c := range map[string]struct {
			parts []policy.Part
			want  driver.Params
		}{
			"a solution":    {[]policy.Part{settings.Part(params[0]), &start.Part{Past: solutionsOf(model, fits), Params: params[1]}}, both},
			"no solution":   {[]policy.Part{settings.Part(params[0]), &start.Part{Past: solutionsOf(model, overfull), Params: params[1]}}, params[0]},
			"in settings":   {[]policy.Part{settings.Part(both), &start.Part{Past: solutionsOf(model, overfull)}}, params[0]},
			"other columns": {[]policy.Part{settings.Part(both), &start.Part{Past: solutionsOf(renamed, fits)}}, params[0]},
			"no blocks":     {[]policy.Part{settings.Part(both), &decomposition.Part{}}, params[0]},
			"no start":      {[]policy.Part{settings.Part(both)}, both},
		} {
			var (
				got     driver.Params
				options driver.Options
			)
			solver := engines.Auto.Only(engine)
			solver.Engines = []driver.Engine{spy{solver.Engines[0], len(model.Columns), &got}}
			use := (&policy.Policy{Engine: engine, Parts: c.parts}).Apply(solver, model, &options)
			if _, err := solver.Solve(t.Context(), model, options); err != nil || !maps.Equal(got, c.want) {
				t.Errorf("%s, %s: the search ran under %v, %v", engine, name, got, err)
			}
			if noted := strings.Contains(strings.Join(use.Notes, " "), "default heuristics ran"); noted == maps.Equal(c.want, both) {
				t.Errorf("%s, %s: the notes are %q", engine, name, use.Notes)
			}
		}
	}
}

func TestNoStartChangesAnAnswer(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	random := rand.New(rand.NewPCG(1, 2))
	recipes := []start.Recipe{{}, {Agreement: 0.8}, {Improve: true}, {Relax: true, Quick: true}, {Relax: true, Nearest: 3}}
	for week, recipe := range recipes {
		model := policytest.Knapsack(week)
		// Some of these fit and some do not, and none is good.
		solutions := make([][]float64, 5)
		for k := range solutions {
			for range model.Columns {
				solutions[k] = append(solutions[k], float64(random.IntN(2)))
			}
		}
		optimum := policytest.BruteForce(model)
		for _, engine := range engines.Auto.Engines {
			part := &start.Part{Past: solutionsOf(model, solutions...), Recipe: recipe, Params: driver.TuningOf(engine).AfterStart[0].Params}
			p := roundTrip(t, &policy.Policy{Engine: engine.Name(), Parts: []policy.Part{part}})
			options := driver.Options{Threads: 1 + week%2}
			use := p.Apply(engines.Auto, model, &options)
			result, err := engines.Auto.Solve(t.Context(), model, options)
			if err != nil || result.Status != milp.Optimal || result.Objective != optimum || !slices.Contains(use.Applied, start.Name) {
				t.Errorf("%s, %v: got %+v, %v, want %v", engine.Name(), recipe, result.Outcome, err, optimum)
			}
		}
	}
}
