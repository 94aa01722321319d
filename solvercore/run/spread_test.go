package run_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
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
	search.Spec.Variables = []v1alpha1.Variable{{Name: "x", Min: new(0.0), Max: new(1.0)}, {Name: "y", Min: new(0.0), Max: new(1.0)}}
	search.Spec.Output = &v1alpha1.Output{URI: t.TempDir()}
	var calls func() int
	search.Spec.Evaluator, calls = loggingEvaluator(t, "3", "mesh failed")
	local := run.Execute(t.Context(), search, run.Options{})
	localCalls := calls()

	env := map[string]string{wire.SpreadEnv: "1"}
	task := taskOf(search, t.TempDir())
	encoded, _ := json.Marshal(task)

	// The search's pod stops as soon as it has asked for its batch, and the shards outlive it.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if summary := podWith(batchWatcher(func(int32) { stop() }), env).Work(ctx, encoded); summary.ExitCode != wire.ExitInterrupted {
		t.Fatalf("%+v", summary)
	}
	child := v1alpha1.New("SimulationBatch").(*v1alpha1.SimulationBatch)
	child.Namespace, child.Name, child.Spec = search.Namespace, "any", search.Batch(task.RunHash, 1)
	var shards sync.WaitGroup
	for index := range 2 {
		shards.Go(func() {
			if summary := workAsShard(t, taskOf(child, task.Output), index, 2); summary.Reason != wire.ReasonShardDone {
				t.Errorf("shard %d: %+v", index, summary)
			}
		})
	}
	spread := podWith(batchWatcher(func(number int32) {
		if number != 1 {
			t.Errorf("the search asked for batch %d", number)
		}
	}), env).Work(t.Context(), encoded)
	shards.Wait()

	if spread.ExitCode != wire.ExitDone || spread.Artifacts.Files[0] != local.Artifacts.Files[0] || calls() != 2*localCalls || len(spread.Notes) > 0 {
		t.Errorf("%d calls gave %+v, and %d calls locally %+v", calls()-localCalls, spread, localCalls, local.Artifacts)
	}
	_ = filepath.WalkDir(filepath.Join(task.Output, wire.ResourceFolder(search), task.RunHash, wire.BatchesFolder), func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s was left behind", path)
		}
		return nil
	})
}
