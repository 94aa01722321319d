package space

import (
	"io"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// ReadTable reads one table of a catalogue from a CSV file. A column with no heading is left out.
func ReadTable(name, fileName string, r io.Reader) (*Table, error) {
	file, err := table.Read(fileName, r)
	if err != nil {
		return nil, err
	}
	if len(file.Rows) == 0 {
		return nil, input.Errorf("%s: the catalogue has no rows", fileName)
	}
	var header []string
	rows := make([][]string, len(file.Rows))
	for c, heading := range file.Columns {
		if heading == "" {
			continue
		}
		header = append(header, heading)
		numeric, err := file.Numeric(c)
		if err != nil {
			return nil, err
		}
		// One code such as 007 keeps its whole column as it was written.
		numeric = numeric && !slices.ContainsFunc(file.Rows, func(row table.Row) bool {
			_, isNumber := ParseNumber(CellText(&file.Header, row, c, true))
			return !isNumber && row.Cells[c] != ""
		})
		for i, row := range file.Rows {
			rows[i] = append(rows[i], CellText(&file.Header, row, c, numeric))
		}
	}
	return NewTable(name, header, rows)
}

// CellText is a file's cell as [Cells] gives it. Where a number is expected, 1,5 and 5 700 and $3.98 become plain ones.
// A code of digits alone, such as 007, stays as it is.
func CellText(header *table.Header, row table.Row, column int, numeric bool) string {
	cell := row.Cells[column]
	if !numeric || strings.Trim(cell, "0123456789+-eE") == "" {
		return cell
	}
	number, err := header.ParseNumber(cell)
	if err != nil {
		return cell
	}
	return Format(number)
}
