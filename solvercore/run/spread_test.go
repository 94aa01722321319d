package run_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// serve runs the shards that the manager would start for a search, until it ends.
func serve(t *testing.T, search *v1alpha1.OptimizeRun, task wire.Task) (wait func()) {
	child := v1alpha1.New("SimulationBatch").(*v1alpha1.SimulationBatch)
	child.Namespace, child.Name, child.Spec = search.Namespace, "any", search.Batch(task.RunHash, 1)
	var shards sync.WaitGroup
	for index := range int(search.Spec.Pods) {
		shards.Go(func() {
			if summary := workAsShard(t, taskOf(child, task.Output), index, int(search.Spec.Pods)); summary.Reason != wire.ReasonShardDone {
				t.Errorf("shard %d: %+v", index, summary)
			}
		})
	}
	return shards.Wait
}

// The first design is answered only once the twelfth has begun, which a search in batches would wait for in vain.
func TestAnAsynchronousRunAcrossPodsDoesNotWaitForASlowDesign(t *testing.T) {
	log := filepath.Join(t.TempDir(), "calls")
	const script = `echo "$1" >>"$LOG"; while [ "$1" = 1 ] && ! grep -qx 12 "$LOG"; do sleep 0.1; done; echo "mass = $2"`
	search := v1alpha1.New("OptimizeRun").(*v1alpha1.OptimizeRun)
	search.Namespace, search.Name = "team", "gearbox"
	search.Spec = v1alpha1.OptimizeRunSpec{Asynchronous: true, MaxEvaluations: 16, Pods: 2}
	search.Spec.Variables = []v1alpha1.Variable{{Name: "x", Min: new(0.0), Max: new(1.0)}}
	search.Spec.Objectives = []v1alpha1.Objective{{Metric: "mass"}}
	search.Spec.Evaluator = v1alpha1.Evaluator{
		Command: []string{"sh", "-c", script, "sh", "@evaluation@", "@x@"}, Env: map[string]string{"LOG": log},
		Outputs: []v1alpha1.EvaluatorOutput{{Name: "mass"}},
	}
	task := taskOf(search, t.TempDir())
	encoded, _ := json.Marshal(task)
	var wait func()
	startShards := sync.OnceFunc(func() { wait = serve(t, search, task) })
	summary := podWith(batchWatcher(func(int32) { startShards() }), map[string]string{wire.SpreadEnv: "1"}).Work(t.Context(), encoded)
	startShards()
	wait()

	calls, _ := os.ReadFile(log)
	ids := strings.Fields(string(calls))
	slices.Sort(ids)
	if summary.ExitCode != wire.ExitDone || len(summary.Notes) > 0 || len(ids) != 16 || len(slices.Compact(ids)) != 16 {
		t.Fatalf("the calls %q gave %+v", calls, summary)
	}
	status := v1alpha1.RunStatus{Artifacts: summary.Artifacts}
	if kept := (workspace{T: t}).keptFiles(&status, "stdout.txt"); len(kept) != 3 {
		t.Errorf("the shards' files gave %v", kept)
	}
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
	wait := serve(t, search, task)
	spread := podWith(batchWatcher(func(number int32) {
		if number != 1 {
			t.Errorf("the search asked for batch %d", number)
		}
	}), env).Work(t.Context(), encoded)
	wait()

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
