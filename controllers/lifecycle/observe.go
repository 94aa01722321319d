package lifecycle

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// observe looks at a Job that has not ended. It replaces one that would wait in vain, and otherwise describes it.
func observe(r v1alpha1.Resource, current attemptJob, seen *Observed) Step {
	if replaceLostPod(r, current, seen) || replaceIdleJob(r, current) {
		return Step{}
	}
	stall := diagnose.Stall(current.job, current.pods, seen.Warnings)
	if awaitGPUs(r, current, stall, seen) {
		return Step{}
	}
	stall = explainGPUWait(r, stall, seen)
	failure := diagnose.LastFailure(current.pods)
	if pod := firstPod(current.pods, diagnose.Working); pod != nil {
		SetState(r, v1alpha1.StateRunning, running(r, pod, cmp.Or(stall, failure)))
		return Step{ReadProgress, pod}
	}
	switch {
	case defaultsCouldMend(stall) && current.job.Annotations[children.AnnotationDefaults] != seen.DefaultsHash:
		nextAttempt(r, diagnose.Because(diagnose.SettingsChanged, "Starting again, as the solver image or the defaults for pods have changed"))
	case stall.Reason == diagnose.Unschedulable && seen.PolicyDeleted:
		DropPolicy(r)
		nextAttempt(r, diagnose.Because(diagnose.SettingsChanged, "Starting again without the policy, whose claim was deleted"))
	case stall.Reason == diagnose.ImagePullFailed && diagnose.CauseOf(r).Reason == stall.Reason:
		keepState(r) // the kubelet alternates between the error and a notice of its back-off
	case stall.Reason != "":
		SetState(r, v1alpha1.StatePending, stall)
	case r.RunStatus().State == v1alpha1.StateRunning && slices.ContainsFunc(current.pods, diagnose.Ending):
		keepState(r)
	case failure.Reason != "":
		SetState(r, v1alpha1.StatePending, diagnose.Because(failure.Reason, "Trying again. %s", failure.Message))
	default:
		SetState(r, v1alpha1.StatePending, starting(r))
	}
	return Step{}
}

func defaultsCouldMend(stall diagnose.Cause) bool {
	return stall.Reason == diagnose.ImagePullFailed || stall.Reason == diagnose.PodRejected || stall.Reason == diagnose.Unschedulable
}

func running(r v1alpha1.Resource, pod *corev1.Pod, trouble diagnose.Cause) diagnose.Cause {
	message := "Running in pod " + pod.Name + " on node " + pod.Spec.NodeName
	if kinds.Of(r).Shards > 1 {
		message = "Running as Job " + r.RunStatus().Attempt.Job
	}
	if trouble.Message != "" {
		message += ". " + trouble.Message
	}
	return diagnose.Cause{Reason: diagnose.Running, Message: message}
}

// replaceLostPod gives up a Job that waits for a pod which will never end, and reports whether it did.
func replaceLostPod(r v1alpha1.Resource, current attemptJob, seen *Observed) bool {
	for _, pod := range current.pods {
		node := pod.Spec.NodeName
		switch {
		case reached(diagnose.AbandonTime(pod), seen.Now):
			nextAttempt(r, diagnose.Because(diagnose.NodeLost, "Node %s has not confirmed that pod %s stopped; resuming elsewhere", node, pod.Name))
			return true
		case reached(diagnose.StrandedTime(pod), seen.Now):
			retry(r, 1, diagnose.Because(diagnose.NodeLost, "Node %s lost the sandbox of pod %s before it had started", node, pod.Name))
			return true
		}
	}
	return false
}
