package start

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/lns"
)

// gapShare leaves half of the gap limit to the bound.
const gapShare = 0.5

// Recipe says what a solve does with past solutions. The zero value reuses the cheapest that violates no row.
type Recipe struct {
	// Agreement, if positive, adds a sub-MIP that fixes the columns on which that share of them agree. It is above a half.
	Agreement float64 `json:"agreement,omitempty"`
	// Improve takes the cheapest whether or not it fits, repairs it, and improves it by large neighbourhood search.
	Improve bool `json:"improve,omitempty"`
	// Relax takes the place of the above. It solves the LP relaxation, and then a sub-MIP that fixes the columns on which
	// that agrees with the Nearest past solutions, which may be none.
	Relax   bool `json:"relax,omitempty"`
	Nearest int  `json:"nearest,omitempty"`
	// Quick stops that sub-MIP at its first good solution.
	Quick bool `json:"quick,omitempty"`
}

func (r Recipe) needsPast() bool { return !r.Relax || r.Nearest > 0 }

func (r Recipe) String() string {
	switch {
	case !r.needsPast():
		return "a sub-MIP fixes the columns that are whole in the LP relaxation"
	case r.Relax:
		return fmt.Sprintf("a sub-MIP fixes the columns on which the LP relaxation and the nearest %d agree", r.Nearest)
	case r.Improve:
		return "the cheapest is repaired, and improved by large neighbourhood search"
	case r.Agreement > 0:
		return fmt.Sprintf("a sub-MIP fixes the columns on which %.0f%% of them agree", 100*r.Agreement)
	}
	return "the cheapest that fits is reused"
}

func (r Recipe) run(model *milp.Model, guesses [][]float64, root driver.Root) {
	if r.Relax {
		r.searchNearRelaxation(model, guesses, root)
		return
	}
	guesses = cheapestFirst(model, guesses)
	if r.Improve {
		search := lns.New(model, root)
		search.Repair(guesses[0])
		search.Improve()
		return
	}
	fits := func(guess []float64) bool { return model.Fix(guess).Violated == nil }
	if at := slices.IndexFunc(guesses, fits); at >= 0 {
		root.Complete(guesses[at], gapShare)
	}
	if r.Agreement > 0 {
		root.Complete(consensus(guesses, r.Agreement), gapShare)
	}
}

// cheapestFirst sorts guesses by the cost of the columns that they fix.
func cheapestFirst(model *milp.Model, guesses [][]float64) [][]float64 {
	return sortedBy(guesses, func(j int, value float64) float64 { return model.Sense() * model.Columns[j].Cost * value })
}

// sortedBy sorts guesses by the sum of a term for each column that they fix.
func sortedBy(guesses [][]float64, term func(column int, value float64) float64) [][]float64 {
	type scored struct {
		guess []float64
		sum   float64
	}
	all := make([]scored, len(guesses))
	for k, guess := range guesses {
		all[k].guess = guess
		for j, value := range guess {
			if !math.IsNaN(value) {
				all[k].sum += term(j, value)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(a.sum, b.sum) })
	sorted := make([][]float64, len(all))
	for k := range all {
		sorted[k] = all[k].guess
	}
	return sorted
}

// consensus fixes each column on which a share of the guesses that have it agree. The share is above a half,
// so only the median can reach it.
func consensus(guesses [][]float64, agreement float64) []float64 {
	agreed := slices.Repeat([]float64{math.NaN()}, len(guesses[0]))
	var values []float64
	for j := range agreed {
		values = values[:0]
		for _, guess := range guesses {
			if !math.IsNaN(guess[j]) {
				values = append(values, guess[j])
			}
		}
		if len(values) == 0 {
			continue
		}
		slices.Sort(values)
		median, votes := values[len(values)/2], 0.0
		for _, value := range values {
			if value == median {
				votes++
			}
		}
		if votes >= agreement*float64(len(values)) {
			agreed[j] = median
		}
	}
	return agreed
}
