// Package kinds says how the kinds differ, so that the rest of the manager can treat them alike.
package kinds

import (
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// Traits are what the manager needs to know of a resource beyond its [v1alpha1.RunSpec].
type Traits struct {
	// NeedsCheckpoints says that the work must be kept in a place that outlives a pod.
	NeedsCheckpoints bool
	// MaxReportBytes caps the kind's own part of the status, which pods supply.
	MaxReportBytes int
	// PodFields are the kind's own fields that shape the pod and are not in the run hash.
	// They enter the pod hash, so a change to their encoding restarts every unfinished run.
	PodFields any
	// Shards is the number of equal pods in an Indexed Job, or 0 for a Job of one pod.
	Shards int32
	// Helpers is the number of pods that work for a leading one, in an Indexed Job of their own.
	Helpers int32
	// History is a folder that the pod writes to, beside its output.
	History string
	// Resultless says that the pods work for another resource, and leave no result of their own.
	Resultless bool
	// Spread says that the run hands its evaluations to SimulationBatches.
	Spread bool
	// EvaluatorImage replaces the solvercore image.
	EvaluatorImage string
	CanUseGPUs     bool
	// RunsCommand says that a user's program gives the answers, so the pod's environment can change them.
	RunsCommand bool
	// Schedule is a cron line, or empty.
	Schedule string
}

// Of returns a resource's traits.
func Of(r v1alpha1.Resource) Traits {
	switch r := r.(type) {
	case *v1alpha1.SolveJob:
		traits := Traits{
			// A schedule has to remember what it has solved.
			NeedsCheckpoints: r.Spec.Schedule != "",
			MaxReportBytes:   8 << 10,
			PodFields:        r.Spec.Threads,
			Helpers:          max(r.Spec.Pods-1, 0),
			Schedule:         r.Spec.Schedule,
		}
		if r.Spec.History != nil {
			traits.History = r.Spec.History.URI
		}
		if traits.Helpers > 0 || traits.History != "" {
			traits.PodFields = []any{r.Spec.Threads, traits.Helpers, traits.History}
		}
		return traits
	case *v1alpha1.TrainJob:
		traits := Traits{
			NeedsCheckpoints: true,
			MaxReportBytes:   4 << 10,
			PodFields:        []any{r.Spec.Threads, r.Spec.Device},
			CanUseGPUs:       r.Spec.Device == "cuda",
			Schedule:         r.Spec.Schedule,
			Helpers:          max(r.Spec.Pods-1, 0),
		}
		if traits.Helpers > 0 {
			traits.PodFields = []any{traits.PodFields, traits.Helpers}
		}
		return traits
	case *v1alpha1.OptimizeRun:
		return Traits{
			NeedsCheckpoints: true,
			MaxReportBytes:   32 << 10,
			PodFields:        []int32{r.Spec.Pods, r.Spec.Workers},
			Spread:           r.Spec.Pods > 1,
			EvaluatorImage:   r.Spec.Evaluator.Image,
			CanUseGPUs:       r.Spec.Evaluator.Builtin == "",
			RunsCommand:      r.Spec.Evaluator.Builtin == "",
		}
	case *v1alpha1.SimulationBatch:
		return Traits{
			NeedsCheckpoints: true,
			MaxReportBytes:   wire.MaxFailuresBytes + 1<<10,
			PodFields:        []int32{r.Spec.Pods, r.Spec.Workers},
			Shards:           max(r.Spec.Pods, 1),
			Resultless:       r.Spec.OptimizeRun != nil,
			EvaluatorImage:   r.Spec.Evaluator.Image,
			CanUseGPUs:       r.Spec.Evaluator.Builtin == "",
			RunsCommand:      r.Spec.Evaluator.Builtin == "",
		}
	}
	panic("no traits for kind " + r.KindName())
}

// OpenShards lists the shards that the attempt's Job runs, in the order of the Job's indexes.
func OpenShards(r v1alpha1.Resource) []int32 {
	var open []int32
	for shard := range Of(r).Shards {
		if !slices.Contains(r.RunStatus().Attempt.FinishedShards, shard) {
			open = append(open, shard)
		}
	}
	return open
}

// ResultsToKeep is the number of results to keep in the places that the manager provides, or 0 for all.
// A schedule would fill them, so it has a default.
func ResultsToKeep(r v1alpha1.Resource) int32 {
	const scheduledDefault = 10
	if keep := r.RunSpec().KeepResults; keep > 0 || Of(r).Schedule == "" {
		return keep
	}
	return scheduledDefault
}
