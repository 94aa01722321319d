package run_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
)

// knapsackLP has the optimum 9 at a capacity of 7, and 11 at 9.
func knapsackLP(capacity int) string {
	return fmt.Sprintf("Maximize\n 4 a + 5 b + 6 c\nSubject To\n 3 a + 4 b + 5 c <= %d\nBinary\n a b c\nEnd\n", capacity)
}

func saveText(t *testing.T, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func solveJobFor(model v1alpha1.Source, output string) *v1alpha1.SolveJob {
	job := v1alpha1.New("SolveJob").(*v1alpha1.SolveJob)
	job.Name, job.Spec.Model, job.Spec.Output = "plan", model, &v1alpha1.Output{URI: output}
	return job
}

// solved runs a copy of the job, and checks its exit code.
func solved(t *testing.T, job *v1alpha1.SolveJob, exitCode int) v1alpha1.SolveJobStatus {
	t.Helper()
	job = job.DeepCopy()
	if summary := run.Execute(t.Context(), job, run.Options{}); summary.ExitCode != exitCode {
		t.Fatalf("exit code %d, want %d: %s", summary.ExitCode, exitCode, summary.Message)
	}
	return job.Status
}

func TestAStoredResultIsReusedOnlyForTheSameInputs(t *testing.T) {
	model := saveText(t, filepath.Join(t.TempDir(), "plan.lp"), knapsackLP(7))
	job := solveJobFor(v1alpha1.Source{URI: model}, t.TempDir())
	first := solved(t, job, wire.ExitDone)
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(knapsackLP(7)))); *first.Objective != 9 || first.InputDigest != want {
		t.Fatalf("objective %v for digest %s", *first.Objective, first.InputDigest)
	}
	if again := solved(t, job, wire.ExitDone); again.Artifacts.URI != first.Artifacts.URI || *again.Objective != 9 {
		t.Errorf("the same inputs were solved again, into %s", again.Artifacts.URI)
	}

	saveText(t, filepath.Join(first.Artifacts.URI, solve.SolutionFile), "damaged")
	repaired := solved(t, job, wire.ExitDone)
	if repaired.Artifacts.URI == first.Artifacts.URI {
		t.Error("a damaged result was reused")
	}

	saveText(t, model, knapsackLP(9))
	if changed := solved(t, job, wire.ExitDone); *changed.Objective != 11 || changed.RunHash != first.RunHash {
		t.Errorf("a changed file gave %v under hash %s", *changed.Objective, changed.RunHash)
	}
	if _, err := os.Stat(filepath.Join(repaired.Artifacts.URI, solve.SolutionFile)); err != nil {
		t.Errorf("the older result is gone: %v", err)
	}

	job.Spec.RunID = "again"
	if rerun := solved(t, job, wire.ExitDone); rerun.RunHash == first.RunHash || len(rerun.Notes) > 0 {
		t.Errorf("a new runID gave hash %s and notes %q", rerun.RunHash, rerun.Notes)
	}
}

func TestANewerResultFormatIsRefused(t *testing.T) {
	job := solveJobFor(v1alpha1.Source{Inline: knapsackLP(7)}, t.TempDir())
	saveText(t, filepath.Join(filepath.Dir(solved(t, job, wire.ExitDone).Artifacts.URI), "complete.json"), `{"formatVersion": 99}`)
	if message := solved(t, job, wire.ExitBadInput).Conditions[0].Message; !strings.Contains(message, "format version 99") {
		t.Error(message)
	}
}

func TestEndings(t *testing.T) {
	for name, test := range map[string]struct {
		spec     v1alpha1.SolveJobSpec
		exitCode int
		reason   string
	}{
		"infeasible is an answer": {v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Inline: knapsackLP(-1)}}, wire.ExitDone, "Infeasible"},
		"a limit with a schedule": {v1alpha1.SolveJobSpec{Model: hardShop, TimeLimit: "200ms"}, wire.ExitDone, "TimeLimit"},
		"a limit with nothing": {
			v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Generate: &v1alpha1.GenerateSource{Family: "deliveries", Size: "420"}}, TimeLimit: "1ms"},
			wire.ExitNoSolution, "TimeLimit",
		},
		"a wrong digest":   {v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Inline: knapsackLP(7), SHA256: strings.Repeat("0", 64)}}, wire.ExitBadInput, "BadInput"},
		"two sources":      {v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Inline: knapsackLP(7), URI: "x"}}, wire.ExitBadInput, "BadInput"},
		"a local claim":    {v1alpha1.SolveJobSpec{Model: v1alpha1.Source{URI: "pvc://plans/a.lp"}}, wire.ExitBadInput, "BadInput"},
		"the wrong engine": {v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Inline: knapsackLP(7)}, Engine: "jobshop"}, wire.ExitBadInput, "BadInput"},
	} {
		t.Run(name, func(t *testing.T) {
			job := solveJobFor(test.spec.Model, t.TempDir())
			test.spec.RunSpec = job.Spec.RunSpec
			job.Spec = test.spec
			status := solved(t, job, test.exitCode)
			if ready := status.Conditions[0]; ready.Reason != test.reason || (ready.Status == "True") != (test.exitCode == wire.ExitDone) {
				t.Errorf("got %+v", ready)
			}
		})
	}
}

func workInLog(t *testing.T, job *v1alpha1.SolveJob) (wire.Summary, []byte) {
	t.Helper()
	resource, err := json.Marshal(job)
	if err != nil {
		t.Fatal(err)
	}
	task, err := json.Marshal(wire.Task{Version: wire.Version, Resource: resource, RunHash: "abc", Output: job.Spec.Output.URI, ResultInLog: true})
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	podWith(&log, nil).Work(t.Context(), task)
	lines := slices.Collect(wire.Lines(log.Bytes()))
	return *lines[len(lines)-1].Summary, log.Bytes()
}

func TestWithNoStoreTheResultTravelsInTheLog(t *testing.T) {
	job := solveJobFor(v1alpha1.Source{Inline: knapsackLP(7)}, t.TempDir())
	for _, attempt := range []string{"solved", "adopted"} {
		summary, log := workInLog(t, job)
		files, err := wire.Assemble(log, summary.Artifacts.Files)
		if err != nil || !bytes.Contains(files[solve.SolutionFile], []byte("9")) {
			t.Errorf("%s: got %q, %v", attempt, files, err)
		}
		cut := regexp.MustCompile(`.*"file":"solution.sol".*\n`).ReplaceAll(log, nil)
		if _, err := wire.Assemble(cut, summary.Artifacts.Files); err == nil {
			t.Error("a log with a chunk missing passed its checksum")
		}
	}

	job.Spec.Model = v1alpha1.Source{Generate: &v1alpha1.GenerateSource{Family: "deliveries", Size: "420"}}
	if summary, _ := workInLog(t, job); summary.ExitCode != wire.ExitBadInput || !strings.Contains(summary.Message, "spec.output") {
		t.Errorf("a result too large for a ConfigMap gave %+v", summary)
	}
}
