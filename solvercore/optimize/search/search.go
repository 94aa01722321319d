// Package search holds what the search methods share: the problem, its history, and their interface.
package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Problem is what is searched, and for what.
type Problem struct {
	*space.Space
	Maximize bool
	// Tolerance is how far from 0 an equality may be.
	Tolerance float64
}

// Trial is an evaluated design.
type Trial struct {
	space.Design
	evaluate.Response
	// Cost is the objective, negated if that is maximised. It is infinite for a failure.
	Cost float64
	// Violation is 0 for a feasible design, and infinite for a failure.
	Violation float64
}

// Judge scores a response by the problem's goal.
func (p Problem) Judge(design space.Design, response evaluate.Response) Trial {
	trial := Trial{Design: design, Response: response, Cost: response.Objective, Violation: response.Violation(p.Tolerance)}
	if p.Maximize {
		trial.Cost = -trial.Cost
	}
	if response.Failed() {
		trial.Cost = math.Inf(1)
	} else {
		trial.Violation = min(trial.Violation, math.MaxFloat64) // a sum of finite numbers can overflow
	}
	return trial
}

// Compare orders trials from best to worst: by violation, then by cost.
func Compare(a, b *Trial) int {
	return cmp.Or(cmp.Compare(a.Violation, b.Violation), cmp.Compare(a.Cost, b.Cost))
}

// ErrStalled is a method's way to say that more evaluations would not help.
var ErrStalled = errors.New("the search has stalled")

// Method chooses designs. Its choices depend only on its seed, the history and its state, and never on
// the budget or the clock, so a resumed run matches an unbroken one.
type Method interface {
	// Propose returns a batch of distinct designs that are not in the history. It is called only while
	// there are such designs, and again only when the whole batch has joined the history.
	Propose(ctx context.Context, history *History) ([]space.Design, error)
	// State points to what the method must remember. It is stored as JSON with each batch, and a
	// resumed run decodes it into a new method. A method starts from any history without it.
	State() any
}

// Stream returns the random numbers for one step of a search, so that no generator's state need be stored.
func Stream(seed int64, purpose uint32, step int) *rand.Rand {
	mixer := rand.NewPCG(uint64(seed), uint64(purpose)<<32|uint64(uint32(step)))
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}
