// Package highs binds HiGHS 1 through its C interface, and loads it at run time. It is the only package that touches libhighs.
package highs

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// Name is what users call the engine.
const Name = "highs"

// LibraryEnv names the variable that, when set, is the only place where libhighs is looked for.
const LibraryEnv = "ESPALIER_LIBHIGHS"

// maxSemiBound is where HiGHS cuts off a semi-continuous column's upper bound, which would change the answer.
const maxSemiBound = 1e5

// Engine is HiGHS on one thread.
type Engine struct{}

var _ driver.Engine = Engine{}

// Name implements [driver.Engine].
func (Engine) Name() string { return Name }

// Title implements [driver.Engine].
func (Engine) Title() string { return "HiGHS" }

// Supports implements [driver.Engine].
func (Engine) Supports(request driver.Request) error {
	for name := range request.Params {
		if strings.Contains(name, "/") {
			return errors.New("it has no parameter " + name)
		}
	}
	switch model := request.Model; {
	case len(model.Sets) > 0:
		return errors.New("it takes no special ordered sets")
	case len(model.Indicators) > 0:
		return errors.New("it takes no indicators")
	case slices.ContainsFunc(model.Columns, hasWideHole):
		return errors.New("it takes a semi-continuous column only between 0 and 100,000")
	case request.Branch != nil:
		return errors.New("it takes no branching rule")
	case request.ClaimSubtree != nil:
		return errors.New("it cannot share a tree")
	}
	return nil
}

func hasWideHole(column milp.Column) bool {
	if !column.Kind.Semi() {
		return false
	}
	domain := column.Domain()
	return domain.HasHole() && (domain.Lower < 0 || domain.Upper > maxSemiBound)
}

// variations lean towards solutions, then towards the proof. Each thread also has a seed of its own.
var variations = []driver.Params{
	{"mip_heuristic_effort": "0.3"},
	{"mip_heuristic_effort": "0.01", "mip_allow_cut_separation_at_nodes": "false"},
	{},
}

// Variation implements [driver.Engine].
func (Engine) Variation(n int) driver.Params { return maps.Clone(variations[(n-1)%len(variations)]) }
