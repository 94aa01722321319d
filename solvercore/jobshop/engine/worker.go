package engine

import (
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/anneal"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/lns"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/rules"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/tabu"
)

// Work is counted by the searches themselves, in rough nanoseconds. A worker never looks at the clock to choose
// what to do, which is why one thread repeats exactly.
const turnWork = 300_000

// worker is one thread.
type worker struct {
	*workerPool
	number int
	seed   uint64
	may    [activities]bool // whether there is memory for an activity's prover

	now    bounds
	credit [activities]float64 // the work that each activity is owed
	worked int64

	tabu     *tabu.Searcher
	annealer *anneal.Searcher
	lns      *lns.Searcher
	provers  [activities]activeProver
	probes   probes
}

// activeProver is a prover with what the worker remembers about it.
type activeProver struct {
	*prover.Prover
	level int   // of the score, which it is trying to lower
	bytes int64 // as last reported
}

func (a *activeProver) target() int64 { return a.Ceiling()[a.level] }

// probes is the state of destructive lower bounding.
type probes struct {
	spent    int64 // on all probes
	giveUpAt int64 // when the present probe should try a lower ceiling
	stride   int64 // by how much the present probe would raise the bound
}

func (w *worker) run() {
	turns := [activities]func() report{w.anneal, w.prove, w.probe, w.relax}
	if w.problem.Plain {
		turns[searching] = w.tabuSearch
	}
	var r report
	for {
		var goOn bool
		w.now, goOn = w.shared.update(r)
		if !goOn {
			return
		}
		shares := w.shares()
		next := slices.IndexFunc(shares[:], func(share float64) bool { return share > 0 })
		for activity, share := range shares {
			if share > 0 && w.credit[activity] > w.credit[next] {
				next = activity
			}
		}
		r = turns[next]()
		w.worked += r.work
		w.credit[next] -= float64(r.work)
		for activity, share := range shares {
			w.credit[activity] += share * float64(r.work)
		}
	}
}

func (w *worker) tabuSearch() report {
	if w.tabu == nil {
		w.tabu = tabu.NewSearcher(w.tabuPool, w.seed)
	}
	before := w.tabu.Moves()
	found, work := w.tabu.Run(turnWork, w.now.best.Makespan, int32(w.now.lower[flat.ObjectiveLevel]))
	return report{found: found, nodes: w.tabu.Moves() - before, work: work}
}

func (w *worker) anneal() report {
	if w.annealer == nil {
		w.annealer = anneal.NewSearcher(w.annealPool, w.seed)
	}
	// A turn must outweigh the check of its result.
	const checkWork = 2000
	before := w.annealer.Moves()
	found, work := w.annealer.Run(max(turnWork, checkWork*int64(len(w.problem.Ops))), w.now.best, w.now.level())
	r := report{nodes: w.annealer.Moves() - before, work: work}
	if found != nil && w.now.improvedBy(w.problem.Score(found)) && check(w.problem, found) == nil {
		r.found = found
	}
	return r
}

// prove works on showing that nothing beats the best schedule.
func (w *worker) prove() report {
	r := w.advance(proving, w.now.score[w.now.level()]-1, w.searchTree)
	if proof := &w.provers[proving]; w.number == w.size-1 && proof.Prover != nil {
		r.glue = proof.Glue()
	}
	return r
}

// probe works on refuting a ceiling a stride above the bound. Each probe may take as much work as all before it.
// Then its stride halves, which keeps what it has learnt.
func (w *worker) probe() report {
	const minWork = 20_000_000
	level := w.now.level()
	lower, upper := w.now.lower[level], w.now.score[level]
	probe, state := &w.provers[probing], &w.probes
	if probe.Prover != nil && (probe.level != level || probe.target() < lower) {
		probe.Prover = nil
	}
	if probe.Prover == nil {
		state.stride, state.giveUpAt = max(1, (upper-lower)/4), 2*state.spent+minWork
	} else if state.spent >= state.giveUpAt {
		state.stride, state.giveUpAt = max(1, state.stride/2), 2*state.spent
	}
	r := w.advance(probing, min(lower+state.stride, upper)-1, w.searchTree)
	state.spent += r.work
	return r
}

// relax works on neighbourhoods of the best schedule.
func (w *worker) relax() report {
	if w.lns == nil {
		w.lns = lns.NewSearcher(w.problem, w.seed)
	}
	return w.advance(relaxing, w.now.score[w.now.level()]-1, func(p *prover.Prover) (*flat.Solution, int64) {
		return w.lns.Run(p, w.now.best, turnWork)
	})
}

func (w *worker) searchTree(p *prover.Prover) (*flat.Solution, int64) {
	return p.Search(turnWork, w.blend(nearGuidance, farGuidance))
}

// advance gives an activity's prover a turn at a target for the open level, or at the lower one that it has already.
func (w *worker) advance(activity int, target int64, search func(*prover.Prover) (*flat.Solution, int64)) report {
	a, level := &w.provers[activity], w.now.level()
	if a.bytes == 0 { // the memory is reported first, so that a limit can stop the solve before it is taken
		a.bytes = w.footprint
		return report{bytes: a.bytes}
	}
	var r report
	ceiling := w.now.score.Ceiling(level, target)
	if a.Prover == nil || a.level != level {
		a.Prover, a.level = prover.New(w.problem, ceiling, w.seed, rules.All...), level
		r.work = w.footprint / 2
		if activity == proving && w.exchanges[level] != nil {
			a.Join(w.exchanges[level])
		}
	}
	if target < a.target() {
		a.Tighten(ceiling)
	}
	a.Guide(w.now.best)
	before := a.Decisions()
	found, work := search(a.Prover)
	if found != nil {
		r.found, r.err = w.adopt(found)
	}
	if a.Refuted() {
		r.lower[level] = a.target() + 1
	}
	r.work += work
	r.nodes, r.bytes = a.Decisions()-before, w.footprint+a.Bytes()-a.bytes
	a.bytes += r.bytes
	return r
}

// adopt prepares a prover's schedule for the local search and for the incumbent.
func (w *worker) adopt(found *flat.Solution) (*flat.Solution, error) {
	if w.problem.Plain {
		w.tabuPool.Suggest(found)
		return found, nil
	}
	if err := check(w.problem, found); err != nil {
		return nil, fmt.Errorf("the job-shop prover made an invalid schedule: %w", err)
	}
	return tidy(w.problem, found), nil
}
