// Package neighbourhoods is the part of a policy that runs large neighbourhood search beside the engine's own search.
// All that it learns is whether the family gains by that. It only supplies incumbents, so the proof stands.
package neighbourhoods

import (
	"errors"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/milp/lns"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
)

// Name is the part's kind.
const Name = "neighbourhoods"

// On is the level at which the part is used.
const On = "on"

// Part holds nothing.
type Part struct{}

// Kind implements [policy.Part].
func (Part) Kind() string { return Name }

// String implements [policy.Part].
func (Part) String() string {
	return "large neighbourhood search improves the incumbent during the search"
}

// Apply implements [policy.Part].
func (Part) Apply(use *policy.Use) error {
	if !slices.ContainsFunc(use.Model.Columns, func(c milp.Column) bool { return c.Kind.Integral() }) {
		return errors.New("the model has no integer columns")
	}
	use.Options.Improver = lns.NewAdaptive(use.Model)
	return nil
}

// Encode implements [policy.Part].
func (p Part) Encode() (any, nn.Tensors, error) { return p, nil, nil }

// Kind decodes and learns the part.
type Kind struct{}

// Name implements [policy.Kind].
func (Kind) Name() string { return Name }

// Decode implements [policy.Kind].
func (Kind) Decode(policy.Stored) (policy.Part, error) { return Part{}, nil }

// NewLearner implements [learn.Learnable].
func (Kind) NewLearner(learn.Env) (learn.Learner, error) { return learner{}, nil }

// Factor switches the part on. Where it does not pay, it costs.
func Factor() factor.Factor {
	f := factor.Of("search", 0.5, factor.Level{Name: On, Prior: 0.2, Learned: true})
	f.Part = Name
	return f
}

type learner struct{}

func (learner) Kind() string { return Name }

func (learner) Factors(learn.Stage) []factor.Factor { return []factor.Factor{Factor()} }

func (learner) Observe(learn.Observation) error { return nil }

func (learner) Part(_ string, choice factor.Choice) policy.Part {
	if choice.Index(Factor()) == 0 {
		return nil
	}
	return Part{}
}
