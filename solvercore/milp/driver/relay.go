package driver

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
)

// relay carries an engine's callbacks to the tracker, and translates between the attempt's form and the solve's model.
// Once it is detached it drops them, so a run that outlives its attempt changes nothing.
type relay struct {
	attempt   attempt
	tracker   *tracker
	rule      branch.Rule
	interrupt func()

	// mu is held during a callback.
	mu       sync.Mutex
	detached bool
	work     Work
	lastTurn int64   // the iterations when a turn was last given
	held     float64 // the objective of the best point that the engine has found or been given
	end      ending
}

func newRelay(a attempt, t *tracker, interrupt func()) *relay {
	r := &relay{attempt: a, tracker: t, interrupt: interrupt, held: nothingKnown(t.model).Objective}
	if a.newBrancher != nil {
		r.rule = a.newBrancher()
	}
	return r
}

// request completes the attempt's request.
func (r *relay) request() Request {
	form, request := r.attempt.form, r.attempt.request
	request.Model, request.Solution, request.Progress = form.Model, r.solution, r.progress
	request.Start = form.Image(request.Start)
	request.Limits.AbsoluteGap *= form.ObjectiveScale
	if r.attempt.imports {
		request.Import = r.betterSolution
	}
	if r.rule != nil {
		request.Branch = r.branch
	}
	if log := r.attempt.log; log != nil {
		request.Log = r.whileAttached(log.writer(r.attempt.label))
	}
	return request
}

func (r *relay) whileAttached(write func(string)) func(string) {
	return func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.detached {
			write(text)
		}
	}
}

// detach waits for a running callback, and returns what the callbacks know of the run's ending.
func (r *relay) detach() ending {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detached = true
	r.end.iterations = r.work.Iterations
	return r.end
}

func (r *relay) solution(point []float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.detached {
		return
	}
	values := r.attempt.form.Original(point)
	r.end.rejected, r.end.fault = nil, r.tracker.offer(values)
	if r.end.fault != nil {
		r.end.rejected = values
	}
	r.held = r.tracker.model.Objective(values)
	r.stopAtGap()
}

func (r *relay) progress(work Work) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.detached {
		return
	}
	var nodes int64
	if r.attempt.takeBound != nil {
		nodes = work.Nodes - r.work.Nodes
		r.attempt.takeBound(work.Bound / r.attempt.form.ObjectiveScale)
	}
	r.tracker.addWork(nodes, work.Iterations-r.work.Iterations, 0)
	r.work = work
	r.stopAtGap()
}

func (r *relay) stopAtGap() {
	if r.attempt.stopsAtGap && r.tracker.gapReached() {
		r.interrupt()
	}
}

func (r *relay) betterSolution() []float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempt.giveTurn != nil && !r.detached {
		r.attempt.giveTurn(r.work.Iterations - r.lastTurn)
		r.lastTurn = r.work.Iterations
		r.stopAtGap()
	}
	values, objective := r.tracker.incumbent()
	if !better(r.tracker.model, objective, r.held) {
		return nil
	}
	r.held = objective
	return r.attempt.form.Image(values)
}

func (r *relay) branch(node branch.Node) (decision branch.Decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.detached || r.end.err != nil {
		return branch.Stop
	}
	// A panic must not unwind through the engine's frames.
	defer func() {
		if cause := recover(); cause != nil {
			r.end.err = fmt.Errorf("the branching rule panicked: %v\n%s", cause, debug.Stack())
			decision = branch.Stop
		}
	}()
	decision = r.rule.Branch(node)
	if columns := node.Info().Columns; decision < branch.Stop || decision > branch.On(columns-1) {
		r.end.err = fmt.Errorf("the branching rule chose column %d of %d", decision-1, columns)
		return branch.Stop
	}
	return decision
}
