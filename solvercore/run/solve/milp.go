package solve

import (
	"bytes"
	"context"
	"io"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/scip"
)

// SolutionFile holds a MILP's solution.
const SolutionFile = "solution.sol"

// preloadEngine loads the MILP engine's library while the model is read. A solve reports any fault.
func preloadEngine(spec *v1alpha1.SolveJobSpec) {
	if spec.Engine != v1alpha1.EngineJobShop {
		go scip.Version() //nolint:errcheck // see above
	}
}

// solveMILP solves a model that the user gave as one.
func solveMILP(ctx context.Context, r request, model *milp.Model) (answer, error) {
	for _, note := range model.Notes {
		r.note("%s", note)
	}
	start, err := readStart(r, model)
	if err != nil {
		return answer{}, err
	}
	result, err := runMILP(ctx, r, model, start)
	if err != nil || result.Values == nil {
		return answer{Outcome: result.Outcome}, err
	}
	files, err := solutionFiles(model, result.Values)
	return answer{Outcome: result.Outcome, files: files}, err
}

// readStart returns nil if there is no warm start.
func readStart(r request, model *milp.Model) ([]float64, error) {
	if r.warmStart == nil {
		return nil, nil
	}
	return inputs.Read(*r.warmStart, func(text io.Reader) ([]float64, error) {
		values, notes, err := model.ReadSolution(text, r.warmStart.Name)
		for _, note := range notes {
			r.note("%s", note)
		}
		return values, err
	})
}

// runMILP runs the MILP engine under the request's policy. A job shop's Manne model comes through here too.
func runMILP(ctx context.Context, r request, model *milp.Model, start []float64) (milp.Result, error) {
	r.update(func(figures *v1alpha1.SolveReport) { figures.Engine = v1alpha1.EngineSCIP })
	options := scip.Options{Limits: r.limits(), Threads: int(r.spec.Threads), Seed: r.spec.Seed, Start: start, Progress: r.observe}
	if r.policy == nil {
		return scip.Solve(ctx, model, options)
	}
	use := r.policy.Apply(model, &options)
	if use.Note != "" {
		r.note("%s", use.Note)
	}
	result, err := scip.Solve(ctx, model, options)
	if options.Brancher != nil {
		r.update(func(figures *v1alpha1.SolveReport) { figures.PolicyDecisions = new(use.Decisions()) })
	}
	return result, err
}

func solutionFiles(model *milp.Model, values []float64) ([]answerFile, error) {
	var text bytes.Buffer
	err := model.WriteSolution(&text, values)
	return []answerFile{{SolutionFile, text.Bytes()}}, err
}

// maxSolutionBytes bounds the size of the file that holds a solution.
func maxSolutionBytes(model *milp.Model) (size int64) {
	const perColumn = 28 // a number, a space and a line end
	for column := range model.Columns {
		size += int64(len(model.ColumnName(column))) + perColumn
	}
	return size
}
