package reformulate

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// bigM is the size from which a binary's coefficient counts as a big M.
const bigM = 1e4

// SplitBigM replaces each row that has a big M with two conditional rows, one for each value of its binary.
func SplitBigM(model *milp.Model) Form {
	split := model.Variant()
	conditional := make(map[int]bool, len(model.Indicators))
	for _, indicator := range model.Indicators {
		conditional[indicator.Row] = true
	}
	for i, row := range model.Rows {
		columns, values := model.Terms(i)
		largest := -1
		for k, j := range columns {
			if size := math.Abs(values[k]); model.Columns[j].Binary() && size >= bigM && (largest < 0 || size > math.Abs(values[largest])) {
				largest = k
			}
		}
		if largest < 0 || conditional[i] {
			continue
		}
		var others []milp.Term
		for k, j := range columns {
			if k != largest {
				others = append(others, milp.Term{Column: int(j), Value: values[k]})
			}
		}
		split.Rows[i].Lower, split.Rows[i].Upper = -milp.Inf, milp.Inf
		for when := range 2 {
			m := values[largest] * float64(when)
			added := split.AddRow(row.Name, less(row.Lower, m), less(row.Upper, m), others...)
			split.Indicators = append(split.Indicators, milp.Indicator{Row: added, Column: int(columns[largest]), When: when})
		}
	}
	return Of(split)
}
