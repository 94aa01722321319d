package engine

import (
	"fmt"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/anneal"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/tabu"
)

// proverBudget limits the memory that all provers together start with. A shop whose one prover would need more is
// far beyond a proof by search.
const proverBudget = 512 << 20

// workerPool is what the workers have in common.
type workerPool struct {
	shared     *shared
	problem    *flat.Problem
	size       int
	footprint  int64                         // of a prover
	tabuPool   *tabu.Pool                    // for a plain problem
	annealPool *anneal.Pool                  // for any other
	exchanges  [flat.Levels]*prover.Exchange // nil if only one worker proves
}

// newWorkers makes the workers. As many as memory allows may prove, counting from the last; the rest only search.
func newWorkers(s *shared, threads int) (workers []*worker, notes []string) {
	pool := &workerPool{shared: s, problem: s.problem, size: threads, footprint: prover.Footprint(s.problem)}
	provers := int(proverMemory(s.options, pool.footprint) / pool.footprint)
	if provers == 0 {
		const format = "a proof by search would need %d MiB, so only the local search ran: it ends at the bound or at a limit"
		notes = append(notes, fmt.Sprintf(format, pool.footprint>>20+1))
	}
	s.update(report{bytes: tabu.Footprint(s.problem, threads)})
	if s.problem.Plain {
		pool.tabuPool = tabu.NewPool(s.problem, s.best)
	} else {
		pool.annealPool = anneal.NewPool(s.problem)
	}
	if threads > 1 && provers > 2 {
		for level := range pool.exchanges {
			pool.exchanges[level] = &prover.Exchange{}
		}
	}
	for i := range threads {
		workers = append(workers, &worker{workerPool: pool, number: i, seed: uint64(s.options.Seed)*MaxThreads + uint64(i)})
	}
	// Each activity of a worker but the local search has a prover of its own.
	allow := func(number, activity int) {
		if provers > 0 {
			workers[number].may[activity] = true
			provers--
		}
	}
	for number := threads - 1; number >= 0; number-- {
		allow(number, proving)
		if !s.problem.Plain {
			allow(number, relaxing)
		}
		if number == threads-1 {
			allow(number, probing)
		}
	}
	return workers, notes
}

// offer takes a schedule from elsewhere, unless it does not suit the shop.
func (p *workerPool) offer(schedule jobshop.Schedule) {
	solution, err := repair(p.problem, schedule)
	if err != nil {
		return
	}
	if now, _ := p.shared.update(report{found: solution}); now.best == solution && p.tabuPool != nil {
		p.tabuPool.Suggest(solution)
	}
}

// proverMemory returns how much memory the provers may start with.
func proverMemory(options Options, footprint int64) int64 {
	if options.MemoryBytes == 0 {
		return proverBudget
	}
	// Half of a limit is left for nogoods. Without a time limit one prover starts regardless, since only a proof
	// or the memory limit can end the solve.
	budget := min(proverBudget, options.MemoryBytes/2)
	if options.Time == 0 && footprint <= proverBudget {
		return max(budget, footprint)
	}
	return budget
}
