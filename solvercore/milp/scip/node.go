//go:build cgo

package scip

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
)

var _ branch.Node = (*nodeView)(nil)

// mirrored pairs each Go type that C writes into with C's idea of it.
var mirrored = [][2]reflect.Type{
	{reflect.TypeFor[branch.NodeInfo](), reflect.TypeFor[C.NodeInfo]()},
	{reflect.TypeFor[branch.Column](), reflect.TypeFor[C.Column]()},
	{reflect.TypeFor[branch.Row](), reflect.TypeFor[C.Row]()},
	{reflect.TypeFor[branch.Statistics](), reflect.TypeFor[C.Statistics]()},
	{reflect.TypeFor[branch.Gain](), reflect.TypeFor[C.Gain]()},
}

// nodeView keeps its buffers from one decision to the next. Misuse panics, which ends the solve with an error.
type nodeView struct {
	c                   *C.Instance
	stamp               uint64 // of this node; 0 until asked for
	candidates, unfixed []int32
	fixed               []int32
	columns             []branch.Column
	rows                []branch.Row
	matrix              branch.Matrix
	statistics          []branch.Statistics
	gains               []branch.Gain
	complete            *C.bool // a local would be allocated for each call
}

// resize returns the buffer at the given length, and its address as C's type.
func resize[CT, T any](buffer *[]T, length int) *CT {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return (*CT)(unsafe.Pointer(unsafe.SliceData(*buffer)))
}

func (v *nodeView) Info() branch.NodeInfo { return *(*branch.NodeInfo)(unsafe.Pointer(&v.c.node)) }

func (v *nodeView) Candidates() []int32 { return v.list(&v.candidates, false) }
func (v *nodeView) Unfixed() []int32    { return v.list(&v.unfixed, true) }

func (v *nodeView) list(buffer *[]int32, unfixed C.bool) []int32 {
	count := C.esp_candidates(v.c, unfixed, resize[C.int32_t](buffer, int(v.c.node.Columns)))
	if count < 0 {
		panic("SCIP could not list the branching candidates")
	}
	return (*buffer)[:count]
}

func (v *nodeView) Fixed() []int32 {
	count := C.esp_fixed(v.c, resize[C.int32_t](&v.fixed, int(v.c.node.Columns)))
	return v.fixed[:count]
}

// positions checks columns before C uses them as indices.
func (v *nodeView) positions(columns []int32) *C.int32_t {
	for _, column := range columns {
		if uint32(column) >= uint32(v.c.node.Columns) {
			panic(fmt.Sprintf("column %d is not among the LP's %d", column, v.c.node.Columns))
		}
	}
	return ints(columns)
}

func (v *nodeView) ColumnsAt(columns []int32) []branch.Column {
	C.esp_columns(v.c, C.int(len(columns)), v.positions(columns), resize[C.Column](&v.columns, len(columns)))
	return v.columns
}

func (v *nodeView) Rows() []branch.Row {
	C.esp_rows(v.c, resize[C.Row](&v.rows, int(v.c.node.Rows)))
	return v.rows
}

func (v *nodeView) Stamp() uint64 {
	if v.stamp == 0 {
		v.stamp = uint64(C.esp_stamp(v.c))
	}
	return v.stamp
}

func (v *nodeView) Matrix() *branch.Matrix {
	m := &v.matrix
	if m.Stamp == v.Stamp() {
		return m
	}
	rows, nonzeros := int(v.c.node.Rows), int(C.esp_count_nonzeros(v.c))
	C.esp_matrix(v.c, resize[C.int32_t](&m.Start, rows+1), resize[C.int32_t](&m.Index, nonzeros), resize[C.double](&m.Value, nonzeros),
		resize[C.double](&m.Norm, rows), resize[C.double](&m.ObjectiveDot, rows))
	m.Stamp, m.Index, m.Value = v.stamp, m.Index[:m.Start[rows]], m.Value[:m.Start[rows]]
	return m
}

func (v *nodeView) Statistics(columns []int32) []branch.Statistics {
	C.esp_statistics(v.c, C.int(len(columns)), v.positions(columns), resize[C.Statistics](&v.statistics, len(columns)))
	return v.statistics
}

func (v *nodeView) StrongBranch(columns []int32, iterations int) ([]branch.Gain, bool) {
	if v.complete == nil {
		v.complete = new(C.bool)
	}
	code := C.esp_strong_branch(v.c, C.int(len(columns)), v.positions(columns), C.int(cmp.Or(iterations, math.MaxInt32)), resize[C.Gain](&v.gains, len(columns)), v.complete)
	if code != C.ESP_OKAY && code != C.ESP_LPERROR {
		panic(failure(code))
	}
	if code != C.ESP_OKAY || !*v.complete {
		return nil, false
	}
	return v.gains, true
}
