package lifecycle

import (
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

const (
	solve = "SolveJob"
	train = "TrainJob"
	batch = "SimulationBatch"
)

func TestWhatAnEditStarts(t *testing.T) {
	const (
		restarts = "Pending Starting 2"
		runs     = "Running Running 1"
		failed   = "Failed BadInput 1"
		done     = "Succeeded Optimal 1"
	)
	for spec, want := range map[string][3]string{ // while running, after a failure, after a success
		"":                            {runs, failed, done},
		"keepJob: 2h":                 {runs, failed, done},
		"gapLimit: 0.01":              {restarts, restarts, restarts},
		"runID: again":                {restarts, restarts, restarts},
		"threads: 2":                  {restarts, restarts, done},
		"output: {uri: 'gs://b'}":     {restarts, restarts, done},
		"pod: {env: [{name: SCALE}]}": {restarts, restarts, done},
		"retries: 5":                  {runs, restarts, done},
		"deadline: 10h":               {runs, restarts, done},
		"suspend: true":               {"Suspended Suspended 1", failed, done},
	} {
		stopsIfTold := func(s *sim) {
			if len(s.seen.Jobs) == 0 {
				s.seen.Pods = nil
			}
		}
		tell(t, map[string]story{
			spec + " while running":   {solve, "", []event{works, edit(spec), stopsIfTold}, want[0]},
			spec + " after a failure": {solve, "", []event{refused, edit(spec)}, want[1]},
			spec + " after a success": {solve, "", []event{solved, edit(spec)}, want[2]},
		})
	}
}

func TestAnEvaluatorsEnvironmentOutdatesItsResult(t *testing.T) {
	const scaled = "pod: {env: [{name: SCALE, value: '2'}]}"
	completed := finishes(fake.Done("Completed", "{}", nil))
	upgraded := func(s *sim) { s.r.RunStatus().Attempt.EnvHash = "" }
	tell(t, map[string]story{
		"during the batch": {batch, "", []event{works, edit(scaled), expect("Pending Stopping 1"), podsGone, completed}, "Succeeded Completed 2"},
		"after it":         {batch, "", []event{completed, edit(scaled)}, "Pending Starting 2"},
		"another setting":  {batch, "", []event{completed, edit("pod: {nodeSelector: {a: b}}")}, "Succeeded Completed 1"},
		"an upgrade":       {batch, scaled, []event{completed, upgraded}, "Succeeded Completed 1"},
	})
}

func TestRuns(t *testing.T) {
	week := func(text string) event { return inputs(Inputs{Digests: []string{"models/week.lp=" + text}}) }
	missing := inputs(Inputs{Missing: "ConfigMap models"})
	forgetsStatus := func(s *sim) { *s.r.RunStatus() = v1alpha1.RunStatus{} }
	noArtifacts := is("artifacts", func(s *sim) *v1alpha1.Artifacts { return s.r.RunStatus().Artifacts }, nil)
	tell(t, map[string]story{
		"a new run waits for the old pod": {solve, "", []event{works, edit("seed: 1"), liveJobs(0)}, "Pending Stopping 1"},
		"the old run's answer is ignored": {solve, "", []event{works, edit("seed: 1"), then(fake.Exited(fake.Optimal())), noArtifacts}, "Pending Starting 2"},
		"a result beats a suspension":     {solve, "", []event{together(solved, jobDeleted, edit("suspend: true"))}, "Succeeded Optimal 1"},
		"a Job made before a crash":       {solve, "", []event{together(solved, forgetsStatus)}, "Succeeded Optimal 1"},
		"a deleted Job":                   {solve, "retries: 0", []event{works, jobDeleted, expect("Pending Stopping 1"), then(fake.Stopped)}, "Pending Starting 2"},
		"a missing ConfigMap":             {solve, "", []event{together(missing, edit("seed: 1"))}, "Pending ConfigMapMissing 1: models"},
		"a ConfigMap that changes":        {solve, "", []event{week("a"), solved, week("b")}, "Pending Starting 3"},
		"a ConfigMap that comes back":     {solve, "", []event{week("a"), solved, missing, expect("Succeeded Optimal 2"), week("a")}, "Succeeded Optimal 2"},
		"time suspended does not count": {solve, "deadline: 1h", []event{
			after(40 * time.Minute), edit("deadline: 1h, suspend: true"), after(5 * time.Hour), edit("deadline: 1h"),
			after(19 * time.Minute), works, expect("Running Running 2"), after(time.Minute), liveJobs(0),
		}, "Failed DeadlineExceeded 2: 1h"},
		"a finished Job is kept":  {solve, "", []event{solved, after(59 * time.Minute), liveJobs(1), after(time.Minute), liveJobs(0), podsGone}, "Succeeded Optimal 1"},
		"a Job that does not end": {solve, "", []event{pod(fake.Exited(fake.Optimal())), liveJobs(1), after(windDown), liveJobs(0)}, "Succeeded Optimal 1"},
	})
}

func TestFailures(t *testing.T) {
	denied := pod(fake.Exited(wire.Summary{ExitCode: wire.ExitRetry, Reason: "Error", Message: "access denied"}))
	givesUp := func(failed int32) event {
		return jobEnds(batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded, failed)
	}
	twice := func(changes ...fake.Change) []event { return []event{pod(changes...), podsGone, pod(changes...)} }
	says := func(message string) event {
		return pod(fake.Terminated(corev1.ContainerStateTerminated{Message: message}))
	}
	noSandbox := fake.Condition(corev1.PodCondition{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(epoch)})
	created := func(pod *corev1.Pod) { pod.Status.ContainerStatuses[0].ContainerID = "containerd://1" }
	newDefaults := func(s *sim) { s.seen.DefaultsHash = "new" }
	tell(t, map[string]story{
		"the Job retries":    {solve, "", []event{denied}, "Pending Error 1: Trying again. Pod pod-0 failed: access denied"},
		"retries run out":    {solve, "retries: 1", []event{denied, givesUp(2)}, "Failed Error 1: No retries are left"},
		"retries are raised": {solve, "retries: 1", []event{denied, edit("retries: 2"), givesUp(2), denied, givesUp(1)}, "Failed Error 2"},
		"a full disk":        {solve, "retries: 1", twice(fake.Stopped, fake.Message("ephemeral storage exceeds 1Mi")), "Failed DiskFull 2: 1Mi"},
		"a full node":        {solve, "retries: 1", twice(fake.Crashed(137), fake.Disrupted("low on resource: memory")), "Failed OutOfMemory 2"},
		"a panic":            {solve, "retries: 1", twice(fake.Crashed(2)), "Failed PodFailed 2: no summary"},
		"behind a sidecar":   {solve, "retries: 1", twice(fake.Crashed(1), fake.Sidecar), "Failed PodFailed 2"},
		"a sidecar stays":    {solve, "", []event{pod(fake.Exited(fake.Optimal()), fake.Sidecar), liveJobs(0)}, "Succeeded Optimal 1"},
		"a pod collected":    {solve, "retries: 0", []event{together(solved, podsGone), solved}, "Succeeded Optimal 2"},
		"cut-off summaries": {solve, "", []event{says(""), says(`{"exitCode":0,"reas`), says("{}"), says(`{"exitCode":2,"reason":"BadInput"}`)},
			"Failed ResultLost 4: without a whole summary"},
		"a lost node": {solve, "retries: 0", []event{
			pod(fake.Running, fake.NodeLost, fake.Deleted(epoch)), after(119 * time.Second), expect("Pending NodeLost 1: node-1"), after(time.Second),
		}, "Pending Starting 2"},
		"a reboot":                {solve, "", []event{pod(noSandbox, created), after(30 * time.Second), podsGone}, "Pending Starting 2"},
		"a slow pull":             {solve, "", []event{pod(noSandbox, fake.Waiting("ErrImagePull", "")), after(time.Hour)}, "Pending ImagePullFailed 1"},
		"new defaults, stuck Job": {solve, "", []event{pod(fake.Waiting("ImagePullBackOff", "")), newDefaults, podsGone}, "Pending Starting 2"},
		"new defaults, busy Job":  {solve, "", []event{works, newDefaults}, "Running Running 1"},
	})
}

func TestEvictedPodsAreReplacedAtOnce(t *testing.T) {
	shards := func(first int, count int, changes ...fake.Change) (list []*corev1.Pod) {
		for i := range count {
			list = append(list, fake.Pod(append(slices.Clone(changes), fake.Index(first+i))...))
		}
		return list
	}
	evicted := []fake.Change{fake.Stopped, fake.Disrupted("drain")}
	allWork := pods(shards(0, 8, fake.Running)...)
	queued := func(s *sim) { s.r.SetLabels(map[string]string{children.LabelQueue: "night"}) }
	tell(t, map[string]story{
		"one pod":               {solve, "retries: 0", []event{works, pod(evicted...)}, "Pending Starting 2"},
		"gone before it's seen": {solve, "retries: 0", []event{works, podsGone}, "Pending Starting 2"},
		"with a hasty verdict":  {solve, "retries: 0", []event{works, pod(fake.Exited(fake.BadInput()), fake.Disrupted("shutdown"))}, "Pending Starting 2"},
		"a drained node": {batch, "pods: 8, retries: 0", []event{
			allWork, pods(append(shards(0, 7, evicted...), shards(7, 1, fake.Exited(fake.ShardDone()))...)...), finishedAre(7),
		}, "Pending Starting 2"},
		"other shards work on":    {batch, "pods: 8", []event{allWork, pods(append(shards(0, 7, evicted...), shards(7, 1, fake.Running)...)...)}, "Running Running 1"},
		"a queue's admission":     {solve, "", []event{queued, works, pod(evicted...)}, "Pending Interrupted 2"},
		"a pod that never ran":    {solve, "", []event{pod(evicted...)}, "Pending Interrupted 1"},
		"a pod that stops itself": {solve, "", []event{works, pod(fake.Stopped)}, "Pending Interrupted 1"},
	})
}

func finishedAre(shards ...int32) event {
	return is("finished shards", func(s *sim) []int32 { return s.r.RunStatus().Attempt.FinishedShards }, shards)
}

func TestShardsWithSidecarsRunInTurn(t *testing.T) {
	lingering := func(index int) *corev1.Pod {
		return fake.Pod(fake.Index(index), fake.Exited(fake.ShardDone()), fake.Sidecar)
	}
	merged := pod(fake.Index(0), fake.Exited(fake.Done("Completed", "{}", nil)), fake.Sidecar)
	noRoom := fake.Pod(fake.Index(1), fake.Unscheduled("Unschedulable", ""))
	const serves = "optimizeRun: {name: a, runHash: b, batch: 1}, "
	tell(t, map[string]story{
		"a quota for two of five": {batch, "pods: 5, retries: 0", []event{
			pods(lingering(0), fake.Pod(fake.Index(1), fake.Running)), expect("Running Running 1"),
			pods(lingering(0), lingering(1)), podsGone, finishedAre(0, 1),
			pods(lingering(0), lingering(2)), podsGone, finishedAre(0, 1, 2, 4),
			merged, liveJobs(0),
		}, "Succeeded Completed 3"},
		"a node for one":     {batch, "pods: 2", []event{pods(lingering(0), noRoom), podsGone, finishedAre(0)}, "Pending Starting 2"},
		"a search's batch":   {batch, serves + "pods: 2", []event{pods(lingering(0)), podsGone, pods(lingering(0))}, "Succeeded ShardDone 2"},
		"nobody merged":      {batch, "pods: 2", []event{pods(lingering(0), lingering(1)), podsGone, finishedAre()}, "Pending Starting 2"},
		"new settings, anew": {batch, "pods: 2", []event{pods(lingering(0)), edit("pods: 3"), podsGone, finishedAre()}, "Pending Starting 2"},
	})
}

func TestHelpersFollowTheirLeader(t *testing.T) {
	const spec = "pods: 4"
	noRoom := pod(fake.Unscheduled("Unschedulable", "1 Insufficient cpu"))
	tell(t, map[string]story{
		"they start after it":       {solve, spec, []event{pod(), liveJobs(1), works, liveJobs(2)}, "Running Running 1"},
		"they end with it":          {solve, spec, []event{works, solved, liveJobs(1)}, "Succeeded Optimal 1"},
		"they outlive its eviction": {solve, spec, []event{works, pod(fake.Stopped, fake.Disrupted("drain")), podsGone, liveJobs(2)}, "Pending Starting 1"},
		"they make room for it":     {solve, spec, []event{works, noRoom, liveJobs(1), works, liveJobs(2)}, "Running Running 1"},
		"they are suspended":        {solve, spec, []event{works, edit(spec + ", suspend: true"), liveJobs(0)}, "Suspended Suspended 1"},
		"their number changes":      {solve, spec, []event{works, edit("pods: 2"), podsGone, liveJobs(1)}, "Pending Starting 2"},
	})
}

func TestAnEmptyClaimIsTakenOverOnce(t *testing.T) {
	closed := finishes(wire.Summary{ExitCode: wire.ExitBadInput, Reason: "ClaimNotWritable", EmptyClaims: []string{"new"}})
	emptyClaims := func(want ...string) event {
		return is("empty claims", func(s *sim) []string { return s.r.RunStatus().Attempt.EmptyClaims }, want)
	}
	takenOver := pod(fake.Crashed(0))
	tell(t, map[string]story{
		"one pod":        {solve, "retries: 0", []event{closed, emptyClaims("new"), takenOver, emptyClaims(), solved}, "Succeeded Optimal 3"},
		"shards":         {batch, "pods: 2", []event{closed, takenOver, emptyClaims()}, "Pending Starting 3"},
		"to no avail":    {solve, "", []event{closed, takenOver, closed}, "Failed ClaimNotWritable 3"},
		"another output": {solve, "", []event{closed, edit("output: {uri: 's3://b'}"), emptyClaims()}, "Pending Starting 3"},
	})
}

func TestPreferredGPU(t *testing.T) {
	const spec = "gpu: {count: 2, minMemory: 20Gi, need: preferred}"
	noNode := pod(fake.Unscheduled("Unschedulable", "no node matches"))
	reserves := func(want bool) event {
		return is("reserves GPUs", func(s *sim) bool { return ReservesGPUs(s.r) }, want)
	}
	givesUp := []event{noNode, reserves(true), after(10 * time.Minute), podsGone, reserves(false)}
	tell(t, map[string]story{
		"waits":           {batch, spec, []event{noNode, after(9 * time.Minute)}, "Pending Unschedulable 1: up to 10m0s for a GPU (spec.gpu.fallbackAfter). Asked for 2 x GPU"},
		"falls back":      {batch, spec, givesUp, "Pending Starting 2"},
		"tries on edit":   {batch, spec, slices.Concat(givesUp, []event{edit("gpu: {}"), reserves(true)}), "Pending Starting 3"},
		"gets one":        {batch, spec, []event{noNode, works, after(time.Hour)}, "Running Running 1"},
		"required":        {batch, "gpu: {}", []event{noNode, after(time.Hour)}, "Pending Unschedulable 1"},
		"cannot use them": {solve, spec, []event{reserves(false)}, "Pending Starting 1"},
	})
}

func FuzzSummary(f *testing.F) {
	for _, summary := range []wire.Summary{fake.Optimal(), fake.BadInput(), {Reason: "no spaces"}, {Reason: "Done", Artifacts: &v1alpha1.Artifacts{ConfigMap: "other"}}} {
		message, _ := summary.TerminationMessage()
		f.Add(string(message), int32(summary.ExitCode))
	}
	f.Fuzz(func(t *testing.T, message string, code int32) {
		r := play(t, solve, "", pod(fake.Terminated(corev1.ContainerStateTerminated{ExitCode: code, Message: message}))).r
		cause, artifacts := diagnose.CauseOf(r), r.RunStatus().Artifacts
		if strings.Contains(cause.Reason, " ") || len(cause.Message) > wire.MaxMessageBytes || artifacts != nil && artifacts.ConfigMap != "" {
			t.Errorf("%q gave %+v", message, r.RunStatus())
		}
	})
}

func TestEndangeredPod(t *testing.T) {
	inLog := func(pod *corev1.Pod) { pod.Annotations[children.AnnotationResultInLog] = "true" }
	for name, test := range map[string]struct {
		change event
		want   bool
	}{
		"at work":     {after(time.Minute), false},
		"finished":    {then(fake.Exited(fake.Optimal())), false},
		"suspended":   {edit("deadline: 1h, suspend: true"), true},
		"a new limit": {edit("deadline: 1h, timeLimit: 5m"), true},
		"too late":    {after(time.Hour), true},
		"evicted":     {then(fake.Deleted(epoch)), true},
		"killed":      {then(fake.Crashed(137)), true},
		"Job deleted": {jobDeleted, true},
	} {
		s := play(t, solve, "deadline: 1h", pod(fake.Running, inLog))
		test.change(s)
		before, seen := s.r.DeepCopyObject().(v1alpha1.Resource), s.seen
		seen.Jobs = slices.Clone(seen.Jobs)
		s.reconcile()
		if got := EndangeredPod(before, s.r, &seen) != nil; got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
