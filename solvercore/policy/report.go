package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// Stage is a step of a training. The values are the ones users see.
type Stage string

// The stages, in order.
const (
	Searching  Stage = "Searching"
	Collecting Stage = "Collecting"
	Sampling   Stage = "Sampling"
	Training   Stage = "Training"
	Tuning     Stage = "Tuning"
	Evaluating Stage = "Evaluating"
	Done       Stage = "Done"
)

// Progress is the state of a training.
type Progress struct {
	Stage           Stage
	Elapsed, Budget time.Duration // Elapsed includes earlier attempts
	Samples         int
	Epoch           int     // epochs finished
	Loss            float64 // on the validation samples, after the last epoch
	Accuracy        float64 // at 1: on the validation samples, and on the test samples once those are measured
	Trials          int
}

// Report is the record of a training.
type Report struct {
	Method Method `json:"method"`
	// Summary says in a few sentences what was kept and why.
	Summary string `json:"summary"`
	// Parts and SpeedUp are those of the policy.
	Parts   []string `json:"parts,omitempty"`
	SpeedUp *SpeedUp `json:"speedUp,omitempty"`
	// Gains holds each part's own measured speed-up, whether or not it was kept.
	Gains map[string]SpeedUp `json:"gains,omitempty"`
	// OverInService is the new policy's speed-up over [Options.InService], and InServiceStays says that it lost.
	OverInService  *SpeedUp `json:"overInService,omitempty"`
	InServiceStays bool     `json:"inServiceStays,omitempty"`
	// NeverBranches says that every sampled instance was solved at the root.
	NeverBranches bool `json:"neverBranches,omitempty"`

	// Settings are those under which samples were gathered, and in the end the policy's.
	Settings   driver.Params `json:"settings,omitempty"`
	Candidates Candidates    `json:"candidates"`
	Features   Features      `json:"features"`
	Instances  Counts        `json:"instances"`
	Solves     Counts        `json:"solves"`
	Samples    Counts        `json:"samples"`

	// SubMIPs says that the samples come from parts of the instances, because whole ones outlast the budget.
	SubMIPs bool `json:"subMIPs,omitempty"`

	Epochs []Epoch `json:"epochs,omitempty"`
	// BestEpoch, counted from 1, had the lowest validation loss and gave the network.
	BestEpoch int `json:"bestEpoch,omitempty"`
	// Test is that network's accuracy on the test samples.
	Test *gcnn.Accuracy `json:"test,omitempty"`

	Trials  []Trial `json:"trials,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Counts has a number for each part of the split.
type Counts struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// Total adds them up.
func (c Counts) Total() int { return c.Train + c.Validation + c.Test }

func (c *Counts) of(r role) *int { return [roles]*int{&c.Train, &c.Validation, &c.Test}[r] }

// Epoch is a point of the learning curves.
type Epoch struct {
	Seconds      float64       `json:"seconds"` // into the training, at its end
	LearningRate float64       `json:"learningRate"`
	TrainLoss    float64       `json:"trainLoss"`
	Validation   gcnn.Accuracy `json:"validation"`
}

// Trial is one unseen instance and seed, solved in each way that is being compared.
type Trial struct {
	Number   int          `json:"number"`
	Instance string       `json:"instance"`
	Runs     map[Arm]*Run `json:"runs"`
}

// Arm is a way of solving in a trial: one of the constants, or the parts of a policy joined by " + ".
type Arm string

// The arms that are not candidates.
const (
	DefaultArm   Arm = "default"
	InServiceArm Arm = "in service"
)

func (p *Policy) arm() Arm { return cmp.Or(Arm(strings.Join(p.Parts(), " + ")), DefaultArm) }

// Arms lists those of the first trial, which has them all.
func (r *Report) Arms() []Arm {
	if len(r.Trials) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(r.Trials[0].Runs))
}

// Run is one timed solve.
type Run struct {
	Result milp.Status `json:"result"`
	// Seconds is processor time.
	Seconds   float64  `json:"seconds"`
	Nodes     int64    `json:"nodes"`
	Objective *float64 `json:"objective,omitempty"`
	Gap       *float64 `json:"gap,omitempty"`
	Decisions int64    `json:"decisions,omitempty"` // made by the network
	// Approach shows how a solve that ran out of time closed the distance from its objective to its bound.
	Approach []Mark `json:"approach,omitempty"`
}

// Mark is a distance, and the processor time at which it was reached.
type Mark struct {
	Seconds  float64 `json:"seconds"`
	Distance float64 `json:"distance"`
}

// SpeedUp is a geometric mean of time ratios, with its 95% confidence interval over instances.
type SpeedUp struct {
	Ratio     float64 `json:"ratio"`
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	Instances int     `json:"instances"`
}
