// Package lns repairs and improves a solution by large neighbourhood search (Shaw, 1998): it frees a few integer columns
// at a time, fixes the others, and solves that sub-MIP. The neighbourhoods follow the constraint graph.
// [Search] runs before an engine's own search, and [Adaptive] beside it.
package lns

import (
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

const (
	// Neighbourhoods have minFree integer columns at first, and growth times as many once a sweep gains little.
	// None has more than a quarter of the model's.
	minFree, maxFree, growth = 128, 512, 4
	// maxViolated rows are worth repairing. Past that, the guess has little to do with the model.
	maxViolated = 1000
	// minGain is the share of the objective that a sweep must gain to be repeated.
	minGain = 0.002
	// repairGapShare is so large a multiple of the gap limit that the first solutions will meet it.
	repairGapShare = 10
	// sweepGapShare of the gap limit is divided among the sub-MIPs of a sweep. The rest is left to the bound.
	sweepGapShare = 0.5
)

// Search works on one model, within one solve.
type Search struct {
	graph  *graph
	model  *milp.Model
	root   driver.Root
	random *rand.Rand
}

// New prepares a search. It is repeatable.
func New(model *milp.Model, root driver.Root) *Search {
	return &Search{graph: newGraph(model), model: model, root: root, random: rand.New(rand.NewPCG(0, 0))}
}

// Repair frees the columns round each row that a guess violates, and more of them until there is a solution.
// The guess is NaN where it has no value. Repair returns the solve's incumbent, or nil.
func (s *Search) Repair(guess []float64) []float64 {
	violated := s.model.Fix(guess).Violated
	if len(violated) > maxViolated {
		return s.root.Incumbent()
	}
	for more := minFree; more <= maxFree; more *= growth {
		var free []int32
		for _, row := range violated {
			columns, _ := s.model.Terms(row)
			free = append(free, s.graph.neighbourhood(columns, len(columns)+more, s.random)...)
		}
		best := s.root.Complete(s.model.IntegersOf(guess, free...), repairGapShare)
		if best != nil || violated == nil || !s.root.CanComplete() {
			return best
		}
	}
	return nil
}

// Improve sweeps the model for as long as that improves the solve's incumbent, if it has one.
func (s *Search) Improve() {
	if s.root.Incumbent() == nil {
		return
	}
	for size := minFree; size <= maxFree && s.root.CanComplete(); {
		before := s.model.Objective(s.root.Incumbent())
		count := min(size, (len(s.graph.integers)+3)/4)
		s.sweep(count)
		gain := math.Abs(before - s.model.Objective(s.root.Incumbent()))
		if gain > minGain*math.Abs(before) {
			continue
		}
		if count < size {
			return
		}
		size *= growth
	}
}

// sweep solves as many sub-MIPs as could free every integer column once. Each begins at one that has not been free yet.
func (s *Search) sweep(count int) {
	integers := s.graph.integers
	gapShare := sweepGapShare * float64(count) / float64(len(integers))
	freed, left := make([]bool, len(s.model.Columns)), len(integers)
	for _, k := range s.random.Perm(len(integers)) {
		if left <= 0 || !s.root.CanComplete() {
			return
		}
		if freed[integers[k]] {
			continue
		}
		left -= count
		free := s.graph.neighbourhood(integers[k:k+1], count, s.random)
		for _, j := range free {
			freed[j] = true
		}
		s.root.Complete(s.model.IntegersOf(s.root.Incumbent(), free...), gapShare)
	}
}
