package engines_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

func TestEverySettingIsAllowedAndKeepsTheOptimum(t *testing.T) {
	instance, err := generate.New("setcover", "60x60", 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	var optima []float64
	for _, engine := range engines.Auto.Engines {
		if _, err := engine.Version(); err != nil {
			t.Skip(err)
		}
		for _, setting := range driver.Settings(engine) {
			result, err := engines.Auto.Only(engine.Name()).Solve(t.Context(), instance.Model, driver.Options{Params: setting.Params})
			err = errors.Join(err, driver.CheckAllowed(engine, setting.Params))
			if err != nil || result.Status != milp.Optimal || len(setting.Params) == 0 {
				t.Errorf("%s, %s: %s, %v", engine.Name(), setting.Name, result.Status, err)
			}
			optima = append(optima, result.Objective)
		}
	}
	if slices.Min(optima) != slices.Max(optima) {
		t.Errorf("the optima differ: %v", optima)
	}
}

func TestFactorsDoNotOverlapAndPortfoliosNameTheirLevels(t *testing.T) {
	for _, engine := range engines.Auto.Engines {
		tuning := driver.TuningOf(engine)
		for k, f := range tuning.Factors {
			for _, later := range tuning.Factors[k+1:] {
				for _, level := range f.Levels {
					if name := sharedParameter(level, later); name != "" && !slices.Contains(level.Masks, later.Name) {
						t.Errorf("%s: %s and %s both set %s", engine.Name(), f.Name, later.Name, name)
					}
				}
			}
		}
		for _, entry := range tuning.Portfolio {
			for name := range entry {
				if !slices.ContainsFunc(tuning.Factors, func(f factor.Factor) bool { return f.Name == name && factor.Choice(entry).Index(f) > 0 }) {
					t.Errorf("%s: %v names a level of %s that does not exist", engine.Name(), entry, name)
				}
			}
		}
	}
}

func sharedParameter(level factor.Level, f factor.Factor) string {
	for _, other := range f.Levels {
		for name := range other.Params {
			if _, shared := level.Params[name]; shared {
				return name
			}
		}
	}
	return ""
}
