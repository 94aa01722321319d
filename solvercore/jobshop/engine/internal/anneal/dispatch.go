package anneal

import (
	"cmp"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
	"github.com/espalier-ops/espalier/solvercore/jobshop/internal/queue"
)

// priorities are the parameters of a dispatching rule, after the apparent tardiness cost with set-ups (Lee, Bhaskaran and
// Pinedo 1997). Times are in mean durations.
type priorities struct {
	slackScale   float64 // the slack that makes an operation e times less urgent
	delayScale   float64 // the set-up, idle time or extra duration that does
	leadFactor   float64 // how much longer than their work the later steps of a job are expected to take
	caution      float64 // the same, for a job with a deadline
	lookAhead    float64 // how long before it is ready an operation joins the queues
	keepPrevious bool    // whether operations are reserved their previous places
}

// urgency is what an operation's successors ask of it.
type urgency struct {
	due, deadline float64 // for its end; infinite if it has none
	logWeight     float64
}

// reservation is a time at which a machine or a resource is promised to an operation.
type reservation struct{ op, start int32 }

// ranks divides an instant, so that of the machines that wait for one operator the most urgent chooses first.
const ranks = 1024

// dispatcher builds a schedule by simulating the shop: whenever a machine is free, it takes its most urgent operation.
type dispatcher struct {
	*list
	priorities
	unit float64 // the mean duration

	urgencies    []urgency
	unplaced     []int32 // by operation: how many of its predecessors are; -1 once it is placed itself
	reserved     []bool
	reservations [][]reservation // by machine and then by resource, in order of time
	waiting      []queue.Queue   // by machine
	wakeAt       []int32         // by machine: its next event, or None
	// events are of three kinds, in this order at one instant: an operation arrives, a reserved one is due, a machine chooses.
	events queue.Queue
	placed int
}

// dispatch fills a list with a new schedule.
func dispatch(l *list, rule priorities, meanDuration float64) {
	n, problem := len(l.order), l.problem
	d := &dispatcher{
		list: l, priorities: rule, unit: meanDuration, unplaced: make([]int32, n), reserved: make([]bool, n),
		waiting: make([]queue.Queue, problem.Machines), wakeAt: slices.Repeat([]int32{flat.None}, problem.Machines),
	}
	l.clear()
	d.findUrgencies()
	d.reserve()
	for i := range int32(n) {
		d.unplaced[i] = int32(len(problem.Ops[i].Before))
		if d.unplaced[i] == 0 {
			d.announce(i)
		}
	}
	for len(d.events) > 0 {
		event := d.events.Pop()
		switch now := int32(event.Key / ranks); {
		case event.Item < n:
			d.arrive(int32(event.Item), now)
		case event.Item < 2*n:
			d.start(int32(event.Item-n), now)
		case d.wakeAt[event.Item-2*n] == now:
			d.serve(int32(event.Item-2*n), now)
		}
	}
	l.work += 500 * int64(n)
	l.rebuild()
}

func (d *dispatcher) findUrgencies() {
	ops := d.problem.Ops
	d.urgencies = slices.Repeat([]urgency{{math.Inf(1), math.Inf(1), math.Inf(-1)}}, len(ops))
	for _, due := range d.problem.Dues {
		d.urgencies[due.Op].due, d.urgencies[due.Op].logWeight = float64(due.Time), math.Log(float64(due.Weight))
	}
	for i := len(ops) - 1; i >= 0; i-- {
		op, u := &ops[i], &d.urgencies[i]
		if op.Deadline < jobshop.MaxHorizon {
			u.deadline = float64(op.Deadline)
		}
		if op.Fixed != flat.None {
			u.deadline = min(u.deadline, float64(op.Fixed+op.Shortest))
		}
		for _, link := range op.After {
			next, work := &d.urgencies[link.Op], float64(ops[link.Op].Shortest)
			u.due = min(u.due, next.due-float64(link.Lag)-d.leadFactor*work)
			u.deadline = min(u.deadline, next.deadline-float64(link.Lag)-d.caution*work)
			u.logWeight = max(u.logWeight, next.logWeight)
		}
	}
}

// reserve promises their machines and resources to the fixed operations, and perhaps to those with a previous place.
func (d *dispatcher) reserve() {
	d.reservations = make([][]reservation, d.problem.Machines+len(d.problem.Counts))
	for i := range int32(len(d.order)) {
		op := &d.problem.Ops[i]
		kept := d.keepPrevious && op.PreviousMachine != flat.None && op.PreviousStart >= op.Head
		choice := op.Choices[0]
		if kept {
			choice = op.Choices[slices.IndexFunc(op.Choices, func(c flat.Choice) bool { return c.Machine == op.PreviousMachine })]
		}
		d.assign(i, choice, kept)
		d.reserved[i] = (kept || op.Fixed != flat.None) && choice.Duration > 0
		if !d.reserved[i] {
			continue
		}
		promise := reservation{i, d.tasks[i].release}
		d.reservations[choice.Machine] = append(d.reservations[choice.Machine], promise)
		for _, r := range d.tasks[i].mode.Needs {
			at := d.problem.Machines + int(r)
			d.reservations[at] = append(d.reservations[at], promise)
		}
	}
	for _, list := range d.reservations {
		slices.SortStableFunc(list, func(a, b reservation) int { return cmp.Compare(a.start, b.start) })
	}
}

// announce makes the event for an operation whose predecessors are all placed.
func (d *dispatcher) announce(op int32) {
	ready := int64(d.ready(&d.tasks[op]))
	if d.reserved[op] {
		d.events.Push(ranks*ready, len(d.order)+int(op))
	} else {
		d.events.Push(ranks*max(0, ready-int64(d.lookAhead*d.unit)), int(op))
	}
}

// arrive queues an operation at all its machines.
func (d *dispatcher) arrive(op, now int32) {
	for _, c := range d.problem.Ops[op].Choices {
		if c.Duration == 0 {
			d.assign(op, c, d.tasks[op].held)
			d.start(op, now)
			return
		}
	}
	const resolution = 1024
	d.assign(op, d.choices[op], false)
	key := int64(resolution * d.index(op, float64(now)))
	for _, c := range d.problem.Ops[op].Choices {
		d.waiting[c.Machine].Push(key, int(op))
		d.wake(c.Machine, now, math.Inf(1))
	}
}

func (d *dispatcher) wake(machine, time int32, index float64) {
	time = max(time, d.slots[d.last[machine]].end)
	if d.problem.Calendars != nil && d.problem.Calendars[machine] != nil {
		time, _ = d.problem.Calendars[machine].Fit(time, 1, false)
	}
	if d.wakeAt[machine] == flat.None || time < d.wakeAt[machine] {
		d.wakeAt[machine] = time
		rank := int64(min(ranks-1, max(1, 16*index+ranks/4)))
		d.events.Push(ranks*int64(time)+rank, 2*len(d.order)+int(machine))
	}
}

// The indexes of work that is never due, and of work that is close to a deadline.
const notDue, pressing = 1e4, -1e4

// index is minus the logarithm of an operation's priority, if it ends at a time.
func (d *dispatcher) index(i int32, end float64) float64 {
	const laterWork = 0.2 // the share of it that counts in a job's length
	op, u := &d.problem.Ops[i], &d.urgencies[i]
	scale := d.slackScale * d.unit
	switch {
	case u.deadline-end < scale:
		return pressing + (u.deadline-end)/scale
	case math.IsInf(u.due, 1):
		return notDue - float64(op.Tail)/scale
	}
	work := d.unit/4 + float64(op.Shortest) + laterWork*float64(op.Tail)
	return math.Log(work) - u.logWeight + max(0, u.due-end)/scale
}

// serve starts the most urgent operation at a machine that would be done before the next reservation.
func (d *dispatcher) serve(machine, now int32) {
	const maxCandidates = 128 // from the top of the heap, so that a long queue costs no more
	d.wakeAt[machine] = flat.None
	if d.slots[d.last[machine]].end > now {
		d.wake(machine, now, math.Inf(1))
		return
	}
	waiting := &d.waiting[machine]
	best, bestIndex := assignment{op: flat.None}, math.Inf(1)
	retryAt, retryIndex := int32(math.MaxInt32), math.Inf(1)
	for at := 0; at < min(len(*waiting), maxCandidates); at++ {
		op := int32((*waiting)[at].Item)
		if d.unplaced[op] < 0 {
			waiting.Remove(at)
			at--
			continue
		}
		for _, c := range d.problem.Ops[op].Choices {
			if c.Machine != machine {
				continue
			}
			d.work += 80
			d.assign(op, c, false)
			s := d.earliest(&d.tasks[op])
			delay := max(0, s.start-now) + c.Duration - d.problem.Ops[op].Shortest
			index := d.index(op, float64(s.end)) + float64(delay)/(d.delayScale*d.unit)
			until := d.blockedUntil(op, s, now)
			if until == flat.None && s.relieves != d.none && d.slots[s.relieves].end > now && index > pressing/2 {
				until = d.slots[s.relieves].end // only pressing work books an operator ahead
			}
			switch {
			case until != flat.None:
				retryAt, retryIndex = min(retryAt, until), min(retryIndex, index)
			case index < bestIndex:
				best, bestIndex = assignment{op: op, choice: c}, index
			}
		}
	}
	if best.op != flat.None {
		d.assign(best.op, best.choice, false)
		d.start(best.op, now)
	} else if len(*waiting) > 0 {
		d.wake(machine, retryAt, retryIndex)
	}
}

// pending returns the reservations on a machine or a resource that are neither met nor missed.
func (d *dispatcher) pending(owner, now int32) []reservation {
	list := d.reservations[owner]
	for len(list) > 0 && (list[0].start <= now || d.unplaced[list[0].op] < 0) {
		list = list[1:]
	}
	d.reservations[owner] = list
	return list
}

// blockedUntil returns the start of a reservation that a slot would spoil, or None.
func (d *dispatcher) blockedUntil(op int32, s slot, now int32) int32 {
	t := &d.tasks[op]
	if next := d.pending(t.unit, now); len(next) > 0 && s.end+d.setup(op, &d.tasks[next[0].op]) > next[0].start {
		return next[0].start
	}
	for _, r := range t.mode.Needs {
		next := d.pending(int32(d.problem.Machines)+r, now)
		// The reservations before its end take the units that come free first, and it needs one more.
		units := d.units(r)
		for i := 0; i < len(next) && next[i].start < s.end; i++ {
			if i+1 == len(units) || d.slots[units[i+1]].end > min(s.start, next[i].start) {
				return next[0].start
			}
		}
	}
	return flat.None
}

// start places an operation on its assigned choice.
func (d *dispatcher) start(op, now int32) {
	d.place(op)
	d.order[d.placed], d.unplaced[op] = op, -1
	d.placed++
	d.wake(d.tasks[op].unit, now, math.Inf(1))
	for _, link := range d.problem.Ops[op].After {
		d.unplaced[link.Op]--
		if d.unplaced[link.Op] == 0 {
			d.announce(link.Op)
		}
	}
}
