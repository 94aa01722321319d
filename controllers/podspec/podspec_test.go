package podspec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/placement"
)

func newPlan(t *testing.T, r v1alpha1.Resource) *Plan {
	t.Helper()
	in := &Installation{Image: "solver:1", ReadsLogs: true}
	output, err := ChooseOutput(r, in)
	if err != nil {
		t.Fatal(err)
	}
	return &Plan{Installation: in, Output: output}
}

func taskOf(t *testing.T, r v1alpha1.Resource, plan *Plan) (task wire.Task) {
	t.Helper()
	text, err := Task(r, plan)
	if err := errors.Join(err, json.Unmarshal(text, &task)); err != nil {
		t.Fatal(err)
	}
	return task
}

// env gives a variable's value, or the resource that it is taken from.
func env(job *batchv1.Job, name string) string {
	for _, variable := range job.Spec.Template.Spec.Containers[0].Env {
		if variable.Name == name && variable.ValueFrom != nil {
			return variable.ValueFrom.ResourceFieldRef.Resource
		} else if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

// claims lists the pod's claims, each marked ro or rw.
func claims(job *batchv1.Job) string {
	var list []string
	for _, volume := range job.Spec.Template.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ReadOnly {
			list = append(list, claim.ClaimName+":ro")
		} else if claim != nil {
			list = append(list, claim.ClaimName+":rw")
		}
	}
	return strings.Join(list, " ")
}

func TestRequestsAndThreads(t *testing.T) {
	for name, test := range map[string]struct {
		resources         string
		limitRange        []corev1.ResourceName
		requests, threads string
	}{
		"defaults":                   {"", nil, "cpu=500m memory=256Mi", "requests.cpu"},
		"a limit":                    {"limits: {cpu: 1500m, memory: 1Gi}", nil, "cpu=1500m memory=1Gi", "2"},
		"a request under a limit":    {"requests: {cpu: 1}, limits: {cpu: 4}", nil, "cpu=1 memory=256Mi", "4"},
		"memory alone":               {"limits: {memory: 1Gi}", nil, "cpu=500m memory=1Gi", "requests.cpu"},
		"a LimitRange for the CPU":   {"", []corev1.ResourceName{"cpu"}, "memory=256Mi", "requests.cpu"},
		"a LimitRange for both":      {"", []corev1.ResourceName{"cpu", "memory"}, "", "requests.cpu"},
		"a request and a LimitRange": {"requests: {cpu: 200m}", []corev1.ResourceName{"cpu", "memory"}, "cpu=200m", "requests.cpu"},
	} {
		r := fake.Resource(t, "SolveJob", "pod: {resources: {"+test.resources+"}}")
		plan := newPlan(t, r)
		for _, name := range test.limitRange {
			item := corev1.LimitRangeItem{DefaultRequest: corev1.ResourceList{name: resource.MustParse("100m")}}
			plan.LimitRanges = append(plan.LimitRanges, corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}})
		}
		job := Job(r, plan)
		var requests []string
		for name, amount := range job.Spec.Template.Spec.Containers[0].Resources.Requests {
			requests = append(requests, fmt.Sprintf("%s=%s", name, &amount))
		}
		slices.Sort(requests)
		if got := strings.Join(requests, " "); got != test.requests || env(job, "GOMAXPROCS") != test.threads {
			t.Errorf("%s: got %q and threads from %q", name, got, env(job, "GOMAXPROCS"))
		}
	}
}

func TestFSGroupNeverReachesAUsersFilesUnasked(t *testing.T) {
	for name, test := range map[string]struct {
		kind, spec string
		fsGroup    int64
		checked    int
	}{
		"no claim":                 {"SolveJob", "", 65532, 0},
		"a claim to read":          {"SolveJob", "warmStart: {uri: 'pvc://old/a.sol'}, pod: {volumes: [{mountPath: /a, claim: a, readOnly: true}]}", 65532, 0},
		"the manager's own claim":  {"TrainJob", "pod: {runAsUser: 7}", 7, 0},
		"an output claim":          {"SolveJob", "output: {uri: 'pvc://data/out'}", 0, 1},
		"a volume":                 {"SolveJob", "pod: {volumes: [{mountPath: /a, claim: a}]}", 0, 1},
		"a volume beside our own":  {"TrainJob", "pod: {volumes: [{mountPath: /a, claim: a}]}", 0, 2},
		"a group that's asked for": {"SolveJob", "output: {uri: 'pvc://data/out'}, pod: {fsGroup: 9}", 9, 0},
	} {
		r := fake.Resource(t, test.kind, test.spec)
		plan := newPlan(t, r)
		got := ptr.Deref(Job(r, plan).Spec.Template.Spec.SecurityContext.FSGroup, 0)
		if checked := taskOf(t, r, plan).WritableClaims; got != test.fsGroup || len(checked) != test.checked {
			t.Errorf("%s: fsGroup is %d, and the pod checks %v", name, got, checked)
		}
	}
}

func TestOnlyEmptyClaimsAreTakenOver(t *testing.T) {
	r := fake.Resource(t, "SimulationBatch", "pods: 3, output: {uri: 'pvc://new/out'}, pod: {volumes: [{mountPath: /a, claim: full}, {mountPath: /b, claim: input, readOnly: true}]}")
	plan, attempt := newPlan(t, r), &r.RunStatus().Attempt
	attempt.EmptyClaims = []string{"new", "input", "strangers"}
	job := Job(r, plan)
	if claims(job) != "new:rw" || *job.Spec.Template.Spec.SecurityContext.FSGroup != 65532 || job.Spec.Completions != nil {
		t.Errorf("the Job mounts %q, and is %+v", claims(job), job.Spec)
	}
	attempt.EmptyClaims, attempt.ClaimsOwned = nil, true
	job = Job(r, plan)
	if claims(job) != "full:rw input:ro new:rw" || job.Spec.Template.Spec.SecurityContext.FSGroup != nil || taskOf(t, r, plan).WritableClaims != nil {
		t.Errorf("the work's Job mounts %q, and is %+v", claims(job), job.Spec)
	}
}

func TestShards(t *testing.T) {
	r := fake.Resource(t, "SimulationBatch", "pods: 4, output: {uri: 's3://out'}")
	for want, finished := range map[string][]int32{"4 of 4: ": nil, "2 of 4: 1 3": {0, 2}} {
		r.RunStatus().Attempt.FinishedShards = finished
		job := Job(r, newPlan(t, r))
		got := fmt.Sprintf("%d of %s: %s", *job.Spec.Completions, env(job, wire.ShardsEnv), env(job, wire.ShardListEnv))
		if got != want || *job.Spec.Parallelism != *job.Spec.Completions || job.Spec.BackoffLimitPerIndex == nil {
			t.Errorf("got %q, want %q, in %+v", got, want, job.Spec)
		}
	}
}

func TestFailurePolicy(t *testing.T) {
	rules := podFailurePolicy(batchv1.PodFailurePolicyActionFailJob).Rules
	if rules[0].Action != batchv1.PodFailurePolicyActionIgnore || rules[0].OnPodConditions[0].Type != corev1.DisruptionTarget {
		t.Errorf("the first rule is %+v", rules[0])
	}
	actions := map[int32]batchv1.PodFailurePolicyAction{}
	for _, rule := range rules[1:] {
		for _, code := range rule.OnExitCodes.Values {
			actions[code] = rule.Action
		}
	}
	if !maps.Equal(actions, map[int32]batchv1.PodFailurePolicyAction{2: "FailJob", 3: "FailJob", 4: "Ignore"}) {
		t.Errorf("the actions are %v", actions)
	}
}

func TestChooseOutput(t *testing.T) {
	noStore, withStore, noLogs := Installation{ReadsLogs: true}, Installation{DefaultStore: "gs://all", ReadsLogs: true}, Installation{}
	for _, test := range []struct {
		in               Installation
		kind, spec, want string
	}{
		{withStore, "SolveJob", "", "gs://all"},
		{withStore, "SolveJob", "output: {uri: 's3://mine'}", "s3://mine"},
		{withStore, "SolveJob", "output: {uri: results}", "OutputRequired: spec.output.uri would be lost"},
		{withStore, "SolveJob", "output: {uri: 'pvc://../bin'}", "InvalidSettings: A pvc:// address"},
		{withStore, "SolveJob", "warmStart: {uri: 'pvc://../bin'}", "InvalidSettings: A pvc:// address"},
		{withStore, "SimulationBatch", "optimizeRun: {name: other, runHash: a, batch: 1}", "InvalidSettings: spec.optimizeRun"},
		{noStore, "SolveJob", "", "in the log: /tmp/results"},
		{noStore, "SolveJob", "schedule: '@daily'", "in the log: pvc://week-"},
		{noStore, "SolveJob", "pods: 2", "OutputRequired: Set spec.output: several pods"},
		{withStore, "SolveJob", "history: {uri: past}", "InvalidSettings: spec.history.uri"},
		{noStore, "TrainJob", "", "in the log: pvc://week-"},
		{noStore, "SimulationBatch", "pods: 2", "OutputRequired: Set spec.output: several pods"},
		{noStore, "OptimizeRun", "pods: 2", "OutputRequired: Set spec.output: several pods"},
		{noLogs, "SolveJob", "", "OutputRequired: Set spec.output: there is no default store, and the manager may not read"},
		{noLogs, "OptimizeRun", "pods: 2, output: {uri: 's3://mine'}", "InvalidSettings: Unset spec.pods"},
	} {
		r := fake.Resource(t, test.kind, test.spec)
		output, err := ChooseOutput(r, &test.in)
		got := output.URI
		if output.InLog {
			got = "in the log: " + got
		}
		if refusal, ok := errors.AsType[*diagnose.StatusError](errors.Join(err, Check(r, &test.in, nil))); ok {
			got = refusal.Reason + ": " + refusal.Message
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s {%s}: got %q, want %q", test.kind, test.spec, got, test.want)
		}
	}
}

func TestLeaderAndHelpers(t *testing.T) {
	r := fake.Resource(t, "SolveJob", "pods: 3, output: {uri: 's3://out'}, history: {uri: 'pvc://past/weeks'}")
	plan := newPlan(t, r)
	plan.GPUs = &placement.Plan{Resource: "nvidia.com/gpu", Count: 1}
	for want, job := range map[string]*batchv1.Job{"1 of 3: 0, GPU true, past:rw": Job(r, plan), "2 of 3: 1 2, GPU false, past:rw": HelpersJob(r, *plan)} {
		gpu := asksForGPU(job.Spec.Template.Spec.Containers[0].Resources)
		if got := fmt.Sprintf("%d of %s: %s, GPU %v, %s", *job.Spec.Completions, env(job, wire.ShardsEnv), env(job, wire.ShardListEnv), gpu, claims(job)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheManagersOwnClaimIsPrunedUnasked(t *testing.T) {
	for spec, want := range map[string]bool{"schedule: '@daily'": true, "schedule: '@daily', output: {uri: 'pvc://theirs'}": false, "": false} {
		r := fake.Resource(t, "SolveJob", spec)
		if got := strings.Contains(string(taskOf(t, r, newPlan(t, r)).Resource), `"keepResults":10`); got != want || r.RunSpec().KeepResults != 0 {
			t.Errorf("{%s}: got %v", spec, got)
		}
	}
}

func TestPodDefaults(t *testing.T) {
	const defaults = `{resources: {requests: {cpu: 2}, limits: {cpu: 4, memory: 8Gi}}, nodeSelector: {pool: batch}, tolerations: [{key: batch}],
		serviceAccountName: solver, labels: {team: all, tier: night}}`
	for spec, want := range map[string]string{
		"":                                     "2/4 8Gi map[pool:batch] 1 solver all night",
		"pod: {resources: {limits: {cpu: 1}}}": "1/1 8Gi map[pool:batch] 1 solver all night",
		"pod: {nodeSelector: {disk: ssd}, tolerations: [{key: a}]}": "2/4 8Gi map[disk:ssd] 2 solver all night",
		"pod: {resources: {limits: {nvidia.com/gpu: 1}}}":           "2/4 8Gi map[] 1 solver all night",
		"pod: {serviceAccountName: mine, labels: {team: plans}}":    "2/4 8Gi map[pool:batch] 1 mine plans night",
	} {
		r := fake.Resource(t, "SimulationBatch", spec)
		plan := newPlan(t, r)
		if err := yaml.UnmarshalStrict([]byte(defaults), &plan.PodDefaults); err != nil {
			t.Fatal(err)
		}
		job := Job(r, plan)
		pod := job.Spec.Template.Spec
		resources := pod.Containers[0].Resources
		got := fmt.Sprintf("%s/%s %s %v %d %s %s %s", resources.Requests.Cpu(), resources.Limits.Cpu(), resources.Limits.Memory(),
			pod.NodeSelector, len(pod.Tolerations), pod.ServiceAccountName, job.Labels["team"], job.Spec.Template.Labels["tier"])
		if got != want {
			t.Errorf("{%s}: got %q, want %q", spec, got, want)
		}
	}
}
