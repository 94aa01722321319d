package policy

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// mostPrices are enough to average out what is peculiar to an instance.
const mostPrices = 16

// knownPrices are the best prices of a solve that was split, with the gap that it reached.
type knownPrices struct {
	Instance int
	Gap      float64
	Prices   []float64
}

func (p *pastSolutions) addPrices(found knownPrices) {
	p.Prices = append(p.Prices[max(len(p.Prices)-mostPrices+1, 0):], found)
}

// pricesWithout averages the other instances' prices, leaving out those that fell well short of the best.
func (p *pastSolutions) pricesWithout(instance int) (mean []float64) {
	const wellShort = 2
	others := slices.DeleteFunc(slices.Clone(p.Prices), func(k knownPrices) bool { return k.Instance == instance })
	if len(others) == 0 {
		return nil
	}
	best := slices.MinFunc(others, func(a, b knownPrices) int { return cmp.Compare(a.Gap, b.Gap) })
	good := slices.DeleteFunc(others, func(k knownPrices) bool { return k.Gap > wellShort*best.Gap || len(k.Prices) != len(best.Prices) })
	mean = make([]float64, len(best.Prices))
	for _, known := range good {
		floats.AddScaled(mean, 1/float64(len(good)), known.Prices)
	}
	return mean
}
