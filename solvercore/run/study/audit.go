package study

import (
	"context"
	"errors"
	"io"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// Distrust implements [kind.Auditor]. A search that is run again goes on from its journal.
func (j *optimizeJob) Distrust(ctx context.Context, stored *results.Stored) string {
	var best struct{ ID *int }
	if found, _ := results.ReadJSON(ctx, stored.Dir, BestFile, &best); found && best.ID != nil && *best.ID == 0 {
		return "its best design came from startFrom, and was not evaluated again"
	}
	return distrustTable(ctx, stored, j.spec.Evaluator.Builtin == "")
}

// Distrust implements [kind.Auditor].
func (j *batchJob) Distrust(ctx context.Context, stored *results.Stored) string {
	return distrustTable(ctx, stored, j.spec.Evaluator.Builtin == "")
}

// distrustTable looks in a result of the first release for the traces of that release's faults. Only a program has outages.
func distrustTable(ctx context.Context, stored *results.Stored, isProgram bool) string {
	const unreadable = "its table of evaluations cannot be read"
	file, err := stored.Dir.Open(ctx, EvaluationsFile)
	if err != nil {
		return unreadable
	}
	defer file.Close()
	rows, err := evaluate.NewTableReader(EvaluationsFile, file, evaluate.Goal{})
	if err != nil {
		return unreadable
	}
	formatted := newFormattedColumns(rows)
	for streak := 0; ; {
		row, err := rows.Next()
		atTheEnd := errors.Is(err, io.EOF)
		switch {
		case isProgram && evaluate.CouldBeOutage(streak, atTheEnd):
			return "it has a streak of failures, which an outage may have caused"
		case atTheEnd && formatted.any():
			return "numbers such as 5 700 or $3.98 were passed to the evaluator as text"
		case atTheEnd:
			return ""
		case err != nil || row.Response == nil:
			return unreadable
		case row.Response.Failed():
			streak += min(row.ID, 1) // an imported failure is not this run's
		case row.Cells[rows.Column("feasible")] == "true" && lacksConstraints(*row.Response, rows.Shape()):
			return "a design counted as feasible though its answer lacked constraints"
		default:
			streak = 0
		}
		formatted.add(row)
	}
}

func lacksConstraints(response evaluate.Response, shape evaluate.Shape) bool {
	return len(response.Constraints) < shape.Constraints || len(response.Equalities) < shape.Equalities
}

// formattedColumns finds the inputs that were written as text, and are now read as numbers.
type formattedColumns struct {
	rows                 *evaluate.TableReader
	isFormatted, hasText map[int]bool
}

func newFormattedColumns(rows *evaluate.TableReader) formattedColumns {
	return formattedColumns{rows, map[int]bool{}, map[int]bool{}}
}

func (f formattedColumns) add(row evaluate.Stored) {
	for column, cell := range row.Cells {
		if _, isInput := evaluate.InputName(f.rows.Columns[column]); !isInput || cell == "" || f.hasText[column] {
			continue
		}
		_, wasNumber := space.ParseNumber(cell)
		_, isNumber := space.ParseNumber(space.CellText(f.rows.Header, row.Row, column, true))
		f.isFormatted[column] = f.isFormatted[column] || isNumber && !wasNumber
		f.hasText[column] = !isNumber
	}
}

func (f formattedColumns) any() bool {
	for column, isFormatted := range f.isFormatted {
		if isFormatted && !f.hasText[column] {
			return true
		}
	}
	return false
}
