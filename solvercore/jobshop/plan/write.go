package plan

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/table"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// moment is a cell that holds a point in time, as a timetable's two fields give it.
type moment struct {
	value float64
	stamp string
}

// momentOf returns an empty cell if there is no value.
func momentOf(value *float64, stamp string) any {
	if value == nil {
		return nil
	}
	return moment{*value, stamp}
}

// field is a column of a written schedule. Its cells are strings, numbers, moments or nil.
type field struct {
	heading string
	cell    func(*Entry) any
}

// withUnit adds the plan's unit to a heading, if the other times are dates and so do not show it.
func (t *Timetable) withUnit(heading string) string {
	if t.Origin == "" {
		return heading
	}
	return fmt.Sprintf("%s (%s)", heading, t.Unit)
}

// fields returns the six columns of every schedule, those that this plan's rules call for, and the carried ones.
func (t *Timetable) fields() []field {
	fields := []field{
		{"job", func(e *Entry) any { return e.Job }},
		{"step", func(e *Entry) any { return e.Step }},
		{"operation", func(e *Entry) any { return e.Operation }},
		{"machine", func(e *Entry) any { return e.Machine }},
		{"start", func(e *Entry) any { return moment{e.Start, e.StartsAt} }},
		{"end", func(e *Entry) any { return moment{e.End, e.EndsAt} }},
	}
	add := func(heading string, cell func(*Entry) any) {
		for slices.ContainsFunc(fields, func(f field) bool { return strings.EqualFold(f.heading, heading) }) {
			heading += " (input)"
		}
		fields = append(fields, field{heading, cell})
	}
	if slices.ContainsFunc(t.Operations, func(e Entry) bool { return e.Operator != "" }) {
		add("operator", func(e *Entry) any { return e.Operator })
	}
	if slices.ContainsFunc(t.Operations, func(e Entry) bool { return e.Family != "" }) {
		add("family", func(e *Entry) any { return e.Family })
		add(t.withUnit("changeover"), func(e *Entry) any { return e.Changeover })
	}
	if t.HasDueDates() {
		jobs := map[string]JobEntry{}
		for _, job := range t.Jobs {
			jobs[job.Job] = job
		}
		add("due", func(e *Entry) any { return momentOf(jobs[e.Job].Due, jobs[e.Job].DueAt) })
		add(t.withUnit("lateness"), func(e *Entry) any { return jobs[e.Job].Lateness })
	}
	if t.Moved != nil {
		add("moved", func(e *Entry) any {
			if e.MovedFrom == nil {
				return "no"
			}
			return "yes"
		})
	}
	for i, heading := range t.Columns {
		add(heading, func(e *Entry) any {
			if i >= len(e.Cells) {
				return nil
			}
			return e.Cells[i]
		})
	}
	return fields
}

func headingsOf(fields []field) []string {
	headings := make([]string, len(fields))
	for i, f := range fields {
		headings[i] = f.heading
	}
	return headings
}

// WriteCSV writes a row for each operation of one of the plan's timetables.
func (p *Plan) WriteCSV(w io.Writer, t *Timetable) error {
	out, fields := table.NewWriter(w), t.fields()
	if err := out.Write(headingsOf(fields)...); err != nil {
		return err
	}
	cells := make([]string, len(fields))
	for row := range t.Operations {
		for i, f := range fields {
			cells[i] = p.textOf(f.cell(&t.Operations[row]))
		}
		if err := out.Write(cells...); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (c Clock) textOf(cell any) string {
	switch value := cell.(type) {
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	case float64:
		return table.FormatNumber(value)
	case moment:
		return c.Format(int(math.Round(value.value * float64(c.unit.size) / float64(c.tick))))
	}
	return ""
}

// sheetCell turns a moment into a spreadsheet's number or date, which has no time zone.
func sheetCell(cell any) any {
	at, isMoment := cell.(moment)
	if !isMoment {
		return cell
	}
	if date, err := time.Parse(wallClock, at.stamp[:min(len(at.stamp), len(wallClock))]); err == nil {
		return date
	}
	return at.value
}

// Workbook returns an .xlsx file with the sheets Schedule and Orders, and a list of work for each machine.
func (t *Timetable) Workbook() ([]byte, error) {
	const maxMachineSheets = 200 // with more, the lists follow each other on one sheet
	fields := t.fields()
	sheetOf := func(name string, entries []Entry) workbook.Sheet {
		sheet := workbook.Sheet{Name: name, Columns: headingsOf(fields)}
		for e := range entries {
			row := make([]any, len(fields))
			for i, f := range fields {
				row[i] = sheetCell(f.cell(&entries[e]))
			}
			sheet.Rows = append(sheet.Rows, row)
		}
		return sheet
	}
	sheets := []workbook.Sheet{sheetOf("Schedule", t.Operations), t.orders()}
	if lists := t.ByMachine(); len(lists) > maxMachineSheets {
		sheets = append(sheets, sheetOf("Machines", slices.Concat(lists...)))
	} else {
		for _, list := range lists {
			sheets = append(sheets, sheetOf(list[0].Machine, list))
		}
	}
	var file bytes.Buffer
	err := workbook.Write(&file, sheets)
	return file.Bytes(), err
}

func (t *Timetable) orders() workbook.Sheet {
	sheet := workbook.Sheet{Name: "Orders", Columns: []string{"job", "finish", "due", "deadline", "weight", t.withUnit("lateness"), "reason"}}
	jobs := t.Jobs
	if jobs == nil {
		jobs = t.finishes()
	}
	for _, job := range jobs {
		var weight, lateness any
		if job.Weight != nil {
			weight, lateness = *job.Weight, job.Lateness
		}
		finish, due, deadline := moment{job.End, job.EndsAt}, momentOf(job.Due, job.DueAt), momentOf(job.Deadline, job.DeadlineAt)
		sheet.Rows = append(sheet.Rows, []any{job.Job, sheetCell(finish), sheetCell(due), sheetCell(deadline), weight, lateness, job.Reason})
	}
	return sheet
}

// finishes stands in for the jobs of a timetable that does not list them.
func (t *Timetable) finishes() (jobs []JobEntry) {
	for _, e := range t.Operations {
		if len(jobs) == 0 || jobs[len(jobs)-1].Job != e.Job {
			jobs = append(jobs, JobEntry{Job: e.Job})
		}
		if last := &jobs[len(jobs)-1]; e.End >= last.End {
			last.End, last.EndsAt = e.End, e.EndsAt
		}
	}
	return jobs
}
