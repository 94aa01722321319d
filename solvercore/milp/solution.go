package milp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// scipStatus holds SCIP's words, which PuLP and other readers of .sol files look for.
var scipStatus = map[Status]string{
	Optimal: "optimal solution found", GapLimit: "gap limit reached", TimeLimit: "time limit reached", NodeLimit: "node limit reached",
	MemoryLimit: "memory limit reached", Interrupted: "user interrupt",
	Infeasible: "infeasible", Unbounded: "unbounded", InfeasibleOrUnbounded: "infeasible or unbounded",
}

const noSolutionLine = "no solution available"

// WriteResult writes SCIP's whole .sol layout: a line for the status, and then the solution or that there is none.
func (m *Model) WriteResult(w io.Writer, result Result) error {
	if _, err := fmt.Fprintln(w, "solution status:", cmp.Or(scipStatus[result.Status], "unknown")); err != nil {
		return err
	}
	if result.Values == nil {
		_, err := fmt.Fprintln(w, noSolutionLine)
		return err
	}
	return m.WriteSolution(w, result.Values)
}

// WriteSolution writes values in SCIP's .sol layout: the objective, then the name and value of each column that is not zero.
func (m *Model) WriteSolution(w io.Writer, values []float64) error {
	if len(values) != len(m.Columns) {
		return fmt.Errorf("there are %d values for %d columns", len(values), len(m.Columns))
	}
	out := bufio.NewWriterSize(w, 1<<16)
	line := append(appendAssignment(nil, "objective value:", m.Objective(values)), '\n')
	_, _ = out.Write(line) // Flush reports
	for j, value := range values {
		if value != 0 {
			line = append(appendAssignment(line[:0], m.ColumnName(j), value), " \t(obj:"...)
			line = append(appendNumber(line, m.Columns[j].Cost), ")\n"...)
			_, _ = out.Write(line)
		}
	}
	return out.Flush()
}

// appendAssignment aligns the value's right end.
func appendAssignment(line []byte, name string, value float64) []byte {
	const blanks = "                                                     "
	number := appendNumber(make([]byte, 0, 32), value)
	line = append(line, name...)
	line = append(line, blanks[:max(1, len(blanks)-len(name)-len(number))]...)
	return append(line, number...)
}

// ReadSolution reads lines of a column's name and its value, as SCIP, Gurobi and MIPLIB write them, for a warm start.
// The name is for messages. See [Assignment.Values] for what comes back.
func (m *Model) ReadSolution(r io.Reader, name string) (values []float64, notes []string, err error) {
	l, err := newLines(r, name)
	if err != nil {
		return nil, nil, err
	}
	assignment, empty := m.NewAssignment(name), true
	for l.next() {
		line := bytes.TrimSpace(l.line)
		if len(line) == 0 {
			continue
		}
		empty = false
		if string(line) == noSolutionLine {
			return NoSolution(name)
		}
		column, value, err := parseAssignment(line)
		if _, known := assignment.columns[string(column)]; !known && isSolutionHeading(line) {
			continue
		}
		if err == nil {
			err = assignment.Set(string(column), value)
		}
		if err != nil {
			return nil, nil, l.fault(err)
		}
	}
	switch {
	case l.err() != nil:
		return nil, nil, l.err()
	case empty:
		return nil, nil, input.Errorf("%s: the solution file is empty", name)
	}
	return assignment.Values()
}

// NoSolution is what reading a file gives if it says that its solve found none. Such a day must not stop the next.
func NoSolution(name string) (values []float64, notes []string, err error) {
	return nil, []string{name + " holds no solution, so there is no warm start"}, nil
}

// Assignment gathers the values of a model's columns by name.
type Assignment struct {
	source           string
	columns          map[string]int
	values           []float64
	matched, skipped int
	firstSkipped     string
}

// NewAssignment begins with no values. The source's name is for messages.
func (m *Model) NewAssignment(source string) *Assignment {
	columns := make(map[string]int, len(m.Columns))
	for j := range m.Columns {
		columns[m.ColumnName(j)] = j
	}
	return &Assignment{source: source, columns: columns, values: slices.Repeat([]float64{math.NaN()}, len(m.Columns))}
}

// Set skips a name that the model lacks, since the solution may be last week's.
func (a *Assignment) Set(column string, value float64) error {
	j, known := a.columns[column]
	switch {
	case !known:
		a.firstSkipped = cmp.Or(a.firstSkipped, column)
		a.skipped++
	case !math.IsNaN(a.values[j]) && a.values[j] != value:
		return fmt.Errorf("column %s is given two different values", quoted(column))
	default:
		a.values[j] = value
		a.matched++
	}
	return nil
}

// Values has NaN for each column that was not set, and a note if names were skipped.
func (a *Assignment) Values() (values []float64, notes []string, err error) {
	switch first := quoted(a.firstSkipped); {
	case a.skipped > 0 && a.matched == 0:
		return nil, nil, input.Errorf("%s: none of its %d names, such as %s, is a column of the model", a.source, a.skipped, first)
	case a.skipped > 0:
		notes = append(notes, fmt.Sprintf("%s: skipped %d names that are not columns of the model, such as %s", a.source, a.skipped, first))
	}
	return a.values, notes, nil
}

func isSolutionHeading(line []byte) bool {
	line = bytes.ToLower(line)
	return slices.ContainsFunc([]string{"#", "=obj=", "objective value", "solution status"}, func(start string) bool {
		return bytes.HasPrefix(line, []byte(start))
	})
}

// parseAssignment reads "name value [(obj:cost)]" from the right, as the name may hold spaces.
func parseAssignment(line []byte) (column []byte, value float64, err error) {
	if remark := bytes.LastIndex(line, []byte("(obj:")); remark > 0 && isBlank(line[remark-1]) {
		line = bytes.TrimSpace(line[:remark])
	}
	gap := bytes.LastIndexAny(line, " \t")
	if gap < 0 {
		return nil, 0, errors.New("expected a column's name and then its value")
	}
	column, text := bytes.TrimSpace(line[:gap]), line[gap+1:]
	if bytes.EqualFold(text, []byte("unknown")) {
		return column, math.NaN(), nil
	}
	value, err = parseNumber(text)
	return column, value, err
}
