// Package engines registers the MILP engines.
package engines

import (
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/highs"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// Auto solves with every engine, in order of preference.
var Auto = driver.Solver{
	Engines: []driver.Engine{
		scip.Engine{},
		highs.Engine{},
	},
	Exact: scip.Exact{},
	LP:    highs.Engine{},
}
