// Package run carries out a resource: its inputs come in, and progress and artifacts go out.
// A command, a local YAML file and a work pod all come through [Execute].
//
// Each kind's work is a [kind.Job] in a package of its own, which [newJob] names.
package run

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
	"github.com/espalier-ops/espalier/solvercore/run/study"
	"github.com/espalier-ops/espalier/solvercore/run/train"
)

// Builtins are what a program adds to the core.
type Builtins struct {
	// Evaluators are those that a spec can name.
	Evaluators []evaluate.Builtin
	// Views show those evaluators' files in a report.
	Views []report.View
}

// Options are a run's surroundings. The zero value runs in the working folder.
type Options struct {
	inputs.Site
	Builtins Builtins
	// Policy is what policyRef resolved to. For a TrainJob it is the policy in service.
	Policy *v1alpha1.StoredPolicy
	// Fresh does the work even if a finished result is stored.
	Fresh bool
	// Afresh also sets aside the work of unfinished solves.
	Afresh bool
	// Deliver is [kind.Env.Deliver].
	Deliver func(files map[string][]byte)
	// Expect is [kind.Env.Expect].
	Expect func(models []string) error
	// EngineLog is [kind.Env.EngineLog].
	EngineLog io.Writer
	// KeepPolicies has the SHA-256 of each policy that keepResults must spare, beside the one in service.
	KeepPolicies []string
	// MoreInstances are URIs that add to a TrainJob's instances or a SolveJob's model, for a command line that lists files.
	MoreInstances []string
	// Announce, if set, takes the lines that should be seen at once, such as what was read.
	Announce func(line string)
	// Progress is called from one goroutine, when something has changed, and at most once in ProgressInterval.
	Progress         func(Progress)
	ProgressInterval time.Duration

	// The manager decides the rest for a work pod.

	// Checked says that the spec has been validated. A cluster may have done so under an earlier version's rules, which then stand.
	Checked bool
	// RunHash and Output replace those that follow from the spec.
	RunHash, Output string
	Room            results.Room
	Shard           kind.Shard
	// Spread says that the manager will make an OptimizeRun's SimulationBatches.
	Spread  bool
	Carried kind.Carried
}

func newJob(resource v1alpha1.Resource, env kind.Env, options Options) kind.Job {
	evaluators := options.Builtins.Evaluators
	switch resource := resource.(type) {
	case *v1alpha1.SolveJob:
		return solve.New(env, resource, options.MoreInstances)
	case *v1alpha1.TrainJob:
		if resource.Spec.Recommender != nil {
			return study.NewRecommender(env, resource, evaluators)
		}
		return train.New(env, resource, options.MoreInstances)
	case *v1alpha1.OptimizeRun:
		return study.NewOptimize(env, resource, evaluators, options.Spread)
	case *v1alpha1.SimulationBatch:
		return study.NewBatch(env, resource, evaluators)
	}
	panic("no job for kind " + resource.KindName())
}

// Execute runs a resource to its end, or until ctx ends, and fills in its status.
func Execute(ctx context.Context, resource v1alpha1.Resource, options Options) wire.Summary {
	a := newAttempt(resource, options)
	summary, err := a.run(ctx)
	if err != nil {
		summary = a.summarize(kind.Failure(ctx, err))
	}
	if err := summary.Apply(resource); err != nil {
		return a.summarize(kind.Failure(ctx, fmt.Errorf("the stored result is damaged: %w", err)))
	}
	return summary
}
