package rules

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// lateJobs keeps the weight of the late jobs under the ceiling.
func lateJobs(p *prover.Prover, problem *flat.Problem) {
	if problem.Objective != jobshop.LateJobs {
		return
	}
	b := &budget{level: flat.ObjectiveLevel}
	for _, due := range problem.Dues {
		onTime := p.NewBoolean(due.Op, func(s *flat.Solution) bool { return int64(problem.End(s, due.Op)) <= due.Time })
		p.Forbid(onTime, p.End(due.Op).AtLeast(int32(due.Time)+1))
		b.wish(onTime, due.Weight)
	}
	b.register(p)
}
