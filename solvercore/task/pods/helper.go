package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// Helper carries out the tasks that a leader hands it.
type Helper struct {
	Dir      *store.Dir
	Executor task.Executor
	// Reader knows every kind of part that a task may hold.
	Reader policy.Reader
	// Finished reports whether the training has ended.
	Finished func(context.Context) bool
	// Patience is the leader's.
	Patience time.Duration
}

// Work returns once the training has ended, or with an error.
func (h Helper) Work(ctx context.Context) error {
	name := fmt.Sprint(rand.Text()[:8], ".", h.Executor.Slots())
	s := &service{Helper: h, inbox: h.Dir.Sub(tasksFolder, name), running: map[int]held{}}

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
	inbox *store.Dir
	// running has the tasks under way. The helper numbers them itself, since two leaders' numbers may be the same.
	running map[int]held
	begun   int
}

// held is what a helper remembers of a task under way.
type held struct {
	name   string
	number int // the leader's
	label  []byte
}

// serve returns only with an error, such as that ctx has ended.
func (s *service) serve(ctx context.Context) error {
	for pause := shortestPause; ; pause = min(pause+pause/4, longestPause) {
		record, err := awaitFor(ctx, s.Executor, pause)
		if err != nil {
			return err
		}
		if record != nil {
			pause = shortestPause // the next task is on its way
			err = s.answer(ctx, record)
		} else if len(s.running) < s.Executor.Slots() {
			err = s.takeTasks(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (s *service) answer(ctx context.Context, record *task.Record) error {
	ended := s.running[record.Number]
	delete(s.running, record.Number)
	record.Number = ended.number
	data, err := encode(reply{Record: record, Label: ended.label, Slots: s.Executor.Slots()})
	if err != nil {
		return err
	}
	if err := s.Dir.Sub(recordsFolder).Write(ctx, ended.name, data); err != nil {
		return err
	}
	return s.inbox.Delete(ctx, ended.name)
}

func (s *service) takeTasks(ctx context.Context) error {
	names, err := s.inbox.List(ctx, "")
	if err != nil {
		return err
	}
	for _, name := range names {
		if s.isRunning(name) {
			continue
		}
		if err := s.begin(ctx, name); err != nil {
			return fmt.Errorf("task %s: %w", name, err)
		}
	}
	return nil
}

func (s *service) isRunning(name string) bool {
	for _, t := range s.running {
		if t.name == name {
			return true
		}
	}
	return false
}

func (s *service) begin(ctx context.Context, name string) error {
	data, err := s.inbox.Read(ctx, name)
	if err != nil {
		return err
	}
	var o order
	if err := decode(data, &o); err != nil {
		return err
	}
	t, err := o.task(s.Reader)
	if err != nil {
		return err
	}
	s.begun++
	s.running[s.begun] = held{name: name, number: t.Number, label: t.Label}
	t.Number = s.begun
	return s.Executor.Submit(ctx, t)
}
