package shoptest

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// Enumerate returns the best score of a tiny shop with small times, and whether it has a schedule at all.
// It tries every order of the operations and every choice, and steps through time a unit at a time to start each as
// soon as it can after the one before. An operation with a previous start is also tried there.
func Enumerate(shop *jobshop.Shop) (best jobshop.Score, feasible bool) {
	e := &enumeration{shop: shop, schedule: shop.NewSchedule()}
	e.extend(0)
	return e.best, e.feasible
}

type enumeration struct {
	shop     *jobshop.Shop
	schedule jobshop.Schedule
	placed   []placed
	best     jobshop.Score
	feasible bool
}

type placed struct {
	jobshop.Index
	jobshop.Choice
	end int
}

func (e *enumeration) extend(lastStart int) {
	if len(e.placed) == e.shop.OperationCount() {
		if result, err := e.shop.Evaluate(e.schedule); err == nil && (!e.feasible || result.Compare(e.best) < 0) {
			e.best, e.feasible = result.Score, true
		}
		return
	}
	for j, job := range e.shop.Jobs {
		for k := range job.Operations {
			at, operation := jobshop.Index{Job: j, Operation: k}, &job.Operations[k]
			ready, ok := e.ready(at)
			if !ok {
				continue
			}
			for c := range operation.Choices {
				start := e.try(at, c, max(ready, lastStart))
				if previous := operation.Previous; previous != nil && previous.Start > start && previous.Machine == operation.Choices[c].Machine {
					e.try(at, c, previous.Start)
				}
			}
		}
	}
}

func (e *enumeration) endOf(at jobshop.Index) (int, bool) {
	for _, p := range e.placed {
		if p.Index == at {
			return p.end, true
		}
	}
	return 0, false
}

// ready returns when an operation's predecessors let it start, if they are all placed and it is not.
func (e *enumeration) ready(at jobshop.Index) (time int, ok bool) {
	if _, done := e.endOf(at); done {
		return 0, false
	}
	operation := e.shop.At(at)
	time, ok = operation.Release, true
	if operation.Fixed != nil {
		time = max(time, *operation.Fixed)
	}
	await := func(other jobshop.Index, lag int) {
		end, done := e.endOf(other)
		time, ok = max(time, end+lag), ok && done
	}
	operations, stepStart := e.shop.Jobs[at.Job].Operations, at.Operation
	for stepStart > 0 && operations[stepStart].Parallel {
		stepStart--
	}
	for k := range stepStart {
		await(jobshop.Index{Job: at.Job, Operation: k}, operations[k].Wait)
	}
	for _, j := range operation.After {
		for k := range e.shop.Jobs[j].Operations {
			await(jobshop.Index{Job: j, Operation: k}, 0)
		}
	}
	return time, ok
}

// try places an operation as soon as it can from a time on, goes on from there, and returns the start.
func (e *enumeration) try(at jobshop.Index, c, start int) int {
	operation := e.shop.At(at)
	choice := operation.Choices[c]
	end := e.finish(operation, choice, start)
	for end < 0 {
		start++
		end = e.finish(operation, choice, start)
	}
	deadline := e.shop.Jobs[at.Job].Deadline
	if (operation.Fixed == nil || *operation.Fixed == start) && (deadline == nil || end <= *deadline) {
		e.schedule[at.Job][at.Operation] = operation.Place(c, start)
		e.placed = append(e.placed, placed{at, choice, end})
		e.extend(start)
		e.placed = e.placed[:len(e.placed)-1]
	}
	return start
}

// finish returns when an operation that starts at a time would end, or -1 if it cannot start then.
func (e *enumeration) finish(operation *jobshop.Operation, choice jobshop.Choice, start int) int {
	if choice.Duration == 0 {
		return start
	}
	if start < e.machineFree(operation, choice.Machine) {
		return -1
	}
	for _, r := range choice.Needs {
		busy := 0
		for _, p := range e.placed {
			if p.Duration > 0 && p.end > start && slices.Contains(p.Needs, r) {
				busy++
			}
		}
		if busy >= e.shop.Resources[r].Count {
			return -1
		}
	}
	time := start
	for left := choice.Duration; left > 0; time++ {
		if e.open(choice, time) {
			left--
		} else if time == start || operation.NoPause {
			return -1
		}
	}
	return time
}

func (e *enumeration) machineFree(operation *jobshop.Operation, machine int) int {
	for _, p := range slices.Backward(e.placed) {
		if p.Machine != machine || p.Duration == 0 {
			continue
		}
		gap := 0
		for _, wanted := range []int{jobshop.AnyMachine, machine} {
			for _, setup := range e.shop.Setups {
				if setup.Machine == wanted && setup.From == e.shop.At(p.Index).Family && setup.To == operation.Family {
					gap = setup.Duration
				}
			}
		}
		return p.end + gap
	}
	return 0
}

func (e *enumeration) open(choice jobshop.Choice, time int) bool {
	covers := func(closed jobshop.Interval) bool { return closed.From <= time && time < closed.Until }
	if e.shop.Calendars != nil && slices.ContainsFunc(e.shop.Calendars[choice.Machine], covers) {
		return false
	}
	return !slices.ContainsFunc(choice.Needs, func(r int) bool { return slices.ContainsFunc(e.shop.Resources[r].Closed, covers) })
}
