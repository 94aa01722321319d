package jobshop

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Placement says where and when an operation runs.
type Placement struct {
	Machine int // an index into Shop.Machines
	Start   int
	// Variant tells apart an operation's choices on one machine, which differ in what they need. It counts from 0.
	Variant int
}

// Schedule places every operation. It is indexed like the shop: by job, then by operation.
type Schedule [][]Placement

// NewSchedule returns a schedule of the shop's shape, for the caller to fill.
func (s *Shop) NewSchedule() Schedule {
	placements := make([]Placement, s.OperationCount())
	schedule := make(Schedule, len(s.Jobs))
	for j, job := range s.Jobs {
		n := len(job.Operations)
		schedule[j], placements = placements[:n:n], placements[n:]
	}
	return schedule
}

// Compact keeps a plain shop's schedule's machines and order of work, and starts every operation as early as it can.
// The result is valid even if the times given are not, as when durations have changed since. A valid
// schedule gets no longer. It also returns the makespan.
func (s *Shop) Compact(schedule Schedule) (Schedule, int, error) {
	if err := s.Fits(schedule); err != nil {
		return nil, 0, err
	}
	type ranked struct {
		Index
		rank int
	}
	all := make([]ranked, 0, s.OperationCount())
	for j, placements := range schedule {
		rank := math.MinInt
		for k, at := range placements {
			rank = max(rank, at.Start) // with a stable sort, this keeps each job in order
			all = append(all, ranked{Index{j, k}, rank})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	compact, makespan := s.NewSchedule(), 0
	jobFree, machineFree := make([]int, len(s.Jobs)), make([]int, len(s.Machines))
	for _, next := range all {
		operation := s.At(next.Index)
		choice, _ := operation.Chosen(schedule[next.Job][next.Operation])
		start := max(jobFree[next.Job], operation.Release)
		if choice.Duration > 0 {
			start = max(start, machineFree[choice.Machine])
			machineFree[choice.Machine] = start + choice.Duration
		}
		jobFree[next.Job] = start + choice.Duration
		makespan = max(makespan, start+choice.Duration)
		compact[next.Job][next.Operation] = Placement{Machine: choice.Machine, Start: start}
	}
	return compact, makespan, nil
}

// Fits says why a schedule does not have the shop's shape, or uses a choice that the shop lacks. It ignores the times.
func (s *Shop) Fits(schedule Schedule) error {
	if len(schedule) != len(s.Jobs) {
		return fmt.Errorf("the schedule has %d jobs, and the shop has %d", len(schedule), len(s.Jobs))
	}
	for j, job := range s.Jobs {
		if len(schedule[j]) != len(job.Operations) {
			return fmt.Errorf("job %q has %d operations in the schedule, and %d in the shop", job.Name, len(schedule[j]), len(job.Operations))
		}
		for k := range job.Operations {
			if _, ok := job.Operations[k].Chosen(schedule[j][k]); !ok {
				return fmt.Errorf("%s is on a machine that cannot run it", s.Describe(Index{j, k}))
			}
		}
	}
	return nil
}
