package study

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const defaultEvaluationLimit = 24 * time.Hour

// loadedEvaluator is ready to run, and has started nothing yet. Close it after use.
type loadedEvaluator struct {
	evaluate.Evaluator
	// problem is the zero value for a program.
	problem evaluate.Problem
	// digest covers all that decides the answers.
	digest string
}

// publishTrajectory stores the course of one evaluation, if the evaluator can replay it.
func (e loadedEvaluator) publishTrajectory(ctx context.Context, result *results.Folder, request evaluate.Request) error {
	if e.problem.Replay == nil {
		return nil
	}
	return result.PublishExtra(ctx, report.TrajectoryFile, func(w io.Writer) error { return e.problem.Replay(request, w) })
}

// loadEvaluator prepares spec.evaluator, and makes it part of the input digest.
func loadEvaluator(ctx context.Context, env kind.Env, builtins []evaluate.Builtin, spec *v1alpha1.Evaluator) (loaded loadedEvaluator, err error) {
	if spec.Builtin != "" {
		loaded, err = loadBuiltin(builtins, spec)
	} else {
		loaded, err = loadProgram(ctx, env, spec)
	}
	if err == nil {
		env.Inputs.AddDigest(loaded.digest)
	}
	return loaded, err
}

func loadBuiltin(builtins []evaluate.Builtin, spec *v1alpha1.Evaluator) (loadedEvaluator, error) {
	options := map[string]string{}
	for name, value := range spec.Options {
		options[name] = value.String()
	}
	for _, builtin := range builtins {
		if builtin.Name != spec.Builtin {
			continue
		}
		problem, err := builtin.New(options)
		return loadedEvaluator{
			Evaluator: problem.Simulate.Evaluator(spec.TimeLimit.Or(0)),
			problem:   problem,
			digest:    digestOfValues(builtin.Name, builtin.Revision, options),
		}, err
	}
	return loadedEvaluator{}, input.Errorf("there is no built-in evaluator called %q", spec.Builtin)
}

func loadProgram(ctx context.Context, env kind.Env, spec *v1alpha1.Evaluator) (loadedEvaluator, error) {
	program := evaluate.Program{
		Command: spec.Command, Home: env.Inputs.BaseDir, Scratch: env.Inputs.Scratch,
		Files: map[string]string{}, TimeLimit: spec.TimeLimit.Or(defaultEvaluationLimit),
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		program.Env = append(program.Env, name+"="+spec.Env[name])
	}
	for i := range spec.Files {
		if err := placeFiles(ctx, env, fmt.Sprintf("spec.evaluator.files[%d]", i), &spec.Files[i], program.Files); err != nil {
			return loadedEvaluator{}, err
		}
	}
	pool, err := evaluate.NewPool(program)
	if err != nil {
		return loadedEvaluator{}, err
	}
	return loadedEvaluator{Evaluator: pool, digest: digestOfValues(spec.Image, spec.Command, program.Env, pool.Digest())}, nil
}

// placeFiles fetches one entry of evaluator.files, and records where each of its files goes in a worker's folder.
func placeFiles(ctx context.Context, env kind.Env, field string, source *v1alpha1.NamedSource, places map[string]string) error {
	if source.Inline != "" && source.Name == "" {
		return input.Errorf("%s: an inline file needs a name", field)
	}
	files, err := env.Inputs.FetchAll(ctx, field, &source.Source)
	if err != nil {
		return err
	}
	name := sourceName(source)
	for _, file := range files {
		place := path.Join(name, file.Base)
		if len(files) == 1 && !isFolder(source, file) {
			place = name
		}
		if _, taken := places[place]; taken {
			return input.Errorf("%s: another of the evaluator's files is called %q", field, place)
		}
		places[place] = file.Path
	}
	return nil
}

// isFolder tells a folder that holds one file from the file itself.
func isFolder(source *v1alpha1.NamedSource, only store.File) bool {
	if source.ConfigMap != nil {
		return source.ConfigMap.Key == ""
	}
	return source.URI != "" && path.Base(redact.Addresses(source.URI)) != only.Base
}

// sourceName is empty for a source that brings no name, such as a whole ConfigMap.
func sourceName(source *v1alpha1.NamedSource) string {
	switch {
	case source.Name != "":
		return source.Name
	case source.ConfigMap != nil:
		return source.ConfigMap.Key
	case source.URI != "":
		return path.Base(redact.Addresses(source.URI))
	}
	return ""
}

// loadSpace reads the catalogue, as part of the input digest. Where the spec is silent, the built-in's
// catalogue and variables serve. Field is the spec's place, for errors.
func loadSpace(ctx context.Context, env kind.Env, field string, spec *v1alpha1.DesignSpace, builtin evaluate.Problem) (*space.Space, error) {
	catalog, err := loadCatalog(ctx, env, field, spec)
	if err != nil {
		return nil, err
	}
	if len(catalog.Tables) == 0 {
		catalog = builtin.Catalog
	}
	variables := builtin.Variables
	if len(spec.Variables) > 0 {
		variables = nil
	}
	for _, v := range spec.Variables {
		variables = append(variables, space.Variable{Name: v.Name, Min: v.Min, Max: v.Max, Log: v.Scale == "log", Integer: v.Type == "integer"})
	}
	return space.New(catalog, variables)
}

func loadCatalog(ctx context.Context, env kind.Env, field string, spec *v1alpha1.DesignSpace) (space.Catalog, error) {
	sources := spec.Catalogs
	if spec.Catalog != nil {
		sources = []v1alpha1.NamedSource{{Source: *spec.Catalog}}
	}
	tables := make([]*space.Table, len(sources))
	for i := range sources {
		place := field + ".catalog"
		if spec.Catalog == nil {
			place = fmt.Sprintf("%s.catalogs[%d]", field, i)
		}
		file, err := env.Inputs.File(ctx, place, &sources[i].Source)
		if err != nil {
			return space.Catalog{}, err
		}
		stem, _, _ := strings.Cut(sourceName(&sources[i]), ".")
		name := cmp.Or(sources[i].Name, stem, fmt.Sprintf("table%d", i+1))
		if tables[i], err = inputs.Read(file, func(r io.Reader) (*space.Table, error) { return space.ReadTable(name, file.Name, r) }); err != nil {
			return space.Catalog{}, err
		}
		for _, column := range tables[i].Columns {
			if odd, found := column.OddText(); found {
				env.Status.Note("%s: the whole of column %q is passed as text, since %q is not a number; leave a missing number empty", file.Name, column.Name, odd)
			}
		}
	}
	return space.NewCatalog(tables...)
}

func digestOfValues(values ...any) string {
	encoded, err := json.Marshal(values)
	if err != nil {
		panic(fmt.Sprintf("the parts of a spec are always JSON: %v", err))
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// loadEvaluations adds a table of evaluations to start. Of a folder it reads the CSV files, so a result's folder will do.
func loadEvaluations(ctx context.Context, env kind.Env, field string, source *v1alpha1.Source, within *space.Space, start *optimize.Start) error {
	files, err := env.Inputs.Files(ctx, field, source)
	if err != nil {
		return err
	}
	tables := 0
	for _, file := range files {
		if len(files) > 1 && path.Ext(file.Base) != ".csv" {
			continue
		}
		tables++
		outside, err := inputs.Read(file, func(r io.Reader) ([]int, error) { return start.Read(within, file.Name, r) })
		if err != nil {
			return err
		}
		if len(outside) > 0 {
			env.Status.Note("%s: %d rows are left out, the first on line %d: they match no row of the catalogue, or lie outside the bounds", file.Name, len(outside), outside[0])
		}
	}
	if tables == 0 {
		return input.Errorf("%s: none of its %d files is a .csv file", field, len(files))
	}
	return nil
}
