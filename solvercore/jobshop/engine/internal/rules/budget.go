package rules

import "github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/prover"

// budget keeps the total cost of the wishes that fail under one level of the ceiling.
type budget struct {
	level  int
	wishes []prover.Lit
	costs  []int64

	failed []prover.Lit // scratch
}

func (b *budget) wish(l prover.Lit, cost int64) {
	b.wishes, b.costs = append(b.wishes, l), append(b.costs, cost)
}

func (b *budget) register(p *prover.Prover) {
	watched := make([]prover.Lit, len(b.wishes))
	for i, wish := range b.wishes {
		watched[i] = wish.Not()
	}
	p.Add(b, watched...)
}

func (b *budget) Propagate(p *prover.Prover) bool {
	p.Spend(4 * len(b.wishes))
	room := p.Ceiling()[b.level]
	b.failed = b.failed[:0]
	for i, wish := range b.wishes {
		if p.Fails(wish) {
			room -= b.costs[i]
			b.failed = append(b.failed, wish.Not())
		}
	}
	if room < 0 {
		return p.Fail(b.failed...)
	}
	for i, wish := range b.wishes {
		if b.costs[i] > room && !p.Fails(wish) {
			p.ImplyLazily(wish, 0)
		}
	}
	return true
}

func (b *budget) Explain(p *prover.Prover, into []prover.Lit, _ prover.Lit, _ int32, when prover.Moment) []prover.Lit {
	p.Spend(4 * len(b.wishes))
	for _, wish := range b.wishes {
		if p.HeldBefore(wish.Not(), when) {
			into = append(into, wish.Not())
		}
	}
	return into
}
