//go:build cgo

package scip

// #include "shim.h"
import "C"

import (
	"context"
	"maps"
	"math"
	"math/big"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// exactTurn admits one exact run at a time. The mode keeps its LU factorisation's constants in global variables.
var exactTurn = make(chan struct{}, 1)

// Run implements [driver.Engine].
func (Exact) Run(ctx context.Context, request driver.Request) (driver.Claim, error) {
	if _, err := load(); err != nil {
		return driver.Claim{}, err
	}
	select {
	case exactTurn <- struct{}{}:
		defer func() { <-exactTurn }()
	case <-ctx.Done():
		return driver.Claim{Status: milp.Interrupted}, nil
	}
	// With a cutoff, an LP that floating point gets wrong can prune a node that holds a better solution.
	params := driver.Params{"lp/disablecutoff": "1"}
	if hasLargeObjective(request.Model) {
		params["misc/scaleobj"] = "false"
	}
	if request.Model.IsLP() {
		params[PresolvingEmphasis] = "off" // SCIP 10.1 can crash as it frees a presolved one
	}
	maps.Copy(params, request.Params)
	request.Params = params
	in := newInstance(request, true)
	defer in.free()
	return in.run(ctx)
}

// hasLargeObjective reports whether SCIP 10.1 must not take the objective for a whole number. It would prune from a
// ten-thousandth below the next better value, and past 1e12 that rounds to the value itself.
func hasLargeObjective(model *milp.Model) bool {
	const large = 1e10
	var size float64
	for _, column := range model.Columns {
		size -= milp.Cheapest(-math.Abs(column.Cost), 0, max(-column.Lower, column.Upper))
	}
	return size >= large
}

// loadExact hands the exact mode a plain model.
func (in *instance) loadExact() error {
	model := in.request.Model
	columns, offset := model.Columns, milp.Decimal(model.Offset)
	if hasLargeObjective(model) {
		// Presolving moves this half into the objective's constant, which is then not whole.
		columns = append(columns[:len(columns):len(columns)], milp.Column{Lower: 1, Upper: 1, Cost: 0.5})
		offset.Sub(offset, big.NewRat(1, 2))
	}
	code := C.esp_begin_problem(in.c, C.int(len(columns)), C.bool(model.Maximize), 0)
	if code == C.ESP_OKAY {
		code = C.esp_add_exact_offset(in.c, cString(append([]byte(offset.RatString()), 0)))
	}
	for j := 0; j < len(columns) && code == C.ESP_OKAY; j++ {
		column := columns[j]
		d := column.Domain()
		code = C.esp_add_exact_column(in.c, typeOf(column), C.double(d.Lower), C.double(d.Upper), C.double(column.Cost), fractions(1, d.Lower, d.Upper, column.Cost))
	}
	for i := 0; i < len(model.Rows) && code == C.ESP_OKAY; i++ {
		columns, values := model.Terms(i)
		numbers := append([]float64{model.Rows[i].Lower, model.Rows[i].Upper}, values...)
		code = C.esp_add_exact_row(in.c, C.int(len(columns)), ints(columns), fractions(centringFactor(values, model.Rows[i]), numbers...))
	}
	// A start in floating point seldom meets the rows exactly, so only its objective is of use.
	if start := in.request.Start; start != nil && math.Abs(model.Objective(start)) < nearlyInfinite && code == C.ESP_OKAY {
		code = C.esp_set_cutoff(in.c, C.double(model.Objective(start)))
	}
	return failure(code)
}

// centringFactor is the power of two that brings a row's coefficients round 1, as far as its sides stay finite.
// The mode leans on a floating-point LP.
func centringFactor(values []float64, row milp.Row) float64 {
	if len(values) == 0 {
		return 1
	}
	smallest, largest := milp.Inf, 0.0
	for _, value := range values {
		smallest, largest = min(smallest, math.Abs(value)), max(largest, math.Abs(value))
	}
	exponent := -(math.Ilogb(smallest) + math.Ilogb(largest)) / 2
	for _, side := range []float64{row.Lower, row.Upper} {
		if size := math.Abs(side); size >= 1 && size < milp.Huge {
			exponent = min(exponent, math.Ilogb(milp.Huge/size))
		}
	}
	return math.Ldexp(1, exponent)
}

// fractions spells numbers, times a power of two, as the exact mode reads them.
func fractions(factor float64, numbers ...float64) *C.char {
	var text []byte
	times := new(big.Rat).SetFloat64(factor)
	for _, number := range numbers {
		switch {
		case number >= milp.Huge:
			text = append(text, "inf"...)
		case number <= -milp.Huge:
			text = append(text, "-inf"...)
		default:
			exact := milp.Decimal(number)
			text = append(text, exact.Mul(exact, times).RatString()...)
		}
		text = append(text, 0)
	}
	return cString(text)
}

func cString(text []byte) *C.char { return (*C.char)(unsafe.Pointer(unsafe.SliceData(text))) }
