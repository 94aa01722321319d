package search

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// History is every evaluation known to a search. Unless the search is asynchronous, its order is reproducible.
type History struct {
	Problem
	Trials []*Trial
	// Best is the first of the best trials. It is nil until one succeeds.
	Best *Trial
	// Front holds the feasible trials that no other dominates. With one objective, that is the best.
	Front []*Trial
	// Shape is that of the widest answer.
	Shape evaluate.Shape
	// Pending designs are being evaluated.
	Pending []space.Design
	// Noisy says that a design's outputs differ from one evaluation to the next.
	Noisy bool

	byDesign map[string][]*Trial
}

// NewHistory returns an empty history.
func NewHistory(problem Problem) *History {
	return &History{Problem: problem, byDesign: map[string][]*Trial{}}
}

// Add records an evaluation. One with more constraints than any before can turn earlier trials into failures.
func (h *History) Add(evaluation Evaluation) *Trial {
	if h.Shape.Include(evaluation.Response) {
		h.Best, h.Front = nil, nil
		for _, trial := range h.Trials {
			h.judge(trial)
		}
	}
	trial, key := &Trial{Evaluation: evaluation, Index: len(h.Trials)}, evaluation.Key()
	h.Trials = append(h.Trials, trial)
	h.byDesign[key] = append(h.byDesign[key], trial)
	h.judge(trial)
	return trial
}

func (h *History) judge(trial *Trial) {
	trial.Outcome = h.Judge(trial.Response, h.Shape)
	if !trial.Failed() && (h.Best == nil || Compare(trial, h.Best) < 0) {
		h.Best = trial
	}
	if trial.Feasible() {
		h.Front, _ = pareto.Insert(h.Front, trial, func(t *Trial) []float64 { return t.Costs })
	}
}

// Without returns the history that lacks some of this one's trials.
func (h *History) Without(unwanted func(*Trial) bool) *History {
	rest := NewHistory(h.Problem)
	rest.Pending, rest.Noisy = h.Pending, h.Noisy
	for _, trial := range slices.DeleteFunc(slices.Clone(h.Trials), unwanted) {
		rest.Add(trial.Evaluation)
	}
	return rest
}

// Find returns the latest trial of a design, or nil.
func (h *History) Find(design space.Design) *Trial {
	trials := h.Replicates(design)
	if len(trials) == 0 {
		return nil
	}
	return trials[len(trials)-1]
}

// Replicates returns all the trials of a design.
func (h *History) Replicates(design space.Design) []*Trial { return h.byDesign[design.Key()] }
