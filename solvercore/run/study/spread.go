package study

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// batcher returns the local one, unless the manager has offered to run SimulationBatches.
func (j *optimizeJob) batcher(storage kind.Storage, local evaluate.Workers) evaluate.Batcher {
	if !j.spread {
		return local
	}
	return &batch.Spreader{
		Dir: batchesFolder(storage), Evaluator: j.evaluator.digest, Local: local, Patience: batch.Patience,
		Announce: func(latest int) { j.env.Status.Update(func() { j.report.Batch = int32(latest) }) },
		TookOver: sync.OnceFunc(func() {
			j.env.Status.Note("no pod of a SimulationBatch was at work for %v, so this run's own pod evaluated designs; a quota may be full", batch.Patience)
		}),
	}
}

// batchesFolder holds what a spread search exchanges with its shards.
func batchesFolder(storage kind.Storage) *store.Dir { return storage.Run.Sub(wire.BatchesFolder) }

// serveOptimizeRun evaluates a shard of the designs that an OptimizeRun stored. That run reads the ledger
// itself and judges the failures, so there is no table and no limit.
func (j *batchJob) serveOptimizeRun(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	order, err := batch.ReadOrder(ctx, storage.Home)
	if errors.Is(err, fs.ErrNotExist) {
		ending := kind.ShardDone()
		ending.Message = "the OptimizeRun has no more need of this batch"
		return ending, storage.Home.RemoveAll(ctx)
	} else if err != nil {
		return kind.Verdict{}, err
	}
	if order.Evaluator != j.evaluator.digest {
		return kind.Verdict{}, input.Errorf("the evaluator's files have changed since OptimizeRun %s started", j.spec.OptimizeRun.Name)
	}
	ledger, err := batch.OpenLedger(ctx, storage.Home, order.Len())
	if err != nil {
		return kind.Verdict{}, err
	}
	alive, stop := context.WithCancel(ctx)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() { batch.KeepAlive(alive, storage.Home) })
	defer heartbeat.Wait()
	defer stop()
	return kind.ShardDone(), j.runShard(ctx, order, ledger, order.Len())
}
