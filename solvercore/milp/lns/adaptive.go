package lns

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// Work is counted in LP iterations.
const (
	// minEffort is the work of one sub-MIP at first. A model with many rows gets one iteration for each rowsPerIteration.
	minEffort, rowsPerIteration = 2500, 3
	// Each failure raises the effort by effortGrowth, up to maxEffort times the first.
	effortGrowth, maxEffort = 1.04, 10
	// Setting a sub-MIP up costs about setUpWork, and an iteration for each termsPerIteration of the model.
	setUpWork, termsPerIteration = 100, 200
	subMIPNodes                  = 50
	// A sub-MIP stops once it has less than subMIPGap of the solve's gap left to gain.
	subMIPGap = 0.01
	// memory is the weight of a destroyer's earlier steps against its last, and minGapClosed what it is always credited with.
	memory, minGapClosed = 0.8, 0.005
)

// Adaptive is large neighbourhood search beside an engine's own (after Hendel, 2022). It favours the destroyers that have
// closed most of the gap for their work, and sizes each so that its sub-MIPs are just solved.
type Adaptive struct {
	model  *milp.Model
	graph  *graph // made at the first step
	random *rand.Rand
	arms   []arm
	// effort is the work that a sub-MIP should take.
	effort, firstEffort float64
	turns               turns
}

var _ driver.Improver = (*Adaptive)(nil)

// arm is a destroyer with its record. Its gain and work are moving averages.
type arm struct {
	destroyer
	size, gapClosed, work float64
	steps                 int
}

// NewAdaptive prepares the search for one solve of a model with integer columns. It is repeatable.
func NewAdaptive(model *milp.Model) *Adaptive {
	effort := max(minEffort, float64(len(model.Rows))/rowsPerIteration)
	s := &Adaptive{model: model, random: rand.New(rand.NewPCG(0, 0)), effort: effort, firstEffort: effort, turns: newTurns(effort)}
	for _, d := range destroyers {
		s.arms = append(s.arms, arm{destroyer: d, size: d.firstSize})
	}
	return s
}

// Due implements [driver.Improver].
func (s *Adaptive) Due(iterations int64) bool { return s.turns.due(iterations) }

// Step implements [driver.Improver].
func (s *Adaptive) Step(subMIPs driver.SubMIPs) {
	if s.graph == nil {
		s.graph = newGraph(s.model)
	}
	chosen := s.choose()
	before := subMIPs.Progress()
	gap := gapOf(before)
	near := newAround(s.graph, subMIPs.Incumbent(), s.random)
	guess := near.guess(chosen.free(near, int(chosen.size)))

	finished, iterations := subMIPs.Search(guess, milp.Limits{Nodes: subMIPNodes, AbsoluteGap: subMIPGap * gap}, s.random.Int64N(math.MaxInt16))
	gapClosed := math.Abs(subMIPs.Progress().Objective-before.Objective) / gap
	work := float64(iterations) + setUpWork + float64(len(s.model.Index))/termsPerIteration

	chosen.record(gapClosed, work)
	switch {
	case !finished || work > s.effort:
		chosen.resize(-1, chosen.most(near))
	case gapClosed < subMIPGap || work < s.effort/2:
		chosen.resize(1, chosen.most(near))
	}
	if gapClosed < subMIPGap {
		s.effort = min(s.effort*effortGrowth, maxEffort*s.firstEffort)
	}
	s.turns.charge(gapClosed, work, s.effort)
}

// gapOf is the absolute gap. While there is no bound, zero stands for one.
func gapOf(progress milp.Progress) float64 {
	gap := progress.Distance()
	if math.IsInf(gap, 0) {
		gap = math.Abs(progress.Objective)
	}
	return max(gap, milp.Tolerance)
}

// choose gives each destroyer one step, and then a share of the work in proportion to what it has gained.
func (s *Adaptive) choose() *arm {
	weights := make([]float64, len(s.arms))
	for k, a := range s.arms {
		if a.steps == 0 {
			return &s.arms[k]
		}
		weights[k] = (a.gapClosed + minGapClosed) / a.work
	}
	return &s.arms[int(distuv.NewCategorical(weights, s.random).Rand())]
}

func (a *arm) record(gapClosed, work float64) {
	a.steps++
	weight := max(1-memory, 1/float64(a.steps))
	a.gapClosed += weight * (gapClosed - a.gapClosed)
	a.work += weight * (work - a.work)
}

// resize goes up or down, by less as the steps add up.
func (a *arm) resize(direction float64, most int) {
	const minChange, maxShare = 0.15, 0.75
	change := max(1/math.Sqrt(float64(a.steps)), minChange)
	a.size = max(min(a.size*math.Pow(1+change, direction), maxShare*float64(most)), 1)
}
