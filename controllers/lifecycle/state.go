package lifecycle

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// Conditions beside the three that kstatus reads.
const (
	ConditionPolicyPinned    = "PolicyPinned"
	ConditionAsFastAsTrained = "AsFastAsTrained"
	ConditionScheduled       = "Scheduled"
)

// SetState records the state and its cause, whose message may quote anyone.
func SetState(r v1alpha1.Resource, state v1alpha1.State, why diagnose.Cause) {
	v1alpha1.SetState(r, state, why.Reason, podoutput.SafeMessage(why.Message))
}

// keepState says that the present state also answers the present generation.
func keepState(r v1alpha1.Resource) { SetState(r, r.RunStatus().State, diagnose.CauseOf(r)) }

func setCondition(r v1alpha1.Resource, conditionType string, status metav1.ConditionStatus, why diagnose.Cause) {
	meta.SetStatusCondition(&r.RunStatus().Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: why.Reason, Message: podoutput.SafeMessage(why.Message),
	})
}

func starting(r v1alpha1.Resource) diagnose.Cause {
	if job := r.RunStatus().Attempt.Job; job != "" {
		return diagnose.Because(diagnose.Starting, "Starting Job %s", job)
	}
	return diagnose.Because(diagnose.Starting, "Starting")
}

// ClearReport removes the figures that pods have supplied.
func ClearReport(r v1alpha1.Resource) { reflect.ValueOf(r.Report()).Elem().SetZero() }
