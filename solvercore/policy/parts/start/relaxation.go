package start

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

const (
	// relaxationEngine solves the LP. Where it is missing, another does.
	relaxationEngine = "highs"
	// relaxationNodes are few, as such a sub-MIP finds its solutions at its root and spends the rest on its proof.
	relaxationNodes = 20
	// quickGap is met by the first good solution. Closing the rest can take several times as long.
	quickGap = 0.01
)

// searchNearRelaxation is RINS (Danna, Rothberg and Le Pape, 2005) with past solutions in place of the incumbent, or with
// none RENS (Berthold, 2014). The relaxation reflects all of today's data, so the solutions that lie nearest to it are
// those of the most similar instances. It also satisfies every fixing, so the sub-MIP keeps its bound.
//
// The engines have both heuristics, but run them only after their cuts, which can take most of a solve.
func (r Recipe) searchNearRelaxation(model *milp.Model, guesses [][]float64, root driver.Root) {
	relaxed := root.Solve(driver.Subproblem{Model: reformulate.Relaxation(model), Engine: relaxationEngine})[0]
	if relaxed.Status != milp.Optimal {
		return
	}
	root.SetDualBound(relaxed.Objective)
	minGap := 0.0
	if r.Quick {
		minGap = quickGap
	}
	point := model.IntegersOf(relaxed.Values)
	guesses = sortedBy(guesses, func(j int, value float64) float64 { return math.Abs(value - point[j]) })
	count := min(r.Nearest, len(guesses))
	best := root.CompleteWithin(agreeing(point, guesses[:count]), gapShare, minGap, relaxationNodes)
	if best == nil && count < len(guesses) && root.CanComplete() {
		root.CompleteWithin(agreeing(point, guesses), gapShare, minGap, relaxationNodes)
	}
}

// agreeing fixes each column that is whole in a point, and that no guess has at another value.
func agreeing(point []float64, guesses [][]float64) []float64 {
	fixed := make([]float64, len(point))
	for j, value := range point {
		fixed[j] = math.Round(value)
		if math.Abs(value-fixed[j]) > milp.Tolerance {
			fixed[j] = math.NaN()
		}
	}
	for _, guess := range guesses {
		for j, value := range guess {
			if !math.IsNaN(value) && value != fixed[j] {
				fixed[j] = math.NaN()
			}
		}
	}
	return fixed
}
