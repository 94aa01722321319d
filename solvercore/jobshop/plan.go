package jobshop

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// This file reads a planner's table, which has a row for each operation and machine that can run it.

// looksLikePlan reports whether an early line names at least two of job, machine and duration.
func looksLikePlan(start string) bool {
	const mostTitleLines = 20
	lines := strings.FieldsFunc(start, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, text := range lines[:min(len(lines), mostTitleLines+1)] {
		if strings.IndexAny(strings.TrimSpace(text), `#*\`) == 0 { // a comment of a shop, an MPS or an LP file
			continue
		}
		found := map[role]bool{}
		for heading := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|\t", r) }) {
			if meaning, _ := parseHeading(heading); meaning == jobRole || meaning == machineRole || meaning == durationRole {
				found[meaning] = true
			}
		}
		if len(found) >= 2 && !strings.HasPrefix(text, " ") { // data lines of an MPS file are indented
			return true
		}
	}
	return false
}

// planRow is a row with its cells read.
type planRow struct {
	table.Row
	step, release int
	choice        Choice
}

func readPlan(name string, r io.Reader) (*Shop, error) {
	t, err := table.Read(name, r)
	if err != nil {
		return nil, err
	}
	s, err := newSheet(t, jobRole, machineRole, durationRole)
	if err != nil {
		return nil, err
	}
	if err := s.refuseUnsupported(); err != nil {
		return nil, err
	}
	s.numberStepsByOperation()

	var jobs, machines nameIndex
	var rowsByJob [][]planRow
	for _, row := range t.Rows {
		j, err := jobs.find(s, row, jobRole)
		if err != nil {
			return nil, err
		}
		if j == len(rowsByJob) {
			rowsByJob = append(rowsByJob, nil)
		}
		parsed, err := s.planRow(row, len(rowsByJob[j])+1, &machines)
		if err != nil {
			return nil, err
		}
		rowsByJob[j] = append(rowsByJob[j], parsed)
	}
	shop := &Shop{Machines: machines.names}
	for j, rows := range rowsByJob {
		operations, err := s.operations(rows)
		if err != nil {
			return nil, err
		}
		shop.Jobs = append(shop.Jobs, Job{Name: jobs.names[j], Operations: operations})
	}
	return shop, nil
}

// refuseUnsupported names a column that would otherwise be ignored, or units that would be mixed.
func (s sheet) refuseUnsupported() error {
	units := map[role]string{}
	for i, heading := range s.Columns {
		meaning, unit := parseHeading(heading)
		units[meaning] = unit
		filled := func(row table.Row) bool { return row.Cells[i] != "" }
		if (meaning == "" || meaning == startRole) && (heading != "" || slices.ContainsFunc(s.Rows, filled)) {
			return input.Errorf("%s: column %d, %q, is not supported, and a schedule would not respect it; "+
				"the columns are job, machine, duration, and optionally step, operation, release and notes", s.Name, i+1, heading)
		}
	}
	// First letters let "min" pass for "minutes".
	if a, b := units[durationRole], units[releaseRole]; a != "" && b != "" && a[0] != b[0] {
		return input.Errorf("%s: durations are in %q and release times in %q; use one unit", s.Name, a, b)
	}
	return nil
}

// numberStepsByOperation lets a column of operation numbers, such as 10, 20, 30, stand for a missing step column.
func (s sheet) numberStepsByOperation() {
	if s.has(stepRole) || !s.has(operationRole) {
		return
	}
	for _, row := range s.Rows {
		if _, err := s.whole(row, operationRole); err != nil {
			return
		}
	}
	s.column[stepRole] = s.column[operationRole]
}

// planRow reads a row. Its step is the one given, unless the table has a column for steps.
func (s sheet) planRow(row table.Row, step int, machines *nameIndex) (parsed planRow, err error) {
	parsed = planRow{Row: row, step: step}
	if parsed.choice.Machine, err = machines.find(s, row, machineRole); err != nil {
		return parsed, err
	}
	if parsed.choice.Duration, err = s.whole(row, durationRole); err != nil {
		return parsed, err
	}
	if s.has(stepRole) {
		if parsed.step, err = s.whole(row, stepRole); err != nil {
			return parsed, err
		}
	}
	if s.text(row, releaseRole) != "" {
		parsed.release, err = s.whole(row, releaseRole)
	}
	return parsed, err
}

// operations orders one job's rows by step. Rows with the same step are choices of machine.
func (s sheet) operations(rows []planRow) ([]Operation, error) {
	slices.SortStableFunc(rows, func(a, b planRow) int { return cmp.Compare(a.step, b.step) })
	var operations []Operation
	for i, row := range rows {
		name := s.text(row.Row, operationRole)
		if i == 0 || row.step != rows[i-1].step {
			if i > 0 && !s.has(stepRole) && name != "" && name == s.text(rows[i-1].Row, operationRole) {
				return nil, s.errorf(row.Row, operationRole, "%q is also on line %d, so it may be a second step or a choice of machine; "+
					"add a column step, and give choices the same number", name, rows[i-1].Line)
			}
			operations = append(operations, Operation{Step: row.step, Name: name})
		}
		operation := &operations[len(operations)-1]
		if name != "" && operation.Name != "" && name != operation.Name {
			return nil, s.errorf(row.Row, operationRole, "step %d is both %q and %q; rows with one step are choices of machine for one operation", row.step, operation.Name, name)
		}
		if row.release > 0 && operation.Release > 0 && row.release != operation.Release {
			return nil, s.errorf(row.Row, releaseRole, "step %d is released both at %d and at %d", row.step, operation.Release, row.release)
		}
		operation.Name, operation.Release = cmp.Or(operation.Name, name), max(operation.Release, row.release)
		operation.Choices = append(operation.Choices, row.choice)
	}
	return operations, nil
}

// nameIndex numbers names in the order in which they first appear.
type nameIndex struct {
	names  []string
	folded map[string]int
}

// find returns the number of the name in a cell. Two spellings of one name would silently double a machine
// or split a job, so they are refused.
func (n *nameIndex) find(s sheet, row table.Row, meaning role) (int, error) {
	name := s.text(row, meaning)
	if name == "" {
		return 0, s.errorf(row, meaning, "the cell is empty; every row needs its %s", meaning)
	}
	key := strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " ")), ".,")
	number, known := n.folded[key]
	if !known {
		if n.folded == nil {
			n.folded = map[string]int{}
		}
		number = len(n.names)
		n.folded[key], n.names = number, append(n.names, name)
	}
	if n.names[number] != name {
		return 0, s.errorf(row, meaning, "%q and %q may or may not be the same %s; spell them alike, or further apart", n.names[number], name, meaning)
	}
	return number, nil
}
