package run_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
)

// inFirstRelease moves to a copy of the files that the first release wrote.
func inFirstRelease(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/first-release")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// runStored returns each resource's summary by name.
func runStored(t *testing.T, name string, runner run.Runner) map[string]wire.Summary {
	t.Helper()
	manifests, err := run.ReadManifests([]string{name})
	if err != nil {
		t.Fatal(err)
	}
	summaries := map[string]wire.Summary{}
	manifests.Run(t.Context(), func(ctx context.Context, resource v1alpha1.Resource, options run.Options) wire.Summary {
		options.Builtins = builtins
		summaries[resource.GetName()] = runner(ctx, resource, options)
		return summaries[resource.GetName()]
	})
	return summaries
}

func TestTheFirstReleasesResultsAreReusedUnlessTheyMayBeWrong(t *testing.T) {
	inFirstRelease(t)
	got := runStored(t, "finished.yaml", run.Execute)
	for _, name := range []string{"plan", "shop", "sweep"} {
		if !got[name].Unchanged || got[name].ExitCode != wire.ExitDone {
			t.Fatalf("%s gave %+v", name, got[name])
		}
		if _, _, err := run.Page(t.Context(), got[name].Artifacts.URI, nil); err != nil {
			t.Errorf("%s has no page: %v", name, err)
		}
	}
	// That release took the column called bin for a section, and stored the objective 0.9.
	if misread := got["misread"]; !strings.Contains(misread.Message, "objective 45,") || !strings.Contains(fmt.Sprint(misread.Notes), "not reused") {
		t.Errorf("the misread model gave %q, with the notes %q", misread.Message, misread.Notes)
	}
	if again := runStored(t, "finished.yaml", run.Execute)["misread"]; !again.Unchanged {
		t.Errorf("the new result was not reused: %+v", again)
	}
}

func TestTheFirstReleasesFalseProofIsNotReused(t *testing.T) {
	inFirstRelease(t)
	// That release stored Optimal with the objective -41.5.
	if got := runStored(t, "false-proof.yaml", run.Execute)["big-m"]; !strings.Contains(got.Message, "objective -46.5,") {
		t.Errorf("got %q, with the notes %q", got.Message, got.Notes)
	}
}

func TestTheFirstReleasesCheckpointIsResumed(t *testing.T) {
	inFirstRelease(t)
	var stored struct {
		Solution []byte
		Bound    float64
	}
	var schedule struct{ Makespan float64 }
	text := readText(t, "out/solvejob/interrupted/1875818f92575f46/work-4634a386c0f0/interrupted.json")
	if json.Unmarshal([]byte(text), &stored) != nil || json.Unmarshal(stored.Solution, &schedule) != nil {
		t.Fatal(text)
	}
	runStored(t, "interrupted.yaml", func(ctx context.Context, resource v1alpha1.Resource, options run.Options) wire.Summary {
		status := interruptedAtOnce(ctx, t, resource.(*v1alpha1.SolveJob), options)
		if *status.Objective > schedule.Makespan || *status.Bound < stored.Bound || !hasNote(status, "resumed") {
			t.Errorf("[%v, %v] became [%v, %v], with the notes %q", stored.Bound, schedule.Makespan, *status.Bound, *status.Objective, status.Notes)
		}
		return wire.Summary{}
	})
}

func TestTheFirstReleasesTaskRunsAndItsLogIsRead(t *testing.T) {
	inFirstRelease(t)
	var log bytes.Buffer
	// Its gapLimit of 5 would now be refused, but a cluster has admitted it.
	podWith(&log, nil).Work(t.Context(), []byte(readText(t, "task.json")))
	for _, log := range [][]byte{log.Bytes(), []byte(readText(t, "pod.log"))} {
		lines := slices.Collect(wire.Lines(log))
		summary := lines[len(lines)-1].Summary
		if summary.ExitCode != wire.ExitDone {
			t.Fatalf("%+v", summary)
		}
		if files, err := wire.Assemble(log, summary.Artifacts.Files[:1]); err != nil || len(files[solve.SolutionFile]) == 0 {
			t.Errorf("got %q, %v", files, err)
		}
	}
}
