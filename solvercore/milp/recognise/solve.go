package recognise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// EngineName is the [milp.Result.Engine] of a solve that the job-shop engine ended.
const EngineName = "jobshop"

const (
	// While the model refuses the engine's schedules, the engine goes on for so long, and longer for each pair of times,
	// but for no more than a share of the time limit. It has then at least a bound to show.
	basePatience    = 250 * time.Millisecond
	patiencePerPair = 500 * time.Microsecond
	patienceShare   = 10
	// The columns that a schedule says nothing about are solved for within these limits.
	completionNodes = 100
	completionTime  = time.Second
)

// Solve solves the model. The job-shop engine goes first, for as long as the model accepts its schedules. If that does
// not end the solve, the solver takes over with the shop's bound and the best solution.
//
// It keeps the contract of [driver.Solver.Solve], but for Options.Exact, which it cannot honour.
func (r *Relaxation) Solve(ctx context.Context, solver driver.Solver, options driver.Options) (milp.Result, error) {
	s := &search{Relaxation: r, model: r.system.model, solver: solver, options: options, began: time.Now()}
	s.objective, s.bound = milp.Inf, -milp.Inf
	s.takeStart()
	status, err := s.runEngine(ctx, r.Shop)
	if err == nil && status == "" && s.refusal != nil {
		if stricter := r.withForcedOrders(); stricter != nil {
			s.Relaxation, s.schedule = stricter, nil
			status, err = s.runEngine(ctx, stricter.Shop)
		}
	}
	if err == nil && status == "" && s.missesDeadline() {
		status, err = s.runEngine(ctx, s.withDeadlines)
	}
	switch {
	case err != nil:
		return milp.Result{}, err
	case status != "" && options.Duals:
		return solver.WithDuals(ctx, s.model, s.result(status), s.limitsLeft()), nil
	case status != "":
		return s.result(status), nil
	}
	return s.handOver(ctx)
}

// search is one call of [Relaxation.Solve]. Its objective and bound are as if the model were minimised.
type search struct {
	*Relaxation
	model   *milp.Model
	solver  driver.Solver
	options driver.Options
	began   time.Time

	// mu guards what follows while offers come in, and keeps the callbacks apart.
	mu               sync.Mutex
	best             []float64
	objective, bound float64
	nodes            int64

	// The engine's latest schedule, its values, and why they fell short of its objective, if they did.
	schedule jobshop.Schedule
	lifted   []float64
	refusal  error
}

// takeStart keeps a warm start that is a solution as it stands, with zeros where it has no values.
func (s *search) takeStart() {
	if len(s.options.Start) != len(s.model.Columns) {
		return
	}
	start := slices.Clone(s.options.Start)
	for j, value := range start {
		if math.IsNaN(value) {
			start[j] = 0
		}
	}
	_ = s.offer(start) // one that is not a solution may still have a good order of work
}

// offer checks a point, and keeps it unless an earlier one is better.
func (s *search) offer(values []float64) error {
	s.model.Round(values)
	if err := s.model.Check(values); err != nil {
		return err
	}
	objective := s.model.Sense() * s.model.Objective(values)
	s.mu.Lock()
	defer s.mu.Unlock()
	if objective <= s.objective {
		s.best, s.objective = values, objective
		if s.options.Incumbent != nil {
			s.options.Incumbent(values)
		}
		s.reportLocked()
	}
	return nil
}

func (s *search) progressLocked() milp.Progress {
	sense := s.model.Sense()
	return milp.Progress{Objective: sense * s.objective, Bound: sense * min(s.bound, s.objective), Nodes: s.nodes, Elapsed: time.Since(s.began)}
}

func (s *search) reportLocked() {
	if s.options.Progress != nil {
		s.options.Progress(s.progressLocked())
	}
}

// attains reports whether an objective is no worse than a bound, within the driver's tolerance for an optimum.
func attains(objective, bound float64) bool {
	return bound > -milp.Inf && objective <= bound+driver.OptimalWithin(bound)
}

// verdict returns the status with which what is known ends the solve, or nothing.
func (s *search) verdict() milp.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.best == nil:
	case attains(s.objective, s.bound):
		return milp.Optimal
	case s.options.Limits.GapReached(s.progressLocked()):
		return milp.GapLimit
	}
	return ""
}

// limitsLeft returns the limits less what has been used.
func (s *search) limitsLeft() milp.Limits {
	limits := s.options.Limits
	if limits.Time > 0 {
		limits.Time = max(limits.Time-time.Since(s.began), time.Nanosecond)
	}
	if limits.Nodes > 0 {
		limits.Nodes = max(limits.Nodes-s.nodes, 1)
	}
	return limits
}

// runEngine returns the status of the whole solve, or nothing if that must go on.
func (s *search) runEngine(ctx context.Context, shop *jobshop.Shop) (milp.Status, error) {
	engineCtx, stop := context.WithCancel(ctx)
	defer stop()
	patience := basePatience + patiencePerPair*time.Duration(len(s.pairs))
	if limit := s.options.Limits.Time; limit > 0 {
		patience = min(patience, limit/patienceShare)
	}
	shop, factor := s.stretch(shop)
	shrunk := func(objective float64) float64 { return math.Floor(objective / float64(factor)) }
	accepted, nodesBefore := time.Now(), s.nodes
	observe := func(now milp.Progress) {
		s.mu.Lock()
		s.bound, s.nodes = max(s.bound, s.Relaxation.objective.of(shrunk(now.Bound))), nodesBefore+now.Nodes
		s.reportLocked()
		s.mu.Unlock()
		if s.refusal == nil {
			accepted = time.Now()
		}
		if s.verdict() != "" || time.Since(accepted) > patience {
			stop()
		}
	}
	options := engine.Options{Limits: s.limitsLeft(), Threads: max(s.options.Threads, 1), Seed: s.options.Seed, ObjectiveOnly: true, Progress: observe}
	options.Gap, options.AbsoluteGap = 0, 0 // they are in the model's units, and observe applies them
	options.Incumbent = func(schedule jobshop.Schedule, now milp.Progress) {
		s.carryOver(ctx, shrink(schedule, factor), shrunk(now.Objective))
	}
	if len(s.options.Start) == len(s.model.Columns) {
		options.Start = s.project(s.options.Start)
	}
	var forwarding sync.WaitGroup
	offers := make(chan jobshop.Schedule)
	options.Offers = offers
	forwarding.Go(func() { s.forwardOffers(engineCtx, offers) })

	result, err := engine.Solve(engineCtx, shop, options)
	stop()
	forwarding.Wait()
	switch {
	case err != nil:
		return "", err
	case result.Status == milp.Infeasible && s.best == nil:
		return milp.Infeasible, nil
	case result.Status == milp.Infeasible:
		return "", nil // a solution that owes its place to the tolerance is for the solver to judge
	case result.Schedule != nil:
		s.carryOver(ctx, shrink(result.Schedule, factor), shrunk(result.Objective))
	}
	observe(result.Progress)
	switch verdict := s.verdict(); {
	case verdict != "":
		return verdict, nil
	case ctx.Err() != nil:
		return milp.Interrupted, nil
	case result.Status == milp.Optimal || result.Status == milp.Interrupted || s.refusal != nil && result.Status != milp.TimeLimit:
		return "", nil
	}
	return result.Status, nil
}

func (s *search) forwardOffers(ctx context.Context, schedules chan<- jobshop.Schedule) {
	for {
		select {
		case <-ctx.Done():
			return
		case values, open := <-s.options.Offers:
			if !open {
				return
			}
			if len(values) != len(s.model.Columns) || s.offer(slices.Clone(values)) != nil {
				continue
			}
			select {
			case <-ctx.Done():
			case schedules <- s.project(values):
			}
		}
	}
}

// carryOver offers a schedule's values to the model.
func (s *search) carryOver(ctx context.Context, schedule jobshop.Schedule, shopObjective float64) {
	if slices.EqualFunc(schedule, s.schedule, slices.Equal) {
		return
	}
	s.schedule, s.lifted = schedule, s.lift(schedule)
	values, err := s.complete(ctx, s.lifted)
	if err == nil {
		err = s.offer(values)
	}
	if err == nil && !s.isCloseTo(s.model.Sense()*s.model.Objective(values), shopObjective) {
		err = fmt.Errorf("its objective is %.9g there", s.model.Objective(values))
	}
	s.refusal = err
}

// isCloseTo reports whether the model's objective is the shop's, but for what rounding to the shop's units can lose.
func (s *search) isCloseTo(objective, shopObjective float64) bool {
	const share = 1e-4
	want := s.Relaxation.objective.of(shopObjective)
	return attains(objective, want+share*s.Relaxation.objective.unit*shopObjective)
}

// complete fills in the columns that a schedule says nothing about, such as slacks and totals.
func (s *search) complete(ctx context.Context, lifted []float64) ([]float64, error) {
	if !slices.ContainsFunc(lifted, math.IsNaN) {
		return slices.Clone(lifted), nil
	}
	sub := s.model.Fix(lifted)
	if len(sub.Violated) > 0 {
		return nil, fmt.Errorf("row %q is broken", s.model.RowName(sub.Violated[0]))
	}
	if len(sub.Columns) == 0 {
		return sub.Whole(nil), nil
	}
	result, err := s.solver.Solve(ctx, sub.Model, driver.Options{Limits: milp.Limits{Nodes: completionNodes, Time: completionTime}})
	if err != nil {
		return nil, err
	}
	if result.Values == nil {
		return nil, errNoCompletion
	}
	return sub.Whole(result.Values), nil
}

var errNoCompletion = errors.New("no values of the other columns fit its order of work")

// missesDeadline reports whether the latest schedule is later than the model allows.
func (s *search) missesDeadline() bool {
	if s.withDeadlines == nil || s.refusal == nil {
		return false
	}
	_, err := s.withDeadlines.Check(s.schedule)
	return err != nil
}

func (s *search) result(status milp.Status) milp.Result {
	result := milp.Result{Outcome: milp.Outcome{Status: status, Progress: s.progressLocked()}, Values: s.best, Engine: EngineName}
	switch status {
	case milp.Optimal:
		result.Bound = result.Objective
	case milp.Infeasible:
		result.Bound = -s.model.Sense() * milp.Inf
	}
	result.Notes = []string{fmt.Sprintf("the model holds %s, which went to the job-shop engine", s.Relaxation)}
	return result
}
