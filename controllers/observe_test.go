package controllers

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/podspec"
)

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func TestEveryStallExplainsItself(t *testing.T) {
	w := newWorld(t)
	unschedulable := func(message string) func(*batchv1.Job) {
		return func(job *batchv1.Job) {
			pod := w.newPod(job)
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: message}}
			w.must(admin.Status().Update(t.Context(), pod))
		}
	}
	stalls := []struct {
		reason, words string
		cause         func(*batchv1.Job)
	}{
		{diagnose.ImagePullFailed, "example.com/solvercore:1: not found", func(job *batchv1.Job) {
			w.setPod(w.newPod(job), corev1.PodPending, waiting("ErrImagePull", "not found"))
		}},
		{diagnose.ContainerBlocked, `secret "keys" not found`, func(job *batchv1.Job) {
			w.setPod(w.newPod(job), corev1.PodPending, waiting("CreateContainerConfigError", `secret "keys" not found`))
		}},
		{diagnose.Unschedulable, `"data" not found`, unschedulable(`persistentvolumeclaim "data" not found`)},
		{diagnose.MountFailed, `secret "licence" not found`, func(job *batchv1.Job) {
			pod := w.newPod(job)
			w.setPod(pod, corev1.PodPending, waiting("ContainerCreating", ""))
			w.warn(pod, "Pod", "FailedMount", `MountVolume.SetUp failed: secret "licence" not found`)
		}},
		{diagnose.PodRejected, "not created: exceeded quota", func(job *batchv1.Job) {
			w.warn(job, "Job", "FailedCreate", `Error creating: pods "x-abcde" is forbidden: exceeded quota: team`)
		}},
		{diagnose.OutOfMemory, "limits.memory", func(job *batchv1.Job) {
			w.terminate(w.newPod(job), corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"})
		}},
		{diagnose.DiskFull, "exceeds the limit", func(job *batchv1.Job) {
			pod := w.newPod(job)
			pod.Status.Reason, pod.Status.Message = "Evicted", `Usage of EmptyDir volume "volume-0" exceeds the limit "1Mi".`
			w.terminate(pod, corev1.ContainerStateTerminated{ExitCode: 137})
		}},
		{diagnose.PodFailed, "code 139 and no summary", func(job *batchv1.Job) {
			w.terminate(w.newPod(job), corev1.ContainerStateTerminated{ExitCode: 139})
		}},
	}
	for i, stall := range stalls {
		solve := w.apply("SolveJob", fmt.Sprint("stall-", i), "model: {inline: x}")
		stall.cause(w.job(solve))
		w.await(solve, pending, stall.reason, stall.words)
		w.awaitEvent(solve, corev1.EventTypeWarning, stall.reason)
	}

	families, err := w.gauges.Gather()
	w.must(err)
	totals := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.Metric {
			totals[family.GetName()] += metric.Gauge.GetValue()
		}
	}
	want(t, "the resources counted", totals["espalier_resources"], float64(len(stalls)))
	want(t, "the stalls counted", totals["espalier_stalled_runs"], float64(len(stalls)))
}

func TestMendedSolverImageReachesOnlyStuckJobs(t *testing.T) {
	w := newWorld(t)
	stuck, busy := w.solve(""), w.train("")
	first := w.job(stuck)
	pod := w.newPod(first)
	w.setPod(pod, corev1.PodPending, waiting("ImagePullBackOff", ""))
	w.runPod(w.job(busy))
	w.await(stuck, pending, diagnose.ImagePullFailed)
	w.options.Image = "example.com/solvercore:2"
	w.restartManager()
	w.awaitGone(first)
	w.delete(pod)
	want(t, "the image", w.job(stuck, first).Spec.Template.Spec.Containers[0].Image, w.options.Image)
	w.await(busy, running, diagnose.Running)
	w.wantJobsCreated(3)
}

func TestRejectedJobIsExplainedAndTriedAgain(t *testing.T) {
	w := newWorld(t)
	none := corev1.ResourceList{"count/jobs.batch": resource.MustParse("0")}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: corev1.ResourceQuotaSpec{Hard: none}}
	w.create(quota)
	quota.Status = corev1.ResourceQuotaStatus{Hard: none, Used: none}
	w.must(admin.Status().Update(t.Context(), quota))
	solve := w.solve("")
	w.await(solve, pending, diagnose.Rejected, "exceeded quota")
	w.delete(quota)
	w.skip(retryInterval, solve)
	job := w.job(solve)

	w.solve("pod: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}")
	w.await(solve, failed, diagnose.InvalidSettings, "less than or equal to cpu limit")
	w.solve("pod: {labels: {a: '" + strings.Repeat("long", 20) + "'}}")
	w.await(solve, failed, diagnose.InvalidSettings, "labels")
	w.solve("")
	w.job(solve, job)
}

func TestAdmissionPolicyDenialIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}}
	w.must(yaml.Unmarshal([]byte(`{
		matchConstraints: {
			namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: `+w.namespace+`}},
			resourceRules: [{apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}]},
		validations: [{expression: "false", message: not on Fridays}]}`), &policy.Spec))
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: policy.ObjectMeta}
	binding.Spec = admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: policy.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}}
	w.must(errors.Join(admin.Create(t.Context(), policy), admin.Create(t.Context(), binding)))
	probe := podspec.Job(fake.Resource(t, "SolveJob", ""), &podspec.Plan{Installation: &w.options.Installation})
	probe.Namespace = w.namespace
	w.eventually(func() string {
		if err := admin.Create(t.Context(), probe.DeepCopy(), client.DryRunAll); err == nil || !strings.Contains(err.Error(), "Fridays") {
			return fmt.Sprint("the policy is not in force: ", err)
		}
		return ""
	})

	solve := w.solve("")
	w.await(solve, pending, diagnose.Rejected, "not on Fridays")
	w.delete(binding)
	w.job(solve)
}

func TestPodFitsASmallLimitRange(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	first := w.job(solve)
	small := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
	w.create(&corev1.LimitRange{
		ObjectMeta: metav1.ObjectMeta{Name: "small"},
		Spec:       corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Max: small}}},
	})
	w.eventually(func() string { // the Job controller tries again and again
		w.warn(first, "Job", "FailedCreate", "maximum cpu usage per Container is 200m")
		if w.refresh(solve); solve.Status.Attempt.Job == first.Name {
			return "the Job whose pods are refused has not been replaced"
		}
		return ""
	})
	admitted := w.newPod(w.job(solve, first)).Spec.Containers[0].Resources
	want(t, "the request and the limit", fmt.Sprint(admitted.Requests.Cpu(), admitted.Limits.Memory()), "200m 128Mi")
}
