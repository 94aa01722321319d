// Package tune finds the configuration under which a family of models solves fastest.
//
// It runs races: several configurations on one instance, each capped at a multiple of the race's best time (the adaptive
// capping of Hutter et al., ParamILS, 2009). The first races try an expert's portfolio. Later ones draw their candidates
// from a regression on all runs so far (Thompson sampling), so they gather round what works while still testing what is
// in doubt. The package sees only times and gaps, never a model, and it has no clock.
package tune

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

// Space is the factors that are searched. The first has a level for each engine, by its name.
type Space []factor.Factor

// Engine returns the name of a choice's engine.
func (s Space) Engine(choice factor.Choice) string { return choice.Level(s[0]).Name }

// masks reports whether a level of factor k holds factor other at its default.
func (s Space) masks(k, level, other int) bool {
	if k == other {
		return false
	}
	if k == 0 {
		return s[other].Engine != "" && s[other].Engine != s[0].Levels[level].Name
	}
	return slices.Contains(s[k].Levels[level].Masks, s[other].Name)
}

// Prefer returns a choice with factor k at a level, and every factor that the level masks at its default.
// It returns nil if another of the choice's levels masks that factor.
func (s Space) Prefer(choice factor.Choice, k, level int) factor.Choice {
	changed := choice.With(s[k], s[k].Levels[level].Name)
	for other, f := range s {
		if s.masks(k, level, other) {
			delete(changed, f.Key())
		}
	}
	for other, f := range s {
		if s.masks(other, changed.Index(f), k) {
			return nil
		}
	}
	return changed
}

// towards gives a choice some of a goal's levels, those that gain most first.
func (s Space) towards(choice, goal factor.Choice, changes int, gain func(k, level int) float64) factor.Choice {
	total := func(c factor.Choice) (sum float64) {
		for k, f := range s {
			sum += gain(k, c.Index(f))
		}
		return sum
	}
	for range changes {
		best := choice
		for k, f := range s {
			if next := s.Prefer(choice, k, goal.Index(f)); next != nil && total(next) > total(best) {
				best = next
			}
		}
		choice = best
	}
	return choice
}

// Withhold returns the space with the factors that pass a test held at their defaults.
func (s Space) Withhold(test func(factor.Factor) bool) Space {
	held := slices.Clone(s)
	for k, f := range held {
		if test(f) {
			held[k].Levels = slices.Clone(f.Levels)
			for level := range f.Levels[1:] {
				held[k].Levels[level+1].Withheld = true
			}
		}
	}
	return held
}

// Favouring returns the space with the levels of an earlier winner expected to help, by one prior standard deviation.
// They then stay unless the races speak against them.
func (s Space) Favouring(winner factor.Choice) Space {
	favoured := slices.Clone(s)
	for k, f := range s {
		if level := winner.Index(f); level > 0 {
			favoured[k].Levels = slices.Clone(f.Levels)
			favoured[k].Levels[level].Prior = min(f.Levels[level].Prior, 0) - f.PriorSD
		}
	}
	return favoured
}

// Offered returns as much of a choice as the space has on offer.
func (s Space) Offered(choice factor.Choice) factor.Choice {
	return s.maximise(func(k, level int) float64 {
		if choice.Index(s[k]) == level {
			return 1
		}
		return -1
	})
}

// Under returns the space with one engine alone on offer.
func (s Space) Under(engine string) Space {
	only := slices.Clone(s)
	only[0].Levels = slices.Clone(s[0].Levels)
	for level := range only[0].Levels {
		only[0].Levels[level].Withheld = only[0].Levels[level].Name != engine
	}
	return only
}

// maximise returns the choice with the greatest sum of gains, given the gain of each level over its factor's default.
// It enumerates the levels of the few factors that mask others. Each of the rest then takes its best level, if it is free to.
func (s Space) maximise(gain func(k, level int) float64) factor.Choice {
	m := maximiser{space: s, levels: make([]int, len(s)), maskCount: make([]int, len(s)), bestTotal: math.Inf(-1)}
	for k := range s {
		m.addFactor(k, gain)
	}
	m.search(0)
	choice := factor.Choice{}
	for k, level := range m.best {
		if level > 0 {
			choice[s[k].Key()] = s[k].Levels[level].Name
		}
	}
	return choice
}

type maximiser struct {
	space Space
	// gains and masked are by factor and level. A level that is withheld has a gain of minus infinity.
	gains  [][]float64
	masked [][][]int
	// masking lists the factors that mask others. The rest have their best levels in favourite.
	masking, favourite []int

	// levels are those chosen so far, and maskCount is how many of them mask each factor.
	levels, maskCount []int
	best              []int
	bestTotal         float64
}

func (m *maximiser) addFactor(k int, gain func(k, level int) float64) {
	levels := m.space[k].Levels
	gains, masked := make([]float64, len(levels)), make([][]int, len(levels))
	favourite, masksAny := 0, k == 0
	for level := range levels {
		if levels[level].Withheld {
			gains[level] = math.Inf(-1)
		} else if level > 0 {
			gains[level] = gain(k, level)
		}
		if gains[level] > gains[favourite] {
			favourite = level
		}
		for other := range m.space {
			if m.space.masks(k, level, other) {
				masked[level] = append(masked[level], other)
				masksAny = true
			}
		}
	}
	if masksAny {
		m.masking = append(m.masking, k)
		favourite = 0
	}
	m.gains = append(m.gains, gains)
	m.masked = append(m.masked, masked)
	m.favourite = append(m.favourite, favourite)
}

func (m *maximiser) search(depth int) {
	if depth == len(m.masking) {
		m.consider()
		return
	}
	k := m.masking[depth]
	for level, gain := range m.gains[k] {
		masked := m.masked[k][level]
		conflicts := level > 0 && m.maskCount[k] > 0 || slices.ContainsFunc(masked, func(other int) bool { return m.levels[other] > 0 })
		if conflicts || math.IsInf(gain, -1) {
			continue
		}
		m.levels[k] = level
		m.count(masked, 1)
		m.search(depth + 1)
		m.count(masked, -1)
	}
	m.levels[k] = 0
}

func (m *maximiser) count(masked []int, change int) {
	for _, other := range masked {
		m.maskCount[other] += change
	}
}

// consider completes the chosen levels, and keeps them if they are the best so far.
func (m *maximiser) consider() {
	levelOf := func(k int) int {
		if m.maskCount[k] > 0 {
			return 0
		}
		return m.levels[k] + m.favourite[k] // one of the two is zero
	}
	var total float64
	for k := range m.space {
		total += m.gains[k][levelOf(k)]
	}
	if total <= m.bestTotal {
		return
	}
	m.best, m.bestTotal = m.best[:0], total
	for k := range m.space {
		m.best = append(m.best, levelOf(k))
	}
}
