package lifecycle

import (
	"cmp"
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// maxLostResults ends a run whose results keep vanishing, say because something deletes pods at once.
const maxLostResults = 3

// attemptOutcome settles the attempt if it has ended. It reads the work container and does not wait
// for the Job, which is sooner, and right when a sidecar never exits.
func attemptOutcome(r v1alpha1.Resource, current attemptJob) (step Step, ended bool) {
	job, attempt := current.job, &r.RunStatus().Attempt
	complete := job != nil && diagnose.JobCondition(job, batchv1.JobComplete) != nil
	if len(attempt.EmptyClaims) > 0 && (complete || firstPod(current.pods, exitedCleanly) != nil) {
		attempt.EmptyClaims = nil
		attempt.ClaimsOwned = true
		nextAttempt(r, diagnose.Because(diagnose.Starting, "Starting"))
		return Step{}, true
	}
	if pod := decisivePod(r, current.pods); pod != nil {
		return Step{ReadResult, pod}, true
	}
	if job == nil {
		return Step{}, false
	}
	switch uncounted := firstPod(current.pods, failedUncounted); {
	case complete:
		endWithoutResult(r)
	case diagnose.JobEnded(job):
		endFailedJob(r, current)
	case uncounted != nil:
		failure, failures := diagnose.Failure(uncounted), job.Status.Failed
		if failure.Reason != diagnose.Interrupted {
			failures++
		}
		retry(r, failures, failure)
	default:
		return Step{}, false
	}
	return Step{}, true
}

func exitedCleanly(pod *corev1.Pod) bool {
	exit := diagnose.SolverExit(pod)
	return exit != nil && exit.ExitCode == wire.ExitDone
}

// decisivePod finds a pod whose exit settles the whole run.
func decisivePod(r v1alpha1.Resource, pods []*corev1.Pod) *corev1.Pod {
	sharded := kinds.Of(r).Shards > 1
	return firstPod(pods, func(pod *corev1.Pod) bool {
		exit := diagnose.SolverExit(pod)
		switch {
		case exit == nil:
			return false
		case exit.ExitCode == wire.ExitDone && sharded:
			// Only a shard that has merged the work of all lists artifacts.
			summary := podoutput.TerminationSummary(exit)
			return summary != nil && summary.Artifacts != nil
		case exit.ExitCode == wire.ExitBadInput || exit.ExitCode == wire.ExitNoSolution:
			return !diagnose.Disrupted(pod)
		}
		return exit.ExitCode == wire.ExitDone
	})
}

// failedUncounted recognises the failures that the Job controller would not count. One is a pod that a sidecar keeps
// from ending. The other is a pod evicted for filling a disk or its node's memory, which passes for an interruption
// and would be replaced for ever.
func failedUncounted(pod *corev1.Pod) bool {
	exit := diagnose.SolverExit(pod)
	if exit == nil || exit.ExitCode == wire.ExitDone {
		return false
	}
	ignored := exit.ExitCode == wire.ExitInterrupted || diagnose.Disrupted(pod)
	reason := diagnose.Failure(pod).Reason
	return diagnose.Lingers(pod) || ignored && (reason == diagnose.DiskFull || reason == diagnose.OutOfMemory)
}

func endFailedJob(r v1alpha1.Resource, current attemptJob) {
	failed := diagnose.JobCondition(current.job, batchv1.JobFailed)
	why := cmp.Or(diagnose.LastFailure(current.pods), diagnose.Cause{Reason: diagnose.PodFailed, Message: cmp.Or(failed.Message, failed.Reason)})
	if failed.Reason == batchv1.JobReasonBackoffLimitExceeded {
		retry(r, max(current.job.Status.Failed, 1), why) // spec.retries may have been raised since the Job was made
		return
	}
	SetState(r, v1alpha1.StateFailed, why)
}

// endWithoutResult settles an attempt whose pods have all done their part, when none of them shows a result.
func endWithoutResult(r v1alpha1.Resource) {
	if kinds.Of(r).Resultless {
		SetState(r, v1alpha1.StateSucceeded, diagnose.Because(wire.ReasonShardDone, "Every pod has stored its part"))
		return
	}
	resultLost(r, "the Job finished, but the pod that had the result was gone before it could be read")
}

// resultLost starts another Job. Its pod finds a stored result and only reports it; with no store,
// the result is gone and has to be made again.
func resultLost(r v1alpha1.Resource, how string) {
	attempt := &r.RunStatus().Attempt
	attempt.LostResults++
	if attempt.LostResults > maxLostResults {
		SetState(r, v1alpha1.StateFailed, diagnose.Because(diagnose.ResultLost, "The result was lost too often: %s", how))
		return
	}
	nextAttempt(r, diagnose.Because(diagnose.ResultLost, "Recovering the result: %s", how))
}

// Conclude ends the attempt with what its decisive pod left. Files that came through the log are in a ConfigMap by now.
func Conclude(r v1alpha1.Resource, pod *corev1.Pod, result podoutput.Result) {
	summary, attempt := result.Summary, &r.RunStatus().Attempt
	switch {
	case summary == nil && exitedCleanly(pod):
		resultLost(r, fmt.Sprintf("pod %s exited without a whole summary", pod.Name))
	case summary == nil: // Go's runtime ends a crash with the code that otherwise means bad input
		retry(r, 1, diagnose.Failure(pod))
	case result.FilesError != nil && exitedCleanly(pod):
		resultLost(r, result.FilesError.Error())
	case len(summary.EmptyClaims) > 0 && !attempt.ClaimsOwned:
		nextAttempt(r, diagnose.Because(diagnose.Starting, "Making the empty claim %s writable", strings.Join(summary.EmptyClaims, ", ")))
		attempt.EmptyClaims = summary.EmptyClaims
	case summary.Reason == wire.ReasonInputMissing && kinds.Of(r).Schedule != "":
		unpinPolicy(r) // the wait may outlast it
		nextAttempt(r, diagnose.Because(diagnose.WaitingForInput, "Waiting for the input: %s", summary.Message))
	default:
		attempt.ExitCode = int32(summary.ExitCode)
		attempt.Unchanged = summary.Unchanged
		applySummary(r, *summary)
	}
}

func applySummary(r v1alpha1.Resource, summary wire.Summary) {
	report := summary.Report
	summary.Report = nil
	_ = summary.Apply(r) // only a report can fail to apply
	keepState(r)
	if summary.Abridged || report != nil && !podoutput.ApplyReport(r, report) {
		ClearReport(r) // figures from the middle of the run would pass for final ones
		status := r.RunStatus()
		status.Notes = append(status.Notes, "The final figures could not be read from the pod; the result's files have them.")
	}
	if summary.PolicyMissing {
		DropPolicy(r)
	}
}
