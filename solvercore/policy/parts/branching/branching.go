// Package branching is the part of a policy that chooses branching columns with a graph network.
// Package imitate learns it.
package branching

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// Name is the part's kind.
const Name = "branching"

// Part is a trained branching rule.
type Part struct {
	Candidates Candidates `json:"candidates"`
	Features   Features   `json:"features"`
	// Levels, if positive, confines the network to that many levels at the top of the tree. The engine's rule decides below.
	Levels int `json:"levels,omitempty"`
	// Params choose that rule.
	Params driver.Params `json:"params,omitempty"`
	// Accuracy was measured on the test samples, if there were any.
	Accuracy *gcnn.Accuracy `json:"accuracy,omitempty"`

	Weights *nn.Weights `json:"-"`
}

// Candidates says which columns a network chooses among.
type Candidates string

// The sets of candidates.
const (
	Fractional Candidates = "fractional" // integer columns with fractional LP values
	Unfixed    Candidates = "unfixed"    // all integer columns that are not fixed, as in the papers
)

// At returns the candidates at a node.
func (c Candidates) At(node branch.Node) []int32 {
	if c == Unfixed {
		return node.Unfixed()
	}
	return node.Candidates()
}

// Features says what a network sees of a node.
type Features string

// The sets of features.
const (
	Published Features = "published" // those of Gasse et al.
	Extended  Features = "extended"  // those, and estimates of each candidate's gains from the bounds and the search so far
)

// Check returns an error if there is no such set.
func (f Features) Check() error {
	if f != Published && f != Extended {
		return fmt.Errorf("the features are %q, not %s or %s", f, Published, Extended)
	}
	return nil
}

// Kind implements [policy.Part].
func (*Part) Kind() string { return Name }

// String implements [policy.Part].
func (p *Part) String() string {
	text := fmt.Sprintf("a graph network with %s features, among %s columns", p.Features, p.Candidates)
	if p.Levels > 0 {
		text += fmt.Sprintf(", in the top %d levels of the tree", p.Levels)
	}
	if p.Accuracy != nil {
		text += fmt.Sprintf("; accuracy %.1f%%", 100*p.Accuracy.At1)
	}
	return text
}

// Apply implements [policy.Part].
func (p *Part) Apply(use *policy.Use) error {
	if err := use.NeedEngine(); err != nil {
		return err
	}
	use.SetParams(p.Params)
	use.Options.BranchLevels = p.Levels
	use.Options.NewBrancher = func() branch.Rule {
		return &rule{observer: Observer{Features: p.Features}, candidates: p.Candidates, scorer: gcnn.NewScorer(p.Weights), use: use}
	}
	return nil
}

// Encode implements [policy.Part].
func (p *Part) Encode() (any, nn.Tensors, error) {
	tensors, err := p.Weights.Tensors()
	return p, tensors, err
}

// Kind decodes the part.
type Kind struct{}

// Name implements [policy.Kind].
func (Kind) Name() string { return Name }

// Decode implements [policy.Kind].
func (Kind) Decode(stored policy.Stored) (_ policy.Part, err error) {
	p := &Part{}
	if err := json.Unmarshal(stored.Data, p); err != nil {
		return nil, err
	}
	if p.Candidates != Fractional && p.Candidates != Unfixed {
		return nil, fmt.Errorf("the candidates are %q, not %s or %s", p.Candidates, Fractional, Unfixed)
	}
	if err := p.Features.Check(); err != nil {
		return nil, err
	}
	if err := driver.CheckAllowed(stored.Engine, p.Params); err != nil {
		return nil, err
	}
	p.Weights, err = gcnn.WeightsFrom(stored.Tensors)
	return p, err
}

// rule is the network on one thread.
type rule struct {
	observer   Observer
	candidates Candidates
	scorer     *gcnn.Scorer
	use        *policy.Use
}

func (r *rule) Branch(node branch.Node) branch.Decision {
	candidates := r.candidates.At(node)
	if len(candidates) == 1 {
		return branch.On(candidates[0])
	}
	scores := r.scorer.Scores(r.observer.Observe(node, candidates))
	choice := gcnn.Choice(scores)
	if math.IsNaN(float64(scores[choice])) { // the model's numbers overflowed single precision
		return branch.UseDefault
	}
	r.use.Decisions.Add(1)
	return branch.On(candidates[choice])
}
