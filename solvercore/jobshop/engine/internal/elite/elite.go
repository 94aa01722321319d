// Package elite is the population of a memetic search. It lives in epochs. An epoch fills it from fresh starts and then
// breeds it. Members must keep a distance from better ones, which shrinks to nothing as the epoch ends
// (Constantino and Segura 2022).
package elite

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// The sizes of the first epoch and of the latest.
const (
	FirstSize = 6
	MaxSize   = 30
)

const (
	childrenPerMember = 8   // in an epoch
	spread            = 0.4 // the first spacing, as a part of the mean distance
)

// Member is a schedule.
type Member[M any] interface {
	// Cost is what the search minimises.
	Cost() float64
	// Distance is 0 for schedules that are as good as the same.
	Distance(other M) int
}

// Population is empty as a zero value. It is not safe for concurrent use.
type Population[M Member[M]] struct {
	members  []M // best first
	size     int
	children int // bred in this epoch
	spacing  int // the distance that members must keep as breeding starts
}

func (p *Population[M]) capacity() int { return max(FirstSize, p.size) }

// NextEpoch empties the population and lets it grow larger, if it has bred enough. It reports whether it did.
func (p *Population[M]) NextEpoch() bool {
	if p.children < childrenPerMember*p.capacity() {
		return false
	}
	p.members, p.children, p.size = nil, 0, min(MaxSize, p.capacity()*3/2)
	return true
}

// Parents returns two members to breed, unless the population is still to be filled.
func (p *Population[M]) Parents(random *rand.Rand) (a, b M, ok bool) {
	if len(p.members) < p.capacity() {
		return a, b, false
	}
	p.children++
	order := random.Perm(len(p.members))
	return p.members[order[0]], p.members[order[1]], true
}

// Add takes a newcomer. If the population is then too full, the worse of two members that are too close goes, or else
// the worst of all.
func (p *Population[M]) Add(newcomer M) {
	size := p.capacity()
	// Going ahead of its equals lets the population drift along a plateau.
	at, _ := slices.BinarySearchFunc(p.members, newcomer.Cost(), func(m M, cost float64) int { return cmp.Compare(m.Cost(), cost) })
	p.members = slices.Insert(p.members, at, newcomer)
	if len(p.members) == size {
		total := 0
		for _, m := range p.members {
			total += m.Distance(newcomer)
		}
		p.spacing = int(spread * float64(total/(size-1)))
	}
	if len(p.members) <= size {
		return
	}
	total := childrenPerMember * size
	evicted, closest := size, 1+p.spacing*max(0, total-p.children)/total
	for i, m := range p.members {
		if distance := m.Distance(newcomer); i != at && distance < closest {
			evicted, closest = max(i, at), distance
		}
	}
	p.members = slices.Delete(p.members, evicted, evicted+1)
}
