package settings

import (
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
)

// learner offers each engine's own parameter space. All that it learns is in the races' times.
type learner struct {
	factors    []factor.Factor
	portfolios map[string][]factor.Choice
}

var _ learn.Expert = (*learner)(nil)

// NewLearner implements [learn.Learnable].
func (Kind) NewLearner(env learn.Env) (learn.Learner, error) {
	l := &learner{portfolios: map[string][]factor.Choice{}}
	for _, engine := range env.Solver.Engines {
		tuning, byName := driver.TuningOf(engine), map[string]factor.Factor{}
		for _, f := range tuning.Factors {
			f.Part, f.Engine = Name, engine.Name()
			byName[f.Name] = f
			l.factors = append(l.factors, f)
		}
		for _, entry := range tuning.Portfolio {
			choice := factor.Choice{}
			for name, level := range entry {
				choice = choice.With(byName[name], level)
			}
			l.portfolios[engine.Name()] = append(l.portfolios[engine.Name()], choice)
		}
	}
	return l, nil
}

// Fixed returns a learner whose one variant is the given parameters of an engine.
func Fixed(engine string, params driver.Params) learn.Learner {
	f := factor.Of("fixed", 1, factor.Level{Name: "fixed", Params: params})
	f.Part, f.Engine = Name, engine
	return &learner{factors: []factor.Factor{f}}
}

func (*learner) Kind() string { return Name }

func (l *learner) Factors(learn.Stage) []factor.Factor { return l.factors }

func (l *learner) Portfolio(engine string) []factor.Choice { return l.portfolios[engine] }

func (*learner) Observe(learn.Observation) error { return nil }

func (l *learner) Part(_ string, choice factor.Choice) policy.Part {
	params := choice.Params(l.factors...)
	if len(params) == 0 {
		return nil
	}
	return Part(params)
}
