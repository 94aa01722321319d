package recognise

import (
	"maps"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// objectiveMap turns the shop's objective into a bound on the model's, as if that were minimised.
type objectiveMap struct{ offset, unit, least float64 }

func (m objectiveMap) of(shopObjective float64) float64 {
	return tidy(max(m.offset+m.unit*shopObjective, m.least))
}

// goal is the model's objective in terms of the jobs' ends, which count from the shop's start.
type goal struct {
	// objective is complete for a makespan but for the tick. For tardiness it has only the offset.
	objective objectiveMap
	// dues is empty if the objective is the makespan.
	dues []due
}

// due costs its weight for each unit of time by which the last of some jobs ends after it.
type due struct {
	jobs         []int
	time, weight float64
}

// newGoal returns nil if the objective does not depend on the operations, or has no bound. It may lengthen the jobs' tails.
func newGoal(n *network, chains []*chain, start float64) *goal {
	s := n.system
	// gaps has, for each sink, the least time to it from the end of each job that it waits for.
	gaps := make([]map[int]float64, len(s.weights))
	for j, c := range chains {
		for _, e := range c.last().sinks {
			if gaps[e.sink] == nil {
				gaps[e.sink] = map[int]float64{}
			}
			gaps[e.sink][j] = c.last().slack(e.after) - c.tail
		}
	}
	endsUnseen := func(c *chain) bool { return len(c.last().links) == 0 && len(c.last().sinks) == 0 }
	if len(gaps) == 1 && !slices.ContainsFunc(chains, endsUnseen) {
		least := slices.Min(slices.Collect(maps.Values(gaps[0])))
		for j, gap := range gaps[0] {
			if len(chains[j].last().links) == 0 {
				chains[j].tail += gap - least
			}
		}
		weight := s.weights[0]
		return &goal{objective: objectiveMap{offset: s.constant + weight*(start+least), unit: weight, least: s.constant + weight*n.floors[0]}}
	}

	g := &goal{objective: objectiveMap{offset: s.constant, least: -milp.Inf}}
	for i, weight := range s.weights {
		floor := n.floors[i]
		if gaps[i] != nil {
			least := slices.Min(slices.Collect(maps.Values(gaps[i])))
			floor = max(floor, start+least)
			g.dues = append(g.dues, due{jobs: slices.Sorted(maps.Keys(gaps[i])), time: floor - least - start, weight: weight})
		}
		g.objective.offset += weight * floor
	}
	if len(g.dues) == 0 || g.objective.offset == -milp.Inf {
		return nil
	}
	return g
}

// dropDuesAfter frees the jobs that no schedule without idle time can make late, whose due times may not fit the shop.
func (g *goal) dropDuesAfter(horizon float64) {
	for i := range g.dues {
		if g.dues[i].time > horizon {
			g.dues[i].time, g.dues[i].weight = 0, 0
		}
	}
}

func (g *goal) dueTimes() (times []float64) {
	for _, d := range g.dues {
		times = append(times, d.time)
	}
	return times
}

// apply gives a shop the objective.
func (g *goal) apply(shop *jobshop.Shop, tick grid) objectiveMap {
	objective := g.objective
	if len(g.dues) == 0 {
		objective.unit *= float64(tick)
		return objective
	}
	var weights []float64
	total := 0.0
	for _, d := range g.dues {
		weights, total = append(weights, d.weight), total+d.weight
	}
	if total == 0 {
		total = 1
	}
	// As shares of their sum, weights are snapped to the grid by as little whatever their size.
	for i := range weights {
		weights[i] /= total * weightPrecision
	}
	unit := newGrid(weights, 1/weightPrecision/maxUnits)
	objective.unit = float64(unit) * total * weightPrecision * float64(tick)
	shop.Objective = jobshop.Tardiness
	for i, d := range g.dues {
		j := d.jobs[0]
		if len(d.jobs) > 1 || shop.Jobs[j].Due != nil {
			j = len(shop.Jobs)
			marker := jobshop.Operation{Step: 1, Choices: []jobshop.Choice{{}}, After: d.jobs}
			shop.Jobs = append(shop.Jobs, jobshop.Job{Name: strconv.Itoa(j), Operations: []jobshop.Operation{marker}})
		}
		shop.Jobs[j].Due = &jobshop.Due{Time: tick.ceil(d.time), Weight: unit.floor(weights[i])}
	}
	return objective
}

// weightPrecision scales the weights so that [milp.Tolerance] is a 1e-11 share of their sum.
const weightPrecision = 1e-5
