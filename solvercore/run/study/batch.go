package study

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	// Caps on the failures in a status: their number, and the text of each.
	maxListedFailures = 10
	maxFailureBytes   = 500
	// countInterval is how often the report takes the ledger's figures.
	countInterval = 200 * time.Millisecond
)

// batchJob is one shard of a SimulationBatch. A local run is the only shard.
type batchJob struct {
	env      kind.Env
	spec     *v1alpha1.SimulationBatchSpec
	report   *v1alpha1.BatchReport
	builtins []evaluate.Builtin

	evaluator loadedEvaluator
	goal      evaluate.Goal
	// outage is the error that the shard is waiting out, if any.
	outage string
	// A sample has a space, and a table of designs has a file.
	space       *space.Space
	designsFile store.File
}

var (
	_ kind.CheckpointSharer = (*batchJob)(nil)
	_ kind.Auditor          = (*batchJob)(nil)
)

// NewBatch returns the job of one shard of a SimulationBatch.
func NewBatch(env kind.Env, resource *v1alpha1.SimulationBatch, builtins []evaluate.Builtin) kind.Job {
	return &batchJob{env: env, spec: &resource.Spec, report: &resource.Status.BatchReport, builtins: builtins}
}

func (j *batchJob) Load(ctx context.Context) (err error) {
	j.goal = goalOf(j.spec.Goal)
	outputs := j.spec.Evaluator.Outputs
	isObjective := func(output v1alpha1.EvaluatorOutput) bool { return output.Name == evaluate.ObjectiveName }
	if len(j.goal.Objectives) == 0 && len(outputs) > 0 && !slices.ContainsFunc(outputs, isObjective) {
		j.goal.Objectives = []evaluate.Objective{{Metric: outputs[0].Name}} // a sweep needs no objective, and its report ranks by this
	}
	if j.evaluator, err = loadEvaluator(ctx, j.env, j.builtins, evaluatorSpec{&j.spec.Evaluator, j.spec.Pod, j.goal}); err != nil {
		return err
	}
	return j.loadDesigns(ctx)
}

// WorkHash leaves out the limit on failures. It changes no evaluation, so a run with a higher one finds the work of this one.
func (j *batchJob) WorkHash() string {
	spec := *j.spec
	spec.MaxFailures = nil
	return v1alpha1.RunHash(&v1alpha1.SimulationBatch{Spec: spec})
}

func (j *batchJob) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	defer j.evaluator.Close()
	if j.spec.OptimizeRun != nil {
		return j.serveOptimizeRun(ctx, storage)
	}
	ending, err := j.evaluateAndMerge(ctx, storage)
	if err != nil && j.env.Shard.Count > 1 {
		// A shard that finished first may have published the result and removed the work from under this one.
		if stored, _ := results.Find(ctx, storage.Run, j.env.Inputs.Digest()); stored != nil {
			return kind.ShardDone(), nil
		}
	}
	return ending, err
}

func (j *batchJob) evaluateAndMerge(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	designs, inputs, closeDesigns, err := j.openDesigns()
	if err != nil {
		return kind.Verdict{}, err
	}
	defer closeDesigns()
	if err := j.checkTableFits(designs); err != nil {
		return kind.Verdict{}, err
	}
	ledger, err := batch.OpenLedger(ctx, storage.Checkpoints, designs.Len())
	if err != nil {
		return kind.Verdict{}, err
	}
	limit := designs.Len() / 2
	if j.spec.MaxFailures != nil {
		limit = int(*j.spec.MaxFailures)
	}
	j.evaluator.keepFiles(storage.Checkpoints.Sub(filesFolder), j.goal)
	switch err := j.runShard(ctx, designs, ledger, limit); {
	case errors.Is(err, batch.ErrTooManyFailures):
		return j.giveUp(ctx, storage, limit)
	case errors.Is(err, evaluate.ErrUnavailable):
		verdict := unavailable(err)
		verdict.Partial = true
		return verdict, nil
	case err != nil:
		return kind.Verdict{}, err
	case !ledger.Complete():
		return kind.ShardDone(), nil
	}
	return j.finish(ctx, storage, func(w io.Writer) (*batch.Summary, error) {
		return ledger.WriteTable(ctx, w, designs, inputs, j.goal)
	})
}

func (j *batchJob) giveUp(ctx context.Context, storage kind.Storage, limit int) (kind.Verdict, error) {
	var err error
	advice := "raise it to continue, or change runID to try them again"
	if *j.report.Succeeded == 0 {
		// The cause may lie outside the evaluator's files, as a licence does. Once it is mended, the run should start clean.
		advice, err = "none succeeded, so the next run starts afresh", storage.Checkpoints.RemoveAll(ctx)
	}
	message := fmt.Sprintf("%d evaluations failed, and maxFailures is %d; %s", *j.report.Failed, limit, advice)
	if len(j.report.Failures) > 0 {
		message += ". The first: " + j.report.Failures[0].Error
	}
	return kind.Verdict{ExitCode: wire.ExitNoSolution, Reason: "TooManyFailures", Message: message}, err
}

// runShard evaluates this shard's designs, and keeps the report current meanwhile.
func (j *batchJob) runShard(ctx context.Context, designs batch.Designs, ledger *batch.Ledger, maxFailures int) error {
	j.env.Status.Update(func() { j.report.Total = int32(designs.Len()) })
	reporting, stop := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for reporting.Err() == nil {
			j.count(reporting, ledger)
			select {
			case <-reporting.Done():
			case <-time.After(countInterval):
			}
		}
	})
	err := batch.Shard{
		Designs: designs, Ledger: ledger, Goal: j.goal,
		Guard: evaluate.Guard{
			Batcher: j.workers(), OutageLimit: j.spec.Evaluator.OutageLimit.Or(0),
			BackingOff: func(cause string) { j.env.Status.Update(func() { j.outage = cause }) },
		},
		Index: j.env.Shard.Index, Count: max(j.env.Shard.Count, 1), MaxFailures: maxFailures,
	}.Run(ctx)
	stop()
	reporter.Wait()
	j.count(ctx, ledger)
	if ctx.Err() == nil {
		j.listFailures(ctx, ledger)
	}
	return err
}

func (j *batchJob) workers() evaluate.Workers {
	return evaluate.Workers{Evaluator: j.evaluator, Count: kind.Threads(j.spec.Workers)}
}

// count copies the ledger's figures to the report. It reads the failures only while the list has room for new ones.
func (j *batchJob) count(ctx context.Context, ledger *batch.Ledger) {
	counts := ledger.Counts()
	succeeded, failed := int32(counts.Finished-counts.Failed), int32(counts.Failed)
	var listed int32
	if j.report.Failed != nil {
		listed = *j.report.Failed
	}
	j.env.Status.Update(func() {
		if succeeded != ptr.Deref(j.report.Succeeded, 0) {
			j.outage = ""
		}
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
	j.env.Status.Update(func() { j.report.Failures = failures })
}

func (j *batchJob) Describe() (text string, done float64) {
	if j.report.Failed == nil {
		return "starting", -1
	}
	finished := *j.report.Succeeded + *j.report.Failed
	text = fmt.Sprintf("%d of %d designs evaluated, %d failed", finished, j.report.Total, *j.report.Failed)
	if infeasible := ptr.Deref(j.report.Infeasible, 0); infeasible > 0 {
		text += fmt.Sprintf(", %d infeasible", infeasible)
	}
	return text + waitingFor(j.outage), float64(finished) / float64(max(j.report.Total, 1))
}
