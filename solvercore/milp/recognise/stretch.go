package recognise

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// stretch returns a shop in which the operations of length zero keep their places on their machines, as they do in
// Manne's rows. The engine would let them sit inside others.
//
// All times are multiplied by the factor, and those operations take one unit. Together they add less than the factor
// to any start and to the objective, so dividing by it and rounding down gives the shop's own times and bounds.
// With set-ups, operations at one instant may have no order, so such a shop is returned as it is.
func (r *Relaxation) stretch(shop *jobshop.Shop) (stretched *jobshop.Shop, factor int) {
	isInstant := func(c jobshop.Choice) bool { return c.Duration == 0 && c.Machine < r.machines }
	var instants []jobshop.Index
	for _, op := range r.operations {
		if slices.ContainsFunc(shop.At(op.index).Choices, isInstant) {
			instants = append(instants, op.index)
		}
	}
	if len(instants) == 0 || len(shop.Setups) > 0 {
		return shop, 1
	}
	weight := 1
	for _, job := range shop.Jobs {
		if job.Due != nil {
			weight += job.Due.Weight
		}
	}
	if factor = len(instants)*weight + 1; factor > jobshop.MaxHorizon {
		return shop, 1
	}
	stretched = multiply(shop, factor, len(instants))
	for _, index := range instants {
		choices := stretched.At(index).Choices
		for k := range choices {
			if isInstant(choices[k]) {
				choices[k].Duration = 1
			}
		}
	}
	if stretched.Validate() != nil {
		return shop, 1
	}
	return stretched, factor
}

// multiply returns a copy of a recognised shop with its times multiplied, and its deadlines later by a grace.
func multiply(shop *jobshop.Shop, factor, grace int) *jobshop.Shop {
	copied := *shop
	copied.Jobs = slices.Clone(shop.Jobs)
	for j := range copied.Jobs {
		job := &copied.Jobs[j]
		if job.Due != nil {
			job.Due = &jobshop.Due{Time: job.Due.Time * factor, Weight: job.Due.Weight}
		}
		if job.Deadline != nil {
			job.Deadline = new(*job.Deadline*factor + grace)
		}
		job.Operations = slices.Clone(job.Operations)
		for k := range job.Operations {
			step := &job.Operations[k]
			step.Release *= factor
			step.Choices = slices.Clone(step.Choices)
			for c := range step.Choices {
				step.Choices[c].Duration *= factor
			}
		}
	}
	return &copied
}

// shrink returns the schedule that one of a stretched shop stands for.
func shrink(schedule jobshop.Schedule, factor int) jobshop.Schedule {
	shrunk := make(jobshop.Schedule, len(schedule))
	for j, placements := range schedule {
		shrunk[j] = slices.Clone(placements)
		for k := range placements {
			shrunk[j][k].Start /= factor
		}
	}
	return shrunk
}
