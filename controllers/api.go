package controllers

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

// api reaches the cluster. The embedded client reads from the cache, and live reads from the API server.
type api struct {
	client.Client
	live              client.Reader
	selectsNamespaces bool
}

// listChildren returns the cache's own copies, which are read-only.
func (a api) listChildren(ctx context.Context, r v1alpha1.Resource, list client.ObjectList) error {
	return a.List(ctx, list, client.InNamespace(r.GetNamespace()),
		client.MatchingFields{indexResourceUID: string(r.GetUID())}, client.UnsafeDisableDeepCopy)
}

func (a api) deleteChild(ctx context.Context, r v1alpha1.Resource, child client.Object) error {
	if child.GetDeletionTimestamp() != nil || !metav1.IsControlledBy(child, r) {
		return nil
	}
	return client.IgnoreNotFound(a.Delete(ctx, child.DeepCopyObject().(client.Object), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// each visits the cache's own copies of a kind's resources, which are read-only.
func (a api) each(ctx context.Context, kind string, visit func(v1alpha1.Resource), options ...client.ListOption) error {
	list, err := a.Scheme().New(v1alpha1.GroupVersion.WithKind(kind + "List"))
	if err != nil {
		return err
	}
	if err := a.List(ctx, list.(client.ObjectList), append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		visit(item.(v1alpha1.Resource))
		return nil
	})
}

// policyDeleted reports whether the claim or ConfigMap that held a policy is gone. Only a pod can see into a store.
func (a api) policyDeleted(ctx context.Context, r v1alpha1.Resource, policy *v1alpha1.StoredPolicy) (bool, error) {
	var holder client.Object = configMapMetadata()
	name := policy.ConfigMap
	if claim, _, onClaim := wire.SplitClaim(policy.URI); onClaim {
		holder = &corev1.PersistentVolumeClaim{}
		name = claim
	}
	if name == "" {
		return false, nil
	}
	err := a.live.Get(ctx, client.ObjectKey{Namespace: cmp.Or(policy.Namespace, r.GetNamespace()), Name: name}, holder)
	return apierrors.IsNotFound(err) || holder.GetDeletionTimestamp() != nil, client.IgnoreNotFound(err)
}

// policiesInUse is empty for any kind but a TrainJob.
func (a api) policiesInUse(ctx context.Context, r v1alpha1.Resource) ([]v1alpha1.StoredPolicy, error) {
	train, ok := r.(*v1alpha1.TrainJob)
	if !ok {
		return nil, nil
	}
	var users []v1alpha1.Resource
	for _, kind := range v1alpha1.Kinds() {
		err := a.each(ctx, kind.KindName(), func(user v1alpha1.Resource) {
			if user.RunStatus().Policy != nil || train.SharesWith(user.GetNamespace()) {
				users = append(users, user)
			}
		}, client.MatchingFields{indexTrainJob: client.ObjectKeyFromObject(train).String()})
		if err != nil {
			return nil, err
		}
	}
	return lifecycle.PoliciesInUse(train, users), nil
}

// serves reports whether the namespace is one that the manager's selector, if it has one, picks.
func (a api) serves(ctx context.Context, namespace string) bool {
	// The cache holds only the namespaces that match.
	return !a.selectsNamespaces || a.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{}, client.UnsafeDisableDeepCopy) == nil
}

// sibling is the key of an object in the resource's namespace.
func sibling(r v1alpha1.Resource, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.GetNamespace(), Name: name}
}

func configMapMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}}
}

func olderVersion(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order < 0
}
