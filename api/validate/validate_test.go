package validate

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/config/crd"
)

const (
	model     = "model: {uri: a.lp}, "
	instances = "branching: {instances: {uri: a}}, "
	builtin   = "evaluator: {builtin: psig20}, "
	program   = "evaluator: {command: [sim]}, "
)

// A case with no problem is valid.
var cases = []struct{ kind, spec, problem string }{
	{"SolveJob", model + "gapLimit: 0, seed: null, schedule: '@every 10m'", ""},
	{"SolveJob", model + "gapLimit: 0.99, memoryLimit: 0.5Gi", ""},
	{"SolveJob", model + "memoryLimit: 500000000", ""},
	{"SolveJob", model + "memoryLimit: 107374182400m", ""}, // how Kubernetes writes 0.1Gi
	{"SolveJob", model + "gapLimit: 5", "spec.gapLimit: a gap is a fraction"},
	{"SolveJob", model + "gapLimit: 1.0", "spec.gapLimit: a gap is a fraction"},
	{"SolveJob", model + "memoryLimit: 512m", "spec.memoryLimit: write a size"},
	{"SolveJob", model + "memoryLimit: 512", "spec.memoryLimit: write a size"},
	{"SolveJob", model + "memoryLimit: '512'", "spec.memoryLimit: write a size"},
	{"SolveJob", model + "timeLimit: 60", "with its unit"},
	{"SolveJob", model + "timeLimit: 1 hour", "spec.timeLimit should be a time such as"},
	{"SolveJob", model + "threads: 1025", "spec.threads should be less"},
	{"SolveJob", model + "schedule: nightly", "spec.schedule: write five cron fields"},
	{"SolveJob", model + "policy: {uri: p}, policyRef: {name: p}", "spec: set policy or policyRef"},
	{"SolveJob", model + "output: {uri: 'https://example.com/'}", "spec.output.uri: a web address"},
	{"SolveJob", model + "pod: {env: [{name: ESPALIER_X}]}", "spec.pod.env[0].name: the manager sets"},
	{"SolveJob", model + "pod: {labels: {espalier.dev/a: b}}", "reserved"},
	{"SolveJob", model + "pod: {resources: {limits: {nvidia.com/gpu: 1}}}", "cannot use a GPU"},
	{"SolveJob", "model: {uri: a, inline: b}", "spec.model: set exactly one of"},
	{"SolveJob", "model: {}", "spec.model: set exactly one of"},
	{"TrainJob", instances + "budget: 1h", ""},
	{"TrainJob", "budget: 1h", "exactly one of branching and recommender"},
	{"TrainJob", "branching: {instances: {uri: a}, gapLimit: 5}", "a gap is a fraction"},
	{"OptimizeRun", program + "variables: [{name: 'y', min: 1, max: 2.5, scale: log}]", ""},
	{"OptimizeRun", program + "variables: [{name: y, min: 0, max: 1}]", "put it in quotes"},
	{"OptimizeRun", program + "variables: [{name: x, min: 3, max: 2.5}]", "spec.variables[0]: min must not be above max"},
	{"OptimizeRun", program + "variables: [{name: x, min: 0, max: 1, scale: log}]", "log scale"},
	{"OptimizeRun", program, "nothing to choose"},
	{"OptimizeRun", "evaluator: {builtin: psig20, options: {rows: 3, name: a}}", ""},
	{"OptimizeRun", "evaluator: {builtin: psig20, options: {rows: 3000000000}}", "in quotes"},
	{"OptimizeRun", "evaluator: {builtin: psig20, env: {A: b}}", "apply only to a command"},
	{"SimulationBatch", builtin + "sample: {method: grid}", ""},
	{"SimulationBatch", builtin + "sample: {method: sobol}", "need count"},
	{"SimulationBatch", builtin, "exactly one of designs and sample"},
}

func documentOf(t *testing.T, kind, spec string) []byte {
	t.Helper()
	text := fmt.Sprintf("{apiVersion: espalier.dev/v1alpha1, kind: %s, metadata: {name: a, namespace: default}, spec: {%s}}", kind, spec)
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestProblemsNameTheFieldAndTheCause(t *testing.T) {
	for _, c := range cases {
		err := JSON(c.kind, documentOf(t, c.kind, c.spec))
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: got %v, want %q", c.spec, err, c.problem)
		}
	}
}

func TestAnAPIServerAgrees(t *testing.T) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("KUBEBUILDER_ASSETS is not set; make test sets it")
	}
	server := envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd"}, UseExistingCluster: new(false)}
	config, err := server.Start()
	t.Cleanup(func() { _ = server.Stop() })
	if err != nil {
		t.Fatal(err)
	}
	admin, err := client.New(config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		var object unstructured.Unstructured
		if err := json.Unmarshal(documentOf(t, c.kind, c.spec), &object); err != nil {
			t.Fatal(err)
		}
		if err := admin.Create(t.Context(), &object, client.DryRunAll); (err == nil) != (c.problem == "") {
			t.Errorf("%s: the server said %v, want %q", c.spec, err, c.problem)
		}
	}
}

// Kubernetes offers rules more functions than this package does.
func TestEveryRuleUsesOnlyKnownFunctions(t *testing.T) {
	env, err := environment()
	if err == nil {
		env, err = env.Extend(cel.Variable("self", cel.DynType))
	}
	if err != nil {
		t.Fatal(err)
	}
	var visit func(*spec.Schema)
	visit = func(schema *spec.Schema) {
		var rules []rule
		if err := schema.Extensions.GetObject("x-kubernetes-validations", &rules); err != nil {
			t.Error(err)
		}
		for _, rule := range rules {
			if _, issues := env.Compile(rule.Rule); issues.Err() != nil {
				t.Error(issues.Err())
			}
		}
		for _, property := range schema.Properties {
			visit(&property)
		}
		if schema.Items != nil {
			visit(schema.Items.Schema)
		}
	}
	names, _ := fs.Glob(crd.Files, "*.yaml")
	for _, resource := range v1alpha1.Kinds() {
		whole := wholeSchema(t, names, resource.KindName())
		visit(whole)

		fields := map[string]any{}
		for name := range whole.Properties {
			fields[name] = true
		}
		if cut, err := specSchema(resource.KindName(), fields); err != nil || !reflect.DeepEqual(cut, whole) {
			t.Errorf("%s: cutting the definition changed its schema: %v", resource.KindName(), err)
		}
	}
}

// wholeSchema decodes a whole definition, as the API server does.
func wholeSchema(t *testing.T, names []string, kind string) *spec.Schema {
	t.Helper()
	name := names[slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "_"+strings.ToLower(kind)) })]
	text, _ := crd.Files.ReadFile(name)
	var definition struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					OpenAPIV3Schema struct {
						Properties struct{ Spec spec.Schema }
					}
				}
			}
		}
	}
	if err := yaml.Unmarshal(text, &definition); err != nil {
		t.Fatal(err)
	}
	return &definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties.Spec
}
