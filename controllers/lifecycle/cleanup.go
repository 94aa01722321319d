package lifecycle

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

const (
	defaultKeepJob = time.Hour
	// windDown is how long a finished run's Job has to end by itself.
	windDown = time.Minute
)

// SpentJobs lists the Jobs to delete, once the status is stored.
func SpentJobs(r v1alpha1.Resource, seen *Observed) []*batchv1.Job {
	var spent []*batchv1.Job
	for i := range seen.Jobs {
		job := &seen.Jobs[i]
		present := job.Name == r.RunStatus().Attempt.Job && !reached(jobExpiry(r, seen), seen.Now)
		helping := keepsHelpers(r) && job.Name == children.HelpersName(r)
		if !present && !helping {
			spent = append(spent, job)
		}
	}
	return spent
}

// jobExpiry is when a finished run's Job has been kept long enough, or is using a node for nothing. It is zero for an unfinished run.
func jobExpiry(r v1alpha1.Resource, seen *Observed) time.Time {
	current, finished := currentAttempt(r, seen), r.RunStatus().CompletionTime
	if finished == nil || current.job == nil {
		return time.Time{}
	}
	keep := r.RunSpec().KeepJob.Or(defaultKeepJob)
	switch {
	case diagnose.JobEnded(current.job):
		return finished.Add(keep)
	case decisivePod(r, current.pods) != nil && !slices.ContainsFunc(current.pods, diagnose.Lingers):
		return finished.Add(min(keep, windDown))
	}
	return finished.Time
}

// SpentConfigMaps lists the resource's ConfigMaps to delete, once the status is stored.
func SpentConfigMaps(r v1alpha1.Resource, configMaps []metav1.PartialObjectMetadata) []string {
	status := r.RunStatus()
	var spent []string
	for i := range configMaps {
		configMap := &configMaps[i]
		var isSpent bool
		switch configMap.Labels[children.LabelRole] {
		case children.RoleSnapshot:
			isSpent = status.State.Finished() || configMap.Labels[children.LabelRunHash] != status.RunHash
		case children.RoleIncumbent:
			isSpent = status.State == v1alpha1.StateSucceeded
		}
		if isSpent && metav1.IsControlledBy(configMap, r) {
			spent = append(spent, configMap.Name)
		}
	}
	return spent
}
