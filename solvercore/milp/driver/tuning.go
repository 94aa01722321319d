package driver

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

// Tunable is an [Engine] whose parameters a policy may set.
type Tunable interface {
	Tuning() *Tuning
}

// Tuning is an engine's parameter space.
type Tuning struct {
	// Factors are searched by training. Two of them set one parameter only if one masks the other.
	Factors []factor.Factor
	// Portfolio is what an expert would try first, as levels by the names of their factors. The likely quick ones lead.
	Portfolio []map[string]string
	// AfterStart are ways to turn the engine's heuristics down once a good solution is in hand.
	AfterStart []factor.Level
	// SubMIP suits the many small sub-MIPs of a neighbourhood search, which need solutions soon and no proof.
	SubMIP Params
	// HeuristicsPrefix begins the name of each parameter of the engine's primal heuristics.
	HeuristicsPrefix string
	// SharesTree, if set, reports whether threads can profitably divide a tree under some parameters.
	SharesTree func(Params) bool
	// Allowed lists the parameters that a policy may set. They steer the search and cannot change its answer:
	// none is a tolerance, a limit or a path.
	Allowed []Allowed
}

// Allowed pairs parameter names with the values that they may take, as regular expressions.
type Allowed struct{ Names, Values string }

// TuningOf returns an engine's parameter space, which is empty if the engine is not [Tunable].
func TuningOf(engine Engine) *Tuning {
	if tunable, ok := engine.(Tunable); ok {
		return tunable.Tuning()
	}
	return &Tuning{}
}

// CheckAllowed returns an error that names the first parameter that a policy may not set, or whose value has the wrong form.
func CheckAllowed(engine Engine, params Params) error {
	unchecked := slices.Sorted(maps.Keys(params))
	for _, allowed := range TuningOf(engine).Allowed {
		if len(unchecked) == 0 {
			break
		}
		names, values := whole(allowed.Names), whole(allowed.Values)
		for _, name := range unchecked {
			if names.MatchString(name) && !values.MatchString(params[name]) {
				return fmt.Errorf("%q is not a value for the %s parameter %s", params[name], engine.Title(), name)
			}
		}
		unchecked = slices.DeleteFunc(unchecked, names.MatchString)
	}
	if len(unchecked) > 0 {
		return fmt.Errorf("a policy may not set the %s parameter %q", engine.Title(), unchecked[0])
	}
	return nil
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// Setting is one way in which a policy can set an engine's parameters.
type Setting struct {
	Name   string
	Params Params
}

// Settings lists each level that a policy can choose for an engine, and each entry of its portfolio.
func Settings(engine Engine) []Setting {
	tuning := TuningOf(engine)
	var settings []Setting
	for _, f := range tuning.Factors {
		for _, level := range f.Levels[1:] {
			settings = append(settings, Setting{f.Name + ": " + level.Name, level.Params})
		}
	}
	for _, level := range tuning.AfterStart {
		settings = append(settings, Setting{"heuristics after a start: " + level.Name, level.Params})
	}
	for k, entry := range tuning.Portfolio {
		if len(entry) > 1 {
			settings = append(settings, Setting{fmt.Sprint("portfolio ", k+1), factor.Choice(entry).Params(tuning.Factors...)})
		}
	}
	return settings
}

// ParseParams reads "name=value name=value".
func ParseParams(assignments ...string) Params {
	params := Params{}
	for assignment := range strings.FieldsSeq(strings.Join(assignments, " ")) {
		name, value, _ := strings.Cut(assignment, "=")
		params[name] = value
	}
	return params
}

// Level returns a level that sets parameters, which it reads as [ParseParams] does.
func Level(name string, prior float64, assignments ...string) factor.Level {
	return factor.Level{Name: name, Prior: prior, Params: ParseParams(assignments...)}
}
