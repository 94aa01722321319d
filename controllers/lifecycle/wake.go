package lifecycle

import (
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

// NextWake is the first time at which a decision could differ although nothing observed has changed.
// It is zero if there is no such time.
func NextWake(r v1alpha1.Resource, seen *Observed) time.Time {
	var next time.Time
	for _, at := range timers(r, seen) {
		if at.After(seen.Now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next
}

func timers(r v1alpha1.Resource, seen *Observed) []time.Time {
	var times []time.Time
	if next := r.RunStatus().NextCheckTime; next != nil {
		times = append(times, next.Time)
	}
	if r.RunStatus().State.Finished() {
		return append(times, jobExpiry(r, seen))
	}
	times = append(times, deadline(r), fallbackTime(r))
	if NeedsPolicy(r) {
		times = append(times, afterActiveFor(r, policyWait(r)))
	}
	if diagnose.CauseOf(r).Reason == diagnose.Unschedulable && ReservesGPUs(r) {
		times = append(times, seen.Now.Add(v1alpha1.GPUHeartbeat)) // no event says that readings have expired
	}
	for i := range seen.Pods {
		times = append(times, diagnose.AbandonTime(&seen.Pods[i]), diagnose.StrandedTime(&seen.Pods[i]))
	}
	return times
}
