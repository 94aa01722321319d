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
	// FinishedShards did their part in earlier Jobs, so this one leaves them out.
	// +optional
	FinishedShards []int32 `json:"finishedShards,omitempty"`
	// EmptyClaims are claims that a pod found empty and could not write to. This attempt only gives them to the pod's group.
	// +optional
	EmptyClaims []string `json:"emptyClaims,omitempty"`
	// ClaimsOwned says that an earlier attempt has done so.
	// +optional
	ClaimsOwned bool `json:"claimsOwned,omitempty"`
	// Due is the scheduled time that the run serves, if its schedule started it.
	// +optional
	Due *metav1.Time `json:"due,omitempty"`
	// ExitCode is that of the pod which ended the run.
	// +optional
	ExitCode int32 `json:"exitCode,omitempty"`
	// Unchanged says that the run found nothing new, and reported a stored result.
	// +optional
	Unchanged bool `json:"unchanged,omitempty"`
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
	// EnvHash covers the environment of an evaluator's command. A change restarts even a run that has succeeded.
	// +optional
	EnvHash string `json:"envHash,omitempty"`
	// LimitsHash covers retries and deadline. A change restarts a run that has failed.
	// +optional
	LimitsHash string `json:"limitsHash,omitempty"`
	// +optional
	GPU GPUAttempt `json:"gpu,omitzero"`
}
