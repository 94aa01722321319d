package jobshop

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on a shop. MaxHorizon lets an engine add two times in 32 bits, and MaxWeight lets it add costs in 64.
const (
	MaxOperations = 1_000_000
	MaxChoices    = 5_000_000 // over all operations
	MaxMachines   = 100_000
	MaxResources  = 100_000
	MaxFamilies   = 5_000
	MaxHorizon    = 1_000_000_000 // the latest release or fixed start, plus every operation's longest duration, wait and set-up
	MaxWeight     = 1_000_000_000 // of all jobs together
)

// Validate says why a shop is malformed or past a limit. Every shop that [Read] returns has passed it.
func (s *Shop) Validate() error {
	for _, check := range []func() error{s.validateSizes, s.validateSetups, s.validateResources, s.validateJobs, s.validateHorizon} {
		if err := check(); err != nil {
			return err
		}
	}
	_, err := s.JobOrder()
	return err
}

func (s *Shop) validateSizes() error {
	switch count := s.OperationCount(); {
	case count == 0:
		return errors.New("the shop has no operations")
	case count > MaxOperations:
		return fmt.Errorf("the shop has %d operations, and the limit is %d", count, MaxOperations)
	case len(s.Machines) > MaxMachines:
		return fmt.Errorf("the shop has %d machines, and the limit is %d", len(s.Machines), MaxMachines)
	case len(s.Resources) > MaxResources:
		return fmt.Errorf("the shop has %d operators and pools, and the limit is %d", len(s.Resources), MaxResources)
	case s.Calendars != nil && len(s.Calendars) != len(s.Machines):
		return fmt.Errorf("the shop has %d calendars for %d machines", len(s.Calendars), len(s.Machines))
	case s.Objective < 0 || int(s.Objective) >= len(Objectives):
		return fmt.Errorf("there is no objective %d", int(s.Objective))
	}
	return nil
}

func checkTime(what string, time, least int) error {
	if time < least || time > MaxHorizon {
		return fmt.Errorf("the %s %d is not between %d and %d", what, time, least, MaxHorizon)
	}
	return nil
}

func (s *Shop) validateSetups() error {
	listed, families := map[changeover]bool{}, map[string]bool{}
	for _, setup := range s.Setups {
		key := changeover{setup.Machine, setup.From, setup.To}
		switch {
		case setup.Machine < AnyMachine || setup.Machine >= len(s.Machines):
			return fmt.Errorf("a set-up is on no machine: there is none with index %d", setup.Machine)
		case listed[key]:
			return fmt.Errorf("the set-up from %q to %q is listed twice", setup.From, setup.To)
		}
		if err := checkTime("set-up time", setup.Duration, 0); err != nil {
			return err
		}
		listed[key], families[setup.From], families[setup.To] = true, true, true
	}
	if len(families) > MaxFamilies {
		return fmt.Errorf("the set-ups name %d families, and the limit is %d", len(families), MaxFamilies)
	}
	return nil
}

func (s *Shop) validateResources() error {
	for m, closed := range s.Calendars {
		if err := closed.validate(); err != nil {
			return fmt.Errorf("machine %q: %w", s.Machines[m], err)
		}
	}
	for _, resource := range s.Resources {
		if resource.Count < 1 {
			return fmt.Errorf("%q has a count of %d", resource.Name, resource.Count)
		}
		if err := resource.Closed.validate(); err != nil {
			return fmt.Errorf("%q: %w", resource.Name, err)
		}
	}
	return nil
}

func (c Calendar) validate() error {
	last := -1
	for _, closed := range c {
		if closed.From <= last || closed.Until <= closed.From || closed.Until > MaxHorizon {
			return fmt.Errorf("the closed time from %d to %d is empty, out of order or not between 0 and %d", closed.From, closed.Until, MaxHorizon)
		}
		last = closed.Until
	}
	return nil
}

func (s *Shop) validateJobs() error {
	choices, weight := 0, 0
	for j, job := range s.Jobs {
		if err := job.validate(); err != nil {
			return fmt.Errorf("job %q: %w", job.Name, err)
		}
		if job.Due != nil {
			weight += job.Due.Weight
		}
		for k := range job.Operations {
			if err := s.validateOperation(&job.Operations[k]); err != nil {
				return fmt.Errorf("%s: %w", s.Describe(Index{j, k}), err)
			}
			choices += len(job.Operations[k].Choices)
		}
	}
	if choices > MaxChoices {
		return fmt.Errorf("the shop has %d choices of machine, and the limit is %d", choices, MaxChoices)
	}
	if weight > MaxWeight {
		return fmt.Errorf("the weights add up to %d, and the limit is %d: use fewer digits", weight, MaxWeight)
	}
	return nil
}

func (job *Job) validate() error {
	if len(job.Operations) == 0 && (job.Due != nil || job.Deadline != nil) {
		return errors.New("it is due, but has no operations")
	}
	if job.Deadline != nil {
		if err := checkTime("deadline", *job.Deadline, -MaxHorizon); err != nil {
			return err
		}
	}
	if job.Due == nil {
		return nil
	}
	if job.Due.Weight < 0 || job.Due.Weight > MaxWeight {
		return fmt.Errorf("the weight %d is not between 0 and %d", job.Due.Weight, MaxWeight)
	}
	return checkTime("due time", job.Due.Time, -MaxHorizon)
}

func (s *Shop) validateOperation(operation *Operation) error {
	if len(operation.Choices) == 0 {
		return errors.New("no machine can run it")
	}
	err := errors.Join(checkTime("release time", operation.Release, 0), checkTime("wait", operation.Wait, 0))
	if operation.Fixed != nil {
		err = errors.Join(err, checkTime("fixed start", *operation.Fixed, 0))
	}
	if err != nil {
		return err
	}
	for _, j := range operation.After {
		if j < 0 || j >= len(s.Jobs) {
			return fmt.Errorf("there is no job with index %d", j)
		}
	}
	for _, choice := range operation.Choices {
		if err := s.validateChoice(choice); err != nil {
			return err
		}
	}
	if len(operation.Choices) == 1 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(operation.Choices), compareChoices)
	for c := 1; c < len(sorted); c++ {
		if compareChoices(sorted[c-1], sorted[c]) == 0 {
			return fmt.Errorf("machine %q is listed twice", s.Machines[sorted[c].Machine])
		}
	}
	return nil
}

func compareChoices(a, b Choice) int {
	if a.Machine != b.Machine {
		return a.Machine - b.Machine
	}
	return slices.Compare(a.Needs, b.Needs)
}

func (s *Shop) validateChoice(choice Choice) error {
	if choice.Machine < 0 || choice.Machine >= len(s.Machines) {
		return fmt.Errorf("there is no machine with index %d", choice.Machine)
	}
	for i, r := range choice.Needs {
		if r < 0 || r >= len(s.Resources) {
			return fmt.Errorf("there is no resource with index %d", r)
		}
		if slices.Contains(choice.Needs[:i], r) {
			return fmt.Errorf("it needs %q twice", s.Resources[r].Name)
		}
	}
	return checkTime("duration", choice.Duration, 0)
}

func (s *Shop) validateHorizon() error {
	longestSetup := map[string]int{} // into each family
	for _, setup := range s.Setups {
		longestSetup[setup.To] = max(longestSetup[setup.To], setup.Duration)
	}
	work, release := 0, 0
	for _, job := range s.Jobs {
		for k := range job.Operations {
			operation := &job.Operations[k]
			longest := 0
			for _, choice := range operation.Choices {
				longest = max(longest, choice.Duration)
			}
			work += longest + operation.Wait + longestSetup[operation.Family]
			release = max(release, operation.Release)
			if operation.Fixed != nil {
				release = max(release, *operation.Fixed)
			}
			if operation.Previous != nil {
				release = max(release, operation.Previous.Start)
			}
		}
	}
	if work+release > MaxHorizon {
		return fmt.Errorf("the durations and the latest release time add up to %d, and the limit is %d: use a coarser unit of time", work+release, MaxHorizon)
	}
	return nil
}

// JobOrder returns the jobs' indexes with each job after all that it waits for, and otherwise in their own order.
// It fails if some wait for each other in a circle.
func (s *Shop) JobOrder() ([]int, error) {
	const unseen, open, listed = 0, 1, 2
	state := make([]uint8, len(s.Jobs))
	order := make([]int, 0, len(s.Jobs))
	var path []int
	var visit func(j int) error
	visit = func(j int) error {
		switch state[j] {
		case listed:
			return nil
		case open:
			return s.circleError(append(path[slices.Index(path, j):], j))
		}
		state[j], path = open, append(path, j)
		for k := range s.Jobs[j].Operations {
			for _, before := range s.Jobs[j].Operations[k].After {
				if err := visit(before); err != nil {
					return err
				}
			}
		}
		state[j], path, order = listed, path[:len(path)-1], append(order, j)
		return nil
	}
	for j := range s.Jobs {
		if err := visit(j); err != nil {
			return nil, err
		}
	}
	return order, nil
}

func (s *Shop) circleError(jobs []int) error {
	names := make([]string, len(jobs))
	for i, j := range jobs {
		names[i] = s.Jobs[j].Name
	}
	return fmt.Errorf("jobs wait for each other in a circle: %.500s", strings.Join(names, " after "))
}
