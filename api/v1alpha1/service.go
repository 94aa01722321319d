package v1alpha1

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const maxPolicyHistory = 10

// PolicyHistory lists the last policies that were in service, newest first.
type PolicyHistory []TrainedPolicy

// Find returns the policy with the digest, or the one in service if the digest is empty. It is nil if there is none.
func (h PolicyHistory) Find(sha256 string) *StoredPolicy {
	for _, policy := range h {
		if sha256 == "" || policy.SHA256 == sha256 {
			return &policy.StoredPolicy
		}
	}
	return nil
}

// TrainJobOf names the TrainJob of the resource's policyRef. The name is empty if there is none.
func TrainJobOf(r Resource) types.NamespacedName {
	use := r.PolicyUse()
	if use == nil || use.PolicyRef == nil {
		return types.NamespacedName{}
	}
	return types.NamespacedName{Namespace: cmp.Or(use.PolicyRef.Namespace, r.GetNamespace()), Name: use.PolicyRef.Name}
}

// SharesWith reports whether runs in the namespace may use the TrainJob's policies.
func (j *TrainJob) SharesWith(namespace string) bool {
	return namespace == j.Namespace || slices.Contains(j.Spec.ShareWith, namespace) || slices.Contains(j.Spec.ShareWith, "*")
}

// PutInService makes a successful training's policy the last good one, and reports whether there was such a policy.
// The training has already compared it with the policy in service, and has published that one again if it was the faster.
func (j *TrainJob) PutInService(now metav1.Time) bool {
	status := &j.Status
	policy := status.Artifacts.Policy()
	trained := status.State == StateSucceeded && policy != nil
	if trained {
		status.History = status.History.with(TrainedPolicy{StoredPolicy: *policy, RunHash: status.RunHash, Since: now, SpeedUp: status.SpeedUp})
	}
	status.LastGood = status.History.Find("")
	return trained
}

// with puts the entry first. A policy that stays in service keeps its date and its speed-up.
func (h PolicyHistory) with(entry TrainedPolicy) PolicyHistory {
	if len(h) > 0 && h[0].SHA256 == entry.SHA256 && !h[0].Since.IsZero() {
		entry.Since = h[0].Since
		entry.SpeedUp = h[0].SpeedUp
	}
	older := slices.DeleteFunc(slices.Clone(h), func(old TrainedPolicy) bool { return old.SHA256 == entry.SHA256 })
	return append(PolicyHistory{entry}, older[:min(len(older), maxPolicyHistory-1)]...)
}
