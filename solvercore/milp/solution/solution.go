// Package solution holds the whole answer to a MILP, by name, and its files: JSON, CSV and AMPL's reply.
// SCIP's plainer .sol layout is in package milp.
package solution

import (
	"encoding/json"
	"io"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// FormatVersion is that of the JSON file.
const FormatVersion = 1

// Solution is the JSON file. Its tables are lists of one length, in the model's order, which data frames take as they are.
// With no solution they hold only the names.
type Solution struct {
	FormatVersion int         `json:"formatVersion"`
	Result        milp.Status `json:"result"`
	Objective     *float64    `json:"objective,omitempty"`
	Bound         *float64    `json:"bound,omitempty"`
	Conflict      []string    `json:"conflict,omitempty"`
	Columns       Columns     `json:"columns"`
	Rows          Rows        `json:"rows"`
}

// Columns is the table of columns.
type Columns struct {
	Name        []string  `json:"name"`
	Value       []float64 `json:"value,omitzero"`
	ReducedCost []float64 `json:"reducedCost,omitzero"`
}

// Rows is the table of rows.
type Rows struct {
	Name     []string  `json:"name"`
	Activity []float64 `json:"activity,omitzero"`
	// Slack is the distance to the nearer side, at most [milp.Huge]. It is negative for a row that its indicator lets be broken.
	Slack []float64 `json:"slack,omitzero"`
	Dual  []float64 `json:"dual,omitzero"`
}

// New describes a result of the model.
func New(m *milp.Model, result milp.Result) *Solution {
	s := &Solution{FormatVersion: FormatVersion, Result: result.Status, Bound: finite(result.Bound), Conflict: result.Conflict}
	s.Columns.Name, s.Rows.Name = make([]string, len(m.Columns)), make([]string, len(m.Rows))
	for j := range m.Columns {
		s.Columns.Name[j] = m.ColumnName(j)
	}
	for i := range m.Rows {
		s.Rows.Name[i] = m.RowName(i)
	}
	if result.Values == nil {
		return s
	}
	s.Objective = new(m.Objective(result.Values))
	s.Columns.Value, s.Columns.ReducedCost, s.Rows.Dual = result.Values, result.ReducedCosts, result.Duals
	s.Rows.Activity, s.Rows.Slack = make([]float64, len(m.Rows)), make([]float64, len(m.Rows))
	for i, row := range m.Rows {
		activity := m.Activity(i, result.Values)
		slack := min(activity-row.Lower, row.Upper-activity, milp.Huge)
		if math.Abs(slack) <= bindingWithin*max(1, math.Abs(activity)) {
			slack = 0
		}
		s.Rows.Activity[i], s.Rows.Slack[i] = activity, slack
	}
	return s
}

// bindingWithin is the relative slack that is only rounding error.
const bindingWithin = 1e-12

func finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	return &value
}

// WriteJSON writes the solution on one line.
func (s *Solution) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}
