package jobshop

import (
	"cmp"
	"fmt"
	"slices"
)

// This file defines the rules. It works in integers from the shop alone, and the engine's searches share no code
// with it, so it vouches for any engine's answer.

// Score is what a valid schedule is judged by, in falling order of importance.
type Score struct{ Objective, Moved, Makespan int }

// Compare orders scores from the better to the worse.
func (a Score) Compare(b Score) int {
	return cmp.Or(cmp.Compare(a.Objective, b.Objective), cmp.Compare(a.Moved, b.Moved), cmp.Compare(a.Makespan, b.Makespan))
}

// Booking is an operation with its place in a schedule.
type Booking struct {
	Index
	Choice
	Start, End int
	// Follows is the operation just before it on its machine, if any, and Setup is the gap that the two need.
	Follows *Booking
	Setup   int
}

// Evaluation is a valid schedule with all that follows from it.
type Evaluation struct {
	Score
	Bookings [][]Booking // indexed like the schedule
	JobEnds  []int

	shop *Shop
}

// Check returns a schedule's objective, or the first rule that it breaks.
func (s *Shop) Check(schedule Schedule) (int, error) {
	e, err := s.Evaluate(schedule)
	if err != nil {
		return 0, err
	}
	return e.Objective, nil
}

// Evaluate scores a schedule, or returns the first rule that it breaks.
func (s *Shop) Evaluate(schedule Schedule) (*Evaluation, error) {
	if err := s.Fits(schedule); err != nil {
		return nil, err
	}
	e := &Evaluation{shop: s, Bookings: make([][]Booking, len(s.Jobs)), JobEnds: make([]int, len(s.Jobs))}
	if err := e.book(schedule); err != nil {
		return nil, err
	}
	for _, rule := range []func() error{e.checkJobs, e.checkMachines, e.checkResources} {
		if err := rule(); err != nil {
			return nil, err
		}
	}
	e.score()
	return e, nil
}

func (e *Evaluation) errorf(b *Booking, format string, args ...any) error {
	return fmt.Errorf("%s %s", e.shop.Describe(b.Index), fmt.Sprintf(format, args...))
}

// book works out each operation's end, and checks the rules that concern it alone.
func (e *Evaluation) book(schedule Schedule) error {
	all := make([]Booking, e.shop.OperationCount())
	for j, placements := range schedule {
		e.Bookings[j], all = all[:len(placements)], all[len(placements):]
		for k, at := range placements {
			b := &e.Bookings[j][k]
			b.Index, b.Start = Index{j, k}, at.Start
			operation := e.shop.At(b.Index)
			b.Choice, _ = operation.Chosen(at)
			hours := e.shop.hoursOf(b.Choice)
			switch {
			case b.Start < operation.Release:
				return e.errorf(b, "starts at %d, before its release at %d", b.Start, operation.Release)
			case b.Start > MaxHorizon:
				return e.errorf(b, "starts at %d, past the limit of %d", b.Start, MaxHorizon)
			case operation.Fixed != nil && b.Start != *operation.Fixed:
				return e.errorf(b, "starts at %d, but is fixed at %d", b.Start, *operation.Fixed)
			case hours.earliestStart(b.Start, b.Duration, false) != b.Start:
				return e.errorf(b, "starts at %d, in closed time", b.Start)
			}
			b.End = hours.end(b.Start, b.Duration)
			if operation.NoPause && b.End != b.Start+b.Duration {
				return e.errorf(b, "runs into closed time, and may not pause")
			}
			if b.End > MaxHorizon {
				return e.errorf(b, "ends at %d, past the limit of %d", b.End, MaxHorizon)
			}
			e.JobEnds[j] = max(e.JobEnds[j], b.End)
		}
	}
	return nil
}

// checkJobs checks the order of steps, waits, assemblies and deadlines.
func (e *Evaluation) checkJobs() error {
	for j, job := range e.shop.Jobs {
		ready, nextReady := 0, 0 // for this step, and for the next
		for k := range job.Operations {
			operation, b := &job.Operations[k], &e.Bookings[j][k]
			if !operation.Parallel {
				ready = nextReady
			}
			if b.Start < ready {
				return e.errorf(b, "starts at %d, before the step before it and its wait have ended at %d", b.Start, ready)
			}
			nextReady = max(nextReady, b.End+operation.Wait)
			for _, before := range operation.After {
				if b.Start < e.JobEnds[before] {
					return e.errorf(b, "starts at %d, before job %q has ended", b.Start, e.shop.Jobs[before].Name)
				}
			}
		}
		if job.Deadline != nil && e.JobEnds[j] > *job.Deadline {
			return fmt.Errorf("job %q ends at %d, after its deadline at %d", job.Name, e.JobEnds[j], *job.Deadline)
		}
	}
	return nil
}

// users lists, for each of some machines or resources, the bookings that hold it, in the order of their starts.
func (e *Evaluation) users(count int, held func(*Booking) []int) [][]*Booking {
	lists := make([][]*Booking, count)
	for j := range e.Bookings {
		for k := range e.Bookings[j] {
			b := &e.Bookings[j][k]
			if b.Duration == 0 {
				continue
			}
			for _, i := range held(b) {
				lists[i] = append(lists[i], b)
			}
		}
	}
	for _, list := range lists {
		slices.SortFunc(list, func(a, b *Booking) int { return cmp.Compare(a.Start, b.Start) })
	}
	return lists
}

func (e *Evaluation) resourceUsers() [][]*Booking {
	return e.users(len(e.shop.Resources), func(b *Booking) []int { return b.Needs })
}

// changeover is the key of a set-up.
type changeover struct {
	machine  int
	from, to string
}

// checkMachines checks that a machine runs one operation at a time, with a set-up between neighbours.
func (e *Evaluation) checkMachines() error {
	setups := make(map[changeover]int, len(e.shop.Setups))
	for _, setup := range e.shop.Setups {
		setups[changeover{setup.Machine, setup.From, setup.To}] = setup.Duration
	}
	for m, list := range e.users(len(e.shop.Machines), func(b *Booking) []int { return []int{b.Machine} }) {
		for i := 1; i < len(list); i++ {
			a, b := list[i-1], list[i]
			if b.Start < a.End {
				return e.errorf(a, "and %s overlap on machine %q at time %d", e.shop.Describe(b.Index), e.shop.Machines[m], b.Start)
			}
			from, to := e.shop.At(a.Index).Family, e.shop.At(b.Index).Family
			setup, own := setups[changeover{m, from, to}]
			if !own {
				setup = setups[changeover{AnyMachine, from, to}]
			}
			if b.Start < a.End+setup {
				return e.errorf(b, "starts at %d, before the set-up of %d after %s has passed", b.Start, setup, e.shop.Describe(a.Index))
			}
			b.Follows, b.Setup = a, setup
		}
	}
	return nil
}

// checkResources checks that no more operations hold a resource at once than its count.
func (e *Evaluation) checkResources() error {
	for r, list := range e.resourceUsers() {
		resource := &e.shop.Resources[r]
		ends := make([]int, len(list))
		for i, b := range list {
			ends[i] = b.End
		}
		slices.Sort(ends)
		// When one starts, all but count - 1 of those before it must have ended.
		for i := resource.Count; i < len(list); i++ {
			if b := list[i]; ends[i-resource.Count] > b.Start {
				return e.errorf(b, "starts at %d, when %q is fully in use", b.Start, resource.Name)
			}
		}
	}
	return nil
}

func (e *Evaluation) score() {
	for j, job := range e.shop.Jobs {
		e.Makespan = max(e.Makespan, e.JobEnds[j])
		switch late := e.Lateness(j); {
		case late > 0 && e.shop.Objective == Tardiness:
			e.Objective += job.Due.Weight * late
		case late > 0 && e.shop.Objective == LateJobs:
			e.Objective += job.Due.Weight
		}
		for k := range job.Operations {
			if e.HasMoved(Index{j, k}) {
				e.Moved++
			}
		}
	}
	if e.shop.Objective == Makespan {
		e.Objective = e.Makespan
	}
}

// Lateness returns by how much a job ends after it is due, or 0.
func (e *Evaluation) Lateness(job int) int {
	if due := e.shop.Jobs[job].Due; due != nil {
		return max(0, e.JobEnds[job]-due.Time)
	}
	return 0
}

// HasMoved reports whether an operation has another machine or start than [Operation.Previous].
func (e *Evaluation) HasMoved(i Index) bool {
	previous, b := e.shop.At(i).Previous, &e.Bookings[i.Job][i.Operation]
	return previous != nil && (previous.Machine != b.Machine || previous.Start != b.Start)
}
