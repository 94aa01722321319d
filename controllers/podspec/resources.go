package podspec

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// defaultRequests leaves out what a LimitRange supplies, since ours could lie outside that range.
func defaultRequests(limitRanges []corev1.LimitRange) corev1.ResourceList {
	requests := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("500m"),
		corev1.ResourceMemory: resource.MustParse("256Mi"),
	}
	for _, limitRange := range limitRanges {
		for _, item := range limitRange.Spec.Limits {
			// The API server derives a default request from a container's default limit, maximum or minimum.
			for name := range item.DefaultRequest {
				delete(requests, name)
			}
		}
	}
	return requests
}

// containerResources spells out the requests that limits imply, since Kueue reads them from the Job.
func containerResources(wanted *v1alpha1.Resources, limitRanges []corev1.LimitRange) corev1.ResourceRequirements {
	wanted = cmp.Or(wanted, &v1alpha1.Resources{})
	resources := corev1.ResourceRequirements{Requests: defaultRequests(limitRanges), Limits: corev1.ResourceList{}}
	for name, amount := range wanted.Limits {
		resources.Limits[name] = amount.Quantity
		resources.Requests[name] = amount.Quantity
	}
	for name, amount := range wanted.Requests {
		resources.Requests[name] = amount.Quantity
	}
	return resources
}

// threads sets the solver's thread count to the CPU limit that the user chose, or else to the request, rounded up.
// The kubelet fills in the request, so one that a LimitRange or a webhook has set counts too.
func threads(resources corev1.ResourceRequirements) corev1.EnvVar {
	const name = "GOMAXPROCS"
	if limit := resources.Limits.Cpu().Value(); limit > 0 {
		return corev1.EnvVar{Name: name, Value: strconv.FormatInt(limit, 10)}
	}
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "requests.cpu"}}}
}
