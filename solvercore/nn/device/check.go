package device

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Devices add in different orders, and rounding then switches a few ReLUs. The tolerances leave room for that.
const (
	// lossTolerance bounds the difference of two losses, as a share of the CPU's or of 1.
	lossTolerance = 1e-4
	// gradientTolerance bounds the norm of the difference of two gradients of a parameter, as a share of the CPU's norm.
	gradientTolerance = 1e-2
	// A parameter's gradient whose terms cancel is only rounding. So its norm counts as at least this share of the whole gradient's.
	gradientFloor = 1e-3
	// stepTolerance bounds the difference of the losses after a step, as a share of what the step changed.
	stepTolerance = 0.1
)

// ErrOverflow means that a trial is of no use on any device.
var ErrOverflow = errors.New("no device can be checked, because the data overflow single precision on the CPU")

// Check compares a device with the CPU on a trial: its loss, each parameter's gradient, and its loss after a step of Adam.
func Check(on nn.Device, trial nn.NewTrial) error {
	want, err := observe(nn.CPU, trial)
	if err != nil {
		return err
	}
	if sum := want.loss + want.lossAfter; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return ErrOverflow
	}
	got, err := observe(on, trial)
	if err == nil {
		err = got.matches(want)
	}
	if err != nil {
		return fmt.Errorf("%s failed its check against the CPU: %w", on.Name(), err)
	}
	return nil
}

type observation struct {
	loss, lossAfter float64
	gradients       map[string][]float32
}

func observe(on nn.Device, newTrial nn.NewTrial) (o observation, err error) {
	trial, err := newTrial(on)
	if err != nil {
		return o, err
	}
	defer trial.Close()
	if o.loss, err = trial.Backprop(); err != nil {
		return o, err
	}
	if o.gradients, err = trial.Optimizer.Gradients(); err != nil {
		return o, err
	}
	if err := trial.Optimizer.Step(); err != nil {
		return o, err
	}
	o.lossAfter, err = trial.Backprop()
	return o, err
}

// within is false for NaN.
func within(difference, tolerance float64) bool { return math.Abs(difference) <= tolerance }

func (o observation) matches(want observation) error {
	rounding := lossTolerance * max(math.Abs(want.loss), 1)
	if !within(o.loss-want.loss, rounding) {
		return fmt.Errorf("the loss is %.6g, and should be %.6g", o.loss, want.loss)
	}
	var whole float64
	for _, gradient := range want.gradients {
		whole = math.Hypot(whole, distance(gradient, make([]float32, len(gradient))))
	}
	for _, name := range slices.Sorted(maps.Keys(want.gradients)) {
		gradient := want.gradients[name]
		norm := max(distance(gradient, make([]float32, len(gradient))), gradientFloor*whole)
		if difference := distance(o.gradients[name], gradient); !within(difference, gradientTolerance*norm) {
			return fmt.Errorf("the gradient of %s is off by %.3g of its norm", name, difference/norm)
		}
	}
	if !within(o.lossAfter-want.lossAfter, rounding+stepTolerance*math.Abs(want.lossAfter-want.loss)) {
		return fmt.Errorf("the loss after a step is %.6g, and should be %.6g", o.lossAfter, want.lossAfter)
	}
	return nil
}

func distance(a, b []float32) float64 {
	var squares float64
	for i := range a {
		difference := float64(a[i]) - float64(b[i])
		squares += difference * difference
	}
	return math.Sqrt(squares)
}
