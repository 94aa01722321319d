package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// screen scores rows at one setting of the variables. A row is not judged as it stands there, but after
// the step that would mend its constraints, with the slopes of the anchor's row standing in for its own.
func (r *round) screen() []entrant {
	const stepScale, longestStep, sweeps, violationPrice = 0.1, 0.4, 4, 5
	anchor, whole := r.incumbent, r.whole()
	if r.rng.IntN(3) == 0 {
		anchor = r.leaders[r.rng.IntN(len(r.leaders))]
	}
	x, local := r.position(anchor.Design), sqp.NewLocal(len(r.outputs), len(r.relaxed))
	r.setRow(r.point, anchor.Row)
	r.setPosition(r.point, r.rates, x)
	r.predict(stance{}, local)
	model := sqp.NewQuadratic(len(r.outputs), r.equalities, len(x))
	model.SetIdentity(stepScale)
	model.SetBox(x, whole.lower, whole.upper, longestStep)
	model.Prepare(local.Gradients)

	view, window := stance{}, min(max(r.Catalog.Len()/12, leastScreened), mostScreened)
	if r.rng.IntN(2) == 0 {
		view, window = screeningHope, window/4
	}
	var entrants []entrant
	values := &sqp.Local{Values: local.Values}
	for _, row := range r.rowsToScreen(anchor.Row, window) {
		r.setRow(r.point, row)
		r.predict(view, values)
		model.Forget()
		step := model.Solve(values.Values, sweeps)
		entrants = append(entrants, entrant{row, floats.AddTo(make([]float64, len(x)), x, step), whole, -model.Predicted(values.Values, violationPrice)})
	}
	slices.SortStableFunc(entrants, byScore)
	r.state.Shortlist = nil
	for _, e := range entrants[:min(shortlisted, len(entrants))] {
		r.state.Shortlist = append(r.state.Shortlist, e.row)
	}
	return r.pick(entrants)
}

// pick takes the first of the screened rows, and some from further down, as the linearisation errs in the same way each time.
func (r *round) pick(entrants []entrant) []entrant {
	entrants = slices.DeleteFunc(entrants, func(e entrant) bool { return len(entrants) > quickSolves && r.rng.IntN(1+r.visits[e.row]) > 0 })
	for i := quickSolves / 2; i < min(quickSolves, len(entrants)); i++ {
		other := i + int(math.Pow(float64(len(entrants)-i), r.rng.Float64())) - 1
		entrants[i], entrants[other] = entrants[other], entrants[i]
	}
	return entrants[:min(quickSolves, len(entrants))]
}

// rowsToScreen are the shortlist, the rows that differ from the anchor's in one table, and a random window.
func (r *round) rowsToScreen(anchor, window int) []int {
	rows := append(space.SampleRows(r.rng, r.Catalog.Len(), window), r.state.Shortlist...)
	if tables := r.Catalog.Tables; len(tables) > 1 {
		for t, table := range tables {
			for _, part := range space.SampleRows(r.rng, table.Len(), window/len(tables)) {
				rows = append(rows, r.Catalog.WithPart(anchor, t, part))
			}
		}
	}
	slices.Sort(rows)
	return slices.DeleteFunc(slices.Compact(rows), func(row int) bool {
		return row == r.incumbent.Row || float64(r.visits[row]) >= r.Size()/float64(r.Catalog.Len())
	})
}
