package auto

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

// Share is one input's part in the variation of an output, from 0 to 1.
type Share struct {
	Input string
	Share float64
}

// maxSamples pairs of designs give a share to about 0.02. With many inputs there are fewer, to keep to maxPredictions.
const maxSamples, maxPredictions = 512, 20_000

// Importance says which inputs matter to an output, the greatest first. It returns nil if too few trials have the output.
//
// It fits a model to the trials, whatever method chose them. An input's share is in proportion to its total effect on
// that model, over the whole space: Sobol's total index, by the estimator of Jansen (1999).
func Importance(history *search.History, metric string) []Share {
	const minTrials = 10
	e := newEncoder(history.Space)
	trials := slices.DeleteFunc(slices.Clone(history.Trials), func(trial *search.Trial) bool {
		_, found := trial.Response.Metric(metric)
		return !found
	})
	if len(trials) < minTrials || len(e.inputs) == 0 {
		return nil
	}
	data := gp.Data{Inputs: e.inputs}
	for _, trial := range evenly(trials, maxPoints) {
		value, _ := trial.Response.Metric(metric)
		data.Points = append(data.Points, e.pointOf(trial.Design))
		data.Values = append(data.Values, value)
		data.Remoteness = append(data.Remoteness, 0)
	}
	if stat.Variance(data.Values, nil) == 0 {
		return nil
	}
	effects := totalEffects(e, gp.Condition(data, gp.Learn(data, nil, firstIterations), 0))

	var shares []Share
	total := 0.0
	for _, effect := range effects {
		total += effect
	}
	for i, name := range e.names() {
		shares = append(shares, Share{name, effects[i] / max(total, 1e-300)})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Share, a.Share) })
	return shares
}

// totalEffects sums the squared changes that come of drawing one input afresh.
func totalEffects(e *encoder, model *gp.Model) []float64 {
	effects, rng := make([]float64, len(e.inputs)), rand.New(rand.NewPCG(1, 1))
	mixed := newPoint(e.width())
	for range min(maxSamples, maxPredictions/len(e.inputs)) {
		base, other := e.pointOf(e.Random(rng)), e.pointOf(e.Random(rng))
		mean, first := model.Mean(base), 0
		for i, input := range e.inputs {
			copy(mixed.Linear, base.Linear)
			copy(mixed.Logarithmic, base.Logarithmic)
			copy(mixed.Linear[first:first+input.Width], other.Linear[first:])
			copy(mixed.Logarithmic[first:first+input.Width], other.Logarithmic[first:])
			change := model.Mean(mixed) - mean
			effects[i] += change * change
			first += input.Width
		}
	}
	return effects
}

// names are those of the models' inputs.
func (e *encoder) names() (names []string) {
	for _, column := range e.rows.Columns {
		names = append(names, column.Name)
	}
	for _, a := range e.axes {
		names = append(names, a.Name)
	}
	return names
}
