// Package trial compares timed solves. It is statistics alone: it solves nothing and has no clock.
package trial

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	// resolution, in seconds, keeps a solve that took no time from giving an infinite ratio.
	resolution = 1e-3
	// clearlyCloser is the share of another solve's final absolute gap that counts as having passed it.
	clearlyCloser = 0.97
	// worthAPoint is the share of the last absolute gap below which a trajectory gets a new point.
	worthAPoint = 0.99
)

// Run is one timed solve.
type Run struct {
	Result milp.Status `json:"result"`
	// Seconds is processor time.
	Seconds   float64 `json:"seconds"`
	Nodes     int64   `json:"nodes"`
	Objective Figure  `json:"objective,omitzero"`
	Gap       Figure  `json:"gap,omitzero"`
	Decisions int64   `json:"decisions,omitempty"` // made by a part
	// Trajectory shows how a solve that did not finish closed its absolute gap.
	Trajectory []Point `json:"approach,omitempty"`
}

// Figure is a number that is left out of JSON while it is infinite.
type Figure float64

// IsZero tells package json when to leave the figure out.
func (f Figure) IsZero() bool { return math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) }

// Point is an absolute gap, and the processor time at which it was reached.
type Point struct {
	Seconds     float64 `json:"seconds"`
	AbsoluteGap float64 `json:"distance"`
}

// NewRun describes a solve by its result and its progress on the way.
func NewRun(result milp.Result, history []milp.Progress) Run {
	run := Run{
		Result: result.Status, Seconds: result.CPU.Seconds(), Nodes: result.Nodes,
		Objective: Figure(result.Objective), Gap: Figure(result.Gap()),
	}
	if !run.stoppedInTime() {
		return run
	}
	for _, p := range append(slices.Clip(history), result.Progress) {
		if p.Distance() < worthAPoint*run.finalGap() {
			share := p.Elapsed.Seconds() / max(result.Elapsed.Seconds(), resolution)
			run.Trajectory = append(run.Trajectory, Point{run.Seconds * share, p.Distance()})
		}
	}
	return run
}

// Finished reports whether the solve got as far as it was asked to.
func (r Run) Finished() bool { return r.Result.Finished() }

// stoppedInTime tells a solve that was cut off from one that failed.
func (r Run) stoppedInTime() bool { return r.Result == milp.TimeLimit || r.Result == milp.Interrupted }

func (r Run) finalGap() float64 {
	if len(r.Trajectory) == 0 {
		return milp.Inf
	}
	return r.Trajectory[len(r.Trajectory)-1].AbsoluteGap
}

// passed returns the time at which the run got clearly closer than another ever did, or infinity.
func (r Run) passed(other Run) float64 {
	at := slices.IndexFunc(r.Trajectory, func(p Point) bool { return p.AbsoluteGap < clearlyCloser*other.finalGap() })
	if at < 0 {
		return milp.Inf
	}
	return r.Trajectory[at].Seconds
}

// Times returns the seconds that two solves of one instance took to do the same work, never overstating the lead of either.
// One that did not finish counts as no faster than one that did. If neither finished, the leader counts until it had
// passed the other's final absolute gap.
func Times(a, b Run) (first, second float64) {
	first, second = a.Seconds, b.Seconds
	longer := max(first, second)
	switch {
	case a.Finished() && b.Finished():
	case a.Finished():
		second = longer
	case b.Finished():
		first = longer
	case a.passed(b) < b.Seconds:
		first = a.passed(b)
	case b.passed(a) < a.Seconds:
		second = b.passed(a)
	default:
		first, second = longer, longer
	}
	return max(first, resolution), max(second, resolution)
}

// Gain is the logarithm of the speed-up from one solve to another, by [Times].
func Gain(before, after Run) float64 {
	slow, fast := Times(before, after)
	return math.Log(slow / fast)
}
