package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// ObjectName names an object in the resource's own namespace.
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
// +kubebuilder:validation:MaxLength=253
type ObjectName string

// PodSettings are the parts of a work pod that a user may set. None of them can give the pod a
// privilege, a host path or an API token. They are not part of a run's hash.
type PodSettings struct {
	// Resources default to those of the namespace's LimitRange, or else to a request of half a core and 256Mi.
	// Thread counts and memory limits follow them.
	// +optional
	Resources *Resources `json:"resources,omitempty"`
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// +optional
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('system-')",message="system priorities are not for work pods"
	// +optional
	PriorityClassName ObjectName `json:"priorityClassName,omitempty"`
	// +optional
	RuntimeClassName ObjectName `json:"runtimeClassName,omitempty"`
	// ServiceAccountName is for a cloud's workload identity. No API token is mounted.
	// +optional
	ServiceAccountName ObjectName `json:"serviceAccountName,omitempty"`
	// +kubebuilder:validation:MaxItems=16
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	// RunAsUser is the pod's user and group. The default is 65532.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RunAsUser int64 `json:"runAsUser,omitempty"`
	// SupplementalGroups let the pod write to a claim that belongs to one of them.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=2147483647
	// +optional
	SupplementalGroups []int64 `json:"supplementalGroups,omitempty"`
	// FSGroup has the kubelet give every file on the pod's writable claims to that group, and let the group write to it.
	// By default that is done only to a claim that is empty.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	FSGroup *int64 `json:"fsGroup,omitempty"`
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=name
	// +optional
	Env []EnvVar `json:"env,omitempty"`
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=mountPath
	// +optional
	Volumes []Volume `json:"volumes,omitempty"`
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('espalier.dev/') && !key.startsWith('batch.kubernetes.io/'))",message="espalier.dev/ and batch.kubernetes.io/ labels are reserved"
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('espalier.dev/') && !key.startsWith('container.apparmor.') && !key.startsWith('container.seccomp.') && !key.startsWith('seccomp.') && !key.startsWith('cdi.k8s.io/'))",message="espalier.dev/, AppArmor, seccomp and device annotations are reserved"
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// User is the user that the pod runs as.
func (s *PodSettings) User() int64 {
	const nonRoot = 65532
	return cmp.Or(s.RunAsUser, nonRoot)
}

// Resources are those of the work container. A limit with no request is also the request.
type Resources struct {
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Requests map[corev1.ResourceName]Quantity `json:"requests,omitempty"`
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Limits map[corev1.ResourceName]Quantity `json:"limits,omitempty"`
}

// EnvVar is an environment variable.
// +kubebuilder:validation:XValidation:rule="!(has(self.value) && has(self.valueFrom))",message="set value or valueFrom, not both"
type EnvVar struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('ESPALIER_') && !(self in ['NVIDIA_VISIBLE_DEVICES', 'JOB_COMPLETION_INDEX'])",message="the manager sets this variable"
	Name string `json:"name"`
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Value string `json:"value,omitempty"`
	// +optional
	ValueFrom *EnvSource `json:"valueFrom,omitempty"`
}

// EnvSource is where a variable's value is kept.
// +kubebuilder:validation:XValidation:rule="has(self.secretKeyRef) != has(self.configMapKeyRef)",message="set exactly one of secretKeyRef and configMapKeyRef"
type EnvSource struct {
	// +optional
	SecretKeyRef *corev1.SecretKeySelector `json:"secretKeyRef,omitempty"`
	// +optional
	ConfigMapKeyRef *corev1.ConfigMapKeySelector `json:"configMapKeyRef,omitempty"`
}

// Volume is a volume and the place where it is mounted.
// +kubebuilder:validation:XValidation:rule="[has(self.claim), has(self.configMap), has(self.secret), has(self.emptyDir)].exists_one(x, x)",message="set exactly one of claim, configMap, secret and emptyDir"
type Volume struct {
	// MountPath may be /tmp, which replaces the pod's scratch space.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(/\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)+$`
	// +kubebuilder:validation:XValidation:rule="self != '/espalier' && !self.startsWith('/espalier/')",message="/espalier is reserved"
	MountPath string `json:"mountPath"`
	// +optional
	ReadOnly bool `json:"readOnly,omitempty"`
	// Claim names a PersistentVolumeClaim.
	// +optional
	Claim ObjectName `json:"claim,omitempty"`
	// ConfigMap names a ConfigMap. Unlike a source, it is not watched.
	// +optional
	ConfigMap ObjectName `json:"configMap,omitempty"`
	// +optional
	Secret ObjectName `json:"secret,omitempty"`
	// +optional
	EmptyDir *EmptyDir `json:"emptyDir,omitempty"`
}

// EmptyDir is scratch space that lasts as long as the pod.
type EmptyDir struct {
	// +kubebuilder:validation:Enum=Memory
	// +optional
	Medium corev1.StorageMedium `json:"medium,omitempty"`
	// +optional
	SizeLimit *Quantity `json:"sizeLimit,omitempty"`
}
