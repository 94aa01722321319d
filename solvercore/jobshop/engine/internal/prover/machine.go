package prover

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// This file reasons about all of a machine's operations at once, where arcs see only two. Everything runs in both
// directions of time: in the mirror, an operation starts at minus its end. On a machine with a calendar, all times
// here are working times, so that closed time counts as no room.

// task is an operation on one of its machines.
type task struct {
	op       int32
	bit      int32 // its place in its group's masks
	duration int32
	present  bound    // the Boolean that puts it on this machine, or none if it has no other
	heads    [2]bound // by direction: the bound on its start
}

// withPresence appends the literal that puts the task on its machine, if it needs one.
func (t *task) withPresence(lits []lit) []lit {
	if t.present == none {
		return lits
	}
	return append(lits, truth(t.present))
}

// window is a task's time window in one direction.
type window struct {
	start, end int32 // earliest and latest
	duration   int32 // zero unless the task is certainly present
	task       int32
}

type machine struct {
	calendar *flat.Calendar
	tasks    []task
	windows  [2][]window // by direction, sorted by start; kept between calls, as the order changes little
	planned  [rules]bool // whether it is on the agenda
}

func (m *machine) add(t task) {
	for direction := range m.windows {
		m.windows[direction] = append(m.windows[direction], window{task: int32(len(m.tasks))})
	}
	m.tasks = append(m.tasks, t)
}

// The rules, cheaper first.
const (
	sumRule = iota
	edgeRule
	rules
)

// agenda holds, by rule, the machines that have changed since the rule last saw them.
type agenda [rules][]int32

func (a *agenda) empty() bool { return len(a[sumRule])+len(a[edgeRule]) == 0 }

func (p *Prover) disturb(machine int32) { p.plan(sumRule, machine) }

func (p *Prover) plan(rule int, machine int32) {
	if m := &p.machines[machine]; !m.planned[rule] {
		m.planned[rule], p.agenda[rule] = true, append(p.agenda[rule], machine)
	}
}

func (p *Prover) clearAgenda() {
	for rule, machines := range p.agenda {
		for _, m := range machines {
			p.machines[m].planned[rule] = false
		}
		p.agenda[rule] = machines[:0]
	}
}

func (p *Prover) startsFrom(m *machine, t *task, direction int, time int32) lit {
	switch {
	case m.calendar == nil:
	case direction == 0:
		time = m.calendar.Earliest(time)
	default:
		time = -m.calendar.Latest(-time)
	}
	return lit{t.heads[direction], time + p.lead[t.heads[direction]]}
}

func (p *Prover) endsBy(m *machine, t *task, direction int, time int32) lit {
	return p.startsFrom(m, t, 1-direction, -time)
}

// propagateMachine applies the cheapest rule on the agenda to the machine that has waited longest.
func (p *Prover) propagateMachine() bool {
	rule := sumRule
	if len(p.agenda[rule]) == 0 {
		rule = edgeRule
	}
	number := p.agenda[rule][0]
	m := &p.machines[number]
	p.agenda[rule], m.planned[rule] = slices.Delete(p.agenda[rule], 0, 1), false
	tasks := int64(len(m.tasks))
	if rule == edgeRule { // the windows are as the other rule left them, or it would be on the agenda
		p.work += tasks * tasks * machineWork
		return p.findEdges(m, 0) && p.findEdges(m, 1)
	}
	p.work += tasks * (tasks/4 + 16) * machineWork
	p.plan(edgeRule, number)
	p.sortWindows(m, 0)
	p.sortWindows(m, 1)
	return p.sumPredecessors(m, 0) && p.sumPredecessors(m, 1)
}

func (p *Prover) sortWindows(m *machine, direction int) {
	windows := m.windows[direction]
	for i, w := range windows {
		t := &m.tasks[w.task]
		head, foot := t.heads[direction], t.heads[1-direction]
		w.start, w.end, w.duration = p.value[head]-p.lead[head], p.lead[foot]-p.value[foot], t.duration
		switch {
		case m.calendar == nil:
		case direction == 0:
			w.start, w.end = m.calendar.Worked(w.start), m.calendar.Worked(w.end)
		default:
			w.start, w.end = -m.calendar.Worked(-w.start), -m.calendar.Worked(-w.end)
		}
		if t.present != none && !p.holds(truth(t.present)) {
			w.duration = 0
		}
		for ; i > 0 && windows[i-1].start > w.start; i-- {
			windows[i] = windows[i-1]
		}
		windows[i] = w
	}
}

// sumPredecessors starts each task no earlier than all its known predecessors on the machine can be done.
func (p *Prover) sumPredecessors(m *machine, direction int) bool {
	windows := m.windows[direction]
	allDone := int32(math.MinInt32) // of the tasks that start earlier, which include every predecessor
	for i, w := range windows {
		if w.duration == 0 {
			continue
		}
		crowded := allDone > w.start
		allDone = max(allDone, w.start) + w.duration
		if !crowded {
			continue
		}
		t := &m.tasks[w.task]
		predecessors := &p.rows[t.heads[direction]^1]
		done, from, work := w.start, none, int32(0)
		for j := i - 1; j >= 0; j-- {
			other := &windows[j]
			bit := m.tasks[other.task].bit
			work += other.duration & -int32(p.masks[predecessors.on+bit>>6]>>(bit&63)&1)
			if other.start+work > done {
				done, from = other.start+work, j
			}
		}
		if from == none {
			continue
		}
		first := len(p.lists)
		for _, other := range windows[from:i] {
			if before := &m.tasks[other.task]; other.duration > 0 && p.isOn(predecessors, before.bit) {
				p.lists = append(before.withPresence(p.lists), p.startsFrom(m, before, direction, windows[from].start), truth(p.precedes(before, t, direction)))
			}
		}
		why := reason{byEnergy, int32(first), int32(len(p.lists))}
		if m.calendar != nil {
			why.cause = byList
		}
		if !p.ensure(p.startsFrom(m, t, direction, done), why) {
			return false
		}
	}
	return true
}

// findEdges is overload checking and edge finding (Carlier and Pinson 1989). For each deadline it takes the tasks that
// must end by it. If another task cannot also fit in by then, that task goes after them all.
func (p *Prover) findEdges(m *machine, direction int) bool {
	windows := m.windows[direction]
	const maxWork = 10_000_000 // giving up loses only speed, and keeps a machine with very many tasks responsive
	giveUpAt := p.work + maxWork
	for _, last := range windows {
		if last.duration == 0 || p.work > giveUpAt {
			continue
		}
		deadline := last.end
		done, longest := int32(math.MinInt32), int32(0)
		for _, w := range windows {
			if w.start >= deadline {
				break
			}
			after, other := max(done, w.start)+w.duration, w.duration
			if w.end <= deadline {
				done, other = after, 0
			}
			longest = max(longest, other)
		}
		if done > deadline {
			from, work := overflow(windows, deadline, nil, 0)
			p.conflict = p.explainWindow(p.conflict[:0], m, direction, from, deadline, work, nil)
			return false
		}
		if done+longest <= deadline && !p.problem.Flexible {
			continue
		}
		for i := 0; i < len(windows) && windows[i].start < done; i++ {
			w := &windows[i]
			if (w.end > deadline || w.duration == 0) && done+m.tasks[w.task].duration > deadline && !p.tryLast(m, direction, w, deadline) {
				return false
			}
		}
	}
	return true
}

// overflow looks for the latest time from which the tasks that must end by a deadline, with perhaps one extra,
// have too much work to be done by it. It returns that time and work, or no work if there is none.
func overflow(windows []window, deadline int32, extra *window, extraWork int32) (from, work int32) {
	included := extra == nil
	for i := len(windows) - 1; i >= 0; i-- {
		w := &windows[i]
		if w == extra {
			work, included = work+extraWork, true
		} else if w.end <= deadline {
			work += w.duration
		}
		if included && work > 0 && w.start+work > deadline {
			return w.start, work
		}
	}
	return 0, 0
}

// tryLast puts a task after those that it cannot fit in with. A task that may go elsewhere and cannot go last is sent there.
func (p *Prover) tryLast(m *machine, direction int, w *window, deadline int32) bool {
	t, windows := &m.tasks[w.task], m.windows[direction]
	if w.duration == 0 && p.fails(truth(t.present)) {
		return true
	}
	p.work += int64(len(windows)) * machineWork
	from, work := overflow(windows, deadline, w, t.duration)
	if work == 0 || w.duration == 0 && w.end >= from+work {
		return true
	}
	why := reason{cause: byList, a: int32(len(p.lists))}
	if w.duration == 0 {
		p.lists = p.explainWindow(p.lists, m, direction, from, deadline, work, w)
		p.lists = append(p.lists, p.endsBy(m, t, direction, from+work-1))
		why.b = int32(len(p.lists))
		return p.ensure(truth(t.present^1), why)
	}
	for _, other := range windows {
		if other.duration == 0 || other.start < from || other.end > deadline {
			continue
		}
		edge := p.precedes(&m.tasks[other.task], t, direction)
		if edge == none || p.holds(truth(edge)) {
			continue
		}
		if why.b == 0 {
			p.lists = t.withPresence(p.explainWindow(p.lists, m, direction, from, deadline, work, w))
			why.b = int32(len(p.lists))
		}
		if !p.raise(truth(edge), why) {
			return false
		}
	}
	return true
}

// explainWindow appends why work, which includes any extra task's, overflows from a time to a deadline.
// The deadline is widened as far as still overflows.
func (p *Prover) explainWindow(into []lit, m *machine, direction int, from, deadline, work int32, extra *window) []lit {
	left := work
	if extra != nil {
		t := &m.tasks[extra.task]
		into, left = append(into, p.startsFrom(m, t, direction, from)), left-t.duration
	}
	windows := m.windows[direction]
	for i := len(windows) - 1; left > 0; i-- {
		if w := &windows[i]; w != extra && w.duration > 0 && w.end <= deadline {
			t := &m.tasks[w.task]
			into = append(t.withPresence(into), p.startsFrom(m, t, direction, from), p.endsBy(m, t, direction, from+work-1))
			left -= w.duration
		}
	}
	return into
}
