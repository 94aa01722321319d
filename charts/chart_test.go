// Package charts tests what the chart and the kustomize base render. test/e2e installs them.
package charts

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func tool(t *testing.T, name string, args ...string) (string, error) {
	folder := os.Getenv("KUBEBUILDER_ASSETS")
	if folder == "" {
		t.Skip("set KUBEBUILDER_ASSETS to the bin folder of `hack/tools.sh kubernetes`")
	}
	cmd := exec.Command(filepath.Join(folder, name), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func helmTemplate(t *testing.T, settings string) (string, error) {
	return tool(t, "helm", "template", "espalier", "espalier", "--namespace=ops", "--set=crds.install=false,"+settings)
}

func render(t *testing.T, settings string) string {
	manifests, err := helmTemplate(t, settings)
	if err != nil {
		t.Fatalf("%v: %s", err, manifests)
	}
	return manifests
}

func TestBadValuesAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"namespace=plans":                           "'namespace' not allowed",
		"store.uri=/results":                        "/store/uri",
		"workPods.hostNetwork=true":                 "'hostNetwork' not allowed",
		"namespaces={a},namespaceSelector=b":        "not both",
		"progress.budget=0":                         "/progress/budget",
		"replicas=2,leaderElection=false":           "needs leaderElection",
		"metrics.enabled=false,metrics.alerts=true": "need metrics.enabled",
	} {
		if output, err := helmTemplate(t, settings); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s gave %q, want an error with %q", settings, output, want)
		}
	}
}

func TestChosenNamespacesGetNoClusterWideRight(t *testing.T) {
	var bindings []string
	for document := range strings.SplitSeq(render(t, "namespaces={plans,shops}"), "\n---\n") {
		var object struct {
			Kind     string
			Metadata struct{ Name, Namespace string }
		}
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(object.Kind, "Binding") {
			bindings = append(bindings, object.Kind+" "+object.Metadata.Namespace+"/"+object.Metadata.Name)
		}
	}
	slices.Sort(bindings)
	want := []string{"RoleBinding ops/espalier-leader-election", "RoleBinding plans/espalier-manager", "RoleBinding shops/espalier-manager"}
	if diff := cmp.Diff(want, bindings); diff != "" {
		t.Error(diff)
	}
}

func TestValuesReachTheManifests(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, test := range []struct{ settings, present, absent string }{
		{"progress.readLogs=true", "pods/log", "secrets"},
		{"progress.readLogs=false", "--read-logs=false", "pods/log"},
		{"leaderElection=false", "type: Recreate", "leases"},
		{"solverImage.digest=" + digest, "solvercore@" + digest, "solvercore:"},
		{"metrics.alerts=true", `job="espalier-metrics"`, `job="espalier"`},
		{"metrics.serviceMonitor=true,metrics.labels.release=prometheus", "release: prometheus", "PrometheusRule"},
		{"nodeSelector.pool=system", "nodeSelector:\n        pool: system", "tolerations"},
		{"metrics.alerts=true", `namespace="ops"`, `namespace="espalier"`},
		{"namespaceSelector=team", "- namespaces", "--namespaces"},
		{"workPods.labels.team=plans", `--pod-defaults={\"labels\":{\"team\":\"plans\"}}`, "- namespaces"},
		{"crds.install=true", "helm.sh/resource-policy: keep", "e+0"},
	} {
		if manifests := render(t, test.settings); !strings.Contains(manifests, test.present) || strings.Contains(manifests, test.absent) {
			t.Errorf("%s: want %q and no %q", test.settings, test.present, test.absent)
		}
	}
}

func TestOverlayRenamesBothImages(t *testing.T) {
	overlay := t.TempDir()
	if err := os.CopyFS(filepath.Join(overlay, "config"), os.DirFS("../config")); err != nil {
		t.Fatal(err)
	}
	const kustomization = `
resources: [config/default]
images:
  - {name: localhost/espalier/manager, newName: example.com/manager}
  - {name: localhost/espalier/solvercore, newName: example.com/solvercore, newTag: "2"}
`
	if err := os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), []byte(kustomization), 0o644); err != nil {
		t.Fatal(err)
	}
	manifests, err := tool(t, "kubectl", "kustomize", overlay)
	if err != nil {
		t.Fatalf("%v: %s", err, manifests)
	}
	if strings.Contains(manifests, "localhost/") || !strings.Contains(manifests, "value: example.com/solvercore:2") {
		t.Error("the overlay did not rename both images")
	}
}
