package prover

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

const (
	decay     = 0.95 // of activity, at each conflict
	headStart = 10   // the most bumps that a Boolean's first rank is worth
)

// branching ranks the Booleans by their part in recent conflicts (VSIDS: Moskewicz et al. 2001).
// Booleans are numbered from 0 here.
type branching struct {
	activity  []float64
	increment float64
	heap      []int32 // most active first; holds every Boolean that has no value and is not parked
	parked    []int32 // precedences between operations that are on different machines
	place     []int32 // in the heap, or none
	guide     *flat.Solution
	inGuide   []bool // each Boolean's value in the guide
	guided    bool   // whether this restart follows the guide
}

func (p *Prover) boolean(number int32) bound { return p.firstBoolean + 2*number }
func (p *Prover) numberOf(b bound) int32     { return (b - p.firstBoolean) / 2 }

// slack is the time to spare if an order's arc is on.
func (p *Prover) slack(o *order) int32 {
	return -p.value[o.source] - p.length(o.source, o.target) - p.value[o.target^1]
}

// rankBooleans starts with choices of machine, and then long operations that have little room either way.
func (p *Prover) rankBooleans() {
	count := p.numberOf(bound(len(p.value)))
	p.branching = branching{activity: make([]float64, count), increment: 1, place: make([]int32, count), inGuide: make([]bool, count)}
	for number := range count {
		rank := 1.0
		if b := p.boolean(number); b >= p.firstOrder && b < p.firstRule {
			o := &p.orders[b-p.firstOrder]
			room := p.slack(o)
			if !p.flexible {
				room = max(room, p.slack(&p.orders[b+1-p.firstOrder]))
			}
			first, second := p.opsOf(b)
			shorter := float64(max(1, min(p.op(first).Shortest, p.op(second).Shortest)))
			rank = shorter / (shorter + float64(max(0, room)))
		}
		p.activity[number], p.place[number] = headStart*rank*(1+p.random.Float64()/8), none
		p.enqueue(number)
	}
}

// opsOf returns the operations that a precedence Boolean orders, if it is true.
func (p *Prover) opsOf(b bound) (first, second int32) {
	o := &p.orders[b-p.firstOrder]
	return p.rows[o.source].op, p.rows[o.target].op
}

// Guide names the schedule to search near.
func (p *Prover) Guide(solution *flat.Solution) {
	if p.refuted || solution == p.guide {
		return
	}
	p.guide = solution
	ends := make([]int32, len(p.ops))
	for op, i := range p.ops {
		ends[op] = p.problem.End(solution, i)
		for b, end := p.choicesOf(int32(op)); b < end; b += 2 {
			p.inGuide[p.numberOf(b)] = solution.Choice[i] == p.problem.Ops[i].Choices[(b-p.firstChoice[op])/2]
		}
	}
	for b := p.firstOrder; b < p.firstRule; b += 2 {
		first, second := p.opsOf(b)
		takeTime := solution.Choice[p.ops[first]].Duration > 0 && solution.Choice[p.ops[second]].Duration > 0
		p.inGuide[p.numberOf(b)] = takeTime && ends[first] <= solution.Start[p.ops[second]]
	}
	for i, boolean := range p.ruleBooleans {
		p.inGuide[p.numberOf(p.firstRule)+int32(i)] = boolean.holdsIn(solution)
	}
}

// pick returns the next decision, if any is left.
func (p *Prover) pick() (lit, bool) {
	for len(p.heap) > 0 {
		number := p.dequeue()
		b := p.boolean(number)
		if p.value[b]+p.value[b^1] == 0 {
			continue
		}
		isOrder := b >= p.firstOrder && b < p.firstRule
		if p.flexible && isOrder {
			// The order of two operations matters only once they are on one machine.
			first, second := p.opsOf(b)
			for _, op := range [2]int32{first, second} {
				if p.chosen(op) == none {
					p.enqueue(number)
					return p.pickMachine(op), true
				}
			}
			if !p.meet(p.op(first).Choices[p.chosen(first)], p.op(second).Choices[p.chosen(second)]) {
				p.parked = append(p.parked, number)
				continue
			}
		}
		on := true
		if p.guided {
			on = p.inGuide[number]
		} else if isOrder && !p.flexible {
			// Trying the tighter way first leads to shallow conflicts, whose short nogoods make a short proof.
			on = p.slack(&p.orders[b-p.firstOrder]) < p.slack(&p.orders[b+1-p.firstOrder])
		}
		if !on {
			b ^= 1
		}
		return truth(b), true
	}
	for _, brancher := range p.branchers {
		if decision, ok := brancher.Branch(p); ok {
			return decision, true
		}
	}
	return lit{}, false
}

func (p *Prover) bump(b bound) {
	if b < p.firstBoolean {
		return
	}
	number := p.numberOf(b)
	p.activity[number] += p.increment
	if p.place[number] != none {
		p.siftUp(number, p.place[number])
	}
}

// age makes later bumps count for more.
func (p *Prover) age() {
	const huge = 1e100
	p.increment /= decay
	if p.increment > huge {
		for i := range p.activity {
			p.activity[i] /= huge
		}
		p.increment /= huge
	}
}

func (p *Prover) enqueue(number int32) {
	if p.place[number] == none {
		p.heap = append(p.heap, number)
		p.siftUp(number, int32(len(p.heap)-1))
	}
}

func (p *Prover) siftUp(number, at int32) {
	for at > 0 {
		parent := p.heap[(at-1)/2]
		if p.activity[parent] >= p.activity[number] {
			break
		}
		p.heap[at], p.place[parent] = parent, at
		at = (at - 1) / 2
	}
	p.heap[at], p.place[number] = number, at
}

// dequeue lets the hole at the top sink to a leaf, and fills it with the last entry.
func (p *Prover) dequeue() int32 {
	top, last := p.heap[0], p.heap[len(p.heap)-1]
	p.heap, p.place[top] = p.heap[:len(p.heap)-1], none
	if top == last {
		return top
	}
	at := int32(0)
	for child := int32(1); int(child) < len(p.heap); at, child = child, 2*child+1 {
		if int(child+1) < len(p.heap) && p.activity[p.heap[child+1]] > p.activity[p.heap[child]] {
			child++
		}
		p.heap[at], p.place[p.heap[child]] = p.heap[child], at
	}
	p.siftUp(last, at)
	return top
}
