package controllers

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/throttle"
)

const (
	// progressInterval is the minimum time between two reads of a run's log.
	progressInterval = time.Second
	// retryInterval is the minimum time between two tries of a request that was turned down.
	retryInterval = 5 * time.Second
)

// pacer spaces out the requests made for one resource, and knows when to reconcile it next.
// It lasts from one reconcile to another, and losing it costs only time.
type pacer struct {
	uid    types.UID
	budget *throttle.Budget
	burst  *throttle.Burst
	// written is the resource version of the last status stored.
	written string

	// incumbentSaved is the last pod whose best solution was saved.
	incumbentSaved types.UID

	progress, retry, rewording throttle.Slot
	// delayedSince is when a burst first put off the resource's first status.
	delayedSince time.Time
	batches      batchKeeper
	// helpers is the helpers' Job that was last asked for.
	helpers string

	// now is the time of the present reconcile, and wake that of the next, or zero.
	now, wake time.Time
}

func (p *pacer) begin(now time.Time) {
	p.now = now
	p.wake = time.Time{}
}

// wakeAt asks for another reconcile at that time or sooner. The zero time asks for none.
func (p *pacer) wakeAt(at time.Time) {
	if !at.IsZero() && (p.wake.IsZero() || at.Before(p.wake)) {
		p.wake = at
	}
}

// result gives timers a low priority, so that polling never delays a new resource.
func (p *pacer) result() reconcile.Result {
	if p.wake.IsZero() {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(p.wake.Sub(p.now), 1), Priority: new(handler.LowPriority)}
}

// admit takes a request out of the budget if it can, and arranges the next try.
func (p *pacer) admit(slot *throttle.Slot, interval time.Duration) bool {
	granted, next := p.budget.Take(slot, p.now, interval)
	p.wakeAt(next)
	return granted
}

// refused notes that a request was turned down. No watch will say when it could succeed.
func (p *pacer) refused(r v1alpha1.Resource) {
	if wasRefused(r) {
		p.retry = throttle.Slot{Last: p.now}
		p.wakeAt(p.now.Add(retryInterval))
	}
}

// admitRequest admits a first try at once, and a repeated one out of the budget.
func (p *pacer) admitRequest(r v1alpha1.Resource) bool {
	return !wasRefused(r) || p.admit(&p.retry, retryInterval)
}

// admitHelpers admits the first try to create a helpers' Job at once, and later ones out of the budget.
func (p *pacer) admitHelpers(job string) bool {
	if p.helpers == job {
		return p.admit(&p.retry, retryInterval)
	}
	p.helpers = job
	p.retry = throttle.Slot{Last: p.now}
	p.wakeAt(p.now.Add(retryInterval))
	return true
}

// admitWrite admits a change of the status at once, unless nobody is waiting for it.
func (p *pacer) admitWrite(before, after v1alpha1.Resource) bool {
	if onlyReworded(before, after) {
		return p.admit(&p.rewording, progressInterval)
	}
	if !onlyStarted(before, after) {
		return true
	}
	if p.delayedSince.IsZero() {
		p.delayedSince = p.now
	}
	delay := p.burst.Delay(p.delayedSince, p.now)
	if delay > 0 {
		p.wakeAt(p.now.Add(delay))
	}
	return delay == 0
}

func wasRefused(r v1alpha1.Resource) bool {
	reason := diagnose.CauseOf(r).Reason
	return (reason == diagnose.Rejected || reason == diagnose.LogUnreadable) && r.RunStatus().ObservedGeneration == r.GetGeneration()
}

// onlyStarted reports whether a first status says only that the resource has its Job. Nothing depends on that:
// the Job is found by its name, and kstatus already reads the resource as in progress. A deadline and a wait for GPUs
// are timed in the status, so a run with either needs it at once.
func onlyStarted(before, after v1alpha1.Resource) bool {
	spec := after.RunSpec()
	started := before.RunStatus().State == "" && after.RunStatus().Attempt.Job != "" && diagnose.CauseOf(after).Reason == diagnose.Starting
	return started && spec.Deadline == "" && spec.GPU == nil
}

// onlyReworded reports whether only the messages of a waiting run have changed.
// The scheduler rewords its verdict on every waiting pod whenever a node comes or fills up.
func onlyReworded(before, after v1alpha1.Resource) bool {
	status := after.RunStatus()
	if status.State != v1alpha1.StatePending || len(before.RunStatus().Conditions) != len(status.Conditions) {
		return false
	}
	reworded := before.DeepCopyObject().(v1alpha1.Resource)
	for i, condition := range status.Conditions {
		reworded.RunStatus().Conditions[i].Message = condition.Message
	}
	return equality.Semantic.DeepEqual(reworded, after)
}
