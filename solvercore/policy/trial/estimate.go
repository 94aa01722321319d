package trial

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/espalier-ops/espalier/solvercore/policy"
)

// Gains holds log speed-ups by instance. An instance's are averaged first, because they are not independent.
type Gains map[int][]float64

// Add records one.
func (g Gains) Add(instance int, gain float64) { g[instance] = append(g[instance], gain) }

func (g Gains) byInstance() []float64 {
	var means []float64
	for _, instance := range slices.Sorted(maps.Keys(g)) {
		means = append(means, stat.Mean(g[instance], nil))
	}
	return means
}

// SpeedUp returns the geometric mean with Student's interval, or nil for fewer than two instances.
func (g Gains) SpeedUp() *policy.SpeedUp {
	if len(g) < 2 {
		return nil
	}
	n := float64(len(g))
	mean, deviation := stat.MeanStdDev(g.byInstance(), nil)
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n)
	return &policy.SpeedUp{Ratio: math.Exp(mean), Low: math.Exp(mean - margin), High: math.Exp(mean + margin), Instances: len(g)}
}

// Estimate is a normal belief about a log speed-up. An infinite SD knows nothing.
type Estimate struct{ Mean, SD float64 }

// Estimate returns the mean and its standard error. A few gains can agree by luck, so their variance is drawn towards
// a usual one.
func (g Gains) Estimate() Estimate {
	const usualSD, usualWeight = 0.4, 2
	if len(g) == 0 {
		return Estimate{SD: math.Inf(1)}
	}
	means := g.byInstance()
	n, mean := float64(len(means)), stat.Mean(means, nil)
	squares := usualWeight * usualSD * usualSD
	for _, x := range means {
		squares += (x - mean) * (x - mean)
	}
	return Estimate{mean, math.Sqrt(squares / (n - 1 + usualWeight) / n)}
}

// Pool combines two independent estimates, each weighted by its precision.
func (e Estimate) Pool(other Estimate) Estimate {
	own, others := 1/(e.SD*e.SD), 1/(other.SD*other.SD)
	if own+others == 0 {
		return e
	}
	return Estimate{(own*e.Mean + others*other.Mean) / (own + others), 1 / math.Sqrt(own+others)}
}

// Above returns the probability that the log speed-up exceeds a value.
func (e Estimate) Above(value float64) float64 {
	return distuv.UnitNormal.CDF((e.Mean - value) / e.SD)
}

// Steps returns the gain of each solve over the one before it, in a nested ablation of one instance. Where solves did
// not finish, each step is timed to another gap. The gains are then scaled down if need be, so that together they claim
// no more than the last solve showed over the first.
func Steps(runs []Run) []float64 {
	steps := make([]float64, len(runs)-1)
	var gained, lost float64
	for k := range steps {
		steps[k] = Gain(runs[k], runs[k+1])
		gained += max(steps[k], 0)
		lost += min(steps[k], 0)
	}
	supported := max(Gain(runs[0], runs[len(runs)-1])-lost, 0)
	if gained <= supported {
		return steps
	}
	for k, step := range steps {
		if step > 0 {
			steps[k] *= supported / gained
		}
	}
	return steps
}
