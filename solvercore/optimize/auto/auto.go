// Package auto is the default search: Bayesian optimisation with a trust region. It fits a Gaussian process to each
// objective, to each constraint and to the failures, over the rows' features and the variables together, so that every
// evaluation teaches it about every row. With one objective its proposals take turns:
//
//   - exploit: the predicted best design in a trust region around the incumbent, safely inside the constraints;
//   - explore: the design with the lowest confidence bound in that region, which sharpens the models where it matters;
//   - global: the row, levels or distant variables with the greatest expected improvement, each judged with its own best variables.
//
// Once the incumbent has settled, or if the models stay rough, two more kinds look for what the models cannot show:
//
//   - probe: a design far from the incumbent that is predicted to be nearly as good, which may reveal a cliff in the cost;
//   - restart: the next design of a fresh search that knows nothing of this one, which may find another basin.
//
// With several objectives every proposal is a global one, and the improvement is that of the front's hypervolume.
package auto

import (
	"context"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// The first designs are space-filling: a few more than there are inputs, within these limits.
	minInitial, maxInitial = 10, 20
	// minSuccesses must be in hand before there is anything to model.
	minSuccesses = 4
	// maxPending bounds the awaited designs that later ones are kept away from.
	maxPending = 128

	streamInitial  = 1
	streamSlots    = 2
	streamRestarts = 3
)

// Search is a [search.Method].
type Search struct {
	seed int64
	// isRestart marks a search that another has begun. It begins none of its own.
	isRestart bool
	encoder   *encoder
	state     *state
	// models follow from the state and the history, and are rebuilt from them after a resume.
	models *surrogate
	// rival is the search that carries out the state's restart. It is rebuilt likewise.
	rival *Search
}

var (
	_ search.Method   = (*Search)(nil)
	_ search.Smoother = (*Search)(nil)
)

type state struct {
	// Slot counts the designs proposed from a model.
	Slot   int         `json:"slot"`
	Fit    fit         `json:"models"`
	Region trustRegion `json:"region"`
	// Shortlist holds the rows that looked best in the last screening.
	Shortlist []space.Row `json:"rows"`
	// Seen counts the trials that the models had taken in.
	Seen int `json:"seen,omitempty"`
	// Probe is the latest, and Cliff the one that a probe has found.
	Probe *lastProbe `json:"probe,omitempty"`
	Cliff *cliff     `json:"cliff,omitempty"`
	// Restart is the one under way, if any. Restarts counts all that have begun.
	Restart  *restart `json:"restart,omitempty"`
	Restarts int      `json:"restarts,omitempty"`
}

// New returns a search that has not started.
func New(problem search.Problem, seed int64) *Search {
	return &Search{seed: seed, encoder: newEncoder(problem.Space), state: &state{}}
}

// State implements [search.Method].
func (s *Search) State() any { return s.state }

// Propose implements [search.Method].
func (s *Search) Propose(ctx context.Context, history *search.History, count int) ([]space.Design, error) {
	batch := history.NewBatch()
	err := s.extend(ctx, history, batch, count)
	return batch.Designs, err
}

// extend adds up to count designs to a batch.
func (s *Search) extend(ctx context.Context, history *search.History, batch *search.Batch, count int) error {
	initial, started := min(max(len(s.encoder.inputs)+2, minInitial), maxInitial), len(history.Trials)+len(history.Pending)
	if started < initial || !canModel(history) {
		s.fillSpace(history, batch, initial, count)
		return nil
	}
	s.updateModels(history)
	r := newRound(s.state, s.models, history, batch)
	defer s.models.forgetPending()
	for _, design := range history.Pending {
		r.await(design)
	}
	for left := count; left > 0; left-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.rng = search.Stream(s.seed, streamSlots, s.state.Slot)
		if !s.fillSlot(ctx, r) {
			break
		}
		s.state.Slot++
		if left > 1 {
			r.await(batch.Designs[len(batch.Designs)-1])
		}
	}
	return nil
}

// fillSlot adds one design to the round's batch. It reports false if there is no new one.
func (s *Search) fillSlot(ctx context.Context, r *round) bool {
	turn := r.turn(s.state.Slot)
	if turn == restartTurn && !s.isRestart && s.continueRestart(ctx, r) {
		return true
	}
	if chosen := r.choose(turn); chosen != nil {
		return r.batch.Add(chosen.design)
	}
	return r.batch.AddRandom(r.rng)
}

func canModel(history *search.History) bool {
	successes := 0
	for _, trial := range history.Trials {
		if !trial.Failed() {
			successes++
		}
		if successes == minSuccesses {
			return true
		}
	}
	return false
}

// fillSpace takes the next designs of a series of Latin hypercubes, in which each table's parts come up equally often.
// One that breaks a rule gives way to a random legal design.
func (s *Search) fillSpace(history *search.History, batch *search.Batch, size, count int) {
	size = (size + count - 1) / count * count
	started := len(history.Trials) + len(history.Pending)
	var cube []space.Design
	for i := started; i < started+count; i++ {
		if cube == nil || i%size == 0 {
			cube = s.hypercube(history.Space, size, i/size)
		}
		if !batch.Add(cube[i%size]) && !batch.AddRandom(search.Stream(s.seed, streamInitial, -1-i)) {
			return
		}
	}
}

func (s *Search) hypercube(within *space.Space, size, number int) []space.Design {
	rng := search.Stream(s.seed, streamInitial, number)
	rows := make([]space.Row, size)
	for t, table := range within.Catalog.Tables {
		parts := space.SampleIndexes(rng, table.Len(), size)
		for i, turn := range rng.Perm(size) {
			rows[i] = rows[i].With(t, parts[turn%len(parts)])
		}
	}
	designs := make([]space.Design, size)
	for i, position := range space.LatinHypercube(rng, size, len(within.Variables)) {
		designs[i] = within.At(rows[i], position)
	}
	return designs
}
