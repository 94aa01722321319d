package prover

import (
	"cmp"
	"slices"
)

// A nogood is a set of literals that cannot all hold: a clause with its signs turned. Its first two literals are
// watched. Nogoods lie end to end in Prover.arena, each behind a header, and are named by where that starts.
const headerSize = 2

func (p *Prover) size(nogood int32) int32    { return p.arena[nogood].bound }
func (p *Prover) glue(nogood int32) int32    { return p.arena[nogood].value } // 0 for a part of the model
func (p *Prover) lastUse(nogood int32) int32 { return p.arena[nogood+1].value }
func (p *Prover) markUsed(nogood int32)      { p.arena[nogood+1].value = p.clock }

func (p *Prover) conditions(nogood int32) []lit {
	return p.arena[nogood+headerSize:][:p.size(nogood)]
}

// watch asks for a nogood to be looked at when a bound reaches a value, unless the blocker holds, which satisfies it.
type watch struct {
	value   int32
	nogood  int32
	blocker lit
}

// buckets splits the watches of a time bound by value, so that a small rise looks at few of them.
type buckets struct{ first, origin, shift int32 }

const maxBuckets = 8

func (p *Prover) layOutWatches() {
	p.buckets = make([]buckets, p.firstBoolean)
	lists := int32(len(p.value)) // the Booleans' lists go by their bounds
	for b := range p.buckets {
		width, shift := -p.value[b^1]-p.value[b], int32(0)
		for width>>shift >= maxBuckets {
			shift++
		}
		p.buckets[b] = buckets{lists, p.value[b], shift}
		lists += width>>shift + 1
	}
	p.watches = make([][]watch, lists)
}

func (p *Prover) watchList(l lit) int32 {
	if l.bound >= p.firstBoolean {
		return l.bound
	}
	b := &p.buckets[l.bound]
	return b.first + (l.value-b.origin)>>(b.shift&31)
}

func (p *Prover) addWatch(l lit, nogood int32, other lit) {
	list := &p.watches[p.watchList(l)]
	*list = append(*list, watch{l.value, nogood, other.not()})
}

// attach stores a nogood of two or more literals.
func (p *Prover) attach(glue int32, conditions []lit) int32 {
	nogood := int32(len(p.arena))
	p.arena = append(append(p.arena, lit{int32(len(conditions)), glue}, lit{0, p.clock}), conditions...)
	p.addWatch(conditions[0], nogood, conditions[1])
	p.addWatch(conditions[1], nogood, conditions[0])
	if glue > 0 {
		p.learnt++
	}
	return nogood
}

// forbid adds a nogood at the root. It may overwrite the conditions.
func (p *Prover) forbid(glue int32, conditions ...lit) {
	if slices.ContainsFunc(conditions, p.fails) {
		return
	}
	switch open := slices.DeleteFunc(conditions, p.holds); len(open) {
	case 0:
		p.refuted = true
	case 1:
		p.raise(open[0].not(), reason{})
	default:
		p.attach(glue, open)
	}
}

// visit looks at the nogoods in one list whose watched literal came to hold as a bound rose from old to now.
func (p *Prover) visit(list int32, b bound, old, now int32) bool {
	watches, value := p.watches[list], p.value
	p.work += int64(len(watches)) * watchWork
	kept := 0
nextWatch:
	for i, w := range watches {
		if value[w.blocker.bound] >= w.blocker.value || uint32(w.value-old-1) >= uint32(now-old) {
			watches[kept] = w
			kept++
			continue
		}
		p.work += nogoodWork
		conditions := p.conditions(w.nogood)
		if conditions[0].bound == b {
			conditions[0], conditions[1] = conditions[1], conditions[0]
		}
		other := conditions[0]
		w.blocker = other.not()
		if value[w.blocker.bound] >= w.blocker.value {
			watches[kept] = w
			kept++
			continue
		}
		for k := 2; k < len(conditions); k++ {
			if l := conditions[k]; value[l.bound] < l.value {
				conditions[1], conditions[k] = l, conditions[1]
				p.addWatch(l, w.nogood, other)
				continue nextWatch
			}
		}
		watches[kept] = w
		kept++
		if !p.raise(w.blocker, reason{cause: byNogood, a: w.nogood}) {
			p.watches[list] = watches[:kept+copy(watches[kept:], watches[i+1:])]
			return false
		}
	}
	p.watches[list] = watches[:kept]
	return true
}

// glueWeight is how many conflicts of disuse count as much against a nogood as one more decision level.
const glueWeight = 300

// reduce drops the less useful half of the learnt nogoods, and simplifies the rest. It runs at the root.
func (p *Prover) reduce() {
	var all, learnt []int32
	for nogood := int32(0); int(nogood) < len(p.arena); nogood += headerSize + p.size(nogood) {
		all = append(all, nogood)
		if p.glue(nogood) > 0 {
			learnt = append(learnt, nogood)
		}
	}
	staleness := func(nogood int32) int32 { return p.clock - p.lastUse(nogood) + glueWeight*p.glue(nogood) }
	slices.SortStableFunc(learnt, func(a, b int32) int { return cmp.Compare(staleness(a), staleness(b)) })
	for _, nogood := range learnt[len(learnt)/2:] {
		p.arena[nogood].value = none
	}
	for list := range p.watches {
		p.watches[list] = p.watches[list][:0]
	}
	old := p.arena
	p.arena, p.spare, p.learnt = p.spare[:0], old, 0
	for _, nogood := range all {
		header, at := old[nogood:nogood+headerSize], len(p.arena)
		if header[0].value == none {
			continue
		}
		p.forbid(header[0].value, old[nogood+headerSize:][:header[0].bound]...)
		if len(p.arena) > at {
			p.arena[at+1].value = header[1].value
		}
	}
	p.work += int64(len(old) + len(p.watches))
}
