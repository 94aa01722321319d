package solve

import (
	"context"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// request is one solve, as an engine's side sees it.
type request struct {
	spec *v1alpha1.SolveJobSpec
	// policy and warmStart may be nil.
	policy    *policy.Policy
	warmStart *store.File
	// limits gives what is left of the limits at the time of the call.
	limits func() milp.Limits
	// observe takes the engine's progress.
	observe func(milp.Progress)
	// update sets figures that only the engine's side knows.
	update func(func(*v1alpha1.SolveReport))
	// announce shows a line at once.
	announce func(line string)
	// note tells the user something that the figures do not.
	note func(format string, args ...any)
}

// answer is what an engine found.
type answer struct {
	milp.Outcome
	// files hold the solution, if there is one. The first can be read back as a warm start.
	files []answerFile
	// extras are stored if they have room.
	extras []answerFile
}

type answerFile struct {
	name string
	data []byte
}

// solve hands the problem to its engine.
func solve(ctx context.Context, r request, p problem.Problem) (answer, error) {
	switch {
	case p.Shop != nil:
		return solveShop(ctx, r, p.Shop)
	case r.spec.Engine == v1alpha1.EngineJobShop:
		return answer{}, input.Errorf("%s is a MILP, which the jobshop engine cannot solve; use engine auto", p.Name)
	}
	return solveMILP(ctx, r, p.Model)
}

// maxAnswerBytes bounds the size of the files that hold a solution.
func maxAnswerBytes(p problem.Problem) int64 {
	if p.Shop != nil {
		return maxScheduleBytes(p.Shop)
	}
	return maxSolutionBytes(p.Model)
}
