package milp

import (
	"fmt"
	"math"
)

// Huge is the magnitude from which solvers take a number for infinity.
const Huge = 1e20

// usable is false for NaN too.
func usable(coefficient float64) bool { return math.Abs(coefficient) < Huge }

// Validate reports the first thing that makes the model meaningless. A column whose bounds cross only makes it infeasible.
func (m *Model) Validate() error {
	if !usable(m.Offset) {
		return fmt.Errorf("the objective's constant is %g; its size must be below %g", m.Offset, Huge)
	}
	for j, column := range m.Columns {
		if !usable(column.Cost) {
			return fmt.Errorf("column %q costs %g; its size must be below %g", m.ColumnName(j), column.Cost, Huge)
		}
		if !(column.Lower < Huge && column.Upper > -Huge) {
			return fmt.Errorf("column %q has the bounds %g and %g, which no number meets", m.ColumnName(j), column.Lower, column.Upper)
		}
	}
	if len(m.Rows) > 0 && len(m.Start) != len(m.Rows)+1 {
		return fmt.Errorf("there are %d rows but the matrix has %d", len(m.Rows), max(len(m.Start)-1, 0))
	}
	for i := range m.Rows {
		if err := m.validateRow(i); err != nil {
			return fmt.Errorf("row %q %w", m.RowName(i), err)
		}
	}
	for s, set := range m.Sets {
		if err := m.validateSet(set); err != nil {
			return fmt.Errorf("special ordered set %q %w", nameOr(set.Name, "s", s), err)
		}
	}
	return m.validateIndicators()
}

func (m *Model) hasColumn(j int) bool { return j >= 0 && j < len(m.Columns) }

func (m *Model) validateRow(i int) error {
	if row := m.Rows[i]; !(row.Lower < Huge && row.Upper > -Huge && row.Lower <= row.Upper) {
		return fmt.Errorf("has the sides %g and %g, which no number meets", row.Lower, row.Upper)
	}
	columns, values := m.Terms(i)
	for k, j := range columns {
		if !m.hasColumn(int(j)) {
			return fmt.Errorf("uses column %d of %d", j, len(m.Columns))
		}
		if !usable(values[k]) {
			return fmt.Errorf("has the coefficient %g for %q; its size must be below %g", values[k], m.ColumnName(int(j)), Huge)
		}
	}
	return nil
}

func (m *Model) validateSet(set SOS) error {
	if set.Type != 1 && set.Type != 2 {
		return fmt.Errorf("is of type %d; only 1 and 2 exist", set.Type)
	}
	members := set.Ordered()
	seen := make(map[int]bool, len(members))
	for k, member := range members {
		switch {
		case !m.hasColumn(member.Column):
			return fmt.Errorf("uses column %d of %d", member.Column, len(m.Columns))
		case seen[member.Column]:
			return fmt.Errorf("lists %q twice", m.ColumnName(member.Column))
		case !usable(member.Value):
			return fmt.Errorf("has the weight %g", member.Value)
		case set.Type == 2 && k > 0 && member.Value == members[k-1].Value:
			return fmt.Errorf("has the weight %g twice, so its order is ambiguous", member.Value)
		}
		seen[member.Column] = true
	}
	return nil
}

func (m *Model) validateIndicators() error {
	seen := make(map[int]bool, len(m.Indicators))
	for _, indicator := range m.Indicators {
		switch {
		case indicator.Row < 0 || indicator.Row >= len(m.Rows) || !m.hasColumn(indicator.Column):
			return fmt.Errorf("an indicator uses row %d and column %d, which the model lacks", indicator.Row, indicator.Column)
		case seen[indicator.Row]:
			return fmt.Errorf("row %q has two indicators", m.RowName(indicator.Row))
		case !m.Columns[indicator.Column].Binary():
			return fmt.Errorf("the indicator of row %q is %q, which is not binary", m.RowName(indicator.Row), m.ColumnName(indicator.Column))
		case indicator.When != 0 && indicator.When != 1:
			return fmt.Errorf("the indicator of row %q is compared with %d, not 0 or 1", m.RowName(indicator.Row), indicator.When)
		}
		seen[indicator.Row] = true
	}
	return nil
}
