package policy

import (
	"slices"
	"testing"
)

func TestPricesComeFromOtherInstancesThatGotClose(t *testing.T) {
	var past pastSolutions
	for instance, gap := range []float64{0.5, 0.01, 0.015, 0.001} {
		past.addPrices(knownPrices{instance, gap, []float64{float64(instance), -2}})
	}
	for without, want := range map[int][]float64{3: {1.5, -2}, -1: {3, -2}} {
		if got := past.pricesWithout(without); !slices.Equal(got, want) {
			t.Errorf("without %d: got %v, want %v", without, got, want)
		}
	}
	for range mostPrices {
		past.addPrices(knownPrices{9, 1, []float64{7}})
	}
	if got := past.pricesWithout(9); got != nil {
		t.Errorf("the oldest were kept: %v", got)
	}
}
