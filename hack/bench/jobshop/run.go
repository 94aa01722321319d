package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Each solve runs in a process of its own, which reads a request and prints an answer, so that its memory can be told.

type settings struct {
	Threads   int
	NoLP      bool    // CP-SAT without its linear relaxation, which slows it on classic shops
	PyJobShop bool    // its model, and not the expert's
	Limit     float64 // seconds
	// CPULimit, if set, takes the place of Limit on a busy machine: it is what two free cores would give in that time.
	CPULimit float64
	Goal     int // an objective at which we may stop
	Seed     int64
}

const cores = 2

// withLimit sets both limits.
func (s settings) withLimit(seconds float64) settings {
	s.Limit = seconds
	if *byCPU {
		s.CPULimit = seconds * float64(min(s.Threads, cores))
	}
	return s
}

// seconds returns the time that counts under these settings.
func (s settings) seconds(wall, cpu float64) float64 {
	if s.CPULimit > 0 {
		return cpu * s.Limit / s.CPULimit
	}
	return wall
}

type request struct {
	settings
	Shop    *jobshop.Shop
	Horizon int // for CP-SAT
}

type answer struct {
	Version      string `json:",omitempty"`
	Proved       bool
	Bound        int
	Seconds, CPU float64          // of the solve alone
	First        int              `json:",omitempty"` // the objective of our first schedule
	FirstSeconds float64          `json:",omitempty"`
	Schedule     jobshop.Schedule `json:",omitempty"`
}

// key names a solve in the results file.
type key struct {
	Instance string
	Peer     bool
	settings
}

const recordFormat = 2

// record is a line of the results file.
type record struct {
	Format int
	key
	answer
	Found     bool // a schedule
	Objective int
	PeakMiB   int64
}

// serve is our side of the protocol.
func serve(ctx context.Context) error {
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cpu, began := cpuSeconds(), time.Now()
	var a answer
	options := engine.Options{Threads: r.Threads, Seed: r.Seed}
	if r.CPULimit == 0 {
		options.Time = time.Duration(r.Limit * float64(time.Second))
	} else {
		go stopAt(ctx, cpu+r.CPULimit, stop)
	}
	options.Progress = func(now milp.Progress) {
		if a.FirstSeconds == 0 && !math.IsInf(now.Objective, 0) {
			a.First, a.FirstSeconds = int(now.Objective), r.seconds(time.Since(began).Seconds(), cpuSeconds()-cpu)
		}
		if now.Objective <= max(now.Bound, float64(r.Goal)) { // CP-SAT breaks no ties either
			stop()
		}
	}
	result, err := engine.Solve(ctx, r.Shop, options)
	if err != nil {
		return err
	}
	a.Proved, a.Bound, a.Schedule = result.Bound == result.Objective, int(result.Bound), result.Schedule
	a.Seconds, a.CPU = time.Since(began).Seconds(), cpuSeconds()-cpu
	return json.NewEncoder(os.Stdout).Encode(a)
}

func stopAt(ctx context.Context, cpu float64, stop func()) {
	for ctx.Err() == nil && cpuSeconds() < cpu {
		time.Sleep(5 * time.Millisecond)
	}
	stop()
}

// horizon is a time by which CP-SAT may end all work. A plain shop's is the usual sum. With more rules a long one
// swells the model, so it is twice the makespan of a dispatched schedule.
func horizon(ctx context.Context, shop *jobshop.Shop) (int, error) {
	if shop.Plain() {
		sum := 0
		for _, job := range shop.Jobs {
			for _, operation := range job.Operations {
				sum += operation.Release + slices.MaxFunc(operation.Choices, func(a, b jobshop.Choice) int { return a.Duration - b.Duration }).Duration
			}
		}
		return sum, nil
	}
	first, err := engine.Solve(ctx, shop, engine.Options{Limits: milp.Limits{Nodes: 100}, Threads: 1})
	if err != nil {
		return 0, err
	}
	evaluation, err := shop.Evaluate(first.Schedule)
	if err != nil {
		return 0, fmt.Errorf("no schedule to take a horizon from: %w", err)
	}
	return 2 * evaluation.Makespan, nil
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// runner solves, or recalls a solve from the results file.
type runner struct {
	known map[key]record
	log   io.Writer
}

func newRunner(results io.ReadWriter) (*runner, error) {
	r := &runner{known: map[key]record{}, log: results}
	for lines := json.NewDecoder(results); ; {
		var old record
		switch err := lines.Decode(&old); {
		case errors.Is(err, io.EOF):
			return r, nil
		case err != nil:
			return nil, fmt.Errorf("the results file: %w", err)
		case old.Format != recordFormat:
			return nil, fmt.Errorf("the results file has format %d, not %d", old.Format, recordFormat)
		}
		r.known[old.key] = old
	}
}

func (r *runner) solve(ctx context.Context, instance shoptest.Published, peer bool, s settings) (record, error) {
	result := record{Format: recordFormat, key: key{instance.Name, peer, s}}
	if old, ok := r.known[result.key]; ok {
		return old, nil
	}
	cmd, err := command(ctx, peer)
	if err != nil {
		return result, err
	}
	asked := request{settings: s, Shop: instance.Shop}
	if peer {
		if asked.Horizon, err = horizon(ctx, instance.Shop); err != nil {
			return result, err
		}
	}
	question, err := json.Marshal(asked)
	if err != nil {
		return result, err
	}
	cmd.Stdin, cmd.Stderr = bytes.NewReader(question), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(output, &result.answer); err != nil {
		return result, err
	}
	result.Found, result.Seconds = result.Schedule != nil, s.seconds(result.Seconds, result.CPU)
	if result.Found {
		if result.Objective, err = instance.Shop.Check(result.Schedule); err != nil {
			return result, err
		}
	}
	if result.Found && result.Objective < instance.Lower || instance.Upper > 0 && result.Bound > instance.Upper {
		return result, fmt.Errorf("%d to %d contradicts the published %d to %d", result.Bound, result.Objective, instance.Lower, instance.Upper)
	}
	result.Schedule, result.PeakMiB = nil, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10
	r.known[result.key] = result
	return result, json.NewEncoder(r.log).Encode(result)
}

func command(ctx context.Context, peer bool) (*exec.Cmd, error) {
	if peer {
		return bench.Peer(ctx, "cpsat", "python", "-B", "hack/bench/jobshop/cpsat.py")
	}
	self, err := os.Executable()
	return exec.CommandContext(ctx, self, "-serve"), err
}
