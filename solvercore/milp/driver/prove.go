package driver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

var (
	errExactAsked = errors.New("an exact proof was asked for")
	errRay        = errors.New("only its indicators, sets or semi-continuous columns can keep the objective finite")
)

// hasConditionalRay reports whether a model's LP relaxation may be unbounded although the model has more than rows and bounds.
// SCIP 10.1 can then call an unbounded model optimal.
func hasConditionalRay(ctx context.Context, s *solve) bool {
	if s.model.Plain() {
		return false
	}
	rays := reformulate.Rays(reformulate.Relaxation(s.model))
	if rays == nil {
		return false
	}
	limits := milp.Limits{Time: timeLimitFor(s.deadline), MemoryBytes: s.options.Limits.MemoryBytes}
	result, _ := s.solver.Solve(ctx, rays, Options{Limits: limits}) // a failure rules nothing out
	return result.Status != milp.Infeasible
}

// prove takes the cheapest route to an answer that can be believed: floating point on the model as it stands,
// floating point on a safe form of it, or exact arithmetic.
func prove(ctx context.Context, s *solve) (milp.Status, error) {
	route := proveAsItStands
	if s.hazard != nil {
		route = proveInSafeForm
	}
	status, err := route(ctx, s)
	if doubt, doubted := errors.AsType[doubt](err); doubted {
		return proveExactly(ctx, s, doubt)
	}
	return status, err
}

// doubt is the reason why a claim in floating point cannot be believed.
type doubt struct{ error }

func doubtf(format string, args ...any) error { return doubt{fmt.Errorf(format, args...)} }

// retryTolerances are those of the further runs for an answer that does not hold up.
var retryTolerances = []float64{1e-7, 1e-9}

// proveAsItStands solves the model, and again more strictly for as long as the answer does not hold up.
func proveAsItStands(ctx context.Context, s *solve) (milp.Status, error) {
	a := s.leadAttempt(reformulate.Of(s.model))
	a.takeBound = s.tracker.raiseBound
	end := s.search(ctx, a, s.options.Threads)
	status, err := judge(ctx, s, end, a.form)
	if status == milp.Optimal {
		s.lpDuals = end.Duals
	}
	for _, tolerance := range retryTolerances {
		if _, doubted := errors.AsType[doubt](err); !doubted {
			break
		}
		s.tracker.note("solved again more strictly, because %v", err)
		a = retryAttempt(s, end, tolerance)
		end = s.search(ctx, a, 1)
		status, err = judge(ctx, s, end, a.form)
	}
	return status, err
}

// retryAttempt drops the caller's parameters and branching rule, and measures the columns from the last point.
func retryAttempt(s *solve, last ending, tolerance float64) attempt {
	start, _ := s.tracker.incumbent()
	form := reformulate.Of(s.model)
	if last.rejected != nil {
		form = reformulate.Shift(s.model, last.rejected)
	} else if start != nil {
		form = reformulate.Shift(s.model, start)
	}
	request := Request{Seed: s.options.Seed, Start: start, Deadline: s.deadline, Tolerance: tolerance}
	return attempt{engine: s.lead, form: form, request: request, takeBound: s.tracker.raiseBound}
}

// proveInSafeForm solves a safe form of the model, if it finds one. A better solution bounds more columns, and so shrinks
// more big Ms. It therefore looks for solutions for as long as there is no safe form: briefly, and then in earnest.
func proveInSafeForm(ctx context.Context, s *solve) (milp.Status, error) {
	safeForm := func() (reformulate.Form, error) {
		if s.exactOnly {
			return s.workable(s.model), s.hazard
		}
		_, cutoff := s.tracker.incumbent()
		return reformulate.MakeSafe(s.model, cutoff)
	}
	form, hazard := safeForm()
	for _, findSolutions := range []func(context.Context, *solve, reformulate.Form) ending{searchBox, searchUnsafely} {
		if hazard == nil {
			break
		}
		end := findSolutions(ctx, s, form)
		if err := end.fatal(); err != nil {
			return "", err
		}
		repairIfBetter(ctx, s, end)
		form, hazard = safeForm()
	}
	if hazard != nil {
		return "", doubt{s.hazard}
	}
	a := s.leadAttempt(form)
	a.takeBound = func(bound float64) { s.tracker.raiseBound(bound - s.model.Sense()*resolution(form, bound)) }
	status, err := judge(ctx, s, s.search(ctx, a, s.options.Threads), form)
	values, objective := s.tracker.incumbent()
	if status == milp.Optimal && s.model.WorthOfViolations(values) > optimalWithin(objective, s.model.Offset, 1) {
		return "", doubtf("the best solution owes part of its objective to the tolerance")
	}
	return status, err
}

// resolution is how far a bound may be off because the form's objective was scaled down.
func resolution(form reformulate.Form, bound float64) float64 {
	const relative = 1e-11
	if form.ObjectiveScale >= 1 {
		return 0
	}
	return milp.Tolerance/form.ObjectiveScale + relative*min(math.Abs(bound), milp.Huge)
}

// searchBox looks for a first solution near the origin, where big Ms are small.
func searchBox(ctx context.Context, s *solve, _ reformulate.Form) ending {
	const goodEnough = 0.1
	a := s.sideAttempt(s.workable(reformulate.Box(s.model)))
	a.request.Limits.Gap = goodEnough
	return a.run(ctx, s.tracker)
}

// unsafeSearchTime is how long floating point may look for solutions when the solve has no time limit.
const unsafeSearchTime = time.Minute

// searchUnsafely runs the ordinary search for its solutions alone, in half of the time that is left.
func searchUnsafely(ctx context.Context, s *solve, form reformulate.Form) ending {
	allowed := unsafeSearchTime
	if !s.deadline.IsZero() {
		allowed = time.Until(s.deadline) / 2
	}
	a := s.leadAttempt(form)
	a.request.Deadline = time.Now().Add(allowed)
	return s.search(ctx, a, s.options.Threads)
}
