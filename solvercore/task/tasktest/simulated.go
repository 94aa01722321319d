// Package tasktest simulates an executor, for tests and benchmarks of training that need no solver and no real time.
package tasktest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// World says how solves go.
type World struct {
	// Typical is the time of an untrained solve.
	Typical time.Duration
	// Effect returns a policy's effect on log time.
	Effect func(p *policy.Policy) float64
	// Late, if set, tells the policies whose gap stays wide open until they finish.
	Late func(p *policy.Policy) bool
	// Noise is the standard deviation of log time between seeds.
	Noise float64
	// Nodes is the size of every tree.
	Nodes int64
	// Solution, if set, returns an instance's solution.
	Solution func(instance int) *task.Solution
	// Findings, if set, returns what a policy's parts record.
	Findings func(p *policy.Policy) map[string][]byte
	Seed     uint64
}

// Run returns a task's record, and how long it took. It depends on nothing but the world and the task.
func (w World) Run(t task.Task) (*task.Record, time.Duration) {
	const hardnessSD = 0.5
	hardness := hardnessSD * rand.New(rand.NewPCG(w.Seed, uint64(t.Instance))).NormFloat64()
	random := rand.New(rand.NewPCG(w.Seed, uint64(t.Number+1)<<32))
	record := &task.Record{Number: t.Number, Instance: t.Instance, Name: fmt.Sprint("week-", t.Instance)}
	var took time.Duration
	record.Runs, _ = t.Sequence(func() time.Duration { return took }, func(p *policy.Policy, limit, window time.Duration) (task.Run, error) {
		needed := w.Typical.Seconds() * math.Exp(hardness+w.Effect(p)+w.Noise*random.NormFloat64())
		run := w.solve(needed, min(cmp.Or(limit, window), window).Seconds())
		if w.Late != nil && w.Late(p) {
			run.Trajectory = nil
		}
		took += time.Duration(math.Ceil(run.Seconds * float64(time.Second)))
		if w.Findings != nil {
			return task.Run{Run: run, Findings: w.Findings(p)}, nil
		}
		return task.Run{Run: run}, nil
	})
	if w.Solution != nil && math.IsInf(t.KnownCost, 1) {
		record.Solution = w.Solution(t.Instance)
	}
	return record, took
}

// solve closes the gap in inverse proportion to the time.
func (w World) solve(needed, allowed float64) trial.Run {
	if needed <= allowed {
		return trial.Run{Result: milp.Optimal, Seconds: needed, Nodes: w.Nodes}
	}
	run := trial.Run{Result: milp.TimeLimit, Seconds: allowed, Nodes: w.Nodes}
	const points = 20
	for k := 1.0; k <= points; k++ {
		seconds := allowed * k / points
		run.Trajectory = append(run.Trajectory, trial.Point{Seconds: seconds, AbsoluteGap: needed / seconds})
	}
	return run
}

// Executor is a [task.Executor] whose clock jumps to the end of the next task.
type Executor struct {
	World   World
	Workers int
	// Submitted, if set, sees each task.
	Submitted func(task.Task)
	// Busy is the time that all workers together have spent on tasks.
	Busy time.Duration

	now     time.Duration
	running []running
}

var _ task.Executor = (*Executor)(nil)

type running struct {
	record *task.Record
	end    time.Duration
}

// Slots implements [task.Executor].
func (e *Executor) Slots() int { return e.Workers }

// Now implements [task.Executor].
func (e *Executor) Now() time.Duration { return e.now }

// Submit implements [task.Executor].
func (e *Executor) Submit(_ context.Context, t task.Task) error {
	if e.Submitted != nil {
		e.Submitted(t)
	}
	record, took := e.World.Run(t)
	e.Busy += took
	e.running = append(e.running, running{record, e.now + took})
	slices.SortStableFunc(e.running, func(a, b running) int { return cmp.Compare(a.end, b.end) })
	return nil
}

// Await implements [task.Executor].
func (e *Executor) Await(ctx context.Context) (*task.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	next := e.running[0]
	e.running, e.now = e.running[1:], next.end
	return next.record, nil
}
