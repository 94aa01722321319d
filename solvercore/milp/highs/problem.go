//go:build cgo

package highs

// #include "shim.h"
import "C"

import (
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// problem is a model in the arrays that HiGHS takes. It always minimises, as HiGHS 1.15 takes no solution from
// another thread while it maximises.
type problem struct {
	model               *milp.Model
	costs, lower, upper []float64
	types               []int32
	mixedInteger        bool
	hasHoles            bool // HiGHS then adds columns of its own
}

var types = map[milp.Kind]int32{
	milp.Continuous:     C.ESP_VarTypeContinuous,
	milp.Integer:        C.ESP_VarTypeInteger,
	milp.SemiContinuous: C.ESP_VarTypeSemiContinuous,
	milp.SemiInteger:    C.ESP_VarTypeSemiInteger,
}

func newProblem(model *milp.Model) *problem {
	p := &problem{model: model}
	for _, column := range model.Columns {
		p.addColumn(column)
	}
	if len(model.Columns) == 0 {
		p.addColumn(milp.Column{}) // HiGHS would not look at the rows or the constant
	}
	return p
}

func (p *problem) addColumn(column milp.Column) {
	domain, kind := column.Domain(), column.Kind.Plain()
	if domain.HasHole() {
		domain.Lower, kind = domain.HoleTo, column.Kind
		p.hasHoles = true
	}
	p.costs = append(p.costs, p.model.Sense()*column.Cost)
	p.lower = append(p.lower, domain.Lower)
	p.upper = append(p.upper, domain.Upper)
	p.types = append(p.types, types[kind])
	p.mixedInteger = p.mixedInteger || kind != milp.Continuous
}

func (p *problem) load(highs unsafe.Pointer) bool {
	model := p.model
	rowLower, rowUpper := make([]float64, len(model.Rows)), make([]float64, len(model.Rows))
	for i, row := range model.Rows {
		rowLower[i], rowUpper[i] = row.Lower, row.Upper
	}
	sizes := C.Problem{
		columns: C.int(len(p.costs)), rows: C.int(len(model.Rows)), nonzeros: C.int(len(model.Index)),
		offset: C.double(model.Sense() * model.Offset),
	}
	return bool(C.esp_highs_load(highs, sizes, doubles(p.costs), doubles(p.lower), doubles(p.upper), ints(p.types),
		doubles(rowLower), doubles(rowUpper), ints(model.Start), ints(model.Index), doubles(model.Value)))
}
