package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// Closer is an executor that can stop its tasks, as [task.Local] does.
type Closer interface {
	task.Executor
	Close()
}

// Helper carries out the tasks that a leader hands it.
type Helper struct {
	Dir *store.Dir
	// NewExecutor is called again whenever the leader has been replaced, since the old one's tasks are then of no use.
	NewExecutor func() Closer
	// Reader knows every kind of part that a task may hold.
	Reader policy.Reader
	// Finished reports whether the training has ended.
	Finished func(context.Context) bool
	// Patience is the leader's.
	Patience time.Duration
}

// Work returns once the training has ended, or with an error.
func (h Helper) Work(ctx context.Context) error {
	s := &service{Helper: h, executor: h.NewExecutor()}
	defer func() { s.executor.Close() }()
	name := fmt.Sprint(rand.Text()[:8], ".", s.executor.Slots())
	s.inbox = h.Dir.Sub(tasksFolder, name)

	working, stop := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		beats := 0
		repeat(working, func() time.Duration {
			if h.Finished(working) {
				stop()
				return 0
			}
			beats++
			_ = h.Dir.Sub(helpersFolder).Write(working, name, fmt.Append(nil, beats)) // at worst the leader does without this helper
			return cmp.Or(h.Patience, defaultPatience) / beatsPerPatience
		})
	})
	err := s.serve(working)
	if working.Err() != nil {
		err = ctx.Err()
	}
	stop()
	heart.Wait()
	_ = h.Dir.Sub(helpersFolder).Delete(context.WithoutCancel(ctx), name) // else the leader only waits longer
	return err
}

// service is one life of a helper.
type service struct {
	Helper
	inbox    *store.Dir
	executor Closer
	// leader is the one whose tasks the executor has.
	leader string
	// running counts its tasks, and looked is when the inbox was last listed.
	running int
	looked  time.Time
}

// serve returns only with an error, such as that ctx has ended.
func (s *service) serve(ctx context.Context) error {
	for pause := shortestPause; ; pause = min(pause+pause/4, longestPause) {
		record, err := awaitFor(ctx, s.executor, pause)
		if err != nil {
			return err
		}
		if record != nil {
			pause = shortestPause // the next task is on its way
			s.running--
			err = s.answer(ctx, record)
		} else if s.running < s.executor.Slots() || time.Since(s.looked) > busyPause {
			err = s.takeTasks(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (s *service) answer(ctx context.Context, record *task.Record) error {
	data, err := encode(reply{Record: record, Slots: s.executor.Slots()})
	if err != nil {
		return err
	}
	return s.Dir.Sub(recordsFolder).Write(ctx, fmt.Sprint(s.leader, ".", record.Number), data)
}

func (s *service) takeTasks(ctx context.Context) error {
	s.looked = time.Now()
	names, err := s.inbox.List(ctx, "")
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := s.inbox.Read(ctx, name)
		if err != nil {
			return err
		}
		if leader, _, _ := strings.Cut(name, "."); leader != s.leader {
			s.executor.Close()
			s.executor, s.leader = s.NewExecutor(), leader
			s.running = 0
		}
		if err := s.begin(ctx, data); err != nil {
			return fmt.Errorf("task %s: %w", name, err)
		}
		if err := s.inbox.Delete(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (s *service) begin(ctx context.Context, data []byte) error {
	var o order
	if err := decode(data, &o); err != nil {
		return err
	}
	t, err := o.task(s.Reader)
	if err != nil {
		return err
	}
	s.running++
	return s.executor.Submit(ctx, t)
}
