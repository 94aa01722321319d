// Package lifecycle decides what becomes of a run.
//
// A resource declares that a result should exist for its inputs. A run is one hash of those inputs, and an attempt
// is one Job that works on a run. The functions here read no clock and call no server. They change only the status of
// the resource that they are given, and name the request, if any, that the caller has to make next.
package lifecycle

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/controllers/placement"
)

// Observed is what the manager has seen of a resource's surroundings. Its objects are read-only.
type Observed struct {
	Now    time.Time
	Inputs Inputs
	// Jobs and Pods are those of all the resource's attempts, and Warnings are the events about them.
	Jobs     []batchv1.Job
	Pods     []corev1.Pod
	Warnings []corev1.Event
	GPUs     placement.Cluster
	// Store is the resource's output, or else the default store.
	Store string
	// DefaultsHash covers what the installation and the namespace would now contribute to a Job.
	DefaultsHash string
	// PolicyDeleted says that the claim or ConfigMap which held the run's pinned policy is gone.
	PolicyDeleted bool
}

// Inputs are the ConfigMap entries that a resource's sources read.
type Inputs struct {
	// Digests has a line for each entry, in order.
	Digests []string
	// Missing describes the first one that does not exist.
	Missing string
}

// Action is a request that the caller has to make.
type Action int

// The actions. Each names the function that takes its outcome.
const (
	None         Action = iota
	ReadTrainJob        // then [PinPolicy]
	CreateJob           // then [JobCreated]
	ReadResult          // of the step's pod, then [Conclude]
	ReadProgress        // of the step's pod
)

// Step is what [Decide] asks for.
type Step struct {
	Action Action
	Pod    *corev1.Pod
}

// Decide moves the run one step on. Call [Settle] once the step has been taken.
func Decide(r v1alpha1.Resource, seen *Observed) Step {
	identifyRun(r, seen)
	spec, attempt := r.RunSpec(), &r.RunStatus().Attempt
	if attempt.EnvHash == "" {
		attempt.EnvHash = envHash(r) // an earlier version's status has none
	}
	if _, err := parseSchedule(kinds.Of(r).Schedule, seen.Now); err != nil {
		SetState(r, v1alpha1.StateFailed, diagnose.Because(diagnose.InvalidSchedule, "spec.schedule: %v", err))
		return Step{}
	}
	if r.RunStatus().State.Finished() {
		if !deservesAnotherTry(r, seen) {
			keepState(r)
			return Step{}
		}
		beginRun(r, seen.Now)
	}
	attempt.LimitsHash = limitsHash(r)
	if attempt.Job == "" {
		adoptSettings(r)
		locateWork(r, seen)
	}
	adoptJob(r, seen)
	current := currentAttempt(r, seen)
	recordGPUs(r, current, seen)

	// Finished work is collected before anything may stop it.
	if step, ended := attemptOutcome(r, current); ended {
		return step
	}
	trackActiveTime(r, seen.Now)
	switch {
	case spec.Suspend:
		suspend(r)
	case reached(deadline(r), seen.Now):
		SetState(r, v1alpha1.StateFailed, diagnose.Because(diagnose.DeadlineExceeded,
			"The run did not finish within its deadline of %s; what it has stored is kept", spec.Deadline))
	case attempt.Job == "":
		return start(r, seen)
	case SettingsChanged(r):
		Restart(r)
	case current.job == nil:
		nextAttempt(r, diagnose.Because(diagnose.JobDeleted, "Job %s was deleted; a new one resumes from what it stored", attempt.Job))
	default:
		return observe(r, current, seen)
	}
	return Step{}
}

// start asks for the attempt's Job, once nothing stands in the way.
func start(r v1alpha1.Resource, seen *Observed) Step {
	switch {
	case seen.Inputs.Missing != "":
		SetState(r, v1alpha1.StatePending, diagnose.Because(diagnose.ConfigMapMissing, "Waiting for %s", seen.Inputs.Missing))
	case awaitsInput(r, seen.Now):
		keepState(r)
	case earlierAttemptAlive(seen):
		SetState(r, v1alpha1.StatePending, diagnose.Because(diagnose.Stopping, "Waiting for the previous Job's pods to stop"))
	case NeedsPolicy(r):
		return Step{Action: ReadTrainJob} // the choice is stored before a Job depends on it
	default:
		return Step{Action: CreateJob}
	}
	return Step{}
}

// JobCreated records the attempt's Job.
func JobCreated(r v1alpha1.Resource, job *batchv1.Job) {
	attempt := &r.RunStatus().Attempt
	attempt.Job = job.Name
	attempt.JobUID = job.UID
	SetState(r, v1alpha1.StatePending, starting(r))
}

// Settle completes the status: it dates a finished run, keeps its result as the last good one, and follows the schedule.
func Settle(r v1alpha1.Resource, now time.Time) {
	status := r.RunStatus()
	if status.State.Finished() && status.CompletionTime == nil {
		status.CompletionTime = timestamp(now)
	}
	switch r := r.(type) {
	case *v1alpha1.TrainJob:
		r.PutInService(*cmp.Or(status.CompletionTime, timestamp(now)))
	case *v1alpha1.SolveJob:
		recordResult(r)
	}
	followSchedule(r, now)
}

// reached reports whether a time has come. The zero time never does.
func reached(at, now time.Time) bool { return !at.IsZero() && !now.Before(at) }

// timestamp has the precision that the API keeps.
func timestamp(now time.Time) *metav1.Time { return new(metav1.NewTime(now).Rfc3339Copy()) }
