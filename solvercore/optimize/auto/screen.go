package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// The window of screened rows is drawn afresh each time, so a large catalogue is covered over several
	// screenings, and the shortlist keeps what they found.
	minScreened, maxScreened = 1000, 8000
	shortlisted              = 48
)

// screen scores rows at one position. A row is not judged as it stands there, but after the step that would
// mend its constraints, with the slopes of the anchor's row standing in for its own.
func (r *round) screen() []start {
	if r.rowCount == 1 {
		return nil
	}
	anchor := r.incumbent
	if r.rng.IntN(3) == 0 {
		anchor = r.leaders[r.rng.IntN(len(r.leaders))]
	}
	view, window := atMean, int(min(max(r.rowCount/12, minScreened), maxScreened))
	if len(r.tables) > 3 {
		window = minScreened // random rows of many tables are of little use
	}
	if r.rng.IntN(2) == 0 {
		view, window = screeningBound, window/4 // uncertainty costs more to compute
	}
	score := r.linearisedScore(r.rowOf(anchor.Design), r.position(anchor.Design), view)
	scored := map[space.Row]bool{r.rowOf(r.incumbent.Design): true}
	var starts []start
	consider := func(rows []space.Row) {
		for _, row := range rows {
			if !scored[row] && float64(r.visits[row]) < r.Size()/r.rowCount {
				starts = append(starts, score(row))
			}
			scored[row] = true
		}
		slices.SortStableFunc(starts, byScore)
	}
	consider(slices.Concat(r.someRows(window), r.state.Shortlist, r.singleChanges(r.rowOf(anchor.Design), window)))
	if len(r.tables) > 2 && len(starts) > 0 {
		consider(r.combineParts(starts[0].row, r.position(anchor.Design)))
	}
	r.state.Shortlist = nil
	for _, s := range starts[:min(shortlisted, len(starts))] {
		r.state.Shortlist = append(r.state.Shortlist, s.row)
	}
	return r.pick(starts)
}

func (r *round) linearisedScore(anchor space.Row, x []float64, view kappas) func(space.Row) start {
	const stepScale, maxStep, sweeps, violationPrice = 0.1, 0.4, 4, 5
	whole, local := r.whole(), sqp.NewLocal(r.functions(), len(x))
	r.moveTo(anchor, x)
	r.predict(atMean, local)
	model := sqp.NewQuadratic(r.functions(), len(r.equalities), len(x))
	model.SetIdentity(stepScale)
	model.SetBox(x, whole.lower, whole.upper, maxStep)
	model.Prepare(local.Gradients)
	values := &sqp.Local{Values: local.Values}
	return func(row space.Row) start {
		r.moveToRow(row)
		r.predict(view, values)
		model.Forget()
		step := model.Solve(values.Values, sweeps)
		return start{row: row, x: floats.AddTo(make([]float64, len(x)), x, step), within: whole, score: -model.Predicted(values.Values, violationPrice)}
	}
}

// pick takes the first of the screened rows, and some from further down, as the linearisation errs in the same way each time.
func (r *round) pick(starts []start) []start {
	starts = slices.DeleteFunc(starts, func(s start) bool { return len(starts) > quickSolves && r.rng.IntN(1+r.visits[s.row]) > 0 })
	for i := quickSolves / 2; i < min(quickSolves, len(starts)); i++ {
		other := i + int(math.Pow(float64(len(starts)-i), r.rng.Float64())) - 1
		starts[i], starts[other] = starts[other], starts[i]
	}
	return starts[:min(quickSolves, len(starts))]
}

func (r *round) someRows(count int) []space.Row {
	var catalog space.Catalog
	for _, t := range r.tables {
		catalog.Tables = append(catalog.Tables, r.Catalog.Tables[t])
	}
	rows := catalog.Sample(r.rng, count)
	if len(r.tables) == len(r.Catalog.Tables) {
		return rows
	}
	for i, sampled := range rows {
		rows[i] = space.Row{}
		for k, t := range r.tables {
			rows[i] = rows[i].With(t, sampled.Part(k))
		}
	}
	return rows
}

// singleChanges are up to count rows that differ from the given one in one table.
func (r *round) singleChanges(row space.Row, count int) (rows []space.Row) {
	if len(r.tables) == 1 {
		return nil
	}
	for _, t := range r.tables {
		rows = append(rows, r.changesOf(row, t, count/len(r.tables))...)
	}
	return rows
}

func (r *round) changesOf(row space.Row, table, count int) (rows []space.Row) {
	for _, part := range space.SampleIndexes(r.rng, r.Catalog.Tables[table].Len(), count) {
		rows = append(rows, row.With(table, part))
	}
	return rows
}
