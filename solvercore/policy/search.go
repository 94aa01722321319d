package policy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/split"
	"github.com/espalier-ops/espalier/solvercore/policy/start"
)

const (
	heatsName = "heats" // the checkpoint of both searches
	// By these counts of heats, more would add little.
	mostSearchHeats, mostTuningHeats = 80, 300
	// treeNodes is the size from which a tree has samples to give.
	treeNodes = 20
	// nearRootLevels is the depth of [settings.NearRoot].
	nearRootLevels = 10
)

// recipes are the levels of the start.
var recipes = map[string]start.Recipe{
	settings.Recall: {}, settings.FixUnanimous: {Agreement: 1}, settings.FixUsual: {Agreement: 0.8}, settings.Polish: {Polish: true},
	settings.Split: {Split: true},
}

// search finds the settings under which solutions and samples are gathered.
func (t *training) search(ctx context.Context) error {
	offered, err := t.splitIfPossible()
	if err != nil {
		return err
	}
	heats, err := t.race(ctx, mostSearchHeats, offered)
	if err != nil {
		return err
	}
	choice := settings.Best(heats, offered...)
	return t.save(ctx, func() {
		t.state.Choices, t.state.Report.Settings = []settings.Choice{choice}, choice.Params()
		if !choice.UsesLP() {
			t.state.NoNetwork = "There is no network, because the family solves fastest with no LP for one to read."
		}
	})
}

// favourite is the search's choice, until tuning ends.
func (t *training) favourite() settings.Choice { return t.state.Choices[0] }

func (t *training) splits() bool { return t.favourite()[settings.Start] == settings.Split }

// splitIfPossible offers the one start that needs nothing learned beforehand, if the family has blocks.
func (t *training) splitIfPossible() (offered []string, err error) {
	instance, err := t.load(t.pools[forTraining][0])
	if err != nil || split.Find(instance.Model) == nil {
		return nil, err
	}
	return []string{settings.Split}, nil
}

// tune goes on with the search, now with the learned parts on offer, since they change which settings are best.
func (t *training) tune(ctx context.Context) error {
	starts, err := t.splitIfPossible()
	if err != nil {
		return err
	}
	if t.related() && (t.state.Branches || !t.splits()) {
		starts = append(starts, settings.Recall, settings.FixUnanimous, settings.FixUsual, settings.Polish)
	}
	all := slices.Clone(starts)
	if t.state.NoNetwork == "" {
		all = append(all, settings.Everywhere, settings.NearRoot)
	}
	heats, err := t.race(ctx, mostTuningHeats, all)
	if err != nil {
		return err
	}
	return t.save(ctx, func() {
		whole := settings.Best(heats, all...)
		t.state.Endless = settings.Endless(heats)
		t.state.Choices = []settings.Choice{settings.Best(heats), settings.Best(heats, starts...), whole}
		if t.state.NoNetwork == "" && whole[settings.Network] == "" {
			t.state.NoNetwork = "The network was dropped, because it did not speed up the training instances."
		}
	})
}

func (t *training) race(ctx context.Context, mostHeats int, offered []string) ([][]settings.Run, error) {
	pool := t.pools[forTraining]
	options := settings.Options{
		Instances: len(pool), Threads: t.options.Threads, Seed: t.options.Seed, Length: t.stageLength(), Left: t.stageLeft,
		MaxHeats: mostHeats, Offered: offered,
		Open: func(i int) (settings.Solver, error) {
			// From the far end, since sampling begins at the near one.
			instance, err := t.load(pool[len(pool)-1-i])
			return func(ctx context.Context, choice settings.Choice, options driver.Options) (milp.Result, error) {
				return t.solveAndRemember(ctx, instance, choice, options)
			}, err
		},
		Save: func(heats [][]settings.Run) error {
			return errors.Join(t.journal.write(ctx, heatsName, heats), t.savePast(ctx))
		},
	}
	if err := t.journal.read(ctx, heatsName, &options.Heats); err != nil {
		return nil, err
	}
	return settings.Search(ctx, options)
}

// policyFor turns a choice into a policy. Its start leaves out the solution of one instance, or of none for -1.
func (t *training) policyFor(choice settings.Choice, without int) *Policy {
	p := &Policy{Settings: choice.Params()}
	if recipe, chosen := recipes[choice[settings.Start]]; chosen {
		p.Start = t.startWithout(without, recipe)
	}
	if level := choice[settings.Network]; level != "" {
		p.Network = t.network()
		if level == settings.NearRoot {
			p.Network.Levels = cmp.Or(p.Network.Levels, nearRootLevels)
		}
	}
	return p
}

func (t *training) network() *Network {
	report := &t.state.Report
	return &Network{
		Candidates: report.Candidates, Features: report.Features, Levels: t.options.NetworkLevels,
		Accuracy: report.Test, weights: t.state.Fit.Best.weights(),
	}
}
