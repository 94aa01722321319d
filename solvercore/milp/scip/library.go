//go:build cgo

package scip

/*
#cgo linux LDFLAGS: -ldl -lm
#include "shim.h"
*/
import "C"

import (
	"sync"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp/internal/binding"
	"github.com/espalier-ops/espalier/solvercore/milp/scip/libscip"
)

const supportedMajor = 10

var library = binding.Library{Location: libscip.Location, Title: Engine{}.Title(), Major: supportedMajor, Package: "scip=10", Bind: bind}

var load = sync.OnceValues(library.Load)

// Version implements [driver.Engine].
// Loading takes tens of milliseconds, which a program can hide by calling Version in the background while it reads a model.
func (Engine) Version() (string, error) { return load() }

func bind(handle unsafe.Pointer) (version [3]int, missing string) {
	var numbers [3]C.int
	missing = C.GoString(C.esp_bind(handle, supportedMajor, &numbers[0]))
	return [3]int{int(numbers[0]), int(numbers[1]), int(numbers[2])}, missing
}
