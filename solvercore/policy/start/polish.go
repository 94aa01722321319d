package start

import (
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy/near"
)

const (
	// Sub-MIPs open this many integer columns at first, and growth times as many once a sweep gains little.
	// None opens more than a quarter of them.
	fewestOpen, mostOpen, growth = 128, 512, 4
	// mostBroken rows are worth repairing. Past that, the old solution has little to do with the model.
	mostBroken = 1000
	// littleGain is a share of the objective.
	littleGain = 0.002
	// anySolution is a share of the gap limit that the first solutions will meet.
	anySolution = 10
)

// polisher fits an old solution to a new model, and then improves it one neighbourhood at a time.
type polisher struct {
	*near.Graph
	driver.Root
	model  *milp.Model
	random *rand.Rand
}

func polish(model *milp.Model, old []float64, prelude driver.Root) {
	p := polisher{near.NewGraph(model), prelude, model, rand.New(rand.NewPCG(0, 0))}
	best := p.repair(old)
	for open := fewestOpen; best != nil && p.CanComplete() && open <= mostOpen; {
		before := model.Objective(best)
		count := min(open, (len(p.Integers)+3)/4)
		if best = p.sweep(best, count); math.Abs(before-model.Objective(best)) <= littleGain*math.Abs(before) {
			if count < open {
				return
			}
			open *= growth
		}
	}
}

// repair opens the columns round each row that the old solution breaks, and more of them until there is a solution.
func (p polisher) repair(old []float64) (best []float64) {
	broken := p.model.Fix(old).Violated
	if len(broken) > mostBroken {
		return nil
	}
	for more := fewestOpen; more <= mostOpen; more *= growth {
		var open []int32
		for _, row := range broken {
			columns, _ := p.model.Terms(row)
			open = append(open, p.Around(columns, len(columns)+more, p.random)...)
		}
		if best = p.Complete(p.model.IntegersOf(old, open...), anySolution); best != nil || !p.CanComplete() || broken == nil {
			break
		}
	}
	return best
}

// sweep solves as many sub-MIPs as could open every integer column once. Each begins at one that has not been open yet.
func (p polisher) sweep(best []float64, count int) []float64 {
	done, left := make([]bool, len(best)), len(p.Integers)
	for _, k := range p.random.Perm(len(p.Integers)) {
		if left <= 0 || !p.CanComplete() {
			break
		}
		if done[p.Integers[k]] {
			continue
		}
		left -= count
		open := p.Around(p.Integers[k:k+1], count, p.random)
		for _, j := range open {
			done[j] = true
		}
		best = p.Complete(p.model.IntegersOf(best, open...), gapShare*float64(count)/float64(len(p.Integers)))
	}
	return best
}
