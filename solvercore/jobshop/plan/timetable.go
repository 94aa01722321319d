package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// A timetable has version 1 if its shop is plain and its times are whole numbers, and otherwise 2.
const newestVersion = 2

// Timetable is a checked schedule in the planner's own terms, with all that a Gantt chart needs.
// Its times are numbers of the unit from the origin. In a plan with dates, a field that ends in At repeats one as a date.
type Timetable struct {
	Version  int     `json:"version"`
	Makespan float64 `json:"makespan"`
	// Minimized names the objective, and Objective is its value. Both are left out for the makespan.
	Minimized string   `json:"minimized,omitempty"`
	Objective *float64 `json:"objective,omitempty"`
	Unit      string   `json:"unit,omitempty"`
	Origin    string   `json:"origin,omitempty"`
	TimeZone  string   `json:"timeZone,omitempty"`
	Now       *float64 `json:"now,omitempty"`
	Moved     *int     `json:"moved,omitempty"`
	// Columns are the headings of the cells that each operation carries.
	Columns    []string `json:"columns,omitempty"`
	Operations []Entry  `json:"operations"`
	// Jobs are listed if any is due, or has a deadline.
	Jobs   []JobEntry    `json:"jobs,omitempty"`
	Closed []ClosedEntry `json:"closed,omitempty"`
}

// DecodeTimetable reads a timetable's JSON, of any version, or a result that holds one under "schedule".
func DecodeTimetable(name string, data []byte) (*Timetable, error) {
	var document struct {
		Timetable
		Schedule *Timetable `json:"schedule"`
	}
	// Entries are large, so growing their list would take several times its memory.
	document.Operations = make([]Entry, 0, min(bytes.Count(data, []byte(`"step":`)), jobshop.MaxOperations))
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, input.Errorf("%s: not a schedule: %w", name, err)
	}
	t := cmp.Or(document.Schedule, &document.Timetable)
	return t, input.CheckVersion(name, t.Version, newestVersion)
}

// Entry is one operation of a timetable.
type Entry struct {
	Job       string  `json:"job"`
	Step      int     `json:"step"`
	Operation string  `json:"operation,omitempty"`
	Machine   string  `json:"machine"`
	Start     float64 `json:"start"`
	End       float64 `json:"end"`
	StartsAt  string  `json:"startsAt,omitempty"`
	EndsAt    string  `json:"endsAt,omitempty"`
	Operator  string  `json:"operator,omitempty"` // several are joined by " + "
	Family    string  `json:"family,omitempty"`
	// Setup is the part of its own work that is set-up. Changeover is the gap that it needs after the operation before it.
	Setup      float64 `json:"setup,omitempty"`
	Changeover float64 `json:"changeover,omitempty"`
	// Pauses are the stretches between its start and its end in which no work is done.
	Pauses    [][2]float64 `json:"pauses,omitempty"`
	Fixed     bool         `json:"fixed,omitempty"`
	MovedFrom *Place       `json:"movedFrom,omitempty"`
	WaitedFor *Wait        `json:"waitedFor,omitempty"`
	Cells     []string     `json:"cells,omitempty"`
}

// Place is where the previous schedule had an operation. Machine is empty if it is no longer a choice.
type Place struct {
	Machine string  `json:"machine,omitempty"`
	Start   float64 `json:"start"`
}

// Wait is why an operation starts no sooner.
type Wait struct {
	Cause     jobshop.Cause `json:"cause"`
	Operation *int          `json:"operation,omitempty"` // the one that it waited for, as an index into the operations
	Operator  string        `json:"operator,omitempty"`
	Closed    bool          `json:"closed,omitempty"` // it then waited for open time, too
}

// JobEntry is one job of a timetable.
type JobEntry struct {
	Job        string   `json:"job"`
	End        float64  `json:"end"`
	EndsAt     string   `json:"endsAt,omitempty"`
	Due        *float64 `json:"due,omitempty"`
	DueAt      string   `json:"dueAt,omitempty"`
	Deadline   *float64 `json:"deadline,omitempty"`
	DeadlineAt string   `json:"deadlineAt,omitempty"`
	Weight     *float64 `json:"weight,omitempty"`
	Lateness   float64  `json:"lateness"`
	// Chain is the work that makes a late job late, as indexes into the operations, in order of time. Each waited for
	// the one before. Reason says the same in words. Both keep only the end of a long chain.
	Chain  []int  `json:"chain,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// ClosedEntry is the closed time of a machine or of an operator, up to the last end.
type ClosedEntry struct {
	Machine   string       `json:"machine,omitempty"`
	Operator  string       `json:"operator,omitempty"`
	Intervals [][2]float64 `json:"intervals"`
}

// Timetable checks a schedule and lists it job by job.
func (p *Plan) Timetable(schedule jobshop.Schedule) (*Timetable, error) {
	e, err := p.Shop.Evaluate(schedule)
	if err != nil {
		return nil, err
	}
	t := &Timetable{Version: 1, Makespan: p.Length(e.Makespan), Unit: p.Unit(), Origin: p.stamp(0), Columns: p.columns}
	plain := p.Shop.Plain()
	if !plain || p.dated || p.tick != p.unit.size {
		t.Version = newestVersion
	}
	if p.Shop.Objective != jobshop.Makespan {
		t.Minimized, t.Objective = p.Shop.Objective.String(), new(p.Value(float64(e.Objective)))
	}
	if p.dated && p.zone != nil {
		t.TimeZone = p.zone.String()
	}
	if p.now != nil {
		t.Now = new(p.Length(*p.now))
	}
	if p.rescheduling {
		t.Moved = &e.Moved
	}
	t.Operations = make([]Entry, 0, p.Shop.OperationCount())
	for j := range e.Bookings {
		for k := range e.Bookings[j] {
			t.Operations = append(t.Operations, p.entry(e, &e.Bookings[j][k]))
		}
	}
	promised := slices.ContainsFunc(p.Shop.Jobs, func(job jobshop.Job) bool { return job.Due != nil || job.Deadline != nil })
	if !plain || promised {
		reasons := newReasons(p, e)
		reasons.addWaits(t.Operations)
		if promised {
			t.Jobs = reasons.jobs()
		}
		t.Closed = p.closedUntil(e.Makespan)
	}
	return t, nil
}

// wallClock is the layout of a stamp, up to any offset.
const wallClock = "2006-01-02T15:04:05"

// stamp writes a tick as a date for a program to read. It is empty in a plan with no dates.
func (c Clock) stamp(ticks int) string {
	switch {
	case !c.dated:
		return ""
	case c.zone == nil:
		return c.Date(ticks).Format(wallClock)
	}
	return c.Date(ticks).Format(time.RFC3339)
}

func (p *Plan) crew(choice jobshop.Choice) string {
	var names []string
	for _, r := range choice.Needs {
		names = append(names, p.Shop.Resources[r].Name)
	}
	return strings.Join(names, " + ")
}

func (p *Plan) entry(e *jobshop.Evaluation, b *jobshop.Booking) Entry {
	operation := p.Shop.At(b.Index)
	entry := Entry{
		Job: p.Shop.Jobs[b.Job].Name, Step: operation.Step, Operation: operation.Name, Machine: p.Shop.Machines[b.Machine],
		Start: p.Length(b.Start), End: p.Length(b.End), StartsAt: p.stamp(b.Start), EndsAt: p.stamp(b.End),
		Operator: p.crew(b.Choice), Family: operation.Family, Changeover: p.Length(b.Setup), Fixed: operation.Fixed != nil,
	}
	if b.End-b.Start > b.Duration {
		worked := p.Shop.Worked(b.Choice, b.Start, b.Duration)
		for i := 1; i < len(worked); i++ {
			entry.Pauses = append(entry.Pauses, [2]float64{p.Length(worked[i-1].Until), p.Length(worked[i].From)})
		}
	}
	if e.HasMoved(b.Index) {
		entry.MovedFrom = &Place{Start: p.Length(operation.Previous.Start)}
		if m := operation.Previous.Machine; m >= 0 {
			entry.MovedFrom.Machine = p.Shop.Machines[m]
		}
	}
	if p.details != nil {
		p.details[b.Job][b.Operation].fill(&entry, p, b.Choice)
	}
	return entry
}

// fill adds what the row of the chosen machine says, or else another of the operation's rows.
func (d detail) fill(entry *Entry, p *Plan, choice jobshop.Choice) {
	chosen := &d.rows[0]
	for i := range d.rows {
		if slices.ContainsFunc(d.rows[i].choices, func(c jobshop.Choice) bool { return sameChoice(c, choice) }) {
			chosen = &d.rows[i]
		}
	}
	entry.Family, entry.Setup = d.family, float64(chosen.setup)/float64(p.unit.size)
	for _, column := range p.carried {
		cell := chosen.Cells[column]
		for i := range d.rows {
			cell = cmp.Or(cell, d.rows[i].Cells[column])
		}
		entry.Cells = append(entry.Cells, cell)
	}
}

func (r *reasons) jobs() (jobs []JobEntry) {
	p, e := r.Plan, r.evaluation
	for j, job := range p.Shop.Jobs {
		entry := JobEntry{Job: job.Name, End: p.Length(e.JobEnds[j]), EndsAt: p.stamp(e.JobEnds[j]), Lateness: p.Length(e.Lateness(j))}
		if due := job.Due; due != nil {
			entry.Due, entry.DueAt = new(p.Length(due.Time)), p.stamp(due.Time)
			entry.Weight = new(float64(due.Weight*p.weight) / abstract)
		}
		if job.Deadline != nil {
			entry.Deadline, entry.DeadlineAt = new(p.Length(*job.Deadline)), p.stamp(*job.Deadline)
		}
		if entry.Lateness > 0 {
			entry.Chain, entry.Reason = r.explain(j)
		}
		jobs = append(jobs, entry)
	}
	return jobs
}

func (p *Plan) closedUntil(last int) (entries []ClosedEntry) {
	add := func(entry ClosedEntry, calendar jobshop.Calendar) {
		for _, closed := range calendar {
			if closed.From < last {
				entry.Intervals = append(entry.Intervals, [2]float64{p.Length(closed.From), p.Length(min(closed.Until, last))})
			}
		}
		if entry.Intervals != nil {
			entries = append(entries, entry)
		}
	}
	for m, calendar := range p.Shop.Calendars {
		add(ClosedEntry{Machine: p.Shop.Machines[m]}, calendar)
	}
	for _, resource := range p.Shop.Resources {
		add(ClosedEntry{Operator: resource.Name}, resource.Closed)
	}
	return entries
}

// MaxTimetableBytes bounds the size of the plan's timetable as JSON and CSV together, but for its reasons and closed time.
func (p *Plan) MaxTimetableBytes() (size int64) {
	const perNameByte = 8 // with JSON's escapes
	perOperation := int64(150)
	if p.dated || !p.Shop.Plain() {
		perOperation = 500
	}
	longestMachine := 0
	for _, machine := range p.Shop.Machines {
		longestMachine = max(longestMachine, len(machine))
	}
	for j, job := range p.Shop.Jobs {
		for k := range job.Operations {
			names := len(job.Name) + len(job.Operations[k].Name) + longestMachine
			for _, column := range p.carried {
				names += len(p.details[j][k].rows[0].Cells[column]) + 1
			}
			size += perOperation + perNameByte*int64(names)
		}
	}
	return size
}

// HasDueDates reports whether any job is due.
func (t *Timetable) HasDueDates() bool {
	return slices.ContainsFunc(t.Jobs, func(job JobEntry) bool { return job.Due != nil })
}

// UnitSize is the length of the unit, or 0 if that is no known unit of time.
func (t *Timetable) UnitSize() time.Duration {
	return time.Duration(unitSizes[t.Unit]) * time.Microsecond
}

// LateJobs returns the late jobs, the costliest first.
func (t *Timetable) LateJobs() []JobEntry {
	late := slices.DeleteFunc(slices.Clone(t.Jobs), func(job JobEntry) bool { return job.Lateness == 0 })
	slices.SortStableFunc(late, func(a, b JobEntry) int { return cmp.Compare(b.Lateness**b.Weight, a.Lateness**a.Weight) })
	return late
}

// ByMachine lists each machine's operations in the order of their starts.
func (t *Timetable) ByMachine() [][]Entry {
	counts := map[string]int{}
	for i := range t.Operations {
		counts[t.Operations[i].Machine]++
	}
	byName := map[string][]Entry{}
	for name, count := range counts {
		byName[name] = make([]Entry, 0, count)
	}
	for _, entry := range t.Operations {
		byName[entry.Machine] = append(byName[entry.Machine], entry)
	}
	var lists [][]Entry
	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNames) {
		slices.SortStableFunc(byName[name], func(a, b Entry) int { return cmp.Compare(a.Start, b.Start) })
		lists = append(lists, byName[name])
	}
	return lists
}

// compareNames puts M2 before M10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
