package recognise

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// lift returns the values that a schedule gives the model's columns, with NaN for those that it says nothing about.
// They have not been checked.
func (r *Relaxation) lift(schedule jobshop.Schedule) []float64 {
	s := r.system
	p := &point{system: s, binaries: make([]bool, s.origin()), known: make([]bool, s.origin())}
	p.times = slices.Repeat([]float64{-milp.Inf}, s.sink(len(s.weights)))
	p.times[s.origin()] = 0
	for _, op := range r.operations {
		at := schedule[op.index.Job][op.index.Operation]
		u := op.uses[slices.IndexFunc(op.uses, func(u *use) bool { return u.machine == at.Machine })]
		p.times[op.node] = r.start + float64(at.Start)*float64(r.tick) + u.lead
		s.choose(p.binaries, op.node, u.choice)
		for _, l := range s.choices[op.node] {
			p.known[l.column] = true
		}
	}
	for _, pair := range r.pairs {
		if difference := p.times[pair.b] - p.times[pair.a]; pair.b < s.origin() && !math.IsInf(difference, 0) && !math.IsNaN(difference) {
			for _, c := range pair.clusters {
				p.decide(pair, c, difference)
			}
		}
	}
	return p.values(p.settle())
}

// point is a solution in the making.
type point struct {
	*system
	times           []float64 // by node, and -Inf where there is none yet
	binaries, known []bool    // by column
}

// decide sets a cluster's binaries to the values that allow the nearest to a difference of times. Those that an earlier
// pair has set stay as they are.
func (p *point) decide(pair *pair, c *cluster, difference float64) {
	closed := func(r relief) bool {
		return r.gated && p.known[r.unless.column] && p.binaries[r.unless.column] != r.unless.value
	}
	if slices.ContainsFunc(c.arcs, func(a *arc) bool { return slices.ContainsFunc(a.reliefs, closed) }) {
		return // its rows are about a column that is zero, and are left to the completion
	}
	set, kept := 0, 0
	for bit, j := range c.binaries {
		if p.known[j] {
			set |= 1 << bit
			if p.binaries[j] {
				kept |= 1 << bit
			}
		}
	}
	best, bestDistance := kept, milp.Inf
	for values := range 1 << len(c.binaries) {
		if values&set != kept {
			continue
		}
		c.set(p.binaries, values)
		allowed, ok := p.allows(pair, c, p.binaries)
		if distance := max(allowed.least-difference, difference-allowed.most, 0); ok && distance < bestDistance {
			best, bestDistance = values, distance
		}
	}
	c.set(p.binaries, best)
	for _, j := range c.binaries {
		p.known[j] = true
	}
}

// settle raises the times until they satisfy the arcs whose binaries are known, by Bellman and Ford's method.
// It reports whether that ended, which it does not if the arcs contradict each other.
func (p *point) settle() bool {
	const maxPasses, rounding = 100, 1e-12
	arcs := slices.DeleteFunc(slices.Clone(p.arcs), func(a *arc) bool {
		return a.to == p.origin() || slices.ContainsFunc(a.reliefs, func(r relief) bool { return !p.known[r.unless.column] })
	})
	// In the schedule's order, one pass carries a delay all the way.
	slices.SortFunc(arcs, func(a, b *arc) int { return cmp.Compare(p.times[a.from], p.times[b.from]) })
	for range maxPasses {
		raised := false
		for _, a := range arcs {
			time := p.times[a.from] + a.length(p.binaries)
			if time-rounding*(1+math.Abs(time)) > p.times[a.to] {
				p.times[a.to], raised = p.attainable(a.to, time), true
			}
		}
		if !raised {
			return true
		}
	}
	return false
}

// attainable returns the first time from a given one that a node's column can stand for.
func (p *point) attainable(v node, time float64) float64 {
	if v >= p.origin() || !p.model.Columns[v].Kind.Integral() {
		return time
	}
	unit := math.Abs(p.scale[v])
	return max(time, math.Ceil(time/unit-milp.Tolerance)*unit)
}

func (p *point) values(withTimes bool) []float64 {
	values := make([]float64, p.origin())
	for j := range values {
		v, g := p.nodeOf(j), p.gates[j]
		switch {
		case p.fixed(j):
			values[j] = p.lower[j]
		case g.family != nil && !p.known[g.open.column]:
			values[j] = math.NaN()
		case g.family != nil && p.binaries[g.open.column] != g.open.value:
		case p.known[j] && p.binaries[j]:
			values[j] = 1
		case p.known[j]:
		case withTimes && p.times[v] > -milp.Inf:
			values[j] = tidy(p.times[v] / p.scale[v])
		default:
			values[j] = math.NaN()
		}
	}
	p.model.Round(values)
	return values
}

// project returns a schedule with the choices and the order of work of a point of the model, or nil if the point
// leaves an operation's time open. Its times are only good for that order.
func (r *Relaxation) project(values []float64) jobshop.Schedule {
	schedule := r.Shop.NewSchedule()
	for _, op := range r.operations {
		holds := func(l literal) bool { return (values[l.column] > 0.5) == l.value }
		u := op.uses[max(0, slices.IndexFunc(r.system.choices[op.node], holds))]
		value := values[op.node]
		if g, ok := r.system.gates[op.node]; ok {
			for _, j := range g.family.columns[1:] {
				value += values[j]
			}
		}
		start := math.Round((value*r.system.scale[op.node] - u.lead - r.start) / float64(r.tick))
		if math.IsNaN(start) {
			return nil
		}
		schedule[op.index.Job][op.index.Operation] = jobshop.Placement{Machine: u.machine, Start: int(min(max(start, 0), jobshop.MaxHorizon))}
	}
	// A wait has a machine of its own, which no operation's use names.
	for j, job := range r.Shop.Jobs {
		for k, step := range job.Operations {
			if _, ok := step.Chosen(schedule[j][k]); !ok {
				schedule[j][k] = step.Place(0, schedule[j][k-1].Start)
			}
		}
	}
	return schedule
}
