package plan

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/table"
)

// momentRoles are the columns that hold points in time.
var momentRoles = []role{releaseRole, dueRole, deadlineRole, fixedRole, closedFromRole, closedUntilRole, startRole}

// times reads the cells that hold time.
type times struct {
	unit
	dated     bool
	zone      *time.Location // nil if neither the user nor a date names one
	zoneGiven bool
	offsets   map[int]bool // that the dates name
	parsed    map[[2]string]date
}

func newTimes() *times { return &times{offsets: map[int]bool{}, parsed: map[[2]string]date{}} }

func (t *times) location() *time.Location {
	if t.zone == nil {
		return time.UTC
	}
	return t.zone
}

// survey looks through a sheet's points in time for dates, for the order of their parts, and for offsets.
func (t *times) survey(s *sheet, order string) {
	s.dateOrder = order
	seen := map[string]bool{}
	for _, meaning := range momentRoles {
		c := s.columns[meaning]
		if c == nil {
			continue
		}
		t.dated = t.dated || c.unit == "date" && s.says(c)
		for _, row := range s.Rows {
			text := row.Cells[c.index]
			if len(text) < len("1/1/27") || seen[text] || strings.Trim(text, "0123456789") == "" {
				continue
			}
			seen[text] = true
			t.surveyDate(text)
			if s.dateOrder == "" {
				s.dateOrder = evidentOrder(text)
			}
		}
		if s.dateOrder == "" && strings.HasPrefix(c.unit, "dd") {
			s.dateOrder = dayFirst
		} else if s.dateOrder == "" && strings.HasPrefix(c.unit, "mm") {
			s.dateOrder = monthFirst
		}
	}
}

func (t *times) surveyDate(text string) {
	d, err := parseDate(text, evidentOrder(text))
	if errors.Is(err, errDateOrder) {
		d, err = parseDate(text, dayFirst)
	}
	t.dated = t.dated || !errors.Is(err, errNotDate)
	if d.offset != nil {
		_, offset := d.in(nil, false).Zone()
		t.offsets[offset] = true
		if t.zone == nil {
			t.zone = d.offset
		}
	}
}

// moment reads a point in time, or returns nil for an empty cell or a faulty one. A date with no time is the end of its
// day where it ends something, and otherwise the start.
func (t *times) moment(s *sheet, row table.Row, meaning role) *int {
	text := s.text(row, meaning)
	if text == "" {
		return nil
	}
	if !t.dated {
		amount, ok := t.amount(s, row, meaning)
		if !ok {
			return nil
		}
		return new(t.bounded(s, row, meaning, amount))
	}
	d, ok := t.date(s, row, meaning)
	if !ok {
		return nil
	}
	ends := meaning == dueRole || meaning == deadlineRole || meaning == closedUntilRole
	if c := s.columns[meaning]; ends && !d.hasTime && !c.noted {
		c.noted = true
		s.notef("in column %q, a date with no time means the end of that day", s.title(c))
	}
	return new(int(d.in(t.location(), ends).UnixMicro()))
}

func (t *times) date(s *sheet, row table.Row, meaning role) (date, bool) {
	text := s.text(row, meaning)
	if d, known := t.parsed[[2]string{text, s.dateOrder}]; known {
		return d, true
	}
	d, err := parseDate(text, s.dateOrder)
	number, notNumber := s.ParseNumber(text)
	switch {
	case err == nil:
		t.parsed[[2]string{text, s.dateOrder}] = d
		return d, true
	case errors.Is(err, errDateOrder):
		s.columnFault(row, meaning, "in %q %v; give --date-order dmy or mdy, or write dates as 2027-01-31", text, err)
	case !errors.Is(err, errNotDate):
		s.cellFault(row, meaning, "%q is not a date: %v", text, err)
	case notNumber != nil:
		s.cellFault(row, meaning, "%q is not a date such as 2027-01-31 06:00, as the plan's other times are", text)
	case s.columns[meaning].unit != "date":
		s.columnFault(row, meaning, "%s is a number, and the plan's other times are dates; write a date, or for a spreadsheet's day numbers give %s",
			text, s.advice(meaning, "date"))
	default:
		d, ok := dateOfNumber(number)
		if !ok {
			s.cellFault(row, meaning, "%s is neither a spreadsheet's day number nor a date such as 20270131", text)
		}
		return d, ok
	}
	return d, false
}

var militaryTime = regexp.MustCompile(`^0[1-9][0-5]\d(00)?$`)

// refuseDisguises reports columns of bare numbers that look like dates or times of day, unless the heading has a unit.
func (t *times) refuseDisguises(s *sheet) {
	numbers := t.name
	if numbers == "" {
		numbers = "number"
	}
	for _, meaning := range momentRoles {
		c := s.columns[meaning]
		if t.dated || c == nil || c.unit != "" {
			continue
		}
		var firstDate *table.Row
		allDates := true
		for i, row := range s.Rows {
			text := row.Cells[c.index]
			if strings.HasPrefix(text, "0") && militaryTime.MatchString(text) {
				s.columnFault(row, meaning, "%s may be a time of day or a number; write it as %s:%s, or for a number give %s",
					text, text[:2], text[2:4], s.advice(meaning, numbers))
			}
			if !allDates || text == "" || text == "0" {
				continue
			}
			number, _ := s.ParseNumber(text)
			_, allDates = dateOfNumber(number)
			if firstDate == nil {
				firstDate = &s.Rows[i]
			}
		}
		if allDates && firstDate != nil {
			s.columnFault(*firstDate, meaning, "%s may be a date that a spreadsheet wrote as a number, or a time; give %s or %s",
				firstDate.Cells[c.index], s.advice(meaning, "date"), s.advice(meaning, numbers))
		}
	}
}
