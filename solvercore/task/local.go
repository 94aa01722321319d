package task

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// tick is how long [Executor.Await] waits.
const tick = 250 * time.Millisecond

// Local is the [Executor] of this process's own threads. It must be closed.
type Local struct {
	runner  *Runner
	slots   int
	began   time.Duration
	ended   chan outcome
	closed  context.Context
	close   func()
	running sync.WaitGroup
}

var _ Executor = (*Local)(nil)

type outcome struct {
	record *Record
	err    error
}

// NewLocal returns an executor that runs as many tasks at once as it has threads.
func NewLocal(runner *Runner, threads int) *Local {
	l := &Local{runner: runner, slots: threads, began: runner.now(), ended: make(chan outcome)}
	l.closed, l.close = context.WithCancel(context.Background())
	return l
}

// Slots implements [Executor]. They become fewer if the solves do not fit in memory together.
func (l *Local) Slots() int { return l.slots }

// Now implements [Executor].
func (l *Local) Now() time.Duration { return l.runner.now() - l.began }

// Submit implements [Executor].
func (l *Local) Submit(_ context.Context, task Task) error {
	l.running.Go(func() {
		record, err := l.runner.Run(l.closed, task)
		select {
		case l.ended <- outcome{record, err}:
		case <-l.closed.Done():
		}
	})
	return nil
}

// Await implements [Executor].
func (l *Local) Await(ctx context.Context) (*Record, error) {
	select {
	case o := <-l.ended:
		if o.err == nil && slices.ContainsFunc(o.record.Runs, func(run Run) bool { return run.Result == milp.MemoryLimit }) {
			// All the solves that were under way may end like this, so each takes only its own slot away.
			l.slots = max(l.slots-1, 1)
		}
		return o.record, o.err
	case <-time.After(tick):
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close stops the tasks that are under way, and waits for them.
func (l *Local) Close() {
	l.close()
	l.running.Wait()
}
