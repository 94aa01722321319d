package driver

import (
	"context"
	"errors"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
)

// Engine runs a model once and returns a claim. It neither checks nor retries: the driver does.
type Engine interface {
	// Name is how users choose the engine, and Title is how its makers spell it.
	Name() string
	Title() string
	// Version loads the engine, if that has not happened yet. An error says how to install it.
	Version() (string, error)
	// Supports returns nil if the engine can carry out the request, and otherwise what it lacks. It loads nothing.
	Supports(Request) error
	// Run solves on the calling thread, and stops soon after ctx ends. Any number of runs may go on at once.
	// A parameter that it refuses is an input error, and numerical trouble is [ErrNumerical].
	Run(ctx context.Context, request Request) (Claim, error)
	// Variation returns parameters that set its nth further thread in a race apart from the others, counting from 1.
	Variation(n int) Params
}

// ErrNumerical is an engine's failure that another engine, or another try, may not meet.
var ErrNumerical = errors.New("it met numerical trouble")

// Params are an engine's parameters by name, with values as in its settings file.
type Params map[string]string

// Request is one run of an engine. No column's domain is empty.
type Request struct {
	Model  *milp.Model
	Params Params
	Seed   int64
	// Start, if set, is a solution.
	Start []float64
	// Deadline takes the place of Limits.Time, and is zero for none.
	Deadline time.Time
	Limits   milp.Limits
	// Tolerance, if positive, replaces the engine's feasibility tolerance.
	Tolerance float64

	// The engine calls the rest on its own thread, and may keep no slice that it passes or receives.

	// Solution takes each better point, and always the last.
	Solution func(values []float64)
	// Progress takes the run's figures whenever its bound rises, now and then between, and at its end.
	Progress func(Work)
	// Log, if set, takes the engine's log, in pieces of any length.
	Log func(text string)
	// Import, if set, returns a solution from another thread that is better than the run's own, or nil. It is cheap.
	Import func() []float64
	// Branch, if set, is asked for each branching decision on an LP solution.
	Branch func(branch.Node) branch.Decision
	// BranchLevels, if positive, confines Branch to nodes of a smaller depth: 1 is the root alone.
	BranchLevels int
	// ClaimSubtree, if set, makes the run one worker of a shared tree. It ramps up until RampUpNodes are open,
	// and then prunes each of those that it cannot claim.
	ClaimSubtree func(Subtree) bool
	RampUpNodes  int
}

// Work is how far a run has come.
type Work struct {
	// Bound is in the model's own sense, and infinite while there is none.
	Bound             float64
	Nodes, Iterations int64
}

// Subtree names a node that was open at the end of ramp-up.
type Subtree struct {
	// RampUp is a hash of the whole search until then.
	RampUp uint64
	Index  int
}

// Claim is what an engine says of a run. The driver does not yet believe it.
type Claim struct {
	// Status is Interrupted for any stop that has no status of its own.
	Status milp.Status
	// Duals has an entry for each row, if the model is an LP, it was solved, and the engine gives them.
	Duals []float64
}

// ConflictFinder is an [Engine] that can narrow down why an LP is infeasible.
type ConflictFinder interface {
	// ConflictRows returns rows that are likely to be infeasible by themselves, or none. It stops soon after the deadline.
	ConflictRows(lp *milp.Model, deadline time.Time) []int32
}
