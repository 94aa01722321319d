package lifecycle

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

const defaultPolicyWait = time.Hour

// The reasons of the PolicyPinned condition.
const (
	CurrentPolicy  = "CurrentPolicy"
	LastGoodPolicy = "LastGoodPolicy"
	ChosenPolicy   = "ChosenPolicy"
	NoPolicy       = "NoPolicy"
)

// NeedsPolicy reports whether the run has yet to choose a policy, which it does once.
func NeedsPolicy(r v1alpha1.Resource) bool {
	use := r.PolicyUse()
	return use != nil && use.PolicyRef != nil && meta.FindStatusCondition(r.RunStatus().Conditions, ConditionPolicyPinned) == nil
}

// policyWait is 0 for a scheduled check, which takes whatever is in service.
func policyWait(r v1alpha1.Resource) time.Duration {
	if r.RunStatus().Attempt.Due != nil {
		return 0
	}
	return r.PolicyUse().PolicyWait.Or(defaultPolicyWait)
}

// PinPolicy waits for the TrainJob, which is nil if it does not exist. It then records which policy the run takes,
// or that it takes none. A pinned policy outlives its TrainJob.
func PinPolicy(r v1alpha1.Resource, train *v1alpha1.TrainJob, now time.Time) {
	ref, named := r.PolicyUse().PolicyRef, v1alpha1.TrainJobOf(r)
	foreign := named.Namespace != r.GetNamespace()
	var policy *v1alpha1.StoredPolicy
	if train != nil && train.SharesWith(r.GetNamespace()) {
		policy = train.Status.History.Find(ref.SHA256)
	} else {
		train = nil
	}
	state, settled := trainingState(train)
	about := fmt.Sprintf("TrainJob %q %s", ref.Name, state)
	if foreign && train == nil {
		about = fmt.Sprintf("TrainJob %q does not exist, or its shareWith does not list this namespace", named)
	}
	if foreign && policy != nil && policy.ConfigMap != "" {
		policy.Namespace = named.Namespace
	}
	switch {
	case foreign && policy != nil && strings.HasPrefix(policy.URI, "pvc://"):
		withoutPolicy(r, about+", but keeps its policy on a claim, which no other namespace can mount")
		SetState(r, v1alpha1.StatePending, starting(r))
	case policy != nil && ref.SHA256 != "":
		pin(r, policy, ChosenPolicy, "policyRef.sha256 names it")
	case !settled && !reached(afterActiveFor(r, policyWait(r)), now):
		SetState(r, v1alpha1.StatePending, diagnose.Because(diagnose.WaitingForPolicy, "%s; waiting up to %s for it (spec.policyWait)", about, policyWait(r)))
	case ref.SHA256 != "":
		SetState(r, v1alpha1.StateFailed, diagnose.Because(diagnose.PolicyNotFound, "%s, and policyRef.sha256 is not in its history", about))
	case policy == nil:
		withoutPolicy(r, about)
		SetState(r, v1alpha1.StatePending, starting(r))
	case trained(train):
		pin(r, policy, CurrentPolicy, about)
	default:
		pin(r, policy, LastGoodPolicy, about+", so this is its last good policy")
	}
}

func pin(r v1alpha1.Resource, policy *v1alpha1.StoredPolicy, reason, why string) {
	r.RunStatus().Policy = policy
	setCondition(r, ConditionPolicyPinned, metav1.ConditionTrue, diagnose.Because(reason, "Using policy %.12s: %s", policy.SHA256, why))
	SetState(r, v1alpha1.StatePending, starting(r))
}

func withoutPolicy(r v1alpha1.Resource, why string) {
	r.RunStatus().Policy = nil
	setCondition(r, ConditionPolicyPinned, metav1.ConditionFalse, diagnose.Because(NoPolicy, "Running without a policy: %s", why))
}

// unpinPolicy has the run choose again before its next Job.
func unpinPolicy(r v1alpha1.Resource) {
	status := r.RunStatus()
	status.Policy = nil
	meta.RemoveStatusCondition(&status.Conditions, ConditionPolicyPinned)
}

// DropPolicy lets a run go on without its pinned policy, whose file has been deleted. A policy changes only the speed.
func DropPolicy(r v1alpha1.Resource) {
	if policy := r.RunStatus().Policy; policy != nil {
		withoutPolicy(r, fmt.Sprintf("policy %.12s has been deleted", policy.SHA256))
	}
}

// trained reports whether the TrainJob's current generation has a policy. It still has during a scheduled check.
func trained(train *v1alpha1.TrainJob) bool {
	status := &train.Status
	return status.ObservedGeneration == train.Generation && len(status.History) > 0 && status.History[0].RunHash == status.RunHash
}

// trainingState says where a TrainJob stands, and whether waiting longer would be in vain.
func trainingState(train *v1alpha1.TrainJob) (state string, settled bool) {
	switch {
	case train == nil:
		return "does not exist", false
	case trained(train):
		return "is trained", true
	case train.Status.ObservedGeneration != train.Generation:
	case train.Status.State == v1alpha1.StateFailed:
		return "has failed", true
	case train.Status.State == v1alpha1.StateSucceeded:
		return "gave no policy", true
	case diagnose.CauseOf(train).Reason == diagnose.WaitingForInput:
		return "has no data yet", true // which may be for this very run to supply
	case train.Status.State == v1alpha1.StateSuspended:
		return "is suspended", false
	}
	return "has not finished", false
}
