package run_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/run"
)

var builtins = run.Builtins{Evaluators: evaluate.TestProblems()}

func batchWith(t *testing.T, spec string) *v1alpha1.SimulationBatch {
	t.Helper()
	batch := v1alpha1.New("SimulationBatch").(*v1alpha1.SimulationBatch)
	batch.Name = "sweep"
	if err := yaml.UnmarshalStrict([]byte(spec), &batch.Spec); err != nil {
		t.Fatal(err)
	}
	batch.Spec.Output = &v1alpha1.Output{URI: t.TempDir()}
	return batch
}

// loggingEvaluator answers with the design's number, or fails for the numbers that match a shell pattern.
// It returns a function that counts its calls.
func loggingEvaluator(t *testing.T, failing, message string) (v1alpha1.Evaluator, func() int) {
	log := filepath.Join(t.TempDir(), "calls")
	script := `while read -r line; do id=${line#*:}; id=${id%%,*}; echo >>"$LOG"; case $id in
		` + failing + `) printf '{"id":%s,"error":"%s"}\n' "$id" "$MESSAGE";; *) echo "{\"id\":$id,\"objective\":$id}";; esac; done`
	return v1alpha1.Evaluator{Command: []string{"sh", "-c", script}, Env: map[string]string{"LOG": log, "MESSAGE": message}}, func() int {
		calls, _ := os.ReadFile(log)
		return len(calls)
	}
}

func batchEnds(t *testing.T, batch *v1alpha1.SimulationBatch, exitCode int) wire.Summary {
	t.Helper()
	summary := run.Execute(t.Context(), batch, run.Options{Builtins: builtins})
	if summary.ExitCode != exitCode {
		t.Fatalf("exit code %d, want %d: %s", summary.ExitCode, exitCode, summary.Message)
	}
	return summary
}

func taskOf(resource v1alpha1.Resource, output string) wire.Task {
	encoded, _ := json.Marshal(resource)
	return wire.Task{Version: wire.Version, Resource: encoded, RunHash: v1alpha1.RunHash(resource), Output: output}
}

func podWith(log io.Writer, env map[string]string) run.Pod {
	return run.Pod{Builtins: builtins, Log: log, Getenv: func(name string) string { return env[name] }}
}

func workAsShard(t *testing.T, task wire.Task, index, shards int) wire.Summary {
	encoded, _ := json.Marshal(task)
	env := map[string]string{wire.ShardsEnv: strconv.Itoa(shards), wire.ShardIndexEnv: strconv.Itoa(index)}
	return podWith(io.Discard, env).Work(t.Context(), encoded)
}

func TestShardsGiveTheTableOfALocalRun(t *testing.T) {
	batch := batchWith(t, "{evaluator: {builtin: normcon40}, sample: {count: 25, method: sobol}, seed: 3}")
	want := batchEnds(t, batch, wire.ExitDone).Artifacts.Files[0]

	task := taskOf(batch, t.TempDir())
	for _, index := range []int{2, 0, 2} { // the last is a retry
		if summary := workAsShard(t, task, index, 3); summary.ExitCode != wire.ExitDone || summary.Reason != wire.ReasonShardDone || summary.Artifacts != nil {
			t.Fatalf("shard %d: %+v", index, summary)
		}
	}
	for _, index := range []int{1, 0} { // the first merges, and a late retry finds its result
		summary := workAsShard(t, task, index, 3)
		if summary.Artifacts == nil || summary.Artifacts.Files[0] != want || !bytes.Contains(summary.Report, []byte(`"done":"25/25"`)) {
			t.Fatalf("shard %d: %+v, want %+v", index, summary, want)
		}
	}
}

func TestAResultTableCanBeEvaluatedAgain(t *testing.T) {
	first := batchEnds(t, batchWith(t, "{evaluator: {builtin: psig20}, sample: {count: 12}, seed: 3}"), wire.ExitDone).Artifacts
	again := batchWith(t, "{evaluator: {builtin: psig20}}")
	again.Spec.Designs = &v1alpha1.Source{URI: v1alpha1.JoinURI(first.URI, "evaluations.csv")}
	if got := batchEnds(t, again, wire.ExitDone).Artifacts.Files[0]; got != first.Files[0] {
		t.Errorf("got %+v, want %+v", got, first.Files[0])
	}
}

func TestTooManyFailuresStopABatchUntilTheLimitIsRaised(t *testing.T) {
	batch := batchWith(t, "{sample: {count: 60}, variables: [{name: x, min: 0, max: 1}], maxFailures: 12}")
	var calls func() int
	batch.Spec.Evaluator, calls = loggingEvaluator(t, "*[1357]", strings.Repeat("<", 1900)) // JSON takes six bytes for each
	summary := batchEnds(t, batch, wire.ExitNoSolution)
	status, _ := json.Marshal(batch.Status)
	if summary.Reason != "TooManyFailures" || *batch.Status.Failed <= 12 || batch.Status.Failures[0].Evaluation != 1 || len(summary.Report) > 10<<10 {
		t.Errorf("%s: %s", summary.Reason, status)
	}
	stored, made := int(*batch.Status.Failed+*batch.Status.Succeeded), calls()

	batch.Spec.MaxFailures = nil
	batchEnds(t, batch, wire.ExitDone)
	if *batch.Status.Failed != 24 || *batch.Status.Succeeded != 36 || calls()-made != 60-stored {
		t.Errorf("%d were stored, and %d more calls gave %+v", stored, calls()-made, batch.Status.BatchReport)
	}
}

func TestAnEvaluatorThatAlwaysFailsFailsTheBatchWithASmallStatus(t *testing.T) {
	batch := batchWith(t, "{sample: {count: 30}, variables: [{name: x, min: 0, max: 1}]}")
	var calls func() int
	batch.Spec.Evaluator, calls = loggingEvaluator(t, "*", strings.Repeat("no licence ", 170))
	summary := batchEnds(t, batch, wire.ExitNoSolution)
	if status, _ := json.Marshal(batch.Status); len(status) > 16<<10 || len(batch.Status.Failures) != 10 || !strings.Contains(summary.Message, "no licence") {
		t.Errorf("%d bytes: %s", len(status), status)
	}
	before := calls()
	if batchEnds(t, batch, wire.ExitNoSolution); calls() < before+15 {
		t.Errorf("a second run made %d calls, so it would never see the licence come back", calls()-before)
	}
}

func TestBadBatchesAreRefused(t *testing.T) {
	for spec, want := range map[string]string{
		"": "exactly one of designs and sample",
		"sample: {count: 1}, designs: {inline: x}":                     "exactly one of designs and sample",
		"sample: {method: sobol}":                                      "need count",
		"sample: {method: grid, count: 5}":                             "only levels",
		"sample: {method: grid, levels: 9}":                            "limit of 10000000 designs",
		"sample: {count: 500, rowsPerPoint: 102}":                      "101 rows",
		"designs: {inline: x}, variables: [{name: x, min: 0, max: 1}]": "only to a sample",
		`designs: {inline: "x1,z1\n1,2"}`:                              `"z2"`,
	} {
		if summary := batchEnds(t, batchWith(t, "{evaluator: {builtin: psig20}, "+spec+"}"), wire.ExitBadInput); !strings.Contains(summary.Message, want) {
			t.Errorf("%s: got %q, want %q", spec, summary.Message, want)
		}
	}
}

func TestWithNoStoreATableThatCannotFitIsRefusedBeforeAnyWork(t *testing.T) {
	batch := batchWith(t, "{sample: {count: 50000}, variables: [{name: x, min: 0, max: 1}]}")
	var calls func() int
	batch.Spec.Evaluator, calls = loggingEvaluator(t, "0", "")
	task := taskOf(batch, t.TempDir())
	task.ResultInLog = true
	if summary := workAsShard(t, task, 0, 1); summary.ExitCode != wire.ExitBadInput || !strings.Contains(summary.Message, "output") || calls() > 0 {
		t.Errorf("after %d calls: %+v", calls(), summary)
	}
}

func TestAnEditToThePodsEnvironmentMixesNoAnswers(t *testing.T) {
	batch := batchWith(t, "{sample: {count: 6}, variables: [{name: x, min: 0, max: 1}], pod: {env: [{name: MESH, value: coarse}]}}")
	var calls func() int
	batch.Spec.Evaluator, calls = loggingEvaluator(t, "0", "")
	output := t.TempDir()
	workAsShard(t, taskOf(batch, output), 0, 2)
	batch.Spec.Pod.Env[0].Value = "fine"
	if summary := workAsShard(t, taskOf(batch, output), 1, 2); summary.Artifacts != nil {
		t.Error("a table was made of both settings' answers")
	}
	batch.Spec.Pod.Env = append(batch.Spec.Pod.Env, v1alpha1.EnvVar{Name: "AWS_REGION", Value: "north"}) // no evaluator sees this
	if summary := workAsShard(t, taskOf(batch, output), 0, 2); summary.Artifacts == nil || calls() != 9 {
		t.Errorf("after %d calls: %+v", calls(), summary)
	}
}
