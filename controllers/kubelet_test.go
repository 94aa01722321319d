package controllers

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
)

// What the Job controller, the kubelet and solvercore would do, since envtest has none of them.

func (w *world) readLog(_ context.Context, pod *corev1.Pod, tail LogTail) ([]byte, error) {
	w.reads.Add(1)
	stored, _ := w.logs.Load(pod.Name)
	if err, ok := stored.(error); ok {
		return nil, err
	}
	log, _ := stored.([]byte)
	all := slices.Collect(bytes.Lines(log))
	text := bytes.Join(all[max(len(all)-int(tail.Lines), 0):], nil)
	return text[:min(len(text), int(tail.Bytes))], nil
}

func (w *world) printProgress(pod *corev1.Pod, report string) {
	log := bytes.NewBufferString("some other output\n")
	w.must(wire.WriteLine(log, wire.Line{Progress: json.RawMessage(report)}))
	w.logs.Store(pod.Name, log.Bytes())
}

func (w *world) task(job *batchv1.Job) wire.Task {
	w.Helper()
	text := []byte(job.Spec.Template.Annotations[children.AnnotationTask])
	if len(text) == 0 {
		text = w.mountedConfigMap(job, path.Dir(wire.TaskFile)).BinaryData[path.Base(wire.TaskFile)]
	}
	var task wire.Task
	w.must(json.Unmarshal(text, &task))
	return task
}

func (w *world) mountAt(job *batchv1.Job, folder string) (corev1.VolumeMount, corev1.Volume) {
	w.Helper()
	pod := job.Spec.Template.Spec
	for _, mount := range pod.Containers[0].VolumeMounts {
		for _, volume := range pod.Volumes {
			if mount.MountPath == folder && volume.Name == mount.Name {
				return mount, volume
			}
		}
	}
	w.Fatalf("nothing is mounted at %s", folder)
	panic("unreachable")
}

func (w *world) mountedConfigMap(job *batchv1.Job, folder string) *corev1.ConfigMap {
	w.Helper()
	_, volume := w.mountAt(job, folder)
	configMap := &corev1.ConfigMap{}
	w.must(w.get(volume.ConfigMap.Name, configMap))
	return configMap
}

func envOf(job *batchv1.Job, name string) string {
	for _, variable := range job.Spec.Template.Spec.Containers[0].Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

func (w *world) newPod(job *batchv1.Job, change ...func(*corev1.Pod)) *corev1.Pod {
	w.Helper()
	template := job.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.GenerateName, pod.Spec.NodeName = job.Name+"-", "node-1"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	for _, apply := range change {
		apply(pod)
	}
	w.create(pod)
	return pod
}

func (w *world) setPod(pod *corev1.Pod, phase corev1.PodPhase, solver corev1.ContainerState) {
	w.Helper()
	pod.Status.Phase, pod.Status.ContainerStatuses = phase, nil
	for _, container := range pod.Spec.Containers {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		if container.Name == children.SolverContainer {
			state = solver
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, Image: container.Image, State: state})
	}
	w.must(admin.Status().Update(w.Context(), pod))
}

func (w *world) runPod(job *batchv1.Job, change ...func(*corev1.Pod)) *corev1.Pod {
	w.Helper()
	pod := w.newPod(job, change...)
	w.setPod(pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	return pod
}

func withSidecar(pod *corev1.Pod) {
	proxy := corev1.Container{Name: "proxy", Image: "example.com/proxy", SecurityContext: pod.Spec.Containers[0].SecurityContext}
	pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, proxy)
}

func (w *world) terminate(pod *corev1.Pod, exit corev1.ContainerStateTerminated) {
	w.Helper()
	phase := corev1.PodFailed
	if len(pod.Spec.Containers) > 1 {
		phase = corev1.PodRunning
	} else if exit.ExitCode == 0 {
		phase = corev1.PodSucceeded
	}
	exit.FinishedAt = metav1.NewTime(w.Now())
	w.setPod(pod, phase, corev1.ContainerState{Terminated: &exit})
}

// exit ends the work container as solvercore would.
func (w *world) exit(pod *corev1.Pod, summary wire.Summary) {
	w.Helper()
	message, err := summary.TerminationMessage()
	w.must(err)
	w.terminate(pod, corev1.ContainerStateTerminated{ExitCode: int32(summary.ExitCode), Message: string(message)})
}

func (w *world) printResult(pod *corev1.Pod, summary wire.Summary, files map[string][]byte) {
	var log bytes.Buffer
	for name, data := range files {
		w.must(wire.WriteChunks(&log, name, data))
	}
	w.must(wire.WriteLine(&log, wire.Line{Summary: &summary}))
	w.logs.Store(pod.Name, log.Bytes())
}

// endJob completes the Job, or fails it for the reason given.
func (w *world) endJob(job *batchv1.Job, failure string, failedPods int32) {
	w.Helper()
	before, now := job.DeepCopy(), metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, Failed: failedPods}
	conditions := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if failure == "" {
		job.Status.CompletionTime = &now
		conditions = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue, Reason: failure})
	}
	w.must(client.IgnoreNotFound(admin.Status().Patch(w.Context(), job, client.MergeFrom(before))))
}

// finish runs the Job's one pod to its end.
func (w *world) finish(job *batchv1.Job, summary wire.Summary) *corev1.Pod {
	w.Helper()
	pod := w.newPod(job)
	w.exit(pod, summary)
	if summary.ExitCode == wire.ExitDone {
		w.endJob(job, "", 0)
	} else {
		w.endJob(job, batchv1.JobReasonPodFailurePolicy, 1)
	}
	return pod
}

func (w *world) warn(object client.Object, kind, reason, message string) {
	w.create(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "warning-"},
		InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: w.namespace, Name: object.GetName(), UID: object.GetUID()},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: metav1.Now(),
	})
}

func policyFiles(weights string) map[string][]byte {
	return map[string][]byte{v1alpha1.PolicyFile: []byte(weights)}
}
