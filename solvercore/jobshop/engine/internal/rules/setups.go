package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"
)

// setups puts the set-up time on the arc between each two operations of a machine (Grimes and Hebrard 2010).
// A set-up binds only direct neighbours, and running a third operation between two may be quicker than their set-up.
// So an arc carries the shortest way from one to the other, and [neighbours] enforces the rest.
func setups(p *prover.Prover, problem *flat.Problem) {
	if problem.Setups == nil {
		return
	}
	visits := make([][]visit, problem.Machines)
	for op := range int32(len(problem.Ops)) {
		for k, c := range problem.Ops[op].Choices {
			if c.Duration > 0 && problem.Setups[c.Machine] != nil {
				visits[c.Machine] = append(visits[c.Machine], visit{op, problem.Ops[op].Family, c.Duration, p.Start(op), p.End(op), p.Chosen(op, k)})
			}
		}
	}
	for m, table := range problem.Setups {
		if len(visits[m]) > 1 {
			addMachineSetups(p, table, visits[m])
		}
	}
}

// visit is an operation on one machine.
type visit struct {
	op, family, duration int32
	start, end           prover.Var
	present              prover.Lit
}

// arc is the gap between two visits if they come in a given order.
type arc struct {
	from, to *visit
	order    prover.Lit
	gap      int32
}

func addMachineSetups(p *prover.Prover, table *flat.Setups, visits []visit) {
	shortest := shortestGaps(table, visits)
	leaving, arriving := make([]arcs, len(visits)), make([]arcs, len(visits))
	var orders []prover.Lit
	exact := true
	for i := range visits {
		for j := range visits {
			from, to := &visits[i], &visits[j]
			order, possible := p.Precedes(from.op, to.op)
			if !possible {
				continue
			}
			orders = append(orders, order)
			gap := shortest(from.family, to.family)
			exact = exact && gap == table.Between(from.family, to.family)
			if gap > 0 {
				leaving[i] = append(leaving[i], arc{from, to, order, gap})
				arriving[j] = append(arriving[j], arc{from, to, order, gap})
			}
		}
	}
	for i, v := range visits {
		if len(leaving[i]) > 0 {
			watched := []prover.Lit{v.end.Rises(), v.present}
			for _, a := range leaving[i] {
				watched = append(watched, a.order)
			}
			p.Add(leaving[i], watched...)
		}
		if len(arriving[i]) > 0 {
			p.Add(arriving[i], v.start.Falls(), v.present)
		}
	}
	if !exact {
		watched := orders
		for _, v := range visits {
			watched = append(watched, v.end.Rises(), v.present)
			if v.present != prover.True {
				watched = append(watched, v.present.Not())
			}
		}
		p.Add(&neighbours{table: table, visits: visits}, watched...)
	}
}

// shortestGaps returns a function that gives the least time between operations of two families, whatever runs between
// them. It is exact for up to a few hundred families (Floyd and Warshall), and a lower bound for more.
func shortestGaps(table *flat.Setups, visits []visit) func(from, to int32) int32 {
	const maxFamilies = 300
	index := map[int32]int{}
	var families, quickest []int32
	for _, v := range visits {
		if _, known := index[v.family]; !known {
			index[v.family] = len(families)
			families, quickest = append(families, v.family), append(quickest, math.MaxInt32)
		}
		quickest[index[v.family]] = min(quickest[index[v.family]], v.duration)
	}
	if len(families) > maxFamilies {
		detour := slices.Min(quickest)
		return func(from, to int32) int32 { return min(detour, table.Between(from, to)) }
	}
	gaps := make([][]int64, len(families))
	for a, from := range families {
		for _, to := range families {
			gaps[a] = append(gaps[a], int64(table.Between(from, to)))
		}
	}
	for via := range gaps {
		for a := range gaps {
			for b := range gaps {
				gaps[a][b] = min(gaps[a][b], gaps[a][via]+int64(quickest[via])+gaps[via][b])
			}
		}
	}
	return func(from, to int32) int32 { return int32(gaps[index[from]][index[to]]) }
}

// arcs are those that leave one visit, or those that arrive at one.
type arcs []arc

func (all arcs) Propagate(p *prover.Prover) bool {
	p.Spend(4 * len(all))
	for i := range all {
		a := &all[i]
		ready := p.Min(a.from.end) + a.gap
		on := p.Holds(a.order)
		if !on && (ready <= p.Max(a.to.start) || p.Fails(a.order)) || !p.Holds(a.from.present) || !p.Holds(a.to.present) {
			continue
		}
		if !on {
			slack := ready - p.Max(a.to.start) - 1
			ended, started := a.from.end.AtLeast(ready-a.gap-slack/2), a.to.start.AtMost(ready-1-slack/2)
			p.Exclude(a.order, ended, started, a.from.present, a.to.present) // it is undecided
			continue
		}
		// A note is the arc's index, complemented for a push back in time.
		if !p.ImplyLazily(a.to.start.AtLeast(ready), int32(i)) || !p.ImplyLazily(a.from.end.AtMost(p.Max(a.to.start)-a.gap), ^int32(i)) {
			return false
		}
	}
	return true
}

func (all arcs) Explain(_ *prover.Prover, into []prover.Lit, l prover.Lit, note int32, _ prover.Moment) []prover.Lit {
	a := &all[max(note, ^note)]
	time := a.from.end.AtLeast(a.to.start.Time(l) - a.gap)
	if note < 0 {
		time = a.to.start.AtMost(a.from.end.Time(l) + a.gap)
	}
	return append(into, time, a.order, a.from.present, a.to.present)
}

// neighbours enforces the full set-up between two visits once nothing can come between them.
type neighbours struct {
	table  *flat.Setups
	visits []visit

	present []*visit     // scratch
	lits    []prover.Lit // scratch
}

func (n *neighbours) Propagate(p *prover.Prover) bool {
	p.Spend(30 * len(n.visits))
	n.present = n.present[:0]
	for i := range n.visits {
		if v := &n.visits[i]; p.Holds(v.present) {
			n.present = append(n.present, v)
		}
	}
	slices.SortFunc(n.present, func(a, b *visit) int { return cmp.Compare(p.Min(a.start), p.Min(b.start)) })
	for i := 1; i < len(n.present); i++ {
		a, b := n.present[i-1], n.present[i]
		ended := p.Min(a.end)
		ready := b.start.AtLeast(ended + n.table.Between(a.family, b.family))
		if !p.Holds(ready) && n.adjacent(p, a, b) {
			n.lits = append(n.lits, a.end.AtLeast(ended))
			if !p.Imply(ready, n.lits...) {
				return false
			}
		}
	}
	return true
}

// adjacent reports whether b certainly follows a directly, and sets the scratch literals to why.
func (n *neighbours) adjacent(p *prover.Prover, a, b *visit) bool {
	n.lits = append(n.lits[:0], a.present, b.present)
	ordered := func(first, second *visit) bool {
		order, possible := p.Precedes(first.op, second.op)
		if possible && p.Holds(order) {
			n.lits = append(n.lits, order)
			return true
		}
		return false
	}
	if !ordered(a, b) {
		return false
	}
	for i := range n.visits {
		switch other := &n.visits[i]; {
		case other.op == a.op || other.op == b.op:
		case p.Fails(other.present):
			n.lits = append(n.lits, other.present.Not())
		case !ordered(other, a) && !ordered(b, other):
			return false
		}
	}
	return true
}
