// Package scip solves MILPs with SCIP 10, which it loads at run time. It is the only package that touches libscip.
//
// [Solve] trusts SCIP with the search and with nothing else: every solution is checked against the caller's model,
// and limits hold even when SCIP is too busy to notice them. Any number of solves may run at once.
package scip

import "github.com/espalier-ops/espalier/solvercore/milp"

// LibraryEnv names the variable that, when set, is the only place where libscip is looked for.
const LibraryEnv = "ESPALIER_LIBSCIP"

// Options steer one solve. The zero value gives SCIP's defaults with no limits.
type Options struct {
	Limits milp.Limits
	// Seed shifts SCIP's random numbers. Zero is the scip program's default.
	Seed int64
	// Start is a warm start with one value for each column, NaN where it is unknown.
	// One that is partial or infeasible is completed, or else refused in a note.
	Start []float64
	// Prelude, if set, runs before the main search.
	Prelude func(Prelude)
	Params  Params
	// Threads above 1 race that many differently set solves, which share their solutions, and end at the first proof.
	// The first is the solve that one thread would run, and alone has the Brancher. They divide the node and memory
	// limits between them, and the path to the answer is no longer repeatable.
	Threads int
	// ShareTree makes the threads divide one search tree instead, which suits parameters that are known to be good.
	ShareTree bool
	// Progress is called for each better solution and a few times a second, one call at a time, and never after Solve
	// returns. It should be quick, as the solve may be waiting for it.
	Progress func(milp.Progress)

	// Brancher, if set, is asked for each branching decision on an LP solution.
	Brancher Brancher
	// SpareBrancher returns one like it for another thread. With both a Brancher and ShareTree, it must be set.
	SpareBrancher func() Brancher
	// BrancherLevels, if positive, confines the Brancher to nodes of a smaller depth: 1 is the root alone. SCIP's rule decides below.
	BrancherLevels int
}

// Prelude is what may be done before the main search, within the solve's limits.
type Prelude interface {
	// Try searches what a guess leaves open (NaN) for a few nodes, to a share of the gap limit.
	// It returns the best solution so far, or nil. That must not be changed.
	Try(guess []float64, gapShare float64) (best []float64)
	// Solve solves other models, on all the solve's threads.
	Solve(sides ...Side) []milp.Result
	// Prove supplies a bound, for which the caller vouches. It can end a solve at its gap limit, but never makes one optimal.
	Prove(bound float64)
	// Wanted reports whether there is time for more, and the gap limit has not been reached.
	Wanted() bool
	// MayTry is Wanted for the third of a time limit that Try may search in.
	MayTry() bool
}

// Side is a model that a [Prelude] solves.
type Side struct {
	Model *milp.Model
	Start []float64
	// Params, if not nil, replace the solve's parameters and its Brancher.
	Params   Params
	GapShare float64 // of the solve's gap limit
	Nodes    int64   // zero for no limit
}

// Params are SCIP's parameters by name, with values as in a settings file: {"separating/maxrounds": "0"}.
// The three emphasis switches are applied first, so single parameters override them.
type Params map[string]string

// Emphasis switches set a whole group of parameters. Their values are "default", "aggressive", "fast" and "off".
const (
	SeparatingEmphasis = "separating/emphasis"
	HeuristicsEmphasis = "heuristics/emphasis"
	PresolvingEmphasis = "presolving/emphasis"
)

// LazyRows is a parameter of ours. Inequalities with at most that many terms stay out of the LP until a solution breaks
// them, and leave it when they have long been slack. They always hold for the solutions.
const LazyRows = "constraints/lazyterms"
