//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

const chartFolder = "charts/espalier"

func installChart(t testing.TB, folder string, settings ...string) {
	run(t, "helm", append([]string{
		"upgrade", "--install", "espalier", folder, "--namespace", managerNamespace, "--reset-values", "--wait", "--timeout", timeout.String(),
	}, settings...)...)
}

var metricName = regexp.MustCompile(`(\w+)\{job=`)

// policyMetrics have a series only for a policy whose training has measured a gain.
var policyMetrics = []string{"espalier_policy_speedup", "espalier_solve_slowdown"}

// monitoringUsesExportedMetrics keeps the dashboard and the alerts in step with the manager.
func monitoringUsesExportedMetrics(t *testing.T) {
	s := newSpace(t)
	// A gauge has a series only while there is something to count.
	stalled := start[v1alpha1.SolveJob](s, "stalled", `model: {configMap: {name: absent}}`)
	s.awaitState(stalled, v1alpha1.StatePending)
	queued := start[v1alpha1.SolveJob](s, "queued", knapsack, `pod: {labels: {kueue.x-k8s.io/queue-name: absent}}`)
	s.await(queued, "to be queued", func() bool { return ready(queued).Reason == "Queued" })
	s.awaitOptimum(start[v1alpha1.SolveJob](s, "solved", knapsack), 21)
	exported := s.kubectl("get", "--raw", "/api/v1/namespaces/"+managerNamespace+"/services/espalier-metrics:metrics/proxy/metrics")
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile(filepath.Join(chartFolder, "monitoring", file))
		must(t, err)
		uses := metricName.FindAllStringSubmatch(string(text), -1)
		if len(uses) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, use := range uses {
			if name := use[1]; !strings.Contains(exported, "\n"+name) && !slices.Contains(policyMetrics, name) {
				t.Errorf("%s uses %s, which the manager does not export", file, name)
			}
		}
	}
}

// upgradeUninstallAndKustomize follows some finished resources through every change of the manager.
func upgradeUninstallAndKustomize(s space) {
	inConfigMap := start[v1alpha1.SolveJob](s, "kept", knapsack)
	s.awaitOptimum(inConfigMap, 21)
	unobserved := s.finishUnobserved()
	finished := []*v1alpha1.SolveJob{inConfigMap, unobserved}
	checkKept := func(after string) {
		s.Helper()
		for _, job := range finished {
			before := job.Status.DeepCopy()
			s.refresh(job)
			if diff := cmp.Diff(before, &job.Status); diff != "" {
				s.Errorf("%s changed after %s:\n%s", reference(job), after, diff)
			}
			s.artifacts(job)
		}
	}

	s.upgradeToOneNamespace()
	checkKept("an upgrade")

	run(s, "helm", "uninstall", "espalier", "--namespace", managerNamespace, "--wait")
	checkKept("uninstalling the chart")

	// Plain apply keeps a copy of each object in an annotation, which a large definition would overflow.
	for range 2 {
		run(s, "kubectl", "apply", "--kustomize=config/default")
	}
	s.awaitOptimum(start[v1alpha1.SolveJob](s, "kustomized", knapsack), 21)
	run(s, "kubectl", "delete", "--kustomize=config/manager", "--wait=false")
	checkKept("installing and deleting the kustomize base")
}

// finishUnobserved lets a Job finish and its pod be collected while the manager is down.
func (s space) finishUnobserved() *v1alpha1.SolveJob {
	// The missing Secret holds the pod back until the manager has gone.
	job := start[v1alpha1.SolveJob](s, "unobserved", knapsack, inS3(), `storeSecret: late`)
	s.await(job, "to have a Job", func() bool { return job.Status.Attempt.Job != "" })
	scale(s, managerNamespace, "0")
	s.createStoreSecret("late", s3SecretKey)
	s.kubectl("wait", "--for=condition=Complete", "job/"+job.Status.Attempt.Job, "--timeout="+timeout.String())
	pod := s.pods(job)[0]
	s.kubectl("delete", "pod", pod.Name)
	scale(s, managerNamespace, "1")
	s.awaitOptimum(job, 21)
	if summary := pod.Status.ContainerStatuses[0].State.Terminated.Message; !strings.Contains(summary, s.artifactFolder(job)) {
		s.Errorf("the status names %s, and the collected pod had said: %s", s.artifactFolder(job), summary)
	}
	return job
}

// upgradeToOneNamespace upgrades to a chart with a changed definition, two replicas, a default store and no
// cluster-wide right.
func (s space) upgradeToOneNamespace() {
	newer := s.TempDir()
	must(s, os.CopyFS(newer, os.DirFS(chartFolder)))
	definition := filepath.Join(newer, "generated", "espalier.dev_solvejobs.yaml")
	text, err := os.ReadFile(definition)
	must(s, err)
	must(s, os.WriteFile(definition, []byte(strings.Replace(string(text), "name: Nodes", "name: Searched", 1)), 0o644))
	installChart(s, newer, "--set", "replicas=2,metrics.dashboard=true,store.secret="+storeSecret+",namespaces={"+s.namespace+"}",
		"--set-literal", "store.uri="+s3URI("default"))
	eventually(s, "the old manager to go", func() bool {
		for _, pod := range running(podsOf(s, managerNamespace)) {
			if pod.DeletionTimestamp != nil {
				return false
			}
		}
		return true
	})
	if listing := s.kubectl("get", "solvejobs"); !strings.Contains(listing, "SEARCHED") {
		s.Errorf("the definition was not upgraded:\n%s", listing)
	}

	elsewhere := newSpace(s.T)
	ignored := start[v1alpha1.SolveJob](elsewhere, "ignored", knapsack)
	served := start[v1alpha1.SolveJob](s, "served", knapsack)
	s.awaitOptimum(served, 21)
	if uri := served.Status.Artifacts.URI; !strings.HasPrefix(uri, "s3://"+bucket+"/default/") {
		s.Errorf("the result is in %q, want it in the default store", uri)
	}
	if elsewhere.refresh(ignored); ignored.Status.State != "" {
		s.Errorf("a resource in a namespace that is not served is %s", ignored.Status.State)
	}
	s.checkRights(elsewhere)
}

func (s space) checkRights(elsewhere space) {
	manager := "system:serviceaccount:" + managerNamespace + ":espalier-manager"
	s.kubectl("create", "rolebinding", "viewer", "--clusterrole=view", "--user=viewer")
	s.kubectl("create", "rolebinding", "editor", "--clusterrole=espalier-editor", "--user=editor")
	for _, right := range []struct {
		user, request string
		in            space
		want          string
	}{
		{manager, "create jobs", s, "yes"},
		{manager, "get secrets", s, "no"},
		{manager, "update solvejobs", s, "no"},
		{manager, "list pods", elsewhere, "no"},
		{"viewer", "list optimizeruns", s, "yes"},
		{"viewer", "create optimizeruns", s, "no"},
		{"editor", "create trainjobs.espalier.dev", s, "yes"},
		{"editor", "update trainjobs.espalier.dev --subresource=status", s, "no"},
	} {
		args := append([]string{"auth", "can-i", "--namespace", right.in.namespace, "--as", right.user}, strings.Fields(right.request)...)
		if answer, _ := try("", "kubectl", args...); strings.TrimSpace(answer) != right.want {
			s.Errorf("may %s %s? %s, want %s", right.user, right.request, answer, right.want)
		}
	}
}
