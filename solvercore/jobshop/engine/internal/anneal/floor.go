package anneal

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// task is an operation with its present choice, laid out for the inner loop.
type task struct {
	previous, lag int32 // its first link, or the sentinel
	release       int32
	unit          int32 // its machine's index among the units
	duration      int32
	simple        bool // these fields are all that decide its times, and it can break no rule
	held          bool // it waits for its previous start

	mode        *flat.Mode
	setups      *flat.Setups
	otherLinks  []flat.Link
	family      int32
	latestStart int32
	deadline    int32
}

// slot is where an operation is in a schedule.
type slot struct {
	start, end int32
	follows    int32 // the operation before it on its machine
	relieves   int32 // the one whose resource it had to wait for longest
}

// floor places operations one at a time, each after all that are already on its machine and on the units that it takes.
// A unit is a machine, or one member of a pool. Any schedule whose operations are placed in the order of their
// starts comes out no later, so the orders cover every schedule worth having.
type floor struct {
	problem *flat.Problem
	none    int32  // the sentinel, an operation that ends at 0 and needs no set-up
	tasks   []task // and the sentinel
	slots   []slot // likewise
	choices []flat.Choice

	last      []int32 // by unit: the last operation placed on it
	firstUnit []int32 // by resource, and one more
	overrun   int64   // by how much the placed operations miss their deadlines and fixed starts
}

func newFloor(problem *flat.Problem) *floor {
	n := len(problem.Ops)
	f := &floor{problem: problem, none: int32(n), tasks: make([]task, n+1), slots: make([]slot, n+1), choices: make([]flat.Choice, n)}
	units := int32(problem.Machines)
	for _, count := range problem.Counts {
		f.firstUnit = append(f.firstUnit, units)
		units += count
	}
	f.firstUnit = append(f.firstUnit, units)
	f.last = slices.Repeat([]int32{f.none}, int(units))
	for i := range problem.Ops {
		op, t := &problem.Ops[i], &f.tasks[i]
		*t = task{previous: f.none, family: op.Family, latestStart: jobshop.MaxHorizon, deadline: op.Deadline}
		if len(op.Before) > 0 {
			t.previous, t.lag, t.otherLinks = op.Before[0].Op, op.Before[0].Lag, op.Before[1:]
		}
		if op.Fixed != flat.None {
			t.latestStart = op.Fixed
		}
		f.assign(int32(i), op.Choices[0], false)
	}
	return f
}

// assign sets an operation's choice, and whether it waits for its previous start if it is on its previous machine.
func (f *floor) assign(i int32, c flat.Choice, held bool) {
	op, t := &f.problem.Ops[i], &f.tasks[i]
	f.choices[i] = c
	t.unit, t.duration, t.mode = c.Machine, c.Duration, &f.problem.Modes[c.Mode]
	t.release, t.held, t.setups = op.Release, held, nil
	if held && c.Machine == op.PreviousMachine {
		if start, _ := f.problem.Fit(c, op.PreviousStart); start == op.PreviousStart {
			t.release = max(t.release, start)
		}
	}
	if f.problem.Setups != nil {
		t.setups = f.problem.Setups[c.Machine]
	}
	limited := op.Fixed != flat.None || op.Deadline < jobshop.MaxHorizon || f.problem.Calendars != nil && len(op.After) == 0
	t.simple = c.Mode == 0 && c.Duration > 0 && t.setups == nil && len(t.otherLinks) == 0 && !limited
}

func (f *floor) clear() {
	for u := range f.last {
		f.last[u] = f.none
	}
	f.overrun = 0
}

// ready returns when an operation's release and its placed predecessors let it start.
func (f *floor) ready(t *task) int32 {
	time := max(f.slots[t.previous].end+t.lag, t.release)
	for _, link := range t.otherLinks {
		time = max(time, f.slots[link.Op].end+link.Lag)
	}
	return time
}

// setup returns the gap that an operation needs after another on its machine.
func (f *floor) setup(before int32, t *task) int32 {
	if t.setups == nil {
		return 0
	}
	return t.setups.Between(f.tasks[before].family, t.family)
}

func (f *floor) units(resource int32) []int32 {
	return f.last[f.firstUnit[resource]:f.firstUnit[resource+1]]
}

// earliest returns the slot that an operation would get if it were placed now.
func (f *floor) earliest(t *task) slot {
	time := f.ready(t)
	s := slot{follows: f.none, relieves: f.none}
	if t.duration > 0 {
		s.follows = f.last[t.unit]
		time = max(time, f.slots[s.follows].end+f.setup(s.follows, t))
	}
	for _, r := range t.mode.Needs {
		if holder := f.last[f.firstUnit[r]]; f.slots[holder].end >= time {
			time, s.relieves = f.slots[holder].end, holder
		}
	}
	if t.mode.Calendar == nil {
		s.start, s.end = time, time+t.duration
	} else {
		s.start, s.end = t.mode.Calendar.Fit(time, t.duration, t.mode.NoPause)
	}
	return s
}

// place puts an operation in its earliest slot.
func (f *floor) place(i int32) {
	t := &f.tasks[i]
	s := f.earliest(t)
	f.slots[i] = s
	f.overrun += int64(max(0, s.start-t.latestStart)) + int64(max(0, s.end-t.deadline))
	if t.duration > 0 {
		f.last[t.unit] = i
	}
	// A pool's units are kept in the order in which they come free. The operation takes the last that is free by its
	// start, which leaves the earlier ones to operations that are placed later but can start sooner.
	for _, r := range t.mode.Needs {
		units, at := f.units(r), 0
		for at+1 < len(units) && f.slots[units[at+1]].end <= s.start {
			at++
		}
		for ; at+1 < len(units) && f.slots[units[at+1]].end < s.end; at++ {
			units[at] = units[at+1]
		}
		units[at] = i
	}
}

// placeAll is place for each of some operations, but quicker.
func (f *floor) placeAll(ops []int32) {
	tasks, slots, last := f.tasks, f.slots, f.last
	for _, i := range ops {
		t := &tasks[i]
		if !t.simple {
			f.place(i)
			continue
		}
		follows := last[t.unit]
		start := max(slots[t.previous].end+t.lag, t.release, slots[follows].end)
		slots[i], last[t.unit] = slot{start, start + t.duration, follows, f.none}, i
	}
}
