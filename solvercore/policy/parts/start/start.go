// Package start is the part of a policy that makes a first solution from those of past instances.
//
// This week's model mostly has last week's columns, with new numbers. The columns on which past solutions agree are then
// likely to keep their values, and what is left is a small sub-MIP (Xavier, Qiu and Ahmed, 2021). A start only supplies an
// incumbent, so the proof stands.
package start

import (
	"encoding/json"
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

// Name is the part's kind.
const Name = "start"

// Part holds past solutions, and says what a solve does with them.
type Part struct {
	Past past.Solutions `json:"past"`
	Recipe
	// Params turn the engine's heuristics down in the main search, unless the start has found no solution.
	Params driver.Params `json:"params,omitempty"`
}

var _ policy.Forgetter = (*Part)(nil)

// Kind implements [policy.Part].
func (*Part) Kind() string { return Name }

// String implements [policy.Part].
func (p *Part) String() string {
	text := p.Recipe.String()
	if p.needsPast() {
		text = fmt.Sprintf("%d past solutions; %s", len(p.Past.List), text)
	}
	if len(p.Params) > 0 {
		text += "; the engine's heuristics are turned down"
	}
	return text
}

// Apply implements [policy.Part].
func (p *Part) Apply(use *policy.Use) error {
	use.CountOnStart()
	var guesses [][]float64
	matched, err := p.Past.Match(use.Model)
	if err == nil {
		guesses = matched.Guesses()
	} else if !p.Relax { // the relaxation can guide a search alone
		return err
	}
	use.SetParamsAfterStart(p.Params)
	use.AtRoot(func(root driver.Root) { p.run(use.Model, guesses, root) })
	return nil
}

// Without implements [policy.Forgetter].
func (p *Part) Without(instances map[string]bool) policy.Part {
	fair := *p
	fair.Past = p.Past.Without(instances)
	return &fair
}

// Encode implements [policy.Part].
func (p *Part) Encode() (any, nn.Tensors, error) { return p, nil, nil }

// Kind decodes and learns the part.
type Kind struct{}

// Name implements [policy.Kind].
func (Kind) Name() string { return Name }

// Decode implements [policy.Kind].
func (Kind) Decode(stored policy.Stored) (policy.Part, error) {
	p := &Part{}
	if err := json.Unmarshal(stored.Data, p); err != nil {
		return nil, err
	}
	if p.Nearest < 0 {
		return nil, fmt.Errorf("the count of nearest solutions is %d", p.Nearest)
	}
	return p, driver.CheckAllowed(stored.Engine, p.Params)
}
