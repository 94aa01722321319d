package controllers

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/podspec"
)

const (
	testStore = "s3://results/team"
	timeout   = time.Minute

	pending   = v1alpha1.StatePending
	running   = v1alpha1.StateRunning
	suspended = v1alpha1.StateSuspended
	succeeded = v1alpha1.StateSucceeded
	failed    = v1alpha1.StateFailed
)

// world is one test's namespace, under restricted Pod Security, and a manager that holds only the
// generated role there. The test plays the Job controller and the kubelet.
type world struct {
	*testing.T
	namespace string
	options   Options
	gauges    *prometheus.Registry
	stop      func()

	skew   atomic.Int64
	logs   sync.Map // pod name to []byte or error
	reads  atomic.Int64
	mu     sync.Mutex
	writes []string
}

// newWorld runs the test in parallel with the others.
func newWorld(t *testing.T, configure ...func(*Options)) *world {
	t.Parallel()
	return newSerialWorld(t, configure...)
}

func newSerialWorld(t *testing.T, configure ...func(*Options)) *world {
	if admin == nil {
		t.Skip("KUBEBUILDER_ASSETS is not set; make test sets it")
	}
	w := &world{T: t}
	w.createNamespace()
	w.options = Options{
		Installation: podspec.Installation{
			Image: "example.com/solvercore:1", ImagePullPolicy: corev1.PullIfNotPresent, DefaultStore: testStore,
			ClaimSize: resource.MustParse("1Gi"), ReadsLogs: true,
		},
		Namespaces: []string{w.namespace}, ProgressBudget: 10, Logs: w.readLog, Clock: w,
	}
	for _, change := range configure {
		change(&w.options)
	}
	w.startManager()
	t.Cleanup(func() { w.stop() })
	return w
}

func (w *world) createNamespace() {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	w.must(admin.Create(w.Context(), namespace))
	w.namespace = namespace.Name
	w.create(&rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: managerUser},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: managerRole.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: managerUser}},
	})
}

func noStore(options *Options) { options.DefaultStore = "" }

func (w *world) startManager() {
	restConfig := rest.CopyConfig(managerConfig)
	restConfig.Wrap(func(next http.RoundTripper) http.RoundTripper { return &writeRecorder{w, next} })
	mgr, err := manager.New(restConfig, manager.Options{
		Scheme:     Scheme(),
		Cache:      w.options.CacheOptions(),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true), RecoverPanic: new(false)},
	})
	w.must(err)
	w.gauges = prometheus.NewRegistry()
	w.options.Gauges = w.gauges
	ctx, cancel := context.WithCancel(w.Context())
	w.must(Setup(ctx, mgr, w.options))
	var done sync.WaitGroup
	done.Go(func() {
		if err := mgr.Start(ctx); err != nil {
			w.Error(err)
		}
	})
	w.stop = func() { cancel(); done.Wait() }
}

func (w *world) restartManager() { w.stop(); w.startManager() }

type writeRecorder struct {
	w    *world
	next http.RoundTripper
}

func (r *writeRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		_, path, _ := strings.Cut(request.URL.Path, r.w.namespace)
		r.w.mu.Lock()
		r.w.writes = append(r.w.writes, request.Method+" "+path)
		r.w.mu.Unlock()
	}
	return r.next.RoundTrip(request)
}

// wrote counts the manager's requests that start so, such as "POST /jobs".
func (w *world) wrote(prefix string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(w.writes), func(write string) bool { return !strings.HasPrefix(write, prefix) }))
}

// wantJobsCreated counts the Jobs so far. That no more would follow is for the lifecycle's table tests to show.
func (w *world) wantJobsCreated(want int) {
	w.Helper()
	if got := w.wrote("POST /jobs"); got != want {
		w.Fatalf("the manager created %d Jobs, want %d", got, want)
	}
}

func (w *world) Now() time.Time                  { return time.Now().Add(time.Duration(w.skew.Load())) }
func (w *world) Since(t time.Time) time.Duration { return w.Now().Sub(t) }

// skip moves the manager's clock on, and has it look at the resource.
func (w *world) skip(d time.Duration, r v1alpha1.Resource) {
	w.patch(r, fmt.Sprintf(`metadata: {annotations: {skew: "%d"}}`, w.skew.Add(int64(d))))
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// eventually waits until check has nothing to complain of.
func (w *world) eventually(check func() (complaint string)) {
	w.Helper()
	deadline := time.Now().Add(timeout)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		complaint := check()
		if complaint == "" {
			return
		}
		if time.Now().After(deadline) {
			w.Fatal(complaint)
		}
		time.Sleep(pause)
	}
}

func (w *world) create(object client.Object) {
	w.Helper()
	object.SetNamespace(w.namespace)
	w.must(admin.Create(w.Context(), object))
}

func (w *world) get(name string, object client.Object) error {
	return admin.Get(w.Context(), types.NamespacedName{Namespace: w.namespace, Name: name}, object)
}

func (w *world) patch(object client.Object, change string) {
	w.Helper()
	body, err := yaml.YAMLToJSON([]byte(change))
	w.must(err)
	w.must(admin.Patch(w.Context(), object, client.RawPatch(types.MergePatchType, body)))
}

func (w *world) delete(object client.Object) {
	w.Helper()
	w.must(admin.Delete(w.Context(), object, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// tryApply applies a resource as a GitOps tool would.
func (w *world) tryApply(kind, name, spec string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	w.must(yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: %s}, spec: {%s}}",
		v1alpha1.GroupVersion, kind, name, w.namespace, spec), object))
	return object, admin.Apply(w.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("gitops"))
}

func (w *world) apply(kind, name, spec string) v1alpha1.Resource {
	w.Helper()
	object, err := w.tryApply(kind, name, spec)
	w.must(err)
	r := v1alpha1.New(kind)
	w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, r))
	return r
}

func (w *world) solve(more string) *v1alpha1.SolveJob {
	w.Helper()
	return w.apply("SolveJob", "week", "model: {uri: 's3://plans/week.mps'}, "+more).(*v1alpha1.SolveJob)
}

func (w *world) train(more string) *v1alpha1.TrainJob {
	w.Helper()
	return w.apply("TrainJob", "plans", "branching: {instances: {uri: 's3://plans/history/'}}, "+more).(*v1alpha1.TrainJob)
}

// refresh reads the resource again, and holds whatever state it finds to kstatus and to the Argo CD check.
func (w *world) refresh(r v1alpha1.Resource) {
	w.Helper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(r.KindName()))
	w.must(w.get(r.GetName(), object))
	w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, r))
	want := kstatus.InProgressStatus
	if status := r.RunStatus(); status.ObservedGeneration == r.GetGeneration() {
		want = cmp.Or(map[v1alpha1.State]kstatus.Status{succeeded: kstatus.CurrentStatus, failed: kstatus.FailedStatus}[status.State], want)
	}
	health, err := kstatus.Compute(object)
	w.must(err)
	if health.Status != want {
		w.Fatalf("kstatus reads %s, want %s, in %+v", health.Status, want, r.RunStatus())
	}
	wantArgo := map[kstatus.Status]string{kstatus.InProgressStatus: "Progressing", kstatus.CurrentStatus: "Healthy", kstatus.FailedStatus: "Degraded"}[want]
	if r.RunStatus().State == suspended && r.RunStatus().ObservedGeneration == r.GetGeneration() {
		wantArgo = "Suspended"
	}
	if got, _ := argoHealth(w, object.Object); got != wantArgo {
		w.Fatalf("Argo CD reads %s, want %s, in %+v", got, wantArgo, r.RunStatus())
	}
}

// await waits for the present generation to reach a state, for a reason, with all the words in its message.
func (w *world) await(r v1alpha1.Resource, state v1alpha1.State, reason string, words ...string) {
	w.Helper()
	w.eventually(func() string {
		w.refresh(r)
		status, cause := r.RunStatus(), diagnose.CauseOf(r)
		lacking := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(cause.Message, word) })
		if status.ObservedGeneration != r.GetGeneration() || status.State != state || cause.Reason != reason || lacking {
			return fmt.Sprintf("%s is %s %v, want %s %s %q", r.GetName(), status.State, cause, state, reason, words)
		}
		return ""
	})
}

// job waits for the resource to have a Job other than the earlier ones.
func (w *world) job(r v1alpha1.Resource, earlier ...*batchv1.Job) *batchv1.Job {
	w.Helper()
	job := &batchv1.Job{}
	w.eventually(func() string {
		w.refresh(r)
		name := r.RunStatus().Attempt.Job
		if name == "" || slices.ContainsFunc(earlier, func(old *batchv1.Job) bool { return old.Name == name }) || w.get(name, job) != nil {
			return fmt.Sprintf("%s has no new Job: %+v", r.GetName(), r.RunStatus())
		}
		return ""
	})
	return job
}

func (w *world) awaitGone(object client.Object) {
	w.Helper()
	w.eventually(func() string {
		if w.get(object.GetName(), object.DeepCopyObject().(client.Object)) == nil {
			return object.GetName() + " still exists"
		}
		return ""
	})
}

func (w *world) awaitEvent(r v1alpha1.Resource, eventType, reason string) {
	w.Helper()
	w.eventually(func() string {
		var events corev1.EventList
		w.must(admin.List(w.Context(), &events, client.InNamespace(w.namespace),
			client.MatchingFields{"involvedObject.uid": string(r.GetUID()), "type": eventType, "reason": reason}))
		if len(events.Items) == 0 {
			return "no " + eventType + " event " + reason
		}
		return ""
	})
}

func (w *world) configMap(name string, data map[string]string) *corev1.ConfigMap {
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: data}
	w.create(configMap)
	return configMap
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
