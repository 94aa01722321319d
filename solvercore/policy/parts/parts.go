// Package parts registers the kinds of part that a policy can hold, and reads policy files.
package parts

import (
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/decomposition"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/neighbourhoods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
)

// Kinds are in the order in which parts are applied, and in which trials add them.
var Kinds = []policy.Kind{
	settings.Kind{},
	start.Kind{},
	neighbourhoods.Kind{},
	decomposition.Kind{},
	branching.Kind{},
}

// Reader reads policies of every format version, for a solver's engines.
func Reader(solver driver.Solver) policy.Reader {
	return policy.Reader{Kinds: Kinds, Solver: solver, Upgrade: upgrader{solver}.upgrade}
}
