//go:build cgo

package scip

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const maxThreads = 256

// errOutrun cancels the attempts that lost a race. Nobody waits for them to stop.
var errOutrun = errors.New("another thread finished first")

// rivalParams set the further threads apart, on top of the caller's parameters. No one setting suits all models:
// cuts slow a job shop fifty times over, while other models cannot do without them.
var rivalParams = []Params{
	{SeparatingEmphasis: "off", "presolving/maxrestarts": "0"},
	{HeuristicsEmphasis: "aggressive", SeparatingEmphasis: "fast"},
	{"separating/maxroundsroot": "5", "separating/maxrounds": "0", "branching/pscost/priority": "99999"},
	{},
}

// threadsFor leaves no thread without a node.
func (s *search) threadsFor(a attempt) int {
	if a.nodes > 0 {
		return int(min(int64(s.options.Threads), a.nodes))
	}
	return s.options.Threads
}

// share returns the attempt with thread k's part of the limits.
func (a attempt) share(k, threads int) attempt {
	share := func(limit int64) int64 { return (limit + int64(threads-1-k)) / int64(threads) }
	a.shares, a.nodes = true, share(a.nodes)
	if a.memory > 0 {
		a.memory = max(share(a.memory), 1)
	}
	return a
}

// entrant returns what thread k of a race runs.
func entrant(a attempt, k, threads int) attempt {
	if a = a.share(k, threads); k > 0 {
		a.seed, a.brancher = a.seed+int64(k), nil
		a.params = append(slices.Clip(a.params), rivalParams[(k-1)%len(rivalParams)])
	}
	if k >= len(rivalParams) {
		a.params = append(a.params, Params{"randomization/permutevars": "true", "randomization/permutationseed": strconv.Itoa(k)})
	}
	return a
}

// race runs an attempt beside its rivals. It returns the first ending that settles the solve, or else the attempt's own.
func (s *search) race(ctx context.Context, a attempt) ending {
	threads := s.threadsFor(a)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	type finish struct {
		ending
		first bool
	}
	finishes := make(chan finish)
	for k := range threads {
		go func() { finishes <- finish{s.try(ctx, entrant(a, k, threads)), k == 0} }()
	}
	var (
		end     ending
		settled bool
	)
	for range threads {
		f := <-finishes
		switch {
		case settled:
		case f.status.Finished() || f.first && (f.status == milp.Interrupted || f.err != nil && !errors.Is(f.err, errLP)):
			end, settled = f.ending, true
			cancel(errOutrun)
		case f.first:
			end = f.ending
		}
	}
	return end
}
