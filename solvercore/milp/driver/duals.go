package driver

import (
	"context"
	"errors"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// findDuals returns each row's dual at the incumbent, with its discrete choices held. It may improve the incumbent.
func findDuals(ctx context.Context, s *solve) ([]float64, error) {
	if s.lpDuals != nil {
		return s.lpDuals, nil
	}
	values, objective := s.tracker.incumbent()
	form, rows := reformulate.FixedLP(s.model, values)
	duals := make([]float64, len(s.model.Rows))
	if len(rows) == 0 {
		return duals, nil
	}
	if s.solver.LP == nil {
		return nil, errors.New("no engine gives them")
	}
	lp := newTracker(form.Model, Options{})
	end := attempt{engine: s.solver.LP, form: reformulate.Of(form.Model), request: Request{Deadline: dualsDeadline(s)}}.run(ctx, lp)
	point, optimum := lp.incumbent()
	switch {
	case end.err != nil:
		return nil, end.err
	case end.Duals == nil || point == nil:
		return nil, errors.New("the LP that gives them ended as " + string(end.Status))
	}
	// The duals fit only an optimum of the LP. A solution that was stopped short of one gives way to it.
	within := 10 * optimalWithin(objective, s.model.Offset, 1)
	switch gain := s.model.Sense() * (objective - optimum); {
	case gain < -within || gain > within && s.status == milp.Optimal:
		return nil, errors.New("floating point finds another optimum for the LP that gives them")
	case gain > within:
		if err := s.tracker.offer(form.Original(point)); err != nil {
			return nil, err
		}
	}
	for k, i := range rows {
		duals[i] = end.Duals[k]
	}
	return duals, nil
}

// WithDuals adds the duals, or a note on why there are none, to a result that was found by other means than [Solver.Solve].
// One with no answer to report is returned as it is.
func (v Solver) WithDuals(ctx context.Context, model *milp.Model, result milp.Result, limits milp.Limits) milp.Result {
	s := &solve{solver: v, model: model, tracker: newTracker(model, Options{}), status: result.Status}
	if limits.Time > 0 {
		s.deadline = time.Now().Add(limits.Time)
	}
	if result.Values == nil || s.tracker.offer(result.Values) != nil || !s.hasAnswer() {
		return result
	}
	duals, err := findDuals(ctx, s)
	if err != nil {
		result.Notes = append(result.Notes, "there are no duals: "+err.Error())
		return result
	}
	result.Values, result.Objective = s.tracker.incumbent()
	result.Duals, result.ReducedCosts = duals, reducedCosts(model, duals)
	return result
}

// dualsDeadline allows about as long as the solve has taken, and passes its time limit by no more than a repair may.
func dualsDeadline(s *solve) time.Time {
	allowed := time.Second + time.Since(s.tracker.began)
	if !s.deadline.IsZero() {
		allowed = min(allowed, max(time.Until(s.deadline), repairGrace))
	}
	return time.Now().Add(allowed)
}

// reducedCosts returns each column's cost less what the rows charge for it.
func reducedCosts(model *milp.Model, duals []float64) []float64 {
	const noise = 1e-12
	costs, sizes := make([]float64, len(model.Columns)), make([]float64, len(model.Columns))
	for j, column := range model.Columns {
		costs[j] = column.Cost
	}
	for i, dual := range duals {
		if dual == 0 {
			continue
		}
		columns, values := model.Terms(i)
		for k, j := range columns {
			charge := dual * values[k]
			costs[j] -= charge
			sizes[j] += max(charge, -charge)
		}
	}
	for j, cost := range costs {
		if max(cost, -cost) <= noise*sizes[j] {
			costs[j] = 0
		}
	}
	return costs
}
