// Package navco is GNN-NavCo: a graph network learns, for given values of the variables, the
// difference in energy between any two rows of the catalogue. A particle swarm then searches the
// variables, while the network recommends each particle's row.
package navco

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/mdpso"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// The thesis's training set is DefaultContexts subgraphs of DefaultSubgraphRows rows.
const (
	DefaultContexts     = 80
	DefaultSubgraphRows = 30
)

const (
	// highCurl is the share of a subgraph's flows that may be cyclic before its recommendation is distrusted.
	highCurl = 0.1
	// One mistake of the network would hold every particle on the wrong row. So a share of them takes the
	// swarm's best row, and another share the network's best other row.
	leaderShare, rivalShare = 0.25, 0.15
	// A row that has had this many chances without taking the lead is passed over half the time.
	halvingChances = 10

	streamSample = 10
)

// Ranker orders rows for a setting of the variables.
type Ranker interface {
	// Potentials are lowest for the best row. Curl is the share of the pairwise flows that they leave unexplained.
	Potentials(rows []space.Row, values []float64) (potentials []float64, curl float64)
}

// Settings adjust the search. Zeros give the defaults.
type Settings struct {
	Swarm                  mdpso.Settings
	Contexts, SubgraphRows int
	Training               Training
	// Ranker, if set, replaces the sampling and the training.
	Ranker Ranker
}

// Search is a [search.Method].
type Search struct {
	problem  search.Problem
	settings Settings
	ranker   Ranker
	swarm    *mdpso.Swarm
	state    state
}

var _ search.Method = (*Search)(nil)

type state struct {
	Sampled bool `json:"sampled"`
	// Trained is how much of the history the network learned from. A resumed run trains it again on the same.
	Trained    int      `json:"trained"`
	Validation *Metrics `json:"validation"`
	Distrusted int      `json:"distrusted"`
	// Chances counts how often each row was recommended against the swarm's best.
	Chances map[space.Row]int `json:"chances"`
	Swarm   any               `json:"swarm"`
}

// New returns a search that has not started.
func New(problem search.Problem, settings Settings) *Search {
	settings.Contexts = cmp.Or(settings.Contexts, DefaultContexts)
	settings.SubgraphRows = min(cmp.Or(settings.SubgraphRows, DefaultSubgraphRows), problem.Catalog.Len())
	s := &Search{problem: problem, settings: settings, ranker: settings.Ranker}
	settings.Swarm.ChooseRow = s.recommend
	s.swarm = mdpso.New(problem, settings.Swarm)
	s.state.Swarm, s.state.Chances = s.swarm.State(), map[space.Row]int{}
	if recommender, isTrained := s.ranker.(*Recommender); isTrained {
		s.state.Validation = &recommender.model.Validation
	}
	return s
}

// State implements [search.Method].
func (s *Search) State() any { return &s.state }

// Report gives the network's validation metrics, which are nil until it is trained, and the number of recommendations distrusted.
func (s *Search) Report() (validation *Metrics, distrusted int) {
	return s.state.Validation, s.state.Distrusted
}

// TrainingEvaluations is what the training set costs, if no earlier evaluations are at hand.
func (s *Search) TrainingEvaluations() int {
	if s.settings.Ranker != nil || s.problem.Catalog.Len() == 1 {
		return 0
	}
	return s.settings.Contexts * s.settings.SubgraphRows
}

// Propose implements [search.Method]. Its first batch is the training set.
func (s *Search) Propose(ctx context.Context, history *search.History, count int) ([]space.Design, error) {
	if s.ranker == nil && s.TrainingEvaluations() > 0 {
		if !s.state.Sampled {
			s.state.Sampled = true
			if designs := s.sample(history); len(designs) > 0 {
				return designs, nil
			}
		}
		if err := s.train(ctx, history); err != nil {
			return nil, err
		}
	}
	return s.swarm.Propose(ctx, history, count)
}

// sample pairs Latin-hypercube contexts with random subgraphs, as many as the history falls short by.
// It takes the contexts in turn, so that one which always fails does not look like a broken evaluator.
func (s *Search) sample(history *search.History) []space.Design {
	rng, rows := search.Stream(s.settings.Swarm.Seed, streamSample, 0), s.settings.SubgraphRows
	contexts := space.LatinHypercube(rng, max(s.settings.Contexts-len(history.Trials)/rows, 0), len(s.problem.Variables))
	subgraphs := make([][]space.Row, len(contexts))
	for i := range subgraphs {
		subgraphs[i] = s.problem.Catalog.Sample(rng, rows)
	}
	batch := history.NewBatch()
	for turn := range rows {
		for i, position := range contexts {
			design, _ := s.problem.Repair(s.problem.At(subgraphs[i][turn], position), rng)
			batch.Add(design)
		}
	}
	return batch.Designs
}

// train leaves the ranker unset if there is nothing to learn yet, and the rows are then drawn at random.
func (s *Search) train(ctx context.Context, history *search.History) error {
	count := min(cmp.Or(s.state.Trained, len(history.Trials)), len(history.Trials))
	recommender, err := Train(ctx, s.problem.Space, history.Trials[:count], s.settings.Training)
	if errors.Is(err, ErrNothingToLearn) {
		return nil
	} else if err != nil {
		return err
	}
	s.ranker, s.state.Trained, s.state.Validation = recommender, count, &recommender.model.Validation
	return nil
}

// recommend ranks a subgraph of the particle's row, the swarm's best row and random others.
func (s *Search) recommend(design space.Design, bestRow space.Row, rng *rand.Rand) space.Row {
	rows := s.problem.Catalog.Sample(rng, s.settings.SubgraphRows)
	luck := rng.Float64()
	if luck < leaderShare {
		return bestRow
	}
	if s.ranker == nil {
		return rows[0]
	}
	for _, kept := range []space.Row{design.Row, bestRow} {
		if !slices.Contains(rows, kept) {
			rows = append(rows, kept)
		}
	}
	potentials, curl := s.ranker.Potentials(rows, design.Values)
	if !(curl <= highCurl) {
		s.state.Distrusted++
		return rows[0]
	}
	order := make([]int, len(rows))
	floats.ArgsortStable(potentials, order)
	for _, i := range order {
		row := rows[i]
		if row == bestRow && luck >= leaderShare+rivalShare {
			break
		}
		if row != bestRow && rng.Float64()*(1+float64(s.state.Chances[row])/halvingChances) < 1 {
			s.state.Chances[row]++
			return row
		}
	}
	return bestRow
}
