package solve

import (
	"encoding/json"
	"math"
	"sync"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// boundTolerance is how far, relatively, a bound may pass a solution's objective and still count as meeting it.
const boundTolerance = 1e-9

// best is all that is known about one problem: from its own engine, and from elsewhere, which is an earlier attempt
// or another pod. Objectives and bounds are multiplied by sense, so that lower objectives are better.
type best struct {
	sense float64
	// offers holds the latest solution from elsewhere, until the engine takes it.
	offers chan []byte

	mutex     sync.Mutex
	objective float64
	// solution is nil if there is none.
	solution      encoder
	solutionIsOwn bool
	// own is the engine's latest progress. Its bound may fall, if the engine starts again under stricter settings.
	own milp.Progress
	// otherBound and otherProof come from elsewhere. The proof is a status such as Infeasible, or empty.
	otherBound float64
	otherProof milp.Status

	limits milp.Limits
	closed func()
}

func newBest(maximize bool) *best {
	b := &best{offers: make(chan []byte, 1), objective: math.Inf(1), otherBound: math.Inf(-1), closed: func() {}}
	b.setSense(maximize)
	return b
}

// setSense must come before anything is known.
func (b *best) setSense(maximize bool) {
	b.sense = 1
	if maximize {
		b.sense = -1
	}
	b.own = milp.Progress{Objective: b.sense * math.Inf(1), Bound: b.sense * math.Inf(-1)}
}

// whenClosed has a function called once work from elsewhere has helped to reach the limits, which the engine cannot know.
func (b *best) whenClosed(limits milp.Limits, closed func()) {
	b.change(func() { b.limits, b.closed = limits, closed })
}

func (b *best) change(change func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	change()
	if b.conclusion(b.limits) != "" {
		b.closed()
	}
}

// improve takes a solution of the engine's.
func (b *best) improve(objective float64, encode encoder) {
	b.change(func() {
		if b.sense*objective < b.objective {
			b.objective, b.solution, b.solutionIsOwn = b.sense*objective, sync.OnceValues(encode), true
		}
	})
}

// observe takes the engine's progress, and returns it with all that is known.
func (b *best) observe(own milp.Progress) (merged milp.Progress) {
	b.change(func() {
		b.own = own
		merged = b.merged()
	})
	return merged
}

// adopt takes what was found elsewhere. It reports whether that had a better solution.
func (b *best) adopt(other *wire.Incumbent) (better bool) {
	var figures v1alpha1.SolveReport
	if json.Unmarshal(other.Report, &figures) != nil {
		return false
	}
	b.change(func() {
		b.otherBound = max(b.otherBound, b.sense*ptr.Deref(figures.Bound, b.sense*math.Inf(-1)))
		if status := milp.Status(figures.Result); status.Proved() {
			b.otherProof = status
		}
		if figures.Result == string(milp.Optimal) && figures.Objective != nil { // its bound may fall short by the engine's tolerance
			b.otherBound = max(b.otherBound, b.sense**figures.Objective)
		}
		files := filesInOrder(other.Files)
		better = files != nil && figures.Objective != nil && b.sense**figures.Objective < b.objective
		if better {
			b.objective, b.solutionIsOwn = b.sense**figures.Objective, false
			b.solution = func() ([]answerFile, error) { return files, nil }
		}
	})
	return better
}

// adoptBound is [best.adopt] for a bound alone.
func (b *best) adoptBound(bound float64) {
	b.change(func() { b.otherBound = max(b.otherBound, b.sense*bound) })
}

// merged needs the lock. It ignores a bound from elsewhere that a solution refutes.
func (b *best) merged() milp.Progress {
	objective, bound := min(b.objective, b.sense*b.own.Objective), b.sense*b.own.Bound
	if b.otherBound <= objective+boundTolerance*math.Abs(objective) {
		bound = max(bound, b.otherBound)
	}
	merged := b.own
	merged.Objective, merged.Bound = b.sense*objective, b.sense*min(bound, objective)
	return merged
}

// conclusion is the status that work from elsewhere allows, or empty. It needs the lock.
func (b *best) conclusion(limits milp.Limits) milp.Status {
	merged := b.merged()
	hasSolution := b.solution != nil && merged.Objective == b.sense*b.objective
	helped := (b.solution != nil && !b.solutionIsOwn) || b.otherBound > b.sense*b.own.Bound
	switch {
	case b.otherProof == milp.Unbounded, b.otherProof != "" && b.otherProof != milp.Optimal && b.solution == nil:
		return b.otherProof
	case !hasSolution:
		return ""
	case helped && merged.Distance() == 0:
		return milp.Optimal
	case helped && limits.Gap+limits.AbsoluteGap > 0 && limits.GapReached(merged):
		return milp.GapLimit
	}
	return ""
}

// snapshot is the best solution and bound at one moment. Its objective is that of its files.
type snapshot struct {
	milp.Progress
	files []answerFile
}

func (b *best) snapshot() (state snapshot, err error) {
	b.mutex.Lock()
	state.Progress = b.merged()
	state.Objective = b.sense * b.objective
	solution := b.solution
	b.mutex.Unlock()
	if solution != nil { // a large one takes a while, which the engine must not wait for
		state.files, err = solution()
	}
	return state, err
}

// startingText is the best solution as a warm start, or nil.
func (b *best) startingText() ([]byte, error) {
	state, err := b.snapshot()
	if state.files == nil {
		return nil, err
	}
	return state.files[0].data, err
}

// nothing is the answer of an engine that gave none.
func (b *best) nothing(status milp.Status) answer {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	outcome := milp.Outcome{Status: status, Progress: b.own}
	outcome.Objective = b.sense * math.Inf(1)
	return answer{Outcome: outcome, stale: true}
}

// settle returns the engine's last answer, improved by all that is known. If that changes it, it is marked stale.
func (b *best) settle(found answer, limits milp.Limits) (answer, error) {
	var conclusion milp.Status
	b.change(func() {
		b.own = found.Progress
		if objective := b.sense * found.Objective; found.files != nil && (objective <= b.objective || found.Status.Proved()) {
			files := found.files
			b.objective, b.solutionIsOwn = objective, true
			b.solution = func() ([]answerFile, error) { return files, nil }
		}
		conclusion = b.conclusion(limits)
	})
	if found.Status.Proved() || found.Status == milp.NumericalFailure {
		return found, nil
	}
	state, err := b.snapshot()
	settled := found.Outcome
	settled.Progress = state.Progress
	if conclusion != "" {
		settled.Status = conclusion
	}
	if conclusion.Proved() && conclusion != milp.Optimal {
		settled.Bound = b.sense * math.Inf(-1) // it has none
	}
	if settled.Status == found.Status && settled.Progress == found.Progress {
		return found, err
	}
	return answer{Outcome: settled, files: state.files, stale: true}, err
}
