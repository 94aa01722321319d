package driver

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// Configurable is an [Engine] whose parameters a user may set.
type Configurable interface {
	Settable() Settable
}

// Settable describes the parameters that cannot weaken a proof, or name a file.
type Settable struct {
	// Steering matches their names, unless Except does. Both are regular expressions.
	Steering, Except string
	// Tolerances may only be made smaller than these defaults.
	Tolerances map[string]float64
}

func (s Settable) check(name, value string) error {
	if most, isTolerance := s.Tolerances[name]; isTolerance {
		if number, err := strconv.ParseFloat(value, 64); err != nil || !(number <= most) {
			return fmt.Errorf("the parameter %s may be at most %g, since a larger tolerance weakens the proof", name, most)
		}
		return nil
	}
	if !whole(s.Steering).MatchString(name) || whole(s.Except).MatchString(name) {
		return fmt.Errorf("the parameter %s cannot be set: only those that steer the search can, while gaps, time and memory have settings of their own", name)
	}
	return nil
}

// forUserParams returns a solver that searches only with the engine that a user's parameters belong to.
func (v Solver) forUserParams(request Request) (Solver, error) {
	if len(request.Params) == 0 {
		return v, nil
	}
	engine, err := v.choose(request)
	if err != nil {
		return v, err
	}
	configurable, ok := engine.(Configurable)
	if !ok {
		return v, input.Errorf("%s takes no parameters", engine.Title())
	}
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		if err := configurable.Settable().check(name, request.Params[name]); err != nil {
			return v, input.Errorf("%s: %w", engine.Title(), err)
		}
	}
	return v.Only(engine.Name()), nil
}
