package run_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
)

// smallShop has the makespan 6.
const smallShop = "2 2\n0 3 1 2\n1 4 0 1\n"

func readJSON[T any](t *testing.T, elements ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(readText(t, filepath.Join(elements...))), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// tableOf words each row as name:state:objective.
func tableOf(t *testing.T, artifacts *v1alpha1.Artifacts) string {
	t.Helper()
	var rows []string
	for _, row := range readJSON[wire.ModelTable](t, artifacts.URI, wire.ModelsFile).Models {
		text := row.Name + ":" + string(row.State)
		if row.Objective != nil {
			text += fmt.Sprint(":", *row.Objective)
		}
		rows = append(rows, text)
	}
	return strings.Join(rows, " ")
}

// namesIn lists what matches a pattern in a folder, hidden files apart.
func namesIn(t *testing.T, folder, pattern string) (names []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if name, _ := filepath.Rel(folder, path); !strings.Contains("/"+name, "/.") {
			names = append(names, name)
		}
	}
	return names
}

func TestAFolderIsSolvedOnlyWhereItIsNewOrChanged(t *testing.T) {
	incoming := t.TempDir()
	job := solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir())
	home := filepath.Join(job.Spec.Output.URI, "solvejob/plan")
	job.Spec.History = &v1alpha1.Output{URI: filepath.Join(incoming, "history")}
	save := func(name, text string) { saveText(t, filepath.Join(incoming, name), text) }
	for _, night := range []struct {
		change        func()
		reason, table string
	}{
		{func() { save("a.lp", knapsackLP(7)) }, "Optimal", "a.lp:solved:9"},
		{func() {
			save("b.lp", "Export failed")
			save("east/c.txt", smallShop)
			save("notes.txt", "Solved by Monday")
		}, "SomeFailed", "a.lp:unchanged:9 b.lp:failed east/c.txt:solved:6"},
		{func() { save("a.lp", knapsackLP(9)) }, "SomeFailed", "a.lp:solved:11 b.lp:failed east/c.txt:unchanged:6"},
		{func() { save("b.lp", knapsackLP(-1)) }, "Solved", "a.lp:unchanged:11 b.lp:solved east/c.txt:unchanged:6"},
		{func() { job.Spec.TimeLimit = "1h" }, "Solved", "a.lp:unchanged:11 b.lp:unchanged east/c.txt:unchanged:6"},
		{func() {
			job.Spec.TimeLimit = "2h"
			_ = os.RemoveAll(filepath.Join(home, "models/east"))
		}, "Solved", "a.lp:unchanged:11 b.lp:unchanged east/c.txt:solved:6"},
		{func() { job.Spec.RunID = "again" }, "Solved", "a.lp:solved:11 b.lp:solved east/c.txt:solved:6"},
	} {
		night.change()
		status := solved(t, job, wire.ExitDone)
		if got := tableOf(t, status.Artifacts); got != night.table || status.Conditions[0].Reason != night.reason {
			t.Fatalf("got %s with %s, want %s with %s", status.Conditions[0].Reason, got, night.reason, night.table)
		}
		counts := status.Models
		want := fmt.Sprint(strings.Count(night.table, ":solved"), strings.Count(night.table, ":unchanged"), strings.Count(night.table, ":failed"))
		if fmt.Sprint(counts.Solved, counts.Unchanged, counts.Failed) != want || counts.Total != counts.Solved+counts.Unchanged+counts.Failed {
			t.Errorf("%s is counted as %+v", night.table, counts)
		}
		if again := solved(t, job, wire.ExitDone); again.Artifacts.URI != status.Artifacts.URI {
			t.Errorf("after %s, the same folder was solved again", night.table)
		}
	}

	history := namesIn(t, job.Spec.History.URI, "*")
	if len(history) != 5 || history[0] != "a.lp" || !strings.HasPrefix(history[2], "a_2") {
		t.Fatalf("the history holds %q", history)
	}
	for name, want := range map[string]string{"a.lp": "<= 7", "a.sol": " 9\n", history[2]: "<= 9", history[3]: " 11\n", "east/c.schedule.json": "{"} {
		if text := readText(t, filepath.Join(job.Spec.History.URI, name)); !strings.Contains(text, want) {
			t.Errorf("%s holds %q", name, text)
		}
	}
}

func TestAnInterruptedFolderShowsWhatItHasAndGoesOn(t *testing.T) {
	incoming := t.TempDir()
	hard, err := generate.New("jobshop", "20x20", 0, 0)
	var text strings.Builder
	if err != nil || hard.Write(&text) != nil {
		t.Fatal(err)
	}
	saveText(t, filepath.Join(incoming, "a.txt"), smallShop)
	saveText(t, filepath.Join(incoming, "b.txt"), text.String())
	job := solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir())
	job.Spec.Threads = 2
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer cancel()
		for _, pattern := range []string{"incumbents/*.gz", "models/.ledger/*.any"} {
			for found := []string(nil); found == nil && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
				found, _ = filepath.Glob(filepath.Join(job.Spec.Output.URI, "solvejob/plan", pattern))
			}
		}
	}()
	summary := run.Execute(ctx, job.DeepCopy(), run.Options{})
	if got := tableOf(t, summary.Artifacts); summary.ExitCode != wire.ExitInterrupted || !strings.HasPrefix(got, "a.txt:solved:6 b.txt:unfinished") {
		t.Fatalf("got %q, with %s", summary.Message, got)
	}
	before := readJSON[wire.ModelTable](t, summary.Artifacts.URI, wire.ModelsFile).Models
	job.Spec.NodeLimit = 1
	after := readJSON[wire.ModelTable](t, solved(t, job, wire.ExitDone).Artifacts.URI, wire.ModelsFile).Models
	if after[0].Folder != before[0].Folder || *after[1].Objective > *before[1].Objective {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestAFolderWithNoAnswerFails(t *testing.T) {
	incoming := t.TempDir()
	job := solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir())
	saveText(t, filepath.Join(incoming, "notes.txt"), "Solved by Monday")
	if ready := solved(t, job, wire.ExitBadInput).Conditions[0]; ready.Reason != wire.ReasonInputMissing {
		t.Errorf("with no model yet, got %+v", ready)
	}
	saveText(t, filepath.Join(incoming, "=1+1.lp"), "Export failed")
	saveText(t, filepath.Join(incoming, "b.lp"), "Export failed")
	status := solved(t, job, wire.ExitBadInput)
	if summary := readText(t, filepath.Join(status.Artifacts.URI, wire.SummaryFile)); len(status.Models.Failures) != 2 || !strings.Contains(summary, "\n'=1+1.lp,failed") {
		t.Errorf("got %+v, and the table %q", status.Models, summary)
	}
}

func TestWithNoStoreAFoldersSolutionsTravelInAnArchive(t *testing.T) {
	incoming := t.TempDir()
	saveText(t, filepath.Join(incoming, "a.lp"), knapsackLP(7))
	saveText(t, filepath.Join(incoming, "b.lp"), knapsackLP(9))
	summary, log := workInLog(t, solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir()))
	files, err := wire.Assemble(log, summary.Artifacts.Files)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(files[wire.SolutionsFile]), int64(len(files[wire.SolutionsFile])))
	if err == nil {
		_, err = archive.Open("b.lp/" + solve.SolutionFile)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestTheLastGoodResultSurvivesAFailureAndStartsTheNextSolve(t *testing.T) {
	model := filepath.Join(t.TempDir(), "plan.lp")
	job := solveJobFor(v1alpha1.Source{URI: model}, t.TempDir())
	job.Spec.KeepResults = 2
	home := filepath.Join(job.Spec.Output.URI, "solvejob/plan")
	mine := saveText(t, filepath.Join(home, "0123456789abcdef/mine/notes.txt"), "not Espalier's")
	saveText(t, filepath.Join(home, "fedcba9876543210/work-0123/started-0"), "")
	var good []string
	for _, night := range []struct {
		text     string
		exitCode int
		started  bool
	}{
		{knapsackLP(7), wire.ExitDone, false},
		{"Export failed", wire.ExitBadInput, false},
		{knapsackLP(9), wire.ExitDone, true},
		{"Minimize\n x\nSubject To\n x >= 1\nEnd\n", wire.ExitDone, false},
		{smallShop, wire.ExitDone, false},
	} {
		saveText(t, model, night.text)
		status := solved(t, job, night.exitCode)
		if night.exitCode == wire.ExitDone {
			good = append(good, strings.TrimPrefix(status.Artifacts.URI, home+"/"))
		}
		kept := good[max(len(good)-2, 0):]
		latest := readJSON[wire.Latest](t, home, wire.LatestFile)
		if latest.Folder != good[len(good)-1] || len(latest.Earlier) != len(kept)-1 || hasNote(status, "last good") != night.started {
			t.Errorf("after %q, latest.json has %+v, and the notes are %q", night.text, latest, status.Notes)
		}
		if left := slices.Concat(namesIn(t, home, "*/2*"), namesIn(t, home, "*/work-*")); !slices.Equal(left, kept) {
			t.Errorf("kept %q, want %q", left, kept)
		}
	}
	readText(t, mine)
}

func TestKeepResultsPrunesAFoldersModels(t *testing.T) {
	incoming := t.TempDir()
	job := solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir())
	job.Spec.KeepResults = 2
	saveText(t, filepath.Join(incoming, "standing.lp"), knapsackLP(3))
	var status v1alpha1.SolveJobStatus
	for night := range 4 {
		_ = os.Remove(filepath.Join(incoming, fmt.Sprint(night-1, ".lp")))
		saveText(t, filepath.Join(incoming, fmt.Sprint(night, ".lp")), knapsackLP(4+night))
		status = solved(t, job, wire.ExitDone)
	}
	models := filepath.Join(job.Spec.Output.URI, "solvejob/plan/models")
	if left := fmt.Sprint(namesIn(t, models, "*")); left != "[2.lp 3.lp standing.lp]" || status.Models.Unchanged != 1 {
		t.Errorf("kept %s, with the counts %+v", left, status.Models)
	}
}

func TestAHistoryKeepsTheBetterSolutionAndIsFilledFromAStoredResult(t *testing.T) {
	job := solveJobFor(hardShop, t.TempDir())
	job.Spec.Threads, job.Spec.NodeLimit = 1, 20_000
	better := solved(t, job, wire.ExitDone)
	job.Spec.History = &v1alpha1.Output{URI: t.TempDir()}
	solved(t, job, wire.ExitDone)
	job.Spec.Seed, job.Spec.NodeLimit = 1, 1
	if worse := solved(t, job, wire.ExitDone); *worse.Objective <= *better.Objective {
		t.Fatalf("%v is no worse than %v", *worse.Objective, *better.Objective)
	}
	held := namesIn(t, job.Spec.History.URI, "*.schedule.json")
	if len(held) != 1 || readText(t, filepath.Join(job.Spec.History.URI, held[0])) != readText(t, filepath.Join(better.Artifacts.URI, solve.ScheduleJSONFile)) {
		t.Errorf("the history holds %q, and not the better schedule", held)
	}
}

// asShard runs a copy of the job as one of several pods.
func asShard(ctx context.Context, job *v1alpha1.SolveJob, index, count int) (wire.Summary, v1alpha1.SolveJobStatus) {
	job = job.DeepCopy()
	var options run.Options
	options.Shard.Index, options.Shard.Count = index, count
	return run.Execute(ctx, job, options), job.Status
}

func TestPodsShareAFoldersModels(t *testing.T) {
	const models = 24
	incoming := t.TempDir()
	for i := range models {
		saveText(t, filepath.Join(incoming, fmt.Sprintf("%02d.txt", i)), fmt.Sprintf("1 1\n0 %d\n", i+1))
	}
	for name, helpers := range map[string][]int{"room for one pod": nil, "room for all": {1, 2}} {
		t.Run(name, func(t *testing.T) {
			job := solveJobFor(v1alpha1.Source{URI: incoming}, t.TempDir())
			var running sync.WaitGroup
			for _, helper := range helpers {
				running.Go(func() {
					if summary, _ := asShard(t.Context(), job, helper, 3); summary.ExitCode != wire.ExitDone {
						t.Errorf("a helper gave %+v", summary)
					}
				})
			}
			summary, status := asShard(t.Context(), job, 0, 3)
			running.Wait()
			if summary.ExitCode != wire.ExitDone || status.Models.Solved != models || !strings.HasSuffix(tableOf(t, status.Artifacts), "23.txt:solved:24") {
				t.Fatalf("got %+v", summary)
			}
			if results := namesIn(t, job.Spec.Output.URI, "solvejob/plan/models/*/*"); len(results) != models {
				t.Errorf("%d results for %d models", len(results), models)
			}
		})
	}
}

func TestAHelpersProofEndsTheLeadersSolve(t *testing.T) {
	incoming := t.TempDir()
	saveText(t, filepath.Join(incoming, "infeasible.lp"), knapsackLP(-1))
	for name, model := range map[string]v1alpha1.Source{
		"shop":   {Generate: &v1alpha1.GenerateSource{Family: "jobshop", Size: "8x8"}},
		"MILP":   {Generate: &v1alpha1.GenerateSource{Family: "indset", Size: "120"}},
		"folder": {URI: incoming},
	} {
		t.Run(name, func(t *testing.T) {
			job := solveJobFor(model, t.TempDir())
			job.Spec.Threads = 1
			alone := solved(t, solveJobFor(model, t.TempDir()), wire.ExitDone)
			if summary, _ := asShard(t.Context(), job, 1, 2); summary.Reason != wire.ReasonShardDone {
				t.Fatalf("the helper gave %+v", summary)
			}
			summary, status := asShard(t.Context(), job, 0, 2)
			if status.Result != alone.Result || (alone.Objective != nil && (*status.Objective != *alone.Objective || *status.Nodes > 0)) {
				t.Errorf("the leader gave %q, and one pod %q", summary.Message, alone.Conditions[0].Message)
			}
			if left := namesIn(t, job.Spec.Output.URI, "solvejob/plan/*/pods"); left != nil {
				t.Errorf("%q is left", left)
			}
		})
	}
}

func TestTheLeadersAnswerEndsItsHelpers(t *testing.T) {
	job := solveJobFor(hardShop, t.TempDir())
	job.Spec.Threads = 1
	// The helper has no limit, though it serves the same run.
	limited := job.DeepCopy()
	limited.Spec.TimeLimit = "1500ms"
	options := run.Options{RunHash: v1alpha1.RunHash(limited)}
	options.Shard.Index, options.Shard.Count = 1, 2
	var running sync.WaitGroup
	running.Go(func() {
		if summary := run.Execute(t.Context(), job, options); summary.ExitCode != wire.ExitDone {
			t.Errorf("the helper gave %+v", summary)
		}
	})
	if summary, _ := asShard(t.Context(), limited, 0, 2); summary.Reason != "TimeLimit" {
		t.Errorf("the leader gave %+v", summary)
	}
	running.Wait()
}
