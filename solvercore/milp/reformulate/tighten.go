package reformulate

import (
	"math"
	"math/big"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// tighten returns a model with the same columns and solutions, and with the smallest coefficients that its bounds allow.
func tighten(model *milp.Model) *milp.Model {
	tight := withoutRows(model)
	offset := milp.Decimal(model.Offset)
	for j := range tight.Columns {
		if column := &tight.Columns[j]; isFixed(*column) {
			offset.Add(offset, product(column.Cost, column.Lower))
			column.Cost = 0
		}
	}
	tight.Offset, _ = offset.Float64()
	conditional := model.IndicatorsByRow()
	for i, row := range model.Rows {
		edit := editRow(model, i)
		edit.removeConstants()
		if _, isConditional := conditional[i]; !isConditional {
			edit.reduceCoefficients()
			edit.coarsen()
		}
		lower, upper := edit.sides()
		tight.AddRow(row.Name, lower, upper, edit.terms...)
	}
	return tight
}

// withoutRows returns a variant to which the same number of rows must be added again.
func withoutRows(model *milp.Model) *milp.Model {
	variant := model.Variant()
	variant.Rows, variant.Start, variant.Index, variant.Value = nil, nil, nil, nil
	return variant
}

func isFixed(column milp.Column) bool { return !column.Kind.Semi() && column.Lower == column.Upper }

func product(a, b float64) *big.Rat {
	result := milp.Decimal(a)
	return result.Mul(result, milp.Decimal(b))
}

// rowEdit is a row being rewritten. What moves to its sides is summed exactly, as a big M and its side nearly cancel.
type rowEdit struct {
	model *milp.Model
	row   milp.Row
	terms []milp.Term
	moved big.Rat
}

func editRow(model *milp.Model, i int) *rowEdit {
	return &rowEdit{model: model, row: model.Rows[i], terms: model.AppendTerms(nil, i)}
}

// replace changes a coefficient, and the sides with it, so that the row is the same while the column is at a value.
func (e *rowEdit) replace(k int, coefficient, at float64) {
	term := &e.terms[k]
	if at != 0 {
		e.moved.Add(&e.moved, product(term.Value, at))
		e.moved.Sub(&e.moved, product(coefficient, at))
	}
	term.Value = coefficient
}

func (e *rowEdit) sides() (lower, upper float64) {
	return lessExactly(e.row.Lower, &e.moved), lessExactly(e.row.Upper, &e.moved)
}

// removeConstants takes out fixed columns, and terms too small to count beside any of the others.
func (e *rowEdit) removeConstants() {
	finest := milp.Inf
	for _, term := range e.terms {
		if size := math.Abs(term.Value); matters(size, e.model.Columns[term.Column]) {
			finest = min(finest, size, 1)
		}
	}
	for k, term := range e.terms {
		size, column := math.Abs(term.Value), e.model.Columns[term.Column]
		switch {
		case isFixed(column):
			e.replace(k, 0, column.Lower)
		case size < droppedBelow && finest <= 1 && !matters(size/finest, column):
			e.replace(k, 0, 0)
		}
	}
}

// inequality returns the row if it has just one side.
func (e *rowEdit) inequality() (row inequality, oneSided bool) {
	lower, upper := e.sides()
	switch hasLower, hasUpper := lower > -milp.Huge, upper < milp.Huge; {
	case hasLower == hasUpper:
		return row, false
	case hasUpper:
		row.sign, row.side = 1, upper
	default:
		row.sign, row.side = -1, -lower
	}
	for _, term := range e.terms {
		row.columns, row.values = append(row.columns, int32(term.Column)), append(row.values, term.Value)
	}
	return row, true
}

// reduceCoefficients is Savelsbergh's coefficient improvement. If one step of an integer column is enough to make an
// inequality hold whatever the other columns are, a smaller coefficient does the same. That is how a big M shrinks.
func (e *rowEdit) reduceCoefficients() {
	row, oneSided := e.inequality()
	if !oneSided {
		return
	}
	excess := maxExcess(e.model, row)
	if excess <= 0 {
		e.row.Lower, e.row.Upper, e.terms = -milp.Inf, milp.Inf, nil
		return
	}
	if math.IsInf(excess, 0) {
		return
	}
	enough := roundUp(max(excess, e.smallestCoefficient()), boundDigits)
	for k, term := range e.terms {
		column := e.model.Columns[term.Column]
		if column.Kind != milp.Integer || math.Abs(term.Value) <= 2*enough {
			continue
		}
		tightest := column.Upper
		if row.sign*term.Value < 0 {
			tightest = column.Lower
		}
		e.replace(k, math.Copysign(enough, term.Value), tightest)
	}
}

// smallestCoefficient is at most 1. No coefficient is made smaller, since an excess may be mere roundoff.
func (e *rowEdit) smallestCoefficient() float64 {
	smallest := 1.0
	for _, term := range e.terms {
		if term.Value != 0 {
			smallest = min(smallest, math.Abs(term.Value))
		}
	}
	return smallest
}

// coarseDigits is as many as an engine's relative tolerance can tell apart.
const coarseDigits = 4

// coarsen rounds an inequality's large coefficients on integer columns, in the direction that loses no solution.
// Scaling the row down can then hide no small difference between them.
func (e *rowEdit) coarsen() {
	row, oneSided := e.inequality()
	if !oneSided {
		return
	}
	for k, term := range e.terms {
		column := e.model.Columns[term.Column]
		if column.Kind == milp.Integer && column.Lower >= 0 && math.Abs(term.Value) >= maxCoefficient {
			e.replace(k, -row.sign*roundUp(-row.sign*term.Value, coarseDigits), 0)
		}
	}
}
