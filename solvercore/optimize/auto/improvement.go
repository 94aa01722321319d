package auto

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// maxMultiplier is that beyond which a constraint counts as one that the variables cannot mend.
const maxMultiplier = 8

// logExpectedImprovement is for a solution whose variables will be adjusted to what an evaluation reveals. An error in
// a tight constraint then costs its multiplier, so it adds to the cost's uncertainty. Any other constraint must simply
// turn out to hold, as in the constrained expected improvement of Schonlau, Welch and Jones (1998).
//
// The floor is added to every deviation. Without it, a confident model would rank near misses below wild guesses.
func (r *round) logExpectedImprovement(row space.Row, solution sqp.Solution, floor float64) float64 {
	r.moveTo(row, solution.X)
	leeway := 3 * floor
	floor /= math.Pow(1+float64(r.visits[row]), 2)
	var penalty, variance, logChance float64
	for _, o := range r.outputs[len(r.costs):] {
		value := o.Mean(r.point) - o.limit
		if o.Kind == failure {
			logChance += logSigmoid((o.Warp(0) - o.limit - value) / (o.Warp(0.3) - o.Warp(0)))
			continue
		}
		if o.Kind == inequality && value < -2*clearSlack {
			continue
		}
		deviation, multiplier := o.Deviation(), math.Abs(r.multiplierOf(o, solution))
		tight := multiplier != 0 && multiplier < maxMultiplier && math.Abs(value) < leeway+2*deviation
		if o.Kind == equality {
			value = math.Abs(value)
		}
		switch {
		case tight && r.front == nil:
			penalty += multiplier * max(value, 0)
			variance += multiplier * multiplier * deviation * deviation
		case o.Kind == equality && r.front != nil:
			logChance -= value / (deviation + leeway + 1e-3)
		default:
			logChance += logSigmoid(-logisticScale * value / (deviation + floor))
		}
	}
	if r.front != nil {
		return r.front.logExpectedGain() + logChance
	}
	mean := r.costs[0].Mean(r.point) + penalty
	deviation := r.costs[0].Deviation() + floor
	scale := math.Sqrt(variance+deviation*deviation) / logisticScale
	return math.Log(scale) + logSoftplus((r.toBeat-mean)/scale) + logChance
}

// logisticScale matches a logistic distribution to a normal one. Its heavier tails allow for a wrong model.
const logisticScale = 1.7

func logSigmoid(z float64) float64 { return min(z, 0) - math.Log1p(math.Exp(-math.Abs(z))) }

func softplus(z float64) float64 { return -logSigmoid(-z) }

func logSoftplus(z float64) float64 {
	if z < -20 {
		return z
	}
	return math.Log(softplus(z))
}
