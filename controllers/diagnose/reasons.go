// Package diagnose says why a run is where it is, from its Job, its pods and their events.
// It calls no server and changes nothing.
package diagnose

import (
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Reasons of a run that is on its way. A pod's summary brings reasons of its own.
const (
	Starting         = "Starting"
	Running          = "Running"
	Stopping         = "Stopping"
	Suspended        = "Suspended"
	Queued           = "Queued"
	Scheduled        = "Scheduled"
	WaitingForPolicy = "WaitingForPolicy"
	WaitingForInput  = "WaitingForInput"
	SettingsChanged  = "SettingsChanged"
	GPUFallback      = "GPUFallback"
	Interrupted      = "Interrupted"
)

// Reasons of a run that is held up.
const (
	ConfigMapMissing = "ConfigMapMissing"
	Rejected         = "Rejected"
	PodRejected      = "PodRejected"
	Unschedulable    = "Unschedulable"
	ImagePullFailed  = "ImagePullFailed"
	ContainerBlocked = "ContainerBlocked"
	MountFailed      = "MountFailed"
	NodeLost         = "NodeLost"
	OutOfMemory      = "OutOfMemory"
	DiskFull         = "DiskFull"
	PodFailed        = "PodFailed"
	JobDeleted       = "JobDeleted"
	LogUnreadable    = "LogUnreadable"
	BatchFailed      = "BatchFailed"
	ResultLost       = "ResultLost"
)

// Reasons of a run that has failed until its spec changes.
const (
	OutputRequired   = "OutputRequired"
	InvalidSettings  = "InvalidSettings"
	InvalidSchedule  = "InvalidSchedule"
	PolicyNotFound   = "PolicyNotFound"
	DeadlineExceeded = "DeadlineExceeded"
)

// Cause is a reason with its message. The zero value means that there is none.
type Cause struct{ Reason, Message string }

// Because formats a cause.
func Because(reason, format string, args ...any) Cause {
	return Cause{reason, fmt.Sprintf(format, args...)}
}

// CauseOf says why the resource is in its present state.
func CauseOf(r v1alpha1.Resource) Cause {
	if ready := meta.FindStatusCondition(r.RunStatus().Conditions, v1alpha1.ConditionReady); ready != nil {
		return Cause{ready.Reason, ready.Message}
	}
	return Cause{}
}

// Stalled reports whether the run is pending on something that a person may have to fix.
func Stalled(r v1alpha1.Resource) bool {
	switch CauseOf(r).Reason {
	case Starting, Stopping, Scheduled, WaitingForPolicy, WaitingForInput, SettingsChanged, GPUFallback, Interrupted:
		return false
	}
	return r.RunStatus().State == v1alpha1.StatePending && !Backlogged(r)
}

// StatusError is an error that belongs in the resource's status rather than in the manager's log.
type StatusError struct {
	State v1alpha1.State
	Cause
}

func (e *StatusError) Error() string { return e.Message }

// Fail returns an error that fails the run.
func Fail(reason, format string, args ...any) error {
	return &StatusError{v1alpha1.StateFailed, Because(reason, format, args...)}
}

// Hold returns an error that leaves the run pending, to be tried again.
func Hold(reason, format string, args ...any) error {
	return &StatusError{v1alpha1.StatePending, Because(reason, format, args...)}
}

// admissionDenial matches the API server's words for a policy's or a webhook's refusal. Their authors choose
// the status code, and a policy's default is that of an invalid object.
var admissionDenial = regexp.MustCompile(`(ValidatingAdmissionPolicy|admission webhook) .* denied (the )?request`)

// CreateError explains why the API server did not create something. A quota or an admission rule may
// relent; an invalid object stays invalid until the spec changes. An object that exists is no error.
func CreateError(what string, err error) error {
	switch {
	case err == nil || apierrors.IsAlreadyExists(err):
		return nil
	case admissionDenial.MatchString(err.Error()) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err):
		return Hold(Rejected, "The %s was not created: %v", what, err)
	case apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err):
		return Fail(InvalidSettings, "The %s is not valid: %v", what, err)
	}
	return fmt.Errorf("create the %s: %w", what, err)
}
