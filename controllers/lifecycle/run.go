package lifecycle

import (
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// identifyRun begins a new run if the inputs differ from those of the run in the status.
func identifyRun(r v1alpha1.Resource, seen *Observed) {
	status := r.RunStatus()
	specHash := v1alpha1.RunHash(r)
	runHash := specHash
	switch {
	case seen.Inputs.Missing != "" && specHash == status.Attempt.SpecHash:
		return // deleting an input is not a reason to withdraw its result
	case seen.Inputs.Missing != "":
		runHash = ""
	case len(seen.Inputs.Digests) > 0:
		runHash = v1alpha1.RunHash(r, seen.Inputs.Digests...)
	}
	if runHash == status.RunHash && specHash == status.Attempt.SpecHash {
		return
	}
	status.RunHash = runHash
	status.Attempt.SpecHash = specHash
	unpinPolicy(r)
	beginRun(r, seen.Now)
}

// beginRun clears all that an earlier run left in the common status, except its folder and a pinned policy.
func beginRun(r v1alpha1.Resource, now time.Time) {
	status := r.RunStatus()
	if status.Policy == nil {
		unpinPolicy(r) // a run that found none looks again
	}
	*status = v1alpha1.RunStatus{
		Conditions: status.Conditions,
		RunHash:    status.RunHash,
		Policy:     status.Policy,
		Folder:     status.Folder,
		StartTime:  timestamp(now),
		Attempt: v1alpha1.Attempt{
			Number:     status.Attempt.Number + 1,
			SpecHash:   status.Attempt.SpecHash,
			PodHash:    podHash(r),
			EnvHash:    envHash(r),
			LimitsHash: limitsHash(r),
		},
	}
	ClearReport(r)
	SetState(r, v1alpha1.StatePending, starting(r))
}

// deservesAnotherTry reports whether something has changed that could mend a failed run, or outdate a result.
func deservesAnotherTry(r v1alpha1.Resource, seen *Observed) bool {
	status, reason := r.RunStatus(), diagnose.CauseOf(r).Reason
	if status.State == v1alpha1.StateSucceeded {
		return status.Attempt.EnvHash != envHash(r)
	}
	gainedStore := reason == diagnose.OutputRequired && r.RunSpec().Output == nil && seen.Store != ""
	mendedSchedule := reason == diagnose.InvalidSchedule // a bad schedule does not get this far
	return gainedStore || mendedSchedule || SettingsChanged(r) || status.Attempt.LimitsHash != limitsHash(r)
}

// SettingsChanged reports whether the attempt's pods differ from those that the spec now describes.
func SettingsChanged(r v1alpha1.Resource) bool { return r.RunStatus().Attempt.PodHash != podHash(r) }

func podHash(r v1alpha1.Resource) string {
	spec := r.RunSpec()
	return children.Digest(spec.Output, spec.StoreSecret, spec.Pod, spec.GPU, children.QueueLabels(r), kinds.Of(r).PodFields)
}

// envHash is empty where the environment cannot change the answer.
func envHash(r v1alpha1.Resource) string {
	if !kinds.Of(r).RunsCommand {
		return ""
	}
	var env []v1alpha1.EnvVar
	if pod := r.RunSpec().Pod; pod != nil {
		env = append(env, pod.Env...)
	}
	return children.Digest(env)
}

func limitsHash(r v1alpha1.Resource) string {
	return children.Digest(r.RunSpec().Retries, r.RunSpec().Deadline)
}

// suspend gives up the Job rather than setting its suspend flag, which belongs to Kueue.
func suspend(r v1alpha1.Resource) {
	why := diagnose.Because(diagnose.Suspended, "Unset spec.suspend to resume")
	if r.RunStatus().Attempt.Job != "" {
		nextAttempt(r, why)
	}
	SetState(r, v1alpha1.StateSuspended, why)
}

// trackActiveTime stops the deadline's clock while the run is suspended.
func trackActiveTime(r v1alpha1.Resource, now time.Time) {
	suspended, attempt := r.RunSpec().Suspend, &r.RunStatus().Attempt
	switch {
	case suspended && attempt.ActiveSince != nil:
		attempt.EarlierSeconds += int64(now.Sub(attempt.ActiveSince.Time).Seconds())
		attempt.ActiveSince = nil
	case !suspended && attempt.ActiveSince == nil:
		attempt.ActiveSince = timestamp(now)
	}
}

// afterActiveFor is when the run will have been active that long. It is zero while the run is suspended.
func afterActiveFor(r v1alpha1.Resource, length time.Duration) time.Time {
	attempt := &r.RunStatus().Attempt
	if attempt.ActiveSince == nil {
		return time.Time{}
	}
	return attempt.ActiveSince.Add(length - time.Duration(attempt.EarlierSeconds)*time.Second)
}

// deadline is zero if there is none.
func deadline(r v1alpha1.Resource) time.Time {
	if r.RunSpec().Deadline == "" {
		return time.Time{}
	}
	return afterActiveFor(r, r.RunSpec().Deadline.Or(0))
}
