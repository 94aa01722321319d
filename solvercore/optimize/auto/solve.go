package auto

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// stance is how many standard deviations to add to the predicted cost, and to each inequality.
// The margin keeps a design further inside, since a model that is all but exact still errs either way.
type stance struct{ cost, inequality, margin float64 }

// slackBeyondDoubt is how far inside a constraint a prediction may be before its uncertainty is ignored.
const slackBeyondDoubt = 0.5

// predict fills in the outputs at the scratch point, with constraints measured from their limits.
// It leaves out the gradients if at has none.
func (m *surrogate) predict(view stance, at *sqp.Local) {
	for i, o := range m.outputs {
		value, kappa, deviation := o.Mean(m.point), 0.0, 0.0
		if o.Kind == cost {
			kappa = view.cost
		} else if value -= o.limit; o.Kind == inequality && value > -slackBeyondDoubt {
			value, kappa = value+view.margin, view.inequality
		} else if o.Kind == failure {
			kappa = m.wariness
		}
		if kappa != 0 {
			deviation = o.Deviation()
		}
		if at.Values[i] = value + kappa*deviation; at.Gradients != nil {
			o.Gradient(at.Gradients[i], m.rates, kappa, deviation)
		}
	}
}

// solve minimises the predicted cost of a row within the predicted constraints.
func (m *surrogate) solve(row int, start []float64, within box, view stance, iterations int) sqp.Solution {
	m.setRow(m.point, row)
	return sqp.Minimize(sqp.Problem{
		Lower: within.lower, Upper: within.upper, Functions: len(m.outputs), Equalities: m.equalities,
		MaxStep: 0.3, Iterations: iterations, Tolerance: 1e-9,
		Evaluate: func(x []float64, at *sqp.Local) {
			m.setPosition(m.point, m.rates, x)
			m.predict(view, at)
		},
	}, start)
}

const (
	fullIterations, roundingIterations = 25, 6
	// mostBranched integers are tried both ways in one design. Any others go to the nearest value.
	mostBranched = 6
	// likelyFailure is how far past its limit the failure model may be before a design is refused.
	likelyFailure = 0.1
)

// candidate is a design with the logarithm of its expected improvement.
type candidate struct {
	design space.Design
	score  float64
}

// complete solves for a row, and then fixes the integers one by one, each on its better side.
func (r *round) complete(row int, start []float64, within box, view stance, doubt float64) *candidate {
	solution := r.solve(row, start, within, view, fullIterations)
	within = box{slices.Clone(within.lower), slices.Clone(within.upper)}
	for turn, k := range r.rng.Perm(len(r.integers)) {
		j, from := r.integers[k], solution.X
		value := r.relaxed[j].At(from[j])
		fixAt := func(value float64) { within.lower[j], within.upper[j] = r.level(j, value), r.level(j, value) }
		if fixAt(math.Round(value)); turn >= mostBranched || math.Abs(value-math.Round(value)) < 1e-6 {
			continue
		}
		solution = r.solve(row, from, within, view, roundingIterations)
		fixAt(math.Floor(value) + math.Ceil(value) - math.Round(value))
		if other := r.solve(row, from, within, view, roundingIterations); other.Merit < solution.Merit {
			solution = other
		} else {
			fixAt(math.Round(value))
		}
	}
	if len(r.integers) > 0 {
		solution = r.solve(row, solution.X, within, view, fullIterations)
	}
	design := r.design(row, solution.X)
	if !r.batch.IsNew(design) || r.expectsFailure(solution.Values) {
		return nil
	}
	return &candidate{design, r.promise(row, solution, doubt)}
}

// expectsFailure takes what [surrogate.predict] gave.
func (m *surrogate) expectsFailure(values []float64) bool {
	return len(m.outputs) > 1 && m.outputs[1].Kind == failure && values[1] > likelyFailure
}

// steepestTradeOff is the multiplier beyond which a constraint counts as one that the variables cannot mend.
const steepestTradeOff = 8

// promise is the logarithm of the improvement to expect from a solution, once its variables have been
// adjusted to what an evaluation reveals. An error in a tight constraint then costs its multiplier, so
// it adds to the cost's uncertainty. Any other constraint must simply turn out to hold.
//
// Doubt is added to every deviation. Without it, a confident model would rank near misses below wild guesses.
func (r *round) promise(row int, solution sqp.Solution, doubt float64) float64 {
	r.setRow(r.point, row)
	r.setPosition(r.point, r.rates, solution.X)
	var mean, variance, logChance float64
	leeway := 3 * doubt
	doubt /= math.Pow(1+float64(r.visits[row]), 2)
	for i, o := range r.outputs {
		value, multiplier := o.Mean(r.point), solution.Multipliers[i]
		if o.Kind != cost {
			value -= o.limit
		}
		if o.Kind == failure {
			logChance += logSigmoid((o.Warp(0) - o.limit - value) / (o.Warp(0.3) - o.Warp(0)))
			continue
		}
		if o.Kind == inequality && value < -2*slackBeyondDoubt {
			continue
		}
		deviation := o.Deviation()
		tight := multiplier != 0 && math.Abs(multiplier) < steepestTradeOff && math.Abs(value) < leeway+2*deviation
		if o.Kind == equality {
			value = math.Abs(value)
		}
		switch {
		case o.Kind == cost:
			mean, variance = value, (deviation+doubt)*(deviation+doubt)
		case tight:
			mean, variance = mean+math.Abs(multiplier)*max(value, 0), variance+multiplier*multiplier*deviation*deviation
		default:
			logChance += logSigmoid(-logisticScale * value / (deviation + doubt))
		}
	}
	scale := math.Sqrt(variance) / logisticScale
	return math.Log(scale) + logSoftplus((r.toBeat-mean)/scale) + logChance
}

// logisticScale matches a logistic distribution to a normal one. Its heavier tails allow for a wrong model.
const logisticScale = 1.7

func logSigmoid(z float64) float64 { return min(z, 0) - math.Log1p(math.Exp(-math.Abs(z))) }

func logSoftplus(z float64) float64 {
	if z < -20 {
		return z
	}
	return math.Log(-logSigmoid(-z))
}
