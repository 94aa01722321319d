package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// errRaceOver cancels the attempts that lost a race. Nobody waits for them to stop.
var errRaceOver = errors.New("another thread finished first")

// threadsThatFit leaves each thread the memory to load and presolve the model, during which an engine cannot be stopped.
func threadsThatFit(model *milp.Model, threads int, memoryBytes int64) int {
	const bytesPerEntry = 500 // about what SCIP takes for a row, a column or a coefficient
	if memoryBytes == 0 {
		return threads
	}
	needed := bytesPerEntry * int64(1+len(model.Rows)+len(model.Columns)+len(model.Index))
	return int(min(int64(threads), memoryBytes/needed))
}

// divide returns a copy of an attempt for each thread, with its share of the limits. It leaves no thread without a node.
func divide(a attempt, threads int) []attempt {
	limits := a.request.Limits
	if limits.Nodes > 0 {
		threads = int(min(int64(threads), limits.Nodes))
	}
	attempts := make([]attempt, threads)
	for k := range attempts {
		share := func(limit int64) int64 { return (limit + int64(threads-1-k)) / int64(threads) }
		attempts[k] = a
		attempts[k].imports = true
		attempts[k].label = fmt.Sprintf("[%d] ", k+1)
		attempts[k].request.Limits.Nodes = share(limits.Nodes)
		if limits.MemoryBytes > 0 {
			attempts[k].request.Limits.MemoryBytes = max(share(limits.MemoryBytes), 1)
		}
	}
	return attempts
}

// portfolio returns what each thread of a race runs. The lead and the other engines take turns: first as they are,
// and then in their variations.
func portfolio(lead attempt, others []Engine, threads int) []attempt {
	engines := append([]Engine{lead.engine}, others...)
	attempts := divide(lead, threads)
	for k := range attempts {
		a := &attempts[k]
		a.stopsAtGap = true
		if k == 0 {
			continue
		}
		turn, variation := k%len(engines), k/len(engines)
		a.engine, a.newBrancher = engines[turn], nil
		a.request.Seed += int64(variation)
		a.request.Params = Params{}
		if turn == 0 {
			maps.Copy(a.request.Params, lead.request.Params)
		}
		if variation > 0 {
			maps.Copy(a.request.Params, a.engine.Variation(variation))
		}
	}
	return attempts
}

// race runs attempts side by side. It returns the first ending that settles the solve, or else the first attempt's.
func race(ctx context.Context, t *tracker, attempts []attempt) ending {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	type finish struct {
		ending
		leads bool
	}
	finishes := make(chan finish)
	for k, a := range attempts {
		go func() { finishes <- finish{a.run(ctx, t), k == 0} }()
	}
	var (
		end     ending
		settled bool
	)
	for range attempts {
		f := <-finishes
		leadGaveUp := f.leads && (f.Status == milp.Interrupted || f.fatal() != nil)
		switch {
		case settled:
		case f.Status.Finished() || leadGaveUp:
			end, settled = f.ending, true
			cancel(errRaceOver)
		case f.leads:
			end = f.ending
		}
	}
	return end
}
