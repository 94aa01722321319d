package milp

import (
	"cmp"
	"fmt"
	"math"
)

const (
	// Tolerance is how far a solution may pass a bound or a side. It is absolute:
	// SCIP's relative one lets a row with a side of 1e8 be broken by 100.
	Tolerance = 1e-6
	// roundoff widens Tolerance by this share of the largest continuous term in a comparison,
	// since a float64 near 1e12 cannot be placed to within 1e-6.
	roundoff = 1e-13
	// dataRoundoff is all that [Model.CheckClosely] allows, as a share too. Files often give numbers to 12 digits.
	dataRoundoff = 1e-11
	// snapWithin is an LP's noise. Moving a value further could break a row.
	snapWithin = 1e-11
	// A row whose coefficients are all below smallRow has a tolerance that is smaller in step with them.
	smallRow = 1e-3
)

// Round moves each integer column's value to the nearest whole number, and each value that is just outside a bound onto
// it, in place.
func (m *Model) Round(values []float64) {
	for j := range m.Columns {
		if column := &m.Columns[j]; column.Kind.Integral() {
			values[j] = math.Round(values[j])
		} else if lower, upper := column.Hull(); excess(values[j], lower, upper) <= snapWithin {
			values[j] = min(max(values[j], lower), upper)
		}
		if values[j] == 0 {
			values[j] = 0 // drops the sign of -0
		}
	}
}

// Check returns nil if values is a solution, and otherwise names the first requirement that it breaks.
// It shares nothing with the solver. Integers must be exact, so call [Model.Round] first.
func (m *Model) Check(values []float64) error { return m.check(values, ordinary) }

// CheckClosely is [Model.Check] with no tolerance but for the rounding of the numbers themselves. Large coefficients can
// turn the ordinary tolerance into whole units of the objective, and cannot do so with this one.
func (m *Model) CheckClosely(values []float64) error {
	const leastRoundoff = 2e-15
	// The rounding of a term near 1e12 must not excuse a good part of a unit.
	if err := m.check(values, tolerance{Tolerance, leastRoundoff}); err != nil {
		return err
	}
	// Where continuous columns cost a great deal, even that rounding would show in the objective.
	const worth = 1e-3
	var cost float64
	for j, column := range m.Columns {
		if !column.Kind.Integral() {
			cost += math.Abs(column.Cost * values[j])
		}
	}
	relative := max(min(dataRoundoff, worth/cost), leastRoundoff)
	return cmp.Or(m.check(values, tolerance{0, relative}), m.checkAsWritten(values))
}

// checkAsWritten repeats the check in decimals for each row whose numbers lost much as they were read, as 3e12 + 6.9 does.
func (m *Model) checkAsWritten(values []float64) error {
	const coarseFrom = 1e6
	conditional := m.IndicatorsByRow()
	for i, row := range m.Rows {
		if isOff(conditional, i, values) {
			continue
		}
		for sign, side := range map[float64]float64{-1: row.Lower, 1: row.Upper} {
			if size := math.Abs(side); size < coarseFrom || size >= Huge || side == math.Trunc(side) {
				continue
			}
			over, largest := Decimal(-side), 0.0
			for _, term := range m.AppendTerms(nil, i) {
				product := Decimal(term.Value)
				over.Add(over, product.Mul(product, Decimal(values[term.Column])))
				if !m.Columns[term.Column].Kind.Integral() {
					largest = max(largest, math.Abs(term.Value*values[term.Column]))
				}
			}
			if by, _ := over.Float64(); sign*by > dataRoundoff*largest {
				return fmt.Errorf("row %q is broken by %.6g", m.RowName(i), sign*by)
			}
		}
	}
	return nil
}

// WorthOfViolations estimates how much of a solution's objective it owes to the tolerance: what mending each row
// and bound would cost through the dearest of its continuous columns.
func (m *Model) WorthOfViolations(values []float64) (worth float64) {
	for j, column := range m.Columns {
		lower, upper := column.Hull()
		worth += math.Abs(column.Cost) * excess(values[j], lower, upper)
	}
	conditional := m.IndicatorsByRow()
	for i, row := range m.Rows {
		if isOff(conditional, i, values) {
			continue
		}
		var price float64
		columns, coefficients := m.Terms(i)
		for k, j := range columns {
			if !m.Columns[j].Kind.Integral() {
				price = max(price, math.Abs(m.Columns[j].Cost/coefficients[k]))
			}
		}
		worth += price * excess(m.Activity(i, values), row.Lower, row.Upper)
	}
	return worth
}

// isOff reports whether a row has an indicator that is off at a point.
func isOff(conditional map[int]Indicator, row int, values []float64) bool {
	indicator, isConditional := conditional[row]
	return isConditional && values[indicator.Column] != float64(indicator.When)
}

// tolerance is absolute, plus a share of the largest continuous term in a comparison.
type tolerance struct{ absolute, relative float64 }

var ordinary = tolerance{Tolerance, roundoff}

func (m *Model) check(values []float64, within tolerance) error {
	if len(values) != len(m.Columns) {
		return fmt.Errorf("there are %d values for %d columns", len(values), len(m.Columns))
	}
	for j, x := range values {
		if err := m.Columns[j].check(x, within); err != nil {
			return fmt.Errorf("column %q %w", m.ColumnName(j), err)
		}
	}
	conditional := m.IndicatorsByRow()
	for i, row := range m.Rows {
		if isOff(conditional, i, values) {
			continue
		}
		if by := excess(m.Activity(i, values), row.Lower, row.Upper); by != 0 && !(by <= m.allowance(i, values, within)) {
			return fmt.Errorf("row %q is broken by %.6g", m.RowName(i), by)
		}
	}
	for s, set := range m.Sets {
		if !set.holds(values, within.absolute) {
			return fmt.Errorf("special ordered set %q has too many members that are not zero", m.SetName(s))
		}
	}
	return nil
}

// Activity returns the sum of a row's terms at a point.
func (m *Model) Activity(row int, values []float64) float64 {
	var total exactSum
	columns, coefficients := m.Terms(row)
	for k, j := range columns {
		if values[j] != 0 {
			total.add(coefficients[k], values[j])
		}
	}
	return total.value()
}

// allowance is how far a point may break a row.
func (m *Model) allowance(i int, values []float64, within tolerance) float64 {
	fractional := func(number float64) float64 {
		if number == math.Trunc(number) {
			return 0
		}
		return math.Abs(number)
	}
	// inexact adds up the numbers that were rounded as they were read. Whole numbers were not.
	inexact := fractional(m.Rows[i].Lower) + fractional(m.Rows[i].Upper)
	var largestCoefficient, largestContinuous float64
	columns, coefficients := m.Terms(i)
	for k, j := range columns {
		largestCoefficient = max(largestCoefficient, math.Abs(coefficients[k]))
		inexact += fractional(coefficients[k]) * math.Abs(values[j])
		if !m.Columns[j].Kind.Integral() {
			largestContinuous = max(largestContinuous, math.Abs(coefficients[k]*values[j]))
		}
	}
	absolute := within.absolute
	if largestCoefficient > 0 && largestCoefficient < smallRow {
		absolute *= largestCoefficient / smallRow
	}
	const readingError = 0x1p-51
	return absolute + within.relative*largestContinuous + readingError*inexact
}

func (c *Column) check(x float64, within tolerance) error {
	switch {
	case !usable(x):
		return fmt.Errorf("is %g", x)
	case c.Kind.Integral() && x != math.Trunc(x):
		return fmt.Errorf("is %v, which is not a whole number", x)
	case c.Kind.Semi() && math.Abs(x) <= within.absolute:
		return nil
	case excess(x, c.Lower, c.Upper) > within.absolute+within.relative*math.Abs(x):
		return fmt.Errorf("is %v, outside its bounds %v and %v", x, c.Lower, c.Upper)
	}
	return nil
}

func excess(x, lower, upper float64) float64 { return max(lower-x, x-upper, 0) }

func (s SOS) holds(values []float64, zero float64) bool {
	first := -1
	for k, member := range s.Ordered() {
		if math.Abs(values[member.Column]) <= zero {
			continue
		}
		if first < 0 {
			first = k
		}
		if k-first >= s.Type {
			return false
		}
	}
	return true
}

// exactSum adds products as if in twice the precision (Ogita, Rump and Oishi's Dot2),
// so that big-M terms that cancel cannot hide a small violation.
type exactSum struct{ high, low float64 }

func (s *exactSum) add(a, b float64) {
	product := float64(a * b) // the conversion forbids fusing with the sum below
	sum := s.high + product
	taken := sum - s.high
	s.low += math.FMA(a, b, -product) + (s.high - (sum - taken)) + (product - taken)
	s.high = sum
}

func (s *exactSum) value() float64 { return s.high + s.low }
