//go:build cgo

package scip

// #include <stdint.h>
import "C"

import (
	"runtime/cgo"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

func instanceOf(owner C.uintptr_t) *instance { return cgo.Handle(owner).Value().(*instance) }

//export espalierIncumbent
func espalierIncumbent(owner C.uintptr_t) { instanceOf(owner).reportIncumbent() }

//export espalierProgress
func espalierProgress(owner C.uintptr_t, bound C.double, nodes, iterations C.int64_t) {
	instanceOf(owner).request.Progress(driver.Work{Bound: float64(bound), Nodes: int64(nodes), Iterations: int64(iterations)})
}

//export espalierLog
func espalierLog(owner C.uintptr_t, text *C.char) { instanceOf(owner).request.Log(C.GoString(text)) }

//export espalierImport
func espalierImport(owner C.uintptr_t) C.int {
	in := instanceOf(owner)
	values := in.request.Import()
	if values == nil {
		return 0
	}
	if stored, err := in.addSolution(values, true); err != nil || !stored { // the search is right without it
		return 0
	}
	return 1
}

//export espalierClaim
func espalierClaim(owner C.uintptr_t, rampUp C.uint64_t, index C.int) C.int {
	if instanceOf(owner).request.ClaimSubtree(driver.Subtree{RampUp: uint64(rampUp), Index: int(index)}) {
		return 1
	}
	return 0
}

//export espalierBranch
func espalierBranch(owner C.uintptr_t) C.int {
	in := instanceOf(owner)
	in.view.stamp = 0
	return C.int(in.request.Branch(&in.view))
}
