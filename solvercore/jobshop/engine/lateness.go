package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/internal/queue"
)

// claim is all the work that a job with a due time must have done on one machine.
type claim struct {
	release, work int32 // in the machine's working time
	due, weight   int64 // the machine must be done with it by due, or the job is late
	alone         int64 // what the job costs with the shop to itself
}

// latenessBound is what the jobs cost if each had the shop to itself, plus the most that any one machine adds.
func latenessBound(problem *flat.Problem, loads [][]load) int64 {
	var alone, added int64
	dueOf := map[int32]*flat.Due{} // by job
	costAlone := func(due *flat.Due) int64 { return problem.Cost(due, problem.EarliestEnd(&problem.Ops[due.Op])) }
	for i := range problem.Dues {
		due := &problem.Dues[i]
		dueOf[problem.Ops[due.Op].Job] = due
		alone += costAlone(due)
	}
	for owner, list := range loads {
		if capacity(problem, owner) > 1 {
			continue
		}
		clock, byJob := clockOf(problem, owner), map[int32]claim{}
		for _, l := range list {
			due := dueOf[l.op.Job]
			if due == nil {
				continue
			}
			c, known := byJob[l.op.Job]
			if !known {
				c = claim{release: math.MaxInt32, due: math.MinInt64, weight: due.Weight, alone: costAlone(due)}
			}
			c.release, c.work = min(c.release, clock.worked(l.head)), c.work+l.work
			c.due = max(c.due, due.Time-int64(l.tail-problem.Ops[due.Op].Tail))
			byJob[l.op.Job] = c
		}
		claims := slices.Collect(maps.Values(byJob))
		cost := machineCost(claims, clock, problem.Objective)
		for _, c := range claims {
			cost -= c.alone
		}
		added = max(added, cost)
	}
	return alone + added
}

// machineCost bounds what some claims on one machine cost. A weighted sum is a sum of unweighted ones, each over the
// claims with at least some weight.
func machineCost(claims []claim, clock workingClock, objective jobshop.Objective) int64 {
	const maxLayers = 8 // leaving out the top ones only weakens the bound
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(a.release, b.release) })
	var cost, counted int64
	layer := slices.Clone(claims)
	for i := 0; i < maxLayers && len(layer) > 0; i++ {
		weight := slices.MinFunc(layer, func(a, b claim) int { return cmp.Compare(a.weight, b.weight) }).weight
		cost += (weight - counted) * unweightedCost(layer, clock, objective)
		counted = weight
		layer = slices.DeleteFunc(layer, func(c claim) bool { return c.weight == weight })
	}
	return cost
}

// unweightedCost pairs the earliest times at which one, two and more claims can be done with the due times in order (Chu 1992).
func unweightedCost(claims []claim, clock workingClock, objective jobshop.Objective) int64 {
	ends := shortestFirstEnds(claims)
	dues := make([]int64, len(claims))
	for i, c := range claims {
		dues[i] = c.due
	}
	slices.Sort(dues)
	var tardiness int64
	onTime := 0
	for i, due := range dues {
		tardiness += max(0, clock.time(ends[i])-due)
		if clock.time(ends[onTime]) <= due {
			onTime++
		}
	}
	if objective == jobshop.LateJobs {
		return int64(len(dues) - onTime)
	}
	return tardiness
}

// shortestFirstEnds returns the ends, in order, when the claim with the least work left always runs. No schedule has
// its k-th end sooner. The claims are in order of release.
func shortestFirstEnds(claims []claim) []int32 {
	var ends []int32
	var left queue.Queue
	now := int64(0)
	for next := 0; len(ends) < len(claims); {
		release := int64(math.MaxInt64)
		if next < len(claims) {
			release = int64(claims[next].release)
		}
		if len(left) > 0 && now+left[0].Key <= release {
			now += left.Pop().Key
			ends = append(ends, int32(now))
			continue
		}
		if len(left) > 0 {
			left[0].Key -= release - now
		}
		now = release
		left.Push(int64(claims[next].work), 0)
		next++
	}
	return ends
}
