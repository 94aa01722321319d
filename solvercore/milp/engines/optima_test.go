//go:build cgo

package engines_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// refusals are the listed files on whose meaning readers disagree, with the cause that the message must name.
var refusals = map[string]string{
	"edge-cases/neg_upper.mps":  "negative upper bound and no lower bound",
	"highs/semi-continuous.mps": "SC bound and stands between integer markers",
}

func TestListedOptima(t *testing.T) { eachEngine(t, wantListedOptima) }

func wantListedOptima(t *testing.T, solver driver.Solver) {
	file, err := os.Open(fixture.Path(t, "milp", "optima.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		name, status, optimum := row[1], row[2], row[3]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model, err := milp.ReadFile(fixture.Path(t, "milp", name))
			if cause, refused := refusals[name]; refused {
				if !input.IsError(err) || !strings.Contains(err.Error(), cause) {
					t.Fatalf("got %v, want a refusal that says %q", err, cause)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if err := solver.Engines[0].Supports(driver.Request{Model: model}); err != nil {
				t.Skip(err)
			}
			strongest := -milp.Inf
			result := solveWith(t.Context(), t, solver, model, driver.Options{Progress: func(p milp.Progress) {
				strongest = max(strongest, model.Sense()*p.Bound)
			}})
			if !strings.EqualFold(string(result.Status), status) {
				t.Fatalf("got %s, want %s; notes: %q", result.Status, status, result.Notes)
			}
			if optimum == "" {
				return
			}
			// The catalogues round to six digits, but the edge cases are exact.
			want, _ := strconv.ParseFloat(optimum, 64)
			within := 1e-5 * max(1, math.Abs(want))
			if strings.HasPrefix(name, "edge-cases/") {
				within = 1e-6
			}
			if math.Abs(result.Objective-want) > within {
				t.Errorf("got %v, want %v", result.Objective, want)
			}
			if strongest > model.Sense()*want+within || slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, "better than the bound") }) {
				t.Errorf("a bound on the way passed the optimum: %v; notes: %q", model.Sense()*strongest, result.Notes)
			}
		})
	}
}
