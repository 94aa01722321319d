package lifecycle

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// replaceIdleJob gives up a Job that has work left and no pod at it, where a new Job would get on sooner.
// The new one runs only the shards that are not finished. It reports whether it gave the Job up.
func replaceIdleJob(r v1alpha1.Resource, current attemptJob) bool {
	if diagnose.JobSuspended(current.job) || slices.ContainsFunc(current.pods, occupied) {
		return false
	}
	finished := finishedShards(r, current.pods)
	allFinished := len(finished) > 0 && len(finished) == int(kinds.Of(r).Shards)
	// Sidecars keep finished shards alive, and with them the quota or the node that the others wait for.
	blocked := slices.ContainsFunc(current.pods, diagnose.Lingers)
	var why diagnose.Cause
	switch {
	case blocked && allFinished:
		endWithoutResult(r)
		return true
	case blocked:
		why = diagnose.Because(diagnose.Starting, "Starting the remaining shards, since sidecars keep the finished ones' pods alive")
	case !allFinished && drained(r, current):
		why = diagnose.Because(diagnose.Interrupted, "The run's pods were evicted or deleted; resuming from what they stored")
	default:
		return false
	}
	retry(r, current.job.Status.Failed, why)
	r.RunStatus().Attempt.FinishedShards = finished
	return true
}

// occupied reports whether the pod has a node, and is starting, working or stopping there.
func occupied(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && !diagnose.PodEnded(pod) && !diagnose.Lingers(pod)
}

// drained reports whether the run was at work until its pods were evicted or deleted. The Job controller counts those
// as failures when it backs off. A queued Job is left alone, since a new one would have to be admitted again,
// and so is a leader's, whose helpers would lose their tasks.
func drained(r v1alpha1.Resource, current attemptJob) bool {
	job := current.job
	if r.RunStatus().State != v1alpha1.StateRunning || job.Labels[children.LabelQueue] != "" || kinds.Of(r).Helpers > 0 {
		return false
	}
	if len(current.pods) == 0 {
		// A Job records a pod's end before it lets the pod go, unless the end was an interruption.
		uncounted := job.Status.UncountedTerminatedPods
		return job.Status.Succeeded == 0 && job.Status.Failed == 0 && (uncounted == nil || len(uncounted.Succeeded)+len(uncounted.Failed) == 0)
	}
	evicted := false
	for _, pod := range current.pods {
		switch {
		case pod.Status.Phase == corev1.PodSucceeded:
		case !diagnose.PodEnded(pod) || diagnose.Failure(pod).Reason != diagnose.Interrupted:
			return false
		case diagnose.Disrupted(pod) || pod.DeletionTimestamp != nil:
			evicted = true
		}
	}
	return evicted
}

// finishedShards lists the shards that have done their part, in this Job or in an earlier one.
func finishedShards(r v1alpha1.Resource, pods []*corev1.Pod) []int32 {
	open := kinds.OpenShards(r)
	finished := slices.Clone(r.RunStatus().Attempt.FinishedShards)
	for _, pod := range pods {
		index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
		if err == nil && index >= 0 && index < len(open) && exitedCleanly(pod) {
			finished = append(finished, open[index])
		}
	}
	slices.Sort(finished)
	return slices.Compact(finished)
}
