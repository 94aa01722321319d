package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
)

// solutionFolder is where --solution points for several models. It treats each file as --solution does for one,
// so none keeps an answer to an earlier model, even after a kill.
type solutionFolder struct {
	name       string
	job        *v1alpha1.SolveJob
	moreModels []string
	// stems counts the models that share each.
	stems map[string]int
	// files are those that have been opened, by their paths.
	files map[string]*cli.SolutionFile
}

// openSolutionFolder refuses now a folder that could not be written at the end.
func openSolutionFolder(name string, job *v1alpha1.SolveJob, moreModels []string) (*solutionFolder, error) {
	if err := os.MkdirAll(name, 0o777); err != nil {
		return nil, input.Errorf("%s cannot be written: %w", name, errors.Unwrap(err))
	}
	_, err := cli.OpenDestination(filepath.Join(name, ".probe"))
	return &solutionFolder{name: name, job: job, moreModels: moreModels, stems: map[string]int{}, files: map[string]*cli.SolutionFile{}}, err
}

// path is that of a model's solution.
func (s *solutionFolder) path(model string, isMILP bool) string {
	name := inputs.Stem(model)
	if s.stems[name] > 1 {
		name = model
	}
	ending := ".schedule.csv"
	if isMILP || inputs.HasMILPName(model) {
		ending = ".sol"
	}
	return filepath.Join(s.name, filepath.Clean("/"+name)+ending)
}

// expect sets aside the models' earlier solutions.
func (s *solutionFolder) expect(models []string) error {
	for _, model := range models {
		s.stems[inputs.Stem(model)]++
	}
	for _, model := range models {
		name := s.path(model, false)
		if _, err := os.Stat(name); err != nil {
			continue
		}
		if _, err := s.open(name); err != nil {
			return err
		}
	}
	return nil
}

func (s *solutionFolder) open(name string) (file *cli.SolutionFile, err error) {
	if s.files[name] != nil {
		return s.files[name], nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	s.files[name], err = cli.OpenSolutionFile(name, s.job, s.moreModels...)
	return s.files[name], err
}

// save writes every file that it can.
func (s *solutionFolder) save(ctx context.Context, notes io.Writer, models *run.Models) error {
	var faults []error
	for _, row := range models.Rows {
		faults = append(faults, s.saveOne(ctx, notes, models, row))
	}
	return errors.Join(faults...)
}

func (s *solutionFolder) saveOne(ctx context.Context, notes io.Writer, models *run.Models, row wire.ModelResult) error {
	name := s.path(row.Name, row.Model != nil)
	file, err := s.open(name)
	if err != nil {
		return err
	}
	files, err := models.Read(ctx, row, cli.AnswerFiles(name))
	file.Deliver(files)
	return errors.Join(err, file.Close(notes, row.SolveReport))
}
