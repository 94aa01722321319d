package controllers

import (
	"context"
	"fmt"
	"path"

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
	if err := s.live.Get(ctx, sibling(r, r.PolicyUse().PolicyRef.Name), train); apierrors.IsNotFound(err) {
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
		jobsCreated.WithLabelValues(r.KindName()).Inc()
		s.burst.JobCreated(seen.Now)
	}
	if err := diagnose.CreateError("Job", err); err != nil {
		return err
	}
	lifecycle.JobCreated(r, job)
	return nil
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
	if deleted {
		lifecycle.DropPolicy(r)
		return nil, nil
	}
	return policy, err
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
