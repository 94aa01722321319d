// Package policy learns how to solve a family of MILPs faster, and applies what it learned to a solve.
//
// [Train] makes a [Policy] from instances of the family, [Policy.Encode] and [Decode] store it, and
// [Policy.Apply] puts it to work. A policy changes how long a solve takes, never its answer.
package policy

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"sync/atomic"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/start"
)

// Policy is everything learned about a family. With no parts it is SCIP's defaults.
// Solves on several goroutines may share one.
type Policy struct {
	Settings  driver.Params `json:"settings,omitempty"`
	Start     *start.Start  `json:"start,omitempty"`
	Network   *Network      `json:"network,omitempty"`
	TrainedOn Provenance    `json:"trainedOn"`
	// SpeedUp is the time of SCIP's default over the policy's, on instances that training had not seen.
	SpeedUp *SpeedUp `json:"speedUp,omitempty"`
}

// Network is a trained branching rule.
type Network struct {
	Candidates Candidates `json:"candidates"`
	Features   Features   `json:"features"`
	// Levels, if positive, confines the network to that many levels at the top of the tree. SCIP's rule decides below.
	Levels int `json:"levels,omitempty"`
	// Accuracy was measured on the test samples, if there were any.
	Accuracy *gcnn.Accuracy `json:"accuracy,omitempty"`

	weights *nn.Weights
}

// Candidates says which columns a network chooses among.
type Candidates string

// The sets of candidates.
const (
	Fractional Candidates = "fractional" // integer columns with fractional LP values
	Unfixed    Candidates = "unfixed"    // all integer columns that are not fixed, as in the papers
)

func (c Candidates) at(node branch.Node) []int32 {
	if c == Unfixed {
		return node.Unfixed()
	}
	return node.Candidates()
}

// Features says what a network sees of a node.
type Features string

// The sets of features.
const (
	Published Features = "published" // those of Gasse et al.
	Extended  Features = "extended"  // those, and estimates of each candidate's gains from the bounds and the search so far
)

func (f Features) known() bool { return f == Published || f == Extended }

// Provenance records what a policy was trained on.
type Provenance struct {
	Source    string `json:"source,omitempty"`
	Digest    string `json:"digest,omitempty"`
	Instances int    `json:"instances"`
	// Profile describes the models that were solved.
	Profile  Profile `json:"profile,omitempty"`
	Method   Method  `json:"method"`
	GapLimit float64 `json:"gapLimit,omitempty"`
	Seed     int64   `json:"seed"`
	Samples  int     `json:"samples"`
	Seconds  float64 `json:"seconds"`
}

// The parts that a policy can have.
const (
	SettingsPart  = "settings"
	StartPart     = "start"
	BranchingPart = "branching"
)

// Parts are in the order in which trials add them.
var Parts = []string{SettingsPart, StartPart, BranchingPart}

// Parts lists what the policy holds. It is empty for SCIP's defaults.
func (p *Policy) Parts() []string {
	var parts []string
	if len(p.Settings) > 0 {
		parts = append(parts, SettingsPart)
	}
	if p.Start != nil {
		parts = append(parts, StartPart)
	}
	if p.Network != nil {
		parts = append(parts, BranchingPart)
	}
	return parts
}

// Use is a policy at work in one solve.
type Use struct {
	// Note says why the policy, or a part of it, was not applied.
	Note      string
	decisions atomic.Int64
	prices    []float64 // the best that the start found
}

// Decisions returns how many branchings the network has chosen so far.
func (u *Use) Decisions() int64 { return u.decisions.Load() }

// Apply sets up the options of one solve to follow the policy. Parameters that they already set are kept.
// For a model unlike those it was trained on, it changes nothing.
func (p *Policy) Apply(model *milp.Model, options *driver.Options) *Use {
	use := &Use{}
	if len(p.Parts()) == 0 {
		use.Note = "the policy is SCIP's defaults, as its training found nothing faster"
		return use
	}
	if mismatch := p.TrainedOn.Profile.mismatch(model); mismatch != "" {
		use.Note = "the policy stepped aside, as the model is unlike its family: " + mismatch
		return use
	}
	params := driver.Params{}
	maps.Copy(params, p.Settings)
	if p.Start != nil {
		if run, err := p.Start.For(model); err == nil {
			options.RootHeuristic = func(prelude driver.Root) { use.prices = run(prelude) }
		} else {
			// They were chosen with a solution in hand, and may never find one alone.
			maps.DeleteFunc(params, func(name, _ string) bool { return strings.HasPrefix(name, "heuristics/") })
			use.Note = fmt.Sprintf("the policy's start went unused, as %v, so SCIP's default heuristics ran", err)
		}
	}
	maps.Copy(params, options.Params)
	options.Engine, options.Params, options.ShareTree = scip.Name, params, dividesWell(params, options.Limits.Gap)
	if p.Network != nil {
		options.BranchLevels = p.Network.Levels
		options.NewBrancher = func() branch.Rule {
			return &brancher{
				observer: observer{features: p.Network.Features}, candidates: p.Network.Candidates, scorer: gcnn.NewScorer(p.Network.weights), use: use,
			}
		}
	}
	return use
}

// dividesWell reports whether threads do better to divide a solve's tree than to race. With no LP, each would have to learn
// the others' clauses again. And a solve to a wide gap mostly waits for a good solution, which different tries find sooner.
func dividesWell(params driver.Params, gapLimit float64) bool {
	const wideGap = 0.001
	return params["lp/solvefreq"] != "-1" && gapLimit < wideGap
}

type brancher struct {
	observer
	candidates Candidates
	scorer     *gcnn.Scorer
	use        *Use
}

func (b *brancher) Branch(node branch.Node) branch.Decision {
	candidates := b.candidates.at(node)
	if len(candidates) == 1 {
		return branch.On(candidates[0])
	}
	scores := b.scorer.Scores(b.observe(node, candidates))
	choice := gcnn.Choice(scores)
	if math.IsNaN(float64(scores[choice])) { // the model's numbers overflowed single precision
		return branch.UseDefault
	}
	b.use.decisions.Add(1)
	return branch.On(candidates[choice])
}
