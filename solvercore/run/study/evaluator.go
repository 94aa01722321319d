package study

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/evaluate/keep"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// FilesArchive holds the files of a command's best evaluations and last failures.
const FilesArchive = "files.zip"

const (
	defaultEvaluationLimit = 24 * time.Hour
	maxTemplateBytes       = 64 << 20
	// filesFolder is where evaluations' files are kept while a run goes on.
	filesFolder = "files"
)

// loadedEvaluator is ready to run, and has started nothing yet. Close it after use.
type loadedEvaluator struct {
	evaluate.Evaluator
	// problem is the zero value for a program.
	problem evaluate.Problem
	// digest covers all that decides the answers.
	digest string
	// templated is the same evaluator, if it is a command with outputs.
	templated *evaluate.Templated
}

// keepFiles has a command's most telling evaluations stored in a folder.
func (e loadedEvaluator) keepFiles(dir *store.Dir, goal evaluate.Goal) {
	if e.templated != nil {
		e.templated.Keep = (&keep.Keeper{Dir: dir, Goal: goal}).Offer
	}
}

// publishFiles stores the first few of the best evaluations whose files were kept, and the last few of the failures.
func (e loadedEvaluator) publishFiles(ctx context.Context, result *results.Folder, dir *store.Dir, best []int, maxBest int, failures []int) error {
	if e.templated == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	stored, err := keep.Stored(ctx, dir)
	if err != nil {
		return err
	}
	isLost := func(id int) bool { return !stored[id] }
	best, failures = slices.DeleteFunc(best, isLost), slices.DeleteFunc(failures, isLost)
	var choices []keep.Choice
	for _, id := range best[:min(len(best), maxBest)] {
		choices = append(choices, keep.Choice{ID: id, Folder: fmt.Sprintf("best/%d", id)})
	}
	for _, id := range failures[max(len(failures)-keep.Count, 0):] {
		choices = append(choices, keep.Choice{ID: id, Folder: fmt.Sprintf("failed/%d", id)})
	}
	return result.PublishExtra(ctx, FilesArchive, func(w io.Writer) error { return keep.Bundle(ctx, w, dir, choices) })
}

// publishTrajectory stores the course of one evaluation, if the evaluator can replay it.
func (e loadedEvaluator) publishTrajectory(ctx context.Context, result *results.Folder, request evaluate.Request) error {
	if e.problem.Replay == nil {
		return nil
	}
	return result.PublishExtra(ctx, report.TrajectoryFile, func(w io.Writer) error { return e.problem.Replay(request, w) })
}

// evaluatorSpec is the parts of a spec that an evaluator depends on.
type evaluatorSpec struct {
	*v1alpha1.Evaluator
	pod  *v1alpha1.PodSettings
	goal evaluate.Goal
}

// loadEvaluator prepares spec.evaluator, and makes it part of the input digest.
func loadEvaluator(ctx context.Context, env kind.Env, builtins []evaluate.Builtin, spec evaluatorSpec) (loaded loadedEvaluator, err error) {
	if spec.Builtin != "" {
		loaded, err = loadBuiltin(builtins, spec.Evaluator)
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

func loadProgram(ctx context.Context, env kind.Env, spec evaluatorSpec) (loadedEvaluator, error) {
	program := evaluate.Program{
		Command: spec.Command, Home: env.Inputs.BaseDir, Scratch: env.Inputs.Scratch,
		Files: map[string]string{}, TimeLimit: spec.TimeLimit.Or(defaultEvaluationLimit),
		MetricsSuffice: spec.goal.Aims()[0].Metric != evaluate.ObjectiveName || len(spec.goal.Aims()) > 1,
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		program.Env = append(program.Env, name+"="+spec.Env[name])
	}
	for i := range spec.Files {
		if err := placeFiles(ctx, env, fmt.Sprintf("spec.evaluator.files[%d]", i), &spec.Files[i], program.Files); err != nil {
			return loadedEvaluator{}, err
		}
	}
	identity := []any{spec.Image, spec.Command, slices.Concat(program.Env, podSettings(spec.pod))}
	if len(spec.Outputs) == 0 {
		pool, err := evaluate.NewPool(program)
		if err != nil {
			return loadedEvaluator{}, err
		}
		return loadedEvaluator{Evaluator: pool, digest: digestOfValues(append(identity, pool.Digest())...)}, nil
	}
	templates, err := loadTemplates(ctx, env, spec.Templates)
	if err != nil {
		return loadedEvaluator{}, err
	}
	outputs, err := outputsOf(spec)
	if err != nil {
		return loadedEvaluator{}, err
	}
	templated, err := evaluate.NewTemplated(program, templates, outputs)
	if err != nil {
		return loadedEvaluator{}, err
	}
	digest := digestOfValues(append(identity, templated.Digest(), fmt.Sprintf("%q", templates), outputs)...)
	return loadedEvaluator{Evaluator: templated, templated: templated, digest: digest}, nil
}

// podSettings lists what pod.env passes on to a program. Of a secret it takes only the reference, since a new password changes no answer.
func podSettings(pod *v1alpha1.PodSettings) (settings []string) {
	if pod == nil {
		return nil
	}
	for _, variable := range pod.Env {
		switch from := variable.ValueFrom; {
		case evaluate.IsStoreSetting(variable.Name):
		case from == nil:
			settings = append(settings, variable.Name+"="+variable.Value)
		case from.SecretKeyRef != nil:
			settings = append(settings, variable.Name+" from "+from.SecretKeyRef.Name+"/"+from.SecretKeyRef.Key)
		default:
			settings = append(settings, variable.Name+"="+os.Getenv(variable.Name))
		}
	}
	slices.Sort(settings)
	return settings
}

// loadTemplates returns their texts, by the names of the files to make of them.
func loadTemplates(ctx context.Context, env kind.Env, sources []v1alpha1.NamedSource) (map[string]string, error) {
	places := map[string]string{}
	for i := range sources {
		if err := placeFiles(ctx, env, fmt.Sprintf("spec.evaluator.templates[%d]", i), &sources[i], places); err != nil {
			return nil, err
		}
	}
	templates := map[string]string{}
	for name, path := range places {
		text, err := inputs.ReadUpTo(store.File{Name: name, Path: path}, maxTemplateBytes+1)
		if err != nil {
			return nil, err
		}
		if len(text) > maxTemplateBytes {
			return nil, input.Errorf("the template %s passes the limit of %d MiB; put what has no placeholder in files", name, maxTemplateBytes>>20)
		}
		if !slices.ContainsFunc(sources, func(source v1alpha1.NamedSource) bool { return source.Name == name }) {
			name = strings.TrimSuffix(name, ".in")
		}
		templates[name] = string(text)
	}
	return templates, nil
}

// outputsOf fails if the goal needs a metric that is not among them.
func outputsOf(spec evaluatorSpec) (outputs []evaluate.Output, err error) {
	var names []string
	for _, o := range spec.Outputs {
		outputs = append(outputs, evaluate.Output{Name: o.Name, File: o.File, Pattern: o.Pattern, Column: o.Column, Row: int(o.Row), Path: o.Path})
		names = append(names, o.Name)
	}
	for _, metric := range spec.goal.Metrics() {
		if !slices.Contains(names, metric) {
			return nil, input.Errorf("spec.evaluator.outputs has none called %q; objectives and constraints can name %q", metric, names)
		}
	}
	return outputs, nil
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

func digestOfValues(values ...any) string {
	encoded, err := json.Marshal(values)
	if err != nil {
		panic(fmt.Sprintf("the parts of a spec are always JSON: %v", err))
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
