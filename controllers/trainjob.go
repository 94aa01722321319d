package controllers

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

func trainJobKind() *kind {
	return &kind{
		name:           "TrainJob",
		newList:        func() client.ObjectList { return &v1alpha1.TrainJobList{} },
		checkpoints:    true,
		maxReportBytes: 4 << 10,
		podFields: func(r v1alpha1.Resource) any {
			spec := r.(*v1alpha1.TrainJob).Spec
			return []any{spec.Threads, spec.Device}
		},
		prepare: offerPolicyInService,
		settle: func(p *pass) {
			train := p.resource.(*v1alpha1.TrainJob)
			train.PutInService(*cmp.Or(train.Status.CompletionTime, p.timestamp()))
			p.keepSchedule(train)
		},
	}
}

// offerPolicyInService gives a retraining the policy that it has to beat. If what held that policy has
// been deleted, the pod could not mount it and would never start, so it trains unopposed.
func offerPolicyInService(ctx context.Context, p *pass, w *work) error {
	policy := p.resource.(*v1alpha1.TrainJob).Status.LastGood
	if policy == nil {
		return nil
	}
	var err error
	if claim, _, onClaim := wire.SplitClaim(policy.URI); onClaim {
		err = p.live.Get(ctx, p.key(claim), &corev1.PersistentVolumeClaim{})
	} else if policy.ConfigMap != "" {
		err = p.live.Get(ctx, p.key(policy.ConfigMap), configMapMetadata())
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	w.policy = policy
	return err
}
