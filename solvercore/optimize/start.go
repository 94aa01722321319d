package optimize

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// maxStartRows bounds the rows of all the tables that a search starts from.
const maxStartRows = 1_000_000

// Start is what a search knows before it begins.
type Start struct {
	// Evaluated designs cost none of the budget.
	Evaluated []search.Evaluation
	// Queued designs are evaluated first.
	Queued []space.Design
}

// Read adds a table of evaluations. It returns the lines that lie outside the space or break a rule, and fails if all do.
func (s *Start) Read(problem search.Problem, name string, r io.Reader) (outside []int, err error) {
	reader, err := evaluate.NewTableReader(name, r, problem.Goal)
	if err != nil {
		return nil, err
	}
	for rows := 0; ; rows++ {
		stored, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && rows > 0 && rows == len(outside):
			return nil, input.Errorf("%s: none of its %d rows matches the catalogue, the variables' bounds and the rules", name, rows)
		case errors.Is(err, io.EOF):
			return outside, nil
		case err != nil:
			return nil, err
		case len(s.Evaluated)+len(s.Queued) == maxStartRows:
			return nil, input.Errorf("%s: more than the limit of %d earlier evaluations", name, maxStartRows)
		}
		switch design, match := problem.Locate(stored.Inputs); {
		case match == space.Incomplete:
			return nil, reader.MissingColumn(problem.Space)
		case match != space.Found || !problem.Legal(design):
			outside = append(outside, stored.Line)
		case stored.Response == nil:
			s.Queued = append(s.Queued, design)
		default:
			s.Evaluated = append(s.Evaluated, search.Evaluation{Design: design, Seed: stored.Seed, Response: *stored.Response, Imported: true})
		}
	}
}

func (s *Start) queued(history *search.History) []journal.Task {
	if len(s.Queued) == 0 {
		return nil
	}
	batch := history.NewBatch()
	for _, design := range s.Queued {
		batch.Add(design)
	}
	return tasksOf(batch.Designs)
}

// importBeside puts the imported evaluations in the history, but for those that the search's own replace or contradict.
func (d *driver) importBeside(own *search.History) {
	for _, earlier := range d.config.Start.Evaluated {
		if d.History.Find(earlier.Design) == nil {
			d.History.Add(earlier)
		}
	}
	d.Imported = len(d.History.Trials)
	replaced, stale := map[*search.Trial]bool{}, false
	for _, trial := range own.Trials {
		if earlier := d.History.Find(trial.Design); earlier != nil && !replaced[earlier] {
			replaced[earlier] = true
			stale = stale || d.contradicts(trial, earlier)
		}
	}
	if len(replaced) > 0 {
		d.History = d.History.Without(func(trial *search.Trial) bool { return stale || replaced[trial] })
	}
}

// recheckImports returns the imported designs to evaluate again now, with their own seeds. The best is checked at once,
// so that stale results cannot mislead the search for long. The rest of a front waits until the end, as much of it will be beaten.
func recheckImports(history *search.History, remaining int) (tasks []journal.Task) {
	var due []*search.Trial
	if history.Best != nil && history.Best.Imported {
		due = []*search.Trial{history.Best}
	}
	onFront := slices.DeleteFunc(slices.Clone(history.Front), func(trial *search.Trial) bool { return !trial.Imported })
	if len(onFront) >= remaining {
		due = onFront
	}
	for _, trial := range due {
		if !slices.ContainsFunc(history.Pending, func(pending space.Design) bool { return pending.Key() == trial.Key() }) {
			tasks = append(tasks, journal.Task{Design: trial.Design, Seed: trial.Seed})
		}
	}
	return tasks
}

const (
	// importTolerance is the share of an output's usual size by which an imported value may be off, as a rounded one is.
	importTolerance = 0.01
	// maxLostImports is how many may turn out infeasible by less than that, as they do when a limit is tightened a little.
	maxLostImports = 3
)

// contradicts reports whether a design's new outcome shows that the imported evaluations came from another evaluator.
// If so, it notes that they are set aside.
func (d *driver) contradicts(now, imported *search.Trial) bool {
	if imported.Failed() || d.History.Noisy && now.Seed != imported.Seed {
		return false
	}
	if imported.Feasible() && !now.Feasible() {
		d.lostImports++
	}
	before, after := outputsOf(imported), outputsOf(now)
	stale := d.lostImports > maxLostImports || len(before) != len(after)
	for k := 0; k < len(before) && !stale; k++ {
		stale = before[k] != after[k] && math.Abs(after[k]-before[k]) > importTolerance*meanSize(d.History.Trials, k)
	}
	if stale {
		d.note("startFrom is set aside: evaluation %d repeated one of its designs, and the evaluator now answers differently", now.ID())
		d.Imported = 0
	}
	return stale
}

func outputsOf(trial *search.Trial) []float64 {
	return slices.Concat(trial.Costs, trial.Constraints, trial.Equalities)
}

// meanSize is the geometric mean of the magnitudes of one output, which a few huge values do not sway.
func meanSize(trials []*search.Trial, k int) float64 {
	var logSum, count float64
	for _, trial := range trials {
		if outputs := outputsOf(trial); k < len(outputs) && outputs[k] != 0 {
			logSum += math.Log(math.Abs(outputs[k]))
			count++
		}
	}
	return math.Exp(logSum / max(count, 1))
}
