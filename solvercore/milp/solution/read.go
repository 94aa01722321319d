package solution

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/table"
)

var (
	jsonStart = regexp.MustCompile(`^\s*\{\s*"`)
	csvHeader = regexp.MustCompile(`(?im)^\W*name"? *(?:[,;|] *|\t)"?value\b`)
)

// Decode reads the JSON file. The name is for messages.
func Decode(r io.Reader, name string) (*Solution, error) {
	var s Solution
	err := json.NewDecoder(r).Decode(&s)
	if newer := input.CheckVersion(name, s.FormatVersion, FormatVersion); newer != nil {
		return nil, newer
	}
	switch {
	case err != nil:
		return nil, input.Errorf("%s: %w", name, err)
	case s.Columns.Name == nil:
		return nil, input.Errorf(`%s is not a solution: it has no "columns"`, name)
	case s.Columns.Value != nil && len(s.Columns.Value) != len(s.Columns.Name), len(s.Rows.Activity) > len(s.Rows.Name):
		return nil, input.Errorf("%s: its lists of names and of values differ in length", name)
	}
	return &s, nil
}

// ReadStart is [milp.Model.ReadSolution] for a file that may also be JSON or CSV. The content decides.
func ReadStart(m *milp.Model, r io.Reader, name string) (values []float64, notes []string, err error) {
	text := bufio.NewReader(input.Text(r))
	start, err := text.Peek(text.Size())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, nil, err
	case jsonStart.Match(start):
		return readJSONStart(m, text, name)
	case csvHeader.Match(start):
		return readCSVStart(m, text, name)
	}
	return m.ReadSolution(text, name)
}

func readJSONStart(m *milp.Model, r io.Reader, name string) ([]float64, []string, error) {
	s, err := Decode(r, name)
	if err != nil {
		return nil, nil, err
	}
	if s.Columns.Value == nil {
		return milp.NoSolution(name)
	}
	assignment := m.NewAssignment(name)
	for j, value := range s.Columns.Value {
		if err := assignment.Set(s.Columns.Name[j], value); err != nil {
			return nil, nil, input.Errorf("%s: %w", name, err)
		}
	}
	return assignment.Values()
}

func readCSVStart(m *milp.Model, r io.Reader, name string) ([]float64, []string, error) {
	rows, err := table.NewReader(name, r)
	if err != nil {
		return nil, nil, err
	}
	nameAt, valueAt, typeAt := rows.Column("name"), rows.Column("value"), rows.Column("type")
	if nameAt < 0 || valueAt < 0 {
		return nil, nil, input.Errorf("%s: a table of values needs the headings name and value", name)
	}
	assignment, found := m.NewAssignment(name), false
	for {
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF) && found:
			return assignment.Values()
		case errors.Is(err, io.EOF):
			return milp.NoSolution(name)
		case err != nil:
			return nil, nil, err
		case row.Cells[valueAt] == "", typeAt >= 0 && (row.Cells[typeAt] == resultType || row.Cells[typeAt] == rowType):
			continue
		}
		value, err := rows.Number(row, valueAt)
		if err != nil {
			return nil, nil, err
		}
		if err := assignment.Set(row.Cells[nameAt], value); err != nil {
			return nil, nil, rows.Errorf(row, nameAt, "%v", err)
		}
		found = true
	}
}
