package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/evaluate/keep"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// The files of an OptimizeRun's result.
const (
	EvaluationsFile = report.EvaluationsFile
	BestFile        = "best.json"
)

// A result's curve has up to maxCurvePoints. A hypervolume is dearer than an objective, so there are fewer.
const maxCurvePoints, maxHypervolumes = 10_000, 200

// exportBytes estimates the size of evaluations.csv, if all answers are like this one.
func (j *optimizeJob) exportBytes(budget int, answer evaluate.Response) int64 {
	const numberBytes, otherNumbers = 21, 4
	rowBytes := numberBytes * (len(j.problem.Variables) + len(answer.Constraints) + len(answer.Equalities) + len(answer.Metrics) + otherNumbers)
	for _, table := range j.problem.Catalog.Tables {
		for _, column := range table.Columns {
			rowBytes += len(space.Format(column.Value(table.Len()-1))) + 2
		}
	}
	return int64(rowBytes) * int64(min(float64(budget+len(j.start.Evaluated)), j.problem.Size()))
}

// bestRecord is best.json.
type bestRecord struct {
	FormatVersion int                `json:"formatVersion"`
	Feasible      bool               `json:"feasible"`
	Inputs        map[string]any     `json:"inputs"`
	ID            int                `json:"id"`
	Objective     float64            `json:"objective"`
	Constraints   []float64          `json:"constraints,omitempty"`
	Equalities    []float64          `json:"equalities,omitempty"`
	Metrics       map[string]float64 `json:"metrics,omitempty"`
	Replicates    int32              `json:"replicates,omitempty"`
	Interval      []float64          `json:"interval,omitempty"`
}

// finish exports what there is, even after an interruption, and words the outcome.
func (j *optimizeJob) finish(ctx context.Context, storage kind.Storage, result *optimize.Result) (kind.Verdict, error) {
	if result.Evaluations == 0 && (result.Stop == optimize.Stalled || result.Stop == optimize.SpaceExhausted) {
		return kind.Verdict{}, input.Errorf("spec.rules: no design was found that keeps them all; an equality can hold only among integers, steps or listed values")
	}
	best := result.Best()
	if err := j.publishTables(ctx, storage.Result, result, best); err != nil {
		return kind.Verdict{}, err
	}
	if err := j.publishFiles(ctx, storage, result); err != nil {
		return kind.Verdict{}, err
	}
	ending := j.verdictOf(result, best)
	ending.Details = j.details(result)
	if result.Stop == "" || result.Stop == optimize.EvaluatorUnavailable {
		return ending, nil
	}
	_ = storage.Run.Sub(wire.BatchesFolder).RemoveAll(ctx) // the journal has it all, and files left behind only take room
	switch {
	case best != nil:
		return ending, j.evaluator.publishTrajectory(ctx, storage.Result, result.Request(best.Trial))
	case result.HadAnswers:
		return ending, nil
	}
	// The cause may lie outside the evaluator's files, as a licence does. Once it is mended, the run should start clean.
	return ending, j.journal(storage).RemoveAll(ctx)
}

func (j *optimizeJob) verdictOf(result *optimize.Result, best *optimize.Estimate) kind.Verdict {
	summary, _ := j.Describe()
	ending := kind.Verdict{Reason: string(result.Stop), Message: summary}
	switch {
	case result.Stop == "":
		return kind.Verdict{ExitCode: wire.ExitInterrupted, Reason: "Interrupted", Message: "interrupted after " + summary + "; run it again to resume"}
	case result.Stop == optimize.EvaluatorUnavailable:
		return unavailable(result.Outage)
	case result.Stop == optimize.EvaluatorFailing || best == nil:
		ending.ExitCode, ending.Reason = wire.ExitNoSolution, string(optimize.EvaluatorFailing)
		ending.Message = "the evaluator keeps failing: " + clipMiddle(j.report.LastError, statusErrorBytes*3/4)
	case !best.Feasible():
		ending.ExitCode, ending.Reason = wire.ExitNoSolution, "NoFeasibleDesign"
		ending.Message = "no feasible design was found: " + summary
	case result.Stop == optimize.SpaceExhausted:
		ending.Message = "every design has been tried: " + summary
	}
	return ending
}

func (j *optimizeJob) publishTables(ctx context.Context, folder *results.Folder, result *optimize.Result, best *optimize.Estimate) error {
	err := folder.Publish(ctx, EvaluationsFile, result.WriteCSV)
	if best != nil {
		shown, response := j.bestDesign(best), best.Response
		record := bestRecord{
			FormatVersion: results.FormatVersion, Feasible: shown.Feasible, Inputs: j.problem.Inputs(best.Design), ID: best.ID(),
			Objective: shown.Objective, Constraints: response.Constraints, Equalities: response.Equalities, Metrics: response.Metrics,
			Replicates: shown.Replicates, Interval: shown.Interval,
		}
		err = errors.Join(err, folder.Publish(ctx, BestFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(record) }))
	}
	if len(j.problem.Aims()) > 1 {
		err = errors.Join(err, folder.Publish(ctx, report.FrontFile, result.WriteFront))
	}
	return cmp.Or(err, j.env.Room.Check(folder.Bytes()))
}

// publishFiles first takes over what the shards have kept.
func (j *optimizeJob) publishFiles(ctx context.Context, storage kind.Storage, result *optimize.Result) error {
	if j.evaluator.templated == nil {
		return nil
	}
	kept := j.journal(storage).Sub(filesFolder)
	if err := keep.Copy(context.WithoutCancel(ctx), kept, exchangeFolder(storage).Sub(filesFolder)); err != nil {
		return err
	}
	var best, failures []int
	for _, trial := range slices.SortedStableFunc(slices.Values(result.Own()), search.Compare) {
		if trial.Failed() {
			failures = append(failures, trial.ID())
		} else {
			best = append(best, trial.ID())
		}
	}
	maxBest := keep.Count
	if front := result.Front(); len(j.problem.Aims()) > 1 && len(front) > 0 {
		best, maxBest = nil, keep.MaxFront
		for _, member := range front {
			best = append(best, member.ID())
		}
	}
	return j.evaluator.publishFiles(ctx, storage.Result, kept, best, maxBest, failures)
}

// details also puts the inputs that matter in the report, if the search has ended.
func (j *optimizeJob) details(result *optimize.Result) report.Search {
	details := report.Search{Maximize: j.problem.Aims()[0].Maximize}
	details.Goal, details.Labels = j.problem.Goal, j.evaluator.problem.Labels
	if len(j.problem.Aims()) > 1 {
		details.Convergence, details.Reference = result.Curve(maxHypervolumes), j.objectivesOf(result.Reference())
	} else {
		details.Convergence = result.Curve(maxCurvePoints)
	}
	for _, table := range j.problem.Catalog.Tables {
		for _, column := range table.Columns {
			details.CatalogColumns = append(details.CatalogColumns, column.Name)
		}
	}
	if result.Stop == "" {
		return details
	}
	details.Importance = explain(result.History)
	if len(details.Importance) > 0 && details.Importance[0].Output == j.problem.Aims()[0].Metric {
		shares := details.Importance[0].Inputs
		j.env.Status.Update(func() {
			for _, share := range shares[:min(len(shares), statusInputs)] {
				j.report.Importance = append(j.report.Importance, v1alpha1.InputShare{Input: wire.Clip(share.Input, statusNameBytes), Share: share.Share})
			}
		})
	}
	return details
}
