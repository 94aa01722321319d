package train

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	instancesField        = "spec.branching.instances"
	defaultGeneratedCount = 1000
	// idLength is how much of a file's digest identifies it in a policy.
	idLength = 12
)

// noter tells the user something.
type noter func(format string, args ...any)

func generatedInstances(env kind.Env, source *v1alpha1.Source) (train.Instances, error) {
	series := source.Generate
	if _, err := problem.FirstGenerated(env.Inputs, instancesField, source); err != nil {
		return train.Instances{}, err
	}
	digest := env.Inputs.Digest()
	return train.Instances{
		Count:  cmp.Or(int(series.Count), defaultGeneratedCount),
		Source: strings.Join(strings.Fields(fmt.Sprintf("generated %s %s seed %d", series.Family, series.Size, series.Seed)), " "),
		Digest: digest,
		Load:   func(i int) (task.Instance, error) { return asInstance(problem.Generated(series, i)) },
		ID:     func(i int) string { return fmt.Sprintf("%.*s-%d", idLength, digest, i) },
	}, nil
}

// storedInstances takes the files of each source in the order of their names, which stands for time.
func storedInstances(ctx context.Context, in *inputs.Inputs, field string, sources []*v1alpha1.Source, note noter) (train.Instances, error) {
	var (
		files   []inputs.Model
		skipped []string
	)
	for _, source := range sources {
		models, others, err := in.Models(ctx, field, source)
		if err != nil {
			return train.Instances{}, err
		}
		files = append(files, models...)
		skipped = append(skipped, others...)
	}
	files, foreign, err := readable(ctx, distinct(files, note))
	if err != nil {
		return train.Instances{}, err
	}
	if skipped = append(skipped, foreign...); skipped != nil {
		note("%s", inputs.SkippedNote(skipped))
	}
	instances := train.Instances{
		Count: len(files), Source: redact.Addresses(sources[0].URI), Digest: in.Digest(),
		Load:     func(i int) (task.Instance, error) { return asInstance(problem.Read(files[i].File, plan.Options{})) },
		ID:       func(i int) string { return files[i].SHA256[:idLength] },
		Solution: givenSolutions(files, note),
	}
	for i, file := range files {
		if file.Solution != nil {
			instances.Solved = append(instances.Solved, i)
		}
	}
	return instances, nil
}

// distinct leaves out repeats, since a copy of the instance that a policy is timed on would flatter it.
func distinct(files []inputs.Model, note noter) []inputs.Model {
	var kept []inputs.Model
	places := map[string]int{}
	for _, file := range files {
		if at, seen := places[file.SHA256]; seen {
			kept[at].Solution = cmp.Or(kept[at].Solution, file.Solution)
			continue
		}
		places[file.SHA256] = len(kept)
		kept = append(kept, file)
	}
	if len(kept) < len(files) {
		note("%d of the %d files repeat another, and were left out", len(files)-len(kept), len(files))
	}
	return kept
}

// readable reads each file once, so that a broken one is named now and not late in the budget.
// It also returns the names of those that are not models at all.
func readable(ctx context.Context, files []inputs.Model) (models []inputs.Model, foreign []string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	isForeign := make([]bool, len(files))
	for i, file := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			_, err := problem.Read(file.File, plan.Options{})
			isForeign[i] = problem.IsForeign(file.File, err)
			if isForeign[i] {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, file := range files {
		if isForeign[i] {
			foreign = append(foreign, file.Base)
		} else {
			models = append(models, file)
		}
	}
	return models, foreign, nil
}

// givenSolutions reads the solutions beside the models. The first that is of no use gets a note.
func givenSolutions(files []inputs.Model, note noter) func(int, *milp.Model) []float64 {
	noted := false
	return func(i int, model *milp.Model) []float64 {
		file := *files[i].Solution
		values, err := inputs.Read(file, func(text io.Reader) ([]float64, error) { return readSolution(model, text, file.Name) })
		if err != nil && !noted {
			note("a solution in the history went unused: %v", err)
			noted = true
		}
		return values
	}
}

// readSolution checks only the integer columns, which are all that is learned: other programs write the rest to few digits.
// It returns nil for a file that says that there is no solution.
func readSolution(model *milp.Model, text io.Reader, name string) ([]float64, error) {
	values, _, err := solution.ReadStart(model, text, name)
	if err != nil || !slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) }) {
		return nil, err
	}
	for j, value := range values {
		if math.IsNaN(value) {
			values[j] = 0 // solution files leave zeros out
		}
	}
	model.Round(values)
	if violated := model.Fix(model.IntegersOf(values)).Violated; violated != nil {
		return nil, fmt.Errorf("%s violates the row %s", name, model.RowName(violated[0]))
	}
	return values, nil
}

// asInstance gives the model and the start that a solve on a MILP engine would have.
func asInstance(read problem.Problem, err error) (task.Instance, error) {
	if err != nil || read.Shop == nil {
		return task.Instance{Name: read.Name, Model: read.Model}, err
	}
	manne, err := jobshop.NewManne(read.Shop)
	if err != nil {
		return task.Instance{}, err
	}
	start, err := manne.Start(nil)
	return task.Instance{Name: read.Name, Model: manne.Model, Start: start}, err
}
