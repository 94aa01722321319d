package train

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// DefaultBudget is the budget when [Options] give none.
const DefaultBudget = 20 * time.Minute

// MinInstances leaves a network four instances to train on, one to validate on, and three to be tested on.
const MinInstances = 8

// Instances are the members of a family, loaded or generated on demand. They are in order of time, the latest last.
type Instances struct {
	Count int
	// Load returns an instance. It may be asked for one again.
	Load func(i int) (task.Instance, error)
	// ID, if set, identifies an instance's contents from one training to the next.
	ID func(i int) string
	// Solved lists, in order, the instances that came with a solution. Solution returns one, or nil if it is of no use.
	Solved   []int
	Solution func(i int, model *milp.Model) []float64
	// Source says where they come from, for the policy's record.
	Source string
	// Digest identifies their contents. Checkpoints are reused only if it is the same.
	Digest string
}

func (in Instances) id(i int) string {
	if in.ID == nil {
		return fmt.Sprint(i)
	}
	return in.ID(i)
}

// Method says what a training learns, and how it divides its time.
type Method struct {
	Name string
	// Variant tells apart the methods of one name, whose checkpoints do not serve each other.
	Variant string
	// Learners make the learners, in the order in which their parts are applied.
	Learners []func(learn.Env) (learn.Learner, error)
	// Presets are configurations that have done well on slow families.
	Presets []Preset
	// Shares gives each stage its share of the time that is left when it starts. A stage with none is skipped.
	Shares map[learn.Stage]float64
	// KeepAll keeps each learner's first variant, faster or not, provided that all have one.
	KeepAll bool
}

// Preset is a whole configuration.
type Preset struct {
	Engine string
	Choice factor.Choice
}

// Options steer a training.
type Options struct {
	Method Method
	// Solver has the engines to choose among, and Executor runs the solves.
	Solver   driver.Solver
	Executor task.Executor
	// Budget is the time for all attempts together, by the executor's clock.
	Budget time.Duration
	// Spent is how much of it this attempt took before the executor began.
	Spent time.Duration
	// GapLimit is the gap at which the solves that use the policy will stop.
	GapLimit float64
	// Threads are for work in the training's own process, such as fitting a network. The default is one.
	Threads int
	// Device is where a network is fitted.
	Device device.Request
	Seed   int64
	// Progress is called a few times a second, on the goroutine that called [Train].
	Progress func(Progress)
	// Checkpoints, if set, let a training with the same instances, method, budget, gap and seed resume.
	Checkpoints Checkpoints
	// InService is the policy that a retraining has to beat. It is timed in the same trials, and is what [Train]
	// returns unless the new policy proves at least as fast, or the method keeps all.
	InService *policy.Policy
	// MaxPolicyBytes, if positive, is the room that there is for the policy's file.
	MaxPolicyBytes int
	// Scratch is a folder for large temporary files, by default the system's. It should be on a disk.
	Scratch string
}

func (o *Options) complete(instances Instances) error {
	o.Budget = cmp.Or(o.Budget, DefaultBudget)
	o.Threads = max(o.Threads, 1)
	switch {
	case o.Budget < 0 || !(o.GapLimit >= 0) || math.IsInf(o.GapLimit, 0):
		return input.Errorf("the budget (%v) and the gap limit (%v) must be finite and not negative", o.Budget, o.GapLimit)
	case instances.Count < MinInstances:
		return input.Missingf("training needs at least %d instances, because it is tested on others than it learns from, and %s has %d; 30 or more work better",
			MinInstances, cmp.Or(instances.Source, "the source"), instances.Count)
	}
	return nil
}

// maxPartBytes leaves room for a second part that is as large, and for a network.
func (o *Options) maxPartBytes() int {
	const usual, networkBytes = 16 << 20, 300 << 10
	if o.MaxPolicyBytes <= 0 {
		return usual
	}
	return max(o.MaxPolicyBytes-networkBytes, o.MaxPolicyBytes/2) / 2
}
