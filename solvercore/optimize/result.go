package optimize

import (
	"fmt"
	"io"
	"math"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// A search has converged when the last third of its evaluations, and at least settledEvaluations,
// have improved the objective by less than settledChange of its size.
const (
	settledEvaluations = 30
	settledChange      = 1e-4
)

// Result is a search so far.
type Result struct {
	// History starts with the imported evaluations, whose ID is 0.
	History *search.History
	// Evaluations counts the search's own, over all attempts, and Failed those that gave no numbers.
	Evaluations, Failed, Imported int
	LastError                     string
	BatchSize                     int
	// Curve has a point for each improvement of the best feasible objective.
	Curve []Improvement
	// Stop is empty while the search goes on, or if it was cut off.
	Stop StopReason
	// HadAnswers says that the journal held a successful evaluation, whether or not it could be reused.
	HadAnswers bool
	// Notes say what became of the journal.
	Notes []string

	seed int64
}

// Improvement is the best feasible objective after a number of evaluations.
type Improvement struct {
	Evaluations int     `json:"evaluations"`
	Objective   float64 `json:"objective"`
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Result) add(design space.Design, response evaluate.Response) {
	trial, count := r.History.Add(design, response), 0
	if trial.ID != 0 {
		count = len(r.History.Trials) - r.Imported
		if trial.Failed() {
			r.Failed, r.LastError = r.Failed+1, trial.Error
		}
	}
	if trial != r.History.Best || trial.Violation > 0 {
		return
	}
	if count == 0 {
		r.Curve = r.Curve[:0]
	}
	r.Curve = append(r.Curve, Improvement{count, trial.Objective})
}

// BestAfter is the best feasible objective after a number of evaluations, if there was one.
func (r *Result) BestAfter(evaluations int) (objective float64, found bool) {
	for _, point := range r.Curve {
		if point.Evaluations <= evaluations {
			objective, found = point.Objective, true
		}
	}
	return objective, found
}

// Converged reports whether there is a feasible design, and it has stopped improving.
func (r *Result) Converged() bool {
	if len(r.Curve) == 0 {
		return false
	}
	now := r.History.Best.Objective
	before, found := r.BestAfter(r.Evaluations - max(settledEvaluations, r.Evaluations/3))
	return r.Stop == SpaceExhausted || r.Stop == Stalled || found && math.Abs(now-before) <= settledChange*math.Abs(now)
}

// ThinCurve returns at most count of the curve's points, among them the first and the last.
func (r *Result) ThinCurve(count int) []Improvement {
	if len(r.Curve) <= count {
		return r.Curve
	}
	thin := make([]Improvement, count)
	for i := range thin {
		thin[i] = r.Curve[i*(len(r.Curve)-1)/(count-1)]
	}
	return thin
}

// WriteCSV exports the history. Imported evaluations have the number 0.
func (r *Result) WriteCSV(w io.Writer) error {
	columns := evaluate.Columns{Inputs: r.History.Names()}
	for _, trial := range r.History.Trials {
		columns.Include(trial.Response)
	}
	table, err := evaluate.NewTableWriter(w, columns, r.History.Tolerance)
	if err != nil {
		return err
	}
	for _, trial := range r.History.Trials {
		request := r.request(trial.ID, trial.Design)
		if trial.ID == 0 {
			request.Seed = 0
		}
		if err := table.Write(request, trial.Response); err != nil {
			return err
		}
	}
	return table.Flush()
}
