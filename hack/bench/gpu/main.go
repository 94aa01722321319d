// Command gpu does all the checks and measurements that need a card, within ten minutes.
// It needs no checkout, so it can be built on one machine and carried to another.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/cuda"
	"github.com/espalier-ops/espalier/solvercore/nn/device/devicetest"
)

var (
	parts   = flag.String("parts", "parity,readings,sanitizer,speed", "the parts to run")
	limit   = flag.Duration("limit", 9*time.Minute, "the time after which no other program is waited for")
	threads = flag.Int("threads", min(runtime.GOMAXPROCS(0), 8), "speed: the threads that prepare batches")
	timing  = flag.Duration("timing", 3*time.Second, "speed: the time for each measurement")
	python  = flag.String("python", "python3", "speed: a Python that has PyTorch with CUDA")
	modes   = flag.String("modes", "eager,graphed,compiled", "speed: the ways to run PyTorch")
)

var known = map[string]func(context.Context, nn.Device) error{"parity": parity, "readings": readings, "sanitizer": sanitizer, "speed": speed}

func main() {
	flag.Parse()
	if failed := run(); failed != nil {
		log.Fatal("these parts failed: ", strings.Join(failed, ", "))
	}
}

// run goes on after a part fails, since time on a card may be scarce.
func run() (failed []string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()
	if _, err := exec.LookPath("nvidia-smi"); err != nil && flag.NFlag() == 0 {
		fmt.Println("Skipped: this machine has no nvidia-smi, and so no GPU.") // make bench runs every area
		return nil
	}
	for name := range strings.SplitSeq(*parts, ",") {
		began := time.Now()
		if err := runPart(ctx, name); err != nil {
			fmt.Printf("\n%s FAILED: %v\n", name, err)
			failed = append(failed, name)
		} else {
			fmt.Printf("\n%s passed in %.0f s\n", name, time.Since(began).Seconds())
		}
	}
	return failed
}

// runPart opens the card afresh, since a kernel's fault spoils it until it is closed.
func runPart(ctx context.Context, name string) error {
	part, ok := known[name]
	if !ok {
		return fmt.Errorf("there is no part %q", name)
	}
	gpu, err := cuda.Open()
	if err != nil {
		return err
	}
	defer gpu.Close()
	return part(ctx, gpu)
}

// outcomes prints a row for each of several checks, and remembers whether one failed.
type outcomes struct{ err error }

func (o *outcomes) add(name string, err error) {
	if err == nil {
		bench.Row(name, "passed")
		return
	}
	bench.Row(name, strings.ReplaceAll(err.Error(), "\n", "; "))
	o.err = fmt.Errorf("see the row %q", name)
}

func parity(ctx context.Context, gpu nn.Device) error {
	bench.Header("Parity with the CPU on "+gpu.Name(), "Outcome")
	var all outcomes
	for _, check := range devicetest.Checks {
		all.add(check.Name, check.Run(ctx, gpu))
	}
	return all.err
}

// sanitizer runs the parity checks under each of compute-sanitizer's tools.
func sanitizer(ctx context.Context, _ nn.Device) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bench.Header("compute-sanitizer", "Outcome")
	var all outcomes
	for _, tool := range []string{"memcheck", "initcheck", "synccheck", "racecheck"} {
		cmd, cancel := command(ctx, time.Minute, "compute-sanitizer", "--tool", tool, "--error-exitcode", "1", self, "-parts", "parity")
		output, err := cmd.CombinedOutput()
		cancel()
		if err != nil {
			err = fmt.Errorf("%w: %.1500s", err, output)
		}
		all.add(tool, err)
	}
	return all.err
}

// command prepares a program that is killed, with its children, once its time is up.
func command(ctx context.Context, limit time.Duration, program string, args ...string) (*exec.Cmd, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd, cancel
}
