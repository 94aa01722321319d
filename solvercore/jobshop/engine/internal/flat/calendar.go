package flat

import (
	"math"
	"sort"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// window is a stretch of open time.
type window struct {
	from, until int32
	worked      int32 // the open time before it
}

// Calendar converts between the clock's time and working time, which counts only open time.
type Calendar struct {
	windows []window // the last never ends
	// index holds, for each slot of 1<<shift units, the first window that ends after the slot's start.
	index []int32
	shift uint
}

func newCalendar(closed jobshop.Calendar) *Calendar {
	c := &Calendar{}
	var from, worked int32
	for _, interval := range closed {
		if until := int32(interval.From); until > from {
			c.windows = append(c.windows, window{from, until, worked})
			worked += until - from
		}
		from = int32(interval.Until)
	}
	c.windows = append(c.windows, window{from, math.MaxInt32, worked})

	span := closed[len(closed)-1].From
	for span>>c.shift > 4*len(c.windows) {
		c.shift++
	}
	first := int32(0)
	for slot := range span>>c.shift + 1 {
		for int(c.windows[first].until) <= slot<<c.shift {
			first++
		}
		c.index = append(c.index, first)
	}
	return c
}

// find returns the first window that ends after a time, which is not negative.
func (c *Calendar) find(time int32) int32 {
	i := c.index[min(int(time>>(c.shift&31)), len(c.index)-1)]
	for c.windows[i].until <= time {
		i++
	}
	return i
}

// Fit returns the start and end of work that starts as early as it can from a time on.
func (c *Calendar) Fit(time, work int32, noPause bool) (start, end int32) {
	i := c.find(time)
	start = max(time, c.windows[i].from)
	at := start
	for c.windows[i].until-at < work && int(i) < len(c.windows)-1 {
		if noPause {
			start = c.windows[i+1].from
		} else {
			work -= c.windows[i].until - at
		}
		i++
		at = c.windows[i].from
	}
	return start, at + work
}

// LatestStart returns the last start from which work ends by a time, or None.
func (c *Calendar) LatestStart(end, work int32, noPause bool) int32 {
	for i := c.find(max(0, end)); i >= 0; i-- {
		w := &c.windows[i]
		until := min(end, w.until)
		if until-w.from >= work {
			return until - work
		}
		if !noPause {
			work -= max(0, until-w.from)
		}
	}
	return None
}

// Worked returns the open time before a time, which is not negative.
func (c *Calendar) Worked(time int32) int32 {
	w := &c.windows[c.find(time)]
	return w.worked + max(0, time-w.from)
}

// Earliest returns the first time by which so much open time has passed.
func (c *Calendar) Earliest(worked int32) int32 {
	if worked <= 0 {
		return 0
	}
	w := &c.windows[sort.Search(len(c.windows), func(i int) bool { return c.windows[i].worked >= worked })-1]
	return int32(min(int64(w.from)+int64(worked-w.worked), 2*jobshop.MaxHorizon))
}

// Latest returns the last time by which no more than so much open time has passed, or None.
func (c *Calendar) Latest(worked int32) int32 { return c.Earliest(worked+1) - 1 }
