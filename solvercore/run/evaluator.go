package run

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
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/tethernet"
)

const defaultEvaluationLimit = 24 * time.Hour

// builtins are the evaluators that a spec can name.
func builtins() []evaluate.Builtin { return append(evaluate.TestProblems(), tethernet.Builtin()) }

// loadedEvaluator is ready to run, and has started nothing yet. Close it after use.
type loadedEvaluator struct {
	evaluate.Evaluator
	// problem is the zero value for a program.
	problem evaluate.Problem
	// digest covers all that decides the answers.
	digest string
}

// loadEvaluator prepares spec.evaluator, and makes it part of the input digest.
func (a *attempt) loadEvaluator(ctx context.Context, spec *v1alpha1.Evaluator) (loaded loadedEvaluator, err error) {
	switch isBuiltin := spec.Builtin != ""; {
	case isBuiltin == (len(spec.Command) > 0):
		return loaded, input.Errorf("spec.evaluator: set exactly one of builtin and command")
	case isBuiltin && (spec.Image != "" || len(spec.Files) > 0 || len(spec.Env) > 0):
		return loaded, input.Errorf("spec.evaluator: image, files and env apply only to a command")
	case !isBuiltin && len(spec.Options) > 0:
		return loaded, input.Errorf("spec.evaluator: options apply only to a builtin")
	case isBuiltin:
		loaded, err = loadBuiltin(spec)
	default:
		loaded, err = a.loadProgram(ctx, spec)
	}
	if err == nil {
		a.digests = append(a.digests, loaded.digest)
	}
	return loaded, err
}

func loadBuiltin(spec *v1alpha1.Evaluator) (loadedEvaluator, error) {
	options := map[string]string{}
	for name, value := range spec.Options {
		options[name] = value.String()
	}
	for _, builtin := range builtins() {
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

func (a *attempt) loadProgram(ctx context.Context, spec *v1alpha1.Evaluator) (loadedEvaluator, error) {
	program := evaluate.Program{
		Command: spec.Command, Home: a.BaseDir, Scratch: a.scratch,
		Files: map[string]string{}, TimeLimit: spec.TimeLimit.Or(defaultEvaluationLimit),
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		program.Env = append(program.Env, name+"="+spec.Env[name])
	}
	for i := range spec.Files {
		if err := a.placeFiles(ctx, fmt.Sprintf("spec.evaluator.files[%d]", i), &spec.Files[i], program.Files); err != nil {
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
func (a *attempt) placeFiles(ctx context.Context, field string, source *v1alpha1.NamedSource, places map[string]string) error {
	if source.Inline != "" && source.Name == "" {
		return input.Errorf("%s: an inline file needs a name", field)
	}
	files, err := a.fetch(ctx, store.Fetcher{Scratch: a.scratch}, field, &source.Source)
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
func (a *attempt) loadSpace(ctx context.Context, field string, spec *v1alpha1.DesignSpace, builtin evaluate.Problem) (*space.Space, error) {
	catalog, err := a.loadCatalog(ctx, field, spec)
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

func (a *attempt) loadCatalog(ctx context.Context, field string, spec *v1alpha1.DesignSpace) (space.Catalog, error) {
	sources := spec.Catalogs
	if spec.Catalog != nil {
		if len(sources) > 0 {
			return space.Catalog{}, input.Errorf("%s: set catalog or catalogs, not both", field)
		}
		sources = []v1alpha1.NamedSource{{Source: *spec.Catalog}}
	}
	tables := make([]*space.Table, len(sources))
	for i := range sources {
		place := field + ".catalog"
		if spec.Catalog == nil {
			place = fmt.Sprintf("%s.catalogs[%d]", field, i)
		}
		file, err := a.inputFile(ctx, place, &sources[i].Source)
		if err != nil {
			return space.Catalog{}, err
		}
		stem, _, _ := strings.Cut(sourceName(&sources[i]), ".")
		name := cmp.Or(sources[i].Name, stem, fmt.Sprintf("table%d", i+1))
		if tables[i], err = readFile(file, func(r io.Reader) (*space.Table, error) { return space.ReadTable(name, file.Name, r) }); err != nil {
			return space.Catalog{}, err
		}
		for _, column := range tables[i].Columns {
			if odd, found := column.OddText(); found {
				a.note("%s: the whole of column %q is passed as text, since %q is not a number; leave a missing number empty", file.Name, column.Name, odd)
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
