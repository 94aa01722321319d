package policy

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/start"
)

const pastName = "solutions" // their checkpoint

// pastSolutions are the best solutions of training instances. Those of another shape than the first are not kept.
type pastSolutions struct {
	Shape start.Shape
	Known []knownSolution
	// Prices are those of the latest solves that were split.
	Prices []knownPrices
}

type knownSolution struct {
	Instance int
	Cost     float64 // the objective, negated if it is maximised
	start.Solution
}

func (p *pastSolutions) find(instance int) int {
	return slices.IndexFunc(p.Known, func(k knownSolution) bool { return k.Instance == instance })
}

// solveAndRemember solves a training instance. It is never given its own solution.
func (t *training) solveAndRemember(ctx context.Context, instance Instance, choice settings.Choice, options driver.Options) (milp.Result, error) {
	use := t.policyFor(choice, instance.index).Apply(instance.Model, &options)
	result, err := t.solve(ctx, instance, options)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Finishes = t.state.Finishes || result.Status.Finished()
	if use.prices == nil {
		t.state.Branches = t.state.Branches || result.Status.Finished() || result.Nodes >= treeNodes && choice.UsesLP()
	} else {
		t.past.addPrices(knownPrices{instance.index, result.Gap(), use.prices})
	}
	if err != nil || result.Values == nil {
		return result, err
	}
	shape := start.ShapeOf(instance.Model)
	if t.past.Known == nil {
		t.past.Shape = shape
	}
	found := knownSolution{instance.index, instance.Model.Sense() * result.Objective, start.Keep(instance.Model, result.Values)}
	switch i := t.past.find(instance.index); {
	case shape != t.past.Shape:
	case i < 0 && len(t.past.Known) <= start.MostSolutions:
		t.past.Known = append(t.past.Known, found)
	case i >= 0 && found.Cost < t.past.Known[i].Cost:
		t.past.Known[i] = found
	}
	return result, nil
}

func (t *training) savePast(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.journal.write(ctx, pastName, &t.past)
}

func (t *training) related() bool { return t.startWithout(-1, start.Recipe{}).Related() }

// startWithout puts the latest solutions first, since those are the best where not all fit in a policy.
func (t *training) startWithout(instance int, recipe start.Recipe) *start.Start {
	t.mu.Lock()
	defer t.mu.Unlock()
	var past []start.Solution
	for _, known := range slices.Backward(t.past.Known) {
		if known.Instance != instance {
			past = append(past, known.Solution)
		}
	}
	s := start.New(t.past.Shape, past, recipe)
	if recipe.Split {
		s.Prices = t.past.pricesWithout(instance)
	}
	return s
}

// collect solves more training instances, if the solutions so far have enough in common to suggest a start.
// Where solves do not finish, each polishes an earlier one's solution, so that their work adds up.
func (t *training) collect(ctx context.Context) error {
	const fewestSolves = 10
	if tooSoonToTell := !t.state.Branches && len(t.past.Known) < 2; !t.related() && !tooSoonToTell && !t.splits() {
		return nil
	}
	choice := t.favourite()
	if !t.state.Finishes && !t.splits() {
		choice = choice.With(settings.Start, settings.Polish)
	}
	longest := min(t.stageLength()*time.Duration(t.options.Threads)/fewestSolves, t.stageLength())
	unsolved := slices.DeleteFunc(slices.Clone(t.pools[forTraining]), func(index int) bool { return t.past.find(index) >= 0 })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.options.Threads)
	for _, index := range unsolved[:min(len(unsolved), max(start.MostSolutions-len(t.past.Known), 0))] {
		group.Go(func() error {
			limit := min(longest, t.stageLeft())
			if limit < longest/2 || ctx.Err() != nil {
				return ctx.Err()
			}
			instance, err := t.load(index)
			if err != nil {
				return err
			}
			limited, cancel := context.WithTimeout(ctx, limit) // a time limit would keep most of it from the polish
			defer cancel()
			if _, err := t.solveAndRemember(limited, instance, choice, driver.Options{}); err != nil {
				return err
			}
			return t.savePast(ctx)
		})
	}
	return group.Wait()
}
