package plan

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// This file reads an earlier schedule, as a warm start or to reschedule from.

var scheduleVocabulary = vocabulary{
	jobRole: operationsVocabulary[jobRole], stepRole: operationsVocabulary[stepRole], machineRole: machineHeadings,
	operatorRole: "", startRole: "starttime",
}

// listing is an operation as an earlier schedule lists it.
type listing struct {
	job               string
	step              int
	machine, operator string
	start             int // as times are while a plan is read
}

// readListings reads a schedule in any of the forms that a [Timetable] is written in.
func readListings(ctx context.Context, file File, t *times) ([]listing, error) {
	s, err := scheduleSheet(ctx, file)
	if err != nil {
		return nil, err
	}
	if !s.require(jobRole, stepRole, startRole) {
		return nil, s.err()
	}
	own := newTimes()
	own.unit, own.zone = unit{name: t.name, size: t.size}, t.zone
	own.survey(s, "")
	if own.dated != t.dated && len(s.Rows) > 0 {
		return nil, input.Errorf("%s: one of the schedule and the plan has dates, and the other has numbers", file.Name)
	}
	t.zone = own.zone
	listings := make([]listing, 0, len(s.Rows))
	for _, row := range s.Rows {
		l := listing{job: s.text(row, jobRole), machine: s.text(row, machineRole), operator: s.text(row, operatorRole)}
		l.step, _ = s.whole(row, stepRole, jobshop.MaxHorizon)
		s.filled(row, startRole)
		if start := own.moment(s, row, startRole); start != nil {
			l.start = max(0, *start)
		}
		listings = append(listings, l)
	}
	return listings, s.err()
}

func scheduleSheet(ctx context.Context, file File) (*sheet, error) {
	c, err := file.open(ctx)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	tables := make([]*table.Table, 1)
	if !workbook.Is(c.start) && strings.HasPrefix(strings.TrimSpace(c.text()), "{") {
		tables[0], err = tableOfJSON(c)
	} else {
		tables, err = readTables(ctx, file, scheduleKind)
	}
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return nil, input.Errorf("%s: the schedule is empty", file.Name)
	}
	// Our own columns come first, and a carried one may have a heading like theirs.
	s := &sheet{Table: tables[0], findings: &findings{}}
	for i, text := range slices.Backward(s.Columns) {
		h := parseHeading(text)
		if meaning, _ := scheduleVocabulary.lookUp(h.key()); meaning != noRole {
			s.columns[meaning] = &column{heading: h, index: i, role: meaning}
		}
	}
	return s, nil
}

// tableOfJSON takes a timetable, or a result that holds one under "schedule".
func tableOfJSON(c *content) (*table.Table, error) {
	const maxBytes = 4 * jobshop.MaxFileBytes
	data, err := io.ReadAll(io.LimitReader(input.Text(c), maxBytes))
	if err != nil {
		return nil, err
	}
	found, err := DecodeTimetable(c.name, data)
	if err != nil {
		return nil, err
	}
	rows := []table.Row{{Cells: []string{"job", "step", "machine", "operator", "start (" + found.Unit + ")"}}}
	for i, e := range found.Operations {
		start := cmp.Or(e.StartsAt, table.FormatNumber(e.Start))
		rows = append(rows, table.Row{Line: i + 1, Cells: []string{e.Job, table.FormatNumber(float64(e.Step)), e.Machine, e.Operator, start}})
	}
	t, err := table.FromRows(c.name, rows[:1])
	t.Rows = rows[1:]
	return t, err
}

// match pairs the shop's operations with their listings. One that the schedule lacks gets nil. It also counts the
// listings that are left over.
func (p *Plan) match(name string, listings []listing) (matched [][]*listing, gone int, err error) {
	type key struct {
		job  string
		step int
	}
	byKey := make(map[key][]*listing, len(listings))
	for i := range listings {
		l := &listings[i]
		byKey[key{l.job, l.step}] = append(byKey[key{l.job, l.step}], l)
	}
	gone = len(listings)
	matched = make([][]*listing, len(p.Shop.Jobs))
	for j, job := range p.Shop.Jobs {
		matched[j] = make([]*listing, len(job.Operations))
		for k := range job.Operations {
			operation := &job.Operations[k]
			at := key{job.Name, operation.Step}
			candidates := byKey[at]
			shared := operation.Parallel || k+1 < len(job.Operations) && job.Operations[k+1].Parallel
			if len(candidates) > 1 && !shared {
				return nil, 0, input.Errorf("%s: job %q, step %d is listed twice", name, job.Name, operation.Step)
			}
			i := slices.IndexFunc(candidates, func(l *listing) bool { return !shared || p.choiceFor(operation, l) >= 0 })
			if i >= 0 {
				matched[j][k] = candidates[i]
				byKey[at] = slices.Delete(candidates, i, i+1)
				gone--
			}
		}
	}
	return matched, gone, nil
}

// choiceFor returns the index of an operation's choice that is nearest to a listing, or -1 if it has none on that machine.
func (p *Plan) choiceFor(operation *jobshop.Operation, l *listing) int {
	found := -1
	for c, choice := range slices.Backward(operation.Choices) {
		if p.Shop.Machines[choice.Machine] != l.machine && (l.machine != "" || len(operation.Choices) > 1) {
			continue
		}
		found = c
		if p.crew(choice) == l.operator {
			break
		}
	}
	return found
}

func (p *Plan) times() *times {
	t := newTimes()
	t.unit, t.dated, t.zone = p.unit, p.dated, p.zone
	return t
}

// ReadStart reads a schedule to serve as a warm start, whose machines and order of work count. Operations that it lacks
// go last, and those that the plan lacks are ignored; the notes say so.
func (p *Plan) ReadStart(ctx context.Context, file File) (schedule jobshop.Schedule, notes []string, err error) {
	listings, err := readListings(ctx, file, p.times())
	if err != nil {
		return nil, nil, err
	}
	matched, gone, err := p.match(file.Name, listings)
	if err != nil {
		return nil, nil, err
	}
	if gone == len(listings) && !p.rescheduling {
		return nil, nil, input.Errorf("%s: none of the plan's operations is in this schedule", file.Name)
	}
	schedule, added := p.Shop.NewSchedule(), 0
	for j := range matched {
		for k, l := range matched[j] {
			operation := &p.Shop.Jobs[j].Operations[k]
			if l == nil {
				schedule[j][k] = operation.Place(0, jobshop.MaxHorizon)
				added++
				continue
			}
			schedule[j][k] = operation.Place(max(0, p.choiceFor(operation, l)), p.down(l.start+p.tick/2))
		}
	}
	if added+gone > 0 && !p.rescheduling {
		notes = append(notes, describeChange(added, gone)+"; with --now, the schedule would stay close to it")
	}
	return schedule, notes, nil
}

func describeChange(added, gone int) string {
	return "since the warm start, the plan has gained " + counted(added, "operation") + " and lost " + table.FormatNumber(float64(gone))
}

// readPrevious gives the operations their places in the schedule to stay close to.
func (p *Plan) readPrevious(ctx context.Context, file File, t *times, f *findings) error {
	listings, err := readListings(ctx, file, t)
	if err != nil {
		return err
	}
	matched, gone, err := p.match(file.Name, listings)
	if err != nil {
		return err
	}
	added := 0
	for j := range matched {
		for k, l := range matched[j] {
			operation := &p.Shop.Jobs[j].Operations[k]
			if l == nil {
				added++
				continue
			}
			operation.Previous = &jobshop.Placement{Machine: math.MinInt, Start: l.start}
			if c := p.choiceFor(operation, l); c >= 0 {
				*operation.Previous = operation.Place(c, l.start)
			}
		}
	}
	p.rescheduling = true
	f.notef("%s", describeChange(added, gone))
	return nil
}
