package controllers

// Faults that users have reported against other batch operators.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func TestLongNamesGiveValidPods(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("abc.", 63)
	seen := map[string]bool{}
	for _, name := range []string{strings.Repeat("a", 63), long + "x", long + "y", strings.Repeat("a", 37) + ".b", "1"} {
		batch := w.apply("SimulationBatch", name, "evaluator: {builtin: psig20}, sample: {count: 9}, pods: 1024")
		job := w.job(batch)
		if problems := validation.IsDNS1123Label(job.Name + "-9999-abcde"); len(problems) > 0 || seen[job.Name] {
			t.Fatalf("Job %s: %v, seen before: %v", job.Name, problems, seen[job.Name])
		}
		seen[job.Name] = true
		w.runPod(job)
		w.await(batch, running, diagnose.Running)
	}
}

func TestCRDsFitInAnApplyAnnotation(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(crdFolder, "espalier.dev_*.yaml"))
	if len(files) < len(v1alpha1.Kinds()) {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			text, err = yaml.YAMLToJSON(text)
		}
		if err != nil || len(text) > 200_000 {
			t.Errorf("%s: %d bytes, %v", file, len(text), err)
		}
	}
}

func TestSidecarThatNeverExits(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	first := w.job(solve)
	pod := w.runPod(first, withSidecar)
	w.exit(pod, wire.Summary{ExitCode: wire.ExitRetry, Reason: "Error", Message: "the store is down"})
	w.awaitGone(first)
	w.delete(pod)

	second := w.job(solve, first)
	want(t, "the retries left", *second.Spec.BackoffLimit, 2)
	w.exit(w.runPod(second, withSidecar), fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	w.awaitGone(second)
}

func TestPodCollectedBeforeTheManagerLooked(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("retries: 0")
	first := w.job(solve)
	w.stop()
	w.delete(w.finish(first, fake.Optimal()))
	w.startManager()
	// With the same task, the pod finds the stored result and reports it without solving.
	recovery := w.job(solve, first)
	want(t, "the task", recovery.Spec.Template.Annotations[children.AnnotationTask], first.Spec.Template.Annotations[children.AnnotationTask])
	w.finish(recovery, fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	want(t, "the artifacts", solve.Status.Artifacts.URI, fake.Optimal().Artifacts.URI)
	w.awaitEvent(solve, corev1.EventTypeWarning, diagnose.ResultLost)
}

func TestEveryRunningPodIsReadWithinTheBudget(t *testing.T) {
	const runs, budget = 8, 4
	w := newWorld(t, func(o *Options) { o.ProgressBudget = budget })
	var solves []*v1alpha1.SolveJob
	began := time.Now()
	for i := range runs {
		solve := w.apply("SolveJob", fmt.Sprint("busy-", i), "model: {inline: x}").(*v1alpha1.SolveJob)
		w.printProgress(w.runPod(w.job(solve)), `{"nodes":1}`)
		solves = append(solves, solve)
	}
	for _, solve := range solves {
		w.eventually(func() string {
			if w.refresh(solve); solve.Status.Nodes == nil {
				return solve.Name + " never had a turn"
			}
			return ""
		})
	}
	writes, reads := w.wrote("PUT"), int(w.reads.Load())
	if allowed := int(time.Since(began).Seconds()*budget) + 1; reads > allowed || writes > reads+2*runs {
		t.Errorf("%d reads and %d writes, where %d reads are allowed", reads, writes, allowed)
	}
}

func TestIdleAndFinishedResourcesCauseNoWrites(t *testing.T) {
	w := newWorld(t)
	train, solve, run, batch := w.train("schedule: '@every 999h'"), w.solve(""), w.optimize(""), w.batch("suspend: true")
	w.finish(w.job(train), fake.Learned("weights"))
	w.finish(w.job(solve), fake.BadInput())
	w.printProgress(w.runPod(w.job(run)), `{"best":{"objective":1.0,"feasible":true,"evaluation":7,"inputs":{"x":1.0,"bore":2.50e1,"maker":"<A>"}}}`)
	w.eventually(func() string {
		if w.refresh(run); run.Status.Best == nil {
			return "no progress"
		}
		return ""
	})
	w.await(train, succeeded, "Trained")
	w.await(solve, failed, "BadInput")
	w.await(batch, suspended, diagnose.Suspended)
	w.stop()
	allButEvents := func() int { return w.wrote("") - w.wrote("POST /events") } // events may still be on their way
	writes, reads := allButEvents(), w.reads.Load()
	w.startManager()
	w.eventually(func() string {
		if w.reads.Load() < reads+3 {
			return "the running pod is not being read"
		}
		return ""
	})
	want(t, "the number of writes", allButEvents(), writes)
}

func TestCleanUpAndUpgradeNeverRerun(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("keepJob: 0s")
	job := w.job(solve)
	want(t, "the Job's own TTL", job.Spec.TTLSecondsAfterFinished, nil)
	pod := w.finish(job, fake.Optimal())
	w.awaitGone(job)
	w.delete(pod)
	for range 10 {
		w.solve("keepJob: 0s")
	}
	w.options.Image, w.options.DefaultStore = "example.com/solvercore:2", "gs://moved"
	w.restartManager()
	w.solve("keepJob: 1s")
	w.await(solve, succeeded, "Optimal")
	w.wantJobsCreated(1)
}

func TestQueuedJobIsNeverUpdated(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("suspend: true")
	w.patch(solve, "metadata: {labels: {kueue.x-k8s.io/queue-name: night}}")
	var jobs []*batchv1.Job
	for range 2 {
		w.solve("")
		job := w.job(solve, jobs...)
		jobs = append(jobs, job)
		w.await(solve, pending, diagnose.Queued, `"night"`)
		w.patch(job, "spec: {template: {spec: {nodeSelector: {flavour: spot}}}}")
		w.patch(job, "spec: {suspend: false}")
		pod := w.runPod(job)
		w.await(solve, running, diagnose.Running)
		w.must(w.get(job.Name, job))
		want(t, "the placement", job.Spec.Template.Spec.NodeSelector["flavour"], "spot")
		w.solve("suspend: true")
		w.await(solve, suspended, diagnose.Suspended)
		w.awaitGone(job)
		w.delete(pod)
	}
	want(t, "updates of Jobs", w.wrote("PUT /jobs")+w.wrote("PATCH /jobs"), 0)
}

func TestCommittedConfigMapStartsExactlyOneRun(t *testing.T) {
	w := newWorld(t)
	const spec = "model: {configMap: {name: models, key: week.lp}}, "
	solve := w.apply("SolveJob", "week", spec)
	w.await(solve, pending, diagnose.ConfigMapMissing, `"models"`)
	models := w.configMap("models", map[string]string{"other.lp": "a"})
	w.await(solve, pending, diagnose.ConfigMapMissing, `"week.lp"`)
	w.patch(models, "data: {week.lp: one}")
	first := w.job(solve)
	snapshot := w.mountedConfigMap(first, wire.ConfigMapRoot+"/models")
	want(t, "the snapshot", fmt.Sprintf("%s", snapshot.BinaryData), "map[week.lp:one]")
	w.finish(first, fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	w.awaitGone(snapshot)

	w.patch(models, "{metadata: {labels: {a: b}}, data: {other.lp: b}}")
	w.delete(models)
	w.apply("SolveJob", "week", spec+"keepJob: 2h")
	w.await(solve, succeeded, "Optimal")
	models = w.configMap("models", map[string]string{"week.lp": "one"})
	w.wantJobsCreated(1)

	w.patch(models, "data: {week.lp: two}")
	second := w.job(solve, first)
	want(t, "the new snapshot", string(w.mountedConfigMap(second, wire.ConfigMapRoot+"/models").BinaryData["week.lp"]), "two")
	w.wantJobsCreated(2)
}

func TestEveryEditIsAcceptedAndTheSpecIsNeverWritten(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	w.patch(solve, "metadata: {labels: {app.kubernetes.io/instance: plans}, annotations: {argocd.argoproj.io/tracking-id: plans}}")
	job := w.job(solve)
	for _, edit := range []string{"seed: 2", "suspend: true", "suspend: true, seed: 3, pod: {nodeSelector: {a: b}}", "engine: scip"} {
		w.solve(edit) // an apply fails if the field is immutable, or if another writer owns it
	}
	w.await(solve, pending, diagnose.Starting, "Job")
	job = w.job(solve, job)
	for _, meta := range []metav1.ObjectMeta{job.ObjectMeta, job.Spec.Template.ObjectMeta} {
		want(t, "a copied tracking mark", meta.Labels["app.kubernetes.io/instance"]+meta.Annotations["argocd.argoproj.io/tracking-id"], "")
	}
	want(t, "the resource's own annotation", solve.Annotations["argocd.argoproj.io/tracking-id"], "plans")
	want(t, "the generation", solve.Generation, 5)
	if len(solve.Finalizers) > 0 || !slices.ContainsFunc(solve.ManagedFields, func(f metav1.ManagedFieldsEntry) bool { return f.Manager == "gitops" }) {
		t.Errorf("the metadata has changed: %+v", solve.ObjectMeta)
	}
}
