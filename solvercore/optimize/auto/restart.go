package auto

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// A restart whose best design comes within sameBasin of the incumbent, along every axis, is heading for it.
	sameBasin = 0.2
	// maxRestartDesigns ends one that neither settles nor wins.
	maxRestartDesigns = 120
)

// restart is a fresh search that sees only its own evaluations, as in TuRBO (Eriksson, Pearce, Gardner, Turner and
// Poloczek, 2019). Models that are fitted to one basin take the whole space to be like it, and so cannot find a different one.
// The main search sees every evaluation, and takes over a better basin as soon as there is a better design.
type restart struct {
	Designs []space.Design `json:"designs"`
	State   state          `json:"state"`
}

// continueRestart adds a restart's next design to the round's batch, and reports whether there was one.
func (s *Search) continueRestart(ctx context.Context, r *round) bool {
	if s.state.Restart == nil || s.state.Restart.isOver(r) {
		s.state.Restart, s.rival = &restart{}, nil
		s.state.Restarts++
	}
	current := s.state.Restart
	if s.rival == nil {
		seed := search.Stream(s.seed, streamRestarts, s.state.Restarts).Int64()
		s.rival = &Search{seed: seed, isRestart: true, encoder: s.encoder, state: &current.State}
	}
	before := len(r.batch.Designs)
	if s.rival.extend(ctx, current.ownHistory(r), r.batch, 1) != nil || len(r.batch.Designs) == before {
		return false
	}
	current.Designs = append(current.Designs, r.batch.Designs[before])
	return true
}

// ownHistory keeps the order of the whole history, so that it too only grows.
func (t *restart) ownHistory(r *round) *search.History {
	own, isOwn := search.NewHistory(r.history.Problem), map[*search.Trial]bool{}
	for _, design := range t.Designs {
		if trials := r.history.Replicates(design); len(trials) > 0 {
			isOwn[trials[0]] = true
		} else {
			own.Pending = append(own.Pending, design)
		}
	}
	for _, trial := range r.history.Trials {
		if isOwn[trial] {
			own.Add(trial.Evaluation)
		}
	}
	return own
}

func (t *restart) isOver(r *round) bool {
	region := &t.State.Region
	if len(t.Designs) >= maxRestartDesigns || region.settled(r.encoder) {
		return true
	}
	if region.Centre == nil || r.rowOf(*region.Centre) != r.rowOf(r.incumbent.Design) {
		return false
	}
	return floats.Distance(r.position(*region.Centre), r.position(r.incumbent.Design), math.Inf(1)) < sameBasin
}
