package learn

import (
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// Report is the record of a training.
type Report struct {
	Method string `json:"method"`
	// Summary says in a few sentences what was kept and why.
	Summary string `json:"summary"`
	// Engine, Parts and SpeedUp are those of the policy. Parts begins with "engine" if that is not the usual one.
	Engine  string          `json:"engine,omitempty"`
	Parts   []string        `json:"parts,omitempty"`
	SpeedUp *policy.SpeedUp `json:"speedUp,omitempty"`
	// Baseline names the untrained solve that speed-ups are measured against.
	Baseline string `json:"baseline,omitempty"`
	// Contents says what each of the policy's parts holds.
	Contents map[string]string `json:"contents,omitempty"`
	// Gains holds each part's measured speed-up over the parts before it, whether or not it was kept.
	// Those of the parts that were kept multiply to SpeedUp.
	Gains map[string]policy.SpeedUp `json:"gains,omitempty"`
	// OverInService is the new policy's speed-up over the policy in service, and InServiceStays says that it lost.
	OverInService  *policy.SpeedUp `json:"overInService,omitempty"`
	InServiceStays bool            `json:"inServiceStays,omitempty"`

	Figures
	Races   int           `json:"races,omitempty"`
	Trials  []trial.Trial `json:"trials,omitempty"`
	Seconds float64       `json:"seconds"`
}

// Arms lists those of the first trial, which has them all.
func (r *Report) Arms() []trial.Arm {
	if len(r.Trials) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(r.Trials[0].Runs))
}

// TriedParts lists the parts of the first trial, in the order in which they were added.
func (r *Report) TriedParts() (parts []string) {
	for _, arm := range r.Arms() {
		if arm != trial.InServiceArm && len(arm.Parts()) > len(parts) {
			parts = arm.Parts()
		}
	}
	return parts
}
