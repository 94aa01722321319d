package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GPURequest asks for NVIDIA GPUs for each of a run's pods.
// +kubebuilder:validation:XValidation:rule="!(has(self.minMemory) && has(self.migProfile))",message="set minMemory or migProfile, not both: a profile fixes the memory"
// +kubebuilder:validation:XValidation:rule="!has(self.fallbackAfter) || (has(self.need) && self.need == 'preferred')",message="fallbackAfter applies only with need: preferred"
type GPURequest struct {
	// Count is the number of cards or MIG slices. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	// +optional
	Count int32 `json:"count,omitempty"`
	// MinMemory is the least memory of each card, such as 20Gi.
	// +kubebuilder:validation:Pattern=`^[0-9]{1,6}(\.[0-9]{1,3})?[MG]i?$`
	// +optional
	MinMemory string `json:"minMemory,omitempty"`
	// MinComputeCapability is quoted text such as "8.0".
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]?\.[0-9]$`
	// +optional
	MinComputeCapability string `json:"minComputeCapability,omitempty"`
	// MIGProfile asks for slices, such as 1g.10gb, in place of whole cards.
	// +kubebuilder:validation:Pattern=`^([1-9]c\.)?[1-9]g\.[0-9]{1,3}gb(\.me)?$`
	// +optional
	MIGProfile string `json:"migProfile,omitempty"`
	// TimeSliced accepts a time-sliced card despite MinMemory, although other pods can then take its memory.
	// +optional
	TimeSliced bool `json:"timeSliced,omitempty"`
	// Need is required by default. A run that only prefers a GPU falls back to the CPU.
	// +kubebuilder:validation:Enum=required;preferred
	// +optional
	Need string `json:"need,omitempty"`
	// FallbackAfter is how long a preferred GPU is waited for. The default is 10m.
	// +optional
	FallbackAfter Duration `json:"fallbackAfter,omitempty"`
}

// Preferred reports whether the run can do without.
func (r *GPURequest) Preferred() bool { return r.Need == "preferred" }

// GPUStatus says what came of a request for GPUs.
type GPUStatus struct {
	// Reason says how nodes were chosen, or why the run has no GPU.
	Reason string `json:"reason"`
	// Nodes are those that the latest Job's pods were given, up to 64.
	// +optional
	Nodes []string `json:"nodes,omitempty"`
	// Cards are those that they received, up to 64, as the GPU agent reports them.
	// +optional
	Cards []ReceivedGPU `json:"cards,omitempty"`
}

// ReceivedGPU is a card or MIG slice that a pod was given.
type ReceivedGPU struct {
	Node string `json:"node"`
	UUID string `json:"uuid"`
	// +optional
	Model string `json:"model,omitempty"`
}

// GPUAttempt is the manager's record of a run's wait for GPUs.
type GPUAttempt struct {
	// NodesHash covers the nodes that the Job may use.
	// +optional
	NodesHash string `json:"nodesHash,omitempty"`
	// +optional
	WaitingSince *metav1.Time `json:"waitingSince,omitempty"`
	// GivenUpFor is the pod hash with which the run fell back to the CPU.
	// +optional
	GivenUpFor string `json:"givenUpFor,omitempty"`
}
