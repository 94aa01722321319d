package policy

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/near"
	"github.com/espalier-ops/espalier/solvercore/policy/settings"
)

const (
	// A sub-MIP leaves this many integer columns free, or a quarter of them if that is fewer. The paper's parts are as large.
	subMIPColumns = 1500
	// subMIPSources is how many instances of each role are cut up, since each costs a first solution.
	subMIPSources = 2
)

// source is an instance with a solution to fix columns at, or with none if it has not given one in time.
type source struct {
	Instance
	values []float64
	graph  *near.Graph
}

// newSources returns functions that each solve an instance once, to its first solution. Repairing a past one is quickest.
func (g *gatherer) newSources(ctx context.Context) (sources [roles][]func() (source, error)) {
	for r, pool := range g.pools {
		for _, index := range pool[:min(len(pool), subMIPSources)] {
			sources[r] = append(sources[r], sync.OnceValues(func() (source, error) {
				instance, err := g.load(index)
				if err != nil {
					return source{}, err
				}
				ctx, found := context.WithCancel(ctx)
				defer found()
				options := driver.Options{Limits: milp.Limits{Time: max(g.stageLength()/4, 1)}, Progress: func(p milp.Progress) {
					if finite(p.Objective) {
						found()
					}
				}}
				g.policyFor(g.favourite().With(settings.Start, settings.Polish), index).Apply(instance.Model, &options)
				result, err := g.solve(ctx, instance, options)
				return source{instance, result.Values, near.NewGraph(instance.Model)}, err
			}))
		}
	}
	return sources
}

// subMIP opens the integer columns nearest to a random one, and holds the others at the solution's values.
func subMIP(whole source, random *rand.Rand) Instance {
	open := whole.graph.Around(nil, min(subMIPColumns, (len(whole.graph.Integers)+3)/4), random)
	part := whole.Model.Fix(whole.Model.IntegersOf(whole.values, open...))
	return Instance{Name: whole.Name, Model: part.Model, Start: part.Of(whole.values), toProof: true}
}
