//go:build cgo

package engines_test

import (
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
)

func TestUsersParametersChooseAndSteerTheEngine(t *testing.T) {
	for engine, params := range map[string]driver.Params{
		"scip":  {"limits/nodes": "2", "numerics/feastol": "1e-8"},
		"highs": {"mip_max_nodes": "2", "mip_feasibility_tolerance": "1e-8"},
	} {
		result := solveWith(t.Context(), t, engines.Auto, knapsack(60), driver.Options{UserParams: params, Threads: 2})
		if result.Status != milp.NodeLimit || result.Engine != engine {
			t.Errorf("%v: got %s from %s", params, result.Status, result.Engine)
		}
	}
}

func TestUsersParametersCannotWeakenAProofOrNameAFile(t *testing.T) {
	need(t, engines.Auto)
	for name, value := range map[string]string{
		"numerics/feastol": "0.1", "numerics/epsilon": "1e-4", "limits/gap": "0.5", "lp/checkdualfeas": "false", "visual/vbcfilename": "tree",
		"constraints/countsols/active": "true", "separating/nonesuch": "1", "separating/maxrounds": "many",
		"mip_feasibility_tolerance": "nan", "mip_rel_gap": "0.5", "objective_bound": "3", "log_file": "log", "solve_relaxation": "true",
		"mip_improving_solution_file": "best", "small_matrix_value": "0.1", "mip_nonesuch": "1",
	} {
		_, err := engines.Auto.Solve(t.Context(), knapsack(5), driver.Options{UserParams: driver.Params{name: value}})
		if !input.IsError(err) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: got %v, want a refusal that names it", name, value, err)
		}
	}
}

func TestLog(t *testing.T) {
	for _, c := range []struct {
		options driver.Options
		want    string
	}{
		{driver.Options{Engine: "scip"}, "\nSCIP Status"},
		{driver.Options{Engine: "highs"}, "\nSolving report"},
		{driver.Options{Threads: 2}, "] Presolving"},
	} {
		var log strings.Builder
		c.options.Log = &log
		solveWith(t.Context(), t, engines.Auto, knapsack(20), c.options)
		if !strings.Contains(strings.ToLower(log.String()), strings.ToLower(c.want)) {
			t.Errorf("the log lacks %q:\n%s", c.want, &log)
		}
	}
}
