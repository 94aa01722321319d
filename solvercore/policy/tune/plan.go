package tune

import (
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

const (
	// CapFactor times a race's best time is long enough to know that a run has lost.
	CapFactor = 2
	// portfolioRaces try the whole portfolio, each run for portfolioShare of the ceiling or minPortfolioSeconds.
	portfolioRaces, portfolioShare, minPortfolioSeconds = 2, 1.0 / 8, 3
	// Where those runs were too short to tell, presetRaces follow at full length.
	presetRaces = 2
	// Later races have up to maxCandidates. Short ones see more instances.
	minCandidates, maxCandidates = 3, 6
	// A slow family's draws change only slowChanges factors. One bad level in ten hides what the other nine do,
	// and there are too few runs to find out which it was.
	slowChanges = 2
	// outlier times the usual time of a race's first run marks an instance as too costly to learn from.
	outlier = 8
	// Where most races end with no finisher even at the ceiling, their runs get this share of it.
	// The gap then turns on luck as much as on time, so more runs tell more than longer ones.
	censoredShare = 0.4
	// minRacesToTell is how many races must have run before their times shape the next one's limit.
	minRacesToTell = 3
	// minEngineRaces of full length are owed to each engine.
	minEngineRaces = 3
)

// Search is the state from which the next race is planned.
type Search struct {
	Space Space
	// Portfolio lists the configurations that are tried first.
	Portfolio []factor.Choice
	// Presets are a few whole configurations for slow families, whose budget has room for only a few dozen runs.
	Presets []factor.Choice
	Races   []Race
	// Running lists the candidates of the races that are under way.
	Running [][]factor.Choice
	// Ceiling is the most seconds that any run gets, and RaceSeconds about how long a race should take.
	Ceiling, RaceSeconds float64
	// Last says that no search follows this one. What has been learned then comes before any portfolio race that is left.
	Last bool
}

// Plan is a race to be run.
type Plan struct {
	Candidates []factor.Choice
	// Limit is the most seconds that a run gets.
	Limit float64
	// SkipIfSlow ends the race if its first run does not finish.
	SkipIfSlow bool
	// MinSeconds is the time that the race needs to compare anything.
	MinSeconds float64
}

// Next plans a race, given the posterior of those so far.
func (s Search) Next(posterior *Posterior, source rand.Source) Plan {
	begun := len(s.Races) + len(s.Running)
	if (begun == 0 || begun < portfolioRaces && !s.Last) && len(s.Portfolio) > 1 {
		// If no run finishes there may be time for only a few, so the races begin at different places.
		from := begun * len(s.Portfolio) / 4
		limit := min(max(portfolioShare*s.Ceiling, minPortfolioSeconds), s.Ceiling)
		return Plan{Candidates: slices.Concat(s.Portfolio[from:], s.Portfolio[:from]), Limit: limit}
	}
	if begun < portfolioRaces+presetRaces && !s.Last && len(s.Presets) > 1 && s.slow() {
		return Plan{Candidates: slices.Concat(s.Presets, s.owed(false)), Limit: s.Ceiling, MinSeconds: 1.5 * s.Ceiling}
	}
	plan := Plan{Limit: s.Limit()}
	typical, usuallyFinishes := s.typicalSeconds()
	if usuallyFinishes && outlier*typical < plan.Limit {
		plan.Limit, plan.SkipIfSlow = outlier*typical, true
	}
	plan.MinSeconds = 1.5 * typical
	count := int(min(max(s.RaceSeconds/typical, minCandidates), maxCandidates))
	plan.Candidates = s.candidates(posterior, count, typical <= portfolioShare*s.Ceiling, source)
	return plan
}

// slow reports whether a race has ended with no finisher.
func (s Search) slow() bool {
	return slices.ContainsFunc(s.Races, func(race Race) bool { return !race.Timed() })
}

// Limit is the time that a run needs to show what it can do.
func (s Search) Limit() float64 {
	long, timed := 0, 0
	for _, race := range s.Races {
		if race.Timed() {
			timed++
		} else if s.isFull(race) {
			long++
		}
	}
	if (long >= minRacesToTell || s.Last) && long > 2*timed {
		return censoredShare * s.Ceiling
	}
	return s.Ceiling
}

// typicalSeconds is the geometric mean of the latest races' first runs, or the limit if there are too few.
func (s Search) typicalSeconds() (seconds float64, usuallyFinishes bool) {
	const latest, minSeconds = 12, 0.05
	var times []float64
	finished := 0
	for _, race := range s.Races[max(len(s.Races)-latest, 0):] {
		if len(race.Runs) == 0 {
			continue
		}
		times = append(times, max(race.Runs[0].Seconds, minSeconds))
		if race.Runs[0].Finished() {
			finished++
		}
	}
	if len(times) < minRacesToTell {
		return s.Limit(), false
	}
	return stat.GeometricMean(times, nil), finished > minRacesToTell && 4*finished > 3*len(times)
}

// candidates begins with the incumbent, which sets a tight cap. Those that are owed a run come next, and then draws.
func (s Search) candidates(posterior *Posterior, count int, cheap bool, source rand.Source) []factor.Choice {
	incumbent := posterior.Best(s.Space)
	candidates := []factor.Choice{incumbent}
	add := func(choice factor.Choice) {
		if choice != nil && len(candidates) < count && !contains(candidates, choice) {
			candidates = append(candidates, choice)
		}
	}
	// The engine matters most, and the portfolio's short runs can misjudge it.
	for _, engine := range s.Space[0].Levels {
		if had := s.fullRaces(engine.Name); had == 0 || had < minEngineRaces && !s.Last {
			add(posterior.Best(s.Space.Under(engine.Name)))
		}
	}
	// A learned level meets the incumbent at once, so that even a search of one race has tried it.
	for k, f := range s.Space {
		for level, l := range f.Levels {
			if l.Learned && !l.Withheld && !s.tried(func(choice factor.Choice) bool { return choice.Index(f) == level }) {
				add(s.Space.Prefer(incumbent, k, level))
			}
		}
	}
	for _, choice := range s.owed(cheap) {
		add(choice)
	}
	changes := slowChanges
	if cheap {
		changes = len(s.Space)
	}
	const drawsPerPlace = 4
	for draws := 0; len(candidates) < count && draws < drawsPerPlace*count; draws++ {
		add(posterior.draw(s.Space, changes, source))
	}
	return candidates
}

// owed returns the portfolio's choices that deserve a longer run. A gap says little of a run with no LP, and nothing of
// one that was about to finish.
func (s Search) owed(cheap bool) (choices []factor.Choice) {
	for _, choice := range s.Portfolio {
		running := slices.ContainsFunc(s.Running, func(race []factor.Choice) bool { return contains(race, choice) })
		if (cheap || s.Space.NoLP(choice)) && !running && !s.hadItsChance(choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}

func contains(choices []factor.Choice, choice factor.Choice) bool {
	return slices.ContainsFunc(choices, func(other factor.Choice) bool { return maps.Equal(other, choice) })
}

func (s Search) tried(test func(factor.Choice) bool) bool {
	for _, race := range s.Races {
		if slices.ContainsFunc(race.Runs, func(run Run) bool { return test(run.Choice) }) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(s.Running...), test)
}

// hadItsChance reports whether a choice has been in a race that someone finished, or has failed to finish in a long one.
func (s Search) hadItsChance(choice factor.Choice) bool {
	return slices.ContainsFunc(s.Races, func(race Race) bool {
		ran := slices.ContainsFunc(race.Runs, func(run Run) bool { return maps.Equal(run.Choice, choice) })
		return ran && s.isFull(race)
	})
}

func (s Search) isFull(race Race) bool {
	return race.Timed() || race.Limit >= shortShare*s.Ceiling
}

// fullRaces counts those in which an engine has run.
func (s Search) fullRaces(engine string) (count int) {
	for _, race := range s.Races {
		if s.isFull(race) && slices.ContainsFunc(race.Runs, func(run Run) bool { return s.Space.Engine(run.Choice) == engine }) {
			count++
		}
	}
	return count
}
