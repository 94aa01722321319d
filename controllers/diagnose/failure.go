package diagnose

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// LastFailure explains the first failed pod of the list, preferring one that was not merely interrupted.
func LastFailure(pods []*corev1.Pod) Cause {
	var interruption Cause
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodFailed {
			continue
		}
		failure := Failure(pod)
		if failure.Reason != Interrupted {
			return failure
		}
		interruption = cmp.Or(interruption, failure)
	}
	return interruption
}

// Failure says why a pod, or its work container, failed.
func Failure(pod *corev1.Pod) Cause {
	if Disrupted(pod) {
		return disruption(pod)
	}
	if outOfDisk(pod.Status.Message) {
		return Because(DiskFull, "Pod %s filled its disk: %s", pod.Name, pod.Status.Message)
	}
	for _, container := range allContainers(pod) {
		exit := container.State.Terminated
		ours := container.Name == children.SolverContainer || container.Name == children.InstallContainer
		if !ours || exit == nil || exit.ExitCode == wire.ExitDone {
			continue
		}
		summary := podoutput.TerminationSummary(exit)
		switch {
		case exit.Reason == "OOMKilled":
			return Because(OutOfMemory, "Pod %s ran out of memory; raise spec.pod.resources.limits.memory", pod.Name)
		case exit.ExitCode == wire.ExitInterrupted:
			return Because(Interrupted, "Pod %s was told to stop", pod.Name)
		case summary != nil:
			return Because(summary.Reason, "Pod %s failed: %s", pod.Name, summary.Message)
		case exit.Reason == "StartError":
			return Because(PodFailed, "Pod %s could not start: %s", pod.Name, exit.Message)
		case pod.Status.Message == "":
			return Because(PodFailed, "Pod %s exited with code %d and no summary; see kubectl logs %[1]s -c %[3]s", pod.Name, exit.ExitCode, container.Name)
		}
	}
	return Because(PodFailed, "Pod %s failed: %s", pod.Name, cmp.Or(pod.Status.Message, pod.Status.Reason, "no cause was recorded"))
}

func disruption(pod *corev1.Pod) Cause {
	condition := podCondition(pod, corev1.DisruptionTarget)
	switch {
	case outOfDisk(condition.Message):
		return Because(DiskFull, "Pod %s was evicted from a node whose disk is full: %s", pod.Name, condition.Message)
	case strings.Contains(condition.Message, "low on resource: memory"):
		return Because(OutOfMemory, "Pod %s was evicted; raise spec.pod.resources.requests.memory: %s", pod.Name, condition.Message)
	}
	return Because(Interrupted, "Pod %s was disrupted: %s", pod.Name, cmp.Or(condition.Message, condition.Reason))
}

// outOfDisk recognises the kubelet's words, for which there is no code.
func outOfDisk(message string) bool {
	return strings.Contains(message, "ephemeral") || strings.Contains(message, "EmptyDir") || strings.Contains(message, "DiskPressure")
}
