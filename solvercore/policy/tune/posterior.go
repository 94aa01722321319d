package tune

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

const (
	usualNoise  = 0.35 // the standard deviation of log time between seeds, before any run
	noiseWeight = 8    // how many runs that guess is worth
	minNoise    = 0.05
	emRounds    = 12
	// clearGain is how many standard deviations a level must lead the default by to be recommended.
	clearGain = 0.5
)

// Posterior is what races have shown of each level's effect. The cost of a run is modelled as
//
//	y = b + w[level of factor 1] + w[level of factor 2] + ... + noise,
//
// where y is log time, b belongs to the race, and each w has a normal prior. Every run then says something about every
// factor, where a duel of two configurations would spend a dozen runs on one of them. A run that was capped only says
// that y is larger. Such runs are imputed by expectation-maximisation (Schmee and Hahn, 1979).
type Posterior struct {
	space      Space
	mean       []float64
	covariance *mat.SymDense
	// informed says that at least two runs have been compared.
	informed bool
}

// first returns where a factor's levels begin in a vector of effects, which has an entry for each level of each factor.
func (s Space) first(k int) (position int) {
	for _, f := range s[:k] {
		position += len(f.Levels)
	}
	return position
}

// positions returns where a choice's levels are in a vector of effects.
func (s Space) positions(choice factor.Choice) []int {
	positions, first := make([]int, len(s)), 0
	for k, f := range s {
		positions[k] = first + choice.Index(f)
		first += len(f.Levels)
	}
	return positions
}

// Fit returns the posterior after some races.
func Fit(space Space, races []Race) *Posterior {
	var priorMean, priorPrecision []float64
	for _, f := range space {
		for _, level := range f.Levels {
			priorMean = append(priorMean, level.Prior)
			priorPrecision = append(priorPrecision, 1/(f.PriorSD*f.PriorSD))
		}
	}
	size, blocks := len(priorMean), blocksOf(space, races)
	information := centredProducts(blocks, size)
	p := &Posterior{space: space, mean: make([]float64, size), covariance: mat.NewSymDense(size, nil), informed: len(blocks) > 0}
	noise := usualNoise
	for range emRounds {
		precision, target := mat.NewSymDense(size, nil), centredTotals(blocks, size)
		precision.ScaleSym(1/(noise*noise), information)
		for i := range size {
			precision.SetSym(i, i, precision.At(i, i)+priorPrecision[i])
			target[i] = target[i]/(noise*noise) + priorPrecision[i]*priorMean[i]
		}
		// The prior makes the precision positive definite and well conditioned, so neither of these can fail.
		var factored mat.Cholesky
		factored.Factorize(precision)
		_ = factored.InverseTo(p.covariance)
		mat.NewVecDense(size, p.mean).MulVec(p.covariance, mat.NewVecDense(size, target))

		// The levels that the data has pinned down have each absorbed one degree of freedom.
		squares, freedom := p.impute(blocks, noise)
		for i := range size {
			freedom -= 1 - p.covariance.At(i, i)*priorPrecision[i]
		}
		variance := (squares + noiseWeight*usualNoise*usualNoise) / (max(freedom, 0) + noiseWeight)
		noise = max(math.Sqrt(variance), minNoise)
	}
	return p
}

// centredProducts returns X'WX after each race's mean row is taken off its rows, which removes the races' own terms.
func centredProducts(blocks []block, size int) *mat.SymDense {
	products := mat.NewSymDense(size, nil)
	data := products.RawSymmetric().Data
	for _, b := range blocks {
		counts := make([]float64, size)
		for _, o := range b.runs {
			for k, i := range o.positions {
				counts[i]++
				for _, j := range o.positions[k:] {
					data[i*size+j] += b.weight
				}
			}
		}
		products.SymRankOne(products, -b.weight/float64(len(b.runs)), mat.NewVecDense(size, counts))
	}
	return products
}

// centredTotals returns X'Wy, centred in the same way.
func centredTotals(blocks []block, size int) []float64 {
	totals := make([]float64, size)
	for _, b := range blocks {
		average := b.average(func(o observation) float64 { return o.imputed })
		for _, o := range b.runs {
			for _, i := range o.positions {
				totals[i] += b.weight * (o.imputed - average)
			}
		}
	}
	return totals
}

func (b block) average(value func(observation) float64) (average float64) {
	for _, o := range b.runs {
		average += value(o) / float64(len(b.runs))
	}
	return average
}

func (p *Posterior) effect(positions []int) (sum float64) {
	for _, i := range positions {
		sum += p.mean[i]
	}
	return sum
}

// impute sets each censored run's cost to its expected value. It returns the expected sum of squared residuals, with
// its degrees of freedom.
func (p *Posterior) impute(blocks []block, noise float64) (squares, freedom float64) {
	for _, b := range blocks {
		own := b.average(func(o observation) float64 { return o.imputed - p.effect(o.positions) })
		for k := range b.runs {
			o := &b.runs[k]
			predicted := own + p.effect(o.positions)
			z := (o.cost - predicted) / noise
			square := z * z
			if o.censored {
				beyond := meanBeyond(z)
				o.imputed = predicted + noise*beyond
				square = 1 + z*beyond
			}
			squares += b.weight * square * noise * noise
		}
		freedom += b.weight * float64(len(b.runs)-1)
	}
	return squares, freedom
}

// meanBeyond is the mean of a standard normal variable, given that it exceeds z.
func meanBeyond(z float64) float64 {
	const farTail = 6 // where that is z, and the survival function is about to vanish
	if z >= farTail {
		return z
	}
	return distuv.UnitNormal.Prob(z) / distuv.UnitNormal.Survival(z)
}

// Best returns the choice that is expected to be quickest, leaving at its default whatever is too close to call.
// The offer is the posterior's space, or that space with levels withheld. With no comparison at all, nothing is changed.
func (p *Posterior) Best(offer Space) factor.Choice {
	return offer.maximise(func(k, level int) float64 {
		if !p.informed {
			return -1
		}
		standard := p.space.first(k)
		gain := p.difference([]int{standard}, []int{standard + level})
		return gain.Mean - clearGain*gain.SD
	})
}

// draw returns the best choice under one sample from the posterior, among those that differ from its engine's best in
// at most some factors.
func (p *Posterior) draw(offer Space, maxChanges int, source rand.Source) factor.Choice {
	effects := p.mean
	if normal, ok := distmv.NewNormal(p.mean, p.covariance, source); ok {
		effects = normal.Rand(nil)
	}
	gain := func(k, level int) float64 {
		standard := p.space.first(k)
		return effects[standard] - effects[standard+level]
	}
	drawn := offer.maximise(gain)
	if maxChanges >= len(offer) {
		return drawn
	}
	return offer.towards(p.Best(offer.Under(offer.Engine(drawn))), drawn, maxChanges, gain)
}

// Gain estimates the log speed-up from one choice to another.
func (p *Posterior) Gain(before, after factor.Choice) trial.Estimate {
	return p.difference(p.space.positions(before), p.space.positions(after))
}

func (p *Posterior) difference(before, after []int) trial.Estimate {
	var variance float64
	for k := range before {
		for l := range before {
			variance += p.covariance.At(before[k], before[l]) + p.covariance.At(after[k], after[l]) - 2*p.covariance.At(before[k], after[l])
		}
	}
	return trial.Estimate{Mean: p.effect(before) - p.effect(after), SD: math.Sqrt(max(variance, 0))}
}
