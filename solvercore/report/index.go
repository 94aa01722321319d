package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Run is one result among many.
type Run struct {
	record
	Folder string
	// Link leads from the page that lists the run to its own, or is empty.
	Link string
	// Model is set if the run is one model of a folder that a job solves.
	Model string
}

// ReadRun reads a [RecordFile].
func ReadRun(content io.Reader) (Run, error) {
	var run Run
	err := run.decode(content)
	run.Details = nil
	return run, err
}

// Job names the resource that a run belongs to.
func (r *Run) Job() string { return r.Kind + " " + r.fullName() }

// Latest returns the last of some runs. It passes over a folder's single models if it can.
func Latest(runs []Run) *Run {
	for i := range slices.Backward(runs) {
		if runs[i].Model == "" {
			return &runs[i]
		}
	}
	return &runs[len(runs)-1]
}

// WriteIndex writes a page that lists the jobs of some runs, and how each has fared over time. The runs come oldest first.
func WriteIndex(w io.Writer, place string, runs []Run, notes []string) error {
	jobs := groupRuns(runs)
	l := &layout{Title: "Runs", Subtitle: place, Remarks: notes}
	overview := &grid{Header: []string{"Job", "Kind", "Runs", "The last", "How it ended", "Time", "Gap", "Objective"}}
	l.add(section{Title: "Jobs", Table: overview})
	troubled := 0
	for _, job := range jobs {
		last := Latest(job.runs)
		ending := last.ending()
		row := overview.add(job.name, kinds[last.Kind].noun, count(len(job.runs)), moment(last.Finished), ending.words,
			optional(last.Report.Seconds, duration), optional(last.Report.Gap, percent), optional(last.objective(), allDigits))
		row.tone, row.link = ending.tone, last.Link
		if ending.tone == bad || ending.tone == doubtful {
			troubled++
		}
		if len(job.runs) > 1 {
			l.add(trend(kinds[last.Kind].noun+": "+job.name, job.runs))
		}
	}
	l.Verdict = verdict{Tone: good, Headline: "Every job's last run ended as it should."}
	if troubled > 0 {
		l.Verdict = verdict{Tone: doubtful, Headline: fmt.Sprintf("Jobs whose last run needs a look: %s of %s.", count(troubled), count(len(jobs)))}
	}
	l.say("%s, from %s to %s.", counted(len(runs), "run"), moment(runs[0].Finished), moment(runs[len(runs)-1].Finished))
	return l.write(w)
}

// objective is a solve's, or that of a search's best design if it is feasible.
func (r *Run) objective() *float64 {
	if best := r.Report.Best; best != nil && best.Feasible {
		return &best.Objective
	}
	return r.Report.Objective
}

// recurringJob is the runs that are worth comparing, oldest first.
type recurringJob struct {
	name string
	runs []Run
}

// groupRuns takes week-36 and week-37 as one job, since a command names a run after its file.
// Names such as line-1 and line-2 stay apart if they recur themselves.
func groupRuns(runs []Run) (jobs []recurringJob) {
	digits := regexp.MustCompile(`\d+`)
	pattern := func(r Run) string { return digits.ReplaceAllString(r.fullName(), "*") }
	for _, family := range groupBy(runs, func(r Run) string { return r.Kind + " " + pattern(r) }) {
		byName := groupBy(family, func(r Run) string { return r.fullName() })
		if len(byName) > 1 && len(family) < 2*len(byName) {
			jobs = append(jobs, recurringJob{sharedName(family), family})
			continue
		}
		for _, own := range byName {
			jobs = append(jobs, recurringJob{own[0].fullName(), own})
		}
	}
	return jobs
}

// sharedName has a star for each number in which the runs' names differ.
func sharedName(runs []Run) string {
	pieces := regexp.MustCompile(`\d+|\D+`)
	shared := pieces.FindAllString(runs[0].fullName(), -1)
	for _, run := range runs[1:] {
		for i, piece := range pieces.FindAllString(run.fullName(), len(shared)) {
			if piece != shared[i] {
				shared[i] = "*"
			}
		}
	}
	return strings.Join(shared, "")
}

func groupBy(runs []Run, key func(Run) string) (groups [][]Run) {
	byKey := map[string][]Run{}
	for _, run := range runs {
		byKey[key(run)] = append(byKey[key(run)], run)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}

// trend draws one job's figures over time, and lists its runs from the latest back.
func trend(title string, runs []Run) section {
	const maxRows = 200
	if models := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Model == "" }); len(models) > 0 {
		runs = models // a folder's own result has only counts
	}
	named := slices.ContainsFunc(runs, func(r Run) bool { return r.Name != runs[0].Name })
	g := &grid{Header: []string{"Finished", "Name", "How it ended", "Time", "Gap", "Objective", "Speed-up", "Policy"}}
	for _, run := range slices.Backward(runs[max(0, len(runs)-maxRows):]) {
		name, ending, s := run.Model, run.ending(), &run.Report
		if named {
			name = cmp.Or(name, run.Name)
		}
		row := g.add(moment(run.Finished), name, ending.words,
			optional(s.Seconds, duration), optional(s.Gap, percent), optional(run.objective(), allDigits), optional(s.SpeedUp, ratio), s.Policy.name())
		row.tone, row.link = ending.tone, run.Link
	}
	s := section{Title: title, Table: g, Charts: drawn(
		trendChart(runs, "time, seconds", 1, func(r *Run) *float64 { return r.Report.Seconds }),
		trendChart(runs, "gap, %", 100, func(r *Run) *float64 { return r.Report.Gap }),
		trendChart(runs, "objective", 1, (*Run).objective),
		trendChart(runs, "speed-up", 1, func(r *Run) *float64 { return r.Report.SpeedUp }),
	)}
	if len(runs) > maxRows {
		s.Text = fmt.Sprintf("The table has the last %d of %s runs.", maxRows, count(len(runs)))
	}
	return s
}

func trendChart(runs []Run, label string, factor float64, figure func(*Run) *float64) *chart {
	var finished, cutShort, changes []point
	// A run that failed before it solved anything says nothing of the policy.
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Finished.IsZero() || r.Kind == "SolveJob" && r.Report.Seconds == nil })
	for i := range runs {
		run, value := &runs[i], figure(&runs[i])
		at := point{x: float64(run.Finished.Unix())}
		if name := run.Report.Policy.name(); i > 0 && name != runs[i-1].Report.Policy.name() {
			changes = append(changes, point{x: at.x, note: fmt.Sprintf("to %s, on %s", cmp.Or(name, "none"), moment(run.Finished))})
		}
		if value == nil {
			continue
		}
		at.y = factor * *value
		if tone := run.ending().tone; tone == good || tone == fair {
			finished = append(finished, at)
		} else {
			cutShort = append(cutShort, at)
		}
	}
	c := newChart("date, UTC", label).over(dateScale)
	c.add("finished", dots, blue, finished)
	c.add("stopped or failed", rings, orange, cutShort)
	if len(c.Series) == 0 {
		return c
	}
	for i := range changes {
		changes[i].y = c.Y.Max
	}
	c.add("policy changed", marks, green, changes)
	if label != "objective" {
		c.Y.include(0)
	}
	return c
}
