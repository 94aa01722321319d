package train

import (
	"context"
	"fmt"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
)

// The job-shop engine is tried on an instance for this share of the budget, and no longer than maxShopProbe.
const (
	shopProbeShare = 30
	maxShopProbe   = 2 * time.Second
)

// shopOfFamily returns the latest instance's shop if a solve of the first, the middle and the latest would never reach
// a MILP engine. A shop's own file, which comes with a start, can only be meant for one.
func shopOfFamily(ctx context.Context, instances train.Instances, options train.Options) (shop *recognise.Relaxation, err error) {
	if instances.Count == 0 {
		return nil, nil
	}
	limits := milp.Limits{Time: max(min(options.Budget/shopProbeShare, maxShopProbe), time.Millisecond), Gap: options.GapLimit}
	for _, i := range []int{0, instances.Count / 2, instances.Count - 1} {
		instance, err := instances.Load(i)
		if err != nil || instance.Start != nil {
			return nil, err
		}
		if shop = recognise.Find(instance.Model); shop == nil {
			return nil, nil
		}
		result, err := shop.Solve(ctx, options.Solver, driver.Options{Limits: limits})
		if err != nil || result.Engine != recognise.EngineName || result.Values == nil {
			return nil, err
		}
	}
	return shop, ctx.Err()
}

// withoutPolicy is the outcome of a training that a family of shops does not need. A policy in service stays.
func withoutPolicy(shop *recognise.Relaxation, instances train.Instances, options train.Options) (*policy.Policy, learn.Report) {
	const format = "No policy is needed: the models hold job shops, which a solve hands to the job-shop engine. The latest is %s. " +
		"To learn one for solves that name the engine scip or highs, name it here too."
	report := learn.Report{Method: options.Method.Name, Summary: fmt.Sprintf(format, shop), InServiceStays: options.InService != nil}
	origin := policy.Provenance{Source: instances.Source, Digest: instances.Digest, Instances: instances.Count, Method: options.Method.Name}
	return &policy.Policy{Engine: options.Solver.Engines[0].Name(), TrainedOn: origin}, report
}
