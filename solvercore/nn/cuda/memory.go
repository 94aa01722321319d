//go:build cgo

package cuda

// #include "shim.h"
import "C"

import (
	"errors"
	"unsafe"
)

const floatBytes = 4

// buffer is device memory. The schedule takes two buffers to be disjoint.
type buffer struct {
	address C.Address
	bytes   int
	// err says why the buffer does not hold what it should. A pass that uses the buffer fails with it.
	err error
}

var errReleased = errors.New("an input was not set again after its memory was released")

// withHeadroom keeps batches of slightly different sizes from allocating each time. The driver refuses a size of zero.
func withHeadroom(bytes int) int { return max(bytes+bytes/8, floatBytes) }

// reserve makes b hold at least the given bytes, and may lose its contents.
func (d *device) reserve(b *buffer, bytes int) error {
	if b.address != 0 && bytes <= b.bytes {
		return nil
	}
	d.release(b)
	var address C.CUdeviceptr
	bytes = withHeadroom(bytes)
	if err := d.call("allocating", func() C.CUresult { return C.esp_cuMemAlloc(&address, C.size_t(bytes)) }); err != nil {
		return err
	}
	*b = buffer{address: address, bytes: bytes}
	return nil
}

func (d *device) release(b *buffer) {
	if b.address != 0 {
		_ = d.wait() // a launch may still use the memory, and one that failed no longer does
		d.free(func() C.CUresult { return C.esp_cuMemFree(b.address) })
	}
	*b = buffer{err: errReleased}
}

// copyIn and copyOut follow the stream's earlier work, and return when they are done.

func (d *device) copyIn(stream C.CUstream, to *buffer, from []byte) error {
	if len(from) == 0 {
		return nil
	}
	return d.call("copying to the card", func() C.CUresult {
		return C.esp_cuda_copy_in(to.address, unsafe.Pointer(&from[0]), C.size_t(len(from)), stream)
	})
}

func (d *device) copyOut(to []byte, from *buffer) error {
	if len(to) == 0 {
		return nil
	}
	return d.call("reading the kernels' results", func() C.CUresult {
		return C.esp_cuda_copy_out(unsafe.Pointer(&to[0]), from.address, C.size_t(len(to)), d.compute)
	})
}

// pinned is page-locked host memory, which the card reads and writes without a copy in between.
type pinned struct{ memory []byte }

// resize returns the given number of bytes. If no more can be locked they are Go's own, which is only slower.
func (p *pinned) resize(d *device, bytes int) []byte {
	if p.memory == nil || bytes > len(p.memory) {
		p.release(d)
		var memory unsafe.Pointer
		size := withHeadroom(bytes)
		if d.call("locking memory", func() C.CUresult { return C.esp_cuMemAllocHost(&memory, C.size_t(size)) }) != nil {
			return make([]byte, bytes)
		}
		p.memory = unsafe.Slice((*byte)(memory), size)
	}
	return p.memory[:bytes]
}

func (p *pinned) release(d *device) {
	if p.memory != nil {
		d.free(func() C.CUresult { return C.esp_cuMemFreeHost(unsafe.Pointer(&p.memory[0])) })
	}
	p.memory = nil
}

func bytesOf(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), floatBytes*len(floats))
}

func floatsOf(bytes []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/floatBytes)
}
