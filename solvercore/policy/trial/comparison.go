package trial

import (
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
)

// Pair is one model, solved with and without a policy.
type Pair struct {
	Name    string `json:"name"`
	Without Run    `json:"withoutPolicy"`
	With    Run    `json:"withPolicy"`
	// Parts took effect, and Notes say why others did not.
	Parts []string `json:"parts,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// SpeedUp is by [Times].
func (p Pair) SpeedUp() float64 { return math.Exp(Gain(p.Without, p.With)) }

// Agrees reports whether the two solves, if both finished, have the same answer to within a gap limit.
func (p Pair) Agrees(gap float64) bool {
	if !p.With.Finished() || !p.Without.Finished() {
		return true
	}
	a, b := float64(p.With.Objective), float64(p.Without.Objective)
	if math.IsInf(a, 0) || math.IsInf(b, 0) {
		return a == b
	}
	return math.Abs(a-b) <= (gap+milp.Tolerance)*max(math.Abs(a), math.Abs(b), 1)
}

// Comparison is a policy timed beside none.
type Comparison struct {
	Models []Pair `json:"models"`
	// SpeedUp is nil for a single model.
	SpeedUp *policy.SpeedUp `json:"speedUp,omitempty"`
	Summary string          `json:"summary"`
}

// Compare sums up one pair or more.
func Compare(pairs []Pair) Comparison {
	gains, applied, finished := Gains{}, 0, 0
	for i, pair := range pairs {
		gains.Add(i, Gain(pair.Without, pair.With))
		if len(pair.Parts) > 0 {
			applied++
		}
		if pair.With.Finished() && pair.Without.Finished() {
			finished++
		}
	}
	c := Comparison{Models: pairs, SpeedUp: gains.SpeedUp()}
	switch {
	case applied == 0:
		c.Summary = "The policy applied to none of these models, so any difference is noise."
	case c.SpeedUp == nil:
		c.Summary = fmt.Sprintf("The speed-up is %.2fx. One model gives no interval, so give several.", pairs[0].SpeedUp())
	case c.SpeedUp.Low > 1:
		c.Summary = fmt.Sprintf("The policy pays: its speed-up is %v.", c.SpeedUp)
	case c.SpeedUp.High < 1:
		c.Summary = fmt.Sprintf("The policy slows these models down: its speed-up is %v. Retrain it, or solve without it.", c.SpeedUp)
	default:
		c.Summary = fmt.Sprintf("These models do not show whether the policy pays: its speed-up is %v.", c.SpeedUp)
	}
	if finished < len(pairs) {
		c.Summary += fmt.Sprintf(" On %d of %d models a solve did not finish, and counts as far as it got.", len(pairs)-finished, len(pairs))
	}
	return c
}
