package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/table"
)

// column is a table's column with its meaning.
type column struct {
	heading
	index int
	role  role
	rank  int
	// flagged is set once a fault that all its cells share has been reported.
	flagged bool
	noted   bool // likewise, for a note
	faults  int  // in its cells
}

// sheet is a table whose columns have been given their roles.
type sheet struct {
	*table.Table
	*findings
	columns   [roles]*column
	others    []*column // with no role, or notes
	dateOrder string
}

// mapping is one --column.
type mapping struct {
	ours   heading
	theirs string
	used   bool
}

func parseMappings(texts []string, f *findings) []*mapping {
	var all []*mapping
	for _, text := range texts {
		ours, theirs, ok := strings.Cut(text, "=")
		if !ok {
			f.faultf("--column %q: write it as OURS=THEIRS, such as \"job=Order No\"", text)
			continue
		}
		all = append(all, &mapping{ours: parseHeading(ours), theirs: strings.TrimSpace(theirs)})
	}
	return all
}

var massUnits = []string{"g", "kg", "t", "lb", "lbs", "oz"}

// newSheet finds the roles of a table's columns.
func newSheet(t *table.Table, v vocabulary, mappings []*mapping, f *findings) *sheet {
	s := &sheet{Table: t, findings: f}
	var all []*column
	for i, text := range t.Columns {
		c := &column{heading: parseHeading(text), index: i}
		c.role, c.rank = v.lookUp(c.key())
		if c.role == weightRole && slices.Contains(massUnits, c.unit) {
			c.role = noRole
		}
		for _, m := range mappings {
			if meaning, _ := v.lookUp(m.ours.key()); meaning != noRole && t.Column(m.theirs) == i {
				c.role, c.rank, m.used = meaning, -1, true
				c.perPiece = m.ours.perPiece || c.perPiece && m.ours.unit == ""
				if m.ours.unit != "" {
					c.unit = m.ours.unit
				}
			}
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b *column) int { return a.rank - b.rank })
	for _, c := range all {
		s.assign(c)
	}
	slices.SortFunc(s.others, func(a, b *column) int { return a.index - b.index })
	return s
}

// assign gives a column its role, unless one with a better heading has it.
func (s *sheet) assign(c *column) {
	holder := s.columns[c.role]
	switch {
	case c.role == noRole || c.role == notesRole:
		s.others = append(s.others, c)
	case holder == nil:
		s.columns[c.role] = c
	case holder.rank == c.rank:
		s.faultf("%s: columns %q and %q both give the %s; choose one with --column %q",
			s.Name, s.title(holder), s.title(c), c.role, c.role.String()+"="+s.title(holder))
	case c.role == jobRole && c.key() == "workorder" && strings.HasPrefix(holder.key(), "manufacturing") && !s.has(operationRole):
		c.role = operationRole // as in Odoo, where an order's steps are its work orders
		s.columns[c.role] = c
	default:
		c.rank = displaced
		s.others = append(s.others, c)
	}
}

// displaced is the rank of a column that lost its role to another.
const displaced = 100

func (s *sheet) title(c *column) string { return s.Columns[c.index] }

func (s *sheet) has(meaning role) bool { return s.columns[meaning] != nil }

// require reports the roles that the table lacks, and whether it has them all.
func (s *sheet) require(required ...role) bool {
	complete := true
	for _, meaning := range required {
		if !s.has(meaning) {
			complete = false
			s.faultf("%s: there is no column %q among %.200q; name it with --column \"%[2]s=HEADING\"", s.Name, meaning, strings.Join(s.Columns, ", "))
		}
	}
	return complete
}

// text returns a cell, or nothing if the table lacks the column.
func (s *sheet) text(row table.Row, meaning role) string {
	if c := s.columns[meaning]; c != nil {
		return row.Cells[c.index]
	}
	return ""
}

// says reports whether a column has anything but blanks and zeros.
func (s *sheet) says(c *column) bool {
	return slices.ContainsFunc(s.Rows, func(row table.Row) bool { return strings.Trim(row.Cells[c.index], "0.,:") != "" })
}

// cellFault reports a fault in a cell.
func (s *sheet) cellFault(row table.Row, meaning role, format string, args ...any) {
	if row.Line == 0 { // a flag
		s.faultf("%s: %s", s.Name, fmt.Sprintf(format, args...))
		return
	}
	const maxInColumn = 10 // so that one column cannot crowd out the faults of the others
	c := s.columns[meaning]
	c.faults++
	if c.faults > maxInColumn {
		s.more++
		return
	}
	s.faultf("%s: line %d, column %q: %s", s.Name, row.Line, s.title(c), fmt.Sprintf(format, args...))
}

// columnFault is cellFault for a fault that the whole column shares. It reports the first cell only.
func (s *sheet) columnFault(row table.Row, meaning role, format string, args ...any) {
	if c := s.columns[meaning]; !c.flagged {
		c.flagged = true
		s.cellFault(row, meaning, format, args...)
	}
}

// advice returns the flag that gives a column another unit.
func (s *sheet) advice(meaning role, unit string) string {
	return fmt.Sprintf("--column \"%s (%s)=%s\"", meaning, unit, s.title(s.columns[meaning]))
}

// filled returns a cell that must not be empty.
func (s *sheet) filled(row table.Row, meaning role) (string, bool) {
	text := s.text(row, meaning)
	if text == "" && s.has(meaning) {
		s.cellFault(row, meaning, "the cell is empty; every row needs its %s", meaning)
	}
	return text, text != ""
}

// number reads a cell as a number from 0 to a limit.
func (s *sheet) number(row table.Row, meaning role, limit float64) (float64, bool) {
	value, err := s.ParseNumber(s.text(row, meaning))
	switch {
	case err != nil:
		s.cellFault(row, meaning, "%v", err)
	case value < 0 || value > limit:
		s.cellFault(row, meaning, "%s is not between 0 and %.0f", s.text(row, meaning), limit)
	default:
		return value, true
	}
	return 0, false
}

// whole is number for a whole number.
func (s *sheet) whole(row table.Row, meaning role, limit float64) (int, bool) {
	value, ok := s.number(row, meaning, limit)
	if ok && value != float64(int(value)) {
		s.cellFault(row, meaning, "%s is not a whole number", s.text(row, meaning))
		return 0, false
	}
	return int(value), ok
}

// refuseOthers reports the columns with no role that a schedule should perhaps respect, and returns the rest.
func (s *sheet) refuseOthers(v vocabulary) (harmless []*column) {
	for _, c := range s.others {
		title := s.title(c)
		switch {
		case title == "" && s.says(c):
			s.faultf("%s: column %d has no heading", s.Name, c.index+1)
		case title == "":
		case c.role == noRole && c.looksLikeRule(v) && s.says(c):
			s.faultf("%s: column %d, %q, looks like a rule that is not supported, and a schedule would not respect it; "+
				"say what it is with --column \"OURS=%[3]s\", or carry it along unread with --column \"notes=%[3]s\"", s.Name, c.index+1, title)
		default:
			harmless = append(harmless, c)
		}
	}
	return harmless
}
