package evaluate

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// ownHeading matches the headings of a table of evaluations that are not inputs.
var ownHeading = regexp.MustCompile(`^(?i:evaluation|seed|objective|feasible|error|(constraint|equality)_\d+|(metric|input)_.*)$`)

// inputHeading sets an input apart if its name has another meaning in the table.
func inputHeading(name string) string {
	if ownHeading.MatchString(name) {
		return "input_" + name
	}
	return name
}

// InputName is the input under a heading. It reports false for a column that holds something else.
func InputName(heading string) (string, bool) {
	if name, setApart := strings.CutPrefix(heading, "input_"); setApart && ownHeading.MatchString(name) {
		return name, true
	}
	return heading, heading != "" && (!ownHeading.MatchString(heading) || strings.HasPrefix(heading, "input_"))
}

// Columns is the shape of a table of evaluations:
//
//	evaluation, seed, the inputs, objective, feasible, constraint_1..., equality_1..., metric_NAME..., error
type Columns struct {
	Inputs                  []string
	Constraints, Equalities int
	// Metrics is sorted.
	Metrics []string
}

// Include widens the table to hold the response. Metrics past the limit on one answer's are left out.
func (c *Columns) Include(response Response) {
	c.Constraints = max(c.Constraints, len(response.Constraints))
	c.Equalities = max(c.Equalities, len(response.Equalities))
	for name := range response.Metrics {
		if at, found := slices.BinarySearch(c.Metrics, name); !found && len(c.Metrics) < maxMetrics {
			c.Metrics = slices.Insert(c.Metrics, at, name)
		}
	}
}

// TableWriter writes evaluations as CSV, a row at a time.
type TableWriter struct {
	out       *table.Writer
	columns   Columns
	tolerance float64
}

// NewTableWriter writes the header. The tolerance is that of equalities, for the column feasible.
func NewTableWriter(w io.Writer, columns Columns, tolerance float64) (*TableWriter, error) {
	header := []string{"evaluation", "seed"}
	for _, name := range columns.Inputs {
		header = append(header, inputHeading(name))
	}
	header = append(header, "objective", "feasible")
	for k := range columns.Constraints {
		header = append(header, fmt.Sprintf("constraint_%d", k+1))
	}
	for k := range columns.Equalities {
		header = append(header, fmt.Sprintf("equality_%d", k+1))
	}
	for _, name := range columns.Metrics {
		header = append(header, "metric_"+name)
	}
	writer := &TableWriter{out: table.NewWriter(w), columns: columns, tolerance: tolerance}
	return writer, writer.out.Write(append(header, "error")...)
}

// Write adds an evaluation. A failure's numbers are left empty.
func (w *TableWriter) Write(request Request, response Response) error {
	cells := []string{strconv.Itoa(request.ID), strconv.FormatInt(request.Seed, 10)}
	for _, name := range w.columns.Inputs {
		cells = append(cells, space.Format(request.Inputs[name]))
	}
	cells = append(cells, numberIf(!response.Failed(), response.Objective), strconv.FormatBool(response.Feasible(w.tolerance)))
	cells = appendPadded(cells, response.Constraints, w.columns.Constraints)
	cells = appendPadded(cells, response.Equalities, w.columns.Equalities)
	for _, name := range w.columns.Metrics {
		value, present := response.Metrics[name]
		cells = append(cells, numberIf(present, value))
	}
	return w.out.Write(append(cells, strings.ReplaceAll(response.Error, "\x00", ""))...)
}

// Flush writes what is buffered.
func (w *TableWriter) Flush() error { return w.out.Flush() }

func numberIf(present bool, value float64) string {
	if !present {
		return ""
	}
	return table.FormatNumber(value)
}

func appendPadded(cells []string, values []float64, width int) []string {
	for _, value := range values {
		cells = append(cells, table.FormatNumber(value))
	}
	return append(cells, make([]string, max(0, width-len(values)))...)
}

// Stored is one row of a table of evaluations.
type Stored struct {
	Line int
	// Cells gives the inputs, for [space.Space.Locate].
	Cells space.Cells
	// Response is nil for a design with neither an objective nor an error.
	Response *Response
}

// TableReader reads what a [TableWriter] wrote, or a user's own table with the same headings.
type TableReader struct {
	rows                    *table.Reader
	objective, failure      int
	constraints, equalities []int
	metrics                 map[string]int
	inputs                  map[string]int
}

// NewTableReader reads the header. The name is for errors.
func NewTableReader(name string, r io.Reader) (*TableReader, error) {
	rows, err := table.NewReader(name, r)
	if err != nil {
		return nil, err
	}
	reader := &TableReader{
		rows: rows, objective: rows.Column("objective"), failure: rows.Column("error"),
		metrics: map[string]int{}, inputs: map[string]int{},
	}
	reader.constraints, reader.equalities = reader.numbered("constraint"), reader.numbered("equality")
	for column, heading := range rows.Columns {
		if metric, isMetric := strings.CutPrefix(heading, "metric_"); isMetric {
			reader.metrics[metric] = column
		}
	}
	return reader, nil
}

func (r *TableReader) numbered(stem string) []int {
	var columns []int
	for {
		column := r.rows.Column(fmt.Sprintf("%s_%d", stem, len(columns)+1))
		if column < 0 {
			return columns
		}
		columns = append(columns, column)
	}
}

func (r *TableReader) inputColumn(name string) int {
	column, known := r.inputs[name]
	if !known {
		column = r.rows.Column(inputHeading(name))
		r.inputs[name] = column
	}
	return column
}

// Next returns the next row, or [io.EOF].
func (r *TableReader) Next() (Stored, error) {
	row, err := r.rows.Next()
	if err != nil {
		return Stored{}, err
	}
	stored := Stored{Line: row.Line, Cells: func(name string, numeric bool) (string, bool) {
		column := r.inputColumn(name)
		if column < 0 {
			return "", false
		}
		return space.CellText(&r.rows.Header, row, column, numeric), true
	}}
	switch {
	case r.failure >= 0 && row.Cells[r.failure] != "":
		stored.Response = &Response{Error: row.Cells[r.failure]}
	case r.objective >= 0 && row.Cells[r.objective] != "":
		stored.Response, err = r.response(row)
	}
	return stored, err
}

func (r *TableReader) response(row table.Row) (*Response, error) {
	var response Response
	var err error
	if response.Objective, err = r.rows.Number(row, r.objective); err != nil {
		return nil, err
	}
	if response.Constraints, err = r.numbers(row, r.constraints); err != nil {
		return nil, err
	}
	if response.Equalities, err = r.numbers(row, r.equalities); err != nil {
		return nil, err
	}
	if len(r.metrics) > 0 {
		response.Metrics = map[string]float64{}
	}
	for name, column := range r.metrics {
		if value, err := r.rows.Number(row, column); err == nil {
			response.Metrics[name] = value
		}
	}
	return &response, nil
}

// numbers allows empty cells at the end, as an evaluator may report fewer constraints for some designs.
func (r *TableReader) numbers(row table.Row, columns []int) ([]float64, error) {
	for len(columns) > 0 && row.Cells[columns[len(columns)-1]] == "" {
		columns = columns[:len(columns)-1]
	}
	var values []float64
	for _, column := range columns {
		value, err := r.rows.Number(row, column)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// MissingColumn words the error for a table in which [space.Space.Locate] came out incomplete.
func (r *TableReader) MissingColumn(s *space.Space) error {
	missing := slices.DeleteFunc(s.Names(), func(name string) bool { return r.inputColumn(name) >= 0 })
	return input.Errorf("%s: the table lacks the columns %q", r.rows.Name, missing)
}
