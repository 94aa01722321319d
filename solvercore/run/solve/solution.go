package solve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
)

// The files that hold a MILP's solution.
const (
	SolutionFile     = "solution.sol"
	SolutionJSONFile = "solution.json"
)

// describeModel tells the user what was read.
func describeModel(r request, model *milp.Model) {
	read := &v1alpha1.ModelSummary{
		Sense: "minimize", Rows: int64(len(model.Rows)), Columns: int64(len(model.Columns)), Nonzeros: int64(len(model.Index)),
	}
	if model.Maximize {
		read.Sense = "maximize"
	}
	for _, column := range model.Columns {
		if column.Kind.Integral() {
			read.Integers++
		}
	}
	r.update(func(figures *v1alpha1.SolveReport) { figures.Model = read })
	r.announce(fmt.Sprintf("read: %s; rows %d, columns %d, integers %d, nonzeros %d",
		read.Sense, read.Rows, read.Columns, read.Integers, read.Nonzeros))
	for _, note := range model.Notes {
		r.note("%s", note)
	}
}

// readStart returns nil if there is no warm start.
func readStart(r request, model *milp.Model) ([]float64, error) {
	if r.warmStart == nil {
		return nil, nil
	}
	return inputs.Read(*r.warmStart, func(text io.Reader) ([]float64, error) {
		values, notes, err := solution.ReadStart(model, text, r.warmStart.Name)
		for _, note := range notes {
			r.note("%s", note)
		}
		return values, err
	})
}

// milpAnswer has both files even when there is no solution, so that they can say why.
func milpAnswer(model *milp.Model, result milp.Result) (answer, error) {
	var asSol, asJSON bytes.Buffer
	encoded := make(chan error)
	go func() { encoded <- solution.New(model, result).WriteJSON(&asJSON) }()
	err := errors.Join(model.WriteResult(&asSol, result), <-encoded)
	files := []answerFile{{SolutionFile, asSol.Bytes()}, {SolutionJSONFile, asJSON.Bytes()}}
	if result.Values == nil {
		return answer{Outcome: result.Outcome, extras: files}, err
	}
	return answer{Outcome: result.Outcome, files: files[:1], extras: files[1:]}, err
}

// restateMILP writes a stale answer's files again.
func restateMILP(model *milp.Model, stale answer) (_ answer, err error) {
	result := milp.Result{Outcome: stale.Outcome}
	if stale.files != nil {
		if result.Values, err = decodeSolution(model, stale.files[0].data); err != nil {
			return stale, err
		}
	}
	return milpAnswer(model, result)
}

// milpExchange passes a model's solutions to and from the request as they are.
func milpExchange(r request, model *milp.Model) exchange {
	return exchange{
		incumbent: func(values []float64) {
			r.incumbent(model.Objective(values), func() ([]answerFile, error) {
				var text bytes.Buffer
				err := model.WriteSolution(&text, values)
				return []answerFile{{SolutionFile, text.Bytes()}}, err
			})
		},
		decode: func(text []byte) ([]float64, error) { return decodeSolution(model, text) },
		duals:  true,
	}
}

// decodeSolution reads a solution that was written for this very model, and so leaves out only zeros.
func decodeSolution(model *milp.Model, text []byte) ([]float64, error) {
	values, _, err := model.ReadSolution(bytes.NewReader(text), SolutionFile)
	if err == nil && values == nil {
		err = fmt.Errorf("%s holds no solution", SolutionFile)
	}
	for column, value := range values {
		if math.IsNaN(value) {
			values[column] = 0
		}
	}
	return values, err
}

// maxSolutionBytes bounds the size of the file that holds a solution.
func maxSolutionBytes(model *milp.Model) (size int64) {
	const perColumn = 28 // a number, a space and a line end
	for column := range model.Columns {
		size += int64(len(model.ColumnName(column))) + perColumn
	}
	return size
}
