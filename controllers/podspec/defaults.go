package podspec

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// PodDefaults are an installation's settings for every work pod. Each means what it does in [v1alpha1.PodSettings].
type PodDefaults struct {
	Resources          v1alpha1.Resources   `json:"resources,omitzero"`
	NodeSelector       map[string]string    `json:"nodeSelector,omitempty"`
	NodeAffinity       *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
	Tolerations        []corev1.Toleration  `json:"tolerations,omitempty"`
	PriorityClassName  v1alpha1.ObjectName  `json:"priorityClassName,omitempty"`
	ServiceAccountName v1alpha1.ObjectName  `json:"serviceAccountName,omitempty"`
	Labels             map[string]string    `json:"labels,omitempty"`
	Annotations        map[string]string    `json:"annotations,omitempty"`
}

// settings lays the resource's own settings over the defaults.
func (p *Plan) settings(r v1alpha1.Resource) *v1alpha1.PodSettings {
	defaults := &p.PodDefaults
	settings := *cmp.Or(r.RunSpec().Pod, &v1alpha1.PodSettings{})
	settings.Resources = withDefaultResources(cmp.Or(settings.Resources, &v1alpha1.Resources{}), defaults.Resources)
	settings.Tolerations = slices.Concat(settings.Tolerations, defaults.Tolerations)
	settings.PriorityClassName = cmp.Or(settings.PriorityClassName, defaults.PriorityClassName)
	settings.ServiceAccountName = cmp.Or(settings.ServiceAccountName, defaults.ServiceAccountName)
	settings.Labels = merged(defaults.Labels, settings.Labels)
	settings.Annotations = merged(defaults.Annotations, settings.Annotations)
	// A pod that chooses its nodes, or needs those with GPUs, could find none in the default pool.
	wantsGPU := p.GPUs != nil || asksForGPU(containerResources(settings.Resources, nil))
	if settings.NodeSelector == nil && settings.NodeAffinity == nil && !wantsGPU {
		settings.NodeSelector = defaults.NodeSelector
		settings.NodeAffinity = defaults.NodeAffinity
	}
	return &settings
}

// withDefaultResources drops both defaults for a resource that the user names, since a mix could request more than the limit.
func withDefaultResources(own *v1alpha1.Resources, defaults v1alpha1.Resources) *v1alpha1.Resources {
	result := defaults.DeepCopy()
	for name := range merged(own.Requests, own.Limits) {
		delete(result.Requests, name)
		delete(result.Limits, name)
	}
	return &v1alpha1.Resources{Requests: merged(result.Requests, own.Requests), Limits: merged(result.Limits, own.Limits)}
}

// merged is a new map in which later entries replace earlier ones.
func merged[K comparable, V any](layers ...map[K]V) map[K]V {
	all := map[K]V{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
