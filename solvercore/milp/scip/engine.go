// Package scip binds SCIP 10, which it loads at run time. It is the only package that touches libscip.
package scip

import (
	"errors"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip/libscip"
)

// Name is what users call the engine.
const Name = "scip"

// LibraryEnv names the variable that, when set, is the only place where libscip is looked for.
const LibraryEnv = libscip.Env

// Emphasis switches set a whole group of parameters, and are applied before the single ones.
// Their values are "default", "aggressive", "fast" and "off".
const (
	SeparatingEmphasis = "separating/emphasis"
	HeuristicsEmphasis = "heuristics/emphasis"
	PresolvingEmphasis = "presolving/emphasis"
)

// LazyRows is a parameter of ours. Inequalities with at most that many terms stay out of the LP until a solution breaks
// them, and leave it when they have long been slack. They always hold for the solutions.
const LazyRows = "constraints/lazyterms"

// Engine is SCIP in floating point. It takes every kind of model, a branching rule and a shared tree.
type Engine struct{}

var _ driver.Engine = Engine{}

// Name implements [driver.Engine].
func (Engine) Name() string { return Name }

// Title implements [driver.Engine].
func (Engine) Title() string { return "SCIP" }

// Supports implements [driver.Engine].
func (Engine) Supports(request driver.Request) error {
	for name := range request.Params {
		if !strings.Contains(name, "/") {
			return errors.New("it has no parameter " + name)
		}
	}
	return nil
}

// variations differ widely, as no one setting suits all models: cuts slow a job shop fifty times over, while other
// models cannot do without them.
var variations = []driver.Params{
	{SeparatingEmphasis: "off", "presolving/maxrestarts": "0"},
	{HeuristicsEmphasis: "aggressive", SeparatingEmphasis: "fast"},
	{"separating/maxroundsroot": "5", "separating/maxrounds": "0", "branching/pscost/priority": "99999"},
	{},
}

// Variation implements [driver.Engine].
func (Engine) Variation(n int) driver.Params {
	params := maps.Clone(variations[(n-1)%len(variations)])
	if n >= len(variations) {
		params["randomization/permutevars"] = "true"
		params["randomization/permutationseed"] = strconv.Itoa(n)
	}
	return params
}

// Exact is SCIP's exact mode, which computes with fractions and has no tolerances (Eifler and Gleixner, 2023).
// It reads each of the model's numbers as [milp.Decimal] does. Given a start, it looks only for better solutions,
// and claims Infeasible if there is none.
type Exact struct{ Engine }

// Title implements [driver.Engine].
func (Exact) Title() string { return "SCIP's exact mode" }

// Supports implements [driver.Engine].
func (Exact) Supports(request driver.Request) error {
	if !request.Model.Plain() {
		return errors.New("it takes only rows and bounds")
	}
	for _, column := range request.Model.Columns {
		if forced := max(column.Lower, -column.Upper); forced*max(1, math.Abs(column.Cost)) >= nearlyInfinite {
			return errors.New("a column or its cost comes near 1e20, which is infinite to it")
		}
	}
	for i := range request.Model.Rows {
		if reachesInfinity(request.Model, i) {
			return errors.New("a column may have to pass 1e20, which is infinite to it")
		}
	}
	return nil
}

// From nearlyInfinite on, the exact mode makes false claims or crashes.
const nearlyInfinite = milp.Huge / 100

// reachesInfinity reports whether an unbounded column must be nearly infinite to balance the rest of a row.
func reachesInfinity(model *milp.Model, i int) bool {
	columns, values := model.Terms(i)
	var largest float64
	for _, number := range append([]float64{model.Rows[i].Lower, model.Rows[i].Upper}, values...) {
		if size := math.Abs(number); size < milp.Huge {
			largest = max(largest, size)
		}
	}
	for k, j := range columns {
		if column := model.Columns[j]; max(-column.Lower, column.Upper) >= milp.Huge && largest >= nearlyInfinite*math.Abs(values[k]) {
			return true
		}
	}
	return false
}

// Variation implements [driver.Engine]. It takes another path, for when the first has ended in numerical trouble.
func (Exact) Variation(int) driver.Params {
	return driver.Params{"exact/safedbmethod": "e", PresolvingEmphasis: "off", SeparatingEmphasis: "off"}
}
