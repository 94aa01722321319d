package run_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
)

// batchWatcher reads a pod's log as the manager does, and passes on each batch number that it sees.
type batchWatcher func(number int32)

func (w batchWatcher) Write(log []byte) (int, error) {
	for line := range wire.Lines(log) {
		var report v1alpha1.OptimizeReport
		if json.Unmarshal(line.Progress, &report) == nil && report.Batch > 0 {
			w(report.Batch)
		}
	}
	return len(log), nil
}

func TestASpreadRunSurvivesItsPodAndMatchesALocalOne(t *testing.T) {
	search := v1alpha1.New("OptimizeRun").(*v1alpha1.OptimizeRun)
	search.Namespace, search.Name = "team", "gearbox"
	search.Spec = v1alpha1.OptimizeRunSpec{Method: "mdpso", Swarm: &v1alpha1.SwarmSettings{Particles: 5}, MaxEvaluations: 10, Pods: 2}
	search.Spec.Variables = []v1alpha1.Variable{{Name: "x", Max: 1}, {Name: "y", Max: 1}}
	search.Spec.Output = &v1alpha1.Output{URI: t.TempDir()}
	var calls func() int
	search.Spec.Evaluator, calls = loggingEvaluator(t, "3", "mesh failed")
	local := run.Execute(t.Context(), search, run.Options{})
	localCalls := calls()

	env := map[string]string{wire.SpreadEnv: "1"}
	task := taskOf(search, t.TempDir())
	encoded, _ := json.Marshal(task)
	var served int32
	serve := func(number int32) {
		if number == served {
			return
		}
		served = number
		child := v1alpha1.New("SimulationBatch").(*v1alpha1.SimulationBatch)
		child.Namespace, child.Name, child.Spec = search.Namespace, "any", search.Batch(task.RunHash, number)
		for index := range 2 {
			if summary := workAsShard(t, taskOf(child, task.Output), index, 2); summary.Reason != wire.ReasonShardDone {
				t.Errorf("batch %d, shard %d: %+v", number, index, summary)
			}
		}
	}

	// The search's pod stops as soon as it has announced its first batch, and the shards work on without it.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if summary := podWith(batchWatcher(func(int32) { stop() }), env).Work(ctx, encoded); summary.ExitCode != wire.ExitInterrupted {
		t.Fatalf("%+v", summary)
	}
	serve(1)
	spread := podWith(batchWatcher(serve), env).Work(t.Context(), encoded)

	if spread.ExitCode != wire.ExitDone || spread.Artifacts.Files[0] != local.Artifacts.Files[0] || served < 2 || calls() != 2*localCalls {
		t.Errorf("%d calls in %d batches gave %+v, and %d calls locally %+v", calls()-localCalls, served, spread.Artifacts, localCalls, local.Artifacts)
	}
	if _, err := os.Stat(filepath.Join(task.Output, wire.ResourceFolder(search), task.RunHash, wire.BatchesFolder)); !os.IsNotExist(err) {
		t.Errorf("the batches were left behind: %v", err)
	}
}
