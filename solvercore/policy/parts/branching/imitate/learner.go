// Package imitate learns a branching network by imitating strong branching (Gasse et al., 2019).
package imitate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/sample"
)

// The learner's stages.
const (
	Sampling learn.Stage = "Sampling"
	Training learn.Stage = "Training"
)

// Engine is the one that takes a branching rule.
const Engine = "scip"

// The levels of the learner's factor.
const (
	Everywhere = "everywhere"
	NearRoot   = "near the root"
)

const (
	// nearRootLevels is the depth of [NearRoot].
	nearRootLevels = 10
	// minTreeNodes is the median size of tree from which better branching can pay for a network's decisions.
	minTreeNodes = 100
	// minNodeRate, in nodes a second, is what sampling needs to gather enough within a training.
	minNodeRate = 30
	// maxSlowdown is how far the engine may trail another, and still win with a network.
	maxSlowdown = 2
)

// Config says how a network is learned.
type Config struct {
	Candidates branching.Candidates
	Features   branching.Features
	Effort     Effort
	Loss       gcnn.Loss
	// Levels, if positive, confines the network to that many levels at the top of the tree.
	Levels int
	// Always samples and trains whatever the races have shown.
	Always bool
	// Goals are the samples at which sampling ends. They default to the paper's.
	Goals learn.Counts
}

// Role is the use of an instance's samples. No instance has two.
type Role int

// The roles.
const (
	ForTraining Role = iota
	ForValidation
	ForTest
	roles
)

func countOf(counts *learn.Counts, r Role) *int {
	return [roles]*int{&counts.Train, &counts.Validation, &counts.Test}[r]
}

// The streams of random numbers that the seed gives.
const (
	splitStream = iota << 32
	solveStream
	epochStream
	trialStream
)

// Learner is the [learn.Learner] of the branching part. It must be closed.
type Learner struct {
	Config
	env learn.Env
	// trees are the sizes of the engine's trees in the races, and finishedTrees of those that were finished.
	trees, finishedTrees []int64
	// nodeRates are the finished solves' nodes a second.
	nodeRates []float64
	sampler   sampler
	saved     learn.Saved
	state     State
}

var (
	_ learn.Stager   = (*Learner)(nil)
	_ learn.Fitted   = (*Learner)(nil)
	_ learn.Reporter = (*Learner)(nil)
)

// New returns a learner.
func New(env learn.Env, config Config) (*Learner, error) {
	config.Goals = cmp.Or(config.Goals, learn.Counts{Train: 100_000, Validation: 20_000, Test: 20_000})
	l := &Learner{Config: config, env: env}
	l.sampler.pools = split(env.Instances, l.random(splitStream, 0))
	for r := range roles {
		set, err := sample.NewSet(env.Scratch)
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.sampler.sets[r] = set
	}
	return l, nil
}

// split gives a sixth of the instances to validation, and a sixth but at least three to testing.
func split(instances int, random *rand.Rand) [roles][]int {
	const minTests, maxInstances = 3, 1 << 20
	order := random.Perm(min(instances, maxInstances))
	validation := len(order) / 6
	held := validation + max(validation, minTests)
	return [roles][]int{ForValidation: order[:validation], ForTest: order[validation:held], ForTraining: order[held:]}
}

func (l *Learner) random(stream, number int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(l.env.Seed), uint64(stream+number)))
}

// Close frees the samples.
func (l *Learner) Close() (err error) {
	for _, set := range l.sampler.sets {
		if set != nil {
			err = errors.Join(err, set.Close())
		}
	}
	return err
}

// Kind implements [learn.Learner].
func (*Learner) Kind() string { return branching.Name }

// Factor says where the network branches. It shares its name with the engine's own factor, so what masks one masks both.
func Factor(offered bool) factor.Factor {
	f := factor.Of("branching", 0.5,
		factor.Level{Name: Everywhere, Prior: -0.2},
		// Below the network, the engine's own rule would begin its strong branching just where that is worth least.
		driver.Level(NearRoot, -0.1, "branching/pscost/priority=99999"))
	f.Part, f.Engine = branching.Name, Engine
	for level := 1; level < len(f.Levels); level++ {
		f.Levels[level].Masks = []string{f.Name}
		f.Levels[level].Learned = true
		f.Levels[level].Withheld = !offered
	}
	return f
}

// Factors implements [learn.Learner].
func (l *Learner) Factors(learn.Stage) []factor.Factor {
	return []factor.Factor{Factor(l.state.Best != nil)}
}

// Observe implements [learn.Learner].
func (l *Learner) Observe(o learn.Observation) error {
	if o.Tag != "" {
		return l.sampler.add(o)
	}
	for _, run := range o.Runs {
		if run.Engine != Engine || run.NoLP {
			continue
		}
		l.trees = append(l.trees, run.Nodes)
		if run.Finished() {
			l.finishedTrees = append(l.finishedTrees, run.Nodes)
			l.nodeRates = append(l.nodeRates, float64(run.Nodes)/run.Seconds)
		}
	}
	return nil
}

// Part implements [learn.Learner].
func (l *Learner) Part(_ string, choice factor.Choice) policy.Part {
	level := choice.Level(Factor(true))
	if l.state.Best == nil || choice.Index(Factor(true)) == 0 {
		return nil
	}
	part := &branching.Part{
		Candidates: l.Candidates, Features: l.Features, Levels: l.Levels, Params: level.Params,
		Accuracy: l.state.Test, Weights: l.state.Best.weights(),
	}
	if level.Name == NearRoot {
		part.Levels = cmp.Or(part.Levels, nearRootLevels)
	}
	return part
}

// FittedTo implements [learn.Fitted].
func (l *Learner) FittedTo(instance int) bool { return l.sampler.trainedOn[instance] }

// Restore implements [learn.Stager].
func (l *Learner) Restore(ctx context.Context, saved learn.Saved) error {
	l.saved = saved
	return saved.Read(ctx, StateName, &l.state)
}

// Stages implements [learn.Stager].
func (l *Learner) Stages() []learn.OwnStage {
	return []learn.OwnStage{{Name: Sampling, Next: l.nextSample}, {Name: Training, Work: l.fit}}
}

const neverBranches = "The family never branches: all %d finished solves ended at the root, so there is no branching to learn."

// whyNotSample says why the races leave no hope for a network, if they do not.
func (l *Learner) whyNotSample(view learn.View) string {
	_, slowdown := view.Best(Engine)
	switch {
	case l.env.Solver.Engine(Engine) == nil:
		return "There is no network, because that needs SCIP."
	case l.Always || l.sampler.solves.Total() > 0:
		return ""
	case l.racesNeverBranched():
		return fmt.Sprintf(neverBranches, len(l.finishedTrees))
	case view.NoLP(Engine):
		return "There is no network, because the family solves fastest with no LP for one to read."
	case slowdown > maxSlowdown:
		return "There is no network, because that needs SCIP, and another engine is much faster."
	case len(l.finishedTrees) == 0:
		return "There is no network, because SCIP finished no solve in the time that training could give it."
	case median(l.finishedTrees) < minTreeNodes:
		return "There is no network, because the trees are too small for branching to matter."
	case median(l.nodeRates) < minNodeRate:
		return "There is no network, because nodes take too long to sample enough of them."
	}
	return ""
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (l *Learner) racesNeverBranched() bool {
	return len(l.finishedTrees) > 0 && slices.Max(l.trees) <= 1
}

// Report implements [learn.Reporter].
func (l *Learner) Report(figures *learn.Figures) {
	figures.Candidates, figures.Features = string(l.Candidates), string(l.Features)
	figures.Solves, figures.Samples = l.sampler.solves, l.sampler.counts()
	figures.Epochs, figures.BestEpoch = l.state.Epochs, l.state.BestEpoch
	figures.Test, figures.Device = l.state.Test, l.state.Device
	figures.NeverBranches = l.state.NeverBranches
	if l.state.Obstacle != "" {
		figures.Remarks = append(figures.Remarks, l.state.Obstacle)
	}
}
