package tune

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

const (
	// maxGapLead caps the log speed-up that one unfinished run is granted over another, so that a run with no solution
	// does not decide everything.
	maxGapLead = 2
	// gapRaceWeight is what a race with no finisher counts for, once three races in four have one. A gap can mislead, as where
	// a weak bound closes all at once.
	gapRaceWeight = 0.2
	// shortShare of the longest limit makes a race with no finisher a short one, which counts for as little.
	shortShare = 0.25
)

// Race is several runs on one instance, with one seed.
type Race struct {
	// Limit is the most seconds that a run was allowed.
	Limit float64
	Runs  []Run
}

// Run is one solve of a race.
type Run struct {
	Choice factor.Choice
	trial.Run
}

// Timed reports whether any run finished.
func (r Race) Timed() bool { return slices.ContainsFunc(r.Runs, Run.Finished) }

// observation is a run as the regression sees it.
type observation struct {
	positions []int   // of its levels, in a vector of effects
	cost      float64 // log time
	censored  bool    // the true cost is higher
	imputed   float64 // the cost, or its expected true value
}

// block is a race as the regression sees it.
type block struct {
	weight float64
	runs   []observation
}

// blocksOf leaves out the races of one run, which compare nothing.
func blocksOf(space Space, races []Race) (blocks []block) {
	var longest float64
	for _, race := range races {
		longest = max(longest, race.Limit)
	}
	var full []Race
	timed := 0
	for _, race := range withoutMisleadingGaps(space, races) {
		switch {
		case len(race.Runs) < 2:
		case race.Timed():
			timed++
			full = append(full, race)
		case race.Limit < shortShare*longest:
			// Engines find their first good solution at very different points, so an early gap ranks only one's own settings.
			for _, own := range race.byEngine(space) {
				blocks = append(blocks, own.block(space, gapRaceWeight))
			}
		default:
			full = append(full, race)
		}
	}
	for _, race := range full {
		weight := 1.0
		if !race.Timed() && 4*timed >= 3*len(full) {
			weight = gapRaceWeight
		}
		blocks = append(blocks, race.block(space, weight))
	}
	return blocks
}

// byEngine returns a race for each engine that had several runs.
func (r Race) byEngine(space Space) (races []Race) {
	for _, engine := range space[0].Levels {
		runs := slices.DeleteFunc(slices.Clone(r.Runs), func(run Run) bool { return space.Engine(run.Choice) != engine.Name })
		if len(runs) > 1 {
			races = append(races, Race{Limit: r.Limit, Runs: runs})
		}
	}
	return races
}

func (r Race) block(space Space, weight float64) block {
	b := block{weight: weight}
	for k, run := range r.Runs {
		o := observation{positions: space.positions(run.Choice)}
		if r.Timed() {
			o.cost, o.censored = r.logTime(k), !run.Finished()
		} else {
			o.cost = r.roundRobinCost(space, k)
		}
		o.imputed = o.cost
		b.runs = append(b.runs, o)
	}
	return b
}

// withoutMisleadingGaps takes the runs with no LP out of the races that nobody finished, once such a run has finished one.
func withoutMisleadingGaps(space Space, races []Race) []Race {
	noLP := func(run Run) bool { return space.NoLP(run.Choice) }
	proven := slices.ContainsFunc(races, func(race Race) bool {
		return slices.ContainsFunc(race.Runs, func(run Run) bool { return noLP(run) && run.Finished() })
	})
	races = slices.Clone(races)
	for i, race := range races {
		if proven && !race.Timed() {
			races[i].Runs = slices.DeleteFunc(slices.Clone(race.Runs), noLP)
		}
	}
	return races
}

// logTime counts a run that failed early as no faster than the quickest that finished.
func (r Race) logTime(k int) float64 {
	const minSeconds = 1e-3
	seconds := r.Runs[k].Seconds
	if !r.Runs[k].Finished() {
		seconds = max(seconds, r.quickest())
	}
	return math.Log(max(seconds, minSeconds))
}

func (r Race) quickest() float64 {
	quickest := math.Inf(1)
	for _, run := range r.Runs {
		if run.Finished() {
			quickest = min(quickest, run.Seconds)
		}
	}
	return quickest
}

// roundRobinCost puts runs that did not finish on the scale of log time, by comparing each with every other (Massey's
// rating). A run with no LP loses to those with one: it may lead while they are still at the root, but its bound will never follow.
func (r Race) roundRobinCost(space Space, k int) (cost float64) {
	for _, other := range r.Runs {
		loss := trial.Gain(r.Runs[k].Run, other.Run)
		if own := space.NoLP(r.Runs[k].Choice); own != space.NoLP(other.Choice) {
			loss = -maxGapLead
			if own {
				loss = maxGapLead
			}
		}
		cost += min(max(loss, -maxGapLead), maxGapLead) / float64(len(r.Runs))
	}
	return cost
}

// NoLP reports whether a choice solves no LPs.
func (s Space) NoLP(choice factor.Choice) bool {
	return choice.Any(s, func(l factor.Level) bool { return l.NoLP })
}
