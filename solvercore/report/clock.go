package report

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
)

// clock words a timetable's numbers as dates and lengths of time.
type clock struct {
	unit string
	// size is that of the unit, or 0 if it is no known unit of time.
	size time.Duration
	// origin is set in a plan with dates. With no time zone, it is in UTC.
	origin time.Time
}

func newClock(t *plan.Timetable) (c clock, err error) {
	c.unit, c.size = t.Unit, t.UnitSize()
	if t.Origin == "" || c.size == 0 {
		return c, nil
	}
	c.origin, err = time.ParseInLocation(time.RFC3339, t.Origin, time.UTC)
	if err != nil { // the dates have no offset
		c.origin, err = time.Parse("2006-01-02T15:04:05", t.Origin)
	}
	if zone, unknown := time.LoadLocation(t.TimeZone); unknown == nil && t.TimeZone != "" {
		c.origin = c.origin.In(zone)
	}
	return c, err
}

// zone names the time zone for a browser.
func (c clock) zone() string { return cmp.Or(c.origin.Location().String(), c.origin.Format("-07:00")) }

func (c clock) date(value float64) time.Time {
	return c.origin.Add(time.Duration(math.Round(value * float64(c.size)))).Round(time.Millisecond)
}

func (c clock) at(value float64) string {
	switch {
	case !c.origin.IsZero():
		return c.date(value).Format("Mon 2 Jan 15:04")
	case c.unit == "":
		return allDigits(value)
	}
	return c.exactLength(value)
}

func (c clock) exactLength(value float64) string {
	return strings.TrimSpace(allDigits(value) + " " + c.unit)
}

// due words a promise. One for midnight is for the day before.
func (c clock) due(value float64) string {
	if c.origin.IsZero() || c.date(value).Format(time.TimeOnly) != "00:00:00" {
		return c.at(value)
	}
	return c.date(value).AddDate(0, 0, -1).Format("end of Mon 2 Jan")
}

// length gives a long time of a plan with dates in hours and minutes.
func (c clock) length(value float64) string {
	minutes := int(math.Round(value * c.size.Minutes()))
	switch {
	case c.origin.IsZero() || minutes < 60:
		return strings.TrimSpace(number(value) + " " + c.unit)
	case minutes%60 == 0:
		return count(minutes/60) + " h"
	}
	return count(minutes/60) + " h " + count(minutes%60) + " min"
}
