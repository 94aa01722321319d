package controllers

import (
	"context"
	"time"

	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

// batchKeeper looks after the SimulationBatches of one OptimizeRun.
type batchKeeper struct {
	// created is the batch last created, and warnedOf the last one that caused a warning.
	created, warnedOf string
	createdAt         time.Time
}

// keepOne keeps a SimulationBatch for the designs that a spread run has last sent out, and no other.
// A batch that fails or is refused costs time and no more, since the run's pod then does the work itself.
func (k *batchKeeper) keepOne(ctx context.Context, api api, recorder events.EventRecorder, run *v1alpha1.OptimizeRun, now time.Time) error {
	var batches v1alpha1.SimulationBatchList
	if err := api.listChildren(ctx, run, &batches); err != nil {
		return err
	}
	wanted := lifecycle.WantedBatch(run)
	var existing *v1alpha1.SimulationBatch
	for i := range batches.Items {
		if batch := &batches.Items[i]; wanted != nil && batch.Name == wanted.Name {
			existing = batch
		} else if err := api.deleteChild(ctx, run, batch); err != nil {
			return err
		}
	}
	switch {
	case existing != nil:
		if existing.Status.State == v1alpha1.StateFailed || diagnose.Stalled(existing) {
			k.warn(recorder, run, existing.Name, diagnose.CauseOf(existing).Message)
		}
	case wanted == nil || run.Status.State != v1alpha1.StateRunning:
	case k.created != wanted.Name || now.Sub(k.createdAt) >= retryInterval:
		k.created = wanted.Name
		k.createdAt = now
		if err := client.IgnoreAlreadyExists(api.Create(ctx, wanted)); err != nil {
			k.warn(recorder, run, wanted.Name, err.Error())
		}
	}
	return nil
}

func (k *batchKeeper) warn(recorder events.EventRecorder, run *v1alpha1.OptimizeRun, batch, trouble string) {
	if k.warnedOf != batch {
		k.warnedOf = batch
		recordEvent(recorder, run, true, diagnose.Because(diagnose.BatchFailed, "SimulationBatch %s is not at work: %s", batch, trouble))
	}
}
