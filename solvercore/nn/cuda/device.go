//go:build cgo

package cuda

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	_ "embed"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

//go:embed kernels.ptx
var ptx string

// What gen compiles the PTX with and for.
const (
	minDriverVersion = 12000 // CUDA 12.0
	minCapability    = 7
)

// device is a card with the kernels loaded.
type device struct {
	name    string
	card    C.CUdevice
	context C.CUcontext
	module  C.CUmodule

	program, adam C.CUfunction
	// Inputs travel on a stream of their own, so that they overlap the work on the batch before.
	compute, upload C.CUstream
	launches        atomic.Int64
}

var loadDriver = sync.OnceValue(func() error {
	runtime.LockOSThread() // the loader's message belongs to the thread
	defer runtime.UnlockOSThread()
	if complaint := C.esp_cuda_load(); complaint != nil {
		return fmt.Errorf("NVIDIA's driver does not load: %s", C.GoString(complaint))
	}
	return nil
})

// Open takes the first card that the driver shows, which CUDA_VISIBLE_DEVICES can choose.
func Open() (nn.Device, error) {
	if err := startDriver(); err != nil {
		return nil, err
	}
	d := &device{}
	if err := d.findCard(); err != nil {
		return nil, err
	}
	var context C.CUcontext
	if err := check("opening "+d.name, C.esp_cuDevicePrimaryCtxRetain(&context, d.card)); err != nil {
		return nil, err
	}
	d.context = context
	if err := d.loadKernels(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func startDriver() error {
	if err := loadDriver(); err != nil {
		return err
	}
	var version C.int
	if err := check("reading the driver's version", C.esp_cuDriverGetVersion(&version)); err != nil {
		return err
	}
	if version < minDriverVersion {
		return fmt.Errorf("NVIDIA's driver is for CUDA %d.%d, and one for 12.0 or later is needed", version/1000, version%1000/10)
	}
	return check("starting NVIDIA's driver", C.esp_cuInit(0))
}

func (d *device) findCard() error {
	var card C.CUdevice
	if err := check("finding a card", C.esp_cuDeviceGet(&card, 0)); err != nil {
		return err
	}
	var name [256]C.char
	if err := check("reading the card's name", C.esp_cuDeviceGetName(&name[0], C.int(len(name)), card)); err != nil {
		return err
	}
	d.card, d.name = card, C.GoString(&name[0])

	var major C.int
	result := C.esp_cuDeviceGetAttribute(&major, C.ESP_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card)
	if err := check("reading the card's compute capability", result); err != nil {
		return err
	}
	if major < minCapability {
		return fmt.Errorf("%s has compute capability %d, and %d or higher is needed", d.name, major, minCapability)
	}
	return nil
}

func (d *device) loadKernels() error {
	image := C.CString(ptx)
	defer C.free(unsafe.Pointer(image))
	var module C.CUmodule
	if err := d.call("compiling the kernels", func() C.CUresult { return C.esp_cuModuleLoadData(&module, unsafe.Pointer(image)) }); err != nil {
		return err
	}
	d.module = module

	var err error
	if d.program, err = d.function("run_program"); err != nil {
		return err
	}
	if d.adam, err = d.function("run_adam"); err != nil {
		return err
	}
	if d.compute, err = d.newStream(); err != nil {
		return err
	}
	d.upload, err = d.newStream()
	return err
}

func (d *device) function(name string) (function C.CUfunction, err error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	err = d.call("finding the kernel "+name, func() C.CUresult { return C.esp_cuModuleGetFunction(&function, d.module, text) })
	return function, err
}

func (d *device) newStream() (stream C.CUstream, err error) {
	err = d.call("making a stream", func() C.CUresult { return C.esp_cuStreamCreate(&stream, C.ESP_CU_STREAM_NON_BLOCKING) })
	return stream, err
}

func (d *device) Name() string { return "cuda (" + d.name + ")" }

// Launches counts the kernels launched so far.
func (d *device) Launches() int64 { return d.launches.Load() }

func (d *device) Close() {
	for _, stream := range []C.CUstream{d.compute, d.upload} {
		if stream != nil {
			d.free(func() C.CUresult { return C.esp_cuStreamDestroy(stream) })
		}
	}
	if d.module != nil {
		d.free(func() C.CUresult { return C.esp_cuModuleUnload(d.module) })
	}
	d.free(func() C.CUresult { return C.esp_cuDevicePrimaryCtxRelease(d.card) })
}

// call runs f in the device's context. A context is current on a thread, and goroutines move between threads.
func (d *device) call(doing string, f func() C.CUresult) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := check(doing, C.esp_cuCtxSetCurrent(d.context)); err != nil {
		return err
	}
	return check(doing, f())
}

// free gives something back. That fails only in a context that is broken, which the next call for work reports.
func (d *device) free(f func() C.CUresult) { _ = d.call("freeing", f) }

func check(doing string, result C.CUresult) error {
	switch result {
	case C.ESP_CUDA_SUCCESS:
		return nil
	case C.ESP_CUDA_ERROR_OUT_OF_MEMORY:
		return fmt.Errorf("%s: %w", doing, nn.ErrOutOfMemory)
	}
	var text *C.char
	C.esp_cuGetErrorString(result, &text) // leaves nil for a code that it does not know
	return fmt.Errorf("%s: %s (CUDA error %d)", doing, C.GoString(text), result)
}

// launch starts a kernel, and does not wait for it.
func (d *device) launch(kernel C.CUfunction, blocks int, argument unsafe.Pointer) error {
	d.launches.Add(1)
	var result C.CUresult
	err := d.call("launching a kernel", func() C.CUresult {
		result = C.esp_cuda_launch(kernel, C.uint(blocks), argument, d.compute)
		return result
	})
	if result == C.ESP_CUDA_ERROR_OUT_OF_MEMORY {
		// Launches before it may have added to the gradient, so this must not pass for a batch that can be split.
		return fmt.Errorf("%s has no memory left to launch a kernel", d.name)
	}
	return err
}

// wait returns once all launches have ended.
func (d *device) wait() error {
	return d.call("running the kernels", func() C.CUresult { return C.esp_cuStreamSynchronize(d.compute) })
}
