//go:build cgo

package cuda

// #include "shim.h"
import "C"

import "github.com/espalier-ops/espalier/solvercore/nn"

// uploader holds one batch's inputs on the card.
type uploader struct {
	device  *device
	buffers []*buffer
	staging []pinned
	// used marks the end of the last pass over the inputs. It is nil before the first.
	used C.CUevent
}

func (u *uploader) Upload(old nn.Buffer, data []byte) nn.Buffer {
	b, ok := old.(*buffer)
	if !ok {
		b = &buffer{}
		u.buffers = append(u.buffers, b)
	}
	b.err = u.fill(b, data)
	return b
}

func (u *uploader) fill(b *buffer, data []byte) error {
	d := u.device
	if u.used != nil {
		if err := d.call("running the kernels", func() C.CUresult { return C.esp_cuEventSynchronize(u.used) }); err != nil {
			return err
		}
	}
	if err := d.reserve(b, len(data)); err != nil {
		return err
	}
	return d.copyIn(d.upload, b, data)
}

func (u *uploader) Stage(slot, bytes int) []byte {
	for len(u.staging) <= slot {
		u.staging = append(u.staging, pinned{})
	}
	return u.staging[slot].resize(u.device, bytes)
}

// markUsed keeps the next upload from overwriting what the launches so far may still read.
func (u *uploader) markUsed() error {
	d := u.device
	if u.used == nil {
		var event C.CUevent
		if d.call("making an event", func() C.CUresult { return C.esp_cuEventCreate(&event, C.ESP_CU_EVENT_DISABLE_TIMING) }) != nil {
			return d.wait() // as safe, and only slower
		}
		u.used = event
	}
	return d.call("recording an event", func() C.CUresult { return C.esp_cuEventRecord(u.used, d.compute) })
}

func (u *uploader) release() {
	for _, b := range u.buffers {
		u.device.release(b)
	}
}

func (u *uploader) close() {
	u.release()
	for i := range u.staging {
		u.staging[i].release(u.device)
	}
	if u.used != nil {
		u.device.free(func() C.CUresult { return C.esp_cuEventDestroy(u.used) })
	}
}
