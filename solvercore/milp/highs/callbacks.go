//go:build cgo

package highs

// #include "shim.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

func instanceOf(owner C.uintptr_t) *instance { return cgo.Handle(owner).Value().(*instance) }

//export espalierHighsStopped
func espalierHighsStopped(owner C.uintptr_t) C.int {
	if instanceOf(owner).ctx.Err() != nil {
		return 1
	}
	return 0
}

//export espalierHighsProgress
func espalierHighsProgress(owner C.uintptr_t, bound C.double, nodes, iterations C.int64_t) {
	instanceOf(owner).report(driver.Work{Bound: float64(bound), Nodes: int64(nodes), Iterations: int64(iterations)})
}

//export espalierHighsSolution
func espalierHighsSolution(owner C.uintptr_t, values *C.double) {
	request := instanceOf(owner).request
	request.Solution(unsafe.Slice((*float64)(values), len(request.Model.Columns)))
}

//export espalierHighsLog
func espalierHighsLog(owner C.uintptr_t, text *C.char) {
	instanceOf(owner).request.Log(C.GoString(text))
}

//export espalierHighsImport
func espalierHighsImport(owner C.uintptr_t, input *C.HighsCallbackDataIn) {
	if values := instanceOf(owner).request.Import(); values != nil {
		C.esp_highs_give(input, C.int(len(values)), doubles(values))
	}
}
