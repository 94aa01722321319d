package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	family         = "setcover"
	smallSize      = "100x200"
	targetOverhead = 1.2
	targetSpeedUp  = 1.8
)

// pairSizes give solves that are brief beside the store's round trips, and solves of over a second.
var pairSizes = []string{"150x300", "300x600"}

// atEachSize makes a part of a comparison of two pods with one.
func atEachSize(compare func(ctx context.Context, size string) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, size := range pairSizes {
			if err := compare(ctx, size); err != nil {
				return err
			}
		}
		return nil
	}
}

// upload puts generated models in a folder, and returns their texts.
func upload(ctx context.Context, uri, size string, count int) ([][]byte, error) {
	dir, err := store.OpenDir(ctx, uri)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	texts := make([][]byte, count)
	var group errgroup.Group
	group.SetLimit(32)
	for i := range count {
		group.Go(func() error {
			instance, err := generate.New(family, size, 1, i)
			var text bytes.Buffer
			if err == nil {
				err = instance.Write(&text)
			}
			if err != nil {
				return err
			}
			texts[i] = text.Bytes()
			return dir.Write(ctx, instance.FileName(), texts[i])
		})
	}
	return texts, group.Wait()
}

// cost is what a run took.
type cost struct{ wall, processor time.Duration }

// solveInPods runs a SolveJob as work pods do, each a process that is held to one core.
func solveInPods(ctx context.Context, model, output string, count int) (cost, error) {
	job := v1alpha1.New("SolveJob").(*v1alpha1.SolveJob)
	job.Name, job.Spec.Model.URI = "bench", model
	resource, err := json.Marshal(job)
	if err != nil {
		return cost{}, err
	}
	work, err := json.Marshal(wire.Task{Version: wire.Version, Resource: resource, RunHash: v1alpha1.RunHash(job), Output: output})
	if err != nil {
		return cost{}, err
	}
	began := time.Now()
	costs := make([]cost, count)
	var group errgroup.Group
	for shard := range count {
		group.Go(func() error {
			pod := exec.CommandContext(ctx, "taskset", "--cpu-list", fmt.Sprint(shard), *program, "work", "/dev/stdin")
			pod.Stdin = bytes.NewReader(work)
			pod.Env = append(os.Environ(), fmt.Sprint(wire.ShardsEnv, "=", count), fmt.Sprint(wire.ShardIndexEnv, "=", shard))
			if log, err := pod.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, log[max(len(log)-1000, 0):])
			}
			costs[shard] = cost{time.Since(began), pod.ProcessState.UserTime() + pod.ProcessState.SystemTime()}
			return nil
		})
	}
	err = group.Wait()
	for _, helper := range costs[1:] {
		costs[0].processor += helper.processor
	}
	return costs[0], err
}

// ownTime reads and solves each model from memory, with nothing stored.
func ownTime(ctx context.Context, texts [][]byte) (own cost, err error) {
	began, before := time.Now(), processorTime()
	for _, text := range texts {
		model, err := milp.Read(bytes.NewReader(text), "model")
		if err != nil {
			return own, err
		}
		if _, err := engines.Auto.Solve(ctx, model, driver.Options{Threads: 1}); err != nil {
			return own, err
		}
	}
	return cost{time.Since(began), processorTime() - before}, nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func smallModels(ctx context.Context) error {
	b := newBucket()
	defer b.server.Close()
	disk, err := os.MkdirTemp("", "espalier-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(disk)
	var own cost
	for _, place := range []struct {
		name string
		uri  func(folder string) string
	}{
		{"a local disk", func(folder string) string { return filepath.Join(disk, folder) }},
		{"a store", b.uri},
	} {
		texts, err := upload(ctx, place.uri("incoming"), smallSize, *models)
		if err == nil && own.wall == 0 {
			own, err = ownTime(ctx, texts)
		}
		if err != nil {
			return err
		}
		all, err := solveInPods(ctx, place.uri("incoming"), place.uri("out"), 1)
		if err != nil {
			return err
		}
		ratio := all.wall.Seconds() / own.wall.Seconds()
		bench.Row(fmt.Sprintf("%d small models on %s", *models, place.name), fmt.Sprintf("%.2fx their own time", ratio), "1.2x", bench.Verdict(ratio < targetOverhead),
			fmt.Sprintf("%.1f s with the pod's start, against %.1f s; in processor time, %.1f s against %.1f s",
				all.wall.Seconds(), own.wall.Seconds(), all.processor.Seconds(), own.processor.Seconds()))
	}
	return nil
}

func reportSpeedUp(name string, count int, one, two cost) {
	ratio := one.wall.Seconds() / two.wall.Seconds()
	bench.Row(name, fmt.Sprintf("%.2fx one pod", ratio), "1.8x", bench.Verdict(ratio >= targetSpeedUp),
		fmt.Sprintf("%d in %.1f s against %.1f s; in processor time, %.1f s against %.1f s",
			count, two.wall.Seconds(), one.wall.Seconds(), two.processor.Seconds(), one.processor.Seconds()))
}

func twoPodsOnAFolder(ctx context.Context, size string) (err error) {
	const count = 60
	b := newBucket()
	defer b.server.Close()
	if _, err := upload(ctx, b.uri("incoming"), size, count); err != nil {
		return err
	}
	var costs [2]cost
	for i := range costs {
		if costs[i], err = solveInPods(ctx, b.uri("incoming"), b.uri(fmt.Sprint("out-", i)), i+1); err != nil {
			return err
		}
	}
	reportSpeedUp("Two one-core pods on a folder, "+size, count, costs[0], costs[1])
	return nil
}

// twoPodsOnTasks gives both sides the same tasks, which a training would not: it makes them longer when it has more slots.
// The two pods are executors of one thread each in this process.
func twoPodsOnTasks(ctx context.Context, size string) (err error) {
	const count = 40
	b := newBucket()
	defer b.server.Close()
	runner := &task.Runner{Solver: engines.Auto, Load: func(i int) (task.Instance, error) {
		instance, err := generate.New(family, size, 1, i)
		return task.Instance{Model: instance.Model}, err
	}}
	newExecutor := func() executor { return task.NewLocal(runner, 1) }
	race := task.Task{Policies: []*policy.Policy{{}, {Engine: "highs"}}}
	var costs [2]cost
	for i := range costs {
		before := processorTime()
		if costs[i].wall, err = runTasks(ctx, b, i+1, newExecutor, count, race); err != nil {
			return err
		}
		costs[i].processor = processorTime() - before
	}
	reportSpeedUp("Two one-core pods on a training's tasks, "+size, count, costs[0], costs[1])
	return nil
}
