package driver

import (
	"context"
	"math"
	"slices"
)

// startGap is good enough for a start: the main search improves on it anyway.
const startGap = 0.01

// takeStart turns Options.Start into a checked solution. It tries the values as they are, with zeros where they are
// unknown, as solution files leave zeros out; then solves for the unknown ones; then also for the continuous ones.
func takeStart(ctx context.Context, s *solve) error {
	start := s.options.Start
	if start == nil {
		return nil
	}
	filled := slices.Clone(start)
	for j, value := range filled {
		if math.IsNaN(value) {
			filled[j] = 0
		}
	}
	fault := s.tracker.offer(filled)
	if fault == nil {
		return nil
	}
	triedCount := len(start)
	for _, kept := range [][]float64{start, s.model.IntegersOf(start)} {
		variant, count := fixBounds(s.model, kept)
		if count == triedCount || count == 0 {
			continue
		}
		triedCount = count
		a := s.sideAttempt(s.workable(variant))
		a.request.Limits.Gap, a.request.Params = startGap, s.options.Params
		end := a.run(ctx, s.tracker)
		if err := end.fatal(); err != nil {
			return err
		}
		repairIfBetter(ctx, s, end)
		if s.tracker.solved() {
			s.tracker.note("the warm start was completed, keeping the values of %d of %d columns", count, len(start))
			return nil
		}
	}
	s.tracker.note("the warm start was refused: %v, and no completion was found", fault)
	return nil
}
