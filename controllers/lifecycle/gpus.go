package lifecycle

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/controllers/placement"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

const (
	defaultFallbackAfter = 10 * time.Minute
	maxGPUsInStatus      = 64
)

// ReservesGPUs reports whether the run asks for GPUs, can use them, and has not given up waiting for them.
func ReservesGPUs(r v1alpha1.Resource) bool {
	return r.RunSpec().GPU != nil && kinds.Of(r).CanUseGPUs && r.RunStatus().Attempt.GPU.GivenUpFor != podHash(r)
}

func fallbackAfter(r v1alpha1.Resource) time.Duration {
	return r.RunSpec().GPU.FallbackAfter.Or(defaultFallbackAfter)
}

// fallbackTime is when a run that waits for a preferred GPU goes on without. It is zero for any other run.
func fallbackTime(r v1alpha1.Resource) time.Time {
	since := r.RunStatus().Attempt.GPU.WaitingSince
	if since == nil || !ReservesGPUs(r) || !r.RunSpec().GPU.Preferred() {
		return time.Time{}
	}
	return since.Add(fallbackAfter(r))
}

// PlanGPUs decides what the next Job asks of the scheduler, and records why. It is nil if the Job asks for no GPU.
func PlanGPUs(r v1alpha1.Resource, seen *Observed) *placement.Plan {
	request, status := r.RunSpec().GPU, r.RunStatus()
	switch {
	case request == nil:
		status.GPU = nil
	case !kinds.Of(r).CanUseGPUs:
		status.GPU = &v1alpha1.GPUStatus{Reason: "Running on the CPU: this work cannot use a GPU, so none is reserved"}
	case !ReservesGPUs(r):
		status.GPU = &v1alpha1.GPUStatus{Reason: fmt.Sprintf("Running on the CPU: no GPU was given within %s", fallbackAfter(r))}
	default:
		plan := placement.For(request, seen.GPUs, seen.Now)
		status.GPU = &v1alpha1.GPUStatus{Reason: plan.Reason}
		status.Attempt.GPU.NodesHash = children.Digest(plan.Required)
		return &plan
	}
	return nil
}

// recordGPUs notes where the pods went and what they received. It only adds, since a card is soon handed on.
func recordGPUs(r v1alpha1.Resource, current attemptJob, seen *Observed) {
	if r.RunSpec().GPU == nil || current.job == nil {
		return
	}
	if r.RunStatus().GPU == nil { // the Job was adopted
		PlanGPUs(r, seen)
	}
	status := r.RunStatus().GPU
	for _, pod := range current.pods {
		if pod.Spec.NodeName == "" {
			continue
		}
		status.Nodes = appendOnce(status.Nodes, pod.Spec.NodeName)
		for _, card := range cardsOf(pod, seen.GPUs.Nodes) {
			status.Cards = appendOnce(status.Cards, card)
		}
	}
}

func cardsOf(pod *corev1.Pod, nodes []v1alpha1.GPUNode) []v1alpha1.ReceivedGPU {
	i := slices.IndexFunc(nodes, func(node v1alpha1.GPUNode) bool { return node.Name == pod.Spec.NodeName })
	if i < 0 {
		return nil
	}
	var cards []v1alpha1.ReceivedGPU
	for _, device := range nodes[i].Status.Devices() {
		if slices.Contains(device.Pods, pod.Namespace+"/"+pod.Name) {
			cards = append(cards, v1alpha1.ReceivedGPU{
				Node: pod.Spec.NodeName, UUID: podoutput.SafeMessage(device.UUID), Model: podoutput.SafeMessage(device.Model),
			})
		}
	}
	return cards
}

func appendOnce[T comparable](list []T, item T) []T {
	if len(list) >= maxGPUsInStatus || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// awaitGPUs times the wait of a Job none of whose pods has a node. It gives the Job up if other nodes now fit,
// or if a preferred GPU has been waited for long enough, and reports whether it did.
func awaitGPUs(r v1alpha1.Resource, current attemptJob, stall diagnose.Cause, seen *Observed) bool {
	if !ReservesGPUs(r) {
		return false
	}
	wait := &r.RunStatus().Attempt.GPU
	if slices.ContainsFunc(current.pods, occupied) {
		wait.WaitingSince = nil
		return false
	}
	if !waitsForRoom(stall) {
		return false
	}
	if wait.WaitingSince == nil {
		wait.WaitingSince = timestamp(seen.Now)
	}
	if reached(fallbackTime(r), seen.Now) {
		wait.GivenUpFor = podHash(r)
		nextAttempt(r, diagnose.Because(diagnose.GPUFallback, "No GPU was given within %s; starting on the CPU", fallbackAfter(r)))
		return true
	}
	if stall.Reason != diagnose.Unschedulable || wait.NodesHash == children.Digest(placement.For(r.RunSpec().GPU, seen.GPUs, seen.Now).Required) {
		return false
	}
	since := wait.WaitingSince
	nextAttempt(r, diagnose.Because(diagnose.SettingsChanged, "Starting again, as the nodes whose GPUs fit have changed"))
	wait.WaitingSince = since
	return true
}

func waitsForRoom(stall diagnose.Cause) bool {
	return stall.Reason == diagnose.Unschedulable || stall.Reason == diagnose.Queued || stall.Reason == diagnose.PodRejected
}

// explainGPUWait adds what was asked for, what exists and how long the run will wait.
func explainGPUWait(r v1alpha1.Resource, stall diagnose.Cause, seen *Observed) diagnose.Cause {
	if stall.Reason == diagnose.Unschedulable && ReservesGPUs(r) {
		stall.Message = placement.Shortage(r.RunSpec().GPU, seen.GPUs, seen.Now) + ". " + stall.Message
	}
	if waitsForRoom(stall) && !fallbackTime(r).IsZero() {
		stall.Message = fmt.Sprintf("Waiting up to %s for a GPU (spec.gpu.fallbackAfter). %s", fallbackAfter(r), stall.Message)
	}
	return stall
}
