//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// space is one test and its namespace, which enforces restricted Pod Security.
type space struct {
	*testing.T
	namespace string
}

func restrictedNamespace(t *testing.T, name string) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	must(t, client.IgnoreAlreadyExists(objects.Create(t.Context(), namespace)))
}

func newSpace(t *testing.T) space {
	s := space{t, "e2e-" + strings.ToLower(rand.Text()[:8])}
	restrictedNamespace(t, s.namespace)
	t.Cleanup(func() {
		if t.Failed() {
			s.dump()
		}
		s.kubectl("delete", "namespace", s.namespace, "--wait=false")
	})
	s.createStoreSecret(storeSecret, s3SecretKey)
	s.create(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "evaluator"}, Data: map[string]string{"evaluator.sh": evaluatorScript},
	})
	return s
}

// dump logs what a person would look at first.
func (s space) dump() {
	for _, args := range [][]string{
		{"get", "espalier,jobs,pods", "--output=wide"},
		{"get", "events", "--field-selector=type=Warning,reason!=MissingClusterDNS"},
		{"logs", "--selector=app.kubernetes.io/managed-by=espalier", "--tail=2", "--prefix", "--limit-bytes=3000", "--ignore-errors"},
		{"logs", "--selector=app.kubernetes.io/name=espalier", "--tail=3", "--namespace", managerNamespace},
	} {
		output, _ := try("", "kubectl", append([]string{"--namespace", s.namespace}, args...)...)
		s.Logf("kubectl %s\n%s", strings.Join(args, " "), output)
	}
}

func (s space) kubectl(args ...string) string {
	s.Helper()
	return run(s, "kubectl", append([]string{"--namespace", s.namespace}, args...)...)
}

func (s space) apply(manifest string) {
	s.Helper()
	_, err := try(manifest, "kubectl", "--namespace", s.namespace, "apply", "--filename=-")
	must(s, err)
}

func (s space) create(object client.Object) {
	s.Helper()
	object.SetNamespace(s.namespace)
	must(s, objects.Create(s.Context(), object))
}

func (s space) refresh(object client.Object) {
	s.Helper()
	must(s, objects.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: object.GetName()}, object))
}

// pointer is the pointer type of one of the four kinds.
type pointer[Kind any] interface {
	*Kind
	v1alpha1.Resource
}

// named stands for a resource that exists already.
func named[Kind any, P pointer[Kind]](name string) P {
	resource := P(new(Kind))
	resource.SetName(name)
	return resource
}

// start creates a resource whose spec is the YAML fragments, each laid over those before it.
// Its pods ask for little CPU, so that many tests fit on small nodes.
func start[Kind any, P pointer[Kind]](s space, name string, fragments ...string) P {
	s.Helper()
	resource := named[Kind, P](name)
	for _, fragment := range append([]string{`pod: {resources: {requests: {cpu: 50m}}}`}, fragments...) {
		spec, err := yaml.YAMLToJSON([]byte("{" + fragment + "}"))
		must(s, err)
		decoder := json.NewDecoder(strings.NewReader(fmt.Sprintf(`{"spec": %s}`, spec)))
		decoder.DisallowUnknownFields()
		must(s, decoder.Decode(resource))
	}
	s.create(resource)
	return resource
}

func reference(resource v1alpha1.Resource) string {
	return strings.ToLower(resource.KindName()) + ".espalier.dev/" + resource.GetName()
}

func (s space) patchSpec(resource v1alpha1.Resource, fragment string) {
	s.Helper()
	s.kubectl("patch", reference(resource), "--type=merge", "--patch", "spec: {"+fragment+"}")
}

func ready(resource v1alpha1.Resource) metav1.Condition {
	if condition := meta.FindStatusCondition(resource.RunStatus().Conditions, v1alpha1.ConditionReady); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// await refreshes the resource until something holds. It fails at once if the run ends first.
func (s space) await(resource v1alpha1.Resource, what string, holds func() bool) {
	s.Helper()
	what = reference(resource) + " " + what
	eventually(s, what, func() bool {
		s.Helper()
		s.refresh(resource)
		status := resource.RunStatus()
		if status.ObservedGeneration != resource.GetGeneration() {
			return false
		}
		held := holds()
		if !held && status.State.Finished() {
			s.Fatalf("waited for %s, but it has %s: %s: %s", what, status.State, ready(resource).Reason, ready(resource).Message)
		}
		return held
	})
}

func (s space) awaitState(resource v1alpha1.Resource, state v1alpha1.State) {
	s.Helper()
	s.await(resource, "to be "+string(state), func() bool { return resource.RunStatus().State == state })
}

func (s space) awaitSuccess(resource v1alpha1.Resource) {
	s.Helper()
	s.awaitState(resource, v1alpha1.StateSucceeded)
}

// pods lists the work pods of a resource or, given nil, of the whole namespace.
func (s space) pods(resource v1alpha1.Resource) []corev1.Pod {
	selector := client.MatchingLabels{"app.kubernetes.io/managed-by": "espalier"}
	if resource != nil {
		selector["espalier.dev/uid"] = string(resource.GetUID())
	}
	var list corev1.PodList
	must(s, objects.List(s.Context(), &list, client.InNamespace(s.namespace), selector))
	return list.Items
}

// running keeps the pods that have a running container.
func running(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
	})
}

func (s space) awaitNoRunningPod(resource v1alpha1.Resource) {
	s.Helper()
	eventually(s, "the pods of "+reference(resource)+" to stop", func() bool { return len(running(s.pods(resource))) == 0 })
}

func (s space) createClaim(name, class string) *corev1.PersistentVolumeClaim {
	s.apply(fmt.Sprintf(`---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
		spec: {storageClassName: %s, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}}`, name, class))
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// volumePath is where a bound claim's files lie on this machine.
func (s space) volumePath(claim *corev1.PersistentVolumeClaim) string {
	s.refresh(claim)
	var volume corev1.PersistentVolume
	must(s, objects.Get(s.Context(), client.ObjectKey{Name: claim.Spec.VolumeName}, &volume))
	return volume.Spec.Local.Path
}

// count reads a figure that a status leaves out until it exists.
func count[Number int32 | int64](figure *Number) int {
	if figure == nil {
		return 0
	}
	return int(*figure)
}
