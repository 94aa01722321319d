package evaluate

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// Stored is one row of a table of evaluations.
type Stored struct {
	table.Row
	// ID and Seed are 0 unless the table gives them.
	ID   int
	Seed int64
	// Inputs is for [space.Space.Locate].
	Inputs space.Cells
	// Response is nil for a design with neither numbers nor an error.
	Response *Response
}

// TableReader reads what a [TableWriter] wrote, or a user's own table with the same headings.
type TableReader struct {
	*table.Header
	rows                         *table.Reader
	id, seed, objective, failure int
	constraints, equalities      []int
	metrics                      map[string]int
	inputs                       map[string]int
	goal                         Goal
}

// NewTableReader reads the header. The name is for errors. The goal's metrics may be headed by their bare names.
func NewTableReader(name string, r io.Reader, goal Goal) (*TableReader, error) {
	rows, err := table.NewReader(name, r)
	if err != nil {
		return nil, err
	}
	reader := &TableReader{
		Header: &rows.Header, rows: rows, goal: goal, metrics: map[string]int{}, inputs: map[string]int{},
		id: rows.Column("evaluation"), seed: rows.Column("seed"), objective: rows.Column(ObjectiveName), failure: rows.Column("error"),
	}
	reader.constraints, reader.equalities = reader.numbered(ConstraintHeading), reader.numbered(EqualityHeading)
	for _, metric := range goal.Metrics() {
		if column := rows.Column(metric); column >= 0 && metric != ObjectiveName {
			reader.metrics[metric] = column
		}
	}
	for column, heading := range rows.Columns {
		if metric, isMetric := strings.CutPrefix(heading, MetricHeading("")); isMetric {
			reader.metrics[metric] = column
		}
	}
	return reader, nil
}

// Shape counts the table's columns of constraints and equalities.
func (r *TableReader) Shape() Shape { return Shape{len(r.constraints), len(r.equalities)} }

func (r *TableReader) numbered(heading func(int) string) []int {
	var columns []int
	for {
		column := r.Column(heading(len(columns)))
		if column < 0 {
			return columns
		}
		columns = append(columns, column)
	}
}

func (r *TableReader) inputColumn(name string) int {
	column, known := r.inputs[name]
	if !known {
		column = r.Column(inputHeading(name))
		r.inputs[name] = column
	}
	return column
}

func cellAt(row table.Row, column int) string {
	if column < 0 {
		return ""
	}
	return row.Cells[column]
}

// Next returns the next row, or [io.EOF].
func (r *TableReader) Next() (Stored, error) {
	row, err := r.rows.Next()
	if err != nil {
		return Stored{}, err
	}
	stored := Stored{Row: row, Inputs: func(name string, numeric bool) (string, bool) {
		column := r.inputColumn(name)
		if column < 0 {
			return "", false
		}
		return space.CellText(r.Header, row, column, numeric), true
	}}
	stored.ID, _ = strconv.Atoi(cellAt(row, r.id))
	stored.Seed, _ = strconv.ParseInt(cellAt(row, r.seed), 10, 64)
	if failure := cellAt(row, r.failure); failure != "" {
		stored.Response = &Response{Error: failure}
		return stored, nil
	}
	stored.Response, err = r.response(row)
	return stored, err
}

// response is nil if the row has no objective and no metric that is ranked by.
func (r *TableReader) response(row table.Row) (*Response, error) {
	response := Response{NoObjective: cellAt(row, r.objective) == ""}
	if len(r.metrics) > 0 {
		response.Metrics = map[string]float64{}
	}
	for name, column := range r.metrics {
		value, err := r.Number(row, column)
		if err == nil {
			response.Metrics[name] = value
		} else if row.Cells[column] != "" && slices.Contains(r.goal.Metrics(), name) {
			return nil, err
		}
	}
	if _, isRanked := response.Metric(r.goal.Aims()[0].Metric); !isRanked && response.NoObjective {
		return nil, nil
	}
	var err error
	if !response.NoObjective {
		if response.Objective, err = r.Number(row, r.objective); err != nil {
			return nil, err
		}
	}
	if response.Constraints, err = r.numbers(row, r.constraints); err != nil {
		return nil, err
	}
	if response.Equalities, err = r.numbers(row, r.equalities); err != nil {
		return nil, err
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
		value, err := r.Number(row, column)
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
	return input.Errorf("%s: the table lacks the columns %q", r.Name, missing)
}
