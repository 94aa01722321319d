//go:build cgo

package cuda

// #include "shim.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// resident is the weights, their gradient and Adam's moments, which stay on the card from step to step.
type resident struct {
	device  *device
	host    []float32
	trained int
	steps   float64

	weights, gradient, mean, square buffer

	queues    []*queue
	uploaders []*uploader
}

func (d *device) Hold(weights []float32, trained int) (nn.Resident, error) {
	r := &resident{device: d, host: weights, trained: trained}
	zeros := make([]float32, trained)
	for b, values := range map[*buffer][]float32{&r.weights: weights, &r.gradient: zeros, &r.mean: zeros, &r.square: zeros} {
		err := d.reserve(b, floatBytes*len(values))
		if err == nil {
			err = d.copyIn(d.compute, b, bytesOf(values))
		}
		if err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

func (r *resident) NewQueue() nn.Queue {
	q := &queue{device: r.device, resident: r}
	r.queues = append(r.queues, q)
	return q
}

func (r *resident) NewUploader() nn.Uploader {
	u := &uploader{device: r.device}
	r.uploaders = append(r.uploaders, u)
	return u
}

// The decay of Adam's moments, as run_adam has it.
const meanDecay, squareDecay = 0.9, 0.999

func (r *resident) Step(rate float64) error {
	r.steps++
	step := C.Adam{
		weights: r.weights.address, gradient: r.gradient.address, mean: r.mean.address, square: r.square.address,
		size:         C.int(r.trained),
		rate:         C.float(rate),
		mean_scale:   C.float(1 / (1 - math.Pow(meanDecay, r.steps))),
		square_scale: C.float(1 / (1 - math.Pow(squareDecay, r.steps))),
	}
	return r.device.launch(r.device.adam, (r.trained+C.THREADS-1)/C.THREADS, unsafe.Pointer(&step))
}

func (r *resident) ReadWeights() error {
	return r.device.copyOut(bytesOf(r.host[:r.trained]), &r.weights)
}

func (r *resident) ReadGradient() ([]float32, error) {
	gradient := make([]float32, r.trained)
	return gradient, r.device.copyOut(bytesOf(gradient), &r.gradient)
}

func (r *resident) Release() {
	for _, q := range r.queues {
		q.release()
	}
	for _, u := range r.uploaders {
		u.release()
	}
}

func (r *resident) Close() {
	for _, q := range r.queues {
		q.close()
	}
	for _, u := range r.uploaders {
		u.close()
	}
	for _, b := range []*buffer{&r.weights, &r.gradient, &r.mean, &r.square} {
		r.device.release(b)
	}
}
