// Package auto is the default search. It fits a Gaussian process to the objective, to each constraint
// and to the failures, over the rows' features and the variables together, so that every evaluation
// teaches it about every row. Its proposals take turns:
//
//   - exploit: the model's best design near the incumbent, in a trust region, safely inside the constraints;
//   - explore: the most hopeful design in that region, which sharpens the model where it matters;
//   - challenge: the row, integers or distant variables with the greatest expected improvement, each
//     judged with its own best variables.
package auto

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// The first designs are space-filling: a few more than there are inputs, within these limits.
	leastInitial, mostInitial = 10, 20
	// leastSuccesses must be in hand before there is anything to model.
	leastSuccesses = 4
	// mostExpected bounds the designs of one batch that later ones are kept away from.
	mostExpected = 128

	streamInitial = 1
	streamSlots   = 2
)

// Search is a [search.Method].
type Search struct {
	seed      int64
	batchSize int
	encoder   *encoder
	state     state
	// models follow from the state and the history, and are rebuilt from them after a resume.
	models *surrogate
}

var _ search.Method = (*Search)(nil)

type state struct {
	// Slot counts the designs proposed from a model.
	Slot   int         `json:"slot"`
	Fit    fit         `json:"fit"`
	Region trustRegion `json:"region"`
	// Shortlist holds the rows that looked best in the last challenge.
	Shortlist []int `json:"shortlist"`
}

// New returns a search that proposes batchSize designs at a time.
func New(problem search.Problem, seed int64, batchSize int) *Search {
	return &Search{seed: seed, batchSize: max(batchSize, 1), encoder: newEncoder(problem.Space)}
}

// State implements [search.Method].
func (s *Search) State() any { return &s.state }

// Propose implements [search.Method].
func (s *Search) Propose(ctx context.Context, history *search.History) ([]space.Design, error) {
	batch := history.NewBatch()
	if initial := min(max(len(s.encoder.inputs)+2, leastInitial), mostInitial); len(history.Trials) < initial || !canModel(history) {
		s.spreadOut(history, batch, max(initial-len(history.Trials), 1))
		return batch.Designs, nil
	}
	s.updateModels(history)
	r := &round{state: &s.state, surrogate: s.models, history: history, batch: batch, visits: map[int]int{}}
	r.survey()
	s.state.Region.adapt(r)
	defer s.models.forgetExpected()
	for len(batch.Designs) < s.batchSize {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.rng = search.Stream(s.seed, streamSlots, s.state.Slot)
		if chosen := r.choose(s.state.Slot); chosen != nil {
			batch.Add(chosen.design)
		} else if !batch.AddRandom(r.rng) {
			break
		}
		s.state.Slot++
		added := batch.Designs[len(batch.Designs)-1]
		r.visits[added.Row]++
		if len(batch.Designs) < min(s.batchSize, mostExpected) {
			s.models.expect(s.encoder.pointOf(added))
		}
	}
	return batch.Designs, nil
}

func canModel(history *search.History) bool {
	successes := 0
	for _, trial := range history.Trials {
		if !trial.Failed() {
			successes++
		}
	}
	return successes >= leastSuccesses
}

// spreadOut fills whole batches with a Latin hypercube, in which each table's rows come up equally often.
func (s *Search) spreadOut(history *search.History, batch *search.Batch, wanted int) {
	count := (wanted + s.batchSize - 1) / s.batchSize * s.batchSize
	rng, catalog := search.Stream(s.seed, streamInitial, len(history.Trials)), history.Catalog
	rows := make([]int, count)
	for t, table := range catalog.Tables {
		parts := space.SampleRows(rng, table.Len(), count)
		for i, turn := range rng.Perm(count) {
			rows[i] = catalog.WithPart(rows[i], t, parts[turn%len(parts)])
		}
	}
	for i, position := range space.LatinHypercube(rng, count, len(history.Variables)) {
		if !batch.Add(history.At(rows[i], position)) {
			batch.AddRandom(rng)
		}
	}
}

// round is the making of one batch.
type round struct {
	state *state
	*surrogate
	history *search.History
	batch   *search.Batch
	rng     *rand.Rand

	// leaders holds the best trial of each of the best rows, and incumbent is the first.
	leaders   []*search.Trial
	incumbent *search.Trial
	// toBeat is the warped cost that counts as no improvement.
	toBeat    float64
	visits    map[int]int
	exploited bool
}

const (
	mostLeaders                      = 8
	recentTrials                     = 30
	warinessPerFailure, mostWariness = 0.25, 1.5
)

func (r *round) survey() {
	r.wariness = 0
	for i, trial := range r.history.Trials {
		if r.visits[trial.Row]++; trial.Failed() && i >= len(r.history.Trials)-recentTrials {
			r.wariness = min(r.wariness+warinessPerFailure, mostWariness)
		}
	}
	for _, trial := range r.ranked(r.history.Trials) {
		if !slices.ContainsFunc(r.leaders, func(leader *search.Trial) bool { return leader.Row == trial.Row }) {
			if r.leaders = append(r.leaders, trial); len(r.leaders) == mostLeaders {
				break
			}
		}
	}
	r.incumbent, r.toBeat = r.leaders[0], anyFeasibleCost
	if r.incumbent.Violation == 0 {
		r.toBeat = r.outputs[0].Warp(r.incumbent.Cost)
	}
	r.anchorEqualities(r.incumbent)
}

// anyFeasibleCost lies above the warped costs, so that until there is a feasible design, any is a gain.
const anyFeasibleCost = 5

// choose gives fixed shares of the slots to each kind of proposal, so that a wrong model cannot starve
// one, and the rest to whichever promises more. It returns nil if it finds nothing new.
func (r *round) choose(slot int) *candidate {
	const cycle = 6
	turn := slot % cycle
	var local *candidate
	var contested bool
	switch settled := r.state.Region.settled(r.encoder); {
	case turn == 0 || turn == 3 && !settled:
		if local = r.exploit(); local == nil && !settled {
			local = r.explore()
		}
	case turn == 4 && !settled:
		local = r.explore()
	case turn != 1 && !settled:
		local, contested = r.explore(), true
	}
	if local == nil || contested {
		if rival := r.challenge(); rival != nil && (local == nil || rival.score > local.score) {
			return rival
		}
	}
	if local == nil {
		return r.wander()
	}
	return local
}
