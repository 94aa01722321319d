package lifecycle

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// epoch is a Friday noon.
var epoch = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

// sim plays the manager's shell and the cluster for one resource, on a clock of its own.
type sim struct {
	*testing.T
	r    v1alpha1.Resource
	seen Observed
	// train is what a policyRef finds.
	train *v1alpha1.TrainJob
	jobs  int
}

// A story is a resource, the events that befall it in turn, and where that leaves it.
type story struct {
	kind, spec string
	events     []event
	// want is the state, the reason and the number of Jobs ever created, and then words of the message.
	want string
}

type event func(*sim)

func tell(t *testing.T, stories map[string]story) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			play(t, story.kind, story.spec, slices.Concat(story.events, []event{expect(story.want)})...)
		})
	}
}

func play(t *testing.T, kind, spec string, events ...event) *sim {
	s := &sim{T: t, r: fake.Resource(t, kind, spec), seen: Observed{Now: epoch}}
	s.settle()
	for _, happen := range events {
		happen(s)
		s.settle()
	}
	return s
}

// reconcile reports whether anything changed.
func (s *sim) reconcile() bool {
	before, jobs := s.r.DeepCopyObject(), len(s.seen.Jobs)
	switch step := Decide(s.r, &s.seen); step.Action {
	case ReadTrainJob:
		PinPolicy(s.r, s.train, s.seen.Now)
	case CreateJob:
		PlanGPUs(s.r, &s.seen)
		s.jobs++
		job := batchv1.Job{ObjectMeta: children.Meta(s.r, children.JobName(s.r))}
		job.UID = types.UID(job.Name)
		job.Labels[children.LabelQueue] = s.r.GetLabels()[children.LabelQueue]
		job.Annotations = map[string]string{children.AnnotationDefaults: s.seen.DefaultsHash}
		s.seen.Jobs = append(s.seen.Jobs, job)
		JobCreated(s.r, &job)
	case ReadResult:
		Conclude(s.r, step.Pod, podoutput.Exit{ContainerStateTerminated: diagnose.SolverExit(step.Pod)}.Result(nil))
	}
	Settle(s.r, s.seen.Now)
	if NeedsHelpers(s.r, &s.seen) {
		s.seen.Jobs = append(s.seen.Jobs, batchv1.Job{ObjectMeta: children.Meta(s.r, children.HelpersName(s.r))})
	}
	var spent []string
	for _, job := range SpentJobs(s.r, &s.seen) {
		spent = append(spent, job.Name)
	}
	s.seen.Jobs = slices.DeleteFunc(s.seen.Jobs, func(job batchv1.Job) bool { return slices.Contains(spent, job.Name) })
	return !reflect.DeepEqual(before, s.r) || jobs != len(s.seen.Jobs)
}

// settle reconciles until nothing changes. It then checks that nothing would before the manager next wakes.
func (s *sim) settle() {
	for rounds := 0; s.reconcile(); rounds++ {
		if rounds > 10 {
			s.Fatalf("the status never settles: %+v", s.r.RunStatus())
		}
	}
	later := *s
	later.r = s.r.DeepCopyObject().(v1alpha1.Resource)
	later.seen.Jobs = slices.Clone(s.seen.Jobs)
	later.seen.Now = s.seen.Now.AddDate(1, 0, 0)
	if wake := NextWake(s.r, &s.seen); !wake.IsZero() {
		later.seen.Now = wake.Add(-time.Nanosecond)
	}
	if later.reconcile() {
		s.Fatalf("a change is due by %v, and nothing wakes the manager for it: %s", later.seen.Now, cmp.Diff(s.r, later.r))
	}
}

func (s *sim) job() *batchv1.Job {
	job := findJob(s.r, s.seen.Jobs, s.r.RunStatus().Attempt.Job)
	if job == nil {
		s.Fatalf("there is no Job: %+v", s.r.RunStatus())
	}
	return job
}

func expect(want string) event {
	return func(s *sim) {
		status, cause := s.r.RunStatus(), diagnose.CauseOf(s.r)
		head, words, _ := strings.Cut(want, ": ")
		got := fmt.Sprint(status.State, " ", cause.Reason, " ", s.jobs)
		if got != head || !strings.Contains(cause.Message, words) || status.ObservedGeneration != s.r.GetGeneration() {
			s.Fatalf("got %s: %s; want %s", got, cause.Message, want)
		}
	}
}

func is[T any](what string, get func(*sim) T, want T) event {
	return func(s *sim) {
		if diff := cmp.Diff(want, get(s)); diff != "" {
			s.Fatalf("%s: %s", what, diff)
		}
	}
}

func liveJobs(want int) event {
	return is("live Jobs", func(s *sim) int { return len(s.seen.Jobs) }, want)
}

// together lets several things happen before the manager looks.
func together(events ...event) event {
	return func(s *sim) {
		for _, happen := range events {
			happen(s)
		}
	}
}

// edit replaces the spec.
func edit(spec string) event {
	return func(s *sim) {
		edited := fake.Resource(s, s.r.KindName(), spec)
		reflect.ValueOf(s.r).Elem().FieldByName("Spec").Set(reflect.ValueOf(edited).Elem().FieldByName("Spec"))
		s.r.SetGeneration(s.r.GetGeneration() + 1)
	}
}

func after(d time.Duration) event { return func(s *sim) { s.seen.Now = s.seen.Now.Add(d) } }

func inputs(in Inputs) event { return func(s *sim) { s.seen.Inputs = in } }

// pods replaces all pods by those given, which belong to the present Job.
func pods(pods ...*corev1.Pod) event {
	return func(s *sim) {
		s.seen.Pods = nil
		for i, pod := range pods {
			pod = pod.DeepCopy()
			pod.Name = fmt.Sprint("pod-", i)
			pod.OwnerReferences = []metav1.OwnerReference{{UID: s.job().UID, Controller: new(true)}}
			s.seen.Pods = append(s.seen.Pods, *pod)
		}
	}
}

func pod(changes ...fake.Change) event { return pods(fake.Pod(changes...)) }

// then changes every pod, whichever Job it belongs to.
func then(change fake.Change) event {
	return func(s *sim) {
		for i := range s.seen.Pods {
			change(&s.seen.Pods[i])
		}
	}
}

func jobEnds(condition batchv1.JobConditionType, reason string, failed int32) event {
	return func(s *sim) {
		s.job().Status = batchv1.JobStatus{Failed: failed, Conditions: []batchv1.JobCondition{{Type: condition, Status: corev1.ConditionTrue, Reason: reason}}}
	}
}

var (
	jobCompletes = jobEnds(batchv1.JobComplete, "", 0)
	jobDeleted   = func(s *sim) { s.seen.Jobs = nil }
	podsGone     = pods()
	works        = pod(fake.Running)
	solved       = finishes(fake.Optimal())
	refused      = finishes(fake.BadInput())
)

func finishes(summary wire.Summary) event {
	if summary.ExitCode == wire.ExitDone {
		return together(pod(fake.Exited(summary)), jobCompletes)
	}
	return together(pod(fake.Exited(summary)), jobEnds(batchv1.JobFailed, batchv1.JobReasonPodFailurePolicy, 1))
}
