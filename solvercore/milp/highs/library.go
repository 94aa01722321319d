//go:build cgo

package highs

/*
#cgo linux LDFLAGS: -ldl
#include "shim.h"
*/
import "C"

import (
	"sync"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/milp/internal/binding"
)

const supportedMajor = 1

var library = binding.Library{
	Location: binding.Location{File: "libhighs.so", Versioned: []string{"libhighs.so.1"}, Env: LibraryEnv},
	Title:    Engine{}.Title(), Major: supportedMajor, Package: "highs=1.15", Bind: bind,
}

var load = sync.OnceValues(library.Load)

// Version implements [driver.Engine].
func (Engine) Version() (string, error) { return load() }

func bind(handle unsafe.Pointer) (version [3]int, missing string) {
	var numbers [3]C.int
	missing = C.GoString(C.esp_highs_bind(handle, supportedMajor, &numbers[0]))
	return [3]int{int(numbers[0]), int(numbers[1]), int(numbers[2])}, missing
}
