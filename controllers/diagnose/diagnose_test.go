package diagnose

import (
	"errors"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func wantCause(t *testing.T, got Cause, reason, words string) {
	t.Helper()
	if got.Reason != reason || !strings.Contains(got.Message, words) {
		t.Errorf("got %+v, want %q with %q", got, reason, words)
	}
}

func TestStall(t *testing.T) {
	warning := func(about types.UID, reason, message string) []corev1.Event {
		return []corev1.Event{{InvolvedObject: corev1.ObjectReference{UID: about}, Reason: reason, Message: message, LastTimestamp: metav1.Unix(100, 0)}}
	}
	createdLater := func(pod *corev1.Pod) { pod.CreationTimestamp = metav1.NewTime(time.Unix(101, 0)) }
	noSecret := warning("pod", "FailedMount", `secret "licence" not found`)
	overQuota := warning("job", "FailedCreate", `Error creating: pods "x-abcde" is forbidden: exceeded quota`)
	for name, test := range map[string]struct {
		queue         string
		pod           *corev1.Pod
		warnings      []corev1.Event
		reason, words string
	}{
		"no pod yet":          {},
		"starting":            {pod: fake.Pod(fake.Waiting("ContainerCreating", ""))},
		"queued":              {queue: "night", reason: Queued, words: `queue "night"`},
		"gated":               {pod: fake.Pod(fake.Unscheduled("SchedulingGated", "")), reason: Queued, words: "gate"},
		"no such claim":       {pod: fake.Pod(fake.Unscheduled("Unschedulable", `claim "data" not found`)), reason: Unschedulable, words: `"data"`},
		"no such image":       {pod: fake.Pod(fake.Waiting("ErrImagePull", "not found")), reason: ImagePullFailed, words: "solver:1: not found"},
		"no such key":         {pod: fake.Pod(fake.Waiting("CreateContainerConfigError", "no key")), reason: ContainerBlocked, words: "no key"},
		"no such volume":      {pod: fake.Pod(), warnings: noSecret, reason: MountFailed, words: `"licence"`},
		"mounted after all":   {pod: fake.Pod(fake.Running), warnings: noSecret},
		"another pod's mount": {pod: fake.Pod(), warnings: warning("other", "FailedMount", "")},
		"no network":          {pod: fake.Pod(), warnings: warning("pod", "FailedCreatePodSandBox", "no address"), reason: ContainerBlocked, words: "no address"},
		"silent node":         {pod: fake.Pod(fake.Running, fake.NodeLost), reason: NodeLost, words: "node-1"},
		"ended on that node":  {pod: fake.Pod(fake.Stopped, fake.NodeLost)},
		"quota":               {warnings: overQuota, reason: PodRejected, words: "not created: exceeded quota"},
		"quota since raised":  {pod: fake.Pod(createdLater), warnings: overQuota},
	} {
		t.Run(name, func(t *testing.T) {
			job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{UID: "job", Labels: map[string]string{children.LabelQueue: test.queue}}}
			job.Spec.Suspend = new(test.queue != "")
			var pods []*corev1.Pod
			if test.pod != nil {
				pods = append(pods, test.pod)
			}
			wantCause(t, Stall(job, pods, test.warnings), test.reason, test.words)
		})
	}
}

func TestFailure(t *testing.T) {
	denied := wire.Summary{ExitCode: wire.ExitRetry, Reason: "Error", Message: "access denied"}
	for name, test := range map[string]struct {
		pod           *corev1.Pod
		reason, words string
	}{
		"summary":     {fake.Pod(fake.Exited(denied)), "Error", "access denied"},
		"crash":       {fake.Pod(fake.Crashed(139)), PodFailed, "code 139 and no summary; see kubectl logs pod -c solver"},
		"no program":  {fake.Pod(fake.Terminated(corev1.ContainerStateTerminated{ExitCode: 128, Reason: "StartError", Message: "no exec"})), PodFailed, "no exec"},
		"memory":      {fake.Pod(fake.Terminated(corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"})), OutOfMemory, "limits.memory"},
		"node memory": {fake.Pod(fake.Crashed(137), fake.Disrupted("The node was low on resource: memory.")), OutOfMemory, "requests.memory"},
		"disk":        {fake.Pod(fake.Stopped, fake.Message(`Usage of EmptyDir volume "v" exceeds the limit "1Mi".`)), DiskFull, "1Mi"},
		"node disk":   {fake.Pod(fake.Stopped, fake.Disrupted("low on resource: ephemeral-storage")), DiskFull, "node"},
		"deleted":     {fake.Pod(fake.Stopped), Interrupted, "told to stop"},
		"shutdown":    {fake.Pod(fake.Exited(denied), fake.Disrupted("node shutdown")), Interrupted, "node shutdown"},
	} {
		t.Run(name, func(t *testing.T) { wantCause(t, Failure(test.pod), test.reason, test.words) })
	}
	wantCause(t, LastFailure([]*corev1.Pod{fake.Pod(fake.Running), fake.Pod(fake.Stopped), fake.Pod(fake.Exited(denied))}), "Error", "denied")
}

func TestCreateError(t *testing.T) {
	jobs := schema.GroupResource{Group: "batch", Resource: "jobs"}
	status := func(code int32, reason metav1.StatusReason, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
	}
	const policy = `jobs.batch "x" is forbidden: ValidatingAdmissionPolicy 'freeze' with binding 'freeze' denied request: not on Fridays`
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"created":             {nil, ""},
		"exists":              {apierrors.NewAlreadyExists(jobs, "x"), ""},
		"quota":               {apierrors.NewForbidden(jobs, "x", errors.New("exceeded quota")), "Pending Rejected"},
		"policy":              {status(422, metav1.StatusReasonInvalid, policy), "Pending Rejected"},
		"policy with a size":  {status(413, metav1.StatusReasonRequestEntityTooLarge, policy), "Pending Rejected"},
		"webhook":             {status(422, metav1.StatusReasonInvalid, `admission webhook "a.example.com" denied the request: no`), "Pending Rejected"},
		"webhook that's down": {apierrors.NewInternalError(errors.New("failed calling webhook")), "Pending Rejected"},
		"invalid":             {apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "x", field.ErrorList{field.Required(field.NewPath("a"), "")}), "Failed InvalidSettings"},
		"outage":              {apierrors.NewServiceUnavailable("later"), "create the Job: later"},
	} {
		var got string
		err := CreateError("Job", test.err)
		if refusal, ok := errors.AsType[*StatusError](err); ok {
			got = string(refusal.State) + " " + refusal.Reason
		} else if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestABacklogIsNotAStall(t *testing.T) {
	const nodes = "0/2 nodes are available: "
	quota := func(requested, limited string) string {
		return "A pod was not created: exceeded quota: team, requested: " + requested + ", used: " + limited + ", limited: " + limited
	}
	for _, test := range []struct {
		reason, message string
		backlog         bool
	}{
		{Queued, "", true},
		{Unschedulable, nodes + "2 Insufficient cpu. preemption: " + nodes + "2 No preemption victims found for incoming pod.", true},
		{Unschedulable, nodes + "1 Too many pods, 1 node(s) had untolerated taint. preemption: " + nodes + "1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling.", true},
		{Unschedulable, nodes + "2 Insufficient memory. preemption: " + nodes + "2 Preemption is not helpful for scheduling.", false},
		{Unschedulable, nodes + "2 node(s) didn't match Pod's node affinity/selector.", false},
		{PodRejected, quota("pods=1,requests.cpu=500m", "pods=4,requests.cpu=2"), true},
		{PodRejected, quota("pods=1,requests.cpu=3", "pods=4,requests.cpu=2"), false},
		{PodRejected, quota("pods=1", "pods=0"), false},
		{PodRejected, "violates PodSecurity", false},
		{Rejected, quota("count/jobs.batch=1", "count/jobs.batch=20"), true},
		{ImagePullFailed, "", false},
	} {
		r := &v1alpha1.SolveJob{}
		v1alpha1.SetState(r, v1alpha1.StatePending, test.reason, test.message)
		if Backlogged(r) != test.backlog || Stalled(r) == test.backlog {
			t.Errorf("%s %q: backlog %v, stall %v", test.reason, test.message, Backlogged(r), Stalled(r))
		}
	}
}
