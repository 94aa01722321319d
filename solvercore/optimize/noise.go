package optimize

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// The best of many noisy values is a lucky draw. So a noisy search ends with ranking and selection: it repeats a few
// finalists, then the leader among them, and reports a mean (Boesel, Nelson and Kim, Operations Research 51, 2003).
const (
	// The repeats take confirmShare of the budget, within these bounds.
	confirmShare           = 0.15
	minConfirm, maxConfirm = 6, 100
	finalists              = 3
	// targetReplicates is how many evaluations a noisy design needs before its mean can reach a target.
	targetReplicates = 5
	// sameShare is the relative difference below which two evaluations of a design agree.
	sameShare = 1e-6
	// confidence is that of the interval around a mean.
	confidence = 0.95
)

func differ(a, b *search.Trial) bool {
	agree := func(x, y float64) bool { return math.Abs(x-y) <= sameShare*math.Abs(x) }
	return !a.Failed() && !b.Failed() && !slices.EqualFunc(outputsOf(a), outputsOf(b), agree)
}

// repeats returns the known designs to evaluate again now, with new seeds.
func (d *driver) repeats(room, remaining int) []journal.Task {
	best := d.History.Best
	smoother, _ := d.method.(search.Smoother)
	switch {
	case best == nil:
	case d.History.Noisy && remaining <= d.reserve():
		return d.confirm(room, remaining)
	case d.History.Noisy && d.config.Target != nil:
		return d.confirmTarget()
	case !d.History.Noisy && d.config.Noisy == nil && smoother != nil && smoother.SuspectsNoise() && !d.hasRepeated():
		return tasksOf([]space.Design{best.Design}) // a model cannot tell noise from roughness, and one repeat can
	}
	return nil
}

func (d *driver) reserve() int {
	reserve := min(max(int(confirmShare*float64(d.config.MaxEvaluations)), minConfirm), maxConfirm)
	return min(reserve, d.config.MaxEvaluations/2)
}

// evaluationsOf counts those of a design that are done or pending.
func (d *driver) evaluationsOf(design space.Design) int {
	count, key := len(d.History.Replicates(design)), design.Key()
	for _, pending := range d.History.Pending {
		if pending.Key() == key {
			count++
		}
	}
	return count
}

func (d *driver) hasRepeated() bool {
	return slices.ContainsFunc(d.History.Trials, func(trial *search.Trial) bool { return d.evaluationsOf(trial.Design) > 1 })
}

// confirmTarget repeats a design whose mean so far reaches the target.
func (d *driver) confirmTarget() []journal.Task {
	for _, estimate := range estimates(d.History) {
		if estimate.Feasible() && estimate.Cost() <= d.History.Aims()[0].Cost(*d.config.Target) && d.evaluationsOf(estimate.Design) < targetReplicates {
			return tasksOf([]space.Design{estimate.Design})
		}
	}
	return nil
}

// confirm shares evaluations evenly among the finalists, or among the members of a front. The last half of the reserve goes to the leader.
func (d *driver) confirm(room, remaining int) []journal.Task {
	var candidates []space.Design
	smoother, _ := d.method.(search.Smoother)
	switch leader := d.Best(); {
	case len(d.History.Aims()) > 1 && leader != nil && leader.Feasible():
		candidates = designsOf(d.Front())
	case leader != nil && remaining <= d.reserve()/2:
		candidates = []space.Design{leader.Design}
	case smoother != nil:
		candidates = smoother.Shortlist(d.History, finalists)
	}
	if len(candidates) == 0 {
		byMean := estimates(d.History)
		slices.SortStableFunc(byMean, func(a, b *Estimate) int { return search.Compare(a.Trial, b.Trial) })
		candidates = designsOf(byMean[:min(finalists, len(byMean))])
	}
	var chosen []space.Design
	for len(chosen) < min(room, remaining) && len(candidates) > 0 {
		next := slices.MinFunc(candidates, func(a, b space.Design) int { return cmp.Compare(d.evaluationsOf(a), d.evaluationsOf(b)) })
		chosen = append(chosen, next)
		d.History.Pending = append(d.History.Pending, next)
	}
	return tasksOf(chosen)
}

func designsOf(estimates []*Estimate) (designs []space.Design) {
	for _, estimate := range estimates {
		designs = append(designs, estimate.Design)
	}
	return designs
}

// Estimate is what a search knows of one design. If it is noisy and was repeated, the trial holds the means, under the first one's ID.
type Estimate struct {
	*search.Trial
	// Replicates counts the evaluations that succeeded.
	Replicates int
	// deviation is the standard deviation of their first costs.
	deviation float64
}

// Interval is Student's 95% interval for the mean of the first objective. It needs two replicates.
func (e *Estimate) Interval(objective evaluate.Objective) (low, high float64, known bool) {
	if e.Replicates < 2 {
		return 0, 0, false
	}
	n := float64(e.Replicates)
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1+confidence)/2) * e.deviation / math.Sqrt(n)
	mean := objective.Cost(e.Cost())
	return mean - half, mean + half, true
}

// estimates has one for each design that the search itself has evaluated with success, in the order of their first trials.
func estimates(history *search.History) (all []*Estimate) {
	usable := func(trial *search.Trial) bool { return !trial.Imported && !trial.Failed() }
	for _, trial := range history.Trials {
		if !usable(trial) {
			continue
		}
		if !history.Noisy {
			all = append(all, &Estimate{Trial: trial, Replicates: 1})
			continue
		}
		replicates := slices.DeleteFunc(slices.Clone(history.Replicates(trial.Design)), func(t *search.Trial) bool { return !usable(t) })
		if replicates[0] == trial {
			all = append(all, meanOf(replicates, history.Goal))
		}
	}
	return all
}

func meanOf(replicates []*search.Trial, goal evaluate.Goal) *Estimate {
	first := replicates[0]
	if len(replicates) == 1 {
		return &Estimate{Trial: first, Replicates: 1}
	}
	// mean leaves out the replicates that lack the output.
	mean := func(output func(evaluate.Response) (float64, bool)) float64 {
		var values []float64
		for _, trial := range replicates {
			if value, found := output(trial.Response); found {
				values = append(values, value)
			}
		}
		return floats.Sum(values) / float64(len(values))
	}
	meanList := func(list func(evaluate.Response) []float64) []float64 {
		means := slices.Clone(list(first.Response))
		for k := range means {
			means[k] = mean(func(r evaluate.Response) (float64, bool) {
				if k >= len(list(r)) {
					return 0, false
				}
				return list(r)[k], true
			})
		}
		return means
	}
	averaged := *first
	response := &averaged.Response
	response.Objective = mean(func(r evaluate.Response) (float64, bool) { return r.Objective, true })
	response.Constraints = meanList(func(r evaluate.Response) []float64 { return r.Constraints })
	response.Equalities = meanList(func(r evaluate.Response) []float64 { return r.Equalities })
	response.Metrics = maps.Clone(response.Metrics)
	for name := range response.Metrics {
		response.Metrics[name] = mean(func(r evaluate.Response) (float64, bool) { return r.Metric(name) })
	}
	averaged.Outcome = goal.Judge(*response, evaluate.Shape{})
	var costs []float64
	for _, trial := range replicates {
		costs = append(costs, trial.Cost())
	}
	return &Estimate{Trial: &averaged, Replicates: len(replicates), deviation: stat.StdDev(costs, nil)}
}

// mostCertain picks the feasible repeated design with the best pessimistic mean, or nil. The pessimism is two standard
// errors, from the deviation that they share.
func mostCertain(all []*Estimate) *Estimate {
	repeated := slices.DeleteFunc(slices.Clone(all), func(e *Estimate) bool { return e.Replicates < 2 || !e.Feasible() })
	if len(repeated) == 0 {
		return nil
	}
	var squares, freedom float64
	for _, e := range repeated {
		squares += float64(e.Replicates-1) * e.deviation * e.deviation
		freedom += float64(e.Replicates - 1)
	}
	bound := func(e *Estimate) float64 { return e.Cost() + 2*math.Sqrt(squares/freedom/float64(e.Replicates)) }
	return slices.MinFunc(repeated, func(a, b *Estimate) int { return cmp.Compare(bound(a), bound(b)) })
}
