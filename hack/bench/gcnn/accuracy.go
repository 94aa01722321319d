package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/methods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
)

func accuracy(ctx context.Context) error {
	options := train.Options{Budget: *budget}
	if *checkpoints != "" {
		dir, err := store.OpenDir(ctx, *checkpoints)
		if err != nil {
			return err
		}
		defer func() { _ = dir.Close() }()
		options.Checkpoints = dir
	}
	bench.Header("10x10 job shops: features", "Candidates", "Solves", "Samples", "Epochs", "Chance", "At 1", "At 3", "At 5", "At 10", "Target at 1")
	for set := range strings.SplitSeq(*features, ",") {
		if err := accuracyRow(ctx, branching.Features(set), options); err != nil {
			return err
		}
	}
	return nil
}

func accuracyRow(ctx context.Context, set branching.Features, options train.Options) error {
	report, err := trainUntil(ctx, generated("jobshop", "10x10"), set, options, func(p train.Progress) bool { return p.Stage == learn.Evaluating })
	if err != nil {
		return err
	}
	test := report.Test
	if test == nil {
		return fmt.Errorf("the budget gave no test accuracy; samples: %+v", report.Samples)
	}
	const target = 0.424
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	split := func(c learn.Counts) string { return fmt.Sprintf("%d / %d / %d", c.Train, c.Validation, c.Test) }
	bench.Row(report.Features, fmt.Sprintf("%.0f %s", test.Candidates, report.Candidates), split(report.Solves), split(report.Samples),
		len(report.Epochs), percent(test.Chance), percent(test.At1), percent(test.At3), percent(test.At5), percent(test.At10),
		percent(target)+", "+bench.Verdict(test.At1 >= target))
	return nil
}

// trainUntil trains by the paper's method, and stops as soon as the progress is enough.
// Unless the options have an executor, it solves on this machine.
func trainUntil(ctx context.Context, instances train.Instances, set branching.Features, options train.Options,
	enough func(train.Progress) bool,
) (_ learn.Report, err error) {
	if options.Method, err = (methods.Spec{Name: methods.Paper, Features: set}).Method(); err != nil {
		return learn.Report{}, err
	}
	options.Solver = engines.Auto
	options.Threads, options.Seed = cmp.Or(*threads, runtime.GOMAXPROCS(0)), *seed
	if options.Executor == nil {
		local := task.NewLocal(&task.Runner{Solver: engines.Auto, Load: instances.Load}, options.Threads)
		defer local.Close()
		options.Executor = local
	}
	training, stop := context.WithCancel(ctx)
	defer stop()
	var logged time.Time
	options.Progress = func(p train.Progress) {
		if time.Since(logged) > 30*time.Second {
			logged = time.Now()
			log.Printf("%s: %s, %d samples, %d epochs", instances.Digest, p.Stage, p.Samples.Total(), len(p.Epochs))
		}
		if enough(p) {
			stop()
		}
	}
	_, report, err := train.Train(training, instances, options)
	if errors.Is(err, context.Canceled) {
		err = ctx.Err()
	}
	return report, err
}

func generated(family, size string) train.Instances {
	return train.Instances{Count: 10_000, Digest: family + size, Load: func(i int) (task.Instance, error) {
		instance, err := generate.New(family, size, *seed, i)
		if err != nil || instance.Shop == nil {
			return task.Instance{Name: instance.Name, Model: instance.Model}, err
		}
		manne, err := jobshop.NewManne(instance.Shop)
		if err != nil {
			return task.Instance{}, err
		}
		start, err := manne.Start(nil)
		return task.Instance{Name: instance.Name, Model: manne.Model, Start: start}, err
	}}
}
