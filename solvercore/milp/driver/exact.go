package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// proveExactly lets the exact engine decide.
func proveExactly(ctx context.Context, s *solve, because doubt) (milp.Status, error) {
	s.tracker.watchClosely()
	if s.hazard == nil {
		s.tracker.forgetBound() // one from a safe form has its margin, and stays
	}
	err := s.solver.exactIsMissing()
	if err != nil {
		s.tracker.note("there is no proof: floating point cannot give one, as %v; nor can exact arithmetic, as %v", because, err)
		return cmp.Or(overdue(ctx, s.deadline), milp.NumericalFailure), nil
	}
	if !s.options.Exact {
		s.tracker.note("only exact arithmetic, which is slower, can support a claim, as %v", because)
	}
	for _, params := range []Params{nil, s.solver.Exact.Variation(1)} {
		var status milp.Status
		status, err = judge(ctx, s, exactSearch{s, params}.run(ctx), reformulate.Of(s.model))
		if _, doubted := errors.AsType[doubt](err); !doubted {
			return status, err
		}
	}
	s.tracker.note("no answer held up, even in exact arithmetic: %v", err)
	return milp.NumericalFailure, nil
}

// exactSearch runs the exact engine, which takes only rows and bounds. What cannot be stated so is left out, and branched
// on here when a solution breaks it. Only a solution that passes the close check may cut the search short.
type exactSearch struct {
	solve  *solve
	params Params
}

// exhausted is the status of a case that holds nothing better than the best close solution.
const exhausted = milp.Infeasible

func (e exactSearch) run(ctx context.Context) ending {
	s := e.solve
	end := e.search(ctx, s.model, true)
	if best := s.tracker.closeSolution(); end.Status == exhausted && best != nil {
		end.Status = milp.Optimal
		s.tracker.raiseBound(s.model.Objective(best))
	}
	if state := s.tracker.state(); end.Status.Proved() || better(s.model, state.Objective, state.Bound) {
		s.tracker.fallBackToClose()
	}
	return end
}

// search goes depth first through the cases of a variant of the model.
func (e exactSearch) search(ctx context.Context, variant *milp.Model, isRoot bool) ending {
	s := e.solve
	cutoff := objectiveOf(s.model, s.tracker.closeSolution())
	form, open := reformulate.Linearize(reformulate.Propagate(variant, cutoff))
	end := e.solveRelaxation(ctx, form, isRoot, isRoot && len(open) == 0)
	switch {
	case end.err != nil || end.Status == exhausted || !end.Status.Proved():
		return end
	case len(open) > 0:
		return e.branch(ctx, mostPressing(open, end.rejected))
	case end.Status == milp.InfeasibleOrUnbounded:
		end = e.settleRay(ctx, form)
	}
	if !isRoot && (end.Status == milp.Optimal || end.Status == milp.InfeasibleOrUnbounded) {
		end.err = fmt.Errorf("one of its cases was not settled: %w", ErrNumerical)
	}
	return end
}

func (e exactSearch) branch(ctx context.Context, on reformulate.Disjunction) ending {
	for _, variant := range on.Cases() {
		if end := e.search(ctx, variant, false); end.err != nil || end.Status != exhausted {
			return end
		}
	}
	return ending{Claim: Claim{Status: exhausted}, engine: e.solve.solver.Exact}
}

// mostPressing returns a disjunction that the point breaks, if there is one.
func mostPressing(open []reformulate.Disjunction, point []float64) reformulate.Disjunction {
	broken := slices.IndexFunc(open, func(d reformulate.Disjunction) bool { return point != nil && !d.Holds(point) })
	return open[max(broken, 0)]
}

// solveRelaxation ends Optimal only if no close solution reaches that optimum, and InfeasibleOrUnbounded if there is a ray.
func (e exactSearch) solveRelaxation(ctx context.Context, form reformulate.Form, isRoot, isWholeModel bool) ending {
	s := e.solve
	if lacks := s.solver.Exact.Supports(Request{Model: form.Model}); lacks != nil {
		return ending{engine: s.solver.Exact, err: fmt.Errorf("%w: %w", ErrNumerical, lacks)}
	}
	if end := e.findRay(ctx, form.Model); end.Status != "" || end.err != nil {
		return end
	}
	bound := nothingKnown(s.model).Bound
	a := attempt{engine: s.solver.Exact, form: form, ignoresGap: !isWholeModel}
	a.request = Request{Params: e.params, Seed: s.options.Seed, Start: s.tracker.closeSolution(), Deadline: s.deadline}
	a.takeBound = func(latest float64) {
		bound = latest
		if isRoot {
			s.tracker.raiseBound(latest)
		}
	}
	end := s.search(ctx, a, 1)
	switch end.Status {
	case milp.InfeasibleOrUnbounded:
		end.Status = exhausted // as there is no ray
	case milp.Unbounded:
		end.err = fmt.Errorf("it found no bound although there is no ray: %w", ErrNumerical)
	}
	best := objectiveOf(s.model, s.tracker.closeSolution())
	reached := s.tracker.closeSolution() != nil && s.model.Sense()*(best-bound) <= optimalWithin(best, s.model.Offset, 1)
	if end.Status == milp.Optimal && reached && !isWholeModel {
		end.Status = exhausted
	}
	return end
}

// findRay settles whether the objective can improve without end, since the exact search may never stop if it can.
// The ending has no status if it cannot.
func (e exactSearch) findRay(ctx context.Context, model *milp.Model) ending {
	rays := reformulate.Rays(model)
	if rays == nil {
		return ending{}
	}
	a := attempt{engine: e.solve.solver.Exact, form: reformulate.Of(rays), request: Request{Params: e.params, Deadline: e.solve.deadline}}
	end := a.run(ctx, newTracker(rays, Options{}))
	end.rejected, end.fault = nil, nil
	switch end.Status {
	case milp.Optimal:
		end.Status = milp.InfeasibleOrUnbounded
	case milp.Infeasible, milp.InfeasibleOrUnbounded:
		end.Status = ""
	}
	return end
}

// settleRay looks briefly for a solution of a form that has a ray.
func (e exactSearch) settleRay(ctx context.Context, form reformulate.Form) ending {
	a := e.solve.sideAttempt(form.Then(reformulate.Of(form.Model.WithoutObjective())))
	a.engine, a.request.Params = e.solve.solver.Exact, e.params
	end := a.run(ctx, e.solve.tracker)
	switch end.Status {
	case milp.Optimal:
		end.Status = milp.Unbounded
	case milp.Infeasible:
	default:
		end.Status = milp.InfeasibleOrUnbounded
	}
	return end
}
