// Package device chooses where a network is trained. A GPU is used only after it has matched the CPU on the training's own data.
package device

import (
	"fmt"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/cuda"
)

// Request is the device that a user asks for. The empty one is [Auto].
type Request string

// The requests.
const (
	Auto Request = "auto"
	CPU  Request = "cpu"
	CUDA Request = "cuda"
)

// autoTriesGPU is off because the CUDA back end has not run on hardware. It is to be set once hack/bench/gpu has passed on a card.
const autoTriesGPU = false

// Choice is a device that is open, and which the caller must close.
type Choice struct {
	Device nn.Device
	// Why says what kept a training off a GPU that the machine has.
	Why string
}

// String is how a status names the choice.
func (c Choice) String() string {
	if c.Why == "" {
		return c.Device.Name()
	}
	return fmt.Sprintf("%s (%s)", c.Device.Name(), c.Why)
}

// Available fails if the request needs a GPU and none opens. It spares a training the work that comes before its network's.
func (r Request) Available() error {
	if r != CUDA {
		return nil
	}
	gpu, err := cuda.Open()
	if err != nil {
		return unusable(err)
	}
	gpu.Close()
	return nil
}

func unusable(cause error) error {
	return input.Errorf("the device cuda cannot be used: %w; ask for the device cpu or auto to train without it", cause)
}

// Choose opens the device for a training, of which the trial is one batch.
func (r Request) Choose(trial nn.NewTrial) (Choice, error) {
	switch {
	case r == CUDA:
		gpu, err := cuda.Open()
		if err != nil {
			return Choice{}, unusable(err)
		}
		if err := Check(gpu, trial); err != nil {
			gpu.Close()
			return Choice{}, unusable(err)
		}
		return Choice{Device: gpu}, nil
	case r != CPU && autoTriesGPU:
		return Fastest(trial, TimeStep), nil
	}
	return Choice{Device: nn.CPU}, nil
}

// Timer returns how long a step of the trial takes on a device.
type Timer func(on nn.Device, trial nn.NewTrial) (time.Duration, error)

// Fastest returns a GPU if there is one that passes [Check] and is faster than the CPU, and otherwise the CPU.
func Fastest(trial nn.NewTrial, timeStep Timer) Choice {
	gpu, err := cuda.Open()
	if err != nil {
		return Choice{Device: nn.CPU}
	}
	if err := outruns(gpu, trial, timeStep); err != nil {
		gpu.Close()
		return Choice{Device: nn.CPU, Why: err.Error()}
	}
	return Choice{Device: gpu}
}

func outruns(gpu nn.Device, trial nn.NewTrial, timeStep Timer) error {
	if err := Check(gpu, trial); err != nil {
		return err
	}
	onGPU, err := timeStep(gpu, trial)
	if err != nil {
		return err
	}
	onCPU, err := timeStep(nn.CPU, trial)
	if err != nil {
		return err
	}
	if onGPU >= onCPU {
		return fmt.Errorf("a step takes %v, and %v on %s", onCPU.Round(time.Microsecond), onGPU.Round(time.Microsecond), gpu.Name())
	}
	return nil
}

// TimeStep is a [Timer] that takes the mean over a quarter of a second, after the steps that allocate.
func TimeStep(on nn.Device, newTrial nn.NewTrial) (time.Duration, error) {
	trial, err := newTrial(on)
	if err != nil {
		return 0, err
	}
	defer trial.Close()
	if _, err := stepFor(trial, 0); err != nil {
		return 0, err
	}
	return stepFor(trial, time.Second/4)
}

// stepFor takes steps for at least the duration, and returns the mean time of one.
func stepFor(trial nn.Trial, duration time.Duration) (time.Duration, error) {
	const minSteps = 2 // one for each batch that a trainer fills in turn
	began, steps := time.Now(), 0
	for ; steps < minSteps || time.Since(began) < duration; steps++ {
		if _, err := trial.Backprop(); err != nil {
			return 0, err
		}
		if err := trial.Optimizer.Step(); err != nil {
			return 0, err
		}
	}
	err := trial.Optimizer.Sync() // which waits for the last step
	return time.Since(began) / time.Duration(steps), err
}
