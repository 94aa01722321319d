package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// usualSizes is the upper quartile of each constraint's magnitude, which the many trials near its boundary do not shrink.
func usualSizes(trials []*search.Trial) map[quantity]float64 {
	magnitudes, sizes := map[quantity][]float64{}, map[quantity]float64{}
	for _, trial := range trials[:min(len(trials), maxPoints)] {
		for q, value := range constraintsOf(trial) {
			if value != 0 {
				magnitudes[q] = append(magnitudes[q], math.Abs(value))
			}
		}
	}
	for q, values := range magnitudes {
		sizes[q] = upperQuartile(values)
	}
	return sizes
}

func upperQuartile(values []float64) float64 {
	slices.Sort(values)
	return values[3*len(values)/4]
}

// rankBy orders the successful trials as [evaluate.Compare] would order the given outcomes.
func rankBy(trials []*search.Trial, outcomeOf func(*search.Trial) evaluate.Outcome) []*search.Trial {
	var order []int
	outcomes := make([]evaluate.Outcome, len(trials))
	for i, trial := range trials {
		if !trial.Failed() {
			outcomes[i], order = outcomeOf(trial), append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(evaluate.Compare(&outcomes[a], &outcomes[b]), cmp.Compare(a, b)) })
	ranked := make([]*search.Trial, len(order))
	for place, i := range order {
		ranked[place] = trials[i]
	}
	return ranked
}

// rescaled measures each violation against its constraint's usual size, so that units do not matter.
func (m *surrogate) rescaled(trial *search.Trial) evaluate.Outcome {
	outcome := evaluate.Outcome{Costs: trial.Costs}
	for q, excess := range constraintsOf(trial) {
		if q.Kind == equality {
			excess = math.Abs(excess) - m.tolerance
		}
		if excess > 0 {
			outcome.Violation += max(math.Sqrt(excess/cmp.Or(m.sizes[q], excess)), math.SmallestNonzeroFloat64)
		}
	}
	return outcome
}

// smoothed is what the models make of a noisy trial. A constraint must hold by a standard deviation.
func (m *surrogate) smoothed(trial *search.Trial) evaluate.Outcome {
	point := m.pointOf(trial.Design)
	outcome := evaluate.Outcome{Costs: []float64{m.costs[0].Mean(point)}}
	for _, o := range m.inequalities {
		if value := o.Mean(point) - o.limit; o.Kind == inequality && value > -clearSlack {
			outcome.Violation += max(value+o.Deviation(), 0)
		}
	}
	for _, h := range trial.Equalities {
		outcome.Violation += max(math.Abs(h)-m.tolerance, 0)
	}
	return outcome
}

// ranked orders trials from best to worst. It takes them from the modelled ones, among which the best always are.
func (m *surrogate) ranked(history *search.History) []*search.Trial {
	if history.Noisy {
		return rankBy(m.modelled, m.smoothed)
	}
	return rankBy(m.modelled, m.rescaled)
}

// warpedCost is a trial's first cost on its model's scale, or the model's estimate if it is noisy.
func (m *surrogate) warpedCost(trial *search.Trial, noisy bool) float64 {
	if noisy {
		return m.costs[0].Mean(m.pointOf(trial.Design))
	}
	return m.costs[0].Warp(trial.Cost())
}

// Noise is suspected once models of noiseTrials or more are rougher than suspectRoughness, in the warped units.
const noiseTrials, suspectRoughness = 40, 0.003

// errorSizes are a model's, in order and capped at 1, where each point is predicted from the others.
func errorSizes(model *gp.Model) []float64 {
	errors := model.LeaveOneOutErrors()
	for i := range errors {
		errors[i] = min(math.Abs(errors[i]), 1)
	}
	slices.Sort(errors)
	return errors
}

// SuspectsNoise implements [search.Smoother].
func (s *Search) SuspectsNoise() bool { return s.state.Fit.isRough() }

// isRough reports whether the models leave much unexplained, as they do of noise, kinks and steps.
func (f *fit) isRough() bool { return f.Trials >= noiseTrials && f.Roughness > suspectRoughness }

// Shortlist implements [search.Smoother].
func (s *Search) Shortlist(history *search.History, count int) (designs []space.Design) {
	if !canModel(history) {
		return nil
	}
	s.updateModels(history)
	seen := map[string]bool{}
	for _, trial := range s.models.ranked(history) {
		if key := trial.Key(); !seen[key] && len(designs) < count {
			seen[key] = true
			designs = append(designs, trial.Design)
		}
	}
	return designs
}
