//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

var (
	faultCount = flag.Int("faults", 6, "the number of faults to inject")
	faultSeed  = flag.Uint64("fault-seed", 1, "the seed of the faults' order, targets and timing")
)

// nodeTimeout is how long Kubernetes takes to give a silent node up and to evict its pods, in hack/cluster.sh.
const nodeTimeout = 65 * time.Second

// workload is a kind's run, which is made again under a new name whenever it finishes.
type workload struct {
	start func(name string) v1alpha1.Resource
	// check compares a finished run with what an undisturbed one gives.
	check   func(finished v1alpha1.Resource, faults int)
	current v1alpha1.Resource
	// faultsAtStart is the number of faults injected before the current run began.
	faultsAtStart int
}

type campaign struct {
	space
	random    *rand.Rand
	workloads []*workload
	injected  int
	finished  []v1alpha1.Resource
}

// randomFaults keeps a run of each kind going while faults strike. Each must end with the right result, which is
// whole, was made once and stays.
func randomFaults(s space) {
	c := &campaign{space: s, random: rand.New(rand.NewPCG(*faultSeed, 0)), workloads: workloads(s)}
	faults := []struct {
		name   string
		inject func() (target string)
	}{
		{"kill the manager", func() string { killManager(s); return "" }},
		{"evict a pod", func() string { return c.strikePod(func(pod corev1.Pod) error { return evict(s, pod) }) }},
		{"kill a pod", func() string { return c.strikePod(kill) }},
		{"delete a Job", func() string { return c.strikePod(c.deleteJobOf) }},
		{"lose a node", c.loseNode},
		{"stop the S3 server", func() string { outage := c.upTo(10 * time.Second); stopS3(s, outage); return outage.String() }},
	}
	for ; c.injected < *faultCount; c.injected++ {
		if c.injected%len(faults) == 0 {
			c.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		// A fault counts only if there is work for it to disturb.
		eventually(s, "a work pod to run", func() bool { c.replaceFinished(); return len(running(s.pods(nil))) > 0 })
		time.Sleep(c.upTo(5 * time.Second))
		fault := faults[c.injected%len(faults)]
		s.Logf("%s fault %d: %s %s", time.Now().Format(time.TimeOnly), c.injected+1, fault.name, fault.inject())
	}
	for _, w := range c.workloads {
		c.collect(w)
	}
	for _, resource := range c.finished {
		before := resource.RunStatus().DeepCopy()
		s.refresh(resource)
		if diff := cmp.Diff(before, resource.RunStatus()); diff != "" {
			s.Errorf("%s changed after it had finished:\n%s", reference(resource), diff)
		}
		s.artifacts(resource)
		s.checkMadeOnce(resource)
	}
	s.Logf("%d runs came through %d faults", len(c.finished), c.injected)
}

func workloads(s space) []*workload {
	const designs, budget = 30, 16
	// The retries are for the faults that look like crashes.
	const common = `retries: 30, pod: {resources: {limits: {cpu: 400m}}}`
	const shop = `model: {generate: {family: jobshop, size: 7x7, seed: 5}}`
	problem := fmt.Sprintf("maxEvaluations: %d, batchSize: 8, seed: 3", budget)
	tally := s.newTally()
	nativeSolve := start[v1alpha1.SolveJob](s, "unbroken", shop, inS3(), `engine: jobshop`)
	wholeSearch := start[v1alpha1.OptimizeRun](s, "unbroken", shaft, inS3(), problem)
	s.awaitSuccess(nativeSolve)
	s.awaitSuccess(wholeSearch)
	solvePods, trainingPods := oneThenTwoPods(), oneThenTwoPods()
	return []*workload{folderWorkload(s, common), {
		start: func(name string) v1alpha1.Resource {
			return start[v1alpha1.SolveJob](s, name, shop, inS3(), common, `engine: scip`, solvePods())
		},
		check: func(job v1alpha1.Resource, _ int) {
			s.awaitOptimum(job.(*v1alpha1.SolveJob), *nativeSolve.Status.Objective)
		},
	}, {
		start: func(name string) v1alpha1.Resource {
			return start[v1alpha1.TrainJob](s, name, inS3(), common, trainingPods(),
				`branching: {instances: {generate: {family: jobshop, size: 7x4}}, method: paper}, budget: 20s`)
		},
		check: func(job v1alpha1.Resource, _ int) {
			if len(s.artifacts(job)[v1alpha1.PolicyFile]) == 0 || job.(*v1alpha1.TrainJob).Status.LastGood == nil {
				s.Errorf("%s has no policy in service", reference(job))
			}
		},
	}, {
		start: func(name string) v1alpha1.Resource {
			return start[v1alpha1.SimulationBatch](s, name, shaft, inS3(), common, pausing(0.7), tally.of(name),
				fmt.Sprintf("sample: {count: %d}, pods: 2", designs))
		},
		check: func(batch v1alpha1.Resource, faults int) {
			s.table(batch, designs)
			tally.checkRepeats(batch, designs, 2*faults*repeatsPerStop)
		},
	}, {
		start: func(name string) v1alpha1.Resource {
			return start[v1alpha1.OptimizeRun](s, name, shaft, inS3(), common, pausing(0.7), tally.of(name), problem, "pods: 2")
		},
		check: func(search v1alpha1.Resource, faults int) {
			if !bytes.Equal(s.table(search, budget), s.table(wholeSearch, budget)) {
				s.Errorf("the table of %s differs from that of an unbroken run", reference(search))
			}
			tally.checkRepeats(search, budget, 2*faults*repeatsPerStop)
		},
	}}
}

// oneThenTwoPods gives a spec's fragment for each run in turn.
func oneThenTwoPods() func() string {
	runs := 0
	return func() string {
		runs++
		return fmt.Sprint("pods: ", 2-runs%2)
	}
}

func (c *campaign) upTo(longest time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(longest))).Round(100 * time.Millisecond)
}

func (c *campaign) replaceFinished() {
	for i, w := range c.workloads {
		if w.current != nil {
			if c.refresh(w.current); !w.current.RunStatus().State.Finished() {
				continue
			}
			c.collect(w)
		}
		w.current, w.faultsAtStart = w.start(fmt.Sprintf("run-%d-%d", i, len(c.finished))), c.injected
	}
}

func (c *campaign) collect(w *workload) {
	c.awaitSuccess(w.current)
	w.check(w.current, c.injected-w.faultsAtStart)
	c.finished = append(c.finished, w.current)
}

// strikePod tries until it has hit a work pod, since one may end just before the blow.
func (c *campaign) strikePod(strike func(corev1.Pod) error) (name string) {
	eventually(c, "a work pod to strike", func() bool {
		pods := running(c.pods(nil))
		if len(pods) == 0 {
			c.replaceFinished()
			return false
		}
		target := pods[c.random.IntN(len(pods))]
		name = target.Name
		return strike(target) == nil
	})
	return name
}

func (c *campaign) deleteJobOf(target corev1.Pod) error {
	_, err := try("", "kubectl", "delete", "job", target.Labels["batch.kubernetes.io/job-name"], "--namespace", c.namespace, "--wait=false")
	return err
}

// loseNode mostly reboots a node. From the second round on, it sometimes stays off until Kubernetes gives it up.
func (c *campaign) loseNode() string {
	node, outage := nodeWithoutS3(c), c.upTo(10*time.Second)
	if c.injected > 6 && c.random.IntN(4) == 0 {
		outage += nodeTimeout
	}
	loseNode(c, node, outage)
	return fmt.Sprint(node, " for ", outage)
}

// checkMadeOnce fails if the store marks no whole result as complete, or if an attempt that began after the first
// such mark made a result of its own. Two that overlap may both finish, as two shards do that end together.
func (s space) checkMadeOnce(resource v1alpha1.Resource) {
	runFolder, _ := path.Split(s.artifactFolder(resource))
	var marker struct{ Folder string }
	must(s, json.Unmarshal(s.readS3(runFolder+"complete.json"), &marker))
	var successes []string
	for name := range s.listS3(runFolder) {
		record, err := s.tryReadS3(path.Join(runFolder, name, "result.json"))
		var ending struct{ ExitCode int }
		if err == nil && json.Unmarshal(record, &ending) == nil && ending.ExitCode == 0 {
			successes = append(successes, name)
		}
	}
	completed := s.listS3(runFolder)["complete.json"].Crtime // an overwrite keeps it
	for _, name := range successes {
		began, err := time.Parse("20060102-150405", name[:strings.LastIndex(name, "-")])
		must(s, err)
		if began.After(completed) {
			s.Errorf("%s ran again in %s, though it was marked complete at %v", reference(resource), name, completed)
		}
	}
	if !slices.Contains(successes, marker.Folder) {
		s.Errorf("the store marks %s as the result of %s, and only %q have finished", marker.Folder, reference(resource), successes)
	}
}
