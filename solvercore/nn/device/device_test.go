//go:build cgo && linux && amd64

package device_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/cuda"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/nn/device/devicetest"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns the stand-in's card. Closing it fails if anything is left on it.
func open(t *testing.T) nn.Device {
	gpu := must(cuda.Open())
	t.Cleanup(gpu.Close)
	return gpu
}

func branching(t *testing.T, samples int) (*nn.Weights, gcnn.Training, []int) {
	t.Helper()
	w, training, err := devicetest.Branching(t.Context(), samples)
	if err != nil {
		t.Fatal(err)
	}
	return w, training, rand.New(rand.NewPCG(1, 0)).Perm(samples)
}

func launches(gpu nn.Device) int64 { return gpu.(interface{ Launches() int64 }).Launches() }

func TestTheKernelsMatchTheCPUs(t *testing.T) {
	must(os.ReadDir("../cuda/standin")) // so that a change there voids go test's cached result
	for _, check := range devicetest.Checks {
		t.Run(check.Name, func(t *testing.T) {
			if err := check.Run(t.Context(), open(t)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTheSanitizerSeesAKernelLeaveItsMemory(t *testing.T) {
	if os.Getenv(standIn) != "sanitized" {
		t.Skip("the tests run without the address sanitizer: the C compiler lacks it, or the race detector is on")
	}
	const overrun = "ESPALIER_TEST_OVERRUN"
	if os.Getenv(overrun) != "" {
		resident := must(open(t).Hold(make([]float32, 16), 16))
		queue := resident.NewQueue()
		queue.Clear(queue.Weights(0, 1, 20))
		queue.OnHost(queue.Weights(0, 1, 1), nn.Tensor{}, func(_, _ nn.Matrix) {})
		t.Fatal("survived:", queue.Finish(resident.NewUploader()))
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), overrun+"=1", "ASAN_OPTIONS=detect_leaks=0:symbolize=0")
	if output, _ := child.CombinedOutput(); !strings.Contains(string(output), "heap-buffer-overflow") {
		t.Errorf("got %s", output)
	}
}

func TestAStepTakesFewLaunches(t *testing.T) {
	gpu := open(t)
	w, training, batch := branching(t, 4)
	trainer := must(gcnn.NewTrainer(gpu, w, training))
	defer trainer.Close()
	must(trainer.Step(batch, nil))
	if count := launches(gpu); count > 10 {
		t.Errorf("%d launches", count)
	}
}

func TestABatchThatDoesNotFitIsSplit(t *testing.T) {
	gpu := open(t)
	w, training, batch := branching(t, 12)
	trial := gcnn.Trial(w, training, batch)
	if err := device.Check(gpu, trial); err != nil {
		t.Fatal(err)
	}
	whole := launches(gpu)
	// The weights, and the products of weights, take about 1.5 MB. A sample takes a tenth of that.
	t.Setenv("STANDIN_MEMORY", "2000000")
	if err := device.Check(gpu, trial); err != nil {
		t.Fatal(err)
	}
	if split := launches(gpu) - whole; split < 2*whole {
		t.Errorf("it took %d launches, and %d with enough memory", split, whole)
	}
	t.Setenv("STANDIN_MEMORY", "1300000")
	if err := device.Check(gpu, trial); !errors.Is(err, nn.ErrOutOfMemory) || !strings.Contains(err.Error(), "a single sample of") {
		t.Errorf("got %v", err)
	}
}

func TestItWorksWithoutLockedMemory(t *testing.T) {
	t.Setenv("STANDIN_FAULT", "no-locked-memory")
	if err := device.Check(open(t), gcnn.Trial(branching(t, 3))); err != nil {
		t.Error(err)
	}
}

func TestAnIndexOutOfRangeIsAnError(t *testing.T) {
	n := devicetest.NewLayers(8)
	optimizer := must(nn.NewOptimizer(open(t), n.NewWeights(rand.New(rand.NewPCG(1, 0))), 0))
	defer optimizer.Close()
	batch := optimizer.NewBatch()
	n.Feed(batch, 10)
	batch.SetRows(n.Rows, []int32{3, 10})
	if _, err := must(optimizer.NewLearner(n.Output)).Backprop(batch, devicetest.DistanceFromOne); err == nil || !strings.Contains(err.Error(), "launch failure") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedSampleIsAnErrorWhenItsTurnComes(t *testing.T) {
	w, training, _ := branching(t, 4)
	training.Samples = damaged{training.Samples, 3}
	trainer := must(gcnn.NewTrainer(open(t), w, training))
	defer trainer.Close()
	must(trainer.Step([]int{0, 1}, []int{2, 3}))
	if _, err := trainer.Step([]int{2, 3}, nil); !errors.Is(err, os.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

type damaged struct {
	gcnn.Samples
	sample int
}

func (d damaged) NewReader() gcnn.Reader {
	read := d.Samples.NewReader()
	return func(i int) (*gcnn.Graph, []float32, error) {
		if i == d.sample {
			return nil, nil, os.ErrInvalid
		}
		return read(i)
	}
}

// timer makes the GPU take the given time for a step, and the CPU a second.
func timer(onGPU time.Duration) device.Timer {
	return func(on nn.Device, _ nn.NewTrial) (time.Duration, error) {
		if on == nn.CPU {
			return time.Second, nil
		}
		return onGPU, nil
	}
}

func TestAFaultyGPUIsRefused(t *testing.T) {
	trial := gcnn.Trial(branching(t, 3))
	for _, c := range []struct {
		fault, message string
		opens          bool
	}{
		{"no-card", "no CUDA-capable device is detected", false},
		{"old-driver", "is for CUDA 11.8, and one for 12.0 or later is needed", false},
		{"old-card", "compute capability 6, and 7 or higher is needed", false},
		{"wrong-output", "the loss is", true},
		{"wrong-gradient", "the gradient of variable.", true},
		{"wrong-step", "the loss after a step is", true},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Setenv("STANDIN_FAULT", c.fault)
			if err := device.CUDA.Available(); (err == nil) != c.opens {
				t.Errorf("before the training: %v", err)
			}
			if _, err := device.CUDA.Choose(trial); !input.IsError(err) || !strings.Contains(err.Error(), c.message) {
				t.Errorf("asking for it gave %v", err)
			}
			choice := device.Fastest(trial, timer(time.Millisecond))
			if choice.Device != nn.CPU || strings.Contains(choice.String(), c.message) != c.opens {
				t.Errorf("the choice is %v", choice)
			}
		})
	}
}

func TestTheChoice(t *testing.T) {
	trial := gcnn.Trial(branching(t, 2))
	want := func(choice device.Choice, text string) {
		t.Helper()
		defer choice.Device.Close()
		if choice.String() != text {
			t.Errorf("got %q, want %q", choice, text)
		}
	}
	want(must(device.CUDA.Choose(trial)), "cuda (Stand-in)")
	want(must(device.CPU.Choose(trial)), "cpu")
	want(must(device.Auto.Choose(trial)), "cpu") // for as long as the back end has not run on hardware
	want(device.Fastest(trial, timer(time.Millisecond)), "cuda (Stand-in)")
	want(device.Fastest(trial, timer(2*time.Second)), "cpu (a step takes 1s, and 2s on cuda (Stand-in))")
	if step, err := device.TimeStep(open(t), trial); err != nil || step <= 0 {
		t.Errorf("a step takes %v (%v)", step, err)
	}
}

func TestDataThatOverflowAreNotBlamedOnTheGPU(t *testing.T) {
	w, training, batch := branching(t, 2)
	training.Loss = func([]float32, []float32, []float32, float64) float64 { return math.Inf(1) }
	if err := device.Check(open(t), gcnn.Trial(w, training, batch)); err == nil || !strings.Contains(err.Error(), "overflow") {
		t.Errorf("got %v", err)
	}
}
