package auto

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// A challenge narrows the field in three stages, each dearer for each entrant than the last.
const (
	// screened rows are scored by one linearised step. The window is drawn afresh each time, so a large
	// catalogue is covered over several challenges, and the shortlist keeps what they found.
	leastScreened, mostScreened = 1000, 8000
	shortlisted                 = 48
	// quickSolves of the screened rows, and some random starts, get a few iterations.
	quickSolves, randomStarts, quickIterations = 24, 8, 3
	// followedUp recent trials enter again if they were better than the incumbent, but infeasible.
	followedUp = 6
	// finalists are solved in full, from the first mostTried entrants, as some lead to designs that are known.
	finalists, mostTried = 3, 20
	// The doubts are in the warped units; see [round.promise].
	quickDoubt, finalDoubt = 0.05, 0.02
	// daringShare of the challenges look where the models are least sure.
	daringShare = 0.3
)

var (
	curious = stance{cost: -0.5, inequality: 0.3, margin: 5e-4}
	daring  = stance{cost: -1.5, inequality: -1}
	// screeningHope is taken in every other challenge, on a quarter of the rows, since uncertainty costs more to compute.
	screeningHope = stance{cost: -1.5, inequality: -1.5}
)

// entrant is a row with a starting position.
type entrant struct {
	row    int
	x      []float64
	within box
	score  float64
}

func byScore(a, b entrant) int { return cmp.Compare(b.score, a.score) }

func (r *round) challenge() *candidate {
	entrants := slices.Concat(r.screen(), r.neighbours(), r.otherEntrants())
	for i := range entrants {
		e := &entrants[i]
		solution := r.solve(e.row, e.x, e.within, stance{}, quickIterations)
		e.x, e.score = solution.X, r.promise(e.row, solution, quickDoubt)-r.familiarity(e.row)
	}
	slices.SortStableFunc(entrants, byScore)
	view := curious
	if r.rng.Float64() < daringShare {
		view = daring
	}
	var best *candidate
	var solved []int
	for _, e := range entrants[:min(len(entrants), mostTried)] {
		if len(solved) == finalists {
			break
		}
		if slices.Contains(solved, e.row) && r.Catalog.Len() >= finalists {
			continue
		}
		found := r.complete(e.row, e.x, e.within, view, finalDoubt)
		if found == nil || r.isKnown(found.design) {
			continue
		}
		solved = append(solved, e.row)
		if found.score -= r.familiarity(e.row); best == nil || found.score > best.score {
			best = found
		}
	}
	return best
}

// familiarity discounts a row that has had its chances, since a model that errs there would keep choosing it.
func (r *round) familiarity(row int) float64 { return 0.7 * math.Log1p(float64(r.visits[row])) }

// isKnown reports whether a design is next to an earlier one, with no prospect of taking the lead.
// The incumbent's own neighbourhood is left to the trust region.
func (r *round) isKnown(design space.Design) bool {
	const neighbourhood = 0.02
	x := r.position(design)
	isNear := func(trial *search.Trial) bool {
		return trial.Row == design.Row && floats.Distance(x, r.position(trial.Design), math.Inf(1)) < neighbourhood
	}
	if isNear(r.incumbent) {
		return true
	}
	near := 0
	for _, trial := range r.history.Trials {
		if isNear(trial) {
			near++
		}
	}
	return near >= mostRepeats || near > 0 && r.outputs[0].Mean(r.pointOf(design)) > r.toBeat
}

// mostRepeats is how often a challenger may try one neighbourhood, as it may need to before it lands inside the constraints.
const mostRepeats = 6

// otherEntrants are the leading rows from where they did best, the incumbent with an integer moved, and random starts.
func (r *round) otherEntrants() (entrants []entrant) {
	if len(r.relaxed) == 0 {
		return nil
	}
	whole := r.whole()
	for _, leader := range r.leaders[1:] {
		entrants = append(entrants, entrant{row: leader.Row, x: r.position(leader.Design), within: whole})
	}
	for range min(4*len(r.integers), randomStarts) {
		j, within, leader := r.integers[r.rng.IntN(len(r.integers))], r.whole(), r.someLeader()
		within.lower[j] = r.level(j, leader.Values[j]+float64(r.rng.IntN(2)*2-1))
		if r.rng.IntN(3) == 0 {
			within.lower[j] = r.level(j, r.Variables[j].At(r.rng.Float64()))
		}
		within.upper[j] = within.lower[j]
		entrants = append(entrants, entrant{row: leader.Row, x: r.position(leader.Design), within: within})
	}
	for i := range randomStarts {
		row := r.rng.IntN(r.Catalog.Len())
		if i%2 == 0 {
			row = r.someLeader().Row
		}
		entrants = append(entrants, entrant{row: row, x: r.randomPosition(whole), within: whole})
	}
	for _, trial := range r.history.Trials[max(len(r.history.Trials)-followedUp, 0):] {
		if trial.Row != r.incumbent.Row && trial.Violation > 0 && trial.Cost < r.incumbent.Cost {
			entrants = append(entrants, entrant{row: trial.Row, x: r.position(trial.Design), within: whole})
		}
	}
	return entrants
}

// neighbours are untried rows that differ from the incumbent's in one table, by a part that is much like its own.
func (r *round) neighbours() (entrants []entrant) {
	const count, compared = 8, 2000
	if len(r.Catalog.Tables) == 0 {
		return nil
	}
	table, centre, other := r.rng.IntN(len(r.Catalog.Tables)), r.pointOf(r.incumbent.Design), r.pointOf(r.incumbent.Design)
	x, whole := r.position(r.incumbent.Design), r.whole()
	for _, part := range space.SampleRows(r.rng, r.Catalog.Tables[table].Len(), compared) {
		if row := r.Catalog.WithPart(r.incumbent.Row, table, part); r.visits[row] == 0 {
			r.setRow(other, row)
			entrants = append(entrants, entrant{row, x, whole, -squaredDistance(centre, other) * r.rng.ExpFloat64()})
		}
	}
	slices.SortStableFunc(entrants, byScore)
	return entrants[:min(count, len(entrants))]
}

// someLeader favours the better ones.
func (r *round) someLeader() *search.Trial {
	return r.leaders[r.rng.IntN(1+r.rng.IntN(len(r.leaders)))]
}

// wander is for when the models have no new idea. Of some random designs that should not fail, it takes
// the one whose cost is most hopeful, which is how a basin that they know nothing of gets found.
func (r *round) wander() (best *candidate) {
	const draws = 32
	at := &sqp.Local{Values: make([]float64, len(r.outputs))}
	for range draws {
		design := r.Random(r.rng)
		r.setRow(r.point, design.Row)
		r.setPosition(r.point, r.rates, r.position(design))
		r.predict(hopeful, at)
		if r.batch.IsNew(design) && !r.expectsFailure(at.Values) && (best == nil || -at.Values[0] > best.score) {
			best = &candidate{design, -at.Values[0]}
		}
	}
	return best
}
