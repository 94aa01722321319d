package driver

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// A shared tree is a parallel tree search with no messages but solutions, after Fischetti, Monaci and Salvagnin's
// SelfSplit (2014). Every worker runs the same ramp-up. Each node that is open at its end then goes to the worker that
// comes to it first, and the others prune it.
//
// A subtree is named by a hash of the whole ramp-up. So a worker that has diverged prunes nothing, and is slow but right.

// subtreesPerThread evens out their very unequal sizes. More would lengthen the ramp-up, which gains nothing from threads.
const subtreesPerThread = 4

type sharedTree struct {
	sense float64

	mu     sync.Mutex
	owners map[Subtree]int
	bounds []float64 // by worker, as if minimising
}

// claim reports whether a subtree is the worker's to search.
func (s *sharedTree) claim(worker int, subtree Subtree) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.owners[subtree]; !taken {
		s.owners[subtree] = worker
	}
	return s.owners[subtree] == worker
}

// bound takes a worker's bound and returns the tree's. That is the weakest, since each leaves out the others' subtrees.
func (s *sharedTree) bound(worker int, bound float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bounds[worker] = s.sense * bound
	return s.sense * slices.Min(s.bounds)
}

// shareTree divides an attempt's tree between threads. It is finished only if every worker has finished.
func shareTree(ctx context.Context, t *tracker, whole attempt, threads int) ending {
	workers := divide(whole, threads)
	tree := &sharedTree{sense: t.model.Sense(), owners: map[Subtree]int{}, bounds: slices.Repeat([]float64{-milp.Inf}, len(workers))}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	endings := make(chan ending)
	for k, worker := range workers {
		worker.request.RampUpNodes = subtreesPerThread * len(workers)
		worker.request.ClaimSubtree = func(subtree Subtree) bool { return tree.claim(k, subtree) }
		worker.takeBound = func(bound float64) { whole.takeBound(tree.bound(k, bound)) }
		go func() { endings <- worker.run(ctx, t) }()
	}
	joined := ending{Claim: Claim{Status: milp.Infeasible}, engine: whole.engine, tuned: true}
	for range workers {
		end := <-endings
		if end.err != nil || end.Status == milp.Interrupted {
			cancel()
		}
		joined = join(t.model, joined, end)
	}
	return joined
}

// join returns how a search ended, given how two parts of it did.
func join(model *milp.Model, a, b ending) ending {
	a.err = cmp.Or(a.err, b.err)
	if conclusiveness[b.Status] < conclusiveness[a.Status] {
		a.Status = b.Status
	}
	if a.rejected == nil || b.rejected != nil && better(model, model.Objective(b.rejected), model.Objective(a.rejected)) {
		a.rejected, a.fault = b.rejected, b.fault
	}
	return a
}

// conclusiveness ranks the workers' statuses. The lowest is the tree's, and one that is not finished ranks lowest of all.
var conclusiveness = map[milp.Status]int{milp.Unbounded: 1, milp.InfeasibleOrUnbounded: 2, milp.GapLimit: 3, milp.Optimal: 4, milp.Infeasible: 5}
