package auto

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
)

const (
	fullIterations, roundingIterations = 25, 6
	// maxBranched discrete axes are tried both ways in one design. Any others go to the nearest level.
	maxBranched = 6
)

// complete solves for a row with the discrete axes relaxed, and then puts those on levels.
// It returns nil if the design is not new, or is likely to fail.
func (r *round) complete(from start, view kappas, floor float64) *candidate {
	solution := r.solve(from, view, fullIterations)
	if len(r.discrete) > 0 {
		from.x = solution.X
		rounded := r.dive(from, view)
		solution = r.solve(r.descend(rounded, from.within, view), view, fullIterations)
	}
	design, _ := r.Repair(r.design(from.row, solution.X), r.rng)
	if !r.batch.Accepts(design) || r.expectsFailure(solution.Values) {
		return nil
	}
	solution.X = r.position(design)
	return &candidate{design, r.logExpectedImprovement(r.rowOf(design), solution, floor)}
}

// dive fixes the discrete axes one by one, each on its better side, and solves again for the rest.
func (r *round) dive(from start, view kappas) start {
	from.within = from.within.clone()
	for turn, k := range r.rng.Perm(len(r.discrete)) {
		j := r.discrete[k]
		index := r.axes[j].indexAt(from.x[j])
		nearer := math.Round(index)
		from.within.fix(j, r.axes[j].positionOf(nearer))
		if turn >= maxBranched || math.Abs(index-nearer) < 1e-6 {
			continue
		}
		solution := r.solve(from, view, roundingIterations)
		from.within.fix(j, r.axes[j].positionOf(math.Floor(index)+math.Ceil(index)-nearer))
		if other := r.solve(from, view, roundingIterations); other.Merit < solution.Merit {
			solution = other
		} else {
			from.within.fix(j, r.axes[j].positionOf(nearer))
		}
		from.x = solution.X
	}
	for _, j := range r.discrete {
		from.x[j] = from.within.lower[j]
	}
	return from
}

// move takes a discrete axis to another level.
type move struct {
	axis     int
	position float64
	// change is what it does to each function.
	change []float64
}

const (
	maxDescents = 6
	// checkedPairs of moves are predicted in full, of those whose summed changes look best.
	checkedPairs = 12
)

// descend is a local search over the levels, by moves of one axis or two. Rounding leaves a design outside a tight
// constraint or well inside it, and a pair of moves can trade one axis against another along it.
// It passes over known designs, and so also finds the next best when the best has been tried.
func (r *round) descend(from start, within box, view kappas) start {
	if len(r.discrete) < len(r.axes) && len(r.discrete) < 3 {
		return from // the continuous axes take up the slack
	}
	valuesAt := func(x []float64) []float64 { return r.valuesAt(from.row, x, view) }
	isNew := func(x []float64) bool { return r.batch.Accepts(r.design(from.row, x)) }
	x, values := slices.Clone(from.x), valuesAt(from.x)
	merit := r.merit(values)
	if len(r.discrete) == len(r.axes) && !isNew(x) {
		merit = math.Inf(1)
	}
	for range maxDescents {
		var best []float64
		try := func(next []float64) []float64 {
			nextValues := valuesAt(next)
			if nextMerit := r.merit(nextValues); nextMerit < merit && isNew(next) {
				best, merit = next, nextMerit
			}
			return nextValues
		}
		moves := r.movesFrom(x, within)
		for i := range moves {
			moves[i].change = try(moved(x, moves[i]))
			for f := range values {
				moves[i].change[f] -= values[f]
			}
		}
		for _, pair := range r.bestPairs(moves, values) {
			try(moved(x, pair[0], pair[1]))
		}
		if best == nil {
			break
		}
		x, values = best, valuesAt(best)
	}
	from.x = x
	for _, j := range r.discrete {
		from.within.fix(j, x[j])
	}
	return from
}

func moved(x []float64, moves ...move) []float64 {
	x = slices.Clone(x)
	for _, m := range moves {
		x[m.axis] = m.position
	}
	return x
}

func (r *round) movesFrom(x []float64, within box) (moves []move) {
	const slack = 1e-9
	for _, j := range r.discrete {
		index := math.Round(r.axes[j].indexAt(x[j]))
		for _, step := range []float64{-2, -1, 1, 2} {
			position := r.axes[j].positionOf(index + step)
			isLevel := index+step >= 0 && index+step < r.axes[j].Levels()
			if isLevel && position >= within.lower[j]-slack && position <= within.upper[j]+slack {
				moves = append(moves, move{axis: j, position: position})
			}
		}
	}
	return moves
}

// bestPairs takes the changes of two moves to add up. The best come first.
func (m *surrogate) bestPairs(moves []move, values []float64) (pairs [][2]move) {
	var merits []float64
	sum := make([]float64, len(values))
	for a := range moves {
		for b := range a {
			if moves[a].axis == moves[b].axis {
				continue
			}
			for f := range sum {
				sum[f] = values[f] + moves[a].change[f] + moves[b].change[f]
			}
			merit := m.merit(sum)
			if len(merits) == checkedPairs && merit >= merits[checkedPairs-1] {
				continue
			}
			place, _ := slices.BinarySearch(merits, merit)
			kept := min(len(merits)+1, checkedPairs)
			merits = slices.Insert(merits, place, merit)[:kept]
			pairs = slices.Insert(pairs, place, [2]move{moves[a], moves[b]})[:kept]
		}
	}
	return pairs
}

// merit is the objective plus the price of the violations, as in [sqp.Solution].
func (m *surrogate) merit(values []float64) float64 {
	merit := values[0]
	for i, value := range values[1:] {
		if i+1 >= len(values)-len(m.equalities) {
			value = math.Abs(value)
		}
		merit += sqp.MaxMultiplier * max(value, 0)
	}
	return merit
}
