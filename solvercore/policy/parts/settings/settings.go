// Package settings is the part of a policy that sets its engine's parameters.
package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy"
)

// Name is the part's kind.
const Name = "settings"

// Part holds parameters by name.
type Part driver.Params

// Kind implements [policy.Part].
func (Part) Kind() string { return Name }

// String implements [policy.Part].
func (p Part) String() string {
	var assignments []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		assignments = append(assignments, fmt.Sprint(name, "=", p[name]))
	}
	return strings.Join(assignments, " ")
}

// Apply implements [policy.Part].
func (p Part) Apply(use *policy.Use) error {
	use.SetParams(driver.Params(p))
	return use.NeedEngine()
}

// Encode implements [policy.Part].
func (p Part) Encode() (any, nn.Tensors, error) { return p, nil, nil }

// Kind decodes and learns the part.
type Kind struct{}

// Name implements [policy.Kind].
func (Kind) Name() string { return Name }

// Decode implements [policy.Kind].
func (Kind) Decode(stored policy.Stored) (policy.Part, error) {
	var p Part
	if err := json.Unmarshal(stored.Data, &p); err != nil {
		return nil, err
	}
	return p, driver.CheckAllowed(stored.Engine, driver.Params(p))
}
