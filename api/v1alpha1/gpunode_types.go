package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// GPUHeartbeat is how often the agent writes readings that have not changed.
	GPUHeartbeat = 2 * time.Minute
	// GPUReadingsExpire is the age past which readings are ignored. It allows for one missed heartbeat.
	GPUReadingsExpire = 5 * time.Minute
)

// Labels that NVIDIA's feature discovery puts on a node.
const (
	GPULabelMemory      = "nvidia.com/gpu.memory"
	GPULabelSharing     = "nvidia.com/gpu.sharing-strategy"
	GPULabelMIGStrategy = "nvidia.com/mig.strategy"
)

// GPUNode holds the GPU agent's readings of the node with the same name.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name=Cards,type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name=Problem,type=string,JSONPath=`.status.problem`
// +kubebuilder:printcolumn:name=Read,type=date,JSONPath=`.status.readAt`
type GPUNode struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status GPUReadings `json:"status"`
}

// GPUNodeList is a list of GPUNodes.
// +kubebuilder:object:root=true
type GPUNodeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GPUNode `json:"items"`
}

// GPUReadings describe one node. A reading that is absent is unknown.
type GPUReadings struct {
	ReadAt metav1.Time `json:"readAt"`
	// Summary is the cards in a line.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Summary string `json:"summary,omitempty"`
	// Problem says why there are no readings, or which cards are faulty.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	Problem string `json:"problem,omitempty"`
	// Labelled says that the node has NVIDIA's feature-discovery labels.
	// +optional
	Labelled bool `json:"labelled,omitempty"`
	// MIGStrategy and Sharing repeat the node's labels nvidia.com/mig.strategy and nvidia.com/gpu.sharing-strategy.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	MIGStrategy string `json:"migStrategy,omitempty"`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Sharing string `json:"sharing,omitempty"`
	// PodsKnown says that the kubelet told which pods hold which cards.
	// +optional
	PodsKnown bool `json:"podsKnown,omitempty"`
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Cards []GPUCard `json:"cards,omitempty"`
}

// GPUHealth is absent for a card that supports none of the checks.
// +kubebuilder:validation:Enum=Healthy;Unhealthy;Lost
type GPUHealth string

// The states of a card.
const (
	GPUHealthy   GPUHealth = "Healthy"
	GPUUnhealthy GPUHealth = "Unhealthy"
	GPULost      GPUHealth = "Lost"
)

// Faulty reports whether something is known to be wrong.
func (h GPUHealth) Faulty() bool { return h == GPUUnhealthy || h == GPULost }

// GPUDevice is what a pod can be given: a card or a MIG slice.
type GPUDevice struct {
	// +optional
	UUID string `json:"uuid,omitempty"`
	// +optional
	Model string `json:"model,omitempty"`
	// +optional
	MemoryMiB *int64 `json:"memoryMiB,omitempty"`
	// +optional
	FreeMiB *int64 `json:"freeMiB,omitempty"`
	// Utilization is a percentage.
	// +optional
	Utilization *int32 `json:"utilization,omitempty"`
	// Pods hold the device. Each is written namespace/name.
	// +optional
	Pods []string `json:"pods,omitempty"`
}

// Busy reports whether the device is known to be a fifth at work, or to have a tenth of its memory in use.
func (d *GPUDevice) Busy() bool {
	return d.Utilization != nil && *d.Utilization >= 20 ||
		d.MemoryMiB != nil && d.FreeMiB != nil && *d.FreeMiB*10 < *d.MemoryMiB*9
}

// GPUCard is one physical card.
type GPUCard struct {
	GPUDevice `json:",inline"`
	// +optional
	ComputeCapability string `json:"computeCapability,omitempty"`
	// +optional
	Health GPUHealth `json:"health,omitempty"`
	// +optional
	Fault string `json:"fault,omitempty"`
	// MIG says that the card is divided, and is offered only as its slices.
	// +optional
	MIG bool `json:"mig,omitempty"`
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Slices []GPUSlice `json:"slices,omitempty"`
}

// GPUSlice is one MIG device.
type GPUSlice struct {
	GPUDevice `json:",inline"`
	// +optional
	Profile string `json:"profile,omitempty"`
}

// Devices points to every card and slice.
func (r *GPUReadings) Devices() []*GPUDevice {
	var devices []*GPUDevice
	for i := range r.Cards {
		card := &r.Cards[i]
		devices = append(devices, &card.GPUDevice)
		for j := range card.Slices {
			devices = append(devices, &card.Slices[j].GPUDevice)
		}
	}
	return devices
}
