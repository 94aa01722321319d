package study

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/space/rules"
)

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
	catalog.Tables = slices.Clone(catalog.Tables)
	for i, v := range spec.Variables {
		variable, texts, err := variableOf(v)
		switch {
		case err != nil:
			return nil, input.Errorf("%s.variables[%d]: %w", field, i, err)
		case texts != nil:
			catalog.Tables = append(catalog.Tables, space.Choice(v.Name, texts))
		default:
			variables = append(variables, variable)
		}
	}
	designs, err := space.New(catalog, variables)
	if err != nil {
		return nil, err
	}
	if designs.Rules, err = rules.Compile(designs, spec.Rules); err != nil {
		return nil, input.Errorf("%s.%w", field, err)
	}
	return designs, nil
}

// variableOf returns texts in place of a variable if that is what it lists.
func variableOf(v v1alpha1.Variable) (variable space.Variable, texts []string, err error) {
	variable = space.Variable{Name: v.Name, Log: v.Scale == "log", Integer: v.Type == "integer", Step: v.Step}
	switch {
	case len(v.Values) == 0 && v.Min == nil:
		return variable, nil, input.Errorf("set min and max, or values")
	case len(v.Values) == 0:
		variable.Min, variable.Max = *v.Min, *v.Max
		return variable, nil, nil
	case v.Min != nil || v.Step != 0 || v.Type != "":
		return variable, nil, input.Errorf("values replace min, max, step and type")
	}
	for _, raw := range v.Values {
		var value any
		_ = json.Unmarshal(raw.Raw, &value) // what is not JSON is no number and no text
		switch value := value.(type) {
		case float64:
			variable.Values = append(variable.Values, value+0) // the sum turns -0 into 0
		case string:
			texts = append(texts, value)
		default:
			return variable, nil, input.Errorf("the value %s is neither a number nor a text; YAML reads yes, no, on and off as texts only in quotes", raw.Raw)
		}
	}
	if len(texts) > 0 && len(variable.Values) > 0 {
		return variable, nil, input.Errorf("the values mix numbers with texts such as %q; write them all as numbers, or all in quotes", texts[0])
	}
	return variable, texts, nil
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
				env.Status.Note("%s: the whole of column %q is passed as text, since %q is not a number; leave a missing number empty, and put a unit in the heading", file.Name, column.Name, odd)
			}
		}
	}
	return space.NewCatalog(tables...)
}

// loadEvaluations adds a table of evaluations to start. Of a folder it reads the CSV files, so a result's folder will do.
func loadEvaluations(ctx context.Context, env kind.Env, field string, source *v1alpha1.Source, problem search.Problem, start *optimize.Start) error {
	files, err := env.Inputs.Files(ctx, field, source)
	if err != nil {
		return err
	}
	tables := 0
	for _, file := range files {
		if len(files) > 1 && (path.Ext(file.Base) != ".csv" || path.Base(file.Base) == report.FrontFile) {
			continue
		}
		tables++
		outside, err := inputs.Read(file, func(r io.Reader) ([]int, error) { return start.Read(problem, file.Name, r) })
		if err != nil {
			return err
		}
		if len(outside) > 0 {
			env.Status.Note("%s: %d rows are left out, the first on line %d: they match no row of the catalogue, lie outside the bounds or break a rule", file.Name, len(outside), outside[0])
		}
	}
	if tables == 0 {
		return input.Errorf("%s: none of its %d files is a .csv file", field, len(files))
	}
	return nil
}

func goalOf(spec v1alpha1.Goal) evaluate.Goal {
	const maximize = "maximize"
	goal := evaluate.Goal{Tolerance: spec.EqualityTolerance}
	if spec.Direction == maximize {
		goal.Objectives = []evaluate.Objective{{Metric: evaluate.ObjectiveName, Maximize: true}}
	}
	for _, o := range spec.Objectives {
		goal.Objectives = append(goal.Objectives, evaluate.Objective{Metric: o.Metric, Maximize: o.Direction == maximize, Reference: o.Reference})
	}
	for _, limit := range spec.Constraints {
		goal.Limits = append(goal.Limits, evaluate.Limit(limit))
	}
	return goal
}
