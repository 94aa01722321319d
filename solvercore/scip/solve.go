//go:build cgo

package scip

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	// Side problems, such as completing a start, get this many nodes and a tenth of the time limit, or sideTime with none.
	sideNodes = 1000
	sideTime  = 20 * time.Second
)

// Solve solves a model, which must not change meanwhile.
//
// Any stop keeps the best solution and the bound. Cancelling ctx is not an error: the status is then Interrupted.
// An error means that SCIP is missing or failed, or, as an [input.Error], that the model or the options are invalid.
func Solve(ctx context.Context, model *milp.Model, options Options) (milp.Result, error) {
	began := time.Now()
	if err := validate(model, options); err != nil {
		return milp.Result{}, input.Errorf("%w", err)
	}
	if _, err := Version(); err != nil {
		return milp.Result{}, err
	}
	s := newSearch(model, options, began)
	status, err := s.run(ctx)
	if err != nil {
		return milp.Result{}, err
	}
	return s.conclude(status), nil
}

func validate(model *milp.Model, options Options) error {
	limits := options.Limits
	switch {
	case limits.Time < 0 || limits.Nodes < 0 || limits.MemoryBytes < 0 || !(limits.Gap >= 0) || math.IsInf(limits.Gap, 0):
		return fmt.Errorf("limits must be finite and not negative: %+v", limits)
	case options.Threads < 0 || options.Threads > maxThreads:
		return fmt.Errorf("there may be 1 to %d threads, not %d", maxThreads, options.Threads)
	case options.Start != nil && len(options.Start) != len(model.Columns):
		return fmt.Errorf("the start has %d values for %d columns", len(options.Start), len(model.Columns))
	}
	return model.Validate()
}

// run lets SCIP solve the model as it stands, and again more strictly for as long as its answer does not hold up.
func (s *search) run(ctx context.Context) (milp.Status, error) {
	for j, column := range s.model.Columns {
		if d := domainOf(column); d.lower > d.upper {
			s.note("column %q has no value between its bounds %v and %v", s.model.ColumnName(j), column.Lower, column.Upper)
			return milp.Infeasible, nil
		}
	}
	s.noteIgnoredCoefficient()
	if err := s.takeStart(ctx); err != nil {
		return "", err
	}
	if s.runPrelude(ctx); s.closed() {
		return milp.GapLimit, nil
	}
	a := attempt{model: s.model, params: []Params{s.options.Params}, brancher: s.options.Brancher}
	for round := 0; ; round++ {
		a.whole, a.start, a.seed = true, s.result.Values, s.options.Seed
		a.deadline, a.gap, a.memory = s.deadline, s.options.Limits.Gap, s.options.Limits.MemoryBytes
		if limit := s.options.Limits.Nodes; limit > 0 {
			if a.nodes = limit - s.result.Nodes; a.nodes <= 0 {
				return milp.NodeLimit, nil
			}
		}
		run := s.try
		if round == 0 && s.options.Threads > 1 {
			if run = s.race; s.options.ShareTree {
				run = s.shareTree
			}
		}
		end := run(ctx, a)
		if end.err != nil && !errors.Is(end.err, errLP) {
			return "", end.err
		}
		if round == 0 && s.options.Params[LazyRows] != "" && (end.status == milp.Unbounded || end.status == milp.InfeasibleOrUnbounded) {
			a = attempt{model: s.model} // no check could catch a ray that a row outside the LP cuts off
			continue
		}
		status, doubt := s.judge(ctx, end)
		if doubt == nil {
			return status, nil
		}
		if round == len(stricter) {
			s.note("no answer held up, even at the tightest tolerances: %v", doubt)
			return milp.NumericalFailure, nil
		}
		s.note("solved again more strictly, because %v", doubt)
		a = s.stricterAttempt(round, end.rejected)
	}
}

// judge returns the status that the checked solution and the bound support, or the reason to doubt SCIP's.
func (s *search) judge(ctx context.Context, end ending) (status milp.Status, doubt error) {
	if end.rejected != nil && end.status != milp.Unbounded && s.better(s.model.Objective(end.rejected), s.result.Objective) {
		s.repair(ctx, end.rejected)
	}
	switch solved := s.result.Values != nil; {
	case end.err != nil:
		return "", end.err
	case end.status == milp.InfeasibleOrUnbounded:
		return s.tellInfeasibleFromUnbounded(ctx), nil
	case end.status == milp.Infeasible && solved:
		s.forgetBound()
		return "", errors.New("SCIP called the model infeasible although it has a solution")
	case end.status != milp.Optimal && end.status != milp.GapLimit:
		return end.status, nil
	case solved && math.Abs(s.result.Objective-s.result.Bound) <= s.optimalWithin():
		return end.status, nil
	case solved && s.better(s.result.Objective, s.result.Bound):
		s.forgetBound()
		return "", errors.New("a checked solution is better than SCIP's bound")
	case solved && s.options.Limits.Gap > 0 && s.result.Gap() <= s.options.Limits.Gap+gapSlack:
		return milp.GapLimit, nil
	case end.fault != nil:
		return "", fmt.Errorf("in SCIP's solution %w", end.fault)
	}
	return "", errors.New("SCIP's solution misses its bound once the integers are rounded")
}

// gapSlack lets a gap pass its limit by the rounding between SCIP's objective and ours.
const gapSlack = 1e-7

// optimalWithin is how far a solution may be from the bound and still be optimal. The relative part is capped,
// so that a large objective cannot hide a whole unit.
func (s *search) optimalWithin() float64 {
	const absolute, relative, most, roundoff = 1e-6, 1e-7, 1e-2, 1e-14
	size := math.Abs(s.result.Objective)
	return max(absolute/objectiveScale(s.model), min(relative*size, most), roundoff*size)
}

// tellInfeasibleFromUnbounded looks for any solution at all, since a model that has one must be unbounded.
func (s *search) tellInfeasibleFromUnbounded(ctx context.Context) milp.Status {
	if s.result.Values != nil {
		return milp.Unbounded
	}
	flat := s.model.Variant()
	for j := range flat.Columns {
		flat.Columns[j].Cost = 0
	}
	switch end := s.try(ctx, s.sideAttempt(flat)); {
	case s.result.Values != nil:
		return milp.Unbounded
	case end.status == milp.Infeasible:
		return milp.Infeasible
	}
	return milp.InfeasibleOrUnbounded
}

// sideAttempt prepares a cheap run on a variant, which can only supply solutions.
func (s *search) sideAttempt(model *milp.Model) attempt {
	a := attempt{model: model, nodes: sideNodes, memory: s.options.Limits.MemoryBytes, deadline: time.Now().Add(sideTime)}
	if !s.deadline.IsZero() {
		a.deadline = time.Now().Add(min(max(s.options.Limits.Time/10, time.Second), time.Until(s.deadline)))
	}
	return a
}

func (s *search) conclude(status milp.Status) milp.Result {
	switch status {
	case milp.Optimal:
		s.result.Bound = s.result.Objective
	case milp.Infeasible, milp.Unbounded, milp.InfeasibleOrUnbounded:
		s.result.Values, s.result.Objective = nil, s.model.Sense()*milp.Inf
		s.forgetBound()
	}
	s.result.Status, s.result.Progress = status, s.progress()
	return s.result
}
