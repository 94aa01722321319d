package search

import (
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// History is every evaluation known to a search, in a reproducible order.
type History struct {
	Problem
	Trials []*Trial
	// Best is the first of the best trials. It is nil until one succeeds.
	Best *Trial
	// Constraints and Equalities are the most that any trial has reported.
	Constraints, Equalities int

	byDesign map[string]*Trial
}

// NewHistory returns an empty history.
func NewHistory(problem Problem) *History {
	return &History{Problem: problem, byDesign: map[string]*Trial{}}
}

// Add records an evaluation. One that would be feasible only because it leaves out constraints that
// earlier ones reported becomes a failure.
func (h *History) Add(design space.Design, response evaluate.Response) *Trial {
	if response.Feasible(h.Tolerance) && (len(response.Constraints) < h.Constraints || len(response.Equalities) < h.Equalities) {
		response = evaluate.Failure(response.ID, "the answer has %d constraints and %d equalities, where earlier ones had %d and %d",
			len(response.Constraints), len(response.Equalities), h.Constraints, h.Equalities)
	}
	trial := h.Judge(design, response)
	h.Trials = append(h.Trials, &trial)
	h.byDesign[design.Key()] = &trial
	h.Constraints = max(h.Constraints, len(response.Constraints))
	h.Equalities = max(h.Equalities, len(response.Equalities))
	if !trial.Failed() && (h.Best == nil || Compare(&trial, h.Best) < 0) {
		h.Best = &trial
	}
	return &trial
}

// Find returns the trial of a design, or nil.
func (h *History) Find(design space.Design) *Trial { return h.byDesign[design.Key()] }

// Exhausted reports whether every design has been tried.
func (h *History) Exhausted() bool { return float64(len(h.byDesign)) >= h.Size() }

// Batch collects designs, refusing any that it or the history already has.
type Batch struct {
	Designs []space.Design
	history *History
	keys    map[string]bool
}

// NewBatch returns an empty batch.
func (h *History) NewBatch() *Batch { return &Batch{history: h, keys: map[string]bool{}} }

// IsNew reports whether [Batch.Add] would take the design.
func (b *Batch) IsNew(design space.Design) bool {
	key := design.Key()
	return !b.keys[key] && b.history.byDesign[key] == nil
}

// Add takes the design if it is new, and reports whether it was.
func (b *Batch) Add(design space.Design) bool {
	if !b.IsNew(design) {
		return false
	}
	b.keys[design.Key()] = true
	b.Designs = append(b.Designs, design)
	return true
}

// AddRandom adds some new design. It reports false if there is none left.
func (b *Batch) AddRandom(rng *rand.Rand) bool {
	taken := len(b.history.byDesign) + len(b.keys)
	if float64(taken) >= b.history.Size() {
		return false
	}
	design := b.history.Random(rng)
	// Each step visits another design, so a new one comes within as many steps as there are taken ones.
	for range taken + 1 {
		if b.Add(design) {
			return true
		}
		b.advance(&design)
	}
	return false
}

// advance moves to the next design, as an odometer does.
func (b *Batch) advance(design *space.Design) {
	for j, variable := range b.history.Variables {
		next := math.Nextafter(design.Values[j], math.Inf(1))
		if variable.Integer {
			next = design.Values[j] + 1
		}
		if next <= variable.Max {
			design.Values[j] = next
			return
		}
		design.Values[j] = variable.Min
	}
	design.Row = (design.Row + 1) % b.history.Catalog.Len()
}
