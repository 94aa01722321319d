package navco

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

// Transform is an increasing map applied to the energies, to magnify near ties.
type Transform string

// The transforms of the thesis's Table 4.2.
const (
	// Rank is a design's place within its graph, from 0 to 1.
	Rank Transform = "rank"
	Raw  Transform = "raw"
	// Linear stretches the energies' range to 1000.
	Linear Transform = "linear"
	// Log is the logarithm, after a shift if some energy is not positive.
	Log      Transform = "log"
	Log10x   Transform = "log10x"
	Log1000x Transform = "log1000x"
	// Exponential is 1 − exp(−(E − lowest)/(median − lowest)).
	Exponential Transform = "exponential"
)

// penaltySpreads is the price of a typical violation, in standard deviations of the cost.
const penaltySpreads = 10

// energyOf returns the transformed penalised cost, cost + ρ·violation, fitted to these trials, of which
// one at least has succeeded. A failure has the highest energy of any.
func energyOf(trials []*search.Trial, transform Transform) func(*search.Trial) float64 {
	var costs, violations, energies []float64
	for _, trial := range trials {
		if !trial.Failed() {
			costs = append(costs, trial.Cost())
		}
		if !trial.Failed() && trial.Violation > 0 {
			violations = append(violations, trial.Violation)
		}
	}
	price := 0.0
	if len(violations) > 0 {
		price = penaltySpreads * max(stat.PopStdDev(costs, nil), 1e-12) / median(violations)
	}
	for _, trial := range trials {
		if !trial.Failed() {
			energies = append(energies, trial.Cost()+price*trial.Violation)
		}
	}
	lowest, highest := slices.Min(energies), slices.Max(energies)
	typical, shift := max(median(energies)-lowest, 1e-12), 0.0
	if lowest <= 0 {
		shift = typical/10 - lowest
	}
	return func(trial *search.Trial) float64 {
		energy := highest + typical
		if !trial.Failed() {
			energy = trial.Cost() + price*trial.Violation
		}
		switch transform {
		case Linear:
			return 1000 * (energy - lowest) / max(highest-lowest, typical)
		case Log:
			return math.Log(energy + shift)
		case Log10x:
			return 10 * math.Log(energy+shift)
		case Log1000x:
			return 1000 * math.Log(energy+shift)
		case Exponential:
			return -math.Expm1((lowest - energy) / typical)
		}
		return energy
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
