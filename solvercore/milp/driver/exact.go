package driver

import (
	"cmp"
	"context"
	"errors"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// proveExactly lets the exact engine decide.
func proveExactly(ctx context.Context, s *solve, because doubt) (milp.Status, error) {
	s.tracker.watchClosely()
	s.tracker.forgetBound()
	cutoff := objectiveOf(s.model, s.tracker.closeSolution())
	form, err := reformulate.Linearize(reformulate.Propagate(s.model, cutoff))
	if err := cmp.Or(err, s.solver.exactIsMissing()); err != nil {
		s.tracker.note("there is no proof: floating point cannot give one, as %v; nor can exact arithmetic, as %v", because, err)
		return cmp.Or(overdue(ctx, s.deadline), milp.NumericalFailure), nil
	}
	if !s.options.Exact {
		s.tracker.note("only exact arithmetic, which is slower, can support a claim, as %v", because)
	}
	for _, params := range []Params{nil, s.solver.Exact.Variation(1)} {
		var status milp.Status
		status, err = judge(ctx, s, searchExactly(ctx, s, form, params), 1)
		if _, doubted := errors.AsType[doubt](err); !doubted {
			return status, err
		}
	}
	s.tracker.note("no answer held up, even in exact arithmetic: %v", err)
	return milp.NumericalFailure, nil
}

// searchExactly runs the exact engine. Only a solution that passes the close check may cut its search short.
func searchExactly(ctx context.Context, s *solve, form reformulate.Form, params Params) ending {
	start := s.tracker.closeSolution()
	end := findRay(ctx, s, form.Model, params)
	if end.Status == "" && end.err == nil {
		request := Request{Params: params, Seed: s.options.Seed, Start: start, Deadline: s.deadline}
		end = s.search(ctx, attempt{engine: s.solver.Exact, form: form, request: request, takeBound: s.tracker.raiseBound}, 1)
	}
	if end.Status == milp.Infeasible && start != nil {
		end.Status = milp.Optimal // nothing beats the start
		s.tracker.raiseBound(s.model.Objective(start))
	}
	if state := s.tracker.state(); end.Status.Proved() || better(s.model, state.Objective, state.Bound) {
		s.tracker.fallBackToClose()
	}
	end.tuned = false
	return end
}

// findRay settles whether the objective can improve without end, since the exact search may never stop if it can.
// The ending has no status if it cannot.
func findRay(ctx context.Context, s *solve, model *milp.Model, params Params) ending {
	rays := reformulate.Rays(model)
	if rays == nil {
		return ending{}
	}
	a := attempt{engine: s.solver.Exact, form: reformulate.Of(rays), request: Request{Params: params, Deadline: s.deadline}}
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
