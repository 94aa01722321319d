// Package factor describes the ways in which a solve can be configured, as a factorial design: each factor has a few
// levels, and a choice names one level of each.
package factor

import (
	"maps"
	"path"
	"slices"
)

// Factor is one aspect of a solve that can be set in several ways.
type Factor struct {
	// Name says what the factor governs. Factors of different parts or engines may share one.
	Name string
	// Part is the kind of policy part that the factor configures.
	Part string
	// Engine, if set, is the only engine under which the factor applies.
	Engine string
	// PriorSD is how much its levels tend to differ, as a standard deviation of log time.
	PriorSD float64
	// Levels begin with the default.
	Levels []Level
}

// Level is one way of setting a factor.
type Level struct {
	Name string
	// Prior is the change in log time to expect before any run. It keeps a search off long shots while data is scarce.
	Prior float64
	// Params are the engine parameters that the level sets.
	Params map[string]string
	// Masks names the other factors that the level overrides, or leaves with nothing to do. They stay at their defaults.
	Masks []string
	// NoLP says that the level solves no LPs, so that its gap says nothing of how soon it will finish.
	NoLP bool
	// Learned says that the level rests on what training has learned, so that it deserves a run as soon as it is offered.
	Learned bool
	// Withheld says that the level cannot be chosen at present.
	Withheld bool
}

// Of returns a factor with a default that sets nothing, and then the levels.
func Of(name string, priorSD float64, levels ...Level) Factor {
	return Factor{Name: name, PriorSD: priorSD, Levels: append([]Level{{Name: "default"}}, levels...)}
}

// Masking returns the level with [Level.Masks] set.
func (l Level) Masking(factors ...string) Level {
	l.Masks = factors
	return l
}

// Key identifies the factor in a [Choice].
func (f Factor) Key() string { return path.Join(f.Part, f.Engine, f.Name) }

// Choice names a level for some factors, by their keys. The others stay at their defaults.
type Choice map[string]string

// Index returns the position of the choice's level among a factor's.
func (c Choice) Index(f Factor) int {
	name := c[f.Key()]
	return max(slices.IndexFunc(f.Levels, func(l Level) bool { return l.Name == name }), 0)
}

// Level returns the choice's level of a factor.
func (c Choice) Level(f Factor) Level { return f.Levels[c.Index(f)] }

// With returns a copy of the choice with one factor at another level.
func (c Choice) With(f Factor, level string) Choice {
	changed := Choice{}
	maps.Copy(changed, c)
	changed[f.Key()] = level
	if changed.Index(f) == 0 {
		delete(changed, f.Key())
	}
	return changed
}

// Params returns the engine parameters that the choice sets through some factors.
func (c Choice) Params(factors ...Factor) map[string]string {
	params := map[string]string{}
	for _, f := range factors {
		maps.Copy(params, c.Level(f).Params)
	}
	return params
}

// Any reports whether one of the choice's levels passes a test.
func (c Choice) Any(factors []Factor, test func(Level) bool) bool {
	return slices.ContainsFunc(factors, func(f Factor) bool { return test(c.Level(f)) })
}
