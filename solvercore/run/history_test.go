package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
)

func TestATrainingSkipsWhatIsNotAModel(t *testing.T) {
	history := t.TempDir()
	for week := range train.MinInstances {
		saveText(t, filepath.Join(history, fmt.Sprint("week-", week, ".lp")), knapsackLP(3+week))
	}
	learn := func(exitCode int) wire.Summary {
		job := v1alpha1.New("TrainJob").(*v1alpha1.TrainJob)
		job.Name, job.Spec.Budget, job.Spec.Output = "weekly", "1ms", &v1alpha1.Output{URI: t.TempDir()}
		job.Spec.Branching = &v1alpha1.BranchingTraining{Instances: v1alpha1.Source{URI: history}}
		summary := run.Execute(t.Context(), job, run.Options{})
		if summary.ExitCode != exitCode {
			t.Fatalf("exit code %d: %s", summary.ExitCode, summary.Message)
		}
		return summary
	}
	clean := learn(wire.ExitDone)

	solved(t, solveJobFor(v1alpha1.Source{Inline: "2 2\n0 3 1 2\n1 4 0 1\n"}, filepath.Join(history, "results")), wire.ExitDone)
	for _, name := range []string{"cplex.log", "old.sol", "week-1.csv", "week-20.lp.part", "weekly.safetensors", "lost+found/#12"} {
		saveText(t, filepath.Join(history, name), "1 2 three")
	}
	if err := os.Chmod(filepath.Join(history, "lost+found"), 0); err != nil {
		t.Fatal(err)
	}
	defer os.Chmod(filepath.Join(history, "lost+found"), 0o700) //nolint:errcheck // so that it can be removed
	if got := learn(wire.ExitDone); got.InputDigest != clean.InputDigest || !strings.Contains(fmt.Sprint(got.Notes), "not models: cplex.log, old.sol") {
		t.Errorf("files with other endings gave the digest %s, and the notes %q", got.InputDigest, got.Notes)
	}

	saveText(t, filepath.Join(history, "2025"), "")
	saveText(t, filepath.Join(history, "notes.txt"), "Solved by Monday")
	learn(wire.ExitDone)
	saveText(t, filepath.Join(history, "week-21.mps"), "Export failed")
	if got := learn(wire.ExitBadInput); !strings.Contains(got.Message, "week-21.mps") {
		t.Errorf("a broken model gave %q", got.Message)
	}
}

func TestAModelIsPairedWithTheSolutionOfItsName(t *testing.T) {
	history := t.TempDir()
	for _, name := range []string{"a.1.mps.gz", "a.1.SOL", "a.2.lp", "old/a.2.sol"} {
		saveText(t, filepath.Join(history, name), name)
	}
	models, skipped, err := new(inputs.Inputs).Models(t.Context(), "instances", &v1alpha1.Source{URI: history})
	if err != nil || len(models) != 2 || models[0].Solution.Base != "a.1.SOL" || models[1].Solution != nil || fmt.Sprint(skipped) != "[old/a.2.sol]" {
		t.Errorf("got %+v, skipping %q, %v", models, skipped, err)
	}
}

func TestASecondPodTakesTasksOfATraining(t *testing.T) {
	job := v1alpha1.New("TrainJob").(*v1alpha1.TrainJob)
	job.Name, job.Spec.Budget, job.Spec.Threads, job.Spec.Pods = "weekly", "12s", 1, 2
	job.Spec.Branching = &v1alpha1.BranchingTraining{Method: "paper"} // whose tasks hold a probe
	job.Spec.Branching.Instances.Generate = &v1alpha1.GenerateSource{Family: "jobshop", Size: "5x5", Count: 40}
	task := taskOf(job, t.TempDir())
	helped := make(chan wire.Summary)
	go func() { helped <- workAsShard(t, task, 1, 2) }()
	leader := workAsShard(t, task, 0, 2)
	if helper := <-helped; leader.ExitCode != wire.ExitDone || helper.Reason != wire.ReasonShardDone {
		t.Fatalf("the leader gave %q, and the helper %q", leader.Message, helper.Message)
	}
	if notes := fmt.Sprint(leader.Notes); !regexp.MustCompile(`other pods did [1-9]`).MatchString(notes) {
		t.Errorf("the notes are %s", notes)
	}
}
