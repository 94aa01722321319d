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
	// Params turn the engine's heuristics down. They are taken back if the start finds no solution.
	Params driver.Params `json:"params,omitempty"`
}

var _ policy.Forgetter = (*Part)(nil)

// Kind implements [policy.Part].
func (*Part) Kind() string { return Name }

// String implements [policy.Part].
func (p *Part) String() string {
	text := fmt.Sprintf("%d past solutions; %v", len(p.Past.List), p.Recipe)
	if len(p.Params) > 0 {
		text += "; the engine's heuristics are turned down"
	}
	return text
}

// Apply implements [policy.Part].
func (p *Part) Apply(use *policy.Use) error {
	use.CountOnStart()
	matched, err := p.Past.Match(use.Model)
	if err != nil {
		return err
	}
	use.SetParams(p.Params)
	use.AtRoot(func(root driver.Root) { p.Recipe.run(use.Model, matched, root) })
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
	return p, driver.CheckAllowed(stored.Engine, p.Params)
}
