package driver

import (
	"context"
	"maps"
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
	// hazard says why floating point cannot be trusted with the model as it stands, or is nil.
	hazard error
	// exactOnly says that no reformulation can remove the hazard.
	exactOnly bool
	// lead takes the options' parameters and branching rule. answeredBy is the engine whose claim stands.
	lead, answeredBy Engine
	log              *engineLog // nil for none
	// status is set once the search has ended. So are lpDuals, if the model is an LP and its engine gave them.
	status  milp.Status
	lpDuals []float64
}

func newSolve(solver Solver, model *milp.Model, options Options) (*solve, error) {
	s := &solve{solver: solver, model: model, options: options, tracker: newTracker(model, options)}
	if options.Limits.Time > 0 {
		s.deadline = s.tracker.began.Add(options.Limits.Time)
	}
	if options.Log != nil {
		s.log = &engineLog{to: options.Log}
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

func (s *solve) run(ctx context.Context) (milp.Status, error) {
	for j, column := range s.model.Columns {
		if domain := column.Domain(); domain.Lower > domain.Upper {
			s.tracker.note("column %q has no value between its bounds %v and %v", s.model.ColumnName(j), column.Lower, column.Upper)
			return milp.Infeasible, nil
		}
	}
	s.findHazard(ctx)
	if err := takeStart(ctx, s); err != nil {
		return "", err
	}
	if s.options.RootHeuristic != nil {
		s.options.RootHeuristic(newRoot(ctx, s))
	}
	if s.tracker.gapReached() {
		return milp.GapLimit, nil
	}
	return prove(ctx, s)
}

func (s *solve) findHazard(ctx context.Context) {
	switch {
	case s.options.Exact:
		s.hazard, s.exactOnly = errExactAsked, true
	case hasConditionalRay(ctx, s):
		s.hazard, s.exactOnly = errRay, true
	default:
		s.hazard = reformulate.Hazard(s.model)
	}
	if s.hazard != nil {
		s.tracker.watchClosely()
	}
}

// hasAnswer reports whether the solve has ended, uninterrupted, with a solution to report.
func (s *solve) hasAnswer() bool {
	return s.tracker.solved() && s.status != milp.Interrupted && (s.status == milp.Optimal || !s.status.Proved())
}

// workable returns a form of the model, or of a variant of it, in which an engine is likely to find true solutions.
func (s *solve) workable(variant *milp.Model) reformulate.Form {
	if s.hazard == nil {
		return reformulate.Of(variant)
	}
	form, _ := reformulate.MakeSafe(variant, nothingKnown(variant).Objective)
	return form
}

// search runs an attempt within what is left of the solve's limits.
func (s *solve) search(ctx context.Context, a attempt, threads int) ending {
	known := s.tracker.state()
	a.request.Limits, a.log = s.options.Limits, s.log
	if a.ignoresGap {
		a.request.Limits.Gap, a.request.Limits.AbsoluteGap = 0, 0
	}
	if limit := s.options.Limits.Nodes; limit > 0 {
		if known.Nodes >= limit {
			return ending{Claim: Claim{Status: milp.NodeLimit}, engine: a.engine}
		}
		a.request.Limits.Nodes -= known.Nodes
	}
	a.imports = s.options.Offers != nil && a.engine != s.solver.Exact
	a.stopsAtGap = s.options.Offers != nil || known.Bound != nothingKnown(s.model).Bound
	threads = threadsThatFit(a.form.Model, threads, a.request.Limits.MemoryBytes)
	if s.options.Improver != nil && a.engine != s.solver.Exact {
		a.imports, a.stopsAtGap = true, true
		beside := newSubMIPs(ctx, s, a)
		if threads > 1 {
			threads--
			defer beside.improveBeside()()
		} else {
			a.giveTurn = beside.takeTurn
		}
	}
	shared := Request{Model: a.form.Model, ClaimSubtree: func(Subtree) bool { return true }}
	switch {
	case threads <= 1:
		return a.run(ctx, s.tracker)
	case s.options.ShareTree && a.takeBound != nil && a.engine.Supports(shared) == nil:
		return shareTree(ctx, s.tracker, a, threads)
	}
	others := s.solver.supporting(Request{Model: a.form.Model}, a.engine)
	return race(ctx, s.tracker, portfolio(a, others, threads))
}

// leadAttempt prepares a run of the lead engine under the options' settings, from the incumbent.
func (s *solve) leadAttempt(form reformulate.Form) attempt {
	start, _ := s.tracker.incumbent()
	params := Params{}
	maps.Copy(params, s.options.Params)
	maps.Copy(params, s.options.UserParams)
	request := Request{Params: params, Seed: s.options.Seed, Start: start, Deadline: s.deadline, BranchLevels: s.options.BranchLevels}
	return attempt{engine: s.lead, form: form, request: request, newBrancher: s.options.NewBrancher}
}

// sideAttempt prepares a cheap run under the lead engine's defaults, which can only supply solutions.
func (s *solve) sideAttempt(form reformulate.Form) attempt {
	limits := milp.Limits{Nodes: sideNodes, MemoryBytes: s.options.Limits.MemoryBytes}
	return attempt{engine: s.lead, form: form, request: Request{Deadline: s.sideDeadline(), Limits: limits}}
}

// timeLimitFor is never zero for a deadline that has passed, since that means no limit.
func timeLimitFor(deadline time.Time) time.Duration {
	if deadline.IsZero() {
		return 0
	}
	return max(time.Until(deadline), 1)
}

func (s *solve) sideDeadline() time.Time {
	if s.deadline.IsZero() {
		return time.Now().Add(sideTime)
	}
	return time.Now().Add(min(max(s.options.Limits.Time/10, time.Second), time.Until(s.deadline)))
}
