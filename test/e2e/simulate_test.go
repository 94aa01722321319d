//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

func readSample[Kind any, P pointer[Kind]](s space, file string) P {
	text, err := os.ReadFile("config/samples/" + file)
	must(s, err)
	resource := P(new(Kind))
	must(s, yaml.UnmarshalStrict(text, resource))
	return resource
}

// simulationSamples has the API server check every sample, and runs those that simulate, with no store. The two
// long ones get smaller budgets.
func simulationSamples(s space) {
	s.kubectl("apply", "--dry-run=server", "--recursive", "--filename=config/samples")
	designs := readSample[v1alpha1.SimulationBatch](s, "simulationbatch-designs.yaml")
	sweep := readSample[v1alpha1.SimulationBatch](s, "simulationbatch-tether-net.yaml")
	search := readSample[v1alpha1.OptimizeRun](s, "optimizerun-tether-net.yaml")
	benchmark := readSample[v1alpha1.OptimizeRun](s, "optimizerun-psig20.yaml")
	sweep.Spec.Sample.Count, search.Spec.MaxEvaluations = 4, 4
	for _, resource := range []v1alpha1.Resource{designs, sweep, search, benchmark} {
		s.create(resource)
		s.awaitSuccess(resource)
		s.artifacts(resource)
	}
	if designs.Status.Done != "3/3" || sweep.Status.Done != "4/4" || count(search.Status.Evaluations) != 4 {
		s.Errorf("the samples are not complete:\n%s", s.kubectl("get", "espalier"))
	}
}

func optimizeInForeignImage(s space) {
	search := start[v1alpha1.OptimizeRun](s, "shaft", shaft, `maxEvaluations: 40, seed: 1`)
	s.awaitSuccess(search)
	s.table(search, count(search.Status.Evaluations))
	if best := search.Status.Best; !best.Feasible || best.Objective < 10 || best.Objective > 10.1 {
		s.Errorf("the best design is %+v, want a feasible one within 1%% of 10", best)
	}
}

// evictSuspendAndResume allows no retry and has no store, so the work waits on a claim of the default class.
func evictSuspendAndResume(s space) {
	const designs = 60
	tally := s.newTally()
	batch := start[v1alpha1.SimulationBatch](s, "paused", shaft, pausing(0.4), tally.of("paused"),
		fmt.Sprintf("sample: {count: %d}, retries: 0", designs))
	s.await(batch, "to make progress", func() bool { return count(batch.Status.Succeeded) > 0 })
	evicted := running(s.pods(batch))[0]
	must(s, evict(s, evicted))
	s.await(batch, "to resume in another pod", func() bool {
		return slices.ContainsFunc(running(s.pods(batch)), func(pod corev1.Pod) bool { return pod.UID != evicted.UID })
	})
	s.patchSpec(batch, "suspend: true")
	s.awaitState(batch, v1alpha1.StateSuspended)
	s.awaitNoRunningPod(batch)
	s.patchSpec(batch, "suspend: false")
	s.awaitSuccess(batch)
	s.table(batch, designs)
	tally.checkRepeats(batch, designs, 2) // the one in flight at each stop
}

func failureThresholdStopsAllPods(s space) {
	batch := start[v1alpha1.SimulationBatch](s, "failing", shaft, pausing(0.3), inS3(),
		`evaluator: {env: {FAIL_ABOVE: "2"}}, sample: {count: 10000}, pods: 2, maxFailures: 8`)
	s.awaitState(batch, v1alpha1.StateFailed)
	s.awaitNoRunningPod(batch)
	if why := ready(batch); why.Reason != "TooManyFailures" || !strings.Contains(why.Message, "mesh failed") {
		s.Errorf("the batch ended with %s: %s", why.Reason, why.Message)
	}
	succeeded, failed := count(batch.Status.Succeeded), count(batch.Status.Failed)
	if failed <= 8 || batch.Status.Done != fmt.Sprintf("%d/10000", succeeded+failed) {
		s.Errorf("%d succeeded and %d failed, and done is %s", succeeded, failed, batch.Status.Done)
	}
}

func (s space) limitPods(limit int) {
	s.kubectl("create", "quota", "tight", fmt.Sprint("--hard=pods=", limit))
	s.kubectl("wait", "quota/tight", "--for=jsonpath={.status.hard.pods}")
}

// spreadSearchWithRoomForOnePod would deadlock if the run's own pod only waited for its batches.
func spreadSearchWithRoomForOnePod(s space) {
	s.limitPods(1)
	search := start[v1alpha1.OptimizeRun](s, "cramped", shaft, inS3(), `maxEvaluations: 16, pods: 2`)
	s.awaitSuccess(search)
	s.table(search, 16)
}

// shardsMakeRoomForTheirSearch would deadlock if the shards kept the room that the search's new pod needs.
func shardsMakeRoomForTheirSearch(s space) {
	const budget = 24
	search := start[v1alpha1.OptimizeRun](s, "crowded", shaft, inS3(), pausing(1), fmt.Sprintf("maxEvaluations: %d, pods: 2", budget))
	s.await(search, "to have both shards", func() bool { return len(running(s.pods(nil))) == 3 })
	s.limitPods(2)
	must(s, kill(running(s.pods(search))[0]))
	s.awaitSuccess(search)
	s.table(search, budget)
}

// addSeats gives each node a number of an extended resource, and returns the part of a spec that makes each pod
// take one. More pods than that must then use both nodes.
func (s space) addSeats(name string, perNode int) string {
	name = "e2e.espalier.dev/" + name
	for _, node := range []string{"node1", "node2"} {
		seats := fmt.Sprintf(`{%q: "%d"}`, name, perNode)
		s.kubectl("patch", "node", node, "--subresource=status", "--patch", fmt.Sprintf(`{"status": {"capacity": %s, "allocatable": %[1]s}}`, seats))
	}
	return fmt.Sprintf(`pod: {resources: {limits: {%s: 1}}}`, name)
}

func onBothNodes(pods []corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName != pods[0].Spec.NodeName })
}

// spreadRunsSurviveKills kills a shard, a search's own pod and the manager, under quotas that admit only some shards.
func spreadRunsSurviveKills(s space) {
	const designs, budget = 90, 24
	problem := fmt.Sprintf("maxEvaluations: %d, batchSize: 6, seed: 3", budget)
	batches, searches := s.newTally(), newSpace(s.T).newTally()
	batches.limitPods(2)
	searches.limitPods(3)
	unbroken := newSpace(s.T)
	wholeBatch := start[v1alpha1.SimulationBatch](unbroken, "batch", shaft, inS3(), fmt.Sprintf("sample: {count: %d}", designs))
	wholeSearch := start[v1alpha1.OptimizeRun](unbroken, "search", shaft, inS3(), problem)
	batch := start[v1alpha1.SimulationBatch](batches.space, "batch", shaft, inS3(), pausing(0.5), batches.of("batch"), s.addSeats("batch", 1),
		fmt.Sprintf("sample: {count: %d}, pods: 3", designs))
	search := start[v1alpha1.OptimizeRun](searches.space, "search", shaft, inS3(), pausing(1), searches.of("search"), s.addSeats("search", 2),
		problem, "pods: 3")

	batches.await(batch, "to work on both nodes", func() bool {
		return count(batch.Status.Succeeded) > 0 && onBothNodes(running(batches.pods(batch)))
	})
	must(s, kill(running(batches.pods(batch))[0]))
	searches.await(search, "to work on both nodes", func() bool {
		return onBothNodes(running(searches.pods(nil))) && count(search.Status.Evaluations) > 0
	})
	must(s, kill(running(searches.pods(search))[0]))
	killManager(s)

	batches.awaitSuccess(batch)
	searches.awaitSuccess(search)
	unbroken.awaitSuccess(wholeBatch)
	unbroken.awaitSuccess(wholeSearch)
	if !bytes.Equal(batches.table(batch, designs), unbroken.table(wholeBatch, designs)) {
		s.Error("the batch's table differs from that of one unbroken pod")
	}
	if !bytes.Equal(searches.table(search, budget), unbroken.table(wholeSearch, budget)) {
		s.Error("the search's table differs from that of one unbroken pod")
	}
	batches.checkRepeats(batch, designs, repeatsPerStop)
	searches.checkRepeats(search, budget, repeatsPerStop)
	eventually(s, "the search's batches to be deleted", func() bool {
		var children v1alpha1.SimulationBatchList
		must(s, objects.List(s.Context(), &children, client.InNamespace(searches.namespace)))
		return len(children.Items) == 0
	})
}

// repeatsPerStop bounds the answers that a pod of one worker may take with it: those not yet stored.
const repeatsPerStop = 3
