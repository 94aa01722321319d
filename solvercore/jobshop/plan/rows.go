package plan

import (
	"math"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// operationRow is a row of the operations table with its cells read. It is for one operation on one or more machines.
type operationRow struct {
	table.Row
	step                          int
	name                          string
	choices                       []jobshop.Choice
	setup, wait                   int
	release, fixed, due, deadline *int
	noPause                       bool
}

// rowReader reads the operations table a row at a time.
type rowReader struct {
	*sheet
	times *times

	stepSource role // the column that orders a job's rows, if any
	nameSource role

	jobs, machines, families, operators names
	machineLists, operatorLists         *lists
	quantities                          map[string]table.Row // by job: a row that has its quantity
}

func newRowReader(s *sheet, t *times) *rowReader {
	r := &rowReader{sheet: s, times: t, machineLists: newLists(s, machineRole), operatorLists: newLists(s, operatorRole)}
	numbered := func(meaning role) bool {
		return s.has(meaning) && !slices.ContainsFunc(s.Rows, func(row table.Row) bool {
			value, err := s.ParseNumber(s.text(row, meaning))
			return err != nil || value != math.Trunc(value)
		})
	}
	switch {
	case s.has(stepRole):
		r.stepSource = stepRole
	case s.has(numberRole) && (numbered(numberRole) || s.has(operationRole) || s.has(labelRole)):
		r.stepSource = numberRole
	case numbered(operationRole):
		r.stepSource = operationRole
	}
	for _, meaning := range []role{operationRole, labelRole, numberRole} {
		if s.has(meaning) && (r.nameSource == noRole || r.nameSource == r.stepSource) {
			r.nameSource = meaning
		}
	}
	r.findQuantities()
	return r
}

func (r *rowReader) perPiece(meaning role) bool { return r.has(meaning) && r.columns[meaning].perPiece }

func (r *rowReader) findQuantities() {
	r.quantities = map[string]table.Row{}
	used := false
	for _, meaning := range []role{durationRole, setupRole, waitRole} {
		used = used || r.perPiece(meaning)
		if r.perPiece(meaning) && !r.has(quantityRole) {
			r.faultf("%s: column %q is a time for each piece, and there is no column quantity; add one, or name it with --column \"quantity=HEADING\"",
				r.Name, r.title(r.columns[meaning]))
		}
	}
	if !used && r.has(quantityRole) && r.has(durationRole) {
		r.notef("column %q is read as the time for the whole lot; if it is for each piece, give %s",
			r.title(r.columns[durationRole]), r.advice(durationRole, r.times.name+"/pc"))
	}
	for _, row := range slices.Backward(r.Rows) {
		if used && r.text(row, quantityRole) != "" {
			r.quantities[r.text(row, jobRole)] = row
		}
	}
}

// length reads a length of time for a row's whole lot. A row with no quantity takes its job's first.
func (r *rowReader) length(row table.Row, meaning role) int {
	pieces := 1.0
	if r.perPiece(meaning) && r.has(quantityRole) {
		source, ok := r.quantities[r.text(row, jobRole)]
		if !ok || r.text(row, quantityRole) != "" {
			source = row
		}
		if _, ok := r.filled(source, quantityRole); ok {
			pieces, _ = r.number(source, quantityRole, jobshop.MaxHorizon)
		}
	}
	return r.times.length(r.sheet, row, meaning, pieces)
}

var (
	finishedStatuses = []string{"complete", "completed", "done", "finished", "closed", "cancelled", "canceled", "deleted", "teco", "cnf"}
	heldStatuses     = []string{"hold", "on hold", "on-hold", "held", "blocked", "suspended", "stopped"}
	pauseAnswers     = map[string]bool{"": true, "yes": true, "y": true, "true": true, "1": true, "no": false, "n": false, "false": false, "0": false}
)

// finished reports whether a row's status says that there is nothing left to do.
func (r *rowReader) finished(row table.Row) bool {
	status := strings.ToLower(r.text(row, statusRole))
	if slices.Contains(heldStatuses, status) && r.text(row, releaseRole) == "" {
		r.cellFault(row, statusRole, "work that is %q would be scheduled like any other; remove the row, give it a release, "+
			"or leave the column unread with --column \"notes=%s\"", r.text(row, statusRole), r.title(r.columns[statusRole]))
	}
	return slices.Contains(finishedStatuses, status)
}

// read reads a row. Its step is the one given, unless the table has a column for steps.
func (r *rowReader) read(row table.Row, step int) operationRow {
	parsed := operationRow{Row: row, step: step, name: r.text(row, r.nameSource)}
	if _, ok := r.filled(row, r.stepSource); ok {
		parsed.step, _ = r.whole(row, r.stepSource, jobshop.MaxHorizon)
	}
	r.filled(row, durationRole)
	parsed.setup, parsed.wait = r.length(row, setupRole), r.length(row, waitRole)
	parsed.choices = r.choices(row, parsed.setup+r.length(row, durationRole))
	parsed.release, parsed.fixed = r.start(row, releaseRole), r.start(row, fixedRole)
	parsed.due, parsed.deadline = r.times.moment(r.sheet, row, dueRole), r.times.moment(r.sheet, row, deadlineRole)
	if family := r.text(row, familyRole); family != "" {
		r.families.add(r.sheet, row, familyRole, family)
	}
	pauses, known := pauseAnswers[strings.ToLower(r.text(row, pauseRole))]
	if !known {
		r.cellFault(row, pauseRole, "%q is neither yes nor no", r.text(row, pauseRole))
	}
	parsed.noPause = !pauses
	return parsed
}

// start reads a time at which work may or must start.
func (r *rowReader) start(row table.Row, meaning role) *int {
	time := r.times.moment(r.sheet, row, meaning)
	if time != nil && *time < 0 {
		r.cellFault(row, meaning, "%s is less than 0", r.text(row, meaning))
		return nil
	}
	return time
}

// choices returns a choice for each of a row's machines with each of its crews.
func (r *rowReader) choices(row table.Row, duration int) []jobshop.Choice {
	if _, ok := r.filled(row, machineRole); !ok {
		return nil
	}
	crews := [][]int{nil}
	if r.text(row, operatorRole) != "" {
		crews = nil
		for _, crew := range r.operatorLists.alternatives(row) {
			var needs []int
			for _, name := range split(crew, bothSeparator) {
				needs = append(needs, r.operators.add(r.sheet, row, operatorRole, name))
			}
			slices.Sort(needs)
			if len(slices.Compact(slices.Clone(needs))) < len(needs) {
				r.cellFault(row, operatorRole, "%q names one operator or pool twice; an operation can hold only one of each", crew)
			}
			crews = append(crews, needs)
		}
	}
	var choices []jobshop.Choice
	for _, name := range r.machineLists.alternatives(row) {
		machine := r.machines.add(r.sheet, row, machineRole, name)
		for _, needs := range crews {
			choices = append(choices, jobshop.Choice{Machine: machine, Duration: duration, Needs: needs})
		}
	}
	return choices
}
