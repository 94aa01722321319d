package policy

import (
	"context"
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

func (t *training) load(index int) (Instance, error) {
	instance, err := t.instances.Load(index)
	if err != nil {
		return instance, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	instance.index, t.state.Profile = index, t.state.Profile.widened(instance.Model)
	return instance, nil
}

// solve solves an instance as far as the policy's users will.
func (t *training) solve(ctx context.Context, instance Instance, options driver.Options) (milp.Result, error) {
	if options.Start = instance.Start; !instance.toProof {
		options.Limits.Gap = max(options.Limits.Gap, t.options.GapLimit)
	}
	// Solves that are stopped before they have a bound can still be compared by their solutions.
	loose := looseBound(instance.Model)
	bounded := func(p milp.Progress) milp.Progress {
		if math.IsInf(p.Bound, 0) {
			p.Bound = loose
		}
		return p
	}
	if tell := options.Progress; tell != nil {
		options.Progress = func(p milp.Progress) { tell(bounded(p)) }
	}
	result, err := engines.Auto.Only(scip.Name).Solve(ctx, instance.Model, options)
	if err != nil {
		return result, fmt.Errorf("solving %s: %w", instance.Name, err)
	}
	result.Progress = bounded(result.Progress)
	return result, nil
}

// looseBound is the objective with each column at its better end.
func looseBound(model *milp.Model) float64 {
	var total float64
	for _, column := range model.Columns {
		lower, upper := column.Hull()
		total += milp.Cheapest(model.Sense()*column.Cost, lower, upper)
	}
	return model.Offset + model.Sense()*total
}
