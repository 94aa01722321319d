package evaluate

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func TestDefaultCataloguesHoldThePublishedOptimum(t *testing.T) {
	for _, builtin := range TestProblems() {
		var published struct {
			Optimum    float64
			Continuous []float64 `json:"optimal_continuous"`
		}
		data, err := os.ReadFile(fixture.Path(t, "catalogs", "cvxnonsep_"+builtin.Name+".json"))
		if err != nil || json.Unmarshal(data, &published) != nil {
			t.Fatal(err)
		}
		problem, err := builtin.New(map[string]string{"rows": "50", "catalogSeed": "3"})
		if err != nil {
			t.Fatal(err)
		}
		s, best := space.Space{Catalog: problem.Catalog, Variables: problem.Variables}, math.Inf(1)
		for row := range 50 {
			request := Request{Inputs: s.Inputs(space.Design{Row: space.RowOf(row), Values: published.Continuous})}
			if response, err := problem.Simulate(t.Context(), request); err == nil && (Goal{}).Violation(response.Constraints, nil) < 1e-8 {
				best = min(best, response.Objective)
			}
		}
		if math.Abs(best-published.Optimum) > 1e-7 {
			t.Errorf("%s: %v, want %v", builtin.Name, best, published.Optimum)
		}
		if _, err := builtin.New(map[string]string{"row": "5"}); !input.IsError(err) {
			t.Errorf("%s: an unknown option gave %v", builtin.Name, err)
		}
	}
}
