// Package fake builds resources and pods for the manager's table tests.
package fake

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
)

// Specs has a valid spec of each kind, to which more fields can be appended.
var Specs = map[string]string{
	"SolveJob":        "model: {uri: 's3://plans/week.mps'}, ",
	"TrainJob":        "branching: {instances: {uri: 's3://plans/history/'}}, ",
	"OptimizeRun":     "evaluator: {image: 'example.com/gearbox:1', command: [python3, gearbox.py]}, variables: [{name: x, min: 0, max: 1}], ",
	"SimulationBatch": "evaluator: {image: sim, command: [sim]}, designs: {inline: x}, ",
}

// Resource is plans/week, with the kind's spec from [Specs] and more fields in YAML.
func Resource(t testing.TB, kind, more string) v1alpha1.Resource {
	t.Helper()
	r := v1alpha1.New(kind)
	text := "{metadata: {namespace: plans, name: week, uid: resource, generation: 1}, spec: {" + Specs[kind] + more + "}}"
	if err := yaml.UnmarshalStrict([]byte(text), r); err != nil {
		t.Fatal(err)
	}
	return r
}

// Sum is the SHA-256 of the text.
func Sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Done is the summary of a successful pod.
func Done(reason, report string, files map[string][]byte) wire.Summary {
	artifacts := &v1alpha1.Artifacts{URI: "s3://results/team/" + children.Digest(files)}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		artifacts.Files = append(artifacts.Files, v1alpha1.Artifact{Name: name, SHA256: Sum(string(files[name])), Bytes: int64(len(files[name]))})
	}
	return wire.Summary{Reason: reason, Message: "done", InputDigest: Sum("inputs"), Artifacts: artifacts, Report: json.RawMessage(report)}
}

// Optimal is the summary of a proof.
func Optimal() wire.Summary {
	return Done("Optimal", `{"result":"Optimal","objective":666,"gap":0}`, map[string][]byte{"solution.sol": []byte("x 1")})
}

// Learned is the summary of a training whose policy file holds the text.
func Learned(weights string) wire.Summary {
	return Done("Trained", `{"speedUp":2.5}`, map[string][]byte{v1alpha1.PolicyFile: []byte(weights)})
}

// BadInput is the summary of a broken model.
func BadInput() wire.Summary {
	return wire.Summary{ExitCode: wire.ExitBadInput, Reason: "BadInput", Message: "week.mps:3: no such row"}
}

// ShardDone is the summary of a shard that leaves the result to another.
func ShardDone() wire.Summary { return wire.Summary{Reason: wire.ReasonShardDone} }

// Change is something that happens to a pod.
type Change func(*corev1.Pod)

// Pod is a pending pod on node-1, after the changes.
func Pod(changes ...Change) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "plans", Name: "pod", UID: "pod", Annotations: map[string]string{}},
		Spec:       corev1.PodSpec{NodeName: "node-1"},
		Status:     corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{{Name: children.SolverContainer, Image: "solver:1"}}},
	}
	for _, change := range changes {
		change(pod)
	}
	return pod
}

func solverIn(phase corev1.PodPhase, state corev1.ContainerState) Change {
	return func(pod *corev1.Pod) {
		pod.Status.Phase = phase
		pod.Status.ContainerStatuses[0].State = state
	}
}

// Running starts the work container.
var Running = solverIn(corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})

// Waiting keeps the work container from starting.
func Waiting(reason, message string) Change {
	return solverIn(corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

// Terminated ends the work container, and with it the pod.
func Terminated(exit corev1.ContainerStateTerminated) Change {
	if exit.ExitCode == 0 {
		return solverIn(corev1.PodSucceeded, corev1.ContainerState{Terminated: &exit})
	}
	return solverIn(corev1.PodFailed, corev1.ContainerState{Terminated: &exit})
}

// Crashed ends the work container with no summary.
func Crashed(code int32) Change { return Terminated(corev1.ContainerStateTerminated{ExitCode: code}) }

// Exited ends the work container as solvercore would.
func Exited(summary wire.Summary) Change {
	message, _ := summary.TerminationMessage() // a summary is always JSON
	return Terminated(corev1.ContainerStateTerminated{ExitCode: int32(summary.ExitCode), Message: string(message)})
}

// Stopped ends the work container as SIGTERM would.
var Stopped = Exited(wire.Summary{ExitCode: wire.ExitInterrupted, Reason: "Interrupted"})

// Sidecar keeps the pod running, whatever its work container has done.
func Sidecar(pod *corev1.Pod) {
	proxy := corev1.ContainerStatus{Name: "proxy", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
	pod.Status.Phase = corev1.PodRunning
	pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, proxy)
}

// Condition adds conditions.
func Condition(conditions ...corev1.PodCondition) Change {
	return func(pod *corev1.Pod) { pod.Status.Conditions = append(pod.Status.Conditions, conditions...) }
}

// Disrupted marks the pod as an eviction does.
func Disrupted(message string) Change {
	return Condition(corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Message: message})
}

// NodeLost marks the pod as the node controller does.
var NodeLost = Condition(
	corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse},
	corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue})

// Unscheduled leaves the pod without a node.
func Unscheduled(reason, message string) Change {
	return func(pod *corev1.Pod) {
		pod.Spec.NodeName = ""
		Condition(corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: reason, Message: message})(pod)
	}
}

// Message sets the kubelet's message about the whole pod.
func Message(message string) Change { return func(pod *corev1.Pod) { pod.Status.Message = message } }

// Deleted sets the end of the pod's grace period.
func Deleted(at time.Time) Change {
	return func(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{Time: at} }
}

// Index places the pod in an Indexed Job.
func Index(index int) Change {
	return func(pod *corev1.Pod) { pod.Annotations[batchv1.JobCompletionIndexAnnotation] = strconv.Itoa(index) }
}
