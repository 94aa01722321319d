package optimize

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/pareto"
)

// A search has converged when the last third of its successful evaluations, and at least settledEvaluations,
// have improved its curve by less than settledChange of its size.
const (
	settledEvaluations = 30
	settledChange      = 1e-4
)

// Result is a search so far. Its methods take time in proportion to the history.
type Result struct {
	// History starts with the imported evaluations, whose ID is 0.
	History *search.History
	// Evaluations counts the search's own, over all attempts.
	Evaluations, Imported int
	BatchSize             int
	// Stop is empty while the search goes on, or if it was cut off.
	Stop StopReason
	// Outage is the error that ended the search as [EvaluatorUnavailable].
	Outage error
	// HadAnswers says that the journal held a successful evaluation, whether or not it could be reused.
	HadAnswers bool
	// Notes say what became of the journal and the imported evaluations.
	Notes []string
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Own lists the search's own trials.
func (r *Result) Own() []*search.Trial {
	trials := r.History.Trials
	first := slices.IndexFunc(trials, func(trial *search.Trial) bool { return !trial.Imported })
	if first < 0 {
		return nil
	}
	return trials[first:]
}

// Failures lists the search's own trials that cannot be ranked.
func (r *Result) Failures() (failures []*search.Trial) {
	for _, trial := range r.Own() {
		if trial.Failed() {
			failures = append(failures, trial)
		}
	}
	return failures
}

// Best is the best design that the search itself has evaluated, or nil. With several objectives it is best in the first.
func (r *Result) Best() *Estimate {
	all := estimates(r.History)
	if len(all) == 0 {
		return nil
	}
	if certain := mostCertain(all); certain != nil && len(r.History.Aims()) == 1 {
		return certain
	}
	return slices.MinFunc(all, func(a, b *Estimate) int { return search.Compare(a.Trial, b.Trial) })
}

func costsOf(e *Estimate) []float64 { return e.Costs }

// Front is the feasible designs of the search's own that no other dominates, in the order of the first objective.
func (r *Result) Front() (front []*Estimate) {
	for _, estimate := range estimates(r.History) {
		if estimate.Feasible() {
			front, _ = pareto.Insert(front, estimate, costsOf)
		}
	}
	slices.SortFunc(front, func(a, b *Estimate) int { return search.Compare(a.Trial, b.Trial) })
	return front
}

// Reference is the costs from which the hypervolume is measured: the user's, or else just beyond the front. It is nil with no front.
func (r *Result) Reference() []float64 {
	var points [][]float64
	for _, member := range r.Front() {
		points = append(points, member.Costs)
	}
	if len(points) == 0 {
		return nil
	}
	return r.History.Reference(points)
}

// Improvement is the best feasible objective, or with several objectives the hypervolume, after a number of evaluations.
type Improvement struct {
	Evaluations int     `json:"evaluations"`
	Objective   float64 `json:"objective"`
}

// Curve is a search's improvements, in order.
type Curve []Improvement

// Curve has up to maxPoints of the improvements, among them the first and the last.
func (r *Result) Curve(maxPoints int) (curve Curve) {
	counts := map[int]int{} // of the evaluations up to each ID
	for i, trial := range r.Own() {
		counts[trial.ID()] = i + 1
	}
	improving := r.improving()
	several, reference := len(r.History.Aims()) > 1, r.Reference()
	var front [][]float64
	for i, e := range improving {
		front, _ = pareto.Insert(front, e.Costs, func(costs []float64) []float64 { return costs })
		shown := min(maxPoints, len(improving))
		if i != len(curve)*(len(improving)-1)/max(shown-1, 1) {
			continue
		}
		point := Improvement{counts[e.ID()], r.History.Aims()[0].Cost(e.Cost())}
		if several {
			point.Objective = pareto.Hypervolume(front, reference)
		}
		curve = append(curve, point)
	}
	return curve
}

// improving lists the designs that joined the front when they were evaluated. Of a noisy search with one objective,
// it leaves out the lucky draws that beat the best design's mean.
func (r *Result) improving() (improving []*Estimate) {
	var front []*Estimate
	var floor *Estimate
	if r.History.Noisy && len(r.History.Aims()) == 1 {
		floor = r.Best()
	}
	for _, e := range estimates(r.History) {
		if !e.Feasible() || floor != nil && e.Cost() < floor.Cost() {
			continue
		}
		var added bool
		if front, added = pareto.Insert(front, e, costsOf); added {
			improving = append(improving, e)
		}
	}
	return improving
}

// After is the curve's value after a number of evaluations, if it had one.
func (c Curve) After(evaluations int) (value float64, found bool) {
	for _, point := range c {
		if point.Evaluations <= evaluations {
			value, found = point.Objective, true
		}
	}
	return value, found
}

// Converged reports whether there is a feasible design, and successful evaluations have stopped improving on it.
func (r *Result) Converged() bool {
	improving := r.improving()
	switch {
	case len(improving) == 0 || r.Stop == EvaluatorFailing || r.Stop == EvaluatorUnavailable:
		return false
	case r.Stop == SpaceExhausted:
		return true
	}
	successes := slices.DeleteFunc(slices.Clone(r.Own()), func(trial *search.Trial) bool { return trial.Failed() })
	window := max(settledEvaluations, len(successes)/3)
	if r.Stop == Stalled {
		window = settledEvaluations
	}
	recent := map[int]bool{}
	for _, trial := range successes[max(len(successes)-window, 0):] {
		recent[trial.ID()] = true
	}
	settled := slices.IndexFunc(improving, func(e *Estimate) bool { return recent[e.ID()] })
	if settled <= 0 {
		return settled < 0
	}
	now, before := r.measure(improving), r.measure(improving[:settled])
	return math.Abs(now-before) <= settledChange*math.Abs(now)
}

// measure is the last cost of a run of improvements, or with several objectives their hypervolume.
func (r *Result) measure(improving []*Estimate) float64 {
	if len(r.History.Aims()) == 1 {
		return improving[len(improving)-1].Cost()
	}
	var points [][]float64
	for _, e := range improving {
		points = append(points, e.Costs)
	}
	return pareto.Hypervolume(points, r.Reference())
}

// WriteCSV exports the history. Imported evaluations have the number 0.
func (r *Result) WriteCSV(w io.Writer) error { return r.writeTable(w, r.History.Trials) }

// WriteFront exports the front, with the same columns.
func (r *Result) WriteFront(w io.Writer) error {
	var trials []*search.Trial
	for _, member := range r.Front() {
		trials = append(trials, member.Trial)
	}
	return r.writeTable(w, trials)
}

func (r *Result) writeTable(w io.Writer, trials []*search.Trial) error {
	columns := evaluate.Columns{Inputs: r.History.Names()}
	for _, trial := range r.History.Trials {
		columns.Include(trial.Response)
	}
	table, err := evaluate.NewTableWriter(w, columns)
	if err != nil {
		return err
	}
	for _, trial := range trials {
		if err := table.Write(r.Request(trial), trial.Response, &trial.Outcome); err != nil {
			return err
		}
	}
	return table.Flush()
}

// Request is what the evaluator was asked, for a trial.
func (r *Result) Request(trial *search.Trial) evaluate.Request {
	return evaluate.Request{ID: trial.ID(), Seed: trial.Seed, Inputs: r.History.Inputs(trial.Design)}
}
