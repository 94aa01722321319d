// Package methods says what each training method learns, and how it divides its time.
package methods

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/imitate"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
)

// The methods.
const (
	// Auto keeps each part only if it pays.
	Auto = "auto"
	// NoNetwork is Auto with the network's time given to the races.
	NoNetwork = "no-network"
	// Paper trains the published network under the published solver settings, and always keeps it.
	Paper = "paper"
)

// Spec chooses a method. The zero value is [Auto].
type Spec struct {
	Name string
	// Features defaults to the published ones for [Paper], and to the extended ones otherwise.
	Features branching.Features
	// NetworkLevels, if positive, confines the network to that many levels at the top of the tree.
	NetworkLevels int
	// SampleGoals default to the paper's.
	SampleGoals learn.Counts
}

func (s Spec) withDefaults() Spec {
	s.Name = cmp.Or(s.Name, Auto)
	if s.Name == Paper {
		s.Features = cmp.Or(s.Features, branching.Published)
	}
	s.Features = cmp.Or(s.Features, branching.Extended)
	return s
}

var (
	racingShares  = map[learn.Stage]float64{learn.Searching: 0.2, learn.Collecting: 0.2, learn.Tuning: 0.65, learn.Evaluating: 1}
	networkShares = map[learn.Stage]float64{imitate.Sampling: 0.28, imitate.Training: 0.23}
	paperShares   = map[learn.Stage]float64{imitate.Sampling: 0.5, imitate.Training: 0.6, learn.Evaluating: 1}
)

// paperSettings are those of Gasse et al.: no cuts below the root, and no restarts.
var paperSettings = driver.ParseParams("separating/maxrounds=0 presolving/maxrestarts=0")

// Method returns the method, or an [input.Error].
func (s Spec) Method() (train.Method, error) {
	s = s.withDefaults()
	if err := s.Features.Check(); err != nil {
		return train.Method{}, input.Errorf("%w", err)
	}
	m := train.Method{Name: s.Name, Variant: fmt.Sprint(s.Features, " ", s.NetworkLevels), Presets: presets, Shares: maps.Clone(racingShares)}
	network := imitate.Config{Features: s.Features, Levels: s.NetworkLevels, Goals: s.SampleGoals}
	switch s.Name {
	case NoNetwork:
		m.Learners = registered()
	case Auto:
		network.Candidates, network.Loss = branching.Fractional, gcnn.GradedLoss
		network.Effort = imitate.Effort{Shortlist: 16, Iterations: 30}
		m.Learners = append(registered(), imitating(network))
		maps.Copy(m.Shares, networkShares)
	case Paper:
		network.Candidates, network.Loss = branching.Unfixed, gcnn.CrossEntropy
		network.Always = true
		fixed := func(learn.Env) (learn.Learner, error) { return settings.Fixed(imitate.Engine, paperSettings), nil }
		m.Learners = []newLearner{fixed, imitating(network)}
		m.Presets, m.Shares, m.KeepAll = nil, paperShares, true
	default:
		return m, input.Errorf("the training method is %q; it must be %s, %s or %s", s.Name, NoNetwork, Auto, Paper)
	}
	return m, nil
}

type newLearner = func(learn.Env) (learn.Learner, error)

// registered returns the learners of the kinds of part that bring their own.
func registered() (learners []newLearner) {
	for _, kind := range parts.Kinds {
		if learnable, ok := kind.(learn.Learnable); ok {
			learners = append(learners, learnable.NewLearner)
		}
	}
	return learners
}

func imitating(config imitate.Config) newLearner {
	return func(env learn.Env) (learn.Learner, error) { return imitate.New(env, config) }
}

// TaskReader reads the policies of a training's tasks, which may also hold the learners' probes.
func TaskReader(solver driver.Solver) policy.Reader {
	reader := parts.Reader(solver)
	reader.Kinds = append(slices.Clip(reader.Kinds), imitate.ProbeKind{})
	return reader
}
