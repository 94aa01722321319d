package plan

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// shiftYears is how far weekly shifts are laid out. A machine with shifts is closed after that.
const shiftYears = 10

// shift is open time that repeats weekly.
type shift struct {
	days        [7]bool // on which it starts, by [time.Weekday]
	from, until int     // seconds from the start of that day
}

// hours is what the calendar says of a machine or an operator.
type hours struct {
	shifts   []shift
	downtime []jobshop.Interval
}

// calendar is the calendar tables with their cells read.
type calendar struct {
	all       hours // of every machine
	machines  map[int]*hours
	operators map[int]*hours
}

func (c *calendar) read(s *sheet, operations *rowReader) {
	s.refuseOthers(calendarVocabulary)
	hasShifts := s.has(daysRole) || s.has(openFromRole) || s.has(openUntilRole)
	hasDowntime := s.has(closedFromRole) || s.has(closedUntilRole) || !hasShifts
	if hasShifts && !s.require(daysRole, openFromRole, openUntilRole) || hasDowntime && !s.require(closedFromRole, closedUntilRole) {
		return
	}
	var unused []string
	for _, row := range s.Rows {
		owners := c.owners(s, row, operations)
		if name := s.text(row, machineRole); owners == nil && !slices.Contains(unused, name) {
			unused = append(unused, name)
		}
		isShift := s.text(row, daysRole)+s.text(row, openFromRole)+s.text(row, openUntilRole) != "" || !hasDowntime
		if isShift {
			next := readShift(s, row)
			for _, h := range owners {
				h.shifts = append(h.shifts, next)
			}
		}
		if !isShift || s.text(row, closedFromRole)+s.text(row, closedUntilRole) != "" {
			next := readDowntime(s, row, operations.times)
			for _, h := range owners {
				h.downtime = append(h.downtime, next)
			}
		}
	}
	noteUnused(s, unused)
}

// owners returns the hours that a row adds to.
func (c *calendar) owners(s *sheet, row table.Row, operations *rowReader) (owners []*hours) {
	add := func(name string, among *names, into map[int]*hours) {
		if i, known := among.find(name); known {
			if into[i] == nil {
				into[i] = &hours{}
			}
			owners = append(owners, into[i])
		}
	}
	name := s.text(row, machineRole)
	add(name, &operations.machines, c.machines)
	add(name, &operations.operators, c.operators)
	switch {
	case owners != nil:
		return owners
	case name == "" || name == "*" || strings.EqualFold(name, "all"):
		return []*hours{&c.all}
	}
	for _, part := range split(name, jobSeparators[0]) {
		before := len(owners)
		add(part, &operations.machines, c.machines)
		add(part, &operations.operators, c.operators)
		if len(owners) == before {
			operations.machines.refer(s, row, machineRole, part)
			operations.operators.refer(s, row, machineRole, part)
		}
	}
	return owners
}

func (c *calendar) hasShifts() bool {
	found := len(c.all.shifts) > 0
	for _, owners := range []map[int]*hours{c.machines, c.operators} {
		for _, h := range owners {
			found = found || len(h.shifts) > 0
		}
	}
	return found
}

func readDowntime(s *sheet, row table.Row, t *times) jobshop.Interval {
	s.filled(row, closedFromRole)
	s.filled(row, closedUntilRole)
	from, until := t.moment(s, row, closedFromRole), t.moment(s, row, closedUntilRole)
	if from == nil || until == nil {
		return jobshop.Interval{}
	}
	if *until < *from {
		s.cellFault(row, closedUntilRole, "%s is before %s", s.text(row, closedUntilRole), s.text(row, closedFromRole))
	}
	return jobshop.Interval{From: *from, Until: *until}
}

// readShift reads a weekly shift. One that ends no later in the day than it starts runs overnight.
func readShift(s *sheet, row table.Row) shift {
	var next shift
	if text, ok := s.filled(row, daysRole); ok {
		if next.days, ok = parseDays(text); !ok {
			s.cellFault(row, daysRole, "%q is not a list of days such as Mon-Fri or Sat, Sun", text)
		}
	}
	for i, seconds := range []*int{&next.from, &next.until} {
		meaning := []role{openFromRole, openUntilRole}[i]
		if text, ok := s.filled(row, meaning); ok {
			if *seconds, ok = parseTimeOfDay(text); !ok {
				s.cellFault(row, meaning, "%q is not a time of day such as 06:00", text)
			}
		}
	}
	if next.until <= next.from {
		next.until += day / second
	}
	return next
}

var (
	dayRange     = regexp.MustCompile(`\s*(-|–|\.\.|\bto\b|\bthrough\b|\bthru\b)\s*`)
	daySeparator = regexp.MustCompile(`[\s,;/|+&]+(and\s+)?`)
	dayGroups    = strings.NewReplacer("weekdays", "mon-fri", "workdays", "mon-fri", "weekends", "sat-sun", "weekend", "sat-sun",
		"every day", "mon-sun", "everyday", "mon-sun", "daily", "mon-sun", "all", "mon-sun")
)

func parseDays(text string) (days [7]bool, ok bool) {
	parts := split(dayRange.ReplaceAllString(dayGroups.Replace(strings.ToLower(text)), "-"), daySeparator)
	for _, part := range parts {
		firstName, lastName, isRange := strings.Cut(part, "-")
		if !isRange {
			lastName = firstName
		}
		first, last := weekdayNamed(firstName), weekdayNamed(lastName)
		if first < 0 || last < 0 {
			return days, false
		}
		for i := range (last-first+7)%7 + 1 {
			days[(first+i)%7] = true
		}
	}
	return days, len(parts) > 0
}

// weekdayNamed takes a day's name, its first two or more letters, or its number, with Monday as 1. It returns -1 for others.
func weekdayNamed(name string) int {
	name = strings.TrimSuffix(name, ".")
	if len(name) == 1 && name >= "1" && name <= "7" {
		return atoi(name) % 7
	}
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(weekday.String())+"s", name) {
			return int(weekday)
		}
	}
	return -1
}

// offShift returns the closed time between weekly shifts, from a moment on and for ever.
func offShift(shifts []shift, start time.Time) []jobshop.Interval {
	var open []jobshop.Interval
	year, month, first := start.Date()
	for i := -1; i < shiftYears*365; i++ { // yesterday's night shift may still be on
		weekday := time.Date(year, month, first+i, 12, 0, 0, 0, time.UTC).Weekday()
		at := func(seconds int) int {
			return int(time.Date(year, month, first+i, 0, 0, seconds, 0, start.Location()).UnixMicro())
		}
		for _, s := range shifts {
			if s.days[weekday] {
				open = append(open, jobshop.Interval{From: at(s.from), Until: at(s.until)})
			}
		}
	}
	var closed []jobshop.Interval
	from := int(start.UnixMicro())
	for _, stretch := range jobshop.NewCalendar(open...) {
		closed, from = append(closed, jobshop.Interval{From: from, Until: stretch.From}), stretch.Until
	}
	return append(closed, jobshop.Interval{From: from, Until: forever})
}
