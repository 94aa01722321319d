package main

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// memoryChild is the part that measures one family, in a process whose peak is its own.
const memoryChild = "memory-child"

func memory(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bench.Header("Family", "Distinct samples", "Training samples", "All samples", "Peak MiB", "Target")
	for family := range strings.SplitSeq(*families, ",") {
		child := exec.CommandContext(ctx, self, slices.Concat(os.Args[1:], []string{"-parts", memoryChild, "-families", family})...)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		if err := child.Run(); err != nil {
			return err
		}
	}
	return nil
}

// trainOnReplicas samples a family briefly, and then trains for an epoch on 140,000 samples that are copies of those.
// Training does not know that they are copies, and stores each one. Gathering as many distinct samples takes hours.
func trainOnReplicas(ctx context.Context) error {
	instances := generated(*families, "")
	executor := &replicator{Local: task.NewLocal(&task.Runner{Solver: engines.Auto, Load: instances.Load}, 1)}
	defer executor.Close()
	options := train.Options{Budget: 10 * time.Hour, Executor: executor}
	report, err := trainUntil(ctx, instances, branching.Extended, options, func(p train.Progress) bool {
		if executor.samples < *distinct {
			executor.samples = p.Samples.Total()
		}
		return len(p.Epochs) > 0
	})
	if err != nil {
		return err
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	peak := usage.Maxrss >> 10 // Linux counts KiB
	bench.Row(*families, executor.samples, report.Samples.Train, report.Samples.Total(), peak, "under 2048, "+bench.Verdict(peak < 2048))
	return nil
}

// replicator solves until it has enough distinct samples, and from then on repeats those solves' records.
type replicator struct {
	*task.Local
	samples int
	records []*task.Record
	copied  *task.Record
}

func (r *replicator) Submit(ctx context.Context, t task.Task) error {
	if r.samples < *distinct {
		return r.Local.Submit(ctx, t)
	}
	r.copied = new(*r.records[t.Number%len(r.records)])
	r.copied.Number = t.Number
	return nil
}

func (r *replicator) Await(ctx context.Context) (*task.Record, error) {
	if r.copied != nil {
		return r.copied, ctx.Err()
	}
	record, err := r.Local.Await(ctx)
	if record != nil {
		r.records = append(r.records, record)
	}
	return record, err
}
