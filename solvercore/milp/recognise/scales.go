package recognise

import "math"

// findScales gives each time column the factor under which its rows are differences of times. A column with a cost is
// the unit, and runs in the direction that makes it dearer. Scales spread from there along the rows that are likeliest
// to be the shop's, so that a side row such as a + 2b <= 9 sets one only where nothing else does.
func findScales(s *system, rows []timeRow) []float64 {
	rowsOf := make([][]*timeRow, len(s.model.Columns))
	for i := range rows {
		if r := &rows[i]; len(r.times) == 2 {
			for _, term := range r.times {
				rowsOf[term.Column] = append(rowsOf[term.Column], r)
			}
		}
	}
	scale := make([]float64, len(s.model.Columns))
	var waiting [ranks][]*timeRow
	set := func(column int, factor float64) {
		scale[column] = factor
		for _, r := range rowsOf[column] {
			waiting[r.rank()] = append(waiting[r.rank()], r)
		}
	}
	for j, column := range s.model.Columns {
		if column.Cost == 0 || s.fixed(j) || !s.isTimeLike(j) || scale[j] != 0 {
			continue
		}
		set(j, math.Copysign(1, s.model.Sense()*column.Cost))
		for r := takeFirst(&waiting); r != nil; r = takeFirst(&waiting) {
			known, other := r.times[0], r.times[1]
			if scale[known.Column] == 0 {
				known, other = other, known
			}
			factor := -other.Value / known.Value * scale[known.Column]
			if scale[other.Column] == 0 && math.Abs(factor) >= 1/maxScale && math.Abs(factor) <= maxScale {
				set(other.Column, factor)
			}
		}
	}
	return scale
}

// maxScale limits how far the units of two times may differ.
const maxScale = 1e9

const ranks = 3

// rank is lowest for the rows that are likeliest to be the shop's.
func (r *timeRow) rank() int {
	switch {
	case r.switched:
		return 0
	case r.times[0].Value == -r.times[1].Value:
		return 1
	}
	return 2
}

func takeFirst(waiting *[ranks][]*timeRow) *timeRow {
	for rank, rows := range waiting {
		if len(rows) > 0 {
			waiting[rank] = rows[1:]
			return rows[0]
		}
	}
	return nil
}
