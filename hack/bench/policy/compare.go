package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

const (
	scipDefault = "default"

	// A baseline is stopped at capFactor times the quickest one's time on the instance. It counts only as far as it got,
	// which can make a baseline look faster than it is, but never slower.
	capFactor = 3
)

// dropFactors says how much slower than the leader a baseline must be, after so many instances, to stop running.
var dropFactors = map[int]float64{3: 2, 6: 1.6, 10: 1.3}

// side is one way of solving, with its solves so far.
type side struct {
	name    string
	solver  bench.Solver
	isSCIP  bool
	solves  []bench.Solve
	seconds []float64
}

func (f family) withPolicy(name, file string, threads int) side {
	return side{name: name, solver: bench.Solvercore(*program, "--engine", f.engine(), "--policy", file, "--threads", fmt.Sprint(threads))}
}

// baselines returns those that the flag names.
func baselines() (chosen []*side, err error) {
	named, err := bench.Baselines(*peers)
	for _, baseline := range named {
		chosen = append(chosen, &side{name: baseline.Name, solver: baseline.Solver, isSCIP: baseline.Name != "HiGHS"})
	}
	return chosen, err
}

// solve counts a time-out at its limit.
func (s *side) solve(ctx context.Context, task bench.Task) (bench.Solve, error) {
	solve, err := s.solver(ctx, task)
	if !solve.Finished {
		solve.Wall = task.Limit
	}
	s.solves, s.seconds = append(s.solves, solve), append(s.seconds, solve.Wall.Seconds())
	return solve, err
}

func (s *side) mean() float64 { return bench.GeometricMean(s.seconds) }

func (s *side) each(value func(bench.Solve) float64) (values []float64) {
	for _, solve := range s.solves {
		values = append(values, value(solve))
	}
	return values
}

func (s *side) medianGap() float64 { return bench.Median(s.each(bench.Solve.Gap)) }

// compareSides goes by the gap where neither side finishes.
func compareSides(a, b *side) int {
	return cmp.Or(cmp.Compare(a.mean(), b.mean()), cmp.Compare(a.medianGap(), b.medianGap()))
}

// race solves one task with each baseline that is still in, the leader first.
func race(ctx context.Context, racing []*side, task bench.Task) error {
	capped := task
	for _, s := range racing {
		own := capped
		if s.name == scipDefault && *asInPaper {
			own = task
		}
		solve, err := s.solve(ctx, own)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		capped.Limit = min(capped.Limit, (capFactor * solve.Wall).Round(time.Millisecond))
	}
	slices.SortStableFunc(racing, compareSides)
	return nil
}

// compare prints a table, and returns the first of our sides' speed-up over the fastest baseline, or 0 if none ran.
func (f family) compare(ctx context.Context, size string, count int, policies []side) (float64, error) {
	tasks, err := f.write(size, true, count)
	if err != nil {
		return 0, err
	}
	var ours []*side
	for _, s := range policies {
		ours = append(ours, &s)
	}
	all, err := baselines()
	if err != nil {
		return 0, err
	}
	racing := slices.Clone(all)
	for k, task := range tasks {
		for _, s := range ours {
			if _, err := s.solve(ctx, task); err != nil {
				return 0, fmt.Errorf("%s: %w", s.name, err)
			}
		}
		if err := race(ctx, racing, task); err != nil {
			return 0, err
		}
		if factor, due := dropFactors[k+1]; due && len(racing) > 0 {
			leader := racing[0]
			racing = slices.DeleteFunc(racing, func(s *side) bool {
				behind := s.mean() > factor*leader.mean() || s.mean() >= leader.mean() && s.medianGap() > factor*max(leader.medianGap(), f.gap, 1e-4)
				return behind && (s.name != scipDefault || !*asInPaper)
			})
		}
	}
	baseline := slices.Concat(racing, ours)[0]
	slices.SortStableFunc(all, func(a, b *side) int { return cmp.Or(len(b.solves)-len(a.solves), compareSides(a, b)) })
	bench.Header(f.name+" "+size, "Instances", "Seconds", "Nodes", "Finished", "Median gap", "Speed-up over "+baseline.name, "Wins")
	for _, s := range slices.Concat(ours, all) {
		s.printRow(baseline)
	}
	if !sameOptima(ours, all, f.gap) {
		return 0, errors.New("an optimum differs from SCIP's")
	}
	if len(all) == 0 {
		return 0, nil
	}
	return baseline.mean() / ours[0].mean(), nil
}

func (s *side) printRow(baseline *side) {
	finished, wins := 0, 0
	for k, solve := range s.solves {
		if solve.Finished {
			finished++
		}
		if cmp.Or(cmp.Compare(s.seconds[k], baseline.seconds[k]), cmp.Compare(solve.Gap(), baseline.solves[k].Gap())) < 0 {
			wins++
		}
	}
	nodes := bench.GeometricMean(s.each(func(solve bench.Solve) float64 { return float64(max(solve.Nodes, 1)) }))
	bench.Row(s.name, len(s.solves), s.mean(), int(nodes), finished, fmt.Sprintf("%.3g%%", 100*s.medianGap()),
		bench.GeometricMean(baseline.seconds[:len(s.solves)])/s.mean(), wins)
}

// sameOptima reports whether each of our finished solves agrees, to within the gap, with each of SCIP's.
func sameOptima(ours, peers []*side, gap float64) bool {
	for _, peer := range peers {
		for k, theirs := range peer.solves {
			for _, s := range ours {
				mine := s.solves[k]
				if peer.isSCIP && mine.Finished && theirs.Finished && math.Abs(mine.Objective-theirs.Objective) > (gap+1e-6)*max(1, math.Abs(theirs.Objective)) {
					return false
				}
			}
		}
	}
	return true
}
