package rules

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// calendars keeps work in open time. Whether an operation pauses or must fit in a window, its end is a function of its
// start that never falls, so bounds map to bounds (compare Kreter, Schutt and Stuckey 2017).
func calendars(p *prover.Prover, problem *flat.Problem) {
	closes := func(c flat.Choice) bool { return problem.Modes[c.Mode].Calendar != nil }
	for op := range int32(len(problem.Ops)) {
		choices := problem.Ops[op].Choices
		if !slices.ContainsFunc(choices, closes) {
			continue
		}
		c := &calendar{problem: problem, op: op, choices: choices, start: p.Start(op), end: p.End(op)}
		watched := []prover.Lit{c.start.Rises(), c.start.Falls(), c.end.Falls()}
		if len(choices) > 1 {
			for k := range choices {
				watched = append(watched, p.Chosen(op, k).Not())
			}
		}
		p.Add(c, watched...)
	}
}

// calendar ties one operation's start and end together.
type calendar struct {
	problem    *flat.Problem
	op         int32
	choices    []flat.Choice
	start, end prover.Var
}

// What a calendar may have to explain.
const (
	earliestStart = iota
	earliestEnd
	latestStart
)

func (c *calendar) Propagate(p *prover.Prover) bool {
	p.Spend(30 * len(c.choices))
	from := p.Min(c.start)
	minStart, minEnd, maxStart := int32(math.MaxInt32), int32(math.MaxInt32), int32(flat.None)
	for k, choice := range c.choices {
		chosen := p.Chosen(c.op, k)
		if p.Fails(chosen) {
			continue
		}
		start, end := c.problem.Fit(choice, from)
		if start > p.Max(c.start) || end > p.Max(c.end) {
			limit := c.end.AtMost(end - 1)
			if !p.Holds(limit) {
				limit = c.start.AtMost(start - 1)
			}
			// This wakes the propagator again, unless it fails.
			return p.Exclude(chosen, limit, c.start.AtLeast(c.problem.LatestStart(choice, end-1)+1))
		}
		minStart, minEnd = min(minStart, start), min(minEnd, end)
		maxStart = max(maxStart, c.problem.LatestStart(choice, p.Max(c.end)))
	}
	return p.ImplyLazily(c.start.AtLeast(minStart), earliestStart) &&
		p.ImplyLazily(c.end.AtLeast(minEnd), earliestEnd) &&
		p.ImplyLazily(c.start.AtMost(maxStart), latestStart)
}

// Explain names the choices that were gone, and the weakest bound that settles the matter for all the others.
func (c *calendar) Explain(p *prover.Prover, into []prover.Lit, l prover.Lit, note int32, when prover.Moment) []prover.Lit {
	from, by := int32(0), int32(math.MaxInt32)
	for k, choice := range c.choices {
		if gone := p.Chosen(c.op, k); len(c.choices) > 1 && p.HeldBefore(gone.Not(), when) {
			into = append(into, gone.Not())
			continue
		}
		switch note {
		case earliestStart:
			_, end := c.problem.Fit(choice, max(0, c.start.Time(l)))
			from = max(from, c.problem.LatestStart(choice, end-1)+1)
		case earliestEnd:
			from = max(from, c.problem.LatestStart(choice, c.end.Time(l)-1)+1)
		case latestStart:
			_, end := c.problem.Fit(choice, max(0, c.start.Time(l)+1))
			by = min(by, end-1)
		}
	}
	if note == latestStart {
		return append(into, c.end.AtMost(by))
	}
	return append(into, c.start.AtLeast(from))
}
