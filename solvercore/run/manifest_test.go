package run_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run"
)

const solveJobHead = "apiVersion: espalier.dev/v1alpha1\nkind: SolveJob\nmetadata: {name: plan}\n"

func TestWhatAClusterRefusesIsRefusedLocally(t *testing.T) {
	for want, text := range map[string]string{
		`unknown field "spec.gaplimit"`:        solveJobHead + "spec: {model: {uri: a}, gaplimit: 0.1}",
		"spec.gapLimit should be greater than": solveJobHead + "spec: {model: {uri: a}, gapLimit: -1}",
		"spec.timeLimit must be of type":       solveJobHead + "spec: {model: {uri: a}, timeLimit: 60}",
		"spec.timeLimit should be a time":      solveJobHead + "spec: {model: {uri: a}, timeLimit: soon}",
		"spec.engine should be one of":         solveJobHead + "spec: {model: {uri: a}, engine: cplex}",
		"spec.model is required":               solveJobHead + "spec: {seed: 1}",
		"spec is required":                     solveJobHead,
		`"seed" already set`:                   solveJobHead + "spec: {model: {uri: a}, seed: 1, seed: 2}",
		"metadata.name":                        strings.Replace(solveJobHead, "plan", "../plan", 1) + "spec: {model: {uri: a}}",
		"document 2: espalier.dev/v1alpha1 Solve is unknown": solveJobHead + "spec: {model: {uri: a}}\n---\n" +
			strings.Replace(solveJobHead, "SolveJob", "Solve", 1),
		"for the manager": strings.Replace(solveJobHead, "SolveJob", "SimulationBatch", 1) +
			"spec: {evaluator: {builtin: psig20}, optimizeRun: {name: a, runHash: '0123456789abcdef', batch: 1}}",
		"a key reads as false: YAML reads y, n,": solveJobHead + "spec: {model: {uri: a}, pod: {labels: {N: a}}}",
		"needs apiVersion":                       "just text",
		"no resource":                            "# nothing\n",
	} {
		name := saveText(t, filepath.Join(t.TempDir(), "job.yaml"), text)
		if _, err := run.ReadManifests([]string{name}); !input.IsError(err) || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("got %v, want bad input that says %q", err, want)
		}
	}
}

func TestLocalRunsFindTheirInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	saveText(t, "my plans/week.lp", knapsackLP(7))
	text := solveJobHead + "spec: {model: {uri: week.lp}, policyRef: {name: absent}, seed: }\n---\n" +
		solveJobHead + "spec: {model: {uri: absent.lp}}\n---\n" +
		solveJobHead + "spec: {model: {configMap: {name: models}}}\n---\n" +
		fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: models}, data: {a.lp: %q}}\n---\n", knapsackLP(9)) +
		"{apiVersion: v1, kind: Namespace, metadata: {name: plans}}\n"
	manifests, err := run.ReadManifests([]string{saveText(t, "my plans/jobs.yaml", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))})
	if err != nil {
		t.Fatal(err)
	}
	ran, exitCode := manifests.Run(t.Context(), run.Execute)
	if len(ran) != 3 || exitCode != wire.ExitBadInput || len(manifests.Skipped) != 1 {
		t.Fatalf("ran %d, skipped %q, exit code %d", len(ran), manifests.Skipped, exitCode)
	}
	fromFile, fromConfigMap := ran[0].(*v1alpha1.SolveJob).Status, ran[2].(*v1alpha1.SolveJob).Status
	if *fromFile.Objective != 9 || *fromConfigMap.Objective != 11 {
		t.Errorf("objectives %v and %v", *fromFile.Objective, *fromConfigMap.Objective)
	}
	if len(fromFile.Notes) != 1 || !strings.Contains(fromFile.Notes[0], "TrainJob absent has no policy") {
		t.Errorf("notes: %q", fromFile.Notes)
	}
}
