package controllers

import (
	"path"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func TestSolveFromApplyToCleanUp(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("pod: {resources: {limits: {cpu: 1500m, memory: 8000000000}}}")
	want(t, "the first observedGeneration", solve.Status.ObservedGeneration, -1)
	job := w.job(solve)
	task := w.task(job)
	want(t, "the output", task.Output, testStore)
	want(t, "the task's hash", task.RunHash, solve.Status.RunHash)
	want(t, "the thread count", envOf(job, "GOMAXPROCS"), "2")
	want(t, "the CPU request", job.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().String(), "1500m")

	pod := w.runPod(job)
	w.await(solve, running, diagnose.Running, pod.Name, "node-1")
	want(t, "status writes before any progress", w.wrote("PUT"), 2)
	w.printProgress(pod, `{"nodes":41,"gap":0.25}`)
	w.eventually(func() string {
		if w.refresh(solve); solve.Status.Nodes == nil || *solve.Status.Nodes != 41 {
			return "the progress is not in the status"
		}
		return ""
	})

	w.exit(pod, fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	want(t, "the objective", *solve.Status.Objective, 666)
	want(t, "the node count, which the summary leaves out", solve.Status.Nodes, nil)
	want(t, "the input digest", solve.Status.InputDigest, fake.Sum("inputs"))
	want(t, "the artifacts", solve.Status.Artifacts.URI, fake.Optimal().Artifacts.URI)
	w.awaitEvent(solve, corev1.EventTypeNormal, "Optimal")
	w.endJob(job, "", 0)

	w.skip(time.Hour, solve)
	w.awaitGone(job)
	want(t, "status writes for the whole run", w.wrote("PUT"), 4)
}

func TestNewHashReplacesTheRunningAttempt(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	first := w.job(solve)
	firstHash := solve.Status.RunHash
	pod := w.runPod(first)
	w.await(solve, running, diagnose.Running)

	w.solve("gapLimit: 0.01")
	w.await(solve, pending, diagnose.Stopping)
	w.awaitGone(first)
	w.wantJobsCreated(1)
	w.exit(pod, fake.Optimal()) // the answer to the old question
	second := w.job(solve, first)
	if solve.Status.RunHash == firstHash || solve.Status.Artifacts != nil {
		t.Fatalf("the new run has the old one's hash or result: %+v", solve.Status)
	}
	w.finish(second, fake.Optimal())
	w.await(solve, succeeded, "Optimal")

	w.solve("gapLimit: 0.01, runID: again")
	w.job(solve, second)
	want(t, "the old objective", solve.Status.Objective, nil)
	w.wantJobsCreated(3)
}

func TestDeletedJobIsReplacedOnceItsPodStops(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("retries: 0")
	first := w.job(solve)
	pod := w.runPod(first)
	w.await(solve, running, diagnose.Running)
	w.delete(first)
	w.await(solve, pending, diagnose.Stopping)
	w.exit(pod, wire.Summary{ExitCode: wire.ExitInterrupted, Reason: "Interrupted"})
	w.finish(w.job(solve, first), fake.Optimal())
	w.await(solve, succeeded, "Optimal")
}

func TestJobCreatedBeforeACrashIsAdopted(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	job := w.job(solve)
	w.stop()
	solve.Status.Attempt.Number, solve.Status.RunHash, solve.Status.State, solve.Status.Attempt.Job = 0, "", "", ""
	w.must(admin.Status().Update(t.Context(), solve))
	w.finish(job, fake.Optimal())
	w.startManager()
	w.await(solve, succeeded, "Optimal")
	w.wantJobsCreated(1)
}

func TestLargeTaskTravelsInAConfigMap(t *testing.T) {
	w := newWorld(t)
	model := strings.Repeat("x <= 1 ", 18000) // escaping makes this too large for an annotation
	solve := w.apply("SolveJob", "large", "model: {inline: '"+model+"'}")
	job := w.job(solve)
	if task := w.task(job); len(task.Resource) < len(model) {
		t.Fatalf("the task has %d bytes", len(task.Resource))
	}
	holder := w.mountedConfigMap(job, path.Dir(wire.TaskFile))
	w.finish(job, fake.Optimal())
	w.awaitGone(holder)
}

// An upgrade that changed this hash would run again every resource that reads a ConfigMap.
func TestGoldenHashWithAConfigMap(t *testing.T) {
	in := inputs{configMaps: map[string]configMapDigests{"models": {entries: children.DigestFiles(map[string][]byte{"a": nil, "b": {1}})}}}
	want(t, "the hash", v1alpha1.RunHash(&v1alpha1.SolveJob{}, in.summary().Digests...), "0ab95ecc865aae8b")
}
