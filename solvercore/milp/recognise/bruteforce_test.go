package recognise_test

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

// bruteForce tries every value of the binaries, and raises the other columns from their lower bounds until the rows hold.
// That is exact if no row could be mended by either of two columns, and no column gains by rising; otherwise ok is false.
func bruteForce(m *milp.Model) (truth milptest.Truth, ok bool) {
	const maxBinaries = 10
	var binaries []int
	for j, c := range m.Columns {
		if c.Binary() {
			binaries = append(binaries, j)
		}
	}
	for i := range m.Rows {
		var others []float64
		for _, t := range m.AppendTerms(nil, i) {
			if !m.Columns[t.Column].Binary() {
				others = append(others, t.Value)
			}
		}
		atMost := len(others) == 2 && others[0] > 0 && others[1] > 0 && m.Rows[i].Lower == -milp.Inf
		if len(others) > 2 || len(others) == 2 && others[0] != -others[1] && !atMost {
			return truth, false
		}
	}
	if len(binaries) > maxBinaries {
		return truth, false
	}
	truth = milptest.Truth{Status: milp.Infeasible, Objective: milp.Inf}
	values, conditions := make([]float64, len(m.Columns)), m.IndicatorsByRow()
	for bits := range 1 << len(binaries) {
		for j, c := range m.Columns {
			values[j] = c.Lower
		}
		for bit, j := range binaries {
			values[j] = float64(bits >> bit & 1)
		}
		for pass, raised := 0, true; raised && pass <= len(m.Columns); pass++ {
			raised = raise(m, conditions, values)
		}
		if m.Objective(values) < truth.Objective && m.Check(values) == nil {
			truth = milptest.Truth{Status: milp.Optimal, Objective: m.Objective(values)}
		}
	}
	return truth, true
}

func raise(m *milp.Model, conditions map[int]milp.Indicator, values []float64) (raised bool) {
	for i, row := range m.Rows {
		if c, ok := conditions[i]; ok && values[c.Column] != float64(c.When) {
			continue
		}
		activity := m.Activity(i, values)
		lacking := min(max(activity, row.Lower), row.Upper) - activity
		columns, coefficients := m.Terms(i)
		for k, j := range columns {
			if rise := lacking / coefficients[k]; rise > 1e-9 && !m.Columns[j].Binary() {
				values[j], raised = values[j]+rise, true
				if m.Columns[j].Kind.Integral() {
					values[j] = math.Ceil(values[j] - 1e-9)
				}
			}
		}
	}
	return raised
}
