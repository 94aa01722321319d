// Package podspec builds a run's Job, its pod and the task that the pod reads. It calls no server.
package podspec

import (
	"encoding/json"
	"math"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/controllers/placement"
)

// Plan is what an attempt's Job is built from, beside the resource.
type Plan struct {
	*Installation
	Output Output
	Policy *v1alpha1.StoredPolicy
	// Keep has the digest of each policy that pruning must spare.
	Keep []string
	GPUs *placement.Plan
	// LimitRanges are those of the resource's namespace.
	LimitRanges []corev1.LimitRange
	// Retries is the number of failed pods that the Job may replace.
	Retries int32
	// ConfigMaps maps the name of each source's ConfigMap to the ConfigMap that is mounted in its place.
	ConfigMaps map[string]string
	// The task is either the text of an annotation or in a ConfigMap.
	Task          string
	TaskConfigMap string
}

// Job builds the attempt's Job, which is never updated afterwards: Kueue edits a Job's suspend flag
// and placement. It has no TTL, because it may go only once its result is in the status.
func Job(r v1alpha1.Resource, plan *Plan) *batchv1.Job {
	job := newJob(r, plan, children.JobName(r))
	job.Spec.BackoffLimit = new(plan.Retries)
	job.Spec.PodFailurePolicy = podFailurePolicy(batchv1.PodFailurePolicyActionFailJob)
	if len(r.RunStatus().Attempt.EmptyClaims) > 0 {
		job.Spec.Template = claimOwningPod(r, plan)
		return job
	}
	shards := kinds.OpenShards(r)
	if kinds.Of(r).Helpers > 0 {
		shards = []int32{0} // the leader
	}
	job.Spec.Template = workPod(r, plan, shards)
	if len(shards) > 0 {
		makeIndexed(&job.Spec, int32(len(shards)))
	}
	return job
}

// HelpersJob builds the Job of all shards but the first. Helpers get no GPU, and one that keeps failing only drops out.
func HelpersJob(r v1alpha1.Resource, plan Plan) *batchv1.Job {
	plan.GPUs = nil
	var shards []int32
	for helper := range kinds.Of(r).Helpers {
		shards = append(shards, helper+1)
	}
	job := newJob(r, &plan, children.HelpersName(r))
	job.Spec.Template = workPod(r, &plan, shards)
	job.Labels[children.LabelRole] = children.RoleHelpers
	job.Spec.Template.Labels[children.LabelRole] = children.RoleHelpers
	job.Spec.PodFailurePolicy = podFailurePolicy(batchv1.PodFailurePolicyActionFailIndex)
	makeIndexed(&job.Spec, int32(len(shards)))
	job.Spec.BackoffLimitPerIndex = new(plan.Retries)
	return job
}

func newJob(r v1alpha1.Resource, plan *Plan, name string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: children.Meta(r, name)}
	job.Labels = merged(plan.settings(r).Labels, children.QueueLabels(r), job.Labels)
	job.Annotations = map[string]string{
		children.AnnotationName:     r.GetName(),
		children.AnnotationDefaults: plan.DefaultsHash(plan.LimitRanges),
	}
	if job.Labels[children.LabelQueue] != "" {
		job.Spec.Suspend = new(true)
	}
	return job
}

func makeIndexed(spec *batchv1.JobSpec, pods int32) {
	spec.CompletionMode = new(batchv1.IndexedCompletion)
	spec.Completions = &pods
	spec.Parallelism = &pods
	// With any limit for each index, the Job controller also backs off for each index. Otherwise it doubles
	// one delay for every lost pod, evicted ones included, and a drained node would cost up to ten minutes.
	spec.BackoffLimitPerIndex = new(int32(math.MaxInt32))
}

// podFailurePolicy resumes after a disruption at no cost, and does not retry what would fail again.
func podFailurePolicy(onFinalExit batchv1.PodFailurePolicyAction) *batchv1.PodFailurePolicy {
	onExit := func(codes ...int32) *batchv1.PodFailurePolicyOnExitCodesRequirement {
		return &batchv1.PodFailurePolicyOnExitCodesRequirement{
			ContainerName: new(children.SolverContainer), Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: codes,
		}
	}
	disrupted := []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	return &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
		{Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: disrupted},
		{Action: batchv1.PodFailurePolicyActionIgnore, OnExitCodes: onExit(wire.ExitInterrupted)},
		{Action: onFinalExit, OnExitCodes: onExit(wire.ExitBadInput, wire.ExitNoSolution)},
	}}
}

// Task encodes the file that tells the pod what to do.
func Task(r v1alpha1.Resource, plan *Plan) ([]byte, error) {
	if plan.Output.Claim != nil { // the manager's own, so it is pruned like the ConfigMaps
		r = r.DeepCopyObject().(v1alpha1.Resource)
		r.RunSpec().KeepResults = kinds.ResultsToKeep(r)
	}
	resource, err := withoutStatus(r)
	if err != nil {
		return nil, err
	}
	task := wire.Task{
		Version:     wire.Version,
		Resource:    resource,
		RunHash:     r.RunStatus().RunHash,
		Output:      plan.Output.URI,
		ResultInLog: plan.Output.InLog,
		Policy:      plan.Policy,
		Keep:        plan.Keep,
		LastGood:    lastGood(r, plan),
		Incumbent:   incumbent(r),
	}
	if fsGroup(r, plan) == nil && !r.RunStatus().Attempt.ClaimsOwned {
		task.WritableClaims = writableClaims(r, plan)
	}
	return json.Marshal(task)
}

// withoutStatus encodes the resource's kind, name, namespace and spec.
func withoutStatus(r v1alpha1.Resource) ([]byte, error) {
	whole, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	var fields struct {
		Spec json.RawMessage `json:"spec"`
	}
	if err := json.Unmarshal(whole, &fields); err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"apiVersion": v1alpha1.GroupVersion.String(),
		"kind":       r.KindName(),
		"metadata":   map[string]string{"name": r.GetName(), "namespace": r.GetNamespace()},
		"spec":       fields.Spec,
	})
}
