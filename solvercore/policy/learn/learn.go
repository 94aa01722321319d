// Package learn is the contract between a training and the learners of a policy's parts.
//
// A learner observes solves, and offers its part in a few variants: the levels of its factors. Training races those,
// and keeps the part only if it pays. A learner is used from one goroutine, and its state follows from its observations
// alone, so a training resumes by showing them to a new one.
package learn

import (
	"context"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// Learner learns one kind of part.
type Learner interface {
	// Kind is that of its part.
	Kind() string
	// Factors returns the same factors and levels at each call, with [factor.Factor.Part] set to the kind.
	// Only which levels are withheld may change.
	Factors(stage Stage) []factor.Factor
	Observe(Observation) error
	// Part returns the part that a choice calls for under an engine, or nil.
	Part(engine string, choice factor.Choice) policy.Part
}

// Learnable is a [policy.Kind] that the default training learns.
type Learnable interface {
	NewLearner(Env) (Learner, error)
}

// Env is what a learner knows of its training.
type Env struct {
	Solver driver.Solver
	// Instances is their number. They are in the order of the history, and Latest is the last one's model.
	Instances int
	Latest    *milp.Model
	// Positions has each instance's place in the history, by its ID.
	Positions map[string]int
	// Inherited lists the parts of the policy in service, if there is one. A learner may go on from its own kind.
	Inherited []policy.Part
	Seed      int64
	Threads   int
	// Device is where a network is to be fitted.
	Device device.Request
	// MaxPartBytes is the room for one part in the policy's file.
	MaxPartBytes int
	// Scratch is a folder on a disk, or empty for the system's temporary one.
	Scratch string
}

// Observation is what one task has shown, or a solution that came with the history.
type Observation struct {
	Instance int
	// ID identifies the instance's contents.
	ID string
	// Tag is that of the learner's own [Job], if it was one.
	Tag  string
	Runs []Run
	// Values, if set, are a better solution of the instance than any before, and Model is then its model.
	Values []float64
	Model  *milp.Model
}

// Run is one solve of an observation.
type Run struct {
	trial.Run
	Engine string
	// NoLP says that the solve was configured to solve no LPs.
	NoLP bool
	// Finding is what the learner's own kind of part recorded in [policy.Use.Findings], if anything.
	Finding []byte
}

// Stage is a step of a training. The values are the ones users see.
type Stage string

// The stages of every training. Learners' own come after Collecting.
const (
	Searching  Stage = "Searching"
	Collecting Stage = "Collecting"
	Tuning     Stage = "Tuning"
	Evaluating Stage = "Evaluating"
	Done       Stage = "Done"
)

// Expert is a [Learner] that knows some configurations to try first.
type Expert interface {
	Portfolio(engine string) []factor.Choice
}

// Collector is a [Learner] that needs more instances solved than the races have.
type Collector interface {
	// Collect returns how an instance should be solved, given the best choice so far, or nil if it need not be.
	Collect(instance int, incumbent factor.Choice) factor.Choice
}

// Fitted is a [Learner] whose part cannot forget an instance that it has learned from.
type Fitted interface {
	// FittedTo reports whether it has learned from an instance, which would flatter it in a trial.
	FittedTo(instance int) bool
}

// Reporter is a [Learner] with something to tell the user.
type Reporter interface {
	// Report fills in its figures. It is called often, and once more at the end.
	Report(*Figures)
}

// Figures are what learners add to a training's progress and report.
type Figures struct {
	// Remarks are sentences for the summary, such as why there is no part.
	Remarks []string `json:"-"`
	// NeverBranches says that every finished solve ended at the root.
	NeverBranches bool `json:"neverBranches,omitempty"`

	Candidates string `json:"candidates,omitempty"`
	Features   string `json:"features,omitempty"`
	Solves     Counts `json:"solves"`
	Samples    Counts `json:"samples"`

	// Device is where the network was fitted.
	Device string  `json:"device,omitempty"`
	Epochs []Epoch `json:"epochs,omitempty"`
	// BestEpoch, counted from 1, had the lowest validation loss and gave the network.
	BestEpoch int `json:"bestEpoch,omitempty"`
	// Test is that network's accuracy on the test samples.
	Test *gcnn.Accuracy `json:"test,omitempty"`
}

// Counts has a number for each of the sets that a network's data is split into.
type Counts struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// Total adds them up.
func (c Counts) Total() int { return c.Train + c.Validation + c.Test }

// Epoch is a point of the learning curves.
type Epoch struct {
	Seconds      float64       `json:"seconds"` // into the training, at its end
	LearningRate float64       `json:"learningRate"`
	TrainLoss    float64       `json:"trainLoss"`
	Validation   gcnn.Accuracy `json:"validation"`
}

// Stager is a [Learner] with stages of its own.
type Stager interface {
	// Restore reads back what the learner has saved in earlier attempts.
	Restore(ctx context.Context, saved Saved) error
	Stages() []OwnStage
}

// OwnStage is a learner's stage. It has one of Next and Work.
type OwnStage struct {
	Name Stage
	// Next returns a solve to be done, or nil for none at present. The stage ends once none is under way either.
	Next func(View) *Job
	// Work computes in the training's own process, and returns when [View.Left] has run out.
	Work func(context.Context, View) error
}

// Saved keeps a learner's values between attempts.
type Saved interface {
	// Read leaves the value as it is if nothing has that name.
	Read(ctx context.Context, name string, value any) error
	Write(ctx context.Context, name string, value any) error
}

// View is a training as a learner's stage sees it.
type View struct {
	// Length is the stage's time over all attempts, Left says how much of it remains, and Spent how much the training has had.
	Length      time.Duration
	Left, Spent func() time.Duration
	// Slots is how many solves run at once.
	Slots int
	// Best returns the best choice so far under an engine, and how many times slower it is than the best of all.
	Best func(engine string) (choice factor.Choice, slowdown float64)
	// NoLP reports whether that choice solves no LPs.
	NoLP func(engine string) bool
	// Tick reports progress. Work calls it often.
	Tick func()
}

// Job is a solve that a learner asks for.
type Job struct {
	Instance int
	Seed     int64
	// Tag comes back in the observation, to this learner alone.
	Tag    string
	Choice factor.Choice
	// Probe is applied after the choice's parts. It records its finding under the learner's kind.
	Probe policy.Part
	// Window is the time within which the solve must end.
	Window time.Duration
}
