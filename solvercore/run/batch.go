package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	// Caps on the failures in a status: their number, and the text of each.
	maxListedFailures = 10
	maxFailureBytes   = 500
)

// batchJob is one shard of a SimulationBatch. A local run is the only shard.
type batchJob struct {
	*attempt
	spec   *v1alpha1.SimulationBatchSpec
	report *v1alpha1.BatchReport

	evaluator     loadedEvaluator
	index, shards int
	// A sample has a space, and a table of designs has a file.
	space       *space.Space
	designsFile store.File
}

func (j *batchJob) load(ctx context.Context) (err error) {
	if err := j.checkSpec(); err != nil {
		return err
	}
	if j.index, j.shards, err = j.shardOfPod(); err != nil {
		return err
	}
	if j.evaluator, err = j.loadEvaluator(ctx, &j.spec.Evaluator); err != nil {
		return err
	}
	// The limit on failures changes no evaluation, so a run with a higher one finds the work of this one.
	j.workHash = v1alpha1.RunHash(&v1alpha1.SimulationBatch{Spec: withoutFailureLimit(*j.spec)})
	return j.loadDesigns(ctx)
}

func withoutFailureLimit(spec v1alpha1.SimulationBatchSpec) v1alpha1.SimulationBatchSpec {
	spec.MaxFailures = nil
	return spec
}

func (j *batchJob) shardOfPod() (index, shards int, err error) {
	if j.Task == nil {
		return 0, 1, nil
	}
	if index, shards, err = wire.Shard(os.Getenv); err != nil {
		return 0, 0, input.Errorf("%w", err)
	}
	return index, shards, nil
}

func (j *batchJob) execute(ctx context.Context) (verdict, error) {
	defer j.evaluator.Close()
	if j.spec.OptimizeRun != nil {
		return j.serveOptimizeRun(ctx)
	}
	ending, err := j.evaluateAndMerge(ctx)
	if err != nil && j.shards > 1 {
		// A shard that finished first may have published the result and removed the work from under this one.
		if stored, _ := j.adopt(ctx); stored != nil {
			return shardDone(), nil
		}
	}
	return ending, err
}

func shardDone() verdict {
	return verdict{exitCode: wire.ExitDone, reason: wire.ReasonShardDone, partial: true}
}

func (j *batchJob) evaluateAndMerge(ctx context.Context) (verdict, error) {
	designs, inputs, closeDesigns, err := j.openDesigns()
	if err != nil {
		return verdict{}, err
	}
	defer closeDesigns()
	if err := j.checkTableFits(designs); err != nil {
		return verdict{}, err
	}
	ledger, err := batch.OpenLedger(ctx, j.work, designs.Len())
	if err != nil {
		return verdict{}, err
	}
	limit := designs.Len() / 2
	if j.spec.MaxFailures != nil {
		limit = int(*j.spec.MaxFailures)
	}
	switch err := j.runShard(ctx, designs, ledger, limit); {
	case errors.Is(err, batch.ErrTooManyFailures):
		return j.giveUp(ctx, limit)
	case err != nil:
		return verdict{}, err
	case !ledger.Complete():
		return shardDone(), nil
	}

	var best *evaluate.Request
	err = j.publish(ctx, EvaluationsFile, func(w io.Writer) (err error) {
		best, err = ledger.WriteTable(ctx, w, designs, inputs)
		return err
	})
	if err = cmp.Or(err, j.checkFits(j.publishedBytes())); err == nil && best != nil {
		err = j.publishTrajectory(ctx, j.evaluator, *best)
	}
	return verdict{exitCode: wire.ExitDone, reason: "Completed"}, err
}

func (j *batchJob) giveUp(ctx context.Context, limit int) (verdict, error) {
	var err error
	advice := "raise it to continue, or change runID to try them again"
	if *j.report.Succeeded == 0 {
		// The cause may lie outside the evaluator's files, as a licence does. Once it is mended, the run should start clean.
		advice, err = "none succeeded, so the next run starts afresh", j.work.RemoveAll(ctx)
	}
	message := fmt.Sprintf("%d evaluations failed, and maxFailures is %d; %s", *j.report.Failed, limit, advice)
	if len(j.report.Failures) > 0 {
		message += ". The first: " + j.report.Failures[0].Error
	}
	return verdict{exitCode: wire.ExitNoSolution, reason: "TooManyFailures", message: message}, err
}

// runShard evaluates this shard's designs, and keeps the report current meanwhile.
func (j *batchJob) runShard(ctx context.Context, designs batch.Designs, ledger *batch.Ledger, maxFailures int) error {
	j.update(func() { j.report.Total = int32(designs.Len()) })
	reporting, stop := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for reporting.Err() == nil {
			j.count(reporting, ledger)
			select {
			case <-reporting.Done():
			case <-time.After(progressInterval):
			}
		}
	})
	err := batch.Shard{
		Designs: designs, Ledger: ledger, Evaluator: j.evaluator, Workers: threadsOr(j.spec.Workers),
		Index: j.index, Count: j.shards, MaxFailures: maxFailures,
	}.Run(ctx)
	stop()
	reporter.Wait()
	j.count(ctx, ledger)
	if ctx.Err() == nil {
		j.listFailures(ctx, ledger)
	}
	return err
}

// count copies the ledger's figures to the report. It reads the failures only while the list has room for new ones.
func (j *batchJob) count(ctx context.Context, ledger *batch.Ledger) {
	counts := ledger.Counts()
	succeeded, failed := int32(counts.Finished-counts.Failed), int32(counts.Failed)
	var listed int32
	if j.report.Failed != nil {
		listed = *j.report.Failed
	}
	j.update(func() {
		j.report.Succeeded, j.report.Failed = &succeeded, &failed
		j.report.Done = fmt.Sprintf("%d/%d", counts.Finished, j.report.Total)
	})
	if listed < min(failed, maxListedFailures) {
		j.listFailures(ctx, ledger)
	}
}

func (j *batchJob) listFailures(ctx context.Context, ledger *batch.Ledger) {
	responses, err := ledger.Failures(ctx, maxListedFailures)
	if err != nil {
		return // the list only informs, and the table has every failure
	}
	var failures []v1alpha1.EvaluationFailure
	for _, response := range responses {
		more := append(failures, v1alpha1.EvaluationFailure{Evaluation: int32(response.ID), Error: wire.Clip(response.Error, maxFailureBytes)})
		if encoded, _ := json.Marshal(more); len(encoded) > wire.MaxFailuresBytes {
			break
		}
		failures = more
	}
	j.update(func() { j.report.Failures = failures })
}

func (j *batchJob) describe() (text string, done float64) {
	if j.report.Failed == nil {
		return "starting", -1
	}
	finished := *j.report.Succeeded + *j.report.Failed
	return fmt.Sprintf("%d of %d designs evaluated, %d failed", finished, j.report.Total, *j.report.Failed), float64(finished) / float64(j.report.Total)
}
