// Package settings finds the SCIP parameters under which a family of models solves fastest.
//
// The search runs heats: several settings on one instance, each capped at a multiple of the heat's best time. The first
// heats try an expert's portfolio. Later ones draw their settings from a model of all runs so far, so they gather around
// what works while still testing what is in doubt. It sees only times and gaps, never a model or its names.
package settings

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

const (
	portfolioHeats = 2
	// heatRuns is the length of a heat after the portfolio. Short ones see more instances.
	heatRuns = 6
	// capFactor times a heat's best time is long enough to know that a run has lost.
	capFactor = 2.5
	// outlier times the usual time of a heat's first run marks an instance as too costly to learn from.
	outlier = 8
	// A run that has not finished in deepNodes has shown its pace. See [Endless].
	deepNodes = 5000
	leastCap  = 50 * time.Millisecond
)

// Solver solves one instance under a choice. The search sets the seed and the time limit.
type Solver func(ctx context.Context, choice Choice, options driver.Options) (milp.Result, error)

// Options describe a search.
type Options struct {
	// Instances is how many there are, and Open loads one of them. It is called from several goroutines.
	Instances int
	Open      func(instance int) (Solver, error)
	Threads   int
	Seed      int64
	// Length is the search's whole time, over all attempts, and Left says how much of it remains.
	Length time.Duration
	Left   func() time.Duration
	// MaxHeats ends the search early on easy families.
	MaxHeats int
	// Offered lists the learned levels that a [Solver] can follow.
	Offered []string
	// Heats resumes a search from what an earlier attempt gave to Save.
	Heats [][]Run
	// Save is called after each heat and after an interruption, one call at a time.
	Save func(heats [][]Run) error
}

// Run is one solve of a heat.
type Run struct {
	Choice   Choice
	Finished bool
	Seconds  float64 // processor time
	Elapsed  time.Duration
	Nodes    int64
	Distance float64 // from the objective to the bound
}

type search struct {
	Options
	mu sync.Mutex // guards Heats
}

// Search runs heats until the time is up, and returns them all.
func Search(ctx context.Context, options Options) ([][]Run, error) {
	s := &search{Options: options}
	group, ctx := errgroup.WithContext(ctx)
	for range s.Threads {
		group.Go(func() error {
			for heat, ok := s.nextHeat(); ok; heat, ok = s.nextHeat() {
				err := s.runHeat(ctx, heat)
				if saveErr := s.save(); err == nil {
					err = saveErr
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return s.Heats, err
}

// Best returns the choice that the heats recommend, given these learned levels. It is empty if nothing beats SCIP's
// defaults, or if there was no comparison at all.
func Best(heats [][]Run, offered ...string) Choice {
	if len(telling(heats)) == 0 {
		return Choice{}
	}
	return fit(heats).recommend(offered)
}

func (s *search) nextHeat() (heat int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.Heats) >= s.MaxHeats || s.Left() < leastCap {
		return 0, false
	}
	s.Heats = append(s.Heats, nil)
	return len(s.Heats) - 1, true
}

// snapshot is safe to read without the lock, because runs are only ever appended.
func (s *search) snapshot() [][]Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.Heats)
}

func (s *search) save() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Save(s.Heats)
}

// longest is the limit of a run that nothing else caps. It leaves room for thirty such runs, unless they would be very short.
func (s *search) longest(heat int) time.Duration {
	const short = 3 * time.Second
	runs := 30
	if heat >= portfolioHeats && Endless(s.snapshot()) {
		runs *= 4
	}
	return min(max(s.Length*time.Duration(s.Threads)/time.Duration(runs), short), s.Length/5)
}

// Endless reports whether the trees grow deep, yet none of the runs has finished. The gap then turns on luck with solutions
// more than on time, so many short runs tell more than a few long ones.
func Endless(heats [][]Run) bool {
	runs := slices.Concat(heats...)
	return len(runs) >= len(portfolio) && !timed(runs) &&
		slices.ContainsFunc(runs, func(r Run) bool { return r.Nodes >= deepNodes && r.Choice.UsesLP() })
}

func (s *search) runHeat(ctx context.Context, heat int) error {
	solve, err := s.Open(heat % s.Instances)
	if err != nil {
		return err
	}
	source := rand.NewPCG(uint64(s.Seed), uint64(heat))
	quickest := time.Duration(0) // of the runs that finished
	length, longest := heatRuns, s.longest(heat)
	if heat < portfolioHeats {
		length = len(portfolio)
	}
	for turn := range length {
		heats := s.snapshot()
		limit := min(longest, s.Left())
		if quickest > 0 {
			limit = min(limit, max(time.Duration(capFactor*float64(quickest)), leastCap))
		} else if turn == 0 {
			limit = min(limit, patience(heats))
		}
		if limit <= 0 {
			break
		}
		choice := s.entrant(heats, heat, turn, source)
		result, err := solve(ctx, choice, driver.Options{Seed: s.Seed + int64(heat), Limits: milp.Limits{Time: limit}})
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		run := Run{
			Choice: choice, Finished: result.Status.Finished(),
			Seconds: result.CPU.Seconds(), Elapsed: result.Elapsed, Nodes: result.Nodes, Distance: result.Distance(),
		}
		switch {
		case run.Finished && (quickest == 0 || run.Elapsed < quickest):
			quickest = max(run.Elapsed, 1)
		case run.Finished:
		case quickest == 0 && limit < longest:
			return nil // gaps compare only after equal times
		case result.Status != milp.TimeLimit:
			run.Seconds = max(run.Seconds, limit.Seconds()) // failing early is not being quick
		}
		s.mu.Lock()
		s.Heats[heat] = append(s.Heats[heat], run)
		s.mu.Unlock()
	}
	return nil
}

// entrant picks a heat's next setting. After the portfolio, the favourite goes first and so sets a tight cap.
func (s *search) entrant(heats [][]Run, heat, turn int, source rand.Source) Choice {
	if heat < portfolioHeats {
		// If no run finishes there may be few runs in all, so the heats begin at different places.
		choice := portfolio[(turn+heat*len(portfolio)/4)%len(portfolio)]
		if slices.Contains(s.Offered, Split) && turn > 0 && !heats[heat][0].Finished {
			return choice.With(Start, Split) // the whole model is too slow to tell settings apart
		}
		return choice
	}
	b := fit(heats)
	favourite := b.recommend(s.Offered)
	if turn == 0 {
		return favourite
	}
	// A learned level meets the favourite first, so that even a search of one heat has tried it.
	for _, f := range factors {
		for _, l := range f.levels[1:] {
			if learned(f.name) && slices.Contains(s.Offered, l.name) && !tried(heats, f.name, l.name) {
				return favourite.With(f.name, l.name)
			}
		}
	}
	if timed(heats[heat]) {
		for _, choice := range portfolio {
			if !beaten(heats, choice) && runOf(heats[heat], choice) == nil {
				return choice
			}
		}
	}
	return b.explore(s.Offered, source)
}

// beaten reports whether a choice has lost a heat on time. Losing on the gap is not enough.
func beaten(heats [][]Run, choice Choice) bool {
	return slices.ContainsFunc(heats, func(heat []Run) bool {
		own := runOf(heat, choice)
		return own != nil && slices.ContainsFunc(heat, func(r Run) bool { return r.Finished && (!own.Finished || r.Seconds < own.Seconds) })
	})
}

func runOf(heat []Run, choice Choice) *Run {
	if k := slices.IndexFunc(heat, func(r Run) bool { return maps.Equal(r.Choice, choice) }); k >= 0 {
		return &heat[k]
	}
	return nil
}

func tried(heats [][]Run, factor, level string) bool {
	return slices.ContainsFunc(slices.Concat(heats...), func(run Run) bool { return run.Choice[factor] == level })
}

// patience bounds a heat's first run, once it is clear that first runs nearly always finish.
func patience(heats [][]Run) time.Duration {
	const fewest = 4
	var finished []float64
	begun := 0
	for _, runs := range heats {
		if len(runs) > 0 {
			if begun++; runs[0].Finished {
				finished = append(finished, float64(max(runs[0].Elapsed, leastCap)))
			}
		}
	}
	if len(finished) < max(fewest, begun*3/4+1) {
		return math.MaxInt64
	}
	return time.Duration(outlier * stat.GeometricMean(finished, nil))
}
