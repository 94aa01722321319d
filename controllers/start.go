package controllers

import (
	"context"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
	"github.com/espalier-ops/espalier/controllers/podspec"
	"github.com/espalier-ops/espalier/controllers/throttle"
)

// maxTaskInAnnotation is the largest task that rides on the pod itself, which saves creating an object for it.
const maxTaskInAnnotation = 32 << 10

// starter creates an attempt's Job and what it mounts. Their names make that safe to repeat.
type starter struct {
	api
	installation *podspec.Installation
	inputs       inputReader
	burst        *throttle.Burst
}

// pinPolicy reads the TrainJob from the API server: one commit may change both resources, and the cache may lag.
func (s starter) pinPolicy(ctx context.Context, r v1alpha1.Resource, seen *observation) error {
	train := &v1alpha1.TrainJob{}
	err := s.live.Get(ctx, v1alpha1.TrainJobOf(r), train)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) { // the latter in a namespace that is not served
		train = nil
	} else if err != nil {
		return err
	}
	lifecycle.PinPolicy(r, train, seen.Now)
	return nil
}

func (s starter) createJob(ctx context.Context, r v1alpha1.Resource, seen *observation) error {
	plan, err := s.plan(ctx, r, seen)
	if err != nil {
		return err
	}
	job := podspec.Job(r, plan)
	err = s.Create(ctx, job)
	if err == nil {
		jobsCreated.WithLabelValues(r.KindName(), r.GetNamespace()).Inc()
		s.burst.JobCreated(seen.Now)
	}
	if err := diagnose.CreateError("Job", err); err != nil {
		return err
	}
	lifecycle.JobCreated(r, job)
	return nil
}

// createHelpers adds the other pods of a run whose leader is at work. It leaves the status alone.
func (s starter) createHelpers(ctx context.Context, r v1alpha1.Resource, seen *observation) error {
	r = r.DeepCopyObject().(v1alpha1.Resource)
	plan, err := s.plan(ctx, r, seen)
	if err != nil {
		return err
	}
	err = s.Create(ctx, podspec.HelpersJob(r, *plan))
	if err == nil {
		jobsCreated.WithLabelValues(r.KindName(), r.GetNamespace()).Inc()
	}
	return diagnose.CreateError("Job of the other pods", err)
}

func (s starter) plan(ctx context.Context, r v1alpha1.Resource, seen *observation) (plan *podspec.Plan, err error) {
	plan = &podspec.Plan{Installation: s.installation, LimitRanges: seen.limitRanges, Retries: max(lifecycle.RetriesLeft(r), 0)}
	if plan.Policy, err = s.policy(ctx, r); err != nil {
		return nil, err
	}
	if plan.Output, err = podspec.ChooseOutput(r, s.installation); err != nil {
		return nil, err
	}
	if err := podspec.Check(r, s.installation, plan.Policy); err != nil {
		return nil, err
	}
	if plan.Output.Claim != nil {
		if err := s.ensureClaim(ctx, r, plan.Output.Claim); err != nil {
			return nil, err
		}
	}
	if plan.ConfigMaps, err = s.inputs.snapshot(ctx, r, seen.inputs); err != nil {
		return nil, err
	}
	inUse, err := s.policiesInUse(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, policy := range inUse {
		plan.Keep = append(plan.Keep, policy.SHA256)
	}
	plan.Keep = slices.Compact(slices.Sorted(slices.Values(plan.Keep)))
	plan.GPUs = lifecycle.PlanGPUs(r, &seen.Observed)
	return plan, s.placeTask(ctx, r, plan)
}

// policy is the one that a run has pinned, or the one that a retraining has to beat. It is nil if what held it has been deleted.
func (s starter) policy(ctx context.Context, r v1alpha1.Resource) (*v1alpha1.StoredPolicy, error) {
	policy := r.RunStatus().Policy
	if train, ok := r.(*v1alpha1.TrainJob); ok {
		policy = train.Status.LastGood
	}
	if policy == nil {
		return nil, nil
	}
	deleted, err := s.policyDeleted(ctx, r, policy)
	switch {
	case deleted:
		lifecycle.DropPolicy(r)
		return nil, nil
	case err != nil || policy.Namespace == "":
		return policy, err
	}
	// A pod mounts only its own namespace's ConfigMaps, so it gets a copy of the one file.
	files, _, err := s.inputs.fetch(ctx, client.ObjectKey{Namespace: policy.Namespace, Name: policy.ConfigMap})
	if err != nil {
		return nil, err
	}
	name, err := createSnapshot(ctx, s, r, map[string][]byte{v1alpha1.PolicyFile: files[v1alpha1.PolicyFile]})
	return &v1alpha1.StoredPolicy{ConfigMap: name, SHA256: policy.SHA256}, err
}

func (s starter) ensureClaim(ctx context.Context, r v1alpha1.Resource, claim *corev1.PersistentVolumeClaim) error {
	const what = "claim for checkpoints"
	if err := s.live.Get(ctx, sibling(r, claim.Name), &corev1.PersistentVolumeClaim{}); !apierrors.IsNotFound(err) {
		return err
	}
	// A dry run shows whether a default class exists, with no right to read storage classes.
	trial := claim.DeepCopy()
	if err := s.Create(ctx, trial, client.DryRunAll); err != nil {
		return diagnose.CreateError(what, err)
	}
	if trial.Spec.StorageClassName == nil {
		return diagnose.Fail(diagnose.OutputRequired, "Set spec.output: there is no default store, and no default storage class to keep checkpoints on")
	}
	return diagnose.CreateError(what, s.Create(ctx, claim))
}

func (s starter) placeTask(ctx context.Context, r v1alpha1.Resource, plan *podspec.Plan) error {
	task, err := podspec.Task(r, plan)
	if err != nil {
		return fmt.Errorf("encode the task: %w", err)
	}
	if len(task) <= maxTaskInAnnotation {
		plan.Task = string(task)
		return nil
	}
	plan.TaskConfigMap, err = createSnapshot(ctx, s, r, map[string][]byte{path.Base(wire.TaskFile): task})
	return err
}
