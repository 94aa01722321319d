package plan

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// freeze fixes the operations that the previous schedule started before now, and releases all others no earlier.
//
// The plan may have changed so that one cannot have started: a step before it is new or takes longer, say. That one is
// planned again, with a note.
func (p *Plan) freeze(f *findings) {
	shop := p.Shop
	var begun []jobshop.Index
	startOf := func(at jobshop.Index) int {
		if operation := shop.At(at); operation.Fixed == nil {
			return operation.Previous.Start
		}
		return *shop.At(at).Fixed
	}
	order, _ := shop.JobOrder() // the shop is valid
	for _, j := range order {
		for k := range shop.Jobs[j].Operations {
			at := jobshop.Index{Job: j, Operation: k}
			if operation := shop.At(at); (operation.Fixed != nil || operation.Previous != nil) && startOf(at) < *p.now {
				begun = append(begun, at)
			}
		}
	}
	slices.SortStableFunc(begun, func(a, b jobshop.Index) int { return cmp.Compare(startOf(a), startOf(b)) })
	h := &history{shop: shop, ends: map[jobshop.Index]int{}, last: map[int]jobshop.Index{}, held: map[int][]int{}}
	var doubtful []string
	for _, at := range begun {
		if !h.add(at, startOf(at)) {
			doubtful = append(doubtful, shop.Jobs[at.Job].Name)
		}
	}
	if len(doubtful) > 0 {
		f.notef("%s cannot have started as scheduled, as the plan now stands, and are planned again, in jobs %s",
			counted(len(doubtful), "operation"), quoted(slices.Compact(slices.Sorted(slices.Values(doubtful)))))
	}
	for _, job := range shop.Jobs {
		for k := range job.Operations {
			if operation := &job.Operations[k]; operation.Fixed == nil {
				operation.Release = max(operation.Release, *p.now)
			}
		}
	}
}

// history is the operations that have begun.
type history struct {
	shop *jobshop.Shop
	ends map[jobshop.Index]int
	last map[int]jobshop.Index // by machine
	held map[int][]int         // by resource: the ends of its users
}

// add takes an operation that began at a time, if it can have. One that the table itself fixes is taken regardless.
func (h *history) add(at jobshop.Index, start int) bool {
	operation := h.shop.At(at)
	choice, known := operation.Choices[0], len(operation.Choices) == 1
	if previous := operation.Previous; previous != nil && previous.Start == start {
		choice, known = operation.Chosen(*previous)
	}
	if !known { // where it runs is open, so it has no place here
		return operation.Fixed != nil
	}
	end, worked := start, h.shop.Worked(choice, start, choice.Duration)
	if len(worked) > 0 {
		end = worked[len(worked)-1].Until
	}
	if operation.Fixed == nil {
		open := len(worked) == 0 || worked[0].From == start && (len(worked) == 1 || !operation.NoPause)
		if !open || !h.ready(at, start) || choice.Duration > 0 && !h.free(choice, start) {
			return false
		}
		operation.Fixed, operation.Release, operation.Previous = &start, 0, nil
	}
	operation.Choices, h.ends[at] = []jobshop.Choice{choice}, end
	if choice.Duration == 0 {
		return true
	}
	// Set-ups between past operations are over, and the table may no longer have all that ran between them.
	if before, ok := h.last[choice.Machine]; ok {
		h.shop.At(before).Family = ""
	}
	h.last[choice.Machine] = at
	for _, r := range choice.Needs {
		h.held[r] = append(h.held[r], end)
	}
	return true
}

// ready reports whether all that an operation waits for had ended by a time.
func (h *history) ready(at jobshop.Index, time int) bool {
	operations, step := h.shop.Jobs[at.Job].Operations, at.Operation
	for step > 0 && operations[step].Parallel {
		step--
	}
	ended := func(job, operation, lag int) bool {
		end, ok := h.ends[jobshop.Index{Job: job, Operation: operation}]
		return ok && end+lag <= time
	}
	for k := step - 1; k >= 0; k-- {
		if !ended(at.Job, k, operations[k].Wait) {
			return false
		}
		if !operations[k].Parallel {
			break
		}
	}
	for _, j := range h.shop.At(at).After {
		for k := range h.shop.Jobs[j].Operations {
			if !ended(j, k, 0) {
				return false
			}
		}
	}
	return true
}

// free reports whether a choice's machine and resources were free at a time, which is no earlier than any before.
func (h *history) free(choice jobshop.Choice, time int) bool {
	if before, ok := h.last[choice.Machine]; ok && h.ends[before] > time {
		return false
	}
	for _, r := range choice.Needs {
		h.held[r] = slices.DeleteFunc(h.held[r], func(end int) bool { return end <= time })
		if len(h.held[r]) >= h.shop.Resources[r].Count {
			return false
		}
	}
	return true
}
