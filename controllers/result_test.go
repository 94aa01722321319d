package controllers

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

func TestResultTravelsThroughTheLog(t *testing.T) {
	w := newWorld(t, noStore)
	solve := w.solve("keepJob: 0s")
	first := w.job(solve)
	want(t, "the request for chunks", w.task(first).ResultInLog, true)
	largest := make([]byte, wire.MaxResultInLogBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(largest)
	files := map[string][]byte{"solution.sol": largest}
	summary := fake.Done("Optimal", `{"objective":1}`, files)

	pod := w.newPod(first)
	w.logs.Store(pod.Name, errors.New("the kubelet does not answer"))
	w.exit(pod, summary)
	w.endJob(first, "", 0)
	w.await(solve, pending, diagnose.LogUnreadable, "does not answer")
	w.skip(10*maxLogWait, solve)
	w.wantJobsCreated(1)
	w.must(w.get(first.Name, first))

	w.printResult(pod, summary, map[string][]byte{"solution.sol": largest[:len(largest)/2]})
	w.skip(retryInterval, solve)
	pod = w.newPod(w.job(solve, first))
	want(t, "the artifacts of half a result", solve.Status.Artifacts, nil)
	w.printResult(pod, summary, files)
	w.exit(pod, summary)
	w.await(solve, succeeded, "Optimal")
	var result corev1.ConfigMap
	w.must(w.get(solve.Status.Artifacts.ConfigMap, &result))
	if !bytes.Equal(result.BinaryData["solution.sol"], largest) || len(result.OwnerReferences) > 0 || solve.Status.Artifacts.URI != "" {
		t.Errorf("the result differs, has an owner, or has an address: %+v", solve.Status.Artifacts)
	}
}

func TestRunThatCouldNotKeepItsWorkIsRefused(t *testing.T) {
	w := newWorld(t, noStore)
	train, batch, run, solve := w.train(""), w.batch("pods: 2"), w.optimize("pods: 2"), w.solve("output: {uri: results}")
	for _, refused := range []v1alpha1.Resource{train, batch, run, solve} {
		w.await(refused, failed, diagnose.OutputRequired, "spec.output")
	}
	w.wantJobsCreated(0)
	w.train("output: {uri: 'pvc://data/policies'}")
	w.job(train)
	w.options.DefaultStore = testStore
	w.restartManager()
	w.job(batch)
	w.job(run)
	w.await(solve, failed, diagnose.OutputRequired)
}

func TestWithoutLogsAStoreIsEnough(t *testing.T) {
	w := newWorld(t, noStore, func(o *Options) { o.ReadsLogs = false })
	solve := w.solve("")
	w.await(solve, failed, diagnose.OutputRequired, "log")
	w.solve("output: {uri: 's3://plans'}")
	pod := w.runPod(w.job(solve))
	w.await(solve, running, diagnose.Running)
	summary := fake.Optimal()
	summary.Notes = []string{strings.Repeat("long", 1000)}
	w.exit(pod, summary)
	w.await(solve, succeeded, "Optimal")
	if solve.Status.Artifacts == nil || len(solve.Status.Notes) != 1 || !strings.Contains(solve.Status.Notes[0], "final figures") {
		t.Errorf("an abridged summary gave %+v", solve.Status)
	}
}

// The default storage class is cluster-wide, so this test runs alone.
func TestPolicyWithNoStoreOutlivesItsTrainJob(t *testing.T) {
	w := newSerialWorld(t, noStore)
	class := &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner: "example.com/disk",
	}
	w.must(admin.Create(t.Context(), class))
	defer w.delete(class)
	train := w.train("")
	first := w.job(train)
	claim, _, _ := wire.SplitClaim(w.task(first).Output)
	var work corev1.PersistentVolumeClaim
	w.must(w.get(claim, &work))
	mount, _ := w.mountAt(first, wire.ClaimRoot+"/"+claim)
	want(t, "the claim is owned and writable", metav1.IsControlledBy(&work, train) && !mount.ReadOnly, true)
	pod := w.newPod(first)
	w.printResult(pod, fake.Learned("weights"), policyFiles("weights"))
	w.exit(pod, fake.Learned("weights"))
	w.await(train, succeeded, "Trained")
	folder := wire.ConfigMapRoot + "/" + train.Status.LastGood.ConfigMap

	policy := w.mountedConfigMap(w.job(w.solve("policyRef: {name: plans}")), folder)
	want(t, "the policy", string(policy.BinaryData[v1alpha1.PolicyFile]), "weights")
	want(t, "its owners", len(policy.OwnerReferences), 0)

	w.train("seed: 1")
	second := w.job(train, first)
	want(t, "the retraining's output", w.task(second).Output, w.task(first).Output)
	w.mountedConfigMap(second, folder)
	w.delete(policy)
	w.train("seed: 2")
	want(t, "a deleted policy to beat", w.task(w.job(train, first, second)).Policy, nil)
	without := w.apply("SolveJob", "next", "model: {inline: x}, policyRef: {name: plans}, policyWait: 0s").(*v1alpha1.SolveJob)
	w.wantPolicy(without, w.job(without), lifecycle.NoPolicy, "")
}

func TestASolveWithNoStoreKeepsItsIncumbent(t *testing.T) {
	w := newWorld(t, noStore)
	solve := w.solve("timeLimit: 1m")
	first := w.job(solve)
	name := solve.Status.IncumbentConfigMap
	_, volume := w.mountAt(first, wire.ConfigMapRoot+"/"+name)
	want(t, "the pod starts without one", *volume.ConfigMap.Optional, true)
	want(t, "the task's incumbent", w.task(first).Incumbent.ConfigMap.Name, name)
	finds := func(pod *corev1.Pod, solutions ...string) {
		var log bytes.Buffer
		for _, solution := range solutions {
			w.must(wire.WriteChunks(&log, wire.IncumbentFile, []byte(solution)))
			w.must(wire.WriteLine(&log, wire.Line{Incumbent: &v1alpha1.Artifact{SHA256: fake.Sum(solution)}}))
		}
		w.must(wire.WriteChunks(&log, wire.IncumbentFile, []byte("cut off")))
		w.logs.Store(pod.Name, log.Bytes())
	}
	kept := &corev1.ConfigMap{}
	wantKept := func(solution string) {
		t.Helper()
		w.must(w.get(name, kept))
		want(t, "the kept solution", string(kept.BinaryData[wire.IncumbentFile]), solution)
	}

	pod := w.runPod(first)
	finds(pod, "poor", strings.Repeat("fair", 9000))
	w.await(solve, running, diagnose.Running)
	w.solve("timeLimit: 1h")
	w.await(solve, pending, diagnose.Stopping)
	wantKept(strings.Repeat("fair", 9000))

	w.delete(pod)
	second := w.job(solve, first)
	pod = w.runPod(second)
	finds(pod, "good")
	w.terminate(pod, corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"})
	w.await(solve, pending, diagnose.OutOfMemory)
	wantKept("good")

	pod = w.newPod(second)
	w.printResult(pod, fake.Done("Optimal", "{}", nil), nil)
	w.exit(pod, fake.Done("Optimal", "{}", nil))
	w.awaitGone(kept)
}
