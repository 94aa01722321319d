package rules

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// deadlines enforces hard deadlines and fixed starts. The release time already keeps a fixed operation from starting early.
func deadlines(p *prover.Prover, problem *flat.Problem) {
	if problem.Plain {
		return
	}
	for i := range int32(len(problem.Ops)) {
		op := &problem.Ops[i]
		p.Forbid(p.End(i).AtLeast(op.Deadline + 1))
		if op.Fixed != flat.None {
			p.Forbid(p.Start(i).AtLeast(op.Fixed + 1))
		}
	}
}
