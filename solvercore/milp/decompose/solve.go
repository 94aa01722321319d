package decompose

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

const (
	// The shares of the gap limit, and the nodes, to which a pricing problem and the integer master are solved.
	pricingGapShare, masterGapShare = 0.25, 0.1
	pricingNodes, masterNodes       = 300, 100
	// The box's first radius, in typical costs for each unit of a linking row: round zero, and round learned multipliers.
	coldStep, warmStep = 0.2, 0.05
	// Rounds end once maxStale in a row have not closed a share minGain of the gap.
	maxStale, minGain = 3, 0.05
	// With no solution there is no gap, so the bound must rise by this share of itself.
	minRise = 1e-3
)

// The master problems are small, with dense rows and a nearly tight LP. Where this engine is missing, another's defaults serve.
const masterEngine = "scip"

var masterParams = driver.ParseParams("separating/emphasis=off presolving/emphasis=off branching/pscost/priority=99999")

// generation is column generation: it alternates between the pricing problems under given multipliers, and the
// multipliers that their proposals call for.
type generation struct {
	*pool
	root  driver.Root
	units []float64 // by linking row: the typical cost of one unit of it

	centre    []float64 // the multipliers with the highest value so far
	value     float64   // of the blocks' best proposals under them
	step      float64
	predicted float64 // the value that the latest multipliers would have if there were no other proposals

	bound, objective float64
}

// Solve gives a solve bounds and solutions until it has enough, or they stop improving. It begins with the multipliers,
// if there is one for each linking row, and with the proposals in some guesses at the whole model.
// It returns the best multipliers that it tried, or nil.
func (b *Blocks) Solve(root driver.Root, multipliers []float64, guesses [][]float64) []float64 {
	g := &generation{
		pool: b.newPool(), root: root, units: b.units(),
		centre: multipliers, step: warmStep, value: -milp.Inf, bound: -milp.Inf, objective: milp.Inf,
	}
	if len(multipliers) != len(b.links) {
		g.centre, g.step = make([]float64, len(b.links)), coldStep
	}
	for _, guess := range guesses {
		g.addWhole(guess)
	}
	g.solveIntegerMaster()
	for stale := 0; stale < maxStale && root.ShouldContinue(); {
		bound, distance := g.bound, g.objective-g.bound
		g.price(g.nextMultipliers())
		g.solveIntegerMaster()
		gapClosed := g.objective-g.bound < (1-minGain)*distance
		boundRose := math.IsInf(g.objective, 0) && g.bound-bound > minRise*math.Abs(g.bound)
		stale++
		if gapClosed || boundRose {
			stale = 0
		}
	}
	if math.IsInf(g.value, 0) {
		return nil
	}
	return g.centre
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

func (g *generation) everyBlockProposed() bool {
	return !slices.ContainsFunc(g.proposals, func(proposals []proposal) bool { return len(proposals) == 0 })
}

func (g *generation) nextMultipliers() []float64 {
	multipliers := slices.Clone(g.centre)
	if g.everyBlockProposed() {
		radius := make([]float64, len(multipliers))
		for k := range radius {
			radius[k] = g.step * g.units[k]
		}
		result := g.root.Solve(driver.Subproblem{Model: g.dualMaster(g.centre, radius), Engine: masterEngine})[0]
		if result.Values != nil {
			multipliers, g.predicted = result.Values[:len(multipliers)], result.Objective
		}
	}
	// The LP's tolerance must not put a multiplier on a side that a row lacks, or make an unbounded slack pay.
	const shrink = 1 - 1e-6
	for k, i := range g.links {
		multipliers[k] *= shrink
		row := g.model.Rows[i]
		if math.IsInf(milp.Cheapest(-multipliers[k], row.Lower, row.Upper), 0) {
			multipliers[k] = 0
		}
	}
	return multipliers
}

// price solves every block under the multipliers, and moves the box to them if they are better than its centre.
func (g *generation) price(multipliers []float64) {
	constant := g.constantTerm(multipliers)
	if math.IsInf(constant, 0) {
		g.step /= 2
		return
	}
	problems := make([]driver.Subproblem, len(g.blocks))
	for k, block := range g.blocks {
		model := g.pricingProblem(block, multipliers)
		model.Offset = constant / float64(len(problems)) // so that their gaps are shares of the whole's
		problems[k] = driver.Subproblem{Model: model, Start: g.cheapest(k, multipliers).values, GapShare: pricingGapShare, Nodes: pricingNodes}
	}
	var bound, value float64
	for k, result := range g.root.Solve(problems...) {
		g.add(k, result.Values)
		bound += result.Bound
		value += result.Objective
	}
	if bound > g.bound {
		g.bound = bound
		g.root.SetDualBound(g.model.Sense() * bound)
	}
	if math.IsInf(bound, 0) || math.IsInf(value, 0) || value <= g.value {
		g.step /= 2
		return
	}
	if !math.IsInf(g.value, 0) && value-g.value > (g.predicted-g.value)/2 {
		g.step *= 2
	}
	g.centre, g.value = multipliers, value
}

// solveIntegerMaster offers the best combination of the known proposals.
func (g *generation) solveIntegerMaster() {
	if !g.everyBlockProposed() {
		return
	}
	model, whole := g.integerMaster()
	master := driver.Subproblem{Model: model, Engine: masterEngine, Params: masterParams, GapShare: masterGapShare, Nodes: masterNodes}
	result := g.root.Solve(master)[0]
	if result.Values == nil {
		return
	}
	if best := g.root.Complete(whole(result.Values), 0); best != nil {
		g.objective = g.model.Sense() * g.model.Objective(best)
	}
}
