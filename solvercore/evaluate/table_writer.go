package evaluate

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	Inputs []string
	Shape
	// Metrics is sorted.
	Metrics []string
	// hasObjective and lacksObjective say which kinds of answer there are. With only the second, the column is left out.
	hasObjective, lacksObjective bool
}

// Include widens the table to hold the response. Metrics past the limit on one answer's are left out.
func (c *Columns) Include(response Response) {
	c.Shape.Include(response)
	c.hasObjective = c.hasObjective || !response.Failed() && !response.NoObjective
	c.lacksObjective = c.lacksObjective || response.NoObjective
	for name := range response.Metrics {
		if at, found := slices.BinarySearch(c.Metrics, name); !found && len(c.Metrics) < maxMetrics {
			c.Metrics = slices.Insert(c.Metrics, at, name)
		}
	}
}

func (c *Columns) showsObjective() bool { return c.hasObjective || !c.lacksObjective }

// MetricHeading is the heading of an output in a table of evaluations.
func MetricHeading(name string) string { return "metric_" + name }

// ConstraintHeading is that of an answer's own constraint, counted from 0.
func ConstraintHeading(k int) string { return fmt.Sprintf("constraint_%d", k+1) }

// EqualityHeading is that of an answer's own equality, counted from 0.
func EqualityHeading(k int) string { return fmt.Sprintf("equality_%d", k+1) }

// TableWriter writes evaluations as CSV, a row at a time.
type TableWriter struct {
	out     *table.Writer
	columns Columns
}

// NewTableWriter writes the header.
func NewTableWriter(w io.Writer, columns Columns) (*TableWriter, error) {
	header := []string{"evaluation", "seed"}
	for _, name := range columns.Inputs {
		header = append(header, inputHeading(name))
	}
	if columns.showsObjective() {
		header = append(header, ObjectiveName)
	}
	header = append(header, "feasible")
	for k := range columns.Constraints {
		header = append(header, ConstraintHeading(k))
	}
	for k := range columns.Equalities {
		header = append(header, EqualityHeading(k))
	}
	for _, name := range columns.Metrics {
		header = append(header, MetricHeading(name))
	}
	writer := &TableWriter{out: table.NewWriter(w), columns: columns}
	return writer, writer.out.Write(append(header, "error")...)
}

// Write adds an evaluation. Numbers that the response lacks are left empty.
func (w *TableWriter) Write(request Request, response Response, outcome *Outcome) error {
	cells := []string{strconv.Itoa(request.ID), strconv.FormatInt(request.Seed, 10)}
	for _, name := range w.columns.Inputs {
		cells = append(cells, space.Format(request.Inputs[name]))
	}
	if w.columns.showsObjective() {
		cells = append(cells, numberIf(!response.Failed() && !response.NoObjective, response.Objective))
	}
	cells = append(cells, strconv.FormatBool(outcome.Feasible()))
	cells = appendPadded(cells, response.Constraints, w.columns.Constraints)
	cells = appendPadded(cells, response.Equalities, w.columns.Equalities)
	for _, name := range w.columns.Metrics {
		value, present := response.Metrics[name]
		cells = append(cells, numberIf(present, value))
	}
	return w.out.Write(append(cells, strings.ReplaceAll(outcome.Error, "\x00", ""))...)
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
