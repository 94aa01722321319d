// Package driver solves MILPs with any [Engine]. It trusts an engine with the search and with nothing else: every
// solution is checked against the caller's model, a claim that does not hold up is tried again, and limits hold even
// when the engine is too busy to notice them. Any number of solves may run at once.
package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
)

// Solver is the engines that a solve may use.
type Solver struct {
	// Engines are in order of preference. There is at least one.
	Engines []Engine
	// Exact, if set, has no tolerances. It proves what floating point cannot be trusted with.
	Exact Engine
	// LP, if set, gives duals. It also leads the solve of an LP, if it is among the engines and no other was asked for.
	LP Engine
}

// Solve solves a model, which must not change meanwhile.
//
// Any stop keeps the best solution and the bound. Cancelling ctx is not an error: the status is then Interrupted.
// An error means that an engine is missing or failed, or, as an [input.Error], that the model or the options are invalid.
func (v Solver) Solve(ctx context.Context, model *milp.Model, options Options) (milp.Result, error) {
	if err := options.validate(model); err != nil {
		return milp.Result{}, input.Errorf("%w", err)
	}
	v, err := v.forUserParams(Request{Model: model, Params: options.UserParams})
	if err != nil {
		return milp.Result{}, err
	}
	s, err := newSolve(v, model, options)
	if err != nil {
		return milp.Result{}, err
	}
	stopOffers := s.tracker.takeOffers(options.Offers)
	s.status, err = s.run(ctx)
	stopOffers()
	if err != nil {
		return milp.Result{}, err
	}
	var duals []float64
	if options.Duals && s.hasAnswer() {
		if duals, err = findDuals(ctx, s); err != nil {
			s.tracker.note("there are no duals: %v", err)
		}
	}
	result := s.tracker.conclude(s.status)
	if duals != nil {
		result.Duals, result.ReducedCosts = duals, reducedCosts(model, duals)
	}
	result.Engine, result.Exact = s.answeredBy.Name(), s.answeredBy == v.Exact
	return result, nil
}

// Engine returns the engine of a name, or nil.
func (v Solver) Engine(name string) Engine {
	if at := slices.IndexFunc(v.Engines, func(engine Engine) bool { return engine.Name() == name }); at >= 0 {
		return v.Engines[at]
	}
	return nil
}

// Only returns a solver that searches with one of the engines alone. It is unchanged by a name that none of them has.
func (v Solver) Only(name string) Solver {
	if engine := v.Engine(name); engine != nil {
		v.Engines = []Engine{engine}
	}
	return v
}

// lead returns the engine that leads a solve. If that is not the one that the options name, passedOver says why.
func (v Solver) lead(model *milp.Model, options Options) (lead Engine, passedOver, err error) {
	request := Request{Model: model, Params: options.Params}
	if options.NewBrancher != nil {
		request.Branch = func(branch.Node) branch.Decision { return branch.UseDefault }
	}
	if options.Engine == "" {
		if slices.Contains(v.Engines, v.LP) && model.IsLP() {
			v.Engines = append([]Engine{v.LP}, v.Engines...)
		}
		lead, err = v.choose(request)
		return lead, nil, err
	}
	passedOver = errors.New("another engine was asked for")
	if v.Engine(options.Engine) != nil {
		lead, passedOver = v.Only(options.Engine).choose(request)
	}
	if passedOver != nil {
		lead, err = v.choose(Request{Model: model})
	}
	return lead, passedOver, err
}

// choose returns the first engine that can carry out the request and is installed.
func (v Solver) choose(request Request) (Engine, error) {
	var refused, missing error
	for _, engine := range v.Engines {
		if lacks := engine.Supports(request); lacks != nil {
			refused = input.Errorf("%s cannot solve this: %w", engine.Title(), lacks)
			continue
		}
		_, err := engine.Version()
		if err == nil {
			return engine, nil
		}
		missing = errors.Join(missing, err)
	}
	return nil, cmp.Or(missing, refused)
}

// supporting returns the engines, other than the lead, that can carry out a request.
func (v Solver) supporting(request Request, lead Engine) []Engine {
	return slices.DeleteFunc(slices.Clone(v.Engines), func(engine Engine) bool { return engine == lead || engine.Supports(request) != nil })
}

// exactIsMissing returns nil if there is an exact engine and it is installed.
func (v Solver) exactIsMissing() error {
	if v.Exact == nil {
		return errors.New("there is no exact engine")
	}
	_, err := v.Exact.Version()
	return err
}
