package diagnose

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/controllers/children"
)

const (
	// abandonAfter is how long past its grace period a deleted pod is waited for. One that stays longer
	// is on a lost node. Should it come back, stored work is safe from two writers.
	abandonAfter = 2 * time.Minute
	// sandboxTimeout is how long a half-started pod may lack its sandbox.
	sandboxTimeout = 30 * time.Second
)

// JobCondition is nil unless the condition is true.
func JobCondition(job *batchv1.Job, conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if condition.Type == conditionType && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// JobEnded reports whether the Job is complete or has failed.
func JobEnded(job *batchv1.Job) bool {
	return JobCondition(job, batchv1.JobComplete) != nil || JobCondition(job, batchv1.JobFailed) != nil
}

// JobSuspended reports whether a queue, or something else, holds the Job back.
func JobSuspended(job *batchv1.Job) bool { return job.Spec.Suspend != nil && *job.Spec.Suspend }

func podCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func allContainers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// solverState finds the work container by name, since a mesh may have put its own first.
func solverState(pod *corev1.Pod) corev1.ContainerState {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == children.SolverContainer {
			return container.State
		}
	}
	return corev1.ContainerState{}
}

// SolverExit is nil until the work container has ended.
func SolverExit(pod *corev1.Pod) *corev1.ContainerStateTerminated { return solverState(pod).Terminated }

// PodEnded reports whether the pod has succeeded or failed.
func PodEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Working reports whether the work container runs, on a node that still reports.
func Working(pod *corev1.Pod) bool {
	return solverState(pod).Running != nil && !PodEnded(pod) && !nodeLost(pod)
}

// Ending reports whether the work container has exited and the pod's phase has yet to follow.
func Ending(pod *corev1.Pod) bool { return SolverExit(pod) != nil && !PodEnded(pod) }

// Lingers reports whether an injected container keeps the pod alive after the work has ended.
func Lingers(pod *corev1.Pod) bool {
	running := func(container corev1.ContainerStatus) bool { return container.State.Running != nil }
	return Ending(pod) && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.ContainerStatuses, running)
}

// Disrupted reports whether the pod was evicted or preempted, or its node shut down.
func Disrupted(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// nodeLost recognises the node controller's mark: it withdraws Ready, and leaves the rest as the kubelet last wrote it.
func nodeLost(pod *corev1.Pod) bool {
	ready := podCondition(pod, corev1.PodReady)
	return ready.Status == corev1.ConditionFalse && ready.Reason != "ReadinessGatesNotReady" &&
		podCondition(pod, corev1.ContainersReady).Status == corev1.ConditionTrue
}

// AbandonTime is when to stop waiting for a deleted pod to end. It is zero for any other pod.
func AbandonTime(pod *corev1.Pod) time.Time {
	if PodEnded(pod) || pod.DeletionTimestamp == nil {
		return time.Time{}
	}
	return pod.DeletionTimestamp.Add(abandonAfter)
}

// StrandedTime is when to give up a starting pod that lost its sandbox after a container was created, as in a reboot
// of its node. The kubelet neither starts nor fails such a pod, since it may not restart. It is zero for any other pod.
func StrandedTime(pod *corev1.Pod) time.Time {
	sandbox := podCondition(pod, corev1.PodReadyToStartContainers)
	created := func(container corev1.ContainerStatus) bool { return container.ContainerID != "" }
	starting := pod.Status.Phase == corev1.PodPending && pod.DeletionTimestamp == nil
	if !starting || sandbox.Status != corev1.ConditionFalse || !slices.ContainsFunc(allContainers(pod), created) {
		return time.Time{}
	}
	return sandbox.LastTransitionTime.Add(sandboxTimeout)
}
