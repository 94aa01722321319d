package flat

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// Solution is a schedule. Once shared, it is never changed.
type Solution struct {
	Start    []int32
	Choice   []Choice
	Makespan int32
}

// NewSolution returns a solution for the caller to fill with [Solution.Place].
func (p *Problem) NewSolution() *Solution {
	return &Solution{Start: make([]int32, len(p.Ops)), Choice: make([]Choice, len(p.Ops)), Makespan: p.Floor}
}

// Place sets an operation's choice, start and end.
func (s *Solution) Place(op int, choice Choice, start, end int32) {
	s.Start[op], s.Choice[op] = start, choice
	s.Makespan = max(s.Makespan, end)
}

// Clone returns a copy that shares nothing.
func (s *Solution) Clone() *Solution {
	return &Solution{slices.Clone(s.Start), slices.Clone(s.Choice), s.Makespan}
}

// End returns when an operation ends in a solution.
func (p *Problem) End(s *Solution, op int32) int32 {
	_, end := p.Fit(s.Choice[op], s.Start[op])
	return end
}

// Moved reports whether an operation has left its previous machine or start.
func (d *Details) Moved(choice Choice, start int32) bool {
	return d.PreviousStart != None && (start != d.PreviousStart || choice.Machine != d.PreviousMachine)
}

// Score judges a solution.
func (p *Problem) Score(s *Solution) Score {
	score := Score{MakespanLevel: int64(s.Makespan)}
	if p.Objective == jobshop.Makespan {
		score[ObjectiveLevel] = int64(s.Makespan)
	}
	for i := range p.Dues {
		score[ObjectiveLevel] += p.Cost(&p.Dues[i], p.End(s, p.Dues[i].Op))
	}
	if p.Rescheduling {
		for i := range p.Ops {
			if p.Ops[i].Moved(s.Choice[i], s.Start[i]) {
				score[MovedLevel]++
			}
		}
	}
	return score
}

// FromSchedule converts a schedule that fits the shop. Its times need not be valid.
func (p *Problem) FromSchedule(schedule jobshop.Schedule) *Solution {
	solution := p.NewSolution()
	for i := range p.Ops {
		op := &p.Ops[i]
		choice, start := op.Choices[0], op.Release
		if op.Source.Operation != None {
			at := schedule[op.Source.Job][op.Source.Operation]
			for c := range op.Choices {
				if p.Shop.At(op.Source).Place(c, at.Start) == at {
					choice = op.Choices[c]
				}
			}
			start = int32(min(max(at.Start, 0), jobshop.MaxHorizon))
		}
		solution.Place(i, choice, start, start+choice.Duration)
	}
	return solution
}

// ToSchedule converts a solution.
func (p *Problem) ToSchedule(solution *Solution) jobshop.Schedule {
	schedule := p.Shop.NewSchedule()
	for i := range p.Ops {
		if at := p.Ops[i].Source; at.Operation != None {
			choice := slices.Index(p.Ops[i].Choices, solution.Choice[i])
			schedule[at.Job][at.Operation] = p.Shop.At(at).Place(choice, int(solution.Start[i]))
		}
	}
	if p.Plain {
		p.placeLeftOut(schedule)
	}
	return schedule
}

// placeLeftOut puts each operation that takes no time as early as its job allows.
func (p *Problem) placeLeftOut(schedule jobshop.Schedule) {
	for j, job := range p.Shop.Jobs {
		free := 0
		for k := range job.Operations {
			operation := &job.Operations[k]
			if shortest := operation.Shortest(); shortest.Duration == 0 {
				schedule[j][k] = jobshop.Placement{Machine: shortest.Machine, Start: max(free, operation.Release)}
			}
			choice, _ := operation.Chosen(schedule[j][k])
			free = schedule[j][k].Start + choice.Duration
		}
	}
}
