package controllers

import (
	"context"
	"errors"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
	"github.com/espalier-ops/espalier/controllers/placement"
)

// observer gathers all that a decision depends on. It reads the cache, and the API server only to confirm an absence.
type observer struct {
	api
	options *Options
	inputs  inputReader
}

// observation adds what only the creation of a Job needs.
type observation struct {
	lifecycle.Observed
	inputs      inputs
	limitRanges []corev1.LimitRange
}

func (o observer) observe(ctx context.Context, r v1alpha1.Resource) (*observation, error) {
	var (
		jobs        batchv1.JobList
		pods        corev1.PodList
		limitRanges corev1.LimitRangeList
		gpuNodes    v1alpha1.GPUNodeList
	)
	inputs, err := o.inputs.read(ctx, r)
	err = errors.Join(err,
		o.listChildren(ctx, r, &jobs),
		o.listChildren(ctx, r, &pods),
		o.List(ctx, &limitRanges, client.InNamespace(r.GetNamespace()), client.UnsafeDisableDeepCopy))
	if o.options.GPUAgent && r.RunSpec().GPU != nil {
		err = errors.Join(err, o.List(ctx, &gpuNodes, client.UnsafeDisableDeepCopy))
	}
	if err != nil {
		return nil, err
	}
	seen := &observation{inputs: inputs, limitRanges: limitRanges.Items, Observed: lifecycle.Observed{
		Now:          o.options.Clock.Now(),
		Inputs:       inputs.summary(),
		Jobs:         jobs.Items,
		Pods:         pods.Items,
		GPUs:         placement.Cluster{Nodes: gpuNodes.Items, MIGStrategy: o.options.MIGStrategy, Karpenter: o.options.Karpenter},
		Store:        o.options.Store(r),
		DefaultsHash: o.options.DefaultsHash(limitRanges.Items),
	}}
	if err := o.confirmAbsences(ctx, r, &seen.Observed); err != nil {
		return nil, err
	}
	seen.Warnings, err = o.warnings(ctx, r, &seen.Observed)
	return seen, err
}

func (o observer) confirmAbsences(ctx context.Context, r v1alpha1.Resource, seen *lifecycle.Observed) (err error) {
	if lifecycle.JobUnseen(r, seen) {
		var job batchv1.Job
		err := o.live.Get(ctx, sibling(r, r.RunStatus().Attempt.Job), &job)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if err == nil {
			seen.Jobs = append(slices.Clip(seen.Jobs), job)
		}
	}
	if lifecycle.EndUnseen(r, seen) {
		var pods corev1.PodList
		if err := o.live.List(ctx, &pods, client.InNamespace(r.GetNamespace()), client.MatchingLabels{children.LabelUID: string(r.GetUID())}); err != nil {
			return err
		}
		seen.Pods = pods.Items
	}
	if policy := r.RunStatus().Policy; policy != nil && diagnose.CauseOf(r).Reason == diagnose.Unschedulable {
		seen.PolicyDeleted, err = o.policyDeleted(ctx, r, policy)
	}
	return err
}

// warnings lists the events about the Jobs, and about the pods that have yet to start.
func (o observer) warnings(ctx context.Context, r v1alpha1.Resource, seen *lifecycle.Observed) ([]corev1.Event, error) {
	var about []types.UID
	for i := range seen.Jobs {
		about = append(about, seen.Jobs[i].UID)
	}
	for i := range seen.Pods {
		if seen.Pods[i].Status.Phase == corev1.PodPending {
			about = append(about, seen.Pods[i].UID)
		}
	}
	var warnings []corev1.Event
	for _, uid := range about {
		var events corev1.EventList
		if err := o.List(ctx, &events, client.InNamespace(r.GetNamespace()), client.MatchingFields{indexInvolvedUID: string(uid)}); err != nil {
			return nil, err
		}
		warnings = append(warnings, events.Items...)
	}
	return warnings, nil
}
