package auto

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	maxLeaders = 8
	// Each failure among the recentTrials adds to the failure model's kappa, up to a limit.
	recentTrials                     = 30
	kappaPerFailure, maxFailureKappa = 0.25, 1.5
	// anyFeasibleCost lies above the warped costs, so that until there is a feasible design, any is a gain.
	anyFeasibleCost = 5
)

// round is the making of one batch.
type round struct {
	state *state
	*surrogate
	history *search.History
	batch   *search.Batch
	rng     *rand.Rand

	// leaders holds the best trial of each of the best rows, or with several objectives the front.
	// The incumbent is the one that proposals start from.
	leaders   []*search.Trial
	incumbent *search.Trial
	// toBeat is the warped cost that counts as no improvement.
	toBeat float64
	// visits counts each row's designs, the awaited ones included.
	visits map[space.Row]int
	// bounds are the positions that a proposal may take: all, but for a cliff.
	bounds box
}

func newRound(state *state, models *surrogate, history *search.History, batch *search.Batch) *round {
	r := &round{state: state, surrogate: models, history: history, batch: batch, visits: map[space.Row]int{}}
	r.failureKappa = 0
	r.bounds = box{r.lower, r.upper}
	for i, trial := range history.Trials {
		r.visits[r.rowOf(trial.Design)]++
		if trial.Failed() && i >= len(history.Trials)-recentTrials {
			r.failureKappa = min(r.failureKappa+kappaPerFailure, maxFailureKappa)
		}
	}
	r.leaders = r.bestOfEachRow(r.ranked(history))
	r.incumbent, r.toBeat = r.leaders[0], anyFeasibleCost
	if r.incumbent.Feasible() {
		r.toBeat = r.warpedCost(r.incumbent, history.Noisy)
	}
	r.front = newFront(models, history)
	if r.front == nil {
		r.state.Region.adapt(r)
	}
	r.anchorEqualities(r.incumbent)
	return r
}

func (r *round) bestOfEachRow(ranked []*search.Trial) (leaders []*search.Trial) {
	var rows []space.Row
	for _, trial := range ranked {
		if row := r.rowOf(trial.Design); !slices.Contains(rows, row) {
			rows, leaders = append(rows, row), append(leaders, trial)
		}
		if len(leaders) == int(min(maxLeaders, r.rowCount)) {
			break
		}
	}
	return leaders
}

// await takes a design's predicted outcome for certain, which pushes the next proposals elsewhere
// (the kriging believer of Ginsbourger, Le Riche and Carraro, 2010).
func (r *round) await(design space.Design) {
	r.visits[r.rowOf(design)]++
	r.addPending(r.pointOf(design))
	if r.front != nil {
		r.front.believe(design)
	}
}

// candidate is a design with the logarithm of its expected improvement.
type candidate struct {
	design space.Design
	score  float64
}

// better takes nil for no candidate. In a tie it prefers the first.
func better(a, b *candidate) *candidate {
	if a == nil || b != nil && b.score > a.score {
		return b
	}
	return a
}
