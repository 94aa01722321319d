package prover

// explain appends literals that held before an event and imply that its bound reaches a value, which may be less
// than the one it did reach. Weaker literals make more general nogoods, so each is as weak as the cause allows.
func (p *Prover) explain(into []lit, e *event, at, value int32) []lit {
	switch e.cause {
	case byNogood:
		p.markUsed(e.a)
		for _, l := range p.conditions(e.a) {
			if l.bound != e.bound^1 {
				into = append(into, l)
			}
		}
	case byArc:
		into = append(into, lit{e.a, value - p.length(e.a, e.bound)})
		if e.b != none {
			into = append(into, truth(e.b))
		}
	case byLink:
		into = append(into, lit{e.a, value - e.b})
	case byPropagator:
		// Filtering in place is safe, as it never writes ahead of its reading.
		all := p.propagators[e.a].explainer.Explain(p, into, lit{e.bound, value}, e.b, at)
		into = appendUncertain(all[:len(into)], all[len(into):])
	case byClash:
		first, second := p.weakestPair(e.a, e.b^1, 1-p.length(e.a, e.b), at)
		into = append(into, first, second)
	case bySum:
		other, _ := p.before(e.b, at)
		into = append(into, lit{e.a, value - other}, lit{e.b, other})
	case byList:
		into = append(into, p.lists[e.a:e.b]...)
	case byEnergy:
		for _, l := range p.lists[e.a:e.b] {
			if l.bound < p.firstBoolean {
				l.value -= e.value - value
			}
			into = append(into, l)
		}
	}
	return into
}

// weakestPair returns literals on two bounds that held before an event and whose values add up to a total.
// It spends the slack on reaching back to earlier events, and shares out what is left.
func (p *Prover) weakestPair(a, b bound, total, when int32) (lit, lit) {
	valueA, atA := p.before(a, when)
	valueB, atB := p.before(b, when)
	slack := valueA + valueB - total
	for {
		if atA < atB {
			a, b, valueA, valueB, atA, atB = b, a, valueB, valueA, atB, atA
		}
		if atA == none {
			break
		}
		if e := &p.trail[atA]; valueA-e.old <= slack {
			slack, valueA, atA = slack-(valueA-e.old), e.old, e.previous
		} else {
			atA = none
		}
	}
	switch {
	case valueA <= p.root[a]:
		return lit{a, valueA}, lit{b, valueB - slack}
	case valueB <= p.root[b]:
		return lit{a, valueA - slack}, lit{b, valueB}
	}
	return lit{a, valueA - slack/2}, lit{b, valueB - (slack - slack/2)}
}

// recordConflict explains why a literal that fails would have to hold.
func (p *Prover) recordConflict(l lit, why reason) {
	now := int32(len(p.trail))
	least := 1 - p.value[l.bound^1] // the least value that fails
	switch why.cause {
	case byArc:
		source, target := p.weakestPair(why.a, l.bound^1, 1-p.length(why.a, l.bound), now)
		p.conflict = append(p.conflict[:0], source, target)
		if why.b != none {
			p.conflict = append(p.conflict, truth(why.b))
		}
		return
	case byLink:
		source, target := p.weakestPair(why.a, l.bound^1, 1-why.b, now)
		p.conflict = append(p.conflict[:0], source, target)
		return
	case byNogood:
		least = l.value
	}
	p.conflict = append(p.explain(p.conflict[:0], &event{lit: l, reason: why}, now, least), lit{l.bound, least}.not())
}
