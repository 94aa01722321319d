package engine

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Once the objective is proved, the search goes on to break ties. Unless that is proved too, it ends after so much
// work without a better schedule, or so much in all.
const maxStallWork, maxTieBreakWork = 4e9, 40e9

// bounds are the incumbent and the lower bounds.
type bounds struct {
	best  *flat.Solution // nil until there is a schedule
	score flat.Score     // of best
	// lower bounds each level among the schedules that are optimal in the earlier ones.
	lower flat.Score
	glue  float64 // of the proof's recent nogoods; 0 until it has some
}

// level returns the first level at which the incumbent is not proved optimal, or [flat.Levels].
func (b *bounds) level() int {
	level := 0
	for level < flat.Levels && b.lower[level] >= b.score[level] {
		level++
	}
	return level
}

func (b *bounds) improvedBy(score flat.Score) bool { return slices.Compare(score[:], b.score[:]) < 0 }

// report is what a worker's turn has brought. A zero field says nothing.
type report struct {
	found              *flat.Solution
	lower              flat.Score
	glue               float64
	nodes, bytes, work int64 // more than before
	err                error
}

// shared is the state that the workers share. They report to it after each turn, and learn whether to go on.
type shared struct {
	ctx     context.Context
	problem *flat.Problem
	options Options
	began   time.Time

	mutex sync.Mutex
	bounds
	nodes, bytes            int64
	stallWork, tieBreakWork int64
	status                  milp.Status // empty while the solve goes on
	err                     error
}

// update takes a report, and returns the new bounds and whether the solve goes on.
func (s *shared) update(r report) (bounds, bool) {
	score := flat.NoScore
	if r.found != nil {
		score = s.problem.Score(r.found)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.level() > flat.ObjectiveLevel {
		s.stallWork += r.work
		s.tieBreakWork += r.work
	}
	if s.improvedBy(score) {
		s.best, s.score, s.stallWork = r.found, score, 0
	}
	for level, lower := range r.lower {
		s.lower[level] = max(s.lower[level], lower)
	}
	if s.problem.Objective == jobshop.Makespan {
		s.lower[flat.MakespanLevel] = s.lower[flat.ObjectiveLevel]
	}
	if r.glue > 0 {
		s.glue = r.glue
	}
	if r.err != nil {
		s.err = r.err
	}
	s.nodes += r.nodes
	s.bytes += r.bytes
	s.status = s.verdict()
	return s.bounds, s.status == "" && s.err == nil
}

// verdict returns why the solve ends, or nothing. A proof counts even after another worker has met a limit.
func (s *shared) verdict() milp.Status {
	level, limit := s.level(), s.status
	if limit == "" {
		limit = s.limitReached()
	}
	switch {
	case s.lower[flat.ObjectiveLevel] >= flat.Unlimited:
		return milp.Infeasible
	case level == flat.Levels:
		return milp.Optimal
	case level == flat.ObjectiveLevel, limit == milp.Interrupted:
		return limit
	case limit != "", s.options.ObjectiveOnly, s.stallWork > maxStallWork, s.tieBreakWork > maxTieBreakWork:
		return milp.Optimal
	}
	return ""
}

func (s *shared) limitReached() milp.Status {
	now, limits := s.progressLocked(), &s.options.Limits
	switch {
	case s.best != nil && s.options.anySchedule:
		return milp.GapLimit
	case limits.GapReached(now) && s.level() == flat.ObjectiveLevel:
		return milp.GapLimit
	case limits.Nodes > 0 && s.nodes >= limits.Nodes:
		return milp.NodeLimit
	case limits.MemoryBytes > 0 && s.bytes > limits.MemoryBytes:
		return milp.MemoryLimit
	case limits.Time > 0 && now.Elapsed >= limits.Time:
		return milp.TimeLimit
	case s.ctx.Err() != nil:
		return milp.Interrupted
	}
	return ""
}

// snapshot returns the bounds with the progress that belongs to them.
func (s *shared) snapshot() (bounds, milp.Progress) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.bounds, s.progressLocked()
}

func (s *shared) progressLocked() milp.Progress {
	number := func(score flat.Score) float64 {
		if score[flat.ObjectiveLevel] >= flat.Unlimited {
			return math.Inf(1)
		}
		return float64(score[flat.ObjectiveLevel])
	}
	return milp.Progress{Objective: number(s.score), Bound: number(s.lower), Nodes: s.nodes, Elapsed: time.Since(s.began)}
}
