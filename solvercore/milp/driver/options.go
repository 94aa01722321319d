package driver

import (
	"fmt"
	"io"
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
)

// MaxThreads is the most threads that one solve uses.
const MaxThreads = 1024

// Options steer one solve. The zero value gives the first engine's defaults on one thread, with no limits.
type Options struct {
	// Engine names the engine that leads the solve, under Params. If it is not among the solver's, or lacks something
	// that the model needs, another takes over with its defaults, and a note says so. With no name, the lead is the first
	// engine that supports the model and the parameters.
	Engine string
	Params Params
	// UserParams go over Params. They confine the search to the engine that has them, and none may weaken a proof.
	UserParams Params
	Limits     milp.Limits
	// Duals asks for the solution's duals and reduced costs.
	Duals bool
	// Exact asks for a proof in exact arithmetic, whatever the model's numbers.
	Exact bool
	// Seed shifts the engines' random numbers. Zero is their own default.
	Seed int64
	// Start is a warm start with one value for each column, NaN where it is unknown.
	// One that is partial or infeasible is completed, or else refused in a note.
	Start []float64
	// Offers, if set, brings solutions that were found elsewhere while the solve runs. They are checked like any other.
	Offers <-chan []float64
	// RootHeuristic, if set, runs before the main search.
	RootHeuristic func(Root)
	// Improver, if set, runs during it. It serves one solve.
	Improver Improver

	// Threads above 1 race a portfolio: the solve that one thread would run, then each other engine, then variations of
	// them. They share solutions and bounds, and divide the node and memory limits. The search is then not repeatable.
	Threads int
	// ShareTree makes the threads divide one search tree instead, where the engine can. That suits parameters that are
	// known to be good.
	ShareTree bool

	// NewBrancher, if set, makes the branching rule for one thread.
	NewBrancher func() branch.Rule
	// BranchLevels, if positive, confines the rule to nodes of a smaller depth: 1 is the root alone.
	BranchLevels int

	// Log, if set, takes the engines' logs. With several threads, each line begins with its thread's number.
	Log io.Writer
	// Progress is called for each better solution and a few times a second. Incumbent is called before it with each
	// better solution, which has passed the check and must not be changed.
	// They are called one at a time, never after the solve has returned, and should be quick, as it may be waiting.
	Progress  func(milp.Progress)
	Incumbent func(values []float64)
}

func (o Options) validate(model *milp.Model) error {
	limits := o.Limits
	gaps := limits.Gap + limits.AbsoluteGap
	switch {
	case limits.Time < 0 || limits.Nodes < 0 || limits.MemoryBytes < 0 || limits.Gap < 0 || limits.AbsoluteGap < 0 || math.IsNaN(gaps) || math.IsInf(gaps, 0):
		return fmt.Errorf("limits must be finite and not negative: %+v", limits)
	case o.Threads < 0 || o.Threads > MaxThreads:
		return fmt.Errorf("there may be 1 to %d threads, not %d", MaxThreads, o.Threads)
	case o.Start != nil && len(o.Start) != len(model.Columns):
		return fmt.Errorf("the start has %d values for %d columns", len(o.Start), len(model.Columns))
	}
	return model.Validate()
}
