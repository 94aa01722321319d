// Package conflict explains an infeasible model by an irreducible infeasible subset of its rows and bounds.
//
// An engine's own finder narrows the rows down where the LP relaxation is infeasible too. A deletion filter (Chinneck and
// Dravnieks, 1991) that tries whole groups first then verifies the subset against the model itself, and does the rest.
package conflict

import (
	"context"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

// testNodes bounds one test. Without their bounds, integer columns can make a search endless.
const testNodes = 5000

// Conflict is a set of requirements that cannot hold together. Integer columns stay integer throughout.
type Conflict struct {
	// Names has the rows and sets by name, and then bounds such as "x <= 3".
	Names []string
	// Irreducible says that without any one of them the rest can hold. It is false if that was not shown in time.
	Irreducible bool
}

// Find returns a conflict of a model that is known to be infeasible. It has no names if the time ran out before any row
// could be left out.
func Find(ctx context.Context, solver driver.Solver, model *milp.Model, limits milp.Limits) Conflict {
	ctx, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	f := &filter{solver: solver, model: model, memoryBytes: limits.MemoryBytes, irreducible: true}
	if bounds := emptyDomain(model); bounds != nil {
		f.kept = bounds
	} else {
		all := rowsAndSets(model)
		f.kept = all
		if hint := askEngine(ctx, solver, model, limits.Time/3); len(hint) > 0 && f.solve(ctx, hint) == milp.Infeasible {
			f.kept = hint
		}
		f.prune(ctx, f.kept)
		if ctx.Err() != nil && len(f.kept) == len(all) {
			return Conflict{}
		}
		rows := len(f.kept)
		f.kept = append(f.kept, boundsUnder(model, f.kept)...)
		f.listsBounds = true
		f.prune(ctx, f.kept[rows:])
	}
	names := make([]string, len(f.kept))
	for k, member := range f.kept {
		names[k] = member.name(model)
	}
	return Conflict{Names: names, Irreducible: f.irreducible}
}

// askEngine returns the rows of a conflict of the LP relaxation, if the engine finds one in time.
func askEngine(ctx context.Context, solver driver.Solver, model *milp.Model, allowed time.Duration) (rows []requirement) {
	finder, ok := solver.LP.(driver.ConflictFinder)
	if !ok {
		return nil
	}
	deadline := time.Now().Add(allowed)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	found := make(chan []int32, 1)
	go func() { found <- finder.ConflictRows(reformulate.Relaxation(model.WithoutObjective()), deadline) }()
	select {
	case indices := <-found:
		for _, i := range slices.Sorted(slices.Values(indices)) {
			rows = append(rows, requirement{row, int(i)})
		}
	case <-ctx.Done():
	}
	return rows
}

// filter holds a set of requirements that is infeasible at every step.
type filter struct {
	solver      driver.Solver
	model       *milp.Model
	memoryBytes int64
	kept        []requirement
	// listsBounds says that a bound holds only while it is kept. Until then they all do.
	listsBounds bool
	irreducible bool
}

// prune leaves out a run of neighbours in kept if it can, and otherwise tries each half.
func (f *filter) prune(ctx context.Context, group []requirement) {
	if len(group) == 0 {
		return
	}
	if ctx.Err() != nil {
		f.irreducible = false
		return
	}
	at := slices.Index(f.kept, group[0])
	rest := slices.Concat(f.kept[:at], f.kept[at+len(group):])
	switch status := f.solve(ctx, rest); {
	case status == milp.Infeasible:
		f.kept = rest
	case len(group) > 1:
		f.prune(ctx, group[len(group)/2:])
		f.prune(ctx, group[:len(group)/2])
	case status != milp.Optimal:
		f.irreducible = false
	}
}

// solve returns Optimal if the requirements can hold, Infeasible if they cannot, and another status if it does not know.
func (f *filter) solve(ctx context.Context, requirements []requirement) milp.Status {
	options := driver.Options{Limits: milp.Limits{Nodes: testNodes, MemoryBytes: f.memoryBytes}}
	result, _ := f.solver.Solve(ctx, submodel(f.model, requirements, f.listsBounds), options) // a failure has no status
	if result.Values != nil {
		return milp.Optimal
	}
	return result.Status
}
