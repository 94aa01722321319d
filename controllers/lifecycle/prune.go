package lifecycle

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// PoliciesInUse lists the policies of a TrainJob that pruning must spare: the one in service, and those that
// the resources which name it have pinned or chosen. Without keepResults it is also all of the history.
func PoliciesInUse(train *v1alpha1.TrainJob, users []v1alpha1.Resource) []v1alpha1.StoredPolicy {
	var policies []v1alpha1.StoredPolicy
	spare := func(policy *v1alpha1.StoredPolicy) {
		if policy != nil {
			policies = append(policies, *policy)
		}
	}
	for i, entry := range train.Status.History {
		if i == 0 || train.Spec.KeepResults == 0 {
			spare(&entry.StoredPolicy)
		}
	}
	for _, user := range users {
		spare(user.RunStatus().Policy)
		spare(train.Status.History.Find(user.PolicyUse().PolicyRef.SHA256))
	}
	return policies
}

// SurplusResults lists the ConfigMaps of a finished resource's results that are more than it keeps.
func SurplusResults(r v1alpha1.Resource, configMaps []metav1.PartialObjectMetadata, inUse []v1alpha1.StoredPolicy) []string {
	status, keep := r.RunStatus(), int(kinds.ResultsToKeep(r))
	if keep == 0 || !status.State.Finished() {
		return nil
	}
	spared := map[string]bool{}
	for _, policy := range inUse {
		spared[policy.ConfigMap] = true
	}
	if solve, ok := r.(*v1alpha1.SolveJob); ok && solve.Status.LastGood != nil {
		spared[solve.Status.LastGood.ConfigMap] = true
	}
	// The present result counts as the newest, whether or not the list has it yet.
	var present string
	if status.Artifacts != nil && status.Artifacts.ConfigMap != "" {
		present = status.Artifacts.ConfigMap
		keep--
	}
	older := slices.DeleteFunc(slices.Clone(configMaps), func(configMap metav1.PartialObjectMetadata) bool {
		return configMap.Labels[children.LabelRole] != children.RoleResult || configMap.Name == present
	})
	slices.SortFunc(older, func(a, b metav1.PartialObjectMetadata) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	var surplus []string
	for _, configMap := range older[min(keep, len(older)):] {
		if !spared[configMap.Name] {
			surplus = append(surplus, configMap.Name)
		}
	}
	return surplus
}
