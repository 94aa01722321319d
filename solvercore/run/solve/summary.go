package solve

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	csvtable "github.com/espalier-ops/espalier/solvercore/table"
)

// conclude publishes a folder's table, and sets its final figures. Skipped names the files that never had a row.
func conclude(ctx context.Context, env kind.Env, storage kind.Storage, figures *v1alpha1.SolveReport, files []wire.ModelResult, skipped []string) (kind.Verdict, error) {
	var rows []wire.ModelResult
	for _, row := range files {
		if row.State == wire.ModelSkipped {
			skipped = append(skipped, row.Name)
		} else {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return kind.Verdict{}, input.Missingf("%s: no model is there; %s", modelField, inputs.SkippedNote(skipped))
	}
	if skipped != nil {
		env.Status.Note("%s", inputs.SkippedNote(skipped))
	}
	final := figuresOf(rows)
	env.Status.Update(func() { *figures = final })
	return verdictOf(rows, final.Models), publishTable(ctx, env.Room, storage, rows)
}

func figuresOf(rows []wire.ModelResult) (figures v1alpha1.SolveReport) {
	if len(rows) == 1 {
		figures = rows[0].SolveReport
	}
	figures.Models = &v1alpha1.ModelCounts{Total: int32(len(rows))}
	var logSum, measured float64
	for _, row := range rows {
		count(figures.Models, row)
		if row.State != wire.ModelUnchanged && row.Slowdown != nil {
			logSum += math.Log(*row.Slowdown)
			measured++
		}
	}
	figures.Slowdown = kind.Significant(math.Exp(logSum / measured))
	return figures
}

// verdictOf lets a run succeed beside bad files, or one of those would hold back every later night's answers.
func verdictOf(rows []wire.ModelResult, counts *v1alpha1.ModelCounts) kind.Verdict {
	verdict := kind.Verdict{Reason: "Solved", Message: describeCounts(counts)}
	firstWith := func(exitCode int) int {
		return slices.IndexFunc(rows, func(row wire.ModelResult) bool { return row.ExitCode == exitCode })
	}
	switch passing := firstWith(wire.ExitRetry); {
	case len(rows) == 1 && rows[0].Result != "":
		verdict.ExitCode, verdict.Reason, verdict.Message = rows[0].ExitCode, rows[0].Result, rows[0].Message
	case firstWith(wire.ExitInterrupted) >= 0:
		verdict.ExitCode, verdict.Reason = wire.ExitInterrupted, "Interrupted"
		verdict.Message = "Interrupted at " + verdict.Message
	case passing >= 0:
		verdict.ExitCode, verdict.Reason = wire.ExitRetry, "Error"
		verdict.Message += fmt.Sprintf("; %s: %s", rows[passing].Name, rows[passing].Message)
	case len(rows) == 1:
		verdict.ExitCode, verdict.Reason, verdict.Message = rows[0].ExitCode, "BadInput", rows[0].Message
	case counts.Failed == counts.Total:
		verdict.ExitCode, verdict.Reason = rows[0].ExitCode, "AllFailed"
	case counts.Failed > 0:
		verdict.Reason = "SomeFailed"
	}
	return verdict
}

func publishTable(ctx context.Context, room results.Room, storage kind.Storage, rows []wire.ModelResult) error {
	result := storage.Result
	if err := result.Publish(ctx, wire.SummaryFile, func(w io.Writer) error { return writeSummary(w, rows) }); err != nil {
		return err
	}
	if err := publishSolutions(ctx, room, storage, rows); err != nil {
		return err
	}
	data, err := json.Marshal(wire.ModelTable{FormatVersion: results.FormatVersion, Models: rows})
	if err != nil {
		return err
	}
	if !room.Fits(result.Bytes() + int64(len(data))) { // the next run needs it, though no ConfigMap can hold it
		return storage.Run.Sub(result.Name()).Write(ctx, wire.ModelsFile, data)
	}
	return result.PublishBytes(ctx, wire.ModelsFile, data)
}

func writeSummary(w io.Writer, rows []wire.ModelResult) error {
	number := func(value *float64) string {
		if value == nil {
			return ""
		}
		return csvtable.FormatNumber(*value)
	}
	out := csvtable.NewWriter(w)
	_ = out.Write("name", "state", "result", "objective", "bound", "gap", "seconds", "engine", "folder", "error") // Flush reports
	for _, row := range rows {
		var fault string
		if row.State == wire.ModelFailed {
			fault = row.Message
		}
		_ = out.Write(row.Name, string(row.State), row.Result, number(row.Objective), number(row.Bound), number(row.Gap),
			number(row.Seconds), string(row.Engine), row.Folder, fault)
	}
	return out.Flush()
}

// publishSolutions copies an only model's files into the result. Several models' stay where they are, unless the result
// goes to a ConfigMap: it then gets an archive of this run's solutions.
func publishSolutions(ctx context.Context, room results.Room, storage kind.Storage, rows []wire.ModelResult) error {
	if len(rows) == 1 {
		err := eachFile(ctx, storage, rows[0], func(name string, data []byte) error {
			if isStart(name) {
				return storage.Result.PublishBytes(ctx, name, data)
			}
			return storage.Result.PublishIfRoom(ctx, name, data)
		})
		return cmp.Or(err, room.Check(storage.Result.Bytes()))
	}
	if room == 0 {
		return nil
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, row := range rows {
		if row.State != wire.ModelSolved {
			continue
		}
		err := eachFile(ctx, storage, row, func(name string, data []byte) error {
			file, err := archive.Create(path.Join(storedName(row.Name), name))
			if err == nil {
				_, err = file.Write(data)
			}
			return err
		})
		if err := cmp.Or(err, archive.Flush(), room.Check(storage.Result.Bytes()+int64(packed.Len()))); err != nil {
			return err
		}
	}
	if err := cmp.Or(archive.Close(), room.Check(storage.Result.Bytes()+int64(packed.Len()))); err != nil {
		return err
	}
	return storage.Result.PublishBytes(ctx, wire.SolutionsFile, packed.Bytes())
}

// eachFile reads a model's files, but for its record.
func eachFile(ctx context.Context, storage kind.Storage, row wire.ModelResult, take func(name string, data []byte) error) error {
	for _, file := range row.Files {
		if file.Name == report.RecordFile {
			continue
		}
		data, err := storage.Home.Sub(row.Folder).Read(ctx, file.Name)
		if err != nil {
			return err
		}
		if err := take(file.Name, data); err != nil {
			return err
		}
	}
	return nil
}
