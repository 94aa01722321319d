package lifecycle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

const (
	maxHistory = 10
	// slowdownWindow is the number of results that a slowdown is averaged over, since one model's time says little.
	slowdownWindow = 5
	// maxSlowdown is the average above which solves count as slower than their policy promised.
	maxSlowdown = 1.5
)

// recordResult makes a successful solve's result the last good one. One that is reported again keeps its entry.
func recordResult(solve *v1alpha1.SolveJob) {
	status := &solve.Status
	if status.State != v1alpha1.StateSucceeded || status.Artifacts == nil {
		return
	}
	entry := v1alpha1.GoodSolve{
		Artifacts: v1alpha1.Artifacts{URI: status.Artifacts.URI, ConfigMap: status.Artifacts.ConfigMap},
		RunHash:   status.RunHash,
		Time:      *status.CompletionTime,
		Result:    diagnose.CauseOf(solve).Reason,
		Objective: status.Objective,
		Seconds:   status.Seconds,
		Slowdown:  status.Slowdown,
	}
	if status.Policy != nil {
		entry.Policy = fmt.Sprintf("%.12s", status.Policy.SHA256)
	}
	older := status.History
	if i := slices.IndexFunc(older, func(old v1alpha1.GoodSolve) bool { return old.URI == entry.URI && old.ConfigMap == entry.ConfigMap }); i >= 0 {
		entry = older[i]
		older = slices.Delete(older, i, i+1)
	}
	length := min(maxHistory, int(cmp.Or(solve.Spec.KeepResults, maxHistory)))
	status.History = slices.Insert(older[:min(len(older), length-1)], 0, entry)
	entry.Files = status.Artifacts.Files
	status.LastGood = &entry
	reportSlowdown(solve)
}

// Slowdown is the geometric mean of the slowdowns of the last few results with the newest one's policy.
// It is 0 if none has been measured.
func Slowdown(solve *v1alpha1.SolveJob) float64 {
	history := solve.Status.History
	var logSum, count float64
	for _, entry := range history[:min(len(history), slowdownWindow)] {
		if entry.Policy == history[0].Policy && entry.Slowdown != nil && *entry.Slowdown > 0 {
			logSum += math.Log(*entry.Slowdown)
			count++
		}
	}
	if count == 0 {
		return 0
	}
	return math.Exp(logSum / count)
}

func reportSlowdown(solve *v1alpha1.SolveJob) {
	const message = "Recent solves took %.2g times as long as the policy's training measured"
	switch slowdown := Slowdown(solve); {
	case slowdown == 0:
		meta.RemoveStatusCondition(&solve.Status.Conditions, ConditionAsFastAsTrained)
	case slowdown > maxSlowdown:
		why := diagnose.Because("Slower", message+"; the models may have changed, so retrain", slowdown)
		setCondition(solve, ConditionAsFastAsTrained, metav1.ConditionFalse, why)
	default:
		setCondition(solve, ConditionAsFastAsTrained, metav1.ConditionTrue, diagnose.Because("AsTrained", message, slowdown))
	}
}
