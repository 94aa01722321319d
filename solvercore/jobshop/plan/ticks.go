package plan

import (
	"fmt"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// This file turns the times that were read into the shop's whole ticks. A tick is as long as all those times allow, so
// nothing is rounded unless the plan would otherwise have too many.

// forever is the end of closed time that has none.
const forever = 1 << 62

// Clock converts a shop's ticks to the planner's unit and dates.
type Clock struct {
	unit   unit
	tick   int
	dated  bool
	origin int            // tick 0
	zone   *time.Location // nil if the dates have none
}

// Unit names the unit of the plan's durations, or is empty.
func (c Clock) Unit() string { return c.unit.name }

// Length returns some ticks in the plan's unit.
func (c Clock) Length(ticks int) float64 {
	return float64(ticks) * float64(c.tick) / float64(c.unit.size)
}

// Date returns the moment of a tick, in a plan with dates.
func (c Clock) Date(ticks int) time.Time {
	at := time.UnixMicro(int64(c.origin + ticks*c.tick)).UTC()
	if c.zone != nil {
		at = at.In(c.zone)
	}
	return at
}

// up and down round a time that was read to ticks, and keep it within what a shop can hold.
func (c Clock) up(time int) int { return -c.down(2*c.origin - time) }

func (c Clock) down(time int) int {
	ticks := (time - c.origin) / c.tick
	if ticks*c.tick > time-c.origin {
		ticks--
	}
	return min(max(ticks, -jobshop.MaxHorizon), jobshop.MaxHorizon)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// The kinds of time in a shop, which differ in how they round.
const (
	aLength = iota
	aStart
	anEnd
)

// eachTime visits all the times of a shop but its calendars.
func eachTime(shop *jobshop.Shop, visit func(time *int, kind int)) {
	for i := range shop.Setups {
		visit(&shop.Setups[i].Duration, aLength)
	}
	for j := range shop.Jobs {
		job := &shop.Jobs[j]
		if job.Due != nil {
			visit(&job.Due.Time, anEnd)
		}
		if job.Deadline != nil {
			visit(job.Deadline, anEnd)
		}
		for k := range job.Operations {
			operation := &job.Operations[k]
			visit(&operation.Release, aStart)
			visit(&operation.Wait, aLength)
			if operation.Fixed != nil {
				visit(operation.Fixed, aStart)
			}
			if operation.Previous != nil {
				visit(&operation.Previous.Start, aStart)
			}
			for c := range operation.Choices {
				visit(&operation.Choices[c].Duration, aLength)
			}
		}
	}
}

// chooseTick sets the clock's tick for a shop, its closed time and the start of its plan. It reports whether that is exact.
func (c *Clock) chooseTick(shop *jobshop.Shop, closed [][]jobshop.Interval, start int) bool {
	exact := gcd(c.unit.size, start-c.origin)
	var work, latest, longestSetup float64
	eachTime(shop, func(time *int, kind int) {
		if kind == aLength {
			exact = gcd(*time, exact)
			return
		}
		exact = gcd(*time-c.origin, exact)
		latest = max(latest, float64(*time-c.origin), float64(c.origin-*time))
	})
	for _, list := range closed {
		for _, interval := range list {
			if interval.Until > c.origin && interval.Until < forever {
				exact = gcd(interval.Until-c.origin, exact)
			}
			exact = gcd(max(0, interval.From-c.origin), exact)
		}
	}
	for _, setup := range shop.Setups {
		longestSetup = max(longestSetup, float64(setup.Duration))
	}
	for _, job := range shop.Jobs {
		for k := range job.Operations {
			longest := 0
			for _, choice := range job.Operations[k].Choices {
				longest = max(longest, choice.Duration)
			}
			work += float64(longest+job.Operations[k].Wait) + longestSetup
		}
	}
	// Half the horizon is left for closed time and for rounding up.
	shortest := int(2 * (work + latest) / jobshop.MaxHorizon)
	if c.dated {
		shortest = max(shortest, second)
	}
	c.tick = exact
	// Dates are written in whole seconds, and must read back as they were.
	writable := !c.dated || exact%second == 0
	if exact >= shortest && writable || exact == c.unit.size && !c.dated {
		return true
	}
	for c.tick = 1; c.tick < shortest; {
		c.tick *= 10
	}
	if !c.dated {
		c.tick = min(c.tick, c.unit.size)
	}
	return false
}

// convert turns a shop's times into ticks. Rounding never makes a schedule look better than it is.
func (c Clock) convert(shop *jobshop.Shop) {
	eachTime(shop, func(time *int, kind int) {
		switch kind {
		case aLength:
			*time = (*time + c.tick - 1) / c.tick
		case aStart:
			*time = c.up(*time)
		default:
			*time = c.down(*time)
		}
	})
}

func (c Clock) calendar(closed []jobshop.Interval) jobshop.Calendar {
	inTicks := make([]jobshop.Interval, len(closed))
	for i, interval := range closed {
		if interval.From < interval.Until {
			inTicks[i] = jobshop.Interval{From: max(0, c.down(interval.From)), Until: c.up(interval.Until)}
		}
	}
	return jobshop.NewCalendar(inTicks...)
}

// closedTimes lists the distinct closed times of a calendar, and which of them each machine and each operator has.
type closedTimes struct {
	lists               [][]jobshop.Interval
	machines, operators [][]int
}

// layOut lays the weekly shifts out from the clock's origin. A machine has its own rows, and those for all machines.
func (c Clock) layOut(cal *calendar, shop *jobshop.Shop) closedTimes {
	closed := closedTimes{lists: [][]jobshop.Interval{cal.all.downtime}}
	byShifts := map[string]int{}
	listsOf := func(own *hours, shared []shift) (lists []int) {
		shifts := shared
		if own != nil {
			shifts = append(own.shifts, shared...)
			if len(own.downtime) > 0 {
				lists, closed.lists = append(lists, len(closed.lists)), append(closed.lists, own.downtime)
			}
		}
		if key := fmt.Sprint(shifts); len(shifts) > 0 {
			if byShifts[key] == 0 {
				byShifts[key], closed.lists = len(closed.lists), append(closed.lists, offShift(shifts, c.Date(0)))
			}
			lists = append(lists, byShifts[key])
		}
		return lists
	}
	for m := range shop.Machines {
		closed.machines = append(closed.machines, append(listsOf(cal.machines[m], cal.all.shifts), 0))
	}
	for r := range shop.Resources {
		closed.operators = append(closed.operators, listsOf(cal.operators[r], nil))
	}
	return closed
}

// addCalendars gives a shop its closed times. Those with the same lists share one calendar.
func (c Clock) addCalendars(shop *jobshop.Shop, closed closedTimes) {
	made := map[string]jobshop.Calendar{}
	calendarOf := func(lists []int) jobshop.Calendar {
		key := fmt.Sprint(lists)
		if _, done := made[key]; !done {
			var all []jobshop.Interval
			for _, i := range lists {
				all = append(all, closed.lists[i]...)
			}
			made[key] = c.calendar(all)
		}
		return made[key]
	}
	for _, lists := range closed.machines {
		shop.Calendars = append(shop.Calendars, calendarOf(lists))
	}
	for r, lists := range closed.operators {
		shop.Resources[r].Closed = calendarOf(lists)
	}
}

// convertWeights turns weights in millionths into whole numbers, and returns what one of those is worth.
func convertWeights(shop *jobshop.Shop) (millionths int) {
	millionths, total := abstract, 0.0
	for _, job := range shop.Jobs {
		if job.Due != nil {
			millionths, total = gcd(job.Due.Weight, millionths), total+float64(job.Due.Weight)
		}
	}
	if total/float64(millionths) > jobshop.MaxWeight {
		for millionths = 1; millionths < abstract && 2*total/float64(millionths) > jobshop.MaxWeight; {
			millionths *= 10
		}
	}
	for _, job := range shop.Jobs {
		if job.Due != nil {
			job.Due.Weight = (job.Due.Weight + millionths - 1) / millionths
		}
	}
	return millionths
}
