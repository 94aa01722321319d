package start

import (
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/past"
)

const (
	// fairSolutions are enough to judge a start by. With fewer it is offered only once the collecting is over.
	fairSolutions = 12
	// minToTell is how many solutions can show that they have nothing in common.
	minToTell = 3

	afterStart = "heuristics after a start"
)

// variant is a level of the start's own factor.
type variant struct {
	name   string
	prior  float64
	recipe Recipe
}

const (
	improving  = "improve"
	fewNearest = "relaxation and 3 nearest"
)

// variants get their first runs in this order, so those that do the most come first.
var variants = []variant{
	{improving, 0, Recipe{Improve: true}},
	{fewNearest, 0, Recipe{Relax: true, Nearest: 3, Quick: true}},
	{"fix the usual", 0, Recipe{Agreement: 0.8}},
	{"fix the unanimous", 0, Recipe{Agreement: 1}},
	{"reuse", -0.05, Recipe{}},
	{"relaxation and 8 nearest", 0.05, Recipe{Relax: true, Nearest: 8}},
	{"relaxation", 0.1, Recipe{Relax: true, Quick: true}},
}

type learner struct {
	env     learn.Env
	archive past.Archive
	// solutions and related follow from the archive, unless they are stale.
	solutions      past.Solutions
	related, stale bool
	anyFinished    bool
	// quiet has a factor for each engine, of the ways to turn its heuristics down.
	quiet []factor.Factor
}

var (
	_ learn.Collector = (*learner)(nil)
	_ learn.Reporter  = (*learner)(nil)
)

// NewLearner implements [learn.Learnable].
func (Kind) NewLearner(env learn.Env) (learn.Learner, error) {
	l := &learner{env: env}
	for _, part := range env.Inherited {
		if earlier, ok := part.(*Part); ok {
			l.archive.Inherit(earlier.Past, env.Positions)
			l.stale = true
		}
	}
	for _, engine := range env.Solver.Engines {
		f := factor.Of(afterStart, 0.25)
		f.Part, f.Engine = Name, engine.Name()
		for _, level := range driver.TuningOf(engine).AfterStart {
			f.Levels = append(f.Levels, level.Masking("heuristics"))
		}
		l.quiet = append(l.quiet, f)
	}
	return l, nil
}

func (*learner) Kind() string { return Name }

// Factor chooses the recipe. One that needs no past solution is always on offer.
func Factor(hasPast bool) factor.Factor {
	f := factor.Of("recipe", 0.4)
	f.Part = Name
	f.Levels[0].Masks = []string{afterStart}
	for _, v := range variants {
		f.Levels = append(f.Levels, factor.Level{Name: v.name, Prior: v.prior, Learned: true, Withheld: v.recipe.needsPast() && !hasPast})
	}
	return f
}

func (l *learner) Factors(stage learn.Stage) []factor.Factor {
	l.refresh()
	enough := stage != learn.Searching || l.archive.Len() >= min(fairSolutions, l.env.Instances)
	hasPast := l.related && enough && l.fits()
	return slices.Concat([]factor.Factor{Factor(hasPast)}, l.quiet)
}

func (l *learner) Observe(o learn.Observation) error {
	l.anyFinished = l.anyFinished || slices.ContainsFunc(o.Runs, learn.Run.Finished)
	if o.Values != nil {
		l.archive.Add(o.Instance, o.ID, o.Model, o.Values)
		l.stale = true
	}
	return nil
}

func (l *learner) refresh() {
	if l.stale {
		l.solutions = l.archive.Solutions(l.env.MaxPartBytes)
		l.related = l.solutions.Related()
		l.stale = false
	}
}

// fits reports whether the policy has room for more than the one solution that is always kept.
func (l *learner) fits() bool { return len(l.solutions.List) >= min(l.archive.Len(), 2) }

// recipeOf returns a choice's recipe, if it has one.
func recipeOf(choice factor.Choice) (_ Recipe, chosen bool) {
	level := choice.Index(Factor(true))
	if level == 0 {
		return Recipe{}, false
	}
	return variants[level-1].recipe, true
}

// Collect has each solve build on earlier ones' solutions where none finishes, so that their work adds up.
func (l *learner) Collect(instance int, incumbent factor.Choice) factor.Choice {
	l.refresh()
	recipe, _ := recipeOf(incumbent)
	switch {
	case !l.archive.Wants(instance) || !l.related && l.archive.Len() >= minToTell:
		return nil
	case l.related && recipe.Relax:
		return incumbent.With(Factor(true), fewNearest)
	case l.related && !l.anyFinished:
		return incumbent.With(Factor(true), improving)
	}
	return incumbent
}

func (l *learner) Part(_ string, choice factor.Choice) policy.Part {
	recipe, chosen := recipeOf(choice)
	if !chosen {
		return nil
	}
	part := &Part{Recipe: recipe, Params: choice.Params(l.quiet...)}
	if recipe.needsPast() {
		l.refresh()
		part.Past = l.solutions
	}
	return part
}

func (l *learner) Report(figures *learn.Figures) {
	l.refresh()
	switch {
	case !l.fits():
		figures.Remarks = append(figures.Remarks, fmt.Sprintf(
			"The policy holds no past solutions, because two solutions take more than the %d KiB that the result has room for; set spec.output.",
			l.env.MaxPartBytes>>10))
	case !l.related && l.archive.Len() >= minToTell:
		figures.Remarks = append(figures.Remarks, "The policy holds no past solutions, because they have too little in common.")
	}
}
