package lifecycle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

// locateWork tells clients where the next attempt keeps its work, since only the manager knows the default store.
func locateWork(r v1alpha1.Resource, seen *Observed) {
	status := r.RunStatus()
	status.Folder = ""
	if seen.Store != "" {
		status.Folder = v1alpha1.JoinURI(seen.Store, wire.ResourceFolder(r))
	}
	if solve, ok := r.(*v1alpha1.SolveJob); ok {
		solve.Status.IncumbentConfigMap = ""
		if seen.Store == "" {
			solve.Status.IncumbentConfigMap = children.IncumbentName(r)
		}
	}
}

// EndangeredPod finds the pod of a solve with no store whose log may be about to go, and with it the best solution
// so far. Before and after are the resource on either side of a decision. It is nil if there is no such pod.
func EndangeredPod(before, after v1alpha1.Resource, seen *Observed) *corev1.Pod {
	solve, ok := after.(*v1alpha1.SolveJob)
	if !ok || solve.Status.IncumbentConfigMap == "" || solve.Status.State == v1alpha1.StateSucceeded {
		return nil
	}
	current := currentAttempt(before, seen)
	pod := firstPod(current.pods, func(pod *corev1.Pod) bool { return diagnose.Working(pod) || diagnose.SolverExit(pod) != nil })
	if pod == nil || pod.Annotations[children.AnnotationResultInLog] == "" {
		return nil
	}
	jobGoes := current.job == nil || slices.Contains(SpentJobs(after, seen), current.job)
	if jobGoes || pod.DeletionTimestamp != nil || diagnose.SolverExit(pod) != nil {
		return pod
	}
	return nil
}
