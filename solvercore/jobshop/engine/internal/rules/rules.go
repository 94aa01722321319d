// Package rules gives the prover the scheduling rules beyond precedences and machines, one to a file.
package rules

import "github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"

// All lists the rules. Each adds nothing to a problem that does not use it.
var All = []prover.Rule{
	deadlines,
	calendars,
	setups,
	pools,
	tardiness,
	lateJobs,
	moves,
}
