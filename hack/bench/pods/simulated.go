package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/store/share"
	"github.com/espalier-ops/espalier/solvercore/task"
	"github.com/espalier-ops/espalier/solvercore/task/pods"
)

// A simulated solve only sleeps. The queue, the executor and their requests are the real ones.
const (
	manyPods   = 64
	tasksEach  = 10
	targetBusy = 0.8
)

// solveTime is between 1 and 5 s.
func solveTime(number int) time.Duration {
	return time.Second + time.Duration(rand.New(rand.NewPCG(1, uint64(number))).Int64N(int64(4*time.Second)))
}

func reportBusy(name string, elapsed time.Duration, b *bucket) {
	var work time.Duration
	for number := range manyPods * tasksEach {
		work += solveTime(number)
	}
	busy := work.Seconds() / manyPods / elapsed.Seconds()
	bench.Row(name, fmt.Sprintf("%.0f%% busy", 100*busy), "80%", bench.Verdict(busy >= targetBusy),
		fmt.Sprintf("%d solves of 1 to 5 s in %.1f s; %s", manyPods*tasksEach, elapsed.Seconds(), b.counts()))
}

// simulatedFolder makes a folder's requests for each model: two reads, and four writes.
func simulatedFolder(ctx context.Context) error {
	b := newBucket()
	defer b.server.Close()
	dir, err := store.OpenDir(ctx, b.uri("out"))
	if err != nil {
		return err
	}
	defer dir.Close()
	var keys []string
	numbers := map[string]int{}
	for number := range manyPods * tasksEach {
		keys = append(keys, fmt.Sprint(number))
		numbers[keys[number]] = number
	}
	finished := func(ctx context.Context) (map[string]bool, error) {
		names, err := dir.Sub("ledger").List(ctx, "")
		set := map[string]bool{}
		for _, name := range names {
			set[name] = true
		}
		return set, err
	}
	began := time.Now()
	var shards errgroup.Group
	for shard := range manyPods {
		core := make(chan struct{}, 1)
		queue := share.Queue{Dir: dir.Sub("queue"), Shard: shard, Shards: manyPods, Workers: 1, Ahead: 8, Finished: finished}
		shards.Go(func() error {
			return queue.Work(ctx, keys, func(ctx context.Context, key string) error {
				_, _ = dir.Read(ctx, "model")
				core <- struct{}{}
				_, _ = dir.Read(ctx, "checkpoint")
				time.Sleep(solveTime(numbers[key]))
				<-core
				for _, folder := range []string{"sol", "json", "record", "ledger"} {
					if err := dir.Write(ctx, path.Join(folder, key), nil); err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	if err := shards.Wait(); err != nil {
		return err
	}
	reportBusy("64 simulated pods on a folder", time.Since(began), b)
	return nil
}

// sleeper is an executor with one slot.
type sleeper struct{ ended chan *task.Record }

func newSleeper() executor { return sleeper{make(chan *task.Record, manyPods)} }

func (sleeper) Slots() int         { return 1 }
func (sleeper) Now() time.Duration { return 0 }
func (sleeper) Close()             {}

func (s sleeper) Submit(_ context.Context, t task.Task) error {
	time.AfterFunc(solveTime(t.Instance), func() { s.ended <- &task.Record{Number: t.Number} })
	return nil
}

func (s sleeper) Await(ctx context.Context) (*task.Record, error) {
	select {
	case record := <-s.ended:
		return record, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func simulatedTraining(ctx context.Context) error {
	b := newBucket()
	defer b.server.Close()
	elapsed, err := runTasks(ctx, b, manyPods, newSleeper, manyPods*tasksEach, task.Task{})
	if err == nil {
		reportBusy("64 simulated pods on a training", elapsed, b)
	}
	return err
}

// executor is one pod's.
type executor interface {
	task.Executor
	Close()
}

// runTasks times copies of a task, each on an instance of its own, from when the leader has seen all its helpers.
func runTasks(ctx context.Context, b *bucket, podCount int, newExecutor func() executor, count int, each task.Task) (_ time.Duration, err error) {
	helper := pods.Helper{Reader: parts.Reader(engines.Auto)}
	if helper.Dir, err = store.OpenDir(ctx, b.uri(fmt.Sprint("pods-", podCount))); err != nil {
		return 0, err
	}
	defer helper.Dir.Close()
	local := newExecutor()
	defer local.Close()
	leader := pods.NewExecutor(local, helper.Dir, 0)
	defer leader.Close()

	var finished atomic.Bool
	helper.Finished = func(context.Context) bool { return finished.Load() }
	group, ctx := errgroup.WithContext(ctx)
	for range podCount - 1 {
		own, helper := newExecutor(), helper
		defer own.Close()
		helper.Executor = own
		group.Go(func() error { return helper.Work(ctx) })
	}
	var elapsed time.Duration
	group.Go(func() error {
		defer finished.Store(true)
		for leader.Slots() < podCount && ctx.Err() == nil {
			time.Sleep(50 * time.Millisecond)
		}
		began := time.Now()
		defer func() { elapsed = time.Since(began) }()
		return lead(ctx, leader, count, each)
	})
	err = group.Wait()
	return elapsed, err
}

func lead(ctx context.Context, executor task.Executor, count int, each task.Task) error {
	each.Window = time.Minute
	for next, ended := 0, 0; ended < count; {
		for ; next < count && next-ended < executor.Slots(); next++ {
			each.Number, each.Instance = next, next
			if err := executor.Submit(ctx, each); err != nil {
				return err
			}
		}
		record, err := executor.Await(ctx)
		switch {
		case err != nil:
			return err
		case record != nil && record.Lost:
			return fmt.Errorf("task %d was lost", record.Number)
		case record != nil:
			ended++
		}
	}
	return nil
}
