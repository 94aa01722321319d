package split

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

const (
	// Shares of the gap limit to which a block is solved, and to which the plans are chosen.
	blockShare, choiceShare = 0.25, 0.1
	blockNodes, choiceNodes = 300, 100
	// The first steps of the prices, in typical costs for each unit of a link: from zero, and from learned ones.
	coldStep, warmStep = 0.2, 0.05
	// Rounds end once mostStale in a row have not closed a share leastGain of the gap.
	mostStale, leastGain = 3, 0.05
)

// choiceParams suit a small model of dense rows whose LP is nearly tight.
var choiceParams = driver.Params{scip.SeparatingEmphasis: "off", scip.PresolvingEmphasis: "off", "branching/pscost/priority": "99999"}

// solver alternates between the blocks under given prices, and the prices that their plans call for (column generation,
// with the prices kept within a step of the best so far).
type solver struct {
	*book
	prelude driver.Root
	units   []float64 // by link: the typical cost of one unit of it

	best     []float64 // the prices with the highest value so far
	value    float64   // of the blocks' best plans under them
	step     float64
	promised float64 // the value that the latest prices would have if there were no other plans

	bound, objective float64
}

// Solve gives a solve bounds and solutions until it has enough, or they stop improving. It begins with the prices, if
// there is one for each link, and with the plans in some past points. It returns the best prices that it tried, or nil.
func (b *Blocks) Solve(prelude driver.Root, prices []float64, past [][]float64) []float64 {
	s := &solver{book: b.newBook(), prelude: prelude, units: b.units(), best: prices, step: warmStep, value: -milp.Inf, bound: -milp.Inf, objective: milp.Inf}
	if len(prices) != len(b.links) {
		s.best, s.step = make([]float64, len(b.links)), coldStep
	}
	for _, point := range past {
		s.addWhole(point)
	}
	s.choose()
	for stale := 0; stale < mostStale && prelude.ShouldContinue(); {
		bound, distance := s.bound, s.objective-s.bound
		s.round(s.nextPrices())
		s.choose()
		// With no solution there is no gap, so the bound must rise by itself.
		const leastRise = 1e-3
		if s.objective-s.bound < (1-leastGain)*distance || math.IsInf(s.objective, 0) && s.bound-bound > leastRise*math.Abs(s.bound) {
			stale = 0
		} else {
			stale++
		}
	}
	if math.IsInf(s.value, 0) {
		return nil
	}
	return s.best
}

func (b *Blocks) units() (units []float64) {
	var cost float64
	for _, column := range b.model.Columns {
		cost += math.Abs(column.Cost) / float64(len(b.model.Columns))
	}
	for _, i := range b.links {
		_, coefficients := b.model.Terms(i)
		var sum float64
		for _, value := range coefficients {
			sum += math.Abs(value)
		}
		units = append(units, cost*float64(len(coefficients))/sum)
	}
	return units
}

func (s *solver) complete() bool {
	return !slices.ContainsFunc(s.plans, func(plans []plan) bool { return len(plans) == 0 })
}

func (s *solver) nextPrices() []float64 {
	prices := slices.Clone(s.best)
	if s.complete() {
		radius := make([]float64, len(prices))
		for k := range radius {
			radius[k] = s.step * s.units[k]
		}
		if result := s.prelude.Solve(driver.Subproblem{Model: s.pricing(s.best, radius), Engine: scip.Name})[0]; result.Values != nil {
			prices, s.promised = result.Values[:len(prices)], result.Objective
		}
	}
	// The LP's tolerance must not price a side that a link lacks, or make an unbounded slack pay.
	const shrink = 1 - 1e-6
	for k, i := range s.links {
		if prices[k] *= shrink; math.IsInf(milp.Cheapest(-prices[k], s.model.Rows[i].Lower, s.model.Rows[i].Upper), 0) {
			prices[k] = 0
		}
	}
	return prices
}

// round solves every block under the prices.
func (s *solver) round(prices []float64) {
	rest, sides := s.rest(prices), make([]driver.Subproblem, len(s.blocks))
	if math.IsInf(rest, 0) {
		s.step /= 2
		return
	}
	for k, block := range s.blocks {
		sides[k] = driver.Subproblem{Model: s.priced(block, prices), Start: s.cheapest(k, prices).values, GapShare: blockShare, Nodes: blockNodes}
		sides[k].Model.Offset = rest / float64(len(sides)) // so that their gaps are shares of the whole's
	}
	var bound, value float64
	for k, result := range s.prelude.Solve(sides...) {
		s.add(k, result.Values)
		bound, value = bound+result.Bound, value+result.Objective
	}
	if bound > s.bound {
		s.bound = bound
		s.prelude.SetDualBound(s.model.Sense() * bound)
	}
	if math.IsInf(bound, 0) || math.IsInf(value, 0) || value <= s.value {
		s.step /= 2
		return
	}
	if !math.IsInf(s.value, 0) && value-s.value > (s.promised-s.value)/2 {
		s.step *= 2
	}
	s.best, s.value = prices, value
}

// choose offers the best combination of the known plans.
func (s *solver) choose() {
	if !s.complete() {
		return
	}
	model, whole := s.choosing()
	if result := s.prelude.Solve(driver.Subproblem{Model: model, Engine: scip.Name, Params: choiceParams, GapShare: choiceShare, Nodes: choiceNodes})[0]; result.Values != nil {
		if best := s.prelude.Complete(whole(result.Values), 0); best != nil {
			s.objective = s.model.Sense() * s.model.Objective(best)
		}
	}
}
