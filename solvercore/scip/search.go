//go:build cgo

package scip

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// search is what one call of Solve knows, across the several runs of SCIP that it may take.
type search struct {
	model    *milp.Model
	options  Options
	began    time.Time
	deadline time.Time // zero for none

	// mu guards the fields below it while an attempt runs, and keeps calls of Options.Progress apart.
	mu      sync.Mutex
	result  milp.Result // its bound and nodes are those of the attempts that have ended
	proved  float64     // the bound that a prelude gave
	running []*instance // of the attempts whose bound and nodes count
}

func newSearch(model *milp.Model, options Options, began time.Time) *search {
	s := &search{model: model, options: options, began: began}
	if options.Limits.Time > 0 {
		s.deadline = began.Add(options.Limits.Time)
	}
	s.result.Objective = model.Sense() * milp.Inf
	s.forgetBound()
	return s
}

func (s *search) forgetBound() {
	s.result.Bound = -s.model.Sense() * milp.Inf
	s.proved = s.result.Bound
}

func (s *search) note(format string, args ...any) {
	s.result.Notes = append(s.result.Notes, fmt.Sprintf(format, args...))
}

// better reports whether objective a is strictly better than b.
func (s *search) better(a, b float64) bool { return s.model.Sense()*a < s.model.Sense()*b }

// offer rounds a point in place and checks it. If it is the best solution so far, the search keeps the slice.
func (s *search) offer(values []float64) error {
	s.model.Round(values)
	if err := s.model.Check(values); err != nil {
		return err
	}
	objective := s.model.Objective(values)
	s.mu.Lock()
	improved := s.better(objective, s.result.Objective)
	if improved {
		s.result.Values, s.result.Objective = values, objective
		for _, in := range s.running {
			in.announce()
		}
	}
	s.mu.Unlock()
	if improved {
		s.report()
	}
	return nil
}

func (s *search) report() {
	if s.options.Progress == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Progress(s.progress())
}

// progress joins the running attempts' figures to those of the ended ones. The bound never passes the objective.
func (s *search) progress() milp.Progress {
	progress := s.standing()
	if s.better(progress.Objective, progress.Bound) {
		progress.Bound = progress.Objective
	}
	progress.Elapsed = time.Since(s.began)
	return progress
}

func (s *search) standing() milp.Progress {
	progress := s.result.Progress
	for _, in := range s.running {
		s.include(&progress, in)
	}
	return progress
}

func (s *search) include(progress *milp.Progress, in *instance) {
	attempt := in.watch()
	if in.team != nil {
		attempt.bound = in.team.bound()
	}
	progress.Nodes += attempt.nodes
	if s.better(progress.Bound, attempt.bound) {
		progress.Bound = attempt.bound
	}
}

func (s *search) bestIfBetterThan(objective float64) []float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.better(s.result.Objective, objective) {
		return s.result.Values
	}
	return nil
}

func (s *search) follow(in *instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = append(s.running, in)
	in.announce() // it may have missed a solution by starting late
}

// account adds an ended attempt's work to the result.
func (s *search) account(in *instance, end ending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.running, in); at >= 0 {
		s.running = slices.Delete(s.running, at, at+1)
		s.include(&s.result.Progress, in)
	}
	s.result.Iterations += in.watch().iterations
	s.result.CPU += end.cpu
}
