package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/run"
)

// This file has what the solve command does differently for several models.

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return (err == nil && info.IsDir()) || strings.HasSuffix(redact.Addresses(name), "/")
}

// wantsSolutionFolder reports whether --solution names a folder: one that exists, or a new name with no ending.
func (f *solveFlags) wantsSolutionFolder() bool {
	if f.copyTo == "" || (f.options.MoreInstances == nil && !isFolder(f.Job.Spec.Model.URI)) {
		return false
	}
	_, err := os.Stat(f.copyTo)
	return isFolder(f.copyTo) || (err != nil && filepath.Ext(f.copyTo) == "")
}

// finishModels writes the solutions, prints the table, and ends with the first exit code that is not 0.
func (f *solveFlags) finishModels(cmd *cobra.Command, summary wire.Summary, folder *solutionFolder) error {
	ctx := context.WithoutCancel(cmd.Context())
	models, err := f.options.OpenModels(ctx, summary.Artifacts)
	if err != nil {
		return err
	}
	defer models.Close()
	if folder != nil {
		err = folder.save(ctx, cmd.ErrOrStderr(), models)
	}
	if f.Job.Status.Models.Unchanged > 0 {
		cmd.PrintErrln("note: the unchanged models have their stored results; --fresh would solve them again")
	}
	switch {
	case f.asJSON:
		err = errors.Join(err, printModelsAsJSON(cmd.OutOrStdout(), summary, models))
	case len(models.Rows) == 1:
		err = errors.Join(err, f.print(cmd, summary))
	default:
		err = errors.Join(err, printModels(cmd.OutOrStdout(), models.Rows), f.print(cmd, summary))
	}
	if err != nil {
		return err
	}
	return cli.Exit(cmp.Or(summary.ExitCode, f.Job.Status.Models.ExitCode()))
}

func printModels(out io.Writer, rows []wire.ModelResult) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\n", oneLine(row.Name), row.State, oneLine(row.Message))
	}
	return table.Flush()
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < ' ' }), " ")
}

// modelDocument is a row of the table as --json shows it, with the fields of a solve of that model alone.
type modelDocument struct {
	Name     string          `json:"name"`
	State    wire.ModelState `json:"state"`
	ExitCode int             `json:"exitCode"`
	v1alpha1.SolveReport
	Error  string   `json:"error,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Output string   `json:"output,omitempty"`
}

func printModelsAsJSON(out io.Writer, summary wire.Summary, models *run.Models) error {
	document := map[string]any{"output": summary.Artifacts.URI}
	if err := json.Unmarshal(summary.Report, &document); err != nil {
		return err
	}
	if summary.Notes != nil {
		document["notes"] = summary.Notes
	}
	var list []modelDocument
	for _, row := range models.Rows {
		model := modelDocument{Name: row.Name, State: row.State, ExitCode: row.ExitCode, SolveReport: row.SolveReport, Notes: row.Notes}
		if row.Folder == "" {
			model.Error = row.Message
		} else {
			model.Output = models.URI(row)
		}
		list = append(list, model)
	}
	document["counts"] = document["models"]
	document["models"] = list
	return printJSON(out, document)
}
