package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-ops/espalier/controllers/children"
)

// generatedPodName differs in each try to create a pod, and would make one fault look like many.
var generatedPodName = regexp.MustCompile(`^(\(combined from similar events\): )?(Error creating: )?(pods "[^"]*" is forbidden: )?`)

// Stall says what holds up a Job, given its pods, newest first, and the warning events about them.
// It returns the zero cause if nothing is known to.
func Stall(job *batchv1.Job, pods []*corev1.Pod, warnings []corev1.Event) Cause {
	if JobSuspended(job) {
		if queue := job.Labels[children.LabelQueue]; queue != "" {
			return Because(Queued, "Job %s waits for admission in queue %q", job.Name, queue)
		}
		return Because(Queued, "Job %s has been suspended by something else", job.Name)
	}
	for _, pod := range pods {
		if stall := podStall(pod, warnings); stall.Reason != "" {
			return stall
		}
	}
	// A Job's status does not say that its pods are being refused; only its events do.
	refusal := latestWarning(warnings, job.UID, "FailedCreate")
	if refusal == nil || len(pods) > 0 && !eventTime(refusal).After(pods[0].CreationTimestamp.Time) {
		return Cause{}
	}
	return Because(PodRejected, "A pod was not created: %s", generatedPodName.ReplaceAllString(refusal.Message, ""))
}

func podStall(pod *corev1.Pod, warnings []corev1.Event) Cause {
	scheduled := podCondition(pod, corev1.PodScheduled)
	switch {
	case PodEnded(pod):
		return Cause{}
	case nodeLost(pod):
		return Because(NodeLost, "Node %s, which runs pod %s, has stopped reporting", pod.Spec.NodeName, pod.Name)
	case scheduled.Reason == corev1.PodReasonSchedulingGated:
		return Because(Queued, "Pod %s waits at a scheduling gate", pod.Name)
	case scheduled.Status == corev1.ConditionFalse:
		return Because(Unschedulable, "Pod %s has no node: %s", pod.Name, scheduled.Message)
	}
	started := false
	for _, container := range allContainers(pod) {
		if stall := containerStall(pod, container); stall.Reason != "" {
			return stall
		}
		started = started || container.State.Running != nil || container.State.Terminated != nil
	}
	warning := latestWarning(warnings, pod.UID, "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox")
	switch {
	case started || warning == nil:
		return Cause{}
	case warning.Reason == "FailedCreatePodSandBox":
		return Because(ContainerBlocked, "Pod %s cannot start: %s", pod.Name, warning.Message)
	}
	return Because(MountFailed, "Pod %s cannot mount a volume: %s", pod.Name, warning.Message)
}

func containerStall(pod *corev1.Pod, container corev1.ContainerStatus) Cause {
	waiting := container.State.Waiting
	if waiting == nil {
		return Cause{}
	}
	detail := cmp.Or(waiting.Message, waiting.Reason)
	switch waiting.Reason {
	case "", "ContainerCreating", "PodInitializing":
		return Cause{}
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable":
		return Because(ImagePullFailed, "Pod %s cannot get the image %s: %s", pod.Name, container.Image, detail)
	}
	return Because(ContainerBlocked, "Pod %s cannot start its container %s: %s", pod.Name, container.Name, detail)
}

// latestWarning is nil if the object has no warning with one of the reasons.
func latestWarning(warnings []corev1.Event, about types.UID, reasons ...string) *corev1.Event {
	var matches []*corev1.Event
	for i := range warnings {
		if warning := &warnings[i]; warning.InvolvedObject.UID == about && slices.Contains(reasons, warning.Reason) {
			matches = append(matches, warning)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return slices.MaxFunc(matches, func(a, b *corev1.Event) int {
		return cmp.Or(eventTime(a).Compare(eventTime(b)), cmp.Compare(a.Name, b.Name))
	})
}

func eventTime(event *corev1.Event) time.Time {
	if event.LastTimestamp.IsZero() {
		return event.CreationTimestamp.Time
	}
	return event.LastTimestamp.Time
}
