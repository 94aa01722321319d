package solve

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/run/history"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// forHistory lists a model with the solution among its result's files. The list is empty if there is none.
func forHistory(model history.Solved, figures v1alpha1.SolveReport, files []v1alpha1.Artifact) []history.Solved {
	model.Solution = startAmong(files)
	if model.Solution == "" || figures.Objective == nil {
		return nil
	}
	model.Ending = ".sol"
	if model.Solution != SolutionFile {
		model.Ending = "." + model.Solution
	}
	model.Cost = *figures.Objective
	if figures.Model != nil && figures.Model.Sense == "maximize" {
		model.Cost = -model.Cost
	}
	return []history.Solved{model}
}

// startAmong names the file that serves as a warm start, or returns "".
func startAmong(files []v1alpha1.Artifact) string {
	if at := slices.IndexFunc(files, func(file v1alpha1.Artifact) bool { return isStart(file.Name) }); at >= 0 {
		return files[at].Name
	}
	return ""
}

func (m *modelJob) solved(_ context.Context, _ *store.Dir, stored *results.Stored) ([]history.Solved, error) {
	var figures v1alpha1.SolveReport
	if err := json.Unmarshal(stored.Summary.Report, &figures); err != nil {
		return nil, err
	}
	open := func(context.Context) (io.ReadCloser, error) { return os.Open(m.file.Path) }
	return forHistory(history.Solved{Name: m.file.Base, SHA256: m.file.SHA256, Open: open, Result: stored.Dir}, figures, stored.Files), nil
}

func (f *folderJob) solved(ctx context.Context, home *store.Dir, stored *results.Stored) (models []history.Solved, err error) {
	rows, err := readTable(ctx, stored.Dir)
	for _, member := range f.members {
		row := rows[member.name]
		model := history.Solved{Name: storedName(member.name), SHA256: row.SHA256, Result: home.Sub(row.Folder)}
		model.Open = func(ctx context.Context) (io.ReadCloser, error) {
			file, err := member.fetch(ctx)
			if err != nil {
				return nil, err
			}
			defer member.discard(file, f.env.Inputs.Scratch) // an open file stays readable
			return os.Open(file.Path)
		}
		models = append(models, forHistory(model, row.SolveReport, row.Files)...)
	}
	return models, err
}
