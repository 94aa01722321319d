package driver

import (
	"context"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// judge returns the status that the checked solution and the bound support. If they do not support the engine's claim,
// the error is a [doubt].
func judge(ctx context.Context, s *solve, end ending, form reformulate.Form) (milp.Status, error) {
	if err := end.fatal(); err != nil {
		return "", err
	}
	s.answeredBy = end.engine
	repairIfBetter(ctx, s, end)
	engine, state := end.engine.Title(), s.tracker.state()
	solved := s.tracker.solved()
	closed := solved && state.Distance() <= optimalWithin(state.Objective, s.model.Offset, form.ObjectiveScale)
	refuted := solved && !closed && better(s.model, state.Objective, state.Bound)
	if refuted || solved && end.Status == milp.Infeasible {
		s.tracker.forgetBound()
	}
	switch {
	case end.err != nil:
		return "", doubt{end.err}
	case !end.Status.Finished():
		return end.Status, nil
	case end.Status == milp.Unbounded || end.Status == milp.InfeasibleOrUnbounded:
		return judgeUnbounded(ctx, s, end)
	case end.Status == milp.Infeasible && solved:
		return "", doubtf("%s called the model infeasible although it has a solution", engine)
	case end.Status == milp.Infeasible:
		return milp.Infeasible, nil
	case closed && end.engine != s.solver.Exact && cancels(s, form):
		s.tracker.forgetBound()
		return "", doubtf("the objective is a small difference of large terms")
	case closed:
		return milp.Optimal, nil
	case refuted:
		return "", doubtf("a checked solution is better than the bound from %s", engine)
	case solved && withSlack(s.options.Limits).GapReached(state):
		return milp.GapLimit, nil
	case end.fault != nil:
		return "", doubtf("in the solution from %s %w", engine, end.fault)
	}
	return "", doubtf("the bound from %s does not reach the solution", engine)
}

// cancels reports whether the terms of a form's objective are so large at the incumbent, beside their sum,
// that an engine's relative tolerances could hide a better solution.
func cancels(s *solve, form reformulate.Form) bool {
	const maxRatio = 1e6
	values, objective := s.tracker.incumbent()
	var size float64
	for j, value := range form.Image(values) {
		size += math.Abs(form.Model.Columns[j].Cost * value)
	}
	return size/form.ObjectiveScale >= maxRatio*max(1, math.Abs(objective))
}

// withSlack lets a gap pass its limit by the rounding between an engine's objective and ours.
func withSlack(limits milp.Limits) milp.Limits {
	const slack = 1e-7
	if limits.Gap > 0 {
		limits.Gap += slack
	}
	if limits.AbsoluteGap > 0 {
		limits.AbsoluteGap += milp.Tolerance
	}
	return limits
}

// optimalWithin is how far a solution may be from the bound and still be optimal. The relative part is capped,
// so that a large objective cannot hide a whole unit.
func optimalWithin(objective, offset, objectiveScale float64) float64 {
	const absolute, relative, maxRelative, roundoff = 1e-6, 1e-7, 1e-2, 1e-14
	size := math.Abs(objective)
	return max(absolute/max(objectiveScale, 1), min(relative*size, maxRelative), roundoff*max(size, math.Abs(offset)/2))
}

// OptimalWithin is how far a bound may be from a solution with an objective, and still prove it optimal.
func OptimalWithin(objective float64) float64 { return optimalWithin(objective, 0, 1) }

// judgeUnbounded reports Unbounded only with a checked solution. It looks for one with a solve that has no objective.
func judgeUnbounded(ctx context.Context, s *solve, end ending) (milp.Status, error) {
	switch {
	case end.engine == s.solver.Exact:
		return end.Status, nil // it has looked for a solution already
	case end.tuned:
		// No check could catch a ray that a row outside the LP cuts off.
		return "", doubtf("%s found no bound under its settings", end.engine.Title())
	case s.hazard != nil:
		// A safe form is a relaxation, and may have lost the term that bounds the ray.
		return "", doubt{s.hazard}
	case !slices.ContainsFunc(s.model.Columns, func(column milp.Column) bool { return column.Cost != 0 }):
		end.Status = milp.Infeasible // a constant is bounded
		return judge(ctx, s, end, reformulate.Of(s.model))
	case s.tracker.solved():
		return milp.Unbounded, nil
	}
	limits := milp.Limits{Time: timeLimitFor(s.sideDeadline()), Nodes: sideNodes, MemoryBytes: s.options.Limits.MemoryBytes}
	result, err := s.solver.Solve(ctx, s.model.WithoutObjective(), Options{Limits: limits})
	switch {
	case err != nil:
		return "", err
	case result.Values != nil:
		return milp.Unbounded, nil
	case result.Status == milp.Infeasible:
		return milp.Infeasible, nil
	}
	return milp.InfeasibleOrUnbounded, nil
}
