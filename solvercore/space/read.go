package space

import (
	"errors"
	"io"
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
		numeric, err := holdsNumbers(file, c)
		if err != nil {
			return nil, err
		}
		for i, row := range file.Rows {
			rows[i] = append(rows[i], CellText(&file.Header, row, c, numeric))
		}
	}
	return NewTable(name, header, rows)
}

// holdsNumbers fails for a column of numbers in which one has two readings.
func holdsNumbers(file *table.Table, column int) (bool, error) {
	var ambiguous error
	for _, row := range file.Rows {
		if row.Cells[column] == "" {
			continue
		}
		_, err := file.Number(row, column)
		if errors.Is(err, table.ErrNotNumber) {
			return false, nil
		}
		if ambiguous == nil {
			ambiguous = err
		}
	}
	return true, ambiguous
}

// CellText is a file's cell as [Cells] gives it.
func CellText(header *table.Header, row table.Row, column int, numeric bool) string {
	cell := row.Cells[column]
	if numeric && strings.ContainsAny(cell, ",.") {
		if number, err := header.Number(row, column); err == nil {
			return Format(number)
		}
	}
	return cell
}
