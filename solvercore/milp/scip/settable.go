package scip

import "github.com/espalier-ops/espalier/solvercore/milp/driver"

var _ driver.Configurable = Engine{}

// Settable implements [driver.Configurable].
func (Engine) Settable() driver.Settable {
	return driver.Settable{
		Steering: `(branching|conflict|constraints|cutselection|display|estimation|heuristics|lp|nodeselection|presolving|propagating|` +
			`randomization|separating)/.*|misc/(usesymmetry|allow(strong|weak)dualreds|scaleobj)|limits/(nodes|totalnodes|stallnodes|restarts)`,
		Except:     `.*(file|tol|eps|huge).*|lp/check.*|constraints/(countsols|benders|benderslp)/.*`,
		Tolerances: map[string]float64{"numerics/feastol": 1e-6, "numerics/dualfeastol": 1e-7},
	}
}
