//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/fixture"
)

// knapsackFile has the optimum 21: the second, third and fourth items.
const knapsackFile = "Maximize\n value: 8 a + 11 b + 6 c + 4 d\nSubject To\n weight: 5 a + 7 b + 4 c + 3 d <= 14\nBinary\n a b c d\nEnd\n"

var knapsack = fmt.Sprintf("model: {inline: %q}", knapsackFile)

func (s space) awaitOptimum(job *v1alpha1.SolveJob, optimum float64) {
	s.Helper()
	s.awaitSuccess(job)
	if status := job.Status; status.Result != "Optimal" || *status.Objective != optimum || *status.Bound != optimum {
		s.Errorf("%s: %s, want Optimal at %v", reference(job), ready(job).Message, optimum)
	}
	s.artifacts(job)
}

// trainThenSolve applies the two samples with no store, and then uses their policy on the public instance la01.
func trainThenSolve(s space) {
	s.kubectl("apply", "--filename=config/samples/trainjob.yaml", "--filename=config/samples/solvejob.yaml")
	training, sample := named[v1alpha1.TrainJob]("shops"), named[v1alpha1.SolveJob]("tonight")
	s.await(sample, "to wait for its policy", func() bool { return ready(sample).Reason == "WaitingForPolicy" })
	s.awaitSuccess(training)
	if len(s.artifacts(training)[v1alpha1.PolicyFile]) == 0 || training.Status.Accuracy == nil {
		s.Fatalf("the training gave no network: %s", ready(training).Message)
	}
	s.kubectl("wait", "--for=condition=Ready", reference(sample), "--timeout="+timeout.String())
	s.awaitSuccess(sample)
	if pinned := sample.Status.Policy; pinned == nil || pinned.SHA256 != training.Status.LastGood.SHA256 || sample.Status.Result != "Optimal" {
		s.Errorf("the sample ended with %q and the policy %+v", ready(sample).Message, pinned)
	}
	native := start[v1alpha1.SolveJob](s, "native", `model: {generate: {family: jobshop, size: 7x4, seed: 1000000}}, engine: jobshop`)
	s.awaitOptimum(native, *sample.Status.Objective)
	if count(sample.Status.PolicyDecisions) == 0 {
		s.Errorf("the network made no decision in %d nodes; notes: %q", count(sample.Status.Nodes), sample.Status.Notes)
	}

	s.Run("la01", func(t *testing.T) {
		s := space{t, s.namespace}
		s.kubectl("create", "configmap", "la01", "--from-file", fixture.Path(t, "jobshop", "standard_layout", "la01.txt"))
		la01 := start[v1alpha1.SolveJob](s, "la01", `model: {configMap: {name: la01}}, engine: scip, policyRef: {name: shops}`,
			`pod: {resources: {requests: {cpu: 500m}}}`)
		s.watchFiguresMove(la01)
		s.awaitOptimum(la01, 666)
		if count(la01.Status.PolicyDecisions) == 0 {
			t.Errorf("the network made no decision in %d nodes", count(la01.Status.Nodes))
		}
		t.Logf("%s, with %d decisions by the network", ready(la01).Message, count(la01.Status.PolicyDecisions))
	})
	s.Log("\n" + s.kubectl("get", "espalier"))
}

// runningRow finds the gap and the nodes, which follow the objective.
var runningRow = regexp.MustCompile(`Running +[0-9.]+ +([0-9.]+) +([0-9]+) `)

// watchFiguresMove waits until kubectl get has shown two gaps and two node counts for a solve that still runs.
func (s space) watchFiguresMove(job *v1alpha1.SolveJob) {
	gaps, nodes := map[string]bool{}, map[string]bool{}
	var shown []string
	s.await(job, "to show its gap and nodes moving", func() bool {
		if job.Status.Gap == nil {
			return false
		}
		row := s.kubectl("get", reference(job), "--no-headers")
		if match := runningRow.FindStringSubmatch(row); match != nil && (!gaps[match[1]] || !nodes[match[2]]) {
			gaps[match[1]], nodes[match[2]] = true, true
			shown = append(shown, row)
		}
		return len(gaps) > 1 && len(nodes) > 1
	})
	s.Log("\n" + strings.Join(shown, ""))
}

// solveThroughS3 reads a model from the store and writes to it. A resource that is created again adopts the result.
func solveThroughS3(s space) {
	key := s.namespace + "/knapsack.lp"
	writeS3(s, key, knapsackFile)
	model := fmt.Sprintf("model: {uri: %q}", s3URI(key))
	job := start[v1alpha1.SolveJob](s, "week-37", model, inS3())
	s.awaitOptimum(job, 21)

	s.kubectl("delete", reference(job))
	again := start[v1alpha1.SolveJob](s, "week-37", model, inS3())
	s.awaitOptimum(again, 21)
	if first, second := job.Status.Artifacts.URI, again.Status.Artifacts.URI; first != second {
		s.Errorf("the model was solved twice: in %s and in %s", first, second)
	}
}

// fetchFromEachPlace reads results from a ConfigMap, a claim and S3 with the kubectl plugin.
func fetchFromEachPlace(s space) {
	needOwnCluster(s)
	s.createClaim("results", "local")
	inConfigMap := start[v1alpha1.SolveJob](s, "in-configmap", knapsack)
	inClaim := start[v1alpha1.SolveJob](s, "in-claim", knapsack, `output: {uri: "pvc://results/solved"}`)
	inStore := start[v1alpha1.SolveJob](s, "in-store", knapsack, inS3())
	s.awaitOptimum(inConfigMap, 21)
	s.checkFetch(inConfigMap, s.artifacts(inConfigMap))
	s.awaitOptimum(inStore, 21)
	s.checkFetch(inStore, s.artifacts(inStore))
	s.awaitSuccess(inClaim)
	s.checkFetch(inClaim, map[string][]byte{"solution.sol": s.artifacts(inStore)["solution.sol"]})
}

// longestName runs two resources whose names are as long as can be, and differ only at the end.
func longestName(s space) {
	stem := strings.Repeat("plans.week-37.", 18)
	first, second := start[v1alpha1.SolveJob](s, stem+"a", knapsack), start[v1alpha1.SolveJob](s, stem+"b", knapsack)
	s.awaitOptimum(first, 21)
	s.awaitOptimum(second, 21)
}

func sidecarThatNeverExits(s space) {
	needOwnCluster(s)
	s.kubectl("apply", "--filename=test/e2e/testdata/sidecar.yaml")
	eventually(s, "the API server to inject sidecars", func() bool {
		output, _ := try("", "kubectl", "run", "probe", "--namespace=default", "--image", shellImage, "--labels=mesh=on", "--dry-run=server", "--output=yaml")
		return strings.Contains(output, "name: proxy")
	})
	job := start[v1alpha1.SolveJob](s, "meshed", knapsack, `pod: {labels: {mesh: "on"}}`)
	var seen []corev1.Pod
	eventually(s, "a pod", func() bool { seen = s.pods(job); return len(seen) > 0 })
	if first := seen[0].Spec.Containers[0].Name; first != "proxy" {
		s.Fatalf("the pod's first container is %s, want the sidecar", first)
	}
	s.awaitOptimum(job, 21)
	s.awaitNoRunningPod(job)

	s.limitPods(1)
	batch := start[v1alpha1.SimulationBatch](s, "in-turn", shaft, inS3(), `sample: {count: 6}, pods: 2, retries: 0, pod: {labels: {mesh: "on"}}`)
	s.awaitSuccess(batch)
	s.table(batch, 6)
}
