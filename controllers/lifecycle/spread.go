package lifecycle

import (
	"maps"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// WantedBatch is the SimulationBatch for the designs that a spread run has last sent out, or nil.
// The pod gives only a number; all else comes from the run's own spec.
func WantedBatch(run *v1alpha1.OptimizeRun) *v1alpha1.SimulationBatch {
	status := &run.Status
	if !kinds.Of(run).Spread || status.Batch <= 0 || !keepsFollowers(run) {
		return nil
	}
	batch := &v1alpha1.SimulationBatch{
		ObjectMeta: children.Meta(run, children.Name(run.Name, status.Attempt.Job, status.Batch)),
		Spec:       run.Batch(status.RunHash, status.Batch),
	}
	maps.Copy(batch.Labels, children.QueueLabels(run))
	batch.Spec.Deadline = ""
	if !ReservesGPUs(run) {
		batch.Spec.GPU = nil // or each batch would wait again for the GPU that the run has given up
	}
	return batch
}
