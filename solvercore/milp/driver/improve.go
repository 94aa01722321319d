package driver

import (
	"context"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// Improver is a heuristic that improves the incumbent while the main search runs. On one thread the two take turns.
// With more, it has a thread of its own.
type Improver interface {
	// Due reports whether the main search should wait for a step, given the LP iterations that it has made since it
	// last asked. Going by those, and not by the time, keeps a solve on one thread repeatable.
	Due(iterations int64) bool
	// Step is called only when there is an incumbent.
	Step(SubMIPs)
}

// SubMIPs is what an [Improver] may do, within the solve's limits.
type SubMIPs interface {
	// Incumbent returns the solve's best solution so far, which must not be changed.
	Incumbent() []float64
	Progress() milp.Progress
	// Search fixes a guess's values, and searches the columns that it leaves free (NaN) under the engine's lightest
	// settings. What it finds goes to the solve.
	Search(guess []float64, limits milp.Limits, seed int64) (finished bool, iterations int64)
}

// subMIPs is the [SubMIPs] beside one attempt.
type subMIPs struct {
	solve    *solve
	ctx      context.Context
	deadline time.Time
	engine   Engine
}

// newSubMIPs takes the first installed engine that can solve the model, whichever leads. SCIP's rounds of cuts can be
// limited, and HiGHS's cannot.
func newSubMIPs(ctx context.Context, s *solve, main attempt) subMIPs {
	m := subMIPs{solve: s, ctx: ctx, deadline: main.request.Deadline, engine: main.engine}
	for _, engine := range s.solver.supporting(Request{Model: main.form.Model}, nil) {
		if _, err := engine.Version(); err == nil {
			m.engine = engine
			break
		}
	}
	return m
}

func (m subMIPs) Incumbent() []float64 {
	best, _ := m.solve.tracker.incumbent()
	return best
}

func (m subMIPs) Progress() milp.Progress { return m.solve.tracker.state() }

func (m subMIPs) Search(guess []float64, limits milp.Limits, seed int64) (finished bool, iterations int64) {
	s := m.solve
	sub := s.model.Fix(guess)
	if sub.Violated != nil || len(sub.Columns) == 0 {
		return true, 0
	}
	limits.MemoryBytes = s.options.Limits.MemoryBytes
	a := attempt{engine: m.engine, form: reformulate.Restrict(sub).Then(s.workable(sub.Model)), stopsAtGap: true}
	a.request = Request{Params: TuningOf(m.engine).SubMIP, Seed: s.options.Seed + seed, Start: m.Incumbent(), Deadline: m.deadline, Limits: limits}
	end := a.run(m.ctx, s.tracker) // any fault of the engine's comes up again in the main search
	return end.Status.Finished(), end.iterations
}

func (m subMIPs) open() bool {
	return overdue(m.ctx, m.deadline) == "" && !m.solve.tracker.gapReached()
}

// takeTurn runs the improver for as long as it is due.
func (m subMIPs) takeTurn(iterations int64) {
	improver := m.solve.options.Improver
	for improver.Due(iterations) && m.solve.tracker.solved() && m.open() {
		improver.Step(m)
		iterations = 0
	}
}

// improveBeside runs the improver on a thread of its own, until it is stopped.
func (m subMIPs) improveBeside() (stop func()) {
	const pollInterval = 10 * time.Millisecond
	ctx, cancel := context.WithCancelCause(m.ctx)
	m.ctx = ctx
	var thread sync.WaitGroup
	thread.Go(func() {
		for m.open() {
			if m.solve.tracker.solved() {
				m.solve.options.Improver.Step(m)
			} else {
				time.Sleep(pollInterval)
			}
		}
	})
	return func() {
		cancel(errRaceOver)
		thread.Wait()
	}
}
