package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

const (
	scheduledNamespace = "scheduled"
	scheduledCount     = 5000
	scheduledTargetMiB = 200
)

// schedules measures the manager's memory with many scheduled SolveJobs at their largest: each has a full history,
// a result, and its last check's Job and pod.
func (c *cluster) schedules(ctx context.Context) error {
	count := scaled(scheduledCount)
	if err := c.createNamespace(ctx, scheduledNamespace); err != nil {
		return err
	}
	if _, err := c.playNode(ctx, count); err != nil {
		return err
	}
	if err := inParallel(count, func(i int) error { return c.createScheduled(ctx, i) }); err != nil {
		return err
	}
	log.Printf("%d scheduled SolveJobs exist", count)
	var pods metav1.PartialObjectMetadataList
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	err := poll(ctx, func() (bool, error) {
		err := c.List(ctx, &pods, client.InNamespace(scheduledNamespace), client.MatchingFields{"spec.nodeName": standIn})
		return len(pods.Items) == count, err
	})
	if err != nil {
		return err
	}
	if err := inParallel(count, func(i int) error { return c.finishPod(ctx, &corev1.Pod{ObjectMeta: pods.Items[i].ObjectMeta}) }); err != nil {
		return err
	}
	if err := c.awaitMetric(ctx, `espalier_resources\{.*state="Succeeded"`, count); err != nil {
		return err
	}
	if err := c.reportMemory(ctx, fmt.Sprintf("Peak memory with %d scheduled resources", count), scheduledTargetMiB); err != nil {
		return err
	}
	if err := c.restartManager(ctx, count); err != nil {
		return err
	}
	return c.reportMemory(ctx, "The same, through a restart", scheduledTargetMiB)
}

func (c *cluster) createScheduled(ctx context.Context, number int) error {
	job := solveJob(scheduledNamespace, number)
	job.Spec = v1alpha1.SolveJobSpec{
		Model:    v1alpha1.Source{URI: fmt.Sprintf("s3://plans/plant-%d/incoming/", number)},
		History:  &v1alpha1.Output{URI: fmt.Sprintf("s3://plans/plant-%d/history/", number)},
		Schedule: "@every 24h",
		RunSpec: v1alpha1.RunSpec{
			Output:  &v1alpha1.Output{URI: "s3://plans/solved/"},
			KeepJob: "24h",
			Pod:     &v1alpha1.PodSettings{NodeSelector: map[string]string{poolLabel: standIn}},
		},
	}
	if err := c.Create(ctx, job); err != nil {
		return err
	}
	var history []v1alpha1.GoodSolve
	for range 10 {
		history = append(history, v1alpha1.GoodSolve{
			Artifacts: v1alpha1.Artifacts{URI: resultFolder()}, RunHash: randomDigest()[:16], Time: metav1.Now(), Result: "Optimal",
			Objective: new(1234.5), Seconds: new(12.3), Policy: randomDigest()[:12], Slowdown: new(1.1),
		})
	}
	return c.patchStatus(ctx, job, map[string]any{"history": history})
}

// finishPod does the kubelet's part for a solve that has succeeded.
func (c *cluster) finishPod(ctx context.Context, pod *corev1.Pod) error {
	summary := wire.Summary{
		Reason: "Optimal", Message: "Optimal: objective 1234.5, nodes 4321, 12.30 s", InputDigest: randomDigest(),
		Artifacts: &v1alpha1.Artifacts{URI: resultFolder()},
		Report:    json.RawMessage(`{"result":"Optimal","objective":1234.5,"bound":1234.5,"gap":0,"nodes":4321,"seconds":12.3,"engine":"scip"}`),
	}
	for _, name := range []string{"solution.sol", "solution.json", "result.json", "report.html"} {
		summary.Artifacts.Files = append(summary.Artifacts.Files, v1alpha1.Artifact{Name: name, SHA256: randomDigest(), Bytes: 12345})
	}
	message, err := summary.TerminationMessage()
	if err != nil {
		return err
	}
	exit := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: string(message), ContainerID: randomDigest(), FinishedAt: metav1.Now()}}
	status := corev1.PodStatus{Phase: corev1.PodSucceeded, ContainerStatuses: []corev1.ContainerStatus{{Name: "solver", ContainerID: randomDigest(), State: exit}}}
	for _, condition := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodReady, corev1.ContainersReady} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: condition, Status: corev1.ConditionFalse, Reason: "PodCompleted"})
	}
	for _, condition := range []corev1.PodConditionType{corev1.PodInitialized, corev1.PodScheduled} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	return c.patchStatus(ctx, pod, status)
}

func (c *cluster) patchStatus(ctx context.Context, object client.Object, status any) error {
	patch, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return err
	}
	return c.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

func randomDigest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(rand.Text()))) }

func resultFolder() string {
	return fmt.Sprintf("s3://plans/solved/scheduled/solvejob/solve-1234/%.16s/20270101-030000-%.6s", randomDigest(), randomDigest())
}
