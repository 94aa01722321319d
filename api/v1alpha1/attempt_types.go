package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Attempt is the manager's record of its work on a run. Each attempt has one Job.
type Attempt struct {
	// Number only ever rises, so that no two of a resource's Jobs share a name.
	// +optional
	Number int32 `json:"number,omitempty"`
	// Job is set once the Job has been created.
	// +optional
	Job string `json:"job,omitempty"`
	// JobUID tells that Job from another of the same name.
	// +optional
	JobUID types.UID `json:"jobUID,omitempty"`
	// Failures counts the failed pods of the run's earlier Jobs.
	// +optional
	Failures int32 `json:"failures,omitempty"`
	// LostResults counts the run's Jobs that finished without their result reaching the manager.
	// +optional
	LostResults int32 `json:"lostResults,omitempty"`
	// ActiveSince is when the run began or last resumed. It is unset while the run is suspended.
	// +optional
	ActiveSince *metav1.Time `json:"activeSince,omitempty"`
	// EarlierSeconds is how long the run had been active before that.
	// +optional
	EarlierSeconds int64 `json:"earlierSeconds,omitempty"`
	// SpecHash is the run hash without the contents of ConfigMaps.
	// +optional
	SpecHash string `json:"specHash,omitempty"`
	// PodHash covers the settings that shape the pod. A change restarts a run that has not succeeded.
	// +optional
	PodHash string `json:"podHash,omitempty"`
	// LimitsHash covers retries and deadline. A change restarts a run that has failed.
	// +optional
	LimitsHash string `json:"limitsHash,omitempty"`
	// +optional
	GPU GPUAttempt `json:"gpu,omitzero"`
}
