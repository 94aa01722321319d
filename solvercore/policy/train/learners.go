package train

import (
	"errors"
	"io"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/tune"
)

// enginePriorSD is how much engines differ on one family, as a standard deviation of log time.
const enginePriorSD = 0.7

// learners turns choices into policies.
type learners struct {
	list   []learn.Learner
	solver driver.Solver
	// engines has a level for each engine that is installed, and takes the family. The first is that of an untrained solve.
	engines factor.Factor
	// presets are the method's, for those engines.
	presets []factor.Choice
	// previous is the configuration of the policy in service, if that is known.
	previous factor.Choice
}

func newLearners(method Method, env learn.Env) (*learners, error) {
	l := &learners{solver: env.Solver, engines: factor.Factor{Name: policy.EngineKind, Part: policy.EngineKind, PriorSD: enginePriorSD}}
	var missing error
	for _, engine := range env.Solver.Engines {
		if _, err := engine.Version(); err != nil {
			missing = errors.Join(missing, err)
		} else if err := engine.Supports(driver.Request{Model: env.Latest}); err != nil {
			missing = errors.Join(missing, input.Errorf("%s cannot solve these models: %w", engine.Title(), err))
		} else {
			l.engines.Levels = append(l.engines.Levels, factor.Level{Name: engine.Name()})
		}
	}
	if len(l.engines.Levels) == 0 {
		return nil, missing
	}
	for _, preset := range method.Presets {
		if choice := preset.Choice.With(l.engines, preset.Engine); choice.Level(l.engines).Name == preset.Engine {
			l.presets = append(l.presets, choice)
		}
	}
	for _, create := range method.Learners {
		learner, err := create(env)
		if err != nil {
			return nil, errors.Join(err, l.close())
		}
		l.list = append(l.list, learner)
	}
	return l, nil
}

func (l *learners) close() (err error) {
	for _, closer := range implementing[io.Closer](l) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// implementing returns the learners that have an optional interface.
func implementing[T any](l *learners) (found []T) {
	for _, learner := range l.list {
		if t, ok := learner.(T); ok {
			found = append(found, t)
		}
	}
	return found
}

func (l *learners) title(engine string) string { return l.solver.Engine(engine).Title() }

func (l *learners) space(stage learn.Stage) tune.Space {
	space := tune.Space{l.engines}
	for _, learner := range l.list {
		space = append(space, learner.Factors(stage)...)
	}
	return space.Favouring(l.previous)
}

// portfolio lets the engines take turns, so that even a race that is cut short has tried each.
// A retraining leads with the last winner, which sets a tight cap on the others.
func (l *learners) portfolio() (portfolio []factor.Choice) {
	if previous := l.space(learn.Searching).Offered(l.previous); len(previous) > 0 {
		portfolio = append(portfolio, previous)
	}
	var byEngine [][]factor.Choice
	longest := 0
	for _, engine := range l.engines.Levels {
		var choices []factor.Choice
		for _, expert := range implementing[learn.Expert](l) {
			choices = append(choices, expert.Portfolio(engine.Name)...)
		}
		if choices == nil {
			choices = []factor.Choice{{}}
		}
		for k, choice := range choices {
			choices[k] = choice.With(l.engines, engine.Name)
		}
		byEngine = append(byEngine, choices)
		longest = max(longest, len(choices))
	}
	for turn := range longest {
		for _, choices := range byEngine {
			if turn < len(choices) {
				portfolio = append(portfolio, choices[turn])
			}
		}
	}
	return portfolio
}

// everything chooses the first variant that each factor offers, under the first engine.
func (l *learners) everything() factor.Choice {
	choice := factor.Choice{}
	for _, f := range l.space(learn.Done)[1:] {
		if at := slices.IndexFunc(f.Levels[1:], func(level factor.Level) bool { return !level.Withheld }); at >= 0 {
			choice = choice.With(f, f.Levels[1+at].Name)
		}
	}
	return choice
}

// policy makes what a choice calls for. If that is nothing at all, the policy names no engine.
func (l *learners) policy(choice factor.Choice) *policy.Policy {
	p := &policy.Policy{Engine: choice.Level(l.engines).Name}
	for _, learner := range l.list {
		if part := learner.Part(p.Engine, choice); part != nil {
			p.Parts = append(p.Parts, part)
		}
	}
	if len(p.Parts) == 0 && choice.Index(l.engines) == 0 {
		p.Engine = ""
	}
	return p
}

// contents lists a policy's parts, after the engine if that is not the usual one.
func (l *learners) contents(p *policy.Policy) []string {
	if p.Engine == "" || p.Engine == l.engines.Levels[0].Name {
		return p.Kinds()
	}
	return append([]string{policy.EngineKind}, p.Kinds()...)
}

func (l *learners) figures() (figures learn.Figures) {
	for _, reporter := range implementing[learn.Reporter](l) {
		reporter.Report(&figures)
	}
	return figures
}

// fittedTo reports whether one of some parts has learned from an instance in a way that it cannot forget.
func (l *learners) fittedTo(instance int, kinds []string) bool {
	return slices.ContainsFunc(l.list, func(learner learn.Learner) bool {
		fitted, ok := learner.(learn.Fitted)
		return ok && slices.Contains(kinds, learner.Kind()) && fitted.FittedTo(instance)
	})
}
