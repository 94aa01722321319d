//go:build cgo

package scip

// #include "shim.h"
import "C"

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// loadFloating hands SCIP the model. No column's domain may be empty.
func (in *instance) loadFloating() error {
	model := in.request.Model
	l := loader{c: in.c, model: model, lazyTerms: in.lazyTerms}
	maxVars := len(model.Columns) + 2*len(model.Indicators)
	l.code = C.esp_begin_problem(in.c, C.int(maxVars), C.bool(model.Maximize), C.double(model.Offset))
	l.addColumns()
	l.addRows()
	l.addHolesAndSets()
	in.slacks = l.slacks
	if err := failure(l.code); err != nil || in.request.Start == nil {
		return err
	}
	_, err := in.addSolution(in.request.Start, false)
	return err
}

// slack is the variable by which SCIP lets sign * terms pass upper while an indicator is off.
type slack struct {
	milp.Indicator
	sign, upper float64
}

// addSolution hands SCIP a solution of the loaded model, before the solve or from the importing heuristic.
func (in *instance) addSolution(values []float64, solving bool) (stored bool, err error) {
	extended := slices.Clip(values)
	for _, s := range in.slacks {
		value := 0.0
		if values[s.Column] != float64(s.When) {
			value = max(0, s.sign*in.request.Model.Activity(s.Row, values)-s.upper)
		}
		extended = append(extended, value)
	}
	var kept C.bool
	err = failure(C.esp_add_solution(in.c, doubles(extended), C.bool(solving), &kept))
	return bool(kept), err
}

// loader stops calling SCIP at the first error.
type loader struct {
	c         *C.Instance
	model     *milp.Model
	slacks    []slack
	code      C.Code
	lazyTerms int
	types     []C.int   // SCIP's present type of each column
	values    []float64 // scratch
}

func (l *loader) ok() bool { return l.code == C.ESP_OKAY }

const (
	binary     C.int = C.ESP_VARTYPE_BINARY
	integer    C.int = C.ESP_VARTYPE_INTEGER
	continuous C.int = C.ESP_VARTYPE_CONTINUOUS
)

func typeOf(column milp.Column) C.int {
	switch d := column.Domain(); {
	case !column.Kind.Integral():
		return continuous
	case d.Lower >= 0 && d.Upper <= 1:
		return binary
	}
	return integer
}

// addColumns takes each declared column through the types that SCIP's reader would, and then gives it its true domain.
func (l *loader) addColumns() {
	columns := l.model.Columns
	l.types = make([]C.int, len(columns))
	declared := make([]bool, len(columns))
	for _, declaration := range l.model.Declarations {
		if j := declaration.Column; !declared[j] {
			declared[j], l.types[j] = true, continuous
			if declaration.Says == milp.Marked {
				l.types[j] = binary
			}
		}
	}
	for j := 0; j < len(columns) && l.ok(); j++ {
		d := milp.Domain{Upper: 1} // suits every type
		if !declared[j] {
			d, l.types[j] = columns[j].Domain(), typeOf(columns[j])
		}
		l.code = C.esp_add_column(l.c, l.types[j], C.double(d.Lower), C.double(d.Upper), C.double(columns[j].Cost))
	}
	for _, declaration := range l.model.Declarations {
		l.replay(declaration)
	}
	for j, column := range columns {
		if !declared[j] {
			continue
		}
		// The reader leaves some 0/1 columns as integers, for presolving to notice.
		if want := typeOf(column); want != binary || l.types[j] != integer {
			l.setType(int32(j), want)
		}
		if d := column.Domain(); l.ok() && (d.Lower != 0 || d.Upper != 1) {
			l.code = C.esp_set_bounds(l.c, C.int(j), C.double(d.Lower), C.double(d.Upper))
		}
	}
}

func (l *loader) setType(column int32, to C.int) {
	if l.ok() && l.types[column] != to {
		l.types[column], l.code = to, C.esp_set_type(l.c, C.int(column), to)
	}
}

func (l *loader) replay(declaration milp.Declaration) {
	j := declaration.Column
	switch declaration.Says {
	case milp.Marked:
	case milp.ListedGeneral:
		l.setType(j, integer)
	case milp.ListedBinary:
		l.setType(j, binary)
	default: // the MPS reader makes a column continuous while it sets a bound
		if l.types[j] == binary && declaration.Says != milp.BoundToBinary {
			l.setType(j, integer)
		}
		before := l.types[j]
		l.setType(j, continuous)
		switch declaration.Says {
		case milp.BoundInteger:
			l.setType(j, integer)
		case milp.BoundBinary:
			l.setType(j, binary)
		}
		l.setType(j, min(before, l.types[j]))
	}
}

func (l *loader) signed(values []float64, sign float64) *C.double {
	if sign == 1 {
		return doubles(values)
	}
	l.values = l.values[:0]
	for _, value := range values {
		l.values = append(l.values, value*sign)
	}
	return doubles(l.values)
}

func (l *loader) addRows() {
	indicators := l.model.IndicatorsByRow()
	for i := 0; i < len(l.model.Rows) && l.ok(); i++ {
		row := l.model.Rows[i]
		columns, values := l.model.Terms(i)
		if indicator, conditional := indicators[i]; conditional {
			l.addIndicator(indicator, 1, row.Upper)
			l.addIndicator(indicator, -1, row.Lower)
			continue
		}
		lazy := len(columns) <= l.lazyTerms && row.Lower != row.Upper
		l.code = C.esp_add_row(l.c, C.int(len(columns)), ints(columns), doubles(values), C.double(row.Lower), C.double(row.Upper), C.bool(lazy))
	}
}

// addIndicator adds one side of a conditional row as sign * terms <= sign * side, the only form that SCIP has.
func (l *loader) addIndicator(indicator milp.Indicator, sign, side float64) {
	if !l.ok() || math.Abs(side) >= milp.Huge {
		return
	}
	columns, values := l.model.Terms(indicator.Row)
	upper := sign * side
	if l.alwaysWhole(columns, values) {
		// SCIP 10.1 then takes the slack for an integer, and loses solutions if the side is not one too.
		upper = math.Floor(upper + milp.Tolerance)
	}
	l.slacks = append(l.slacks, slack{indicator, sign, upper})
	l.code = C.esp_add_indicator(l.c, C.int(len(columns)), ints(columns), l.signed(values, sign), C.double(upper),
		C.int(indicator.Column), C.int(indicator.When))
}

func (l *loader) alwaysWhole(columns []int32, values []float64) bool {
	for k, j := range columns {
		if !l.model.Columns[j].Kind.Integral() || values[k] != math.Trunc(values[k]) {
			return false
		}
	}
	return true
}

func (l *loader) addHolesAndSets() {
	for j, column := range l.model.Columns {
		if d := column.Domain(); d.HoleFrom < d.HoleTo && l.ok() {
			l.code = C.esp_add_hole(l.c, C.int(j), C.double(d.HoleFrom), C.double(d.HoleTo))
		}
	}
	for _, set := range l.model.Sets {
		columns, weights := make([]int32, len(set.Members)), make([]float64, len(set.Members))
		for k, member := range set.Members {
			columns[k], weights[k] = int32(member.Column), member.Value
		}
		if len(columns) > 0 && l.ok() {
			l.code = C.esp_add_set(l.c, C.int(len(columns)), ints(columns), doubles(weights), C.int(set.Type))
		}
	}
}
