// Package jobshop holds job shops and their schedules: the rules, the one check of a schedule, the layouts of the
// literature, and Manne's MILP model. Sub-package plan reads and writes a planner's tables, and engine solves.
//
// A job is a chain of operations. Each runs on one of its machines, and a machine runs one operation at a time.
// Every further rule is a field whose zero value turns it off, so a [Shop] is easy to build from code.
// [Shop.Evaluate] defines what the rules mean. Times are whole numbers in any one unit.
package jobshop

import (
	"fmt"
	"slices"
	"strconv"
)

// Shop is a job shop. A job may visit a machine many times, or never.
type Shop struct {
	Machines  []string // names, all different
	Jobs      []Job
	Objective Objective
	Setups    []Setup
	Calendars []Calendar // by machine, or nil if all are always open
	Resources []Resource
}

// Objective is what a schedule should minimise. Ties are broken by the number of operations moved from
// [Operation.Previous], and then by the makespan.
type Objective int

// The objectives.
const (
	Makespan  Objective = iota // the time at which the last operation ends
	Tardiness                  // the sum over late jobs of weight times lateness
	LateJobs                   // the sum of the late jobs' weights
)

// Objectives lists the names that users know, indexed by [Objective].
var Objectives = []string{"makespan", "tardiness", "late-jobs"}

func (o Objective) String() string { return Objectives[o] }

// Job is a chain of steps, each of which starts after the one before has ended. It ends with its last step.
type Job struct {
	Name       string // different for each job
	Operations []Operation
	Due        *Due
	Deadline   *int // the job must end by it
}

// Due is when a job should end, and what each unit of lateness costs.
type Due struct{ Time, Weight int }

// Operation is one step of a job. One of length zero needs no free machine, resource, open time or set-up.
type Operation struct {
	Step    int    // the user's number for it; it never falls along the job
	Name    string // may be empty
	Release int    // the earliest start
	Choices []Choice

	Family   string // its set-up family
	Wait     int    // the least time from its end to the start of the job's next step
	After    []int  // the jobs, as indexes into Shop.Jobs, that must end before it starts
	Parallel bool   // it shares a step with the operation before it, so neither waits for the other
	NoPause  bool   // it must fit between two closed times
	Fixed    *int   // its start
	// Previous is where an earlier schedule had it. It has moved if it gets another machine or start.
	Previous *Placement
}

// Choice is a way to run an operation.
type Choice struct {
	Machine  int // an index into Shop.Machines
	Duration int // of work, without pauses
	// Needs lists indexes into Shop.Resources. The operation holds one of each from its start to its end.
	Needs []int
}

// AnyMachine makes a [Setup] hold on every machine that has none of its own for the same two families.
const AnyMachine = -1

// Setup is the least gap on a machine between an operation of one family and its direct successor, of another or the
// same. It may pass before the successor's job arrives, and in closed time. A pair that is not listed needs none.
type Setup struct {
	Machine  int
	From, To string
	Duration int
}

// Resource is a person, or a pool of operators or tools.
type Resource struct {
	Name   string
	Count  int
	Closed Calendar
}

// Shortest returns the choice that takes least time, the first of them if several do.
func (o Operation) Shortest() Choice {
	best := o.Choices[0]
	for _, choice := range o.Choices[1:] {
		if choice.Duration < best.Duration {
			best = choice
		}
	}
	return best
}

// Chosen returns the choice that a placement stands for, and whether the operation has it.
func (o Operation) Chosen(at Placement) (Choice, bool) {
	skip := at.Variant
	for _, choice := range o.Choices {
		if choice.Machine != at.Machine {
			continue
		}
		if skip == 0 {
			return choice, true
		}
		skip--
	}
	return Choice{}, false
}

// Place returns the placement for the choice with a given index.
func (o Operation) Place(choice, start int) Placement {
	at := Placement{Machine: o.Choices[choice].Machine, Start: start}
	for _, earlier := range o.Choices[:choice] {
		if earlier.Machine == at.Machine {
			at.Variant++
		}
	}
	return at
}

// FromRoutes builds a classic shop, with jobs and machines named by their numbers from 0.
func FromRoutes(machines int, routes [][]Choice) *Shop {
	shop := &Shop{Machines: numberedNames(0, machines)}
	for j, route := range routes {
		job := Job{Name: strconv.Itoa(j), Operations: make([]Operation, len(route))}
		for k := range route {
			job.Operations[k] = Operation{Step: k + 1, Choices: route[k : k+1 : k+1]}
		}
		shop.Jobs = append(shop.Jobs, job)
	}
	return shop
}

func numberedNames(first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(first + i)
	}
	return names
}

// OperationCount returns the number of operations in all jobs.
func (s *Shop) OperationCount() int {
	count := 0
	for _, job := range s.Jobs {
		count += len(job.Operations)
	}
	return count
}

// Flexible reports whether any operation has a choice of machines.
func (s *Shop) Flexible() bool {
	for _, job := range s.Jobs {
		for _, operation := range job.Operations {
			if len(operation.Choices) > 1 {
				return true
			}
		}
	}
	return false
}

// Plain reports whether the shop has no rule but choices of machine and release times, and minimises the makespan.
// [Shop.Dispatch], [Shop.Compact] and Manne's model take only such shops.
func (s *Shop) Plain() bool {
	closes := func(c Calendar) bool { return len(c) > 0 }
	if s.Objective != Makespan || len(s.Setups) > 0 || slices.ContainsFunc(s.Calendars, closes) {
		return false
	}
	needs := func(c Choice) bool { return len(c.Needs) > 0 }
	for _, job := range s.Jobs {
		if job.Deadline != nil {
			return false
		}
		for i := range job.Operations {
			o := &job.Operations[i]
			if o.Wait > 0 || len(o.After) > 0 || o.Parallel || o.Fixed != nil || o.Previous != nil || slices.ContainsFunc(o.Choices, needs) {
				return false
			}
		}
	}
	return true
}

// Index names an operation by its place in [Shop.Jobs].
type Index struct{ Job, Operation int }

// At returns the operation at an index.
func (s *Shop) At(i Index) *Operation { return &s.Jobs[i.Job].Operations[i.Operation] }

// Describe names an operation in a message.
func (s *Shop) Describe(i Index) string {
	return fmt.Sprintf("job %q, step %d", s.Jobs[i.Job].Name, s.At(i).Step)
}
