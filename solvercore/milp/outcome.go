package milp

import (
	"math"
	"time"
)

// Status says why a solve ended. The values are the ones users see.
type Status string

// The ways a solve can end, for every engine.
const (
	Optimal               Status = "Optimal"
	GapLimit              Status = "GapLimit"
	TimeLimit             Status = "TimeLimit"
	NodeLimit             Status = "NodeLimit"
	MemoryLimit           Status = "MemoryLimit"
	Interrupted           Status = "Interrupted"
	Infeasible            Status = "Infeasible"
	Unbounded             Status = "Unbounded"
	InfeasibleOrUnbounded Status = "InfeasibleOrUnbounded"
	NumericalFailure      Status = "NumericalFailure"
)

// Proved reports whether the status is a final answer about the model, not a stop on the way to one.
func (s Status) Proved() bool {
	return s == Optimal || s == Infeasible || s == Unbounded || s == InfeasibleOrUnbounded
}

// Finished reports whether a solve got as far as it was asked to.
func (s Status) Finished() bool { return s.Proved() || s == GapLimit }

// Limits end a solve early. A zero field sets no limit.
type Limits struct {
	Time        time.Duration // wall clock
	Gap         float64       // as [Progress.Gap] measures it
	AbsoluteGap float64       // as [Progress.Distance] measures it
	Nodes       int64
	MemoryBytes int64
}

// GapReached reports whether a gap limit is set and met.
func (l Limits) GapReached(p Progress) bool {
	return l.Gap > 0 && p.Gap() <= l.Gap || l.AbsoluteGap > 0 && p.Distance() <= l.AbsoluteGap
}

// Progress is the state of a solve, in the model's own objective sense.
// An objective or bound that does not exist yet is infinite.
type Progress struct {
	Objective float64
	Bound     float64
	Nodes     int64
	Elapsed   time.Duration
}

// Distance is how far the objective is from the bound. It is infinite when either is missing.
func (p Progress) Distance() float64 {
	if math.IsInf(p.Objective, 0) {
		return math.Inf(1)
	}
	return math.Abs(p.Objective - p.Bound)
}

// Gap is SCIP's relative gap, |objective - bound| / min(|objective|, |bound|).
// It is infinite when either is missing, or when they differ and zero lies between them.
func (p Progress) Gap() float64 {
	const equalWithin = 1e-9 // SCIP's epsilon
	distance := p.Distance()
	switch {
	case math.IsInf(distance, 1):
		return math.Inf(1)
	case distance <= equalWithin:
		return 0
	case p.Objective*p.Bound <= 0:
		return math.Inf(1)
	}
	return distance / math.Min(math.Abs(p.Objective), math.Abs(p.Bound))
}

// Outcome is how a solve ended. Each engine's result embeds it beside the solution.
type Outcome struct {
	Status Status
	Progress
	// Notes tell the user what the figures do not, such as a warm start that was refused.
	Notes []string
}
