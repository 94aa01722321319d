package jobshop

import (
	"cmp"
	"slices"
	"sort"
)

// Interval runs from one time up to, but not including, another.
type Interval struct{ From, Until int }

// Calendar lists the times at which a machine or a resource is closed. They are in order, and none touches the next.
//
// Work starts in open time. It pauses over closed time, and keeps its machine and its resources meanwhile.
type Calendar []Interval

// NewCalendar makes a calendar of intervals in any order, which may overlap or be empty.
func NewCalendar(closed ...Interval) Calendar {
	var c Calendar
	for _, next := range slices.SortedFunc(slices.Values(closed), func(a, b Interval) int { return cmp.Compare(a.From, b.From) }) {
		switch last := len(c) - 1; {
		case next.Until <= next.From:
		case last >= 0 && next.From <= c[last].Until:
			c[last].Until = max(c[last].Until, next.Until)
		default:
			c = append(c, next)
		}
	}
	return c
}

// after returns the intervals that end after a time.
func (c Calendar) after(time int) Calendar {
	return c[sort.Search(len(c), func(i int) bool { return c[i].Until > time }):]
}

// hours are the calendars that must all be open for a choice to be worked on.
type hours []Calendar

func (s *Shop) hoursOf(choice Choice) hours {
	var h hours
	if s.Calendars != nil && len(s.Calendars[choice.Machine]) > 0 {
		h = append(h, s.Calendars[choice.Machine])
	}
	for _, r := range choice.Needs {
		if closed := s.Resources[r].Closed; len(closed) > 0 {
			h = append(h, closed)
		}
	}
	return h
}

// window returns the first stretch of open time from a time on.
func (h hours) window(time int) Interval {
	const never = 2*MaxHorizon + 1
	open := Interval{time, never}
	for i := 0; i < len(h); i++ {
		switch next := h[i].after(open.From); {
		case len(next) == 0:
		case next[0].From <= open.From:
			open, i = Interval{next[0].Until, never}, -1 // all must be asked again
		default:
			open.Until = min(open.Until, next[0].From)
		}
	}
	return open
}

// end returns when work that is taken up at a time is done.
func (h hours) end(time, work int) int {
	for work > 0 {
		open := h.window(time)
		done := min(work, open.Until-open.From)
		time, work = open.From+done, work-done
	}
	return time
}

// earliestStart returns the first time from a given one at which work may start.
func (h hours) earliestStart(time, work int, noPause bool) int {
	if work == 0 {
		return time
	}
	open := h.window(time)
	for noPause && open.Until-open.From < work {
		open = h.window(open.Until)
	}
	return open.From
}

// Worked returns when an operation of some length works on a choice, from a start in open time. There is an interval
// for each stretch between pauses.
func (s *Shop) Worked(choice Choice, start, work int) []Interval {
	var stretches []Interval
	for h := s.hoursOf(choice); work > 0; {
		open := h.window(start)
		open.Until = min(open.Until, open.From+work)
		stretches = append(stretches, open)
		start, work = open.Until, work-(open.Until-open.From)
	}
	return stretches
}

// CanRun reports whether the calendars leave any time for an operation on one of its choices.
func (s *Shop) CanRun(operation *Operation) bool {
	return slices.ContainsFunc(operation.Choices, func(c Choice) bool {
		h := s.hoursOf(c)
		return h.end(h.earliestStart(operation.Release, c.Duration, operation.NoPause), c.Duration) <= MaxHorizon
	})
}
