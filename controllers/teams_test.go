package controllers

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

// neighbour is a second namespace, with no manager of its own.
func (w *world) neighbour() *world {
	other := &world{T: w.T}
	other.createNamespace()
	return other
}

func TestAPolicyInAConfigMapIsSharedByConsent(t *testing.T) {
	w := newWorld(t)
	owner := w.neighbour()
	w.options.Namespaces = append(w.options.Namespaces, owner.namespace)
	w.restartManager()
	train := owner.train("")
	owner.finish(owner.job(train), fake.Learned("weights"))
	owner.await(train, succeeded, "Trained")
	owner.create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "result"}, BinaryData: map[string][]byte{v1alpha1.PolicyFile: []byte("weights"), "report.html": {1}}})
	train.Status.Artifacts.URI, train.Status.Artifacts.ConfigMap = "", "result"
	w.must(admin.Status().Update(t.Context(), train))

	solve := w.solve("policyRef: {name: plans, namespace: " + owner.namespace + "}")
	w.await(solve, pending, diagnose.WaitingForPolicy, "shareWith")
	owner.train("shareWith: [" + w.namespace + "]")
	job := w.job(solve)
	copied := w.mountedConfigMap(job, wire.ConfigMapRoot+"/"+w.task(job).Policy.ConfigMap).BinaryData
	want(t, "the files copied", len(copied), 1)
	want(t, "the policy", string(copied[v1alpha1.PolicyFile]), "weights")
	w.wantJobsCreated(1)
}

// A selector needs cluster-wide rights, so this test runs alone.
func TestNamespacesAreChosenBySelector(t *testing.T) {
	w := newSerialWorld(t)
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: managerUser},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: managerUser}},
	}
	w.must(admin.Create(t.Context(), binding))
	defer w.delete(binding)
	w.stop()
	later := w.neighbour()
	waiting := later.solve("")
	choose := func(namespace string) {
		w.patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, "metadata: {labels: {chosen: "+w.namespace+"}}")
	}
	choose(w.namespace)
	w.options.Namespaces = nil
	w.options.NamespaceSelector = labels.SelectorFromSet(labels.Set{"chosen": w.namespace})
	w.startManager()
	defer func() { w.stop() }()

	w.job(w.solve(""))
	later.refresh(waiting)
	want(t, "the state in a namespace that is not chosen", waiting.Status.State, "")
	choose(later.namespace)
	later.job(waiting)
}

func TestHelpersJoinARunningLeader(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("pods: 3")
	leader := w.runPod(w.job(solve))
	helpers := &batchv1.Job{}
	w.eventually(func() string {
		if w.get(children.HelpersName(solve), helpers) != nil {
			return "there are no helpers"
		}
		return ""
	})
	want(t, "the helpers", *helpers.Spec.Parallelism, 2)
	w.finish(helpers, fake.BadInput())
	w.exit(leader, fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	w.awaitGone(helpers)
}

func TestOldResultsArePruned(t *testing.T) {
	w := newWorld(t, noStore)
	var jobs []*batchv1.Job
	var results []*corev1.ConfigMap
	for _, run := range []string{"a", "b"} {
		solve := w.solve("keepResults: 1, runID: " + run)
		job := w.job(solve, jobs...)
		jobs = append(jobs, job)
		want(t, "the last result is offered", w.task(job).LastGood != nil, run == "b")
		files := map[string][]byte{"solution.sol": []byte(run)}
		pod := w.newPod(job)
		w.printResult(pod, fake.Done("Optimal", "{}", files), files)
		w.exit(pod, fake.Done("Optimal", "{}", files))
		w.await(solve, succeeded, "Optimal")
		results = append(results, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: solve.Status.LastGood.ConfigMap}})
	}
	w.awaitGone(results[0])
	w.must(w.get(results[1].Name, results[1]))
}
