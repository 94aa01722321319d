package run_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/run"
)

func TestRetrainingMeetsThePolicyInService(t *testing.T) {
	instances := t.TempDir()
	for capacity := range train.MinInstances {
		saveText(t, filepath.Join(instances, fmt.Sprint(capacity, ".lp")), knapsackLP(3+capacity))
	}
	retrain := func(budget v1alpha1.Duration, inService string) (status v1alpha1.TrainJobStatus, stayed bool) {
		job := v1alpha1.New("TrainJob").(*v1alpha1.TrainJob)
		job.Name, job.Spec.Budget, job.Spec.Output = "weekly", budget, &v1alpha1.Output{URI: t.TempDir()}
		job.Spec.Branching = &v1alpha1.BranchingTraining{Instances: v1alpha1.Source{URI: instances}}
		stored := &v1alpha1.StoredPolicy{
			URI:    saveText(t, filepath.Join(t.TempDir(), "policy.safetensors"), inService),
			SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(inService))),
		}
		if summary := run.Execute(t.Context(), job, run.Options{Policy: stored}); summary.ExitCode != wire.ExitDone {
			t.Fatalf("exit code %d: %s", summary.ExitCode, summary.Message)
		}
		return job.Status, job.Status.Artifacts.Policy().SHA256 == stored.SHA256
	}
	file, err := (&policy.Policy{Engine: scip.Name, Parts: []policy.Part{settings.Part{scip.SeparatingEmphasis: "off"}}}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	// A millisecond proves nothing, so the policy in service must stay.
	if status, stayed := retrain("1ms", string(file)); !stayed || len(status.Parts) != 1 {
		t.Errorf("got %+v", status)
	}
	if status, stayed := retrain("1ms", "damaged"); stayed || !strings.Contains(strings.Join(status.Notes, " "), "not compared") {
		t.Errorf("got %+v", status)
	}
}
