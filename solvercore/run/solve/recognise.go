package solve

import (
	"context"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
)

// solveModel solves a MILP through the job shop inside it, if it has one and the spec asks for nothing that only a MILP engine has.
func solveModel(ctx context.Context, r request, model *milp.Model, options driver.Options) (milp.Result, error) {
	var shop *recognise.Relaxation
	if engines.Auto.Engine(string(r.spec.Engine)) == nil && !options.Exact && len(options.UserParams) == 0 {
		shop = recognise.Find(model)
	}
	if shop == nil {
		return solverFor(r.spec).Solve(ctx, model, options)
	}
	result, err := shop.Solve(ctx, solverFor(r.spec), options)
	if r.policy != nil && result.Engine == recognise.EngineName {
		r.update(func(figures *v1alpha1.SolveReport) { figures.AppliedPolicy.Parts = nil })
		r.note("the policy went unused, as the job-shop engine needs none; engine scip would use it")
	}
	return result, err
}
