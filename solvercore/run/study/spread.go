package study

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// batchNumber is that of the one SimulationBatch that serves a spread search from start to end.
const batchNumber = 1

// batcher returns the local one, unless the manager has offered to run a SimulationBatch.
func (j *optimizeJob) batcher(storage kind.Storage, local evaluate.Workers) evaluate.Batcher {
	if !j.spread {
		return local
	}
	return batch.Spreader{
		Dir: exchangeFolder(storage), Digest: j.evaluator.digest, Prefetch: j.spec.Asynchronous,
		Local: local, MaxSilence: batch.MaxSilence,
		Announce: func() { j.env.Status.Update(func() { j.report.Batch = batchNumber }) },
		TookOver: sync.OnceFunc(func() {
			j.env.Status.Note("no pod of a SimulationBatch was at work for %v, so this run's own pod evaluated designs; a quota may be full", batch.MaxSilence)
		}),
	}
}

// exchangeFolder holds what a spread search exchanges with its shards. To them it is the home folder.
func exchangeFolder(storage kind.Storage) *store.Dir {
	return storage.Run.Sub(wire.BatchesFolder, strconv.Itoa(batchNumber))
}

// serveOptimizeRun evaluates what an OptimizeRun orders from this shard. That run judges the failures, so there is
// no table and no limit. The report counts this pod's evaluations only.
func (j *batchJob) serveOptimizeRun(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	j.evaluator.keepFiles(storage.Home.Sub(filesFolder), j.goal)
	server := batch.Server{
		Dir: storage.Home, Shard: j.env.Shard.Index, Digest: j.evaluator.digest, Workers: j.workers(),
		Answered: func(response evaluate.Response) { j.env.Status.Update(func() { j.countServed(response) }) },
	}
	if err := server.Run(ctx); err != nil {
		return kind.Verdict{}, err
	}
	ending := kind.ShardDone()
	ending.Message = "the OptimizeRun has no more need of this batch"
	return ending, storage.Run.RemoveAll(ctx)
}

func (j *batchJob) countServed(response evaluate.Response) {
	succeeded, failed := ptr.Deref(j.report.Succeeded, 0), ptr.Deref(j.report.Failed, 0)
	if response.Failed() {
		failed++
	} else {
		succeeded++
	}
	j.report.Succeeded, j.report.Failed, j.report.Total = &succeeded, &failed, succeeded+failed
	j.report.Done = fmt.Sprintf("%d/%[1]d", j.report.Total)
}
