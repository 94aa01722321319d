package driver

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// tracker holds what a solve knows across its engine runs: the incumbent, the bound and the work done.
// Threads may share it.
type tracker struct {
	model       *milp.Model
	limits      milp.Limits
	began       time.Time
	onProgress  func(milp.Progress)
	onIncumbent func([]float64)

	// mu guards the result, and keeps the two callbacks apart.
	mu     sync.Mutex
	result milp.Result
	// close is the best solution that passes the close check. It is kept from the call of watchClosely on.
	close         []float64
	watchingClose bool
}

func newTracker(model *milp.Model, options Options) *tracker {
	t := &tracker{model: model, limits: options.Limits, began: time.Now(), onProgress: options.Progress, onIncumbent: options.Incumbent}
	t.result.Progress = nothingKnown(model)
	return t
}

// nothingKnown has no solution and no bound.
func nothingKnown(model *milp.Model) milp.Progress {
	return milp.Progress{Objective: model.Sense() * milp.Inf, Bound: -model.Sense() * milp.Inf}
}

// better reports whether objective a is strictly better than b.
func better(model *milp.Model, a, b float64) bool { return model.Sense()*a < model.Sense()*b }

// offer rounds a point in place and checks it. If it is the best solution so far, the tracker keeps the slice.
func (t *tracker) offer(values []float64) error {
	t.model.Round(values)
	if err := t.model.Check(values); err != nil {
		return err
	}
	objective := t.model.Objective(values)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watchingClose && better(t.model, objective, objectiveOf(t.model, t.close)) && t.model.CheckClosely(values) == nil {
		t.close = values
	}
	if better(t.model, objective, t.result.Objective) {
		t.adoptLocked(values)
	}
	return nil
}

func (t *tracker) adoptLocked(values []float64) {
	t.result.Values, t.result.Objective = values, objectiveOf(t.model, values)
	if t.onIncumbent != nil && values != nil {
		t.onIncumbent(values)
	}
	t.reportLocked()
}

// objectiveOf is the worst possible for nil.
func objectiveOf(model *milp.Model, values []float64) float64 {
	if values == nil {
		return nothingKnown(model).Objective
	}
	return model.Objective(values)
}

// watchClosely starts to keep the best solution that passes the close check, beside the incumbent.
func (t *tracker) watchClosely() {
	t.mu.Lock()
	t.watchingClose = true
	values := t.result.Values
	t.mu.Unlock()
	if values != nil {
		_ = t.offer(slices.Clone(values)) // it has passed before
	}
}

func (t *tracker) closeSolution() []float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.close
}

// fallBackToClose gives up an incumbent that owes its objective to the tolerance.
func (t *tracker) fallBackToClose() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.adoptLocked(t.close)
}

// takeOffers offers what a channel brings, until it is stopped.
func (t *tracker) takeOffers(offers <-chan []float64) (stop func()) {
	stopped := make(chan struct{})
	var taker sync.WaitGroup
	taker.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case values, open := <-offers:
				if !open {
					return
				}
				if len(values) == len(t.model.Columns) {
					_ = t.offer(slices.Clone(values)) // the solve is right without it
				}
			}
		}
	})
	return func() {
		close(stopped)
		taker.Wait()
	}
}

// incumbent returns the best solution, which must not be changed, or nil.
func (t *tracker) incumbent() (values []float64, objective float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.result.Values, t.result.Objective
}

func (t *tracker) solved() bool {
	values, _ := t.incumbent()
	return values != nil
}

// raiseBound keeps the stronger bound. An infinite one is a claim of infeasibility, which only the judge may accept.
func (t *tracker) raiseBound(bound float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if better(t.model, t.result.Bound, bound) && !math.IsInf(bound, 0) {
		t.result.Bound = bound
	}
}

func (t *tracker) forgetBound() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result.Bound = nothingKnown(t.model).Bound
}

func (t *tracker) addWork(nodes, iterations int64, cpu time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result.Nodes += nodes
	t.result.Iterations += iterations
	t.result.CPU += cpu
}

func (t *tracker) note(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result.Notes = append(t.result.Notes, fmt.Sprintf(format, args...))
}

// state returns the figures as they were found, even if the bound passes the objective.
func (t *tracker) state() milp.Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.result.Progress
}

// gapReached reports whether the incumbent is within a gap limit of the bound. One that beats the bound disproves it.
func (t *tracker) gapReached() bool {
	state := t.state()
	return better(t.model, state.Bound, state.Objective) && t.limits.GapReached(state)
}

func (t *tracker) report() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reportLocked()
}

func (t *tracker) reportLocked() {
	if t.onProgress != nil {
		t.onProgress(t.progressLocked())
	}
}

// progressLocked never shows a bound that passes the objective.
func (t *tracker) progressLocked() milp.Progress {
	progress := t.result.Progress
	if better(t.model, progress.Objective, progress.Bound) {
		progress.Bound = progress.Objective
	}
	progress.Elapsed = time.Since(t.began)
	return progress
}

// conclude returns the result of a solve that has ended.
func (t *tracker) conclude(status milp.Status) milp.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch status {
	case milp.Optimal:
		t.result.Bound = t.result.Objective
	case milp.Infeasible, milp.Unbounded, milp.InfeasibleOrUnbounded:
		none := nothingKnown(t.model)
		t.result.Values, t.result.Objective, t.result.Bound = nil, none.Objective, none.Bound
	}
	t.result.Status, t.result.Progress = status, t.progressLocked()
	return t.result
}
