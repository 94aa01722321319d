package controllers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func (w *world) batch(more string) *v1alpha1.SimulationBatch {
	w.Helper()
	return w.apply("SimulationBatch", "sweep", "evaluator: {builtin: psig20}, sample: {count: 10000}, "+more).(*v1alpha1.SimulationBatch)
}

func (w *world) optimize(more string) *v1alpha1.OptimizeRun {
	w.Helper()
	return w.apply("OptimizeRun", "gearbox", fake.Specs["OptimizeRun"]+more).(*v1alpha1.OptimizeRun)
}

func TestBatchIsOneIndexedJobReadThroughOnePod(t *testing.T) {
	w := newWorld(t)
	batch := w.batch("pods: 3")
	job := w.job(batch)
	want(t, "the Job's shape", fmt.Sprint(*job.Spec.CompletionMode, *job.Spec.Completions, *job.Spec.Parallelism), "Indexed3 3")
	want(t, "the shard count", envOf(job, wire.ShardsEnv), "3")
	pods := []*corev1.Pod{w.runPod(job), w.runPod(job), w.runPod(job)}
	for _, pod := range pods {
		w.printProgress(pod, `{"total":10000,"succeeded":70,"done":"70/10000"}`)
	}
	w.eventually(func() string {
		if w.refresh(batch); batch.Status.Done != "70/10000" {
			return "the counts are not in the status"
		}
		return ""
	})
	w.exit(pods[0], fake.ShardDone())
	w.exit(pods[1], fake.ShardDone())
	w.wantJobsCreated(1)
	w.await(batch, running, diagnose.Running)
	w.exit(pods[2], fake.Done("Finished", `{"total":10000,"succeeded":10000}`, map[string][]byte{"results.csv": nil}))
	w.await(batch, succeeded, "Finished")
	want(t, "the result", batch.Status.Artifacts.Files[0].Name, "results.csv")
}

func TestFailureThresholdStopsEveryPodAndKeepsTheStatusSmall(t *testing.T) {
	w := newWorld(t)
	batch := w.batch("pods: 2")
	job := w.job(batch)
	w.runPod(job)
	pod := w.runPod(job)
	report := v1alpha1.BatchReport{Total: 10000, Failed: new(int32(5001)), Succeeded: new(int32(0))}
	for i := range int32(10) {
		report.Failures = append(report.Failures, v1alpha1.EvaluationFailure{Evaluation: i, Error: strings.Repeat("e", 512)})
	}
	summary := wire.Summary{
		ExitCode: wire.ExitNoSolution, Reason: "TooManyFailures", Message: strings.Repeat("m", 9000),
		Notes: slices.Repeat([]string{strings.Repeat("n", 900)}, 30),
	}
	summary.Report, _ = json.Marshal(report)
	w.printResult(pod, summary, nil)
	w.exit(pod, summary)
	w.await(batch, failed, "TooManyFailures")
	want(t, "the failures, which only the log had room for", *batch.Status.Failed, 5001)
	if status, _ := json.Marshal(batch.Status); len(status) > 16<<10 {
		t.Errorf("the status has %d bytes", len(status))
	}
	w.skip(2*time.Minute, batch) // should the Job controller not stop the other pod
	w.awaitGone(job)
}

func TestEvaluatorImageNeedsNothingOfOurs(t *testing.T) {
	w := newWorld(t)
	job := w.job(w.optimize(""))
	pod := w.newPod(job) // admitted under restricted Pod Security
	install, solver := pod.Spec.InitContainers[0], pod.Spec.Containers[0]
	want(t, "the init container", install.Image+" "+strings.Join(install.Command, " "), w.options.Image+" /espalier/static/solvercore install /espalier/tools")
	want(t, "the work container", solver.Image+" "+solver.Command[0], "example.com/gearbox:1 /espalier/tools/solvercore")
	want(t, "the certificates", envOf(job, "SSL_CERT_FILE"), "/espalier/tools/ca-certificates.crt")
	_, tools := w.mountAt(job, "/espalier/tools")
	want(t, "the shared volume", tools.Name, install.VolumeMounts[0].Name)
	want(t, "spreading", envOf(job, wire.SpreadEnv), "")
}

// onlyBatch waits until the namespace has the batch with that number and no other, or none for 0.
func (w *world) onlyBatch(number int32) *v1alpha1.SimulationBatch {
	w.Helper()
	var list v1alpha1.SimulationBatchList
	w.eventually(func() string {
		w.must(admin.List(w.Context(), &list, client.InNamespace(w.namespace)))
		if number == 0 && len(list.Items) == 0 || len(list.Items) == 1 && list.Items[0].Spec.OptimizeRun.Batch == number {
			return ""
		}
		return fmt.Sprintf("there are %d batches, want only number %d", len(list.Items), number)
	})
	if number == 0 {
		return nil
	}
	return &list.Items[0]
}

func TestSpreadRunKeepsOneBatch(t *testing.T) {
	w := newWorld(t)
	const spec = "pods: 2, output: {uri: 'pvc://shared/out'}, "
	run := w.optimize(spec)
	job := w.job(run)
	want(t, "spreading", envOf(job, wire.SpreadEnv), "1")
	pod := w.runPod(job)
	w.printProgress(pod, `{"batch":1}`)
	first := w.onlyBatch(1)
	want(t, "the owner", metav1.IsControlledBy(first, run), true)
	want(t, "the parent's hash", first.Spec.OptimizeRun.RunHash, run.Status.RunHash)
	shards := w.job(first)
	want(t, "the batch's output", w.task(shards).Output, "pvc://shared/out")
	w.exit(w.newPod(shards), fake.ShardDone())
	w.endJob(shards, "", 0)
	w.await(first, succeeded, wire.ReasonShardDone)

	w.restartManager()
	w.printProgress(pod, `{"batch":2}`)
	w.finish(w.job(w.onlyBatch(2)), fake.BadInput())
	w.awaitEvent(run, corev1.EventTypeWarning, diagnose.BatchFailed)
	w.await(run, running, diagnose.Running)

	w.optimize(spec + "suspend: true")
	w.onlyBatch(0)
	w.delete(pod)
	w.optimize(spec)
	pod = w.runPod(w.job(run, job))
	want(t, "the same batch after a resume", w.onlyBatch(2).Status.State.Finished(), false)
	w.exit(pod, fake.Done("BudgetSpent", `{"batch":2,"best":{"objective":1.5,"feasible":true,"evaluation":7,"inputs":{"x":0.1,"bore":25}}}`, nil))
	w.await(run, succeeded, "BudgetSpent")
	want(t, "the best inputs", string(run.Status.Best.Inputs.Raw), `{"bore":25,"x":0.1}`)
	w.onlyBatch(0)
}

func TestShardsMakeRoomForTheirSearch(t *testing.T) {
	w := newWorld(t)
	run := w.optimize("pods: 2, output: {uri: 'pvc://shared/out'}")
	job := w.job(run)
	pod := w.runPod(job)
	w.printProgress(pod, `{"batch":1}`)
	w.onlyBatch(1)

	w.terminate(pod, corev1.ContainerStateTerminated{ExitCode: 137})
	replacement := w.newPod(job)
	fake.Unscheduled("Unschedulable", "1 Insufficient cpu")(replacement)
	w.must(admin.Status().Update(w.Context(), replacement))
	w.await(run, pending, diagnose.Unschedulable)
	w.onlyBatch(0)

	replacement.Status.Conditions = nil
	w.setPod(replacement, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	w.onlyBatch(1)
}
