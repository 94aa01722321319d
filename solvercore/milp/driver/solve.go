package driver

import (
	"context"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

const (
	// Side problems, such as completing a start, get this many nodes and a tenth of the time limit, or sideTime with none.
	sideNodes = 1000
	sideTime  = 20 * time.Second
)

// solve is one call of [Solver.Solve].
type solve struct {
	solver   Solver
	model    *milp.Model
	options  Options
	deadline time.Time // zero for none
	tracker  *tracker
	// lead takes the options' parameters and branching rule. answeredBy is the engine whose claim stands.
	lead, answeredBy Engine
}

func newSolve(solver Solver, model *milp.Model, options Options) (*solve, error) {
	s := &solve{solver: solver, model: model, options: options, tracker: newTracker(model, options)}
	if options.Limits.Time > 0 {
		s.deadline = s.tracker.began.Add(options.Limits.Time)
	}
	lead, passedOver, err := solver.lead(model, options)
	if err != nil {
		return nil, err
	}
	if passedOver != nil {
		s.tracker.note("the settings for %s went unused: %v", options.Engine, passedOver)
		s.options.Engine, s.options.Params, s.options.NewBrancher, s.options.ShareTree = "", nil, nil, false
	}
	s.lead, s.answeredBy = lead, lead
	return s, nil
}

// run lets the engines solve the model, and again more strictly for as long as their answer does not hold up.
func (s *solve) run(ctx context.Context) (milp.Status, error) {
	for j, column := range s.model.Columns {
		if domain := column.Domain(); domain.Lower > domain.Upper {
			s.tracker.note("column %q has no value between its bounds %v and %v", s.model.ColumnName(j), column.Lower, column.Upper)
			return milp.Infeasible, nil
		}
	}
	if err := takeStart(ctx, s); err != nil {
		return "", err
	}
	if s.options.RootHeuristic != nil {
		s.options.RootHeuristic(newRoot(ctx, s))
	}
	if s.tracker.gapReached() {
		return milp.GapLimit, nil
	}
	form := reformulate.Scale(s.model)
	end := s.search(ctx, s.leadAttempt(form), s.options.Threads)
	for round := 0; ; round++ {
		if err := end.fatal(); err != nil {
			return "", err
		}
		status, doubt := judge(ctx, s, end, form.ObjectiveScale)
		if doubt == nil {
			s.answeredBy = end.engine
			return status, nil
		}
		if round == len(retries) {
			s.tracker.note("no answer held up, even at the tightest tolerances: %v", doubt)
			return milp.NumericalFailure, nil
		}
		s.tracker.note("solved again more strictly, because %v", doubt)
		end = s.search(ctx, retryAttempt(s, round, end.rejected), 1)
	}
}

// search runs an attempt on a form that keeps the model's best solutions, within what is left of the solve's limits.
func (s *solve) search(ctx context.Context, a attempt, threads int) ending {
	a.request.Start, _ = s.tracker.incumbent()
	a.request.Deadline, a.request.Limits = s.deadline, s.options.Limits
	a.takeBound = s.tracker.raiseBound
	a.imports = s.options.Offers != nil
	known := s.tracker.state()
	a.stopsAtGap = a.imports || known.Bound != nothingKnown(s.model).Bound
	if limit := s.options.Limits.Nodes; limit > 0 {
		if known.Nodes >= limit {
			return ending{Claim: Claim{Status: milp.NodeLimit}, engine: a.engine}
		}
		a.request.Limits.Nodes -= known.Nodes
	}
	request := Request{Model: a.form.Model}
	shared := Request{Model: a.form.Model, ClaimSubtree: func(Subtree) bool { return true }}
	switch {
	case threads <= 1:
		return a.run(ctx, s.tracker)
	case s.options.ShareTree && a.engine.Supports(shared) == nil:
		return shareTree(ctx, s.tracker, a, threads)
	}
	return race(ctx, s.tracker, portfolio(a, s.solver.supporting(request, a.engine), threads))
}

// leadAttempt prepares a run of the lead engine under the options' settings, from the incumbent.
func (s *solve) leadAttempt(form reformulate.Form) attempt {
	start, _ := s.tracker.incumbent()
	request := Request{Params: s.options.Params, Seed: s.options.Seed, Start: start, BranchLevels: s.options.BranchLevels}
	return attempt{engine: s.lead, form: form, request: request, newBrancher: s.options.NewBrancher}
}

// sideAttempt prepares a cheap run under the lead engine's defaults, which can only supply solutions.
func (s *solve) sideAttempt(form reformulate.Form) attempt {
	allowed := sideTime
	if !s.deadline.IsZero() {
		allowed = min(max(s.options.Limits.Time/10, time.Second), time.Until(s.deadline))
	}
	limits := milp.Limits{Nodes: sideNodes, MemoryBytes: s.options.Limits.MemoryBytes}
	return attempt{engine: s.lead, form: form.Then(reformulate.Scale(form.Model)), request: Request{Deadline: time.Now().Add(allowed), Limits: limits}}
}
