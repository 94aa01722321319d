package controllers

import (
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

func (w *world) simulator(name, more string) v1alpha1.Resource {
	w.Helper()
	return w.apply("SimulationBatch", name, "designs: {inline: x}, evaluator: {image: sim, command: [sim]}, "+more)
}

func gpusOf(job *batchv1.Job) int64 {
	limit := job.Spec.Template.Spec.Containers[0].Resources.Limits["nvidia.com/gpu"]
	return limit.Value()
}

func TestWorkThatCannotUseAGPUReservesNone(t *testing.T) {
	w := newWorld(t)
	for _, refused := range []struct{ kind, spec, words string }{
		{"SolveJob", "model: {inline: x}, gpu: {}", "cannot use a GPU"},
		{"SolveJob", "model: {inline: x}, pod: {resources: {limits: {nvidia.com/gpu: 1}}}", "cannot use a GPU"},
		{"TrainJob", "branching: {instances: {uri: 's3://a/b/'}}, gpu: {count: 1}", "only device cuda trains on a GPU"},
		{"TrainJob", "branching: {instances: {uri: 's3://a/b/'}}, device: cuda, gpu: {need: preferred}", "cannot do without"},
		{"TrainJob", "branching: {instances: {uri: 's3://a/b/'}}, device: cuda, pod: {resources: {limits: {nvidia.com/gpu: 1}}}", "with gpu"},
		{"OptimizeRun", "evaluator: {builtin: psig20}, gpu: {need: required}", "cannot use a GPU"},
		{"SimulationBatch", "designs: {inline: x}, evaluator: {command: [sim]}, gpu: {minMemory: '16'}", "minMemory"},
		{"SimulationBatch", "designs: {inline: x}, evaluator: {command: [sim]}, gpu: {}, pod: {resources: {limits: {nvidia.com/gpu: 1}}}", "not both"},
	} {
		if _, err := w.tryApply(refused.kind, "refused", refused.spec); err == nil || !strings.Contains(err.Error(), refused.words) {
			t.Errorf("%s gave %v, want %q", refused.spec, err, refused.words)
		}
	}
	job := w.job(w.train("gpu: {need: preferred}"))
	want(t, "the GPUs of a training", gpusOf(job), 0)
	want(t, "the GPUs that it sees", envOf(job, "NVIDIA_VISIBLE_DEVICES"), "void")
}

func TestATrainingOnCUDAGetsACard(t *testing.T) {
	w := newWorld(t)
	job := w.job(w.train("device: cuda, gpu: {}"))
	want(t, "its GPUs", gpusOf(job), 1)
	want(t, "the GPUs hidden", envOf(job, "NVIDIA_VISIBLE_DEVICES"), "")
}

func TestPreferredGPUFallsBackToTheCPU(t *testing.T) {
	w := newWorld(t)
	batch := w.simulator("sweep", "gpu: {count: 2, minMemory: 20Gi, need: preferred}")
	first := w.job(batch)
	want(t, "the GPUs asked for", gpusOf(first), 2)
	want(t, "the GPUs hidden", envOf(first, "NVIDIA_VISIBLE_DEVICES"), "")
	runHash := batch.RunStatus().RunHash

	pod := w.newPod(first, func(pod *corev1.Pod) { pod.Spec.NodeName = "" })
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "no node matches"}}
	w.must(admin.Status().Update(t.Context(), pod))
	w.await(batch, pending, diagnose.Unschedulable, "up to 10m", "2 x GPU, at least 20480 MiB", "no node matches")

	w.skip(11*time.Minute, batch)
	w.awaitEvent(batch, corev1.EventTypeNormal, diagnose.GPUFallback)
	w.delete(pod)
	second := w.job(batch, first)
	want(t, "the GPUs after the wait", gpusOf(second), 0)
	want(t, "the GPUs that it sees", envOf(second, "NVIDIA_VISIBLE_DEVICES"), "void")
	want(t, "affinity after the wait", second.Spec.Template.Spec.Affinity, nil)

	w.patch(batch, `{"spec": {"gpu": {"count": 1}}}`)
	want(t, "the GPUs after an edit", gpusOf(w.job(batch, first, second)), 1)
	want(t, "the run hash", batch.RunStatus().RunHash, runHash)
}
