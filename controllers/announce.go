package controllers

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// announce records what a stored status changed, as events and metrics.
func announce(recorder events.EventRecorder, before, r v1alpha1.Resource, now time.Time) {
	old, status := before.RunStatus(), r.RunStatus()
	if status.State.Finished() && (old.State != status.State || old.Attempt.Number != status.Attempt.Number) {
		runsFinished.WithLabelValues(r.KindName(), r.GetNamespace(), string(status.State)).Inc()
		runDuration.WithLabelValues(r.KindName(), r.GetNamespace()).Observe(now.Sub(status.StartTime.Time).Seconds())
	}
	for _, condition := range status.Conditions {
		previous := meta.FindStatusCondition(old.Conditions, condition.Type)
		changed := previous == nil || previous.Reason != condition.Reason
		cause := diagnose.Cause{Reason: condition.Reason, Message: condition.Message}
		switch condition.Type {
		case v1alpha1.ConditionReady:
			if (changed || old.State != status.State) && condition.Reason != diagnose.Starting {
				recordEvent(recorder, r, status.State == v1alpha1.StateFailed || diagnose.Stalled(r), cause)
			}
		case lifecycle.ConditionPolicyPinned, lifecycle.ConditionScheduled, lifecycle.ConditionAsFastAsTrained:
			if changed {
				recordEvent(recorder, r, condition.Status == metav1.ConditionFalse, cause)
			}
		}
	}
}

func recordEvent(recorder events.EventRecorder, r v1alpha1.Resource, warning bool, cause diagnose.Cause) {
	const maxNoteBytes = 1024
	eventType := corev1.EventTypeNormal
	if warning {
		eventType = corev1.EventTypeWarning
	}
	recorder.Eventf(r, nil, eventType, cause.Reason, "Reconcile", "%s", wire.Clip(podoutput.SafeMessage(cause.Message), maxNoteBytes))
}
