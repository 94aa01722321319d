package plan

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// While a plan is read, its times are in microseconds, or in millionths of a unit that has no known size. Dates count
// from 1970. Only at the end do they become the shop's ticks.
const (
	millisecond = 1000
	second      = 1000 * millisecond
	minute      = 60 * second
	hour        = 60 * minute
	day         = 24 * hour
	abstract    = 1_000_000 // a unit with no known size

	maxLength = 1 << 58
)

// unitSizes has every spelling of a unit of time.
var unitSizes = map[string]int{
	"ms": millisecond, "msec": millisecond, "millisecond": millisecond, "milliseconds": millisecond,
	"s": second, "sec": second, "secs": second, "second": second, "seconds": second,
	"m": minute, "min": minute, "mins": minute, "minute": minute, "minutes": minute, "mm:ss": minute,
	"h": hour, "hr": hour, "hrs": hour, "hour": hour, "hours": hour, "h:mm": hour, "hh:mm": hour, "h:mm:ss": hour, "hh:mm:ss": hour,
	"d": day, "day": day, "days": day,
}

var unitNames = map[int]string{millisecond: "ms", second: "s", minute: "min", hour: "h", day: "d"}

// unit is what a bare number counts: that of the durations.
type unit struct {
	name string // empty if it has none
	size int
	// inCells is set if only the cells named it. A bare number is then ambiguous.
	inCells bool
}

func (u unit) physical() bool { return unitSizes[u.name] > 0 }

func unitOfSize(size int) unit { return unit{name: unitNames[size], size: size} }

var (
	colonForm = regexp.MustCompile(`^(\d{1,6}):([0-5]\d)(?::([0-5]\d))?$`)
	// unitPart is one term of 1h 30min, or of PT1H30M.
	unitPart = regexp.MustCompile(`^(?:pt?|t)?([\d.,]+) *([a-z]+?)(?:\.? *$|[ ,]+|([\dt]))`)
)

// spelledLength reads a length that names its own units. It also returns the size of the first.
func spelledLength(header *table.Header, text string) (length float64, size int, ok bool) {
	if parts := colonForm.FindStringSubmatch(text); parts != nil {
		for i, size := range []float64{hour, minute, second} {
			value, _ := strconv.ParseFloat(parts[i+1], 64) // 0 if there are no seconds
			length += value * size
		}
		return length, hour, true
	}
	for rest := strings.ToLower(text); rest != ""; {
		parts := unitPart.FindStringSubmatch(rest)
		if parts == nil || unitSizes[parts[2]] == 0 {
			return 0, 0, false
		}
		value, err := header.ParseNumber(parts[1])
		if err != nil {
			return 0, 0, false
		}
		length, size = length+value*float64(unitSizes[parts[2]]), max(size, unitSizes[parts[2]])
		rest = rest[len(parts[0])-len(parts[3]):]
	}
	return length, size, size > 0
}

// findUnit takes the plan's unit from the heading of its durations, or else from their cells, or else from the heading of
// another of its times.
func findUnit(s *sheet, dated bool) unit {
	durations := s.columns[durationRole]
	if durations == nil {
		return unitOfSize(minute) // so that the missing column causes no further faults
	}
	if size := unitSizes[durations.unit]; size > 0 {
		return unitOfSize(size)
	}
	for _, row := range s.Rows {
		if text := row.Cells[durations.index]; !isBare(text) {
			if _, size, ok := spelledLength(&s.Header, text); ok {
				return unit{unitNames[size], size, true}
			}
		}
	}
	if dated {
		s.faultf("%s: the plan has dates, so column %q needs a unit: write it in the heading, or give %s",
			s.Name, s.title(durations), s.advice(durationRole, "min"))
		return unitOfSize(minute)
	}
	for _, meaning := range []role{releaseRole, dueRole, deadlineRole, fixedRole, setupRole, waitRole} {
		if c := s.columns[meaning]; c != nil && durations.unit == "" && unitSizes[c.unit] > 0 {
			s.notef("column %q has no unit, so it is read in that of %q", s.title(durations), s.title(c))
			return unitOfSize(unitSizes[c.unit])
		}
	}
	return unit{name: durations.unit, size: abstract}
}

// isBare is a quick test for a cell that can only be a number.
func isBare(text string) bool { return strings.Trim(text, "0123456789.,") == "" }

// amount reads a cell of time that is no date. It may be negative.
func (u unit) amount(s *sheet, row table.Row, meaning role) (float64, bool) {
	c, text := s.columns[meaning], s.text(row, meaning)
	if !isBare(text) {
		if length, _, ok := spelledLength(&s.Header, text); ok {
			return u.spelled(s, row, meaning, length)
		}
	}
	value, err := s.ParseNumber(text)
	if errors.Is(err, table.ErrNotNumber) {
		err = fmt.Errorf("%q is not a time such as 90, 1.5, 1:30 or 90 min", text)
	}
	switch size := unitSizes[c.unit]; {
	case err != nil:
		s.cellFault(row, meaning, "%v", err)
	case value == 0:
		return 0, true
	case size > 0 && u.physical():
		return value * float64(size), true
	case strings.Contains(c.unit, "/") || strings.Contains(c.unit, "per "):
		s.columnFault(row, meaning, "the unit %q is not supported; give a time for the lot, such as (h), or for a piece, such as (min/pc)", c.unit)
	case c.unit != "" && u.name != "" && c.unit != u.name:
		s.columnFault(row, meaning, "it is in %q and the durations are in %q; use one unit", c.unit, u.name)
	case u.inCells:
		s.columnFault(row, meaning, "%s has no unit, and other cells have their own; write one in the heading, or give %s", text, s.advice(meaning, u.name))
	default:
		return value * float64(u.size), true
	}
	return 0, false
}

// spelled vets a length that names its own units.
func (u unit) spelled(s *sheet, row table.Row, meaning role, length float64) (float64, bool) {
	c, text := s.columns[meaning], s.text(row, meaning)
	switch twoParts := strings.Count(text, ":") == 1; {
	case !u.physical():
		s.columnFault(row, meaning, "%q has a unit, and the durations have none; write it in their heading, as in \"duration (min)\"", text)
	case twoParts && c.unit == "mm:ss":
		return length / 60, true
	case twoParts && unitSizes[c.unit] > 0 && unitSizes[c.unit] < hour:
		s.columnFault(row, meaning, "%q may be hours and minutes, or minutes and seconds; give %s or %s", text, s.advice(meaning, "h:mm"), s.advice(meaning, "mm:ss"))
	default:
		return length, true
	}
	return 0, false
}

// length reads a cell as a length of time, times a number of pieces. An empty cell is 0.
func (u unit) length(s *sheet, row table.Row, meaning role, pieces float64) int {
	if s.text(row, meaning) == "" {
		return 0
	}
	amount, _ := u.amount(s, row, meaning)
	if amount < 0 {
		s.cellFault(row, meaning, "%s is less than 0", s.text(row, meaning))
		return 0
	}
	return u.bounded(s, row, meaning, amount*pieces)
}

func (u unit) bounded(s *sheet, row table.Row, meaning role, amount float64) int {
	if math.Abs(amount) > min(maxLength, jobshop.MaxHorizon*float64(u.size)) {
		s.cellFault(row, meaning, "%s is more than the limit of %d units", s.text(row, meaning), jobshop.MaxHorizon)
		return 0
	}
	return int(math.Round(amount))
}
