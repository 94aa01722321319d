package controllers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

const (
	gitopsFolder = "../config/gitops"
	healthFolder = gitopsFolder + "/argocd/health"
)

// argoHealth runs the health check as Argo CD does: in gopher-lua, with no library but the base.
func argoHealth(t testing.TB, object map[string]any) (status, message string) {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 128, CallStackSize: 16})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object))
	if err := state.DoFile(healthFolder + "/health.lua"); err != nil {
		t.Fatal(err)
	}
	health := state.ToTable(-1)
	return health.RawGetString("status").String(), health.RawGetString("message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case map[string]any:
		table := state.CreateTable(0, len(value))
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	case []any:
		table := state.CreateTable(len(value), 0)
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	}
	return lua.LString(fmt.Sprint(value))
}

func TestArgoHealth(t *testing.T) {
	const ready = "conditions: [{type: Ready, reason: Why, message: words}, {type: Scheduled, reason: Other}]"
	for status, wanted := range map[string]string{
		"":                                 "Progressing Waiting for the manager",
		"status: {observedGeneration: -1}": "Progressing Waiting for the manager",
		"status: {observedGeneration: 1, state: Succeeded}":                "Progressing Waiting for the manager",
		"status: {observedGeneration: 2, state: Running, " + ready + "}":   "Progressing Why: words",
		"status: {observedGeneration: 2, state: Suspended, " + ready + "}": "Suspended Why: words",
		"status: {observedGeneration: 2, state: Succeeded, " + ready + "}": "Healthy Why: words",
		"status: {observedGeneration: 2, state: Failed, " + ready + "}":    "Degraded Why: words",
	} {
		var object map[string]any
		if err := yaml.Unmarshal([]byte("{metadata: {generation: 2}, "+status+"}"), &object); err != nil {
			t.Fatal(err)
		}
		health, message := argoHealth(t, object)
		want(t, "the health of "+status, health+" "+message, wanted)
	}
}

func (w *world) kubectl(args ...string) (string, error) {
	dir := w.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	w.must(os.WriteFile(kubeconfig, adminKubeconfig, 0o600))
	args = append(args, "--kubeconfig="+kubeconfig, "--cache-dir="+dir, "--namespace="+w.namespace)
	out, err := exec.CommandContext(w.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...).CombinedOutput()
	return string(out), err
}

func (w *world) mustKubectl(args ...string) string {
	w.Helper()
	out, err := w.kubectl(args...)
	if err != nil {
		w.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return out
}

func TestWorkedLayoutRunsAndKubectlWaitsForIt(t *testing.T) {
	w := newWorld(t)
	w.mustKubectl("apply", "--kustomize", gitopsFolder+"/plans")
	train, solve := &v1alpha1.TrainJob{}, &v1alpha1.SolveJob{}
	train.Name, solve.Name = "shop", "tonight"
	w.finish(w.job(train), fake.Learned("weights"))
	job := w.job(solve)
	w.wantPolicy(solve, job, lifecycle.CurrentPolicy, "weights")
	w.finish(job, fake.Optimal())
	w.mustKubectl("wait", "--for=condition=Ready", "solvejob/tonight", "--timeout="+timeout.String())

	w.stop()
	w.patch(solve, "spec: {runID: again}")
	if out, err := w.kubectl("wait", "--for=condition=Ready", "solvejob/tonight", "--timeout=0"); err == nil {
		t.Errorf("the last generation's result passed for this one's: %s", out)
	}
}

func TestHealthComponentCoversEveryKind(t *testing.T) {
	w := newWorld(t)
	dir := t.TempDir()
	w.must(os.CopyFS(filepath.Join(dir, "health"), os.DirFS(healthFolder)))
	w.must(os.WriteFile(filepath.Join(dir, "argo.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: kept}}"), 0o600))
	w.must(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("{resources: [argo.yaml], components: [health]}"), 0o600))
	var settings corev1.ConfigMap
	w.must(yaml.Unmarshal([]byte(w.mustKubectl("kustomize", dir)), &settings))
	want(t, "Argo CD's own settings", settings.Name+" "+settings.Data["url"], "argocd-cm kept")
	for _, kind := range v1alpha1.Kinds() {
		want(t, "a check for "+kind.KindName(), strings.Contains(settings.Data["resource.customizations.health.espalier.dev_"+kind.KindName()], "return health"), true)
	}
}
