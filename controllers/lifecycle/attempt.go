package lifecycle

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

const defaultRetries = 3

// attemptJob is the present attempt's Job and its pods, newest first. The pods may outlast the Job.
type attemptJob struct {
	job  *batchv1.Job
	pods []*corev1.Pod
}

// adoptJob records the attempt's Job, which may have been created before the status could say so.
func adoptJob(r v1alpha1.Resource, seen *Observed) {
	if job := findJob(r, seen.Jobs, children.JobName(r)); job != nil {
		attempt := &r.RunStatus().Attempt
		attempt.Job = job.Name
		attempt.JobUID = job.UID
	}
}

func findJob(r v1alpha1.Resource, jobs []batchv1.Job, name string) *batchv1.Job {
	for i := range jobs {
		if job := &jobs[i]; job.Name == name && metav1.IsControlledBy(job, r) {
			return job
		}
	}
	return nil
}

func currentAttempt(r v1alpha1.Resource, seen *Observed) attemptJob {
	attempt := &r.RunStatus().Attempt
	var current attemptJob
	if job := findJob(r, seen.Jobs, attempt.Job); job != nil && job.DeletionTimestamp == nil {
		current.job = job
	}
	// Pods are picked by owner, since anyone who can create a pod can copy a label.
	for i := range seen.Pods {
		if owner := metav1.GetControllerOfNoCopy(&seen.Pods[i]); owner != nil && owner.UID == attempt.JobUID {
			current.pods = append(current.pods, &seen.Pods[i])
		}
	}
	slices.SortFunc(current.pods, func(a, b *corev1.Pod) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	return current
}

// firstPod is nil if no pod matches.
func firstPod(pods []*corev1.Pod, matches func(*corev1.Pod) bool) *corev1.Pod {
	if i := slices.IndexFunc(pods, matches); i >= 0 {
		return pods[i]
	}
	return nil
}

// JobUnseen reports whether an unfinished run's Job is not among those observed.
// A cache may lag, so the caller should ask the API server before the Job counts as deleted.
func JobUnseen(r v1alpha1.Resource, seen *Observed) bool {
	status := r.RunStatus()
	return !status.State.Finished() && status.Attempt.Job != "" && findJob(r, seen.Jobs, status.Attempt.Job) == nil
}

// EndUnseen reports whether a Job of an unfinished run has ended, and no observed pod shows how.
// A cache may lag, so the caller should ask the API server before the result counts as lost.
func EndUnseen(r v1alpha1.Resource, seen *Observed) bool {
	ended := func(job batchv1.Job) bool {
		return diagnose.JobEnded(&job) && job.DeletionTimestamp == nil && job.Labels[children.LabelRole] != children.RoleHelpers
	}
	return !r.RunStatus().State.Finished() && slices.ContainsFunc(seen.Jobs, ended) && decisivePod(r, currentAttempt(r, seen).pods) == nil
}

func earlierAttemptAlive(seen *Observed) bool {
	for i := range seen.Jobs {
		if job := &seen.Jobs[i]; !diagnose.JobEnded(job) && job.DeletionTimestamp == nil {
			return true
		}
	}
	for i := range seen.Pods {
		if pod := &seen.Pods[i]; !diagnose.PodEnded(pod) && !reached(diagnose.AbandonTime(pod), seen.Now) {
			return true
		}
	}
	return false
}

// nextAttempt gives up the present Job. The next one is created in a later reconcile, once this is stored.
func nextAttempt(r v1alpha1.Resource, why diagnose.Cause) {
	attempt := &r.RunStatus().Attempt
	attempt.Number++
	attempt.Job = ""
	attempt.JobUID = ""
	attempt.FinishedShards = nil
	attempt.GPU.WaitingSince = nil
	adoptSettings(r)
	SetState(r, v1alpha1.StatePending, why)
}

// adoptSettings makes an attempt that has no Job follow the spec, and forgets what held only for other settings.
func adoptSettings(r v1alpha1.Resource) {
	if !SettingsChanged(r) {
		return
	}
	attempt := &r.RunStatus().Attempt
	attempt.PodHash = podHash(r)
	attempt.EnvHash = envHash(r)
	attempt.FinishedShards = nil
	attempt.EmptyClaims = nil
	attempt.ClaimsOwned = false
}

// Restart gives up the Job for one with the present settings.
func Restart(r v1alpha1.Resource) {
	nextAttempt(r, diagnose.Because(diagnose.SettingsChanged, "Starting again with the new settings"))
}

// RetriesLeft is negative once more pods have failed than may be replaced.
func RetriesLeft(r v1alpha1.Resource) int32 {
	retries := ptr.Deref(r.RunSpec().Retries, defaultRetries)
	return retries*max(kinds.Of(r).Shards, 1) - r.RunStatus().Attempt.Failures
}

// retry counts failed pods, and starts another Job if the run may have one.
func retry(r v1alpha1.Resource, failures int32, why diagnose.Cause) {
	r.RunStatus().Attempt.Failures += failures
	if RetriesLeft(r) < 0 {
		SetState(r, v1alpha1.StateFailed, diagnose.Because(why.Reason, "No retries are left. %s", why.Message))
		return
	}
	nextAttempt(r, why)
}
