package highs

import "github.com/espalier-ops/espalier/solvercore/milp/driver"

var _ driver.Configurable = Engine{}

// Settable implements [driver.Configurable].
func (Engine) Settable() driver.Settable {
	return driver.Settable{
		Steering: `presolve(_.*)?|random_seed|log_dev_level|(mip|simplex)_.*|solver`,
		Except:   `.*(file|tolerance|gap|save|concurrency).*|simplex_iteration_limit|simplex_strategy`,
		Tolerances: map[string]float64{
			"mip_feasibility_tolerance": 1e-6, "primal_feasibility_tolerance": 1e-7, "dual_feasibility_tolerance": 1e-7,
		},
	}
}
