package driver

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// gapSlack lets a gap pass its limit by the rounding between an engine's objective and ours.
const gapSlack = 1e-7

// judge returns the status that the checked solution and the bound support, or the reason to doubt the engine's.
func judge(ctx context.Context, s *solve, end ending, objectiveScale float64) (status milp.Status, doubt error) {
	if _, objective := s.tracker.incumbent(); end.rejected != nil && end.Status != milp.Unbounded && better(s.model, s.model.Objective(end.rejected), objective) {
		repair(ctx, s, end.rejected)
	}
	name, state, limits := end.engine.Title(), s.tracker.state(), s.options.Limits
	limits.Gap += gapSlack * min(math.Ceil(limits.Gap), 1)
	switch solved := !math.IsInf(state.Objective, 0); {
	case end.err != nil:
		return "", end.err
	case end.Status == milp.InfeasibleOrUnbounded || end.Status == milp.Unbounded:
		if end.tuned {
			return "", fmt.Errorf("%s found no bound under the settings", name)
		}
		return tellInfeasibleFromUnbounded(ctx, s), nil
	case end.Status == milp.Infeasible && solved:
		s.tracker.forgetBound()
		return "", fmt.Errorf("%s called the model infeasible although it has a solution", name)
	case end.Status != milp.Optimal && end.Status != milp.GapLimit:
		return end.Status, nil
	case solved && state.Distance() <= optimalWithin(state.Objective, objectiveScale):
		return milp.Optimal, nil
	case solved && better(s.model, state.Objective, state.Bound):
		s.tracker.forgetBound()
		return "", fmt.Errorf("a checked solution is better than the bound from %s", name)
	case solved && limits.GapReached(state):
		return milp.GapLimit, nil
	case end.fault != nil:
		return "", fmt.Errorf("in the solution from %s %w", name, end.fault)
	}
	return "", errors.New("the solution misses its bound once the integers are rounded")
}

// optimalWithin is how far a solution may be from the bound and still be optimal. The relative part is capped,
// so that a large objective cannot hide a whole unit.
func optimalWithin(objective, objectiveScale float64) float64 {
	const absolute, relative, maxRelative, roundoff = 1e-6, 1e-7, 1e-2, 1e-14
	size := math.Abs(objective)
	return max(absolute/objectiveScale, min(relative*size, maxRelative), roundoff*size)
}

// tellInfeasibleFromUnbounded looks for any solution at all, since a model that has one must be unbounded.
func tellInfeasibleFromUnbounded(ctx context.Context, s *solve) milp.Status {
	if values, _ := s.tracker.incumbent(); values != nil {
		return milp.Unbounded
	}
	flat := s.model.Variant()
	for j := range flat.Columns {
		flat.Columns[j].Cost = 0
	}
	end := s.sideAttempt(reformulate.Of(flat)).run(ctx, s.tracker)
	switch values, _ := s.tracker.incumbent(); {
	case values != nil:
		return milp.Unbounded
	case end.Status == milp.Infeasible:
		return milp.Infeasible
	}
	return milp.InfeasibleOrUnbounded
}
