package anneal

import (
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// Moves are drawn from the critical chain of one operation that costs something: the last of a late job, say.
// Only a change on such a chain can make it end sooner (Kuhpfahl and Bierwirth 2016).

// The mix of moves.
const (
	anySinkShare    = 0.1 // of chains for the makespan: those from a job that does not end last
	anyOpShare      = 0.1 // of moves: those off the chain
	choiceShare     = 0.4 // of moves of an operation with choices: those that change it
	exchangeShare   = 0.2 // of changes of machine: those that send another operation away
	overtakeShare   = 0.1 // of changes of order: those of a whole job
	furtherShare    = 0.4 // the chance of going one more place up the queue
	oneMachineShare = 0.6 // of shifts: those that keep the order on all other machines
)

// wait is an operation on a critical chain, and the one whose machine or resource it waits for, if any.
type wait struct{ op, blocker int32 }

// pickCulprit returns an operation whose time costs something.
func (s *Searcher) pickCulprit() int32 {
	slots, dues := s.kept.slots, s.list.problem.Dues
	if s.now.overrun > 0 && s.chance(0.7) {
		offset := s.below(len(s.limited) + 1)
		for i := range s.limited {
			op := s.limited[(i+offset)%len(s.limited)]
			if t := &s.tasks[op]; slots[op].start > t.latestStart || slots[op].end > t.deadline {
				return op
			}
		}
	}
	level := s.level
	if level > flat.ObjectiveLevel && s.now.score[flat.ObjectiveLevel] > s.allowed[flat.ObjectiveLevel] && s.chance(0.7) {
		level = flat.ObjectiveLevel
	}
	if level == flat.MovedLevel {
		return s.pickMoved()
	}
	if level == flat.ObjectiveLevel && s.list.problem.Objective != jobshop.Makespan {
		for range 2 * len(dues) {
			if due := &dues[s.below(len(dues))]; int64(slots[due.Op].end) > due.Time {
				return due.Op
			}
		}
	}
	offset := s.below(len(s.sinks))
	if s.chance(anySinkShare) {
		return s.sinks[offset]
	}
	for i := range s.sinks {
		if op := s.sinks[(i+offset)%len(s.sinks)]; int64(slots[op].end) == s.now.score[flat.MakespanLevel] {
			return op
		}
	}
	return s.sinks[offset]
}

// pickMoved returns an operation that has moved, or any if it finds none soon.
func (s *Searcher) pickMoved() int32 {
	op := int32(0)
	for range len(s.choices) {
		op = int32(s.below(len(s.choices)))
		s.work += 10
		if s.list.problem.Ops[op].Moved(s.choices[op], s.kept.slots[op].start) {
			break
		}
	}
	return op
}

// traceChain lists the waits on an operation's critical chain at which there is something to change.
func (s *Searcher) traceChain(op int32) {
	slots := s.kept.slots
	s.chain = s.chain[:0]
	for op != s.none {
		t, at := &s.tasks[op], &slots[op]
		cause, ready := t.previous, slots[t.previous].end+t.lag
		for _, link := range t.otherLinks {
			if time := slots[link.Op].end + link.Lag; time > ready {
				cause, ready = link.Op, time
			}
		}
		if t.release > ready {
			cause, ready = s.none, t.release
		}
		blocker, free := at.follows, slots[at.follows].end+s.setup(at.follows, t)
		if at.relieves != s.none && (slots[at.relieves].end > free || s.chance(0.5)) {
			blocker, free = at.relieves, slots[at.relieves].end
		}
		if free > ready || free == ready && s.chance(0.5) {
			cause = blocker
		} else {
			blocker = s.none
		}
		if blocker != s.none || len(s.list.problem.Ops[op].Choices) > 1 || t.held {
			s.chain = append(s.chain, wait{op, blocker})
		}
		s.work += 10
		op = cause
	}
}

// propose makes a random change to the list, and reports whether it found one.
func (s *Searcher) propose() bool {
	if s.chainUses <= 0 || len(s.chain) == 0 {
		s.traceChain(s.pickCulprit())
		s.chainUses = 1 + len(s.chain)/3
	}
	s.chainUses--
	var w wait
	if len(s.chain) == 0 || s.chance(anyOpShare) {
		w.op = int32(s.below(len(s.choices)))
		w.blocker = s.kept.slots[w.op].follows
	} else {
		w = s.chain[s.below(len(s.chain))]
	}
	flexible := len(s.list.problem.Ops[w.op].Choices) > 1
	switch {
	case s.level == flat.MovedLevel && s.chance(0.3):
		return s.putBack(s.pickMoved())
	case s.tasks[w.op].held && s.kept.slots[w.op].start == s.tasks[w.op].release && s.chance(0.5):
		s.reassign(w.op, s.choices[w.op], false)
		return true
	case flexible && (w.blocker == s.none || s.chance(choiceShare)):
		return s.changeChoice(w.op)
	case w.blocker == s.none:
		return false
	case s.chance(overtakeShare):
		return s.overtake(w)
	}
	return s.reorder(w)
}

// blockerOf returns the operation that another directly follows, on its machine or with its resource.
func (s *Searcher) blockerOf(op int32) int32 {
	if at := &s.kept.slots[op]; at.relieves != s.none {
		return at.relieves
	}
	return s.kept.slots[op].follows
}

// reorder takes an operation ahead of one that it waits for, or that one behind it, perhaps from further up the queue.
func (s *Searcher) reorder(w wait) bool {
	for s.chance(furtherShare) && s.blockerOf(w.blocker) != s.none {
		w.blocker = s.blockerOf(w.blocker)
	}
	op, past := w.op, w.blocker
	if s.chance(0.5) {
		op, past = past, op
	}
	if s.tasks[w.op].held && s.chance(0.5) {
		s.reassign(w.op, s.choices[w.op], false)
	}
	return s.chance(oneMachineShare) && s.shift(op, past, true) || s.shift(op, past, false)
}

// overtake takes a whole job ahead of another on every machine where it is close behind, or the other behind it.
func (s *Searcher) overtake(w wait) bool {
	ops := s.list.problem.Ops
	reach := 2
	for s.chance(furtherShare) && s.kept.slots[w.blocker].follows != s.none {
		w.blocker = s.kept.slots[w.blocker].follows
		reach++
	}
	job, other := ops[w.op].Job, ops[w.blocker].Job
	ahead, shifted := s.chance(0.5), false
	for op := job; int(op) < len(ops) && ops[op].Job == job && job != other; op++ {
		rival := s.kept.slots[op].follows
		for i := 1; i < reach && rival != s.none && ops[rival].Job != other; i++ {
			rival = s.kept.slots[rival].follows
		}
		switch {
		case rival == s.none || ops[rival].Job != other || s.position[rival] > s.position[op]:
		case ahead:
			shifted = s.shift(op, rival, false) || shifted
		default:
			shifted = s.shift(rival, op, false) || shifted
		}
	}
	return shifted
}

// changeChoice gives an operation another choice, at a random place between its job's neighbours.
// Sometimes an operation nearby on the new machine goes the other way.
func (s *Searcher) changeChoice(op int32) bool {
	old, choices := s.choices[op], s.list.problem.Ops[op].Choices
	choice := choices[s.below(len(choices)-1)]
	if choice == old {
		choice = choices[len(choices)-1]
	}
	if other := choices[s.below(len(choices))]; other != old && other.Duration < choice.Duration {
		choice = other
	}
	s.reassign(op, choice, true)
	if s.chance(exchangeShare) && choice.Machine != old.Machine {
		s.sendAway(op, old.Machine)
		return true
	}
	at := int(s.position[op])
	low, high := 0, min(len(s.order)-1, at+2*s.list.problem.Machines)
	for _, link := range s.list.problem.Ops[op].Before {
		low = max(low, int(s.position[link.Op])+1)
	}
	for _, link := range s.list.problem.Ops[op].After {
		high = min(high, int(s.position[link.Op])-1)
	}
	if s.chance(0.5) {
		low = max(low, at-2*s.list.problem.Machines)
	}
	if to := low + s.below(high-low+1); to != at {
		s.shift(op, s.order[to], false)
	}
	return true
}

// sendAway gives a neighbour of an operation on its machine another choice: a given machine, if it can run there.
func (s *Searcher) sendAway(op, machine int32) {
	step := 2*s.below(2) - 1
	for at := int(s.position[op]) + step; at >= 0 && at < len(s.order); at += step {
		other := s.order[at]
		s.work++
		if s.tasks[other].unit != s.tasks[op].unit || s.chance(0.3) {
			continue
		}
		choices := s.list.problem.Ops[other].Choices
		offset := s.below(len(choices))
		choice := choices[offset]
		for i := range choices {
			if c := choices[(i+offset)%len(choices)]; c.Machine == machine {
				choice = c
			}
		}
		s.reassign(other, choice, true)
		return
	}
}

// putBack returns an operation to its previous machine, at its previous start's place in the order.
func (s *Searcher) putBack(i int32) bool {
	op := &s.list.problem.Ops[i]
	if op.PreviousMachine == flat.None {
		return false
	}
	choice := s.choices[i]
	for offset := s.below(len(op.Choices)); choice.Machine != op.PreviousMachine; offset++ {
		choice = op.Choices[offset%len(op.Choices)]
	}
	s.reassign(i, choice, true)
	from := int(s.position[i])
	to := from
	for to > 0 && s.kept.slots[s.order[to-1]].end > op.PreviousStart {
		to--
	}
	for to >= from && to+1 < len(s.order) && s.kept.slots[s.order[to+1]].start < op.PreviousStart {
		to++
	}
	if to != from {
		s.shift(i, s.order[to], false)
	}
	return true
}
