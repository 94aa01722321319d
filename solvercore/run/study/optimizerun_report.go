package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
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

// Caps that keep an OptimizeRun's status small.
const (
	statusCurvePoints = 32
	statusInputBytes  = 6 << 10
	statusErrorBytes  = 1024
)

func (j *optimizeJob) observe(result *optimize.Result) {
	j.env.Status.Update(func() {
		r := j.report
		r.Evaluations, r.Failed, r.Imported = new(int32(result.Evaluations)), int32(result.Failed), int32(result.Imported)
		r.LastError, r.StopReason = clipMiddle(result.LastError, statusErrorBytes), string(result.Stop)
		r.Converged, r.Convergence = new(result.Converged()), nil
		if j.method == methodAuto {
			r.BatchSize = int32(result.BatchSize)
		}
		for _, point := range result.ThinCurve(statusCurvePoints) {
			r.Convergence = append(r.Convergence, v1alpha1.ConvergencePoint{Evaluations: int32(point.Evaluations), Objective: point.Objective})
		}
		if best := result.History.Best; best != nil {
			r.Best = &v1alpha1.BestDesign{Objective: best.Objective, Feasible: best.Violation == 0, Violation: best.Violation, Evaluation: int32(best.ID)}
			if inputs, err := json.Marshal(j.problem.Inputs(best.Design)); err == nil && len(inputs) <= statusInputBytes {
				r.Best.Inputs = &runtime.RawExtension{Raw: inputs}
			}
		}
		if j.navco == nil {
			return
		}
		if validation, distrusted := j.navco.Report(); validation != nil {
			r.Recommender = &v1alpha1.RecommenderReport{
				SignAccuracy: *kind.Rounded(validation.SignAccuracy, 4), Curl: *kind.Rounded(validation.Curl, 6), Distrusted: int32(distrusted),
			}
		}
	})
}

// clipMiddle keeps both ends of an error, since a traceback has its cause last.
func clipMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return wire.Clip(wire.Clip(text, limit/4)+text[len(text)-limit*3/4:], limit)
}

func (j *optimizeJob) Describe() (string, float64) {
	done := ptr.Deref(j.report.Evaluations, 0)
	text := fmt.Sprintf("%d evaluations", done)
	if j.report.Failed > 0 {
		text += fmt.Sprintf(" (%d failed)", j.report.Failed)
	}
	switch best := j.report.Best; {
	case best != nil && best.Feasible:
		text += fmt.Sprintf(", best %.8g", best.Objective)
	case best != nil:
		text += fmt.Sprintf(", none feasible; the least violation is %.3g", best.Violation)
	}
	return text, float64(done) / float64(j.report.MaxEvaluations)
}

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
	FormatVersion int            `json:"formatVersion"`
	Feasible      bool           `json:"feasible"`
	Inputs        map[string]any `json:"inputs"`
	evaluate.Response
}

// finish exports what there is, even after an interruption, and words the outcome.
func (j *optimizeJob) finish(ctx context.Context, storage kind.Storage, result *optimize.Result) (kind.Verdict, error) {
	err, best := storage.Result.Publish(ctx, EvaluationsFile, result.WriteCSV), result.History.Best
	if best != nil {
		record := bestRecord{FormatVersion: results.FormatVersion, Feasible: best.Violation == 0, Inputs: j.problem.Inputs(best.Design), Response: best.Response}
		err = errors.Join(err, storage.Result.Publish(ctx, BestFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(record) }))
	}
	if err = cmp.Or(err, j.env.Room.Check(storage.Result.Bytes())); err != nil {
		return kind.Verdict{}, err
	}
	summary, _ := j.Describe()
	details := report.Search{Maximize: j.problem.Maximize, Convergence: result.Curve}
	for _, table := range j.problem.Catalog.Tables {
		for _, column := range table.Columns {
			details.CatalogColumns = append(details.CatalogColumns, column.Name)
		}
	}
	ending := kind.Verdict{Reason: string(result.Stop), Message: summary, Details: details}
	switch {
	case result.Stop == "":
		ending.ExitCode, ending.Reason, ending.Message = wire.ExitInterrupted, "Interrupted", "interrupted after "+summary+"; run it again to resume"
		return ending, nil
	case result.Stop == optimize.EvaluatorFailing:
		ending.ExitCode, ending.Message = wire.ExitNoSolution, "the evaluator keeps failing: "+clipMiddle(result.LastError, statusErrorBytes*3/4)
	case best.Violation > 0:
		ending.ExitCode, ending.Reason, ending.Message = wire.ExitNoSolution, "NoFeasibleDesign", "no feasible design was found: "+summary
	case result.Stop == optimize.SpaceExhausted:
		ending.Message = "every design has been tried: " + summary
	}
	_ = batchesFolder(storage).RemoveAll(ctx) // the journal has it all, and files left behind only take room
	if result.Failed == result.Evaluations && !result.HadAnswers && result.Stop == optimize.EvaluatorFailing {
		// The cause may lie outside the evaluator's files, as a licence does. Once it is mended, the run should start clean.
		return ending, j.journal(storage).RemoveAll(ctx)
	}
	if best == nil {
		return ending, nil
	}
	return ending, j.evaluator.publishTrajectory(ctx, storage.Result, evaluate.Request{ID: best.ID, Seed: evaluate.Seed(j.spec.Seed, best.ID), Inputs: j.problem.Inputs(best.Design)})
}
