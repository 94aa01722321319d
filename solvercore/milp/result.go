package milp

import "time"

// Result is the outcome of solving a [Model], with its best solution.
type Result struct {
	Outcome
	// Values has one entry for each column and has passed [Model.Check]. It is nil when there is no solution.
	Values []float64
	// Duals and ReducedCosts are the objective's rate of change with each row's side and each column's bound, in the model's
	// own sense, with the integer columns held. They are nil when they are not known.
	Duals, ReducedCosts []float64
	// Conflict names rows and bounds of an infeasible model that cannot hold together. It is nil when they are not known.
	Conflict []string
	// Engine names the engine whose claim ended the solve, or else the one that led it.
	Engine string
	// Exact says that the status and the bound were proved in exact arithmetic.
	Exact bool
	// CPU is the processor time of this solve alone, which other work on the machine disturbs less than Elapsed.
	CPU time.Duration
	// Iterations counts simplex iterations, those of strong branching included.
	Iterations int64
}
