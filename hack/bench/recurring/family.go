package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	ending       = ".mps.gz"
	trainedShare = 0.7
)

type family struct {
	name string
	gap  float64
	// byLastLetter is for files whose names begin with their class, so that each class lies on both sides of the split.
	byLastLetter bool
}

// path names a file among those that are kept.
func (f family) path(name string) string { return filepath.Join(*keep, f.name, name) }

// split returns the files to train on, and those to time.
func (f family) split() (earlier, later []string, err error) {
	folder := filepath.Join(os.Getenv(fixture.DataEnv), "families", f.name)
	files, err := filepath.Glob(filepath.Join(folder, "*"+ending))
	if err != nil || len(files) == 0 {
		return nil, nil, cmp.Or(err, fmt.Errorf("%s holds no models", folder))
	}
	if f.byLastLetter {
		letter := func(file string) byte { return file[len(file)-len(ending)-1] }
		slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(letter(a), letter(b)) })
	}
	cut := int(trainedShare*float64(len(files)) + 0.5)
	rest := files[cut:]
	timed := min(cmp.Or(*count, len(rest)), len(rest))
	for k := range timed {
		later = append(later, rest[k*len(rest)/timed])
	}
	return files[:cut], later, nil
}

// train returns the policy's file. An interrupted training resumes from its checkpoints.
func (f family) train(ctx context.Context, earlier []string) (string, error) {
	file := f.path("policy.safetensors")
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	fmt.Printf("\nTraining on %d instances of %s, for %v on %d threads:\n", len(earlier), f.name, *budget, *trainers)
	flags := []string{"train", "--out", file, "--output", f.path("results"), "--budget", budget.String(), "--gap", fmt.Sprint(f.gap), "--threads", fmt.Sprint(*trainers)}
	cmd := exec.CommandContext(ctx, *program, append(flags, earlier...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return file, cmd.Run()
}

// unpack writes the plain files that every side reads.
func (f family) unpack(files []string) (tasks []bench.Task, err error) {
	for _, file := range files {
		model, err := milp.ReadFile(file)
		if err != nil {
			return nil, err
		}
		task := bench.Task{Path: f.path(strings.TrimSuffix(filepath.Base(file), ".gz")), Maximize: model.Maximize, Gap: f.gap, Limit: *limit}
		if err := bench.WriteMPS(task.Path, model); err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// changeColumns returns a task like another, with other columns. Those that go are zero in a solution that an untrained
// solve finds, so that the model stays feasible.
func changeColumns(ctx context.Context, task bench.Task) (bench.Task, error) {
	changed, solutionFile := task, task.Path+".sol"
	changed.Path = strings.TrimSuffix(task.Path, ".mps") + "-changed.mps"
	if _, err := os.Stat(solutionFile); err != nil {
		if _, err := bench.Solvercore(*program, "--solution", solutionFile)(ctx, task); err != nil {
			return changed, err
		}
	}
	model, err := milp.ReadFile(task.Path)
	if err != nil {
		return changed, err
	}
	text, err := os.Open(solutionFile)
	if err != nil {
		return changed, err
	}
	defer text.Close()
	values, _, err := model.ReadSolution(text, solutionFile)
	if err != nil {
		return changed, err
	}
	return changed, bench.WriteMPS(changed.Path, withOtherColumns(model, values))
}

// withOtherColumns removes 1% of the columns, adds copies of another 1% under new names, and shuffles columns and rows.
func withOtherColumns(model *milp.Model, solution []float64) *milp.Model {
	random := rand.New(rand.NewPCG(1, 1))
	changes := (len(model.Columns) + 99) / 100
	var sources []int // the model's column behind each new one
	removed := 0
	for _, j := range random.Perm(len(model.Columns)) {
		used := solution[j] > 0 || solution[j] < 0 // one that the file leaves out is NaN
		if !used && removed < changes {
			removed++
			continue
		}
		sources = append(sources, j)
	}
	sources = append(sources, sources[len(sources)-changes:]...)
	random.Shuffle(len(sources), func(a, b int) { sources[a], sources[b] = sources[b], sources[a] })

	other := &milp.Model{Name: model.Name, Maximize: model.Maximize, Offset: model.Offset}
	places := make([][]int, len(model.Columns))
	for _, j := range sources {
		column := model.Columns[j]
		if places[j] != nil {
			column.Name += "_new"
			column.Lower = min(column.Lower, 0)
			column.Upper = max(column.Upper, 0)
		}
		places[j] = append(places[j], other.AddColumn(column))
	}
	for _, i := range random.Perm(len(model.Rows)) {
		var terms []milp.Term
		for _, term := range model.AppendTerms(nil, i) {
			for _, place := range places[term.Column] {
				terms = append(terms, milp.Term{Column: place, Value: term.Value})
			}
		}
		other.AddRow(model.Rows[i].Name, model.Rows[i].Lower, model.Rows[i].Upper, terms...)
	}
	return other
}
