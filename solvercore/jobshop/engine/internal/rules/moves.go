package rules

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// moves keeps under the ceiling the number of operations that leave their previous machine or start.
func moves(p *prover.Prover, problem *flat.Problem) {
	if !problem.Rescheduling || p.Ceiling()[flat.MovedLevel] == flat.Unlimited {
		return
	}
	b := &budget{level: flat.MovedLevel}
	for i := range int32(len(problem.Ops)) {
		op := &problem.Ops[i]
		if op.PreviousStart == flat.None {
			continue
		}
		stays := p.NewBoolean(i, func(s *flat.Solution) bool { return !op.Moved(s.Choice[i], s.Start[i]) })
		p.Forbid(stays, p.Start(i).AtMost(op.PreviousStart-1))
		p.Forbid(stays, p.Start(i).AtLeast(op.PreviousStart+1))
		for k, choice := range op.Choices {
			if choice.Machine != op.PreviousMachine {
				p.Forbid(stays, p.Chosen(i, k))
			}
		}
		b.wish(stays, 1)
	}
	b.register(p)
}
