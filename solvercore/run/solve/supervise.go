package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// The causes with which a solve's context ends, beside [memory.ErrLimit].
var (
	errTimeLimit = errors.New("the time limit was reached")
	errClosed    = errors.New("the gap was closed with work from elsewhere")
)

// statusOf returns "" for an error that is not a limit.
func statusOf(cause error) milp.Status {
	switch {
	case errors.Is(cause, errTimeLimit):
		return milp.TimeLimit
	case errors.Is(cause, memory.ErrLimit):
		return milp.MemoryLimit
	}
	return ""
}

const (
	// stopPatience is how long an engine has to return once it is told to stop. A pod is killed after 30 s.
	stopPatience = 10 * time.Second
	// memoryOverrun is how far past the limit an engine that is stopping may take the process.
	memoryOverrun = 1.03
	stopPoll      = 5 * time.Millisecond
)

// runEngine runs the problem's engine, and stops it when memory runs out or nothing is left to prove.
// An engine that does not stop in time is left behind, and its last incumbent stands.
func (m *modelJob) runEngine(ctx context.Context, known *best, start *store.File, resumed bool) (answer, error) {
	limit := memoryLimit(m.spec)
	ctx, stopWatching := memory.Watch(ctx, limit)
	defer stopWatching()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	known.whenClosed(m.limits(), func() { cancel(errClosed) })

	var gate gate
	defer gate.close()
	r := request{
		spec: m.spec, policy: m.policy, warmStart: start, limits: m.limits, offers: known.offers, engineLog: m.env.EngineLog,
		observe:   func(own milp.Progress) { gate.pass(func() { m.progress.observe(known.observe(own)) }) },
		incumbent: func(objective float64, encode encoder) { gate.pass(func() { known.improve(objective, encode) }) },
		update:    func(change func(*v1alpha1.SolveReport)) { gate.pass(func() { m.progress.update(change) }) },
		announce:  func(line string) { gate.pass(func() { m.env.Announce(line) }) },
		note:      func(format string, args ...any) { gate.pass(func() { m.env.Status.Note(format, args...) }) },
	}
	r.resumed = resumed
	if m.team.helps() {
		r.helper = m.team.index
		r.spec = new(*m.spec)
		r.spec.Seed = (m.spec.Seed + seedStride*int64(r.helper)) % math.MaxInt32
	}
	var found answer
	var err error
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		found, err = solve(ctx, r, m.problem)
	}()
	if !awaitEngine(ctx, returned, limit) {
		return known.nothing(cmp.Or(statusOf(context.Cause(ctx)), milp.Interrupted)), nil
	}
	if status := statusOf(context.Cause(ctx)); status != "" && found.Status == milp.Interrupted {
		found.Status, found.stale = status, true
	}
	return found, err
}

// awaitEngine reports whether the engine has returned.
func awaitEngine(ctx context.Context, returned <-chan struct{}, memoryLimit int64) bool {
	select {
	case <-returned:
		return true
	case <-ctx.Done():
	}
	for deadline := time.Now().Add(stopPatience); time.Now().Before(deadline); {
		select {
		case <-returned:
			return true
		case <-time.After(stopPoll):
		}
		if memoryLimit > 0 && float64(memory.Resident()) > memoryOverrun*float64(memoryLimit) {
			break
		}
	}
	return false
}

// gate keeps an engine that was left behind from changing a result.
type gate struct {
	mutex  sync.Mutex
	closed bool
}

func (g *gate) pass(call func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.closed {
		call()
	}
}

func (g *gate) close() { g.pass(func() { g.closed = true }) }
