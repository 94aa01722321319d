//go:build cgo

package scip

import (
	"cmp"
	"context"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// A team divides one tree between threads, with no messages but solutions. Its members run the
// same solve, so each grows the same trunk. Each node that is open at the trunk's end then goes to the member that comes
// to it first, and the others prune it.
//
// A subtree is named by a hash of the whole trunk. So a member whose search has strayed prunes nothing, and is slow but right.

// subtreesPerThread evens out their very unequal sizes. More would lengthen the trunk, which gains nothing from threads.
const subtreesPerThread = 4

type team struct {
	size  int
	sense float64

	mu      sync.Mutex
	members []*instance
	owners  map[subtree]*instance
}

type subtree struct {
	trunk uint64
	index int
}

func (t *team) join(in *instance) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in.team, t.members = t, append(t.members, in)
}

// claim reports whether a subtree is the member's to search.
func (t *team) claim(in *instance, s subtree) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.owners[s] == nil {
		t.owners[s] = in
	}
	return t.owners[s] == in
}

// bound is the weakest of the members', since each leaves out what it has left to the others.
func (t *team) bound() float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	weakest := milp.Inf
	for _, in := range t.members {
		weakest = min(weakest, t.sense*in.watch().bound)
	}
	return t.sense * weakest
}

// shareTree runs an attempt as a team. It is finished only if every member has finished.
func (s *search) shareTree(ctx context.Context, a attempt) ending {
	threads := s.threadsFor(a)
	a.team = &team{size: threads, sense: s.model.Sense(), owners: map[subtree]*instance{}}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	endings := make(chan ending)
	for k := range threads {
		member := a.share(k, threads)
		if k > 0 && a.brancher != nil {
			member.brancher = s.options.SpareBrancher()
		}
		go func() { endings <- s.try(ctx, member) }()
	}
	whole := ending{status: milp.Infeasible}
	for range threads {
		end := <-endings
		if end.err != nil || end.status == milp.Interrupted {
			cancel()
		}
		whole = s.joined(whole, end)
	}
	return whole
}

// joined returns how a search ended, given how two parts of it did.
func (s *search) joined(a, b ending) ending {
	if a.err = cmp.Or(a.err, b.err); conclusive[b.status] < conclusive[a.status] {
		a.status = b.status
	}
	if a.rejected == nil || b.rejected != nil && s.better(s.model.Objective(b.rejected), s.model.Objective(a.rejected)) {
		a.rejected, a.fault = b.rejected, b.fault
	}
	return a
}

// conclusive ranks the members' statuses. The lowest is the team's, and one that is not finished ranks lowest of all.
var conclusive = map[milp.Status]int{milp.Unbounded: 1, milp.InfeasibleOrUnbounded: 2, milp.GapLimit: 3, milp.Optimal: 4, milp.Infeasible: 5}
