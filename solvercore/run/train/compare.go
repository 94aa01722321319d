package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// OpenPolicy reads the policy at a path or an address.
func OpenPolicy(ctx context.Context, in *inputs.Inputs, uri string) (*policy.Policy, error) {
	file, err := in.FetchOne(ctx, "the policy", &v1alpha1.Source{URI: uri})
	if err != nil {
		return nil, err
	}
	p, _, err := readPolicy(file)
	return p, err
}

// Comparer times a policy beside none, as a training's trials do.
type Comparer struct {
	Policy *policy.Policy
	Gap    float64
	// Limit is the processor time of each solve.
	Limit time.Duration
	// Threads is how many models are timed at once, or 0 for one on each core.
	Threads int32
	// Note takes remarks on the files, and Timed each model as it ends. They are called one at a time.
	Note  func(format string, args ...any)
	Timed func(trial.Pair)
}

// Compare times the models in some files or folders.
func (c Comparer) Compare(ctx context.Context, in *inputs.Inputs, uris []string) (trial.Comparison, error) {
	var sources []*v1alpha1.Source
	for _, uri := range uris {
		sources = append(sources, &v1alpha1.Source{URI: uri})
	}
	instances, err := storedInstances(ctx, in, "the models", sources, c.Note)
	if err != nil {
		return trial.Comparison{}, err
	}
	if instances.Count == 0 {
		return trial.Comparison{}, input.Errorf("there is no model in %s", instances.Source)
	}
	runner := &task.Runner{Solver: engines.Auto, Load: instances.Load, MemoryBytes: memory.Default()}
	pairs := make([]trial.Pair, instances.Count)
	var telling sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kind.Threads(c.Threads))
	for i := range pairs {
		group.Go(func() (err error) {
			if pairs[i], err = c.time(ctx, runner, i, instances.ID(i)); err != nil {
				return err
			}
			telling.Lock()
			defer telling.Unlock()
			c.Timed(pairs[i])
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return trial.Comparison{}, err
	}
	return trial.Compare(pairs), nil
}

func (c Comparer) time(ctx context.Context, runner *task.Runner, instance int, id string) (trial.Pair, error) {
	if err := ctx.Err(); err != nil {
		return trial.Pair{}, err
	}
	// The sides take turns at going first, which meets colder caches.
	policies := []*policy.Policy{{}, c.Policy.Without(map[string]bool{id: true})}
	swapped := instance%2 == 1
	if swapped {
		slices.Reverse(policies)
	}
	const noWindow = math.MaxInt64 / 2
	record, err := runner.Run(ctx, task.Task{Instance: instance, Policies: policies, Gap: c.Gap, Limit: c.Limit, Window: noWindow, KnownCost: math.Inf(-1)})
	if err != nil {
		return trial.Pair{}, err
	}
	if swapped {
		slices.Reverse(record.Runs)
	}
	without, with := record.Runs[0], record.Runs[1]
	pair := trial.Pair{Name: record.Name, Without: without.Run, With: with.Run, Parts: with.Applied, Notes: with.Notes}
	if !pair.Agrees(c.Gap) {
		return pair, fmt.Errorf("%s has the objective %v with the policy and %v without; please report this", pair.Name, with.Objective, without.Objective)
	}
	return pair, nil
}
