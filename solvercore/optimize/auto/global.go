package auto

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// A global proposal narrows the field in three stages, each dearer for each start than the last: screening, quick solves and full ones.
const (
	// quickSolves of the screened rows, and some random starts, get a few iterations.
	quickSolves, randomStarts, quickIterations = 24, 8, 3
	// followedUp recent trials start again if they were better than the incumbent, but infeasible.
	followedUp = 6
	// finalists are solved in full, from the first maxTried starts, as some lead to designs that are known.
	finalists, maxTried = 3, 20
	// The floors on the deviations are in the warped units; see [round.logExpectedImprovement].
	quickFloor, finalFloor = 0.05, 0.02
	// optimisticShare of the proposals look where the models are least sure.
	optimisticShare = 0.3
	// maxRepeats is how often one neighbourhood may be tried, as it may need to be before a design lands inside the constraints.
	maxRepeats = 6
)

// start is a row, with a position from which to solve for it.
type start struct {
	row    space.Row
	x      []float64
	within box
	score  float64
	// pull is nil but for a probe.
	pull *pull
}

func byScore(a, b start) int { return cmp.Compare(b.score, a.score) }

func (r *round) global() *candidate {
	starts := slices.Concat(r.screen(), r.similarRows(), r.otherStarts())
	for i := range starts {
		s := &starts[i]
		solution := r.solve(*s, atMean, quickIterations)
		s.x, s.score = solution.X, r.logExpectedImprovement(s.row, solution, quickFloor)-r.revisitPenalty(s.row)
	}
	slices.SortStableFunc(starts, byScore)
	view := mildlyOptimistic
	if r.rng.Float64() < optimisticShare {
		view = optimistic
	}
	var best *candidate
	var solved []space.Row
	for _, s := range starts[:min(len(starts), maxTried)] {
		if len(solved) == finalists {
			break
		}
		if slices.Contains(solved, s.row) && r.rowCount >= finalists {
			continue
		}
		found := r.complete(s, view, finalFloor)
		if found == nil || r.isKnown(found.design) {
			continue
		}
		solved = append(solved, s.row)
		found.score -= r.revisitPenalty(s.row)
		best = better(best, found)
	}
	return best
}

// revisitPenalty discounts a row that has had its chances, since a model that errs there would keep choosing it.
func (r *round) revisitPenalty(row space.Row) float64 {
	if r.rowCount == 1 {
		return 0
	}
	return 0.7 * math.Log1p(float64(r.visits[row]))
}

// isKnown reports whether a design is next to an earlier one, with no prospect of taking the lead.
// The incumbent's own neighbourhood is left to the trust region.
func (r *round) isKnown(design space.Design) bool {
	const neighbourhood = 0.02
	row, x := r.rowOf(design), r.position(design)
	isNear := func(trial *search.Trial) bool {
		return r.rowOf(trial.Design) == row && floats.Distance(x, r.position(trial.Design), math.Inf(1)) < neighbourhood
	}
	if r.front != nil {
		return false
	}
	if isNear(r.incumbent) {
		return true
	}
	near := 0
	for _, trial := range r.modelled {
		if isNear(trial) {
			near++
		}
	}
	return near >= maxRepeats || near > 0 && r.costs[0].Mean(r.pointOf(design)) > r.toBeat
}

// otherStarts are the leaders, one of them with a discrete axis moved, random designs, and recent near misses.
func (r *round) otherStarts() (starts []start) {
	if len(r.axes) == 0 {
		return nil
	}
	from := func(trial *search.Trial) start {
		return start{row: r.rowOf(trial.Design), x: r.position(trial.Design), within: r.whole()}
	}
	for _, leader := range r.leaders[1:] {
		starts = append(starts, from(leader))
	}
	for range min(4*len(r.discrete), randomStarts) {
		j, moved := r.discrete[r.rng.IntN(len(r.discrete))], from(r.someLeader())
		index := math.Round(r.axes[j].indexAt(moved.x[j])) + float64(r.rng.IntN(2)*2-1)
		if r.rng.IntN(3) == 0 {
			index = math.Round(r.axes[j].indexAt(r.rng.Float64()))
		}
		moved.within.fix(j, r.axes[j].positionOf(index))
		starts = append(starts, moved)
	}
	for i := range randomStarts {
		row := r.randomRow(r.rng)
		if i%2 == 0 {
			row = r.rowOf(r.someLeader().Design)
		}
		starts = append(starts, start{row: row, x: r.whole().random(r.rng), within: r.whole()})
	}
	for _, trial := range r.history.Trials[max(len(r.history.Trials)-followedUp, 0):] {
		if r.rowOf(trial.Design) != r.rowOf(r.incumbent.Design) && !trial.Feasible() && trial.Cost() < r.incumbent.Cost() {
			starts = append(starts, from(trial))
		}
	}
	return starts
}

// similarRows are untried rows that differ from the incumbent's in one table, by a part that is much like its own.
func (r *round) similarRows() (starts []start) {
	const count, compared = 8, 2000
	if len(r.tables) == 0 {
		return nil
	}
	table := r.tables[r.rng.IntN(len(r.tables))]
	centre, other := r.pointOf(r.incumbent.Design), r.pointOf(r.incumbent.Design)
	own, x, whole := r.rowOf(r.incumbent.Design), r.position(r.incumbent.Design), r.whole()
	for _, part := range space.SampleIndexes(r.rng, r.Catalog.Tables[table].Len(), compared) {
		if row := own.With(table, part); r.visits[row] == 0 {
			r.setRow(other, row)
			starts = append(starts, start{row: row, x: x, within: whole, score: -squaredDistance(centre, other) * r.rng.ExpFloat64()})
		}
	}
	slices.SortStableFunc(starts, byScore)
	return starts[:min(count, len(starts))]
}

// someLeader favours the better ones.
func (r *round) someLeader() *search.Trial {
	return r.leaders[r.rng.IntN(1+r.rng.IntN(len(r.leaders)))]
}

// randomFallback is for when the models have no new idea. Of some random designs that should not fail, it takes
// the one with the lowest confidence bound, which is how a basin that they know nothing of gets found.
func (r *round) randomFallback() (best *candidate) {
	const draws = 32
	for range draws {
		design, _ := r.Repair(r.Random(r.rng), r.rng)
		values := r.valuesAt(r.rowOf(design), r.position(design), lowerBound)
		if r.batch.Accepts(design) && !r.expectsFailure(values) {
			best = better(best, &candidate{design, -values[0]})
		}
	}
	return best
}
