package solution

import (
	"io"

	"github.com/espalier-ops/espalier/solvercore/table"
)

// The values under the heading "type".
const (
	resultType = "result"
	columnType = "column"
	rowType    = "row"
)

// WriteCSV writes one table: the result with the objective, then the columns, then the rows with their activities.
// A column's dual is its reduced cost. With no solution there is only the result.
func (s *Solution) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w)
	write := func(cells ...string) { _ = out.Write(cells...) } // Flush reports
	write("name", "value", "type", "slack", "dual")
	objective := ""
	if s.Objective != nil {
		objective = table.FormatNumber(*s.Objective)
	}
	write(string(s.Result), objective, resultType, "", "")
	for j := range s.Columns.Value {
		write(s.Columns.Name[j], cell(s.Columns.Value, j), columnType, "", cell(s.Columns.ReducedCost, j))
	}
	for i := range s.Rows.Activity {
		write(s.Rows.Name[i], cell(s.Rows.Activity, i), rowType, cell(s.Rows.Slack, i), cell(s.Rows.Dual, i))
	}
	return out.Flush()
}

func cell(values []float64, at int) string {
	if at >= len(values) {
		return ""
	}
	return table.FormatNumber(values[at])
}
