package task

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// Runner carries out tasks in this process. Any number may run at once.
type Runner struct {
	Solver driver.Solver
	// Load returns an instance. It is called from several goroutines, and may be asked for one again.
	Load func(instance int) (Instance, error)
	// MemoryBytes, if positive, is the limit of the whole process. A solve that would pass it ends with MemoryLimit.
	MemoryBytes int64
	// ProcessorTime makes the clock that of the process's processor time, divided by this many threads.
	// A budget then buys as much on a busy machine as on an idle one. Zero is the wall clock.
	ProcessorTime int

	pace pace
}

var processBegan = time.Now()

// now reads the runner's clock.
func (r *Runner) now() time.Duration {
	if r.ProcessorTime > 0 {
		return processorClock(unix.CLOCK_PROCESS_CPUTIME_ID) / time.Duration(r.ProcessorTime)
	}
	return time.Since(processBegan)
}

func processorClock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now) // the caller's own clocks always exist
	return time.Duration(now.Nano())
}

// Run carries out a task. It returns the context's error if that ends first.
func (r *Runner) Run(ctx context.Context, t Task) (*Record, error) {
	instance, err := r.Load(t.Instance)
	if err != nil {
		return nil, err
	}
	record := &Record{Number: t.Number, Instance: t.Instance, Name: instance.Name, Profile: policy.ProfileOf(instance.Model)}
	bestCost := t.KnownCost
	record.Runs, err = t.Sequence(r.now, func(p *policy.Policy, limit, window time.Duration) (Run, error) {
		options := driver.Options{Seed: t.Seed, Start: instance.Start, Limits: milp.Limits{Gap: t.Gap, Time: r.wallTime(limit, window)}}
		run, values, err := r.solve(ctx, instance.Model, p, options)
		if err != nil {
			return run, fmt.Errorf("solving %s: %w", instance.Name, err)
		}
		if cost := instance.Model.Sense() * float64(run.Objective); values != nil && cost < bestCost {
			record.Solution, bestCost = NewSolution(instance.Model, values), cost
		}
		return run, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return record, nil
}

// wallTime converts a solve's limits, as the engines keep theirs by the wall clock.
func (r *Runner) wallTime(limit, window time.Duration) time.Duration {
	if r.ProcessorTime > 0 {
		window = r.pace.wallTime(window)
	}
	if limit == 0 {
		return window
	}
	return min(r.pace.wallTime(limit), window)
}

func (r *Runner) solve(ctx context.Context, model *milp.Model, p *policy.Policy, options driver.Options) (Run, []float64, error) {
	ctx, stop := memory.Watch(ctx, r.MemoryBytes)
	defer stop()
	options.Limits.MemoryBytes = memory.Free(r.MemoryBytes)

	// Solves that are stopped before they have a bound can still be compared by their solutions.
	trivial := trivialBound(model)
	bounded := func(progress milp.Progress) milp.Progress {
		if math.IsInf(progress.Bound, 0) {
			progress.Bound = trivial
		}
		return progress
	}
	var history []milp.Progress
	options.Progress = func(progress milp.Progress) { history = append(history, bounded(progress)) }

	// The policy's own work is done on this thread, and counts too.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := processorClock(unix.CLOCK_THREAD_CPUTIME_ID)
	use := p.Apply(r.Solver, model, &options)
	result, err := r.Solver.Solve(ctx, model, options)
	if err != nil {
		return Run{}, nil, err
	}
	result.CPU += processorClock(unix.CLOCK_THREAD_CPUTIME_ID) - before
	r.pace.record(result.Elapsed, result.CPU)

	if !result.Status.Finished() && errors.Is(context.Cause(ctx), memory.ErrLimit) {
		result.Status = milp.MemoryLimit
	}
	result.Progress = bounded(result.Progress)
	run := Run{Run: trial.NewRun(result, history), Applied: use.Applied, Notes: use.Notes, Findings: map[string][]byte{}}
	run.Decisions = use.Decisions.Load()
	for kind, encode := range use.Findings {
		if run.Findings[kind], err = encode(); err != nil {
			return Run{}, nil, err
		}
	}
	return run, result.Values, nil
}

// trivialBound is the objective with each column at its better end.
func trivialBound(model *milp.Model) float64 {
	var total float64
	for _, column := range model.Columns {
		lower, upper := column.Hull()
		total += milp.Cheapest(model.Sense()*column.Cost, lower, upper)
	}
	return model.Offset + model.Sense()*total
}

// pace is the wall-clock time that a second of processor time has lately taken. It exceeds 1 on a busy machine,
// and in a pod that is throttled.
type pace struct {
	mu              sync.Mutex
	wall, processor float64 // sums in which old solves fade
}

func (p *pace) record(wall, processor time.Duration) {
	const memorySeconds = 20
	p.mu.Lock()
	defer p.mu.Unlock()
	fade := math.Exp(-processor.Seconds() / memorySeconds)
	p.wall = fade*p.wall + wall.Seconds()
	p.processor = fade*p.processor + processor.Seconds()
}

func (p *pace) wallTime(processor time.Duration) time.Duration {
	const maxPace = 20
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.processor == 0 {
		return processor
	}
	return time.Duration(float64(processor) * min(max(p.wall/p.processor, 1), maxPace))
}
