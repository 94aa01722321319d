// Package plan reads a planner's tables, as CSV files or one workbook, into a shop, and writes its schedules back in the
// planner's own names, units and dates. What it cannot be sure of it refuses, and it lists all faults at once.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// Options are what a user gives beside the operations. All may be empty. Each is named as its flag is.
type Options struct {
	// A file takes the place of the workbook's sheets of its kind.
	Setups, Calendar, Resources *File
	// WarmStart matters to [Read] only with Now: it is then the schedule to stay close to.
	WarmStart *File
	Objective string
	Columns   []string // each OURS=THEIRS
	Now       string
	TimeZone  string
	DateOrder string
	SameStep  string
}

// NeedTable reports whether any option is set that only a planner's table takes.
func (o Options) NeedTable() bool {
	hasTables := o.Setups != nil || o.Calendar != nil || o.Resources != nil
	hasObjective := o.Objective != "" && o.Objective != jobshop.Makespan.String()
	return hasTables || hasObjective || len(o.Columns) > 0 || o.Now+o.TimeZone+o.DateOrder+o.SameStep != ""
}

// Plan is a shop with what it takes to speak of it in the planner's terms.
type Plan struct {
	Shop *jobshop.Shop
	Clock
	// Notes tell the user how the files were read.
	Notes []string

	weight       int  // millionths in one of the shop's units of weight
	now          *int // in ticks
	fromTable    bool
	rescheduling bool       // from a previous schedule
	columns      []string   // the headings of the carried columns
	carried      []int      // their indexes in a row
	details      [][]detail // like the shop's jobs; nil if they would add nothing to a timetable
}

// Of returns the plan of a shop whose times and weights are bare numbers.
func Of(shop *jobshop.Shop) *Plan {
	return &Plan{Shop: shop, Clock: Clock{unit: unit{size: abstract}, tick: abstract}, weight: abstract}
}

// Value converts a value of the shop's objective, or a bound on it, to the planner's units.
func (p *Plan) Value(objective float64) float64 {
	top, bottom := 1, 1
	if p.Shop.Objective != jobshop.LateJobs {
		common := gcd(p.tick, p.unit.size)
		top, bottom = p.tick/common, p.unit.size/common
	}
	if p.Shop.Objective != jobshop.Makespan {
		common := gcd(p.weight, abstract)
		top, bottom = top*(p.weight/common), bottom*(abstract/common)
	}
	return objective * float64(top) / float64(bottom)
}

// FromTable reports whether the plan came from a planner's table.
func (p *Plan) FromTable() bool { return p.fromTable }

// Rescheduling reports whether the plan stays close to a previous schedule.
func (p *Plan) Rescheduling() bool { return p.rescheduling }

// Read reads a planner's table or workbook, or a shop in a layout of the literature, telling them apart by content.
// A layout ignores the options. If the file is something else, such as a MILP, the error wraps [jobshop.ErrNotShop].
func Read(ctx context.Context, file File, options Options) (*Plan, error) {
	r := &reader{ctx: ctx, options: options, findings: &findings{}, tables: map[string][]*table.Table{}}
	r.mappings = parseMappings(options.Columns, r.findings)
	c, err := file.open(ctx)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	var operations *table.Table
	switch {
	case workbook.Is(c.start):
		operations, err = r.readWorkbook(c)
	case c.isTable(r.mappings):
		operations, err = table.Read(c.name, c)
	default:
		return readLayout(c)
	}
	if err != nil {
		return nil, err
	}
	return r.read(operations)
}

// reader holds what the steps of reading share.
type reader struct {
	ctx     context.Context
	options Options
	*findings
	mappings []*mapping
	tables   map[string][]*table.Table // by kind, but for the operations
}

func (r *reader) files() map[string]*File {
	return map[string]*File{setupsKind: r.options.Setups, calendarKind: r.options.Calendar, resourcesKind: r.options.Resources}
}

func (r *reader) readWorkbook(c *content) (*table.Table, error) {
	b, err := c.book()
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{setupsKind, calendarKind, resourcesKind} {
		if file := r.files()[kind]; file != nil && len(b.byKind[kind]) > 0 {
			r.notef("%s takes the place of sheet %s", file.Name, quoted(b.byKind[kind]))
		} else if r.tables[kind], err = b.tables(r.ctx, kind); err != nil && !r.keep(err) {
			return nil, err
		}
	}
	return b.operations(r.ctx, r.mappings, r.findings)
}

// keep adds an error to the faults, if it is one in the user's files.
func (r *reader) keep(err error) bool {
	if input.IsError(err) {
		r.faultf("%v", err)
	}
	return input.IsError(err)
}

func readLayout(c *content) (*Plan, error) {
	shop, err := jobshop.Read(c.name, c)
	if err != nil {
		return nil, err
	}
	return Of(shop), nil
}

// sheets returns the tables of a kind with their roles.
func (r *reader) sheets(kind string, v vocabulary) (sheets []*sheet, err error) {
	tables := r.tables[kind]
	if file := r.files()[kind]; file != nil {
		if tables, err = readTables(r.ctx, *file, kind); err != nil {
			if r.keep(err) {
				err = nil
			}
			return nil, err
		}
	}
	if len(tables) > 1 && kind != calendarKind {
		r.faultf("%s: there is more than one sheet of %s", tables[1].Name, kind)
	}
	for _, t := range tables {
		sheets = append(sheets, newSheet(t, v, r.mappings, r.findings))
	}
	return sheets, nil
}

// read makes a plan of the operations table and the others.
func (r *reader) read(t *table.Table) (*Plan, error) {
	operations := newSheet(t, operationsVocabulary, r.mappings, r.findings)
	operations.require(jobRole, machineRole, durationRole)
	setups, setupsErr := r.sheets(setupsKind, setupsVocabulary)
	calendars, calendarsErr := r.sheets(calendarKind, calendarVocabulary)
	resources, resourcesErr := r.sheets(resourcesKind, resourcesVocabulary)
	if err := cmp.Or(setupsErr, calendarsErr, resourcesErr); err != nil {
		return nil, err
	}
	r.checkOptions()
	now := r.nowSheet()
	times := r.findTimes(operations, append(slices.Clone(calendars), now))

	jobs := &jobReader{rowReader: newRowReader(operations, times), sameStep: r.options.SameStep}
	shop := &jobshop.Shop{Objective: r.objective(operations)}
	var err error
	if shop.Jobs, err = jobs.readJobs(r.ctx); err != nil {
		return nil, err
	}
	shop.Machines = jobs.machines.list
	shop.Resources = readResources(append(resources, nil)[0], jobs.rowReader)
	for _, s := range setups {
		shop.Setups = readSetups(s, jobs.rowReader)
	}
	if len(setups) == 0 && len(jobs.families.list) > 0 {
		r.notef("column %q has no effect, as there is no table of set-ups", operations.title(operations.columns[familyRole]))
	}
	cal := &calendar{machines: map[int]*hours{}, operators: map[int]*hours{}}
	for _, s := range calendars {
		cal.read(s, jobs.rowReader)
	}
	if _, err := shop.JobOrder(); err != nil {
		r.faultf("%s: %v", t.Name, err)
	}

	p := &Plan{Shop: shop, fromTable: true, details: jobs.details, now: times.moment(now, now.Rows[0], releaseRole)}
	for _, c := range jobs.carried {
		p.columns, p.carried = append(p.columns, operations.title(c)), append(p.carried, c.index)
	}
	if p.now != nil && r.options.WarmStart != nil && len(r.faults) == 0 {
		if err := p.readPrevious(r.ctx, *r.options.WarmStart, times, r.findings); err != nil {
			return nil, err
		}
	}
	p.Clock = Clock{unit: times.unit, dated: times.dated, zone: times.zone, tick: 1}
	start := r.findStart(p, operations, cal, times)
	if err := r.err(); err != nil {
		return nil, err
	}
	r.finish(p, operations, cal, start)
	p.Notes = r.notes
	if p.carried == nil && !operations.has(setupRole) && !operations.has(familyRole) {
		p.details = nil // they hold the whole table, which is most of a large plan's memory
	}
	return p, cmp.Or(r.ctx.Err(), r.err())
}

func (r *reader) checkOptions() {
	for _, m := range r.mappings {
		if !m.used {
			r.faultf("--column: no table has both a column %q and a use for %q", m.theirs, strings.Join(m.ours.words, " "))
		}
	}
	if !slices.Contains([]string{"", dayFirst, monthFirst}, r.options.DateOrder) {
		r.faultf("--date-order is %q, and must be %s or %s", r.options.DateOrder, dayFirst, monthFirst)
	}
	if !slices.Contains([]string{"", either, both}, r.options.SameStep) {
		r.faultf("--same-step is %q, and must be %s or %s", r.options.SameStep, either, both)
	}
}

// nowSheet presents --now as a table of one cell, so that it is read as any other time is.
func (r *reader) nowSheet() *sheet {
	t, _ := table.FromRows("--now", []table.Row{{Cells: []string{"now"}}}) // it has a header
	t.Rows = []table.Row{{Cells: []string{strings.TrimSpace(r.options.Now)}}}
	s := &sheet{Table: t, findings: r.findings}
	s.columns[releaseRole] = &column{role: releaseRole}
	return s
}

// findTimes decides whether the plan has dates, and what its unit and time zone are.
func (r *reader) findTimes(operations *sheet, others []*sheet) *times {
	t := newTimes()
	if name := r.options.TimeZone; name != "" {
		zone, err := time.LoadLocation(name)
		if err != nil || name == "Local" {
			r.faultf("--time-zone: %q is not the name of a time zone, such as Europe/Berlin", name)
		}
		t.zone, t.zoneGiven = zone, true
	}
	t.survey(operations, r.options.DateOrder)
	for _, s := range others {
		t.survey(s, r.options.DateOrder)
	}
	t.unit = findUnit(operations, t.dated)
	t.refuseDisguises(operations)
	for _, s := range others[:len(others)-1] { // the last is --now, which the user has just typed
		t.refuseDisguises(s)
	}
	return t
}

func (r *reader) objective(operations *sheet) jobshop.Objective {
	name, hasDue := r.options.Objective, operations.has(dueRole)
	objective := jobshop.Objective(slices.Index(jobshop.Objectives, name))
	switch {
	case name == "" && hasDue:
		return jobshop.Tardiness
	case name == "":
		if operations.has(weightRole) {
			r.notef("column %q has no effect, as no job is due", operations.title(operations.columns[weightRole]))
		}
	case objective < 0:
		r.faultf("--objective is %q, and must be one of %s", name, strings.Join(jobshop.Objectives, ", "))
	case objective != jobshop.Makespan:
		operations.require(dueRole)
		return objective
	}
	return jobshop.Makespan
}

// findStart returns the time before which no work is planned, and sets the clock's origin, which is earlier if some work
// has already begun.
func (r *reader) findStart(p *Plan, operations *sheet, cal *calendar, t *times) int {
	if cal.hasShifts() && !p.dated {
		r.faultf("%s: weekly shifts need dates; write the plan's times as dates, or say when it starts with --now", operations.Name)
	}
	if cal.hasShifts() && !t.zoneGiven && len(t.offsets) > 1 {
		r.faultf("%s: the dates have several offsets from UTC, so the shifts' time zone is unclear; give --time-zone", operations.Name)
	}
	released, begun, unreleased := math.MaxInt, math.MaxInt, 0
	for _, job := range p.Shop.Jobs {
		for k := range job.Operations {
			operation := &job.Operations[k]
			if operation.Release > 0 {
				released = min(released, operation.Release)
			} else if k == 0 && operation.Fixed == nil && operation.After == nil {
				unreleased++
			}
			if operation.Fixed != nil {
				begun = min(begun, *operation.Fixed)
			}
			if operation.Previous != nil {
				begun = min(begun, operation.Previous.Start)
			}
		}
	}
	switch {
	case !p.dated && p.now == nil:
		return 0
	case !p.dated:
		return max(0, *p.now)
	case p.now != nil:
		p.origin = min(*p.now, begun)
		return *p.now
	}
	p.origin = min(released, begun)
	switch {
	case p.origin == math.MaxInt && r.options.Now == "" && !operations.has(releaseRole), p.origin == math.MaxInt && len(r.faults) == 0:
		r.faultf("%s: the plan has dates, but none says when work may start; give --now, such as --now \"2027-01-04 06:00\", or a column release", operations.Name)
	case unreleased > 0 && len(r.faults) == 0:
		r.notef("the plan starts at %s, its earliest release or fixed start, and so may the %s with no release; --now sets another start",
			p.Format(0), counted(unreleased, "job"))
	}
	return p.origin
}

// finish turns the times into ticks, and checks what only the whole shop shows.
func (r *reader) finish(p *Plan, operations *sheet, cal *calendar, start int) {
	shop := p.Shop
	for _, job := range shop.Jobs {
		for k := range job.Operations {
			job.Operations[k].Release = max(job.Operations[k].Release, p.origin)
		}
	}
	closed := p.layOut(cal, shop)
	if !p.chooseTick(shop, closed.lists, start) {
		step := fmt.Sprintf("%v %s", p.Length(1), p.unit.name)
		if p.dated {
			step = (time.Duration(p.tick) * time.Microsecond).String()
		}
		r.notef("times are rounded to %s, and durations upwards", strings.TrimSpace(step))
	}
	p.convert(shop)
	p.weight = convertWeights(shop)
	if len(closed.lists) > 1 || len(closed.lists[0]) > 0 {
		p.addCalendars(shop, closed)
	}
	if err := shop.Validate(); err != nil {
		r.faultf("%s: %v", operations.Name, err)
		return
	}
	if p.now != nil {
		p.now = new(p.up(start))
		p.freeze(r.findings)
	}
	for j, job := range shop.Jobs {
		for k := range job.Operations {
			if operation := &job.Operations[k]; (shop.Calendars != nil) && !shop.CanRun(operation) {
				r.faultf("%s: line %d: %s can never run: its machine, with any operator, is never open for long enough",
					operations.Name, p.details[j][k].rows[0].Line, shop.Describe(jobshop.Index{Job: j, Operation: k}))
			}
		}
	}
}
