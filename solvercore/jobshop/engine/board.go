package engine

import (
	"context"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// standing is what the workers know between them.
type standing struct {
	best  *flat.Solution
	bound int32   // no makespan is below it
	glue  float64 // of the proof's recent nogoods; 0 until it has some
}

// report is what a worker's turn has brought. A zero field says nothing.
type report struct {
	standing
	nodes, bytes int64 // more than before
}

// board is where workers post what they find, and learn whether to go on.
type board struct {
	ctx     context.Context
	problem *flat.Problem
	limits  milp.Limits
	began   time.Time

	mutex sync.Mutex
	standing
	nodes, bytes int64
	status       milp.Status // empty while the solve goes on
}

func newBoard(ctx context.Context, problem *flat.Problem, first *flat.Solution, limits milp.Limits, began time.Time) *board {
	return &board{ctx: ctx, problem: problem, limits: limits, began: began, standing: standing{best: first, bound: lowerBound(problem)}}
}

func (b *board) finished() bool {
	_, goOn := b.post(report{})
	return !goOn
}

// post takes a report, and returns the new standing and whether the solve goes on.
func (b *board) post(r report) (standing, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if r.best != nil && r.best.Makespan < b.best.Makespan {
		b.best = r.best
	}
	if r.glue > 0 {
		b.glue = r.glue
	}
	b.bound, b.nodes, b.bytes = max(b.bound, r.bound), b.nodes+r.nodes, b.bytes+r.bytes

	switch now := b.progressLocked(); {
	case b.bound >= b.best.Makespan: // even after another worker has met a limit
		b.status = milp.Optimal
	case b.status != "":
	case b.limits.Gap > 0 && now.Gap() <= b.limits.Gap:
		b.status = milp.GapLimit
	case b.limits.Nodes > 0 && b.nodes >= b.limits.Nodes:
		b.status = milp.NodeLimit
	case b.limits.MemoryBytes > 0 && b.bytes > b.limits.MemoryBytes:
		b.status = milp.MemoryLimit
	case b.limits.Time > 0 && now.Elapsed >= b.limits.Time:
		b.status = milp.TimeLimit
	case b.ctx.Err() != nil:
		b.status = milp.Interrupted
	}
	return b.standing, b.status == ""
}

func (b *board) progress() milp.Progress {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.progressLocked()
}

// snapshot returns the best solution with the progress that belongs to it.
func (b *board) snapshot() (*flat.Solution, milp.Progress) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.best, b.progressLocked()
}

func (b *board) progressLocked() milp.Progress {
	return milp.Progress{Objective: float64(b.best.Makespan), Bound: float64(b.bound), Nodes: b.nodes, Elapsed: time.Since(b.began)}
}
