// Package search holds what the search methods share: the problem, its history, and their interface.
package search

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Problem is what is searched, and for what.
type Problem struct {
	*space.Space
	evaluate.Goal
}

// Reference is the costs from which a front's hypervolume is measured: the user's, or else just beyond the front.
func (p Problem) Reference(front [][]float64) []float64 {
	reference := pareto.Reference(front)
	for k, objective := range p.Aims() {
		if objective.Reference != nil {
			reference[k] = objective.Cost(*objective.Reference)
		}
	}
	return reference
}

// Evaluation is a design and the evaluator's response.
type Evaluation struct {
	space.Design
	Seed     int64
	Response evaluate.Response
	// Imported marks one from an earlier study. It teaches the search, and is never reported as the best.
	Imported bool
}

// Trial is an evaluation as the problem's goal sees it.
type Trial struct {
	Evaluation
	evaluate.Outcome
	// Index is its place in the history.
	Index int
}

// ID is the evaluation's number, or 0 if it was imported.
func (t *Trial) ID() int { return t.Response.ID }

// Compare orders trials from best to worst.
func Compare(a, b *Trial) int { return evaluate.Compare(&a.Outcome, &b.Outcome) }

// ErrStalled is a method's way to say that more evaluations would not help.
var ErrStalled = errors.New("the search has stalled")

// Method chooses designs. Its choices depend only on its seed, the history and its state, and never on
// the budget or the clock, so a resumed run matches an unbroken one.
type Method interface {
	// Propose returns distinct legal designs that are neither in the history nor pending, or none if it can find none.
	// Count is how many the caller has room for. A method with batches of its own may return more or fewer, and is
	// then called only while nothing is pending.
	Propose(ctx context.Context, history *History, count int) ([]space.Design, error)
	// State points to what the method must remember. It is stored as JSON with each batch, and a
	// resumed run decodes it into a new method. A method starts from any history without it.
	State() any
}

// Smoother is a [Method] whose model can see through noise.
type Smoother interface {
	// SuspectsNoise reports whether the model, as it was at the last proposal, leaves much of the outputs unexplained.
	SuspectsNoise() bool
	// Shortlist returns up to count evaluated designs, those with the best predicted outcomes first.
	Shortlist(history *History, count int) []space.Design
}

// Stream returns the random numbers for one step of a search, so that no generator's state need be stored.
func Stream(seed int64, purpose uint32, step int) *rand.Rand {
	mixer := rand.NewPCG(uint64(seed), uint64(purpose)<<32|uint64(uint32(step)))
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}
