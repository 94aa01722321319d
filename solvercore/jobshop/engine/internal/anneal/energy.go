package anneal

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// rating is how good a schedule is.
type rating struct {
	overrun int64 // 0 if it is valid
	score   flat.Score
	// effort guides the search where the objective is flat. For late jobs, it grows with their lateness.
	effort float64
}

// better orders schedules by overrun, and then by score.
func (r *rating) better(other *rating) bool {
	if r.overrun != other.overrun {
		return r.overrun < other.overrun
	}
	return slices.Compare(r.score[:], other.score[:]) < 0
}

// judge rates schedules, and weighs the parts of a rating into the energy that annealing minimises.
// A unit of energy is what it costs to delay one job by one operation of mean length.
type judge struct {
	problem      *flat.Problem
	sinks        []int32 // the operations that none waits for
	limited      []int32 // those with a deadline or a fixed start
	meanDuration float64
	meanWeight   float64

	// The level to minimise, and the values that the earlier levels may not exceed.
	level   int
	allowed flat.Score
	penalty float64 // for exceeding those, or a deadline, by a unit
}

func newJudge(problem *flat.Problem) judge {
	j := judge{problem: problem, meanWeight: 1, penalty: minPenalty}
	for i := range problem.Ops {
		op := &problem.Ops[i]
		j.meanDuration += float64(op.Shortest) / float64(len(problem.Ops))
		if len(op.After) == 0 {
			j.sinks = append(j.sinks, int32(i))
		}
		if op.Fixed != flat.None || op.Deadline < jobshop.MaxHorizon {
			j.limited = append(j.limited, int32(i))
		}
	}
	j.meanDuration = max(1, j.meanDuration)
	if len(problem.Dues) > 0 {
		j.meanWeight = 0
		for _, due := range problem.Dues {
			j.meanWeight += float64(due.Weight) / float64(len(problem.Dues))
		}
	}
	return j
}

// rate judges the operations on a floor.
func (j *judge) rate(f *floor) rating {
	r := rating{overrun: f.overrun}
	var makespan int32
	var sum int64
	for _, op := range j.sinks {
		makespan = max(makespan, f.slots[op].end)
		sum += int64(f.slots[op].end)
	}
	r.score[flat.MakespanLevel] = int64(makespan)
	var objective int64
	switch j.problem.Objective {
	case jobshop.Makespan:
		const meanEndShare = 0.1 // the makespan alone leaves wide plateaus
		objective = int64(makespan)
		r.effort = (float64(makespan) + meanEndShare*float64(sum)/float64(len(j.sinks))) / j.meanDuration
	case jobshop.Tardiness:
		for _, due := range j.problem.Dues {
			objective += due.Weight * max(0, int64(f.slots[due.Op].end)-due.Time)
		}
		r.effort = float64(objective) / (j.meanDuration * j.meanWeight)
	case jobshop.LateJobs:
		const step, slope, reach = 3, 6, 5 // a late job costs from step up to step + slope, half way at reach
		for _, due := range j.problem.Dues {
			if late := float64(int64(f.slots[due.Op].end)-due.Time) / j.meanDuration; late > 0 {
				objective += due.Weight
				r.effort += float64(due.Weight) / j.meanWeight * (step + slope*late/(late+reach))
			}
		}
	}
	r.score[flat.ObjectiveLevel] = objective
	if j.problem.Rescheduling {
		for i, choice := range f.choices {
			if j.problem.Ops[i].Moved(choice, f.slots[i].start) {
				r.score[flat.MovedLevel]++
			}
		}
	}
	return r
}

// excess is by how much a schedule is past the deadlines, and past the allowed values of the earlier levels.
func (j *judge) excess(r *rating) float64 {
	const entry = 0.3 // so that even the least excess counts
	excess := float64(r.overrun) / j.meanDuration
	if over := float64(r.score[flat.ObjectiveLevel] - j.allowed[flat.ObjectiveLevel]); over > 0 && j.level > flat.ObjectiveLevel {
		if j.problem.Objective != jobshop.LateJobs {
			over /= j.meanDuration
		}
		excess += over / j.meanWeight
	}
	if j.level > flat.MovedLevel {
		excess += float64(max(0, r.score[flat.MovedLevel]-j.allowed[flat.MovedLevel]))
	}
	if excess > 0 {
		excess += entry
	}
	return excess
}

func (j *judge) energy(r *rating) float64 {
	const (
		move               = 0.2
		moveWhileImproving = 0.02 // keeps the search near the previous schedule where that costs nothing
	)
	energy := j.penalty * j.excess(r)
	switch j.level {
	case flat.ObjectiveLevel:
		return energy + r.effort + moveWhileImproving*float64(r.score[flat.MovedLevel])
	case flat.MovedLevel:
		return energy + move*float64(r.score[flat.MovedLevel])
	}
	return energy + float64(r.score[flat.MakespanLevel])/j.meanDuration
}
