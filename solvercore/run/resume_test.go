package run_test

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
)

var (
	hardShop = v1alpha1.Source{Generate: &v1alpha1.GenerateSource{Family: "jobshop", Size: "20x20"}}
	// hardMILP maximises.
	hardMILP = v1alpha1.Source{Generate: &v1alpha1.GenerateSource{Family: "indset", Size: "1500"}}
)

func hasNote(status v1alpha1.SolveJobStatus, words string) bool {
	return slices.ContainsFunc(status.Notes, func(note string) bool { return strings.Contains(note, words) })
}

// interruptedAtOnce stops a copy of the job as soon as it has a gap that could be a limit.
func interruptedAtOnce(ctx context.Context, t *testing.T, job *v1alpha1.SolveJob, options run.Options) v1alpha1.SolveJobStatus {
	t.Helper()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	job = job.DeepCopy()
	options.Progress = func(progress run.Progress) {
		var report v1alpha1.SolveReport
		if json.Unmarshal(progress.Report, &report) == nil && report.Gap != nil && *report.Gap < 0.9 {
			cancel()
		}
	}
	if summary := run.Execute(ctx, job, options); summary.ExitCode != wire.ExitInterrupted || job.Status.Result != "Interrupted" || job.Status.State.Finished() {
		t.Fatalf("got %+v", summary)
	}
	return job.Status
}

func TestAnInterruptedSolveGoesOnUnderANewGap(t *testing.T) {
	for name, model := range map[string]v1alpha1.Source{"shop": hardShop, "MILP": hardMILP} {
		t.Run(name, func(t *testing.T) {
			job := solveJobFor(model, t.TempDir())
			job.Spec.Threads = 1
			first := interruptedAtOnce(t.Context(), t, job, run.Options{})
			stored, err := wire.ReadIncumbent([]byte(readText(t, filepath.Join(job.Spec.Output.URI, "solvejob/plan", wire.IncumbentFile))))
			if err != nil || stored.RunHash != first.RunHash || len(stored.Files) == 0 {
				t.Fatalf("stored %+v, %v", stored, err)
			}

			// One node proves nothing, so the gap can be reached only with the first attempt's solution and bound.
			job.Spec.GapLimit, job.Spec.NodeLimit = *first.Gap*1.01, 1
			second := solved(t, job, wire.ExitDone)
			if second.Result != "GapLimit" || *second.Gap > *first.Gap || !hasNote(second, "resumed") {
				t.Errorf("after a gap of %v, got %s at %v, with the notes %q", *first.Gap, second.Result, *second.Gap, second.Notes)
			}
			if name == "MILP" && !strings.Contains(readText(t, filepath.Join(second.Artifacts.URI, solve.SolutionFile)), "status: gap limit") {
				t.Error("the solution's file has another status")
			}
		})
	}
}

func TestAFinishedSolveIsContinuedOnlyUnderOtherLimits(t *testing.T) {
	job := solveJobFor(hardShop, t.TempDir())
	job.Spec.Threads = 1
	for _, step := range []struct {
		name    string
		change  func()
		options run.Options
		resumes bool
	}{
		{"the first solve", func() { job.Spec.NodeLimit = 2000 }, run.Options{Fresh: true}, false},
		{"the same again", func() {}, run.Options{Fresh: true}, false},
		{"another limit", func() { job.Spec.NodeLimit = 1 }, run.Options{Fresh: true}, true},
		{"another seed", func() { job.Spec.Seed = 1 }, run.Options{Fresh: true}, false},
		{"another limit, afresh", func() { job.Spec.NodeLimit = 2 }, run.Options{Fresh: true, Afresh: true}, false},
		{"another runID", func() { job.Spec.NodeLimit, job.Spec.RunID = 3, "again" }, run.Options{Fresh: true}, false},
	} {
		step.change()
		attempt := job.DeepCopy()
		if summary := run.Execute(t.Context(), attempt, step.options); summary.ExitCode != wire.ExitDone || hasNote(attempt.Status, "resumed") != step.resumes {
			t.Errorf("%s gave %+v", step.name, summary)
		}
	}
}

type logFunc func([]byte)

func (f logFunc) Write(line []byte) (int, error) {
	f(line)
	return len(line), nil
}

func TestWithNoStoreTheIncumbentTravelsInTheLog(t *testing.T) {
	job := solveJobFor(hardShop, t.TempDir())
	job.Spec.Threads = 1
	task := taskOf(job, job.Spec.Output.URI)
	task.ResultInLog = true
	encoded, _ := json.Marshal(task)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var log, whileRunning []byte
	podWith(logFunc(func(line []byte) {
		log = append(log, line...)
		if whileRunning == nil && bytes.Contains(line, []byte(`{"incumbent"`)) {
			whileRunning = wire.LastIncumbent(log)
			stop()
		}
	}), nil).Work(ctx, encoded)
	if !bytes.Contains(log, []byte("\nInterrupted: objective ")) {
		t.Errorf("a person would find no ending in:\n%.2000s", log)
	}

	job.Spec.Output.URI, job.Spec.NodeLimit = t.TempDir(), 1
	var options run.Options
	options.Carried.Incumbent = whileRunning
	if run.Execute(t.Context(), job, options); !hasNote(job.Status, "resumed") {
		t.Errorf("the next pod has the notes %q", job.Status.Notes)
	}
}

func TestADeletedPolicyInServiceLeavesASolveWithNone(t *testing.T) {
	job := solveJobFor(v1alpha1.Source{Inline: knapsackLP(7)}, t.TempDir())
	job.Spec.PolicyRef = &v1alpha1.PolicyReference{Name: "weekly"}
	gone := &v1alpha1.StoredPolicy{URI: filepath.Join(t.TempDir(), v1alpha1.PolicyFile), SHA256: strings.Repeat("0", 64)}
	if summary := run.Execute(t.Context(), job, run.Options{Policy: gone}); summary.ExitCode != wire.ExitDone || !summary.PolicyMissing || job.Status.Policy != nil {
		t.Errorf("got %+v", summary)
	}
}
