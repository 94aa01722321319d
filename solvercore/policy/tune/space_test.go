package tune

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

func randomSpace(random *rand.Rand) Space {
	const factors = 6
	space := Space{{Name: "engine", Levels: []factor.Level{{Name: "a"}, {Name: "b"}}}}
	for k := range factors {
		f := factor.Of(fmt.Sprint(k), 1, factor.Level{Name: "1"}, factor.Level{Name: "2", Withheld: random.IntN(5) == 0})
		f.Engine = []string{"", "a", "b"}[random.IntN(3)]
		for level := range f.Levels {
			if random.IntN(4) == 0 {
				f.Levels[level].Masks = []string{fmt.Sprint(random.IntN(factors))}
			}
		}
		space = append(space, f)
	}
	return space
}

// total is minus infinity for levels that cannot be chosen together.
func total(space Space, gains [][]float64, levels []int) (sum float64) {
	for k, level := range levels {
		for other := range space {
			if space.masks(k, level, other) && levels[other] > 0 || space[k].Levels[level].Withheld {
				return math.Inf(-1)
			}
		}
		sum += gains[k][level]
	}
	return sum
}

func TestTheBestChoiceIsThatOfBruteForce(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		space := randomSpace(random)
		gains, combinations := make([][]float64, len(space)), 1
		for k, f := range space {
			gains[k] = []float64{0, random.NormFloat64(), random.NormFloat64()}
			combinations *= len(f.Levels)
		}
		want, levels := math.Inf(-1), make([]int, len(space))
		for combination := range combinations {
			for k, f := range space {
				levels[k] = combination % len(f.Levels)
				combination /= len(f.Levels)
			}
			want = max(want, total(space, gains, levels))
		}
		choice := space.maximise(func(k, level int) float64 { return gains[k][level] })
		for k, f := range space {
			levels[k] = choice.Index(f)
		}
		if got := total(space, gains, levels); got != want {
			t.Errorf("seed %d: %v gains %v, and the best %v", seed, choice, got, want)
		}
	}
}
