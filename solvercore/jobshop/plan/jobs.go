package plan

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// The meanings of several rows with one job and step.
const (
	either = "either" // they are choices for one operation
	both   = "both"   // each is an operation, and the next step waits for them all
)

// detail is what the table says of an operation beyond the shop's rules.
type detail struct {
	rows   []operationRow
	family string
}

// jobReader turns the rows of the operations table into jobs.
type jobReader struct {
	*rowReader
	sameStep string
	carried  []*column

	finishedJobs names
	withChoices  int
	details      [][]detail
}

func (r *jobReader) readJobs(ctx context.Context) ([]jobshop.Job, error) {
	r.chooseCarried()
	var rowsByJob [][]operationRow
	finished := 0
	for i, row := range r.Rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		name, _ := r.filled(row, jobRole)
		if r.finished(row) {
			finished++
			r.finishedJobs.add(r.sheet, row, jobRole, name)
			continue
		}
		j := r.jobs.add(r.sheet, row, jobRole, name)
		if j == len(rowsByJob) {
			rowsByJob = append(rowsByJob, nil)
		}
		rowsByJob[j] = append(rowsByJob[j], r.read(row, len(rowsByJob[j])+1))
	}
	if finished > 0 {
		r.notef("left out as finished or cancelled, by column %q: %s", r.title(r.columns[statusRole]), counted(finished, "row"))
	}
	jobs := make([]jobshop.Job, len(rowsByJob))
	r.details = make([][]detail, len(jobs))
	for j, rows := range rowsByJob {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		jobs[j] = r.job(j, rows)
	}
	if r.withChoices > 0 {
		r.notef("rows with the same job and step are read as choices of machine, for %s", counted(r.withChoices, "operation"))
	}
	return jobs, nil
}

// chooseCarried picks the columns that go into the schedule as they are.
func (r *jobReader) chooseCarried() {
	r.carried = r.refuseOthers(operationsVocabulary)
	var unread []string
	for _, c := range r.carried {
		title := r.title(c)
		switch {
		case c.rank == displaced && c.key() == "order" && r.stepSource == noRole:
			r.faultf("%s: column %q may be an order's name or the order of the steps; give --column \"step=%[2]s\" or --column \"notes=%[2]s\"", r.Name, title)
		case c.key() == "priority" && r.has(dueRole) && !r.has(weightRole):
			r.notef("column %q is not used, as 1 may be the most urgent or the least; if more is more urgent, give --column \"weight=%[1]s\"", title)
		}
		if c.role != notesRole {
			unread = append(unread, title)
		}
	}
	if len(unread) > 0 {
		r.notef("carried into the schedule unread: %s", quoted(unread))
	}
	for _, meaning := range []role{numberRole, operationRole, labelRole, quantityRole, statusRole} {
		if r.has(meaning) && meaning != r.stepSource && meaning != r.nameSource {
			r.carried = append(r.carried, r.columns[meaning])
		}
	}
	slices.SortFunc(r.carried, func(a, b *column) int { return a.index - b.index })
}

func (r *jobReader) job(j int, rows []operationRow) jobshop.Job {
	job := jobshop.Job{Name: r.jobs.list[j], Operations: make([]jobshop.Operation, 0, len(rows))}
	job.Deadline = r.agreed(rows, deadlineRole, "job", func(row *operationRow) *int { return row.deadline })
	weight := r.agreed(rows, weightRole, "job", r.weight)
	if due := r.agreed(rows, dueRole, "job", func(row *operationRow) *int { return row.due }); due != nil {
		job.Due = &jobshop.Due{Time: *due, Weight: *cmp.Or(weight, new(abstract))}
	}
	slices.SortStableFunc(rows, func(a, b operationRow) int { return cmp.Compare(a.step, b.step) })
	r.refuseRepeatedNames(rows)
	r.details[j] = make([]detail, 0, len(rows))
	for len(rows) > 0 {
		size := 1
		for size < len(rows) && rows[size].step == rows[0].step {
			size++
		}
		for i, group := range r.operationsOf(job.Name, rows[:size:size]) {
			operation := r.operation(j, group)
			operation.Parallel = i > 0
			job.Operations = append(job.Operations, operation)
			r.details[j] = append(r.details[j], detail{group, operation.Family})
		}
		rows = rows[size:]
	}
	if job.Operations[len(job.Operations)-1].Wait > 0 {
		r.notef("a wait on a job's last step has no effect; for transport to an assembly, add a step of length 0 after it")
	}
	return job
}

// weight returns a row's weight in millionths.
func (r *jobReader) weight(row *operationRow) *int {
	if r.text(row.Row, weightRole) == "" {
		return nil
	}
	weight, _ := r.number(row.Row, weightRole, jobshop.MaxWeight)
	return new(int(math.Round(weight * abstract)))
}

// agreed returns the value that the rows of a job or of an operation give, if any does.
func (r *jobReader) agreed(rows []operationRow, meaning role, whose string, valueOf func(*operationRow) *int) *int {
	if !r.has(meaning) {
		return nil
	}
	var value *int
	var source table.Row
	for i := range rows {
		switch own := valueOf(&rows[i]); {
		case own == nil:
		case value == nil:
			value, source = own, rows[i].Row
		case *own != *value:
			r.cellFault(rows[i].Row, meaning, "%q differs from %q on line %d, and one %s has one %s", r.text(rows[i].Row, meaning),
				r.text(source, meaning), source.Line, whose, meaning)
		}
	}
	return value
}

// refuseRepeatedNames reports, in a table with no steps, one operation's name on consecutive rows of a job.
func (r *jobReader) refuseRepeatedNames(rows []operationRow) {
	for i := 1; i < len(rows) && r.stepSource == noRole; i++ {
		if name := rows[i].name; name != "" && name == rows[i-1].name {
			r.cellFault(rows[i].Row, r.nameSource, "%q is also on line %d, so it may be a second step or a choice of machine; "+
				"add a column step, and give choices the same number", name, rows[i-1].Line)
		}
	}
}

// operationsOf groups the rows of one step into operations.
func (r *jobReader) operationsOf(job string, rows []operationRow) [][]operationRow {
	switch {
	case len(rows) == 1:
	case r.sameStep == both:
		return slices.Collect(slices.Chunk(rows, 1))
	case r.sameStep == either, r.stepSource == stepRole && r.describeOneThing(rows):
		r.withChoices++
	default:
		r.cellFault(rows[1].Row, r.stepSource, "job %q has step %d on line %d too, which may mean either row or both; "+
			"give --same-step either if they are choices of machine, or --same-step both if each is work to be done; "+
			"a person who is needed throughout goes in a column operator", job, rows[0].step, rows[0].Line)
		return slices.Collect(slices.Chunk(rows, 1))
	}
	return [][]operationRow{rows}
}

// describeOneThing reports whether some rows have the same name and carried cells, where they have any.
func (r *jobReader) describeOneThing(rows []operationRow) bool {
	for _, c := range append(slices.Clone(r.carried), r.columns[r.nameSource]) {
		first := ""
		for i := 0; c != nil && i < len(rows); i++ {
			cell := rows[i].Cells[c.index]
			first = cmp.Or(first, cell)
			if cell != "" && cell != first {
				return false
			}
		}
	}
	return true
}

// operation joins the rows that are choices for one operation.
func (r *jobReader) operation(j int, rows []operationRow) jobshop.Operation {
	operation := jobshop.Operation{Step: rows[0].step, Choices: rows[0].choices}
	operation.Fixed = r.agreed(rows, fixedRole, "step", func(row *operationRow) *int { return row.fixed })
	for _, value := range []struct {
		meaning role
		into    *int
		of      func(*operationRow) *int
	}{
		{releaseRole, &operation.Release, func(row *operationRow) *int { return nonzero(row.release) }},
		{waitRole, &operation.Wait, func(row *operationRow) *int { return nonzero(&row.wait) }},
	} {
		if agreed := r.agreed(rows, value.meaning, "step", value.of); agreed != nil {
			*value.into = *agreed
		}
	}
	for i, row := range rows {
		family := r.text(row.Row, familyRole)
		if family != "" && operation.Family != "" && family != operation.Family {
			r.cellFault(row.Row, familyRole, "%q differs from %q, and one step has one family", family, operation.Family)
		}
		operation.Name, operation.Family = cmp.Or(operation.Name, row.name), cmp.Or(operation.Family, family)
		operation.NoPause = operation.NoPause || row.noPause
		operation.After = append(operation.After, r.after(j, row.Row)...)
		if i > 0 {
			operation.Choices = slices.Concat(operation.Choices, row.choices)
		}
		r.refuseRepeatedChoices(row, operation.Choices)
	}
	slices.Sort(operation.After)
	operation.After = slices.Compact(operation.After)
	return operation
}

func nonzero(value *int) *int {
	if value == nil || *value == 0 {
		return nil
	}
	return value
}

// refuseRepeatedChoices checks a row's choices, which are the last of all.
func (r *jobReader) refuseRepeatedChoices(row operationRow, all []jobshop.Choice) {
	for i := len(all) - len(row.choices); i < len(all); i++ {
		if slices.ContainsFunc(all[:i], func(c jobshop.Choice) bool { return sameChoice(c, all[i]) }) {
			r.cellFault(row.Row, machineRole, "%q is listed twice for step %d", r.machines.list[all[i].Machine], row.step)
		}
	}
}

func sameChoice(a, b jobshop.Choice) bool {
	return a.Machine == b.Machine && slices.Equal(a.Needs, b.Needs)
}

// jobSeparators are tried in turn on a list of jobs, since the later ones may be part of a name.
var jobSeparators = []*regexp.Regexp{regexp.MustCompile(`\s*[,;|+&\n]\s*|\s+and\s+`), regexp.MustCompile(`\s*/\s*|\s+`)}

// after returns the jobs that a row waits for.
func (r *jobReader) after(j int, row table.Row) (jobs []int) {
	var resolve func(text string, separators []*regexp.Regexp)
	resolve = func(text string, separators []*regexp.Regexp) {
		before, known := r.jobs.find(text)
		_, finished := r.finishedJobs.find(text)
		switch {
		case known && before == j:
			r.cellFault(row, afterRole, "job %q cannot wait for itself", text)
		case known:
			jobs = append(jobs, before)
		case finished:
		case len(separators) == 0:
			r.cellFault(row, afterRole, "there is no job %q; if it is finished, remove it from the cell %q", text, r.text(row, afterRole))
		default:
			for _, part := range split(text, separators[0]) {
				resolve(strings.TrimSpace(part), separators[1:])
			}
		}
	}
	if text := r.text(row, afterRole); text != "" {
		resolve(text, jobSeparators)
	}
	return jobs
}
