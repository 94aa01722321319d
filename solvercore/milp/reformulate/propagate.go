package reformulate

import (
	"math"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// maxPasses over the rows carry a bound along a chain of that length, in whatever order its rows come.
const maxPasses = 100

// maxForced is the furthest from zero that a column, or its cost, is pushed. Rows that cannot hold can push without end.
const maxForced = 1e12

// Propagate returns a variant with the bounds that the rows imply (Savelsbergh, 1994). If cutoff is finite, it also takes
// the objective to be no worse than that. Every step is rounded outwards, so no such solution is lost.
func Propagate(model *milp.Model, cutoff float64) *milp.Model {
	p := propagator{model.Variant()}
	for j := range p.Columns {
		if column := &p.Columns[j]; !column.Kind.Semi() {
			domain := column.Domain()
			column.Lower, column.Upper = orInfinite(domain.Lower), orInfinite(domain.Upper)
		}
	}
	inequalities := inequalitiesOf(model)
	if !math.IsInf(cutoff, 0) {
		inequalities = append(inequalities, objectiveCutoff(model, cutoff))
	}
	for range maxPasses {
		changed := false
		for _, row := range inequalities {
			changed = p.propagate(row) || changed
		}
		if !changed {
			break
		}
	}
	return p.Model
}

// inequality is sign * terms <= side.
type inequality struct {
	columns    []int32
	values     []float64
	sign, side float64
}

// inequalitiesOf returns each finite side of the rows that always hold.
func inequalitiesOf(model *milp.Model) (inequalities []inequality) {
	conditional := model.IndicatorsByRow()
	for i := range model.Rows {
		if _, isConditional := conditional[i]; !isConditional {
			inequalities = append(inequalities, sidesOf(model, i)...)
		}
	}
	return inequalities
}

func sidesOf(model *milp.Model, i int) (sides []inequality) {
	columns, values := model.Terms(i)
	if upper := model.Rows[i].Upper; upper < milp.Huge {
		sides = append(sides, inequality{columns, values, 1, upper})
	}
	if lower := model.Rows[i].Lower; lower > -milp.Huge {
		sides = append(sides, inequality{columns, values, -1, -lower})
	}
	return sides
}

func objectiveCutoff(model *milp.Model, cutoff float64) inequality {
	const margin = 1e-6 // for a solution that meets its rows only to the tolerance
	row := inequality{sign: model.Sense()}
	row.side = row.sign*(cutoff-model.Offset) + margin*(1+math.Abs(cutoff)+math.Abs(model.Offset))
	for j, column := range model.Columns {
		if column.Cost != 0 {
			row.columns, row.values = append(row.columns, int32(j)), append(row.values, column.Cost)
		}
	}
	return row
}

// activity is the least that an inequality's terms can sum to.
type activity struct {
	finite float64 // the sum of the terms that have a least value
	// infinite counts the others.
	infinite int
	// roundoff bounds the error of finite less the side, that of reading the numbers included.
	roundoff float64
}

func minActivity(model *milp.Model, row inequality) (least activity) {
	size := math.Abs(row.side)
	for k, j := range row.columns {
		term := minTerm(row.sign*row.values[k], model.Columns[j])
		if math.IsInf(term, 0) {
			least.infinite++
			continue
		}
		least.finite += term
		size += math.Abs(term)
	}
	const epsilon = 0x1p-52
	least.roundoff = epsilon * float64(len(row.columns)+4) * size
	return least
}

// maxExcess returns an upper bound on how far an inequality's terms can pass its side.
func maxExcess(model *milp.Model, row inequality) float64 {
	row.sign, row.side = -row.sign, -row.side
	least := minActivity(model, row)
	if least.infinite > 0 {
		return milp.Inf
	}
	return row.side - least.finite + least.roundoff
}

func minTerm(coefficient float64, column milp.Column) float64 {
	lower, upper := column.Hull()
	return milp.Cheapest(coefficient, orInfinite(lower), orInfinite(upper))
}

func orInfinite(bound float64) float64 {
	if math.Abs(bound) >= milp.Huge {
		return math.Copysign(milp.Inf, bound)
	}
	return bound
}

type propagator struct{ *milp.Model }

func (p propagator) propagate(row inequality) (changed bool) {
	least := minActivity(p.Model, row)
	if least.infinite > 1 {
		return false
	}
	for k, j := range row.columns {
		coefficient, column := row.sign*row.values[k], &p.Columns[j]
		own, others := minTerm(coefficient, *column), least.finite
		switch {
		case column.Kind.Semi() || least.infinite == 1 && !math.IsInf(own, 0):
			continue
		case least.infinite == 0:
			others -= own
		}
		limit := (row.side - others + least.roundoff) / math.Abs(coefficient)
		if -limit*max(1, math.Abs(column.Cost)) > maxForced {
			continue
		}
		if coefficient > 0 {
			changed = lowerCeiling(&column.Upper, column.Lower, limit, column.Kind) || changed
			continue
		}
		ceiling := -column.Lower
		changed = lowerCeiling(&ceiling, -column.Upper, limit, column.Kind) || changed
		column.Lower = -ceiling
	}
	return changed
}

// lowerCeiling brings an upper bound down to a limit, if that takes a good part off the column's range.
// A limit below the floor shows that there is no solution, which is left for an engine to say.
func lowerCeiling(ceiling *float64, floor, limit float64, kind milp.Kind) bool {
	if !(limit < *ceiling) {
		return false
	}
	if kind.Integral() {
		limit = math.Floor(limit + milp.Tolerance)
	} else {
		limit = roundUp(limit, boundDigits)
	}
	span := min(*ceiling-floor, 2*math.Abs(*ceiling))
	worthwhile := limit < *ceiling && *ceiling-limit >= span/8
	if limit < floor || math.Abs(limit) >= milp.Huge || !worthwhile {
		return false
	}
	*ceiling = limit
	return true
}

// boundDigits keeps a derived number well apart from the numbers that it was derived from, or else equal to them.
const boundDigits = 3

// roundUp returns the least number of that many significant digits that is not below x.
func roundUp(x float64, digits int) float64 {
	nearest := roundToDigits(x, digits)
	if nearest >= x {
		return nearest
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(x)))+1-float64(digits))
	return roundToDigits(nearest+unit, digits)
}

func roundToDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return rounded
}
