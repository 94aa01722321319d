// Package recognise finds the job shop inside a MILP, from the matrix alone, and solves the model through it.
//
// A row with two time columns and some binaries is an arc: one time is at least so much after the other. For each pair
// of times, trying every value of the pair's binaries gives the values that their difference can take. A least value is
// a precedence, and a gap among them is a disjunction (Manne, 1960), however it was written. Cliques of disjunctions
// are the machines, and chains of precedences the jobs.
//
// Every step only drops or weakens constraints, so the shop is a relaxation of the model and its bound holds for the
// model. A guess that is wrong, such as which columns are starts and which are ends, costs strength and nothing else.
// In the other direction nothing is trusted: a schedule counts only once its values have passed the model's own check.
package recognise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// A model is given up as no shop past these limits, which keep the work linear in its size.
const (
	// MaxOperations limits the operations that meet others on a machine.
	MaxOperations = 20_000
	// MaxRowBinaries limits the binaries of a row that is read. Longer rows are side rows.
	MaxRowBinaries = 64
	// The steps allowed for each entry of the matrix, and for any model.
	stepsPerEntry, baseSteps = 400, 1_000_000
)

// Relaxation is a shop that every solution of a model satisfies.
type Relaxation struct {
	Shop *jobshop.Shop
	// withDeadlines is Shop with the latest ends that the model implies, or nil if it implies none.
	// Most such ends are only a horizon, and the engine is faster without them.
	withDeadlines *jobshop.Shop

	system     *system
	pairs      []*pair
	operations []*operation
	machines   int // those of Shop that operations share
	// The shop's time t is the model's time start + t·tick.
	start     float64
	tick      grid
	objective objectiveMap
}

// Find returns the shop in a valid model, or nil if it has none.
func Find(model *milp.Model) *Relaxation {
	s := readSystem(model)
	if s == nil {
		return nil
	}
	steps := newBudget(model)
	arcs := substituteEnds(s)
	s.choices = findChoices(s, arcs)
	return relax(s, analysePairs(s, arcs, steps), false, steps)
}

// withForcedOrders returns the shop that also has the orders which tight Ms force, or nil if there are none.
// Like deadlines, they mostly follow from a horizon, and the engine is faster without them.
func (r *Relaxation) withForcedOrders() *Relaxation {
	if !slices.ContainsFunc(r.pairs, func(p *pair) bool { return p.forced }) {
		return nil
	}
	return relax(r.system, r.pairs, true, newBudget(r.system.model))
}

func relax(s *system, pairs []*pair, withForcedOrders bool, steps *budget) *Relaxation {
	net := newNetwork(s, pairs, withForcedOrders, steps)
	if net == nil {
		return nil
	}
	net.chooseFrame()
	order := newOrder(net)
	if order == nil {
		return nil
	}
	machines := assignMachines(net, order, steps)
	if machines == 0 || steps.spent() {
		return nil
	}
	fitDurations(net)
	r := &Relaxation{system: s, pairs: pairs, operations: net.operations, machines: machines}
	if !r.build(net, order) {
		return nil
	}
	return r
}

// budget is the steps of work that are left.
type budget int

func newBudget(model *milp.Model) *budget {
	return new(budget(baseSteps + stepsPerEntry*len(model.Index)))
}

func (b *budget) take(steps int) { *b -= budget(steps) }
func (b *budget) spent() bool    { return *b < 0 }

// String describes the shop, as in "a job shop of 10 jobs, 10 machines and 100 operations, with set-ups, for the least makespan".
func (r *Relaxation) String() string {
	jobs, released := map[int]bool{}, false
	for _, op := range r.operations {
		jobs[op.index.Job] = true
		released = released || r.Shop.At(op.index).Release > 0
	}
	text := fmt.Sprintf("a job shop of %s, %s and %s", count(len(jobs), "job"), count(r.machines, "machine"), count(len(r.operations), "operation"))
	var features []string
	if slices.ContainsFunc(r.operations, func(op *operation) bool { return len(op.uses) > 1 }) {
		features = append(features, "choices of machine")
	}
	if released {
		features = append(features, "release times")
	}
	if len(r.Shop.Setups) > 0 {
		features = append(features, "set-ups")
	}
	if len(features) > 0 {
		text += ", with " + strings.Join(features, " and ")
	}
	if r.Shop.Objective == jobshop.Makespan {
		return text + ", for the least makespan"
	}
	return text + ", for the least weighted tardiness"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
