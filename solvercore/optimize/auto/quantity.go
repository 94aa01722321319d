package auto

import (
	"cmp"
	"iter"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

// maxConstraints are modelled at once. Another joins them when it is violated.
const maxConstraints = 32

// kind is what an output is to the search. Outputs are kept in this order.
type kind int

const (
	cost kind = iota
	failure
	inequality
	equality
)

// quantity is one of the numbers that a trial reports.
type quantity struct {
	Kind  kind `json:"kind"`
	Index int  `json:"index"`
}

// of reports false if the trial does not have the quantity.
func (q quantity) of(trial *search.Trial) (float64, bool) {
	values := trial.Costs
	switch {
	case q.Kind == failure && trial.Failed():
		return 1, true
	case q.Kind == failure:
		return -1, true
	case q.Kind == inequality:
		values = trial.Constraints
	case q.Kind == equality:
		values = trial.Equalities
	}
	if q.Index >= len(values) {
		return 0, false
	}
	return values[q.Index], true
}

// constraintsOf yields a trial's inequalities and equalities.
func constraintsOf(trial *search.Trial) iter.Seq2[quantity, float64] {
	return func(yield func(quantity, float64) bool) {
		for k, g := range trial.Constraints {
			if !yield(quantity{inequality, k}, g) {
				return
			}
		}
		for k, h := range trial.Equalities {
			if !yield(quantity{equality, k}, h) {
				return
			}
		}
	}
}

// worthModelling lists the costs, the equalities, and whatever else the trials have violated, the latest first.
func worthModelling(trials []*search.Trial, costs int) []quantity {
	var found []quantity
	for k := range costs {
		found = append(found, quantity{cost, k})
	}
	add := func(q quantity) {
		if len(found) < costs+maxConstraints && !slices.Contains(found, q) {
			found = append(found, q)
		}
	}
	for _, trial := range slices.Backward(trials) {
		if trial.Failed() {
			add(quantity{Kind: failure})
		}
		for q, value := range constraintsOf(trial) {
			if q.Kind == equality || value > 0 {
				add(q)
			}
		}
	}
	slices.SortFunc(found, func(a, b quantity) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Index, b.Index)) })
	return found
}
