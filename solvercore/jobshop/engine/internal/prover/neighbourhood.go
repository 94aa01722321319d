package prover

// Restrict confines the search to a neighbourhood of the guide, until the next call. Operations that are not free keep
// their choices and their order among themselves, and may still start at any time: a partial order schedule
// (Godard, Laborie and Nuijten 2005). The search then ends with a schedule, or [Prover.Exhausted].
//
// All that is kept is decided at level 1, so the nogoods hold outside the neighbourhood too.
func (p *Prover) Restrict(free []bool, guidance float64) {
	if p.refuted {
		return
	}
	p.guidance = guidance
	p.restart()
	p.restricted, p.exhausted, p.assumptions = true, false, p.assumptions[:0]
	isFree := func(op int32) bool { return free[p.ops[op]] }
	for number, on := range p.inGuide {
		b := p.boolean(int32(number))
		switch {
		case b < p.firstOrder:
			on = on && !isFree(p.choiceOf(b).op)
		case b >= p.firstRule:
			on = on && !free[p.ruleBooleans[(b-p.firstRule)/2].op]
		default:
			first, second := p.opsOf(b)
			if !on && !p.flexible {
				b, on = b^1, true
			}
			on = on && !isFree(first) && !isFree(second) && (!p.flexible || p.meet(p.guide.Choice[p.ops[first]], p.guide.Choice[p.ops[second]]))
		}
		if on {
			p.assumptions = append(p.assumptions, truth(b))
		}
	}
	p.work += int64(len(p.inGuide)) * analysisWork
}

// Restricted reports whether [Prover.Restrict] has been called.
func (p *Prover) Restricted() bool { return p.restricted }

// Exhausted reports whether it is proved that the neighbourhood has no schedule under the ceiling.
func (p *Prover) Exhausted() bool { return p.exhausted || p.refuted }

// assume opens level 1 with the neighbourhood's decisions.
func (p *Prover) assume() {
	p.openLevel()
	for _, l := range p.assumptions {
		if p.fails(l) {
			p.exhausted = true
			return
		}
		p.ensure(l, reason{})
	}
}
