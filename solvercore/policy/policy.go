// Package policy holds what was learned about a family of MILPs, stores it, and applies it to a solve.
//
// A policy is an engine and a list of parts. It changes how long a solve takes, never its answer.
// Package parts registers the kinds of part, and package train learns them.
package policy

import (
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Policy is everything learned about a family. The zero value changes nothing. Solves on several goroutines may share one.
type Policy struct {
	// Engine names the engine that leads a solve. Parts set that engine's parameters.
	Engine string `json:"engine,omitempty"`
	// EngineVersion is the version that the policy was trained with.
	EngineVersion string `json:"engineVersion,omitempty"`
	// Parts are applied in order.
	Parts     []Part     `json:"-"`
	TrainedOn Provenance `json:"trainedOn"`
	// SpeedUp is the time of an untrained solve over the policy's, on instances whose solutions it did not hold.
	SpeedUp *SpeedUp `json:"speedUp,omitempty"`
	// TypicalSeconds is the geometric mean of the processor time that those solves took, or 0 if most did not finish.
	TypicalSeconds float64 `json:"typicalSeconds,omitempty"`

	// Name and SHA256 are those of the file that the policy was read from, if any.
	Name   string `json:"-"`
	SHA256 string `json:"-"`
}

// Part is one thing that a policy has learned.
type Part interface {
	// Kind names the part in files and reports.
	Kind() string
	// String says in a line what the part holds.
	String() string
	// Apply sets up one solve. If the part is of no use to it, Apply changes nothing and returns the reason.
	Apply(*Use) error
	// Encode returns what the part's [Kind] decodes: a value to be stored as JSON, and any tensors.
	Encode() (data any, tensors nn.Tensors, err error)
}

// Forgetter is a [Part] that remembers single instances. A fair trial makes it forget those that it is timed on.
type Forgetter interface {
	// Without returns the part as it would be without the instances whose IDs are in the set.
	Without(instances map[string]bool) Part
}

// EngineKind stands for the choice of engine wherever parts are listed.
const EngineKind = "engine"

// Provenance records what a policy was trained on.
type Provenance struct {
	Source    string `json:"source,omitempty"`
	Digest    string `json:"digest,omitempty"`
	Instances int    `json:"instances"`
	// Profile describes the models that were solved.
	Profile  Profile `json:"profile,omitempty"`
	Method   string  `json:"method"`
	GapLimit float64 `json:"gapLimit,omitempty"`
	Seed     int64   `json:"seed"`
	Samples  int     `json:"samples"`
	Seconds  float64 `json:"seconds"`
	// Configuration is the one that won the training's races. A retraining begins with it.
	Configuration factor.Choice `json:"configuration,omitempty"`
}

// SpeedUp is a geometric mean of time ratios, with its 95% confidence interval over instances.
type SpeedUp struct {
	Ratio     float64 `json:"ratio"`
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	Instances int     `json:"instances"`
}

// String words the speed-up, which may be nil.
func (s *SpeedUp) String() string {
	if s == nil {
		return "not known, as too few trials fit in the budget"
	}
	return fmt.Sprintf("%.2fx (95%% interval %.2f to %.2f, %d instances)", s.Ratio, s.Low, s.High, s.Instances)
}

// Kinds lists the kinds of the policy's parts.
func (p *Policy) Kinds() []string {
	var kinds []string
	for _, part := range p.Parts {
		kinds = append(kinds, part.Kind())
	}
	return kinds
}

// Untrained reports whether the policy changes nothing.
func (p *Policy) Untrained() bool { return p.Engine == "" && len(p.Parts) == 0 }

// Suits reports whether a model is like those that the policy was trained on.
func (p *Policy) Suits(model *milp.Model) bool { return p.TrainedOn.Profile.mismatch(model) == "" }

// Promise returns the processor time that a solve typically took in the policy's trials, if that is known.
func (p *Policy) Promise() (seconds float64, ok bool) { return p.TypicalSeconds, p.TypicalSeconds > 0 }

// Without returns the policy as it would be if it had not seen the instances whose IDs are in the set.
func (p *Policy) Without(instances map[string]bool) *Policy {
	fair := *p
	fair.Parts = nil
	for _, part := range p.Parts {
		if forgetter, ok := part.(Forgetter); ok {
			part = forgetter.Without(instances)
		}
		fair.Parts = append(fair.Parts, part)
	}
	return &fair
}
