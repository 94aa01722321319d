package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// maxListed caps the rows of a table of orders or machines.
const maxListed = 2000

// schedule is a timetable, with what a planner asks of it.
type schedule struct {
	*plan.Timetable
	clock    clock
	late     []plan.JobEntry
	orders   []order
	machines []machineLoad
	delayed  map[string]int
}

type order struct {
	plan.JobEntry
	start      float64
	operations int
}

type machineLoad struct {
	name                string
	operations          int
	work, setups        float64
	firstStart, lastEnd float64
	// busy is the share of its open time, until the plan's end, that goes on work and set-ups.
	busy float64
}

// addSchedule reports false if the result has none.
func (p *page) addSchedule() (bool, error) {
	s := &schedule{}
	found, err := p.read(ScheduleFile, func(r io.Reader) error {
		data, err := io.ReadAll(r)
		if err == nil {
			s.Timetable, err = plan.DecodeTimetable(ScheduleFile, data)
		}
		return err
	})
	if err != nil || !found || len(s.Operations) == 0 {
		return false, err
	}
	if s.clock, err = newClock(s.Timetable); err != nil {
		return false, damaged(ScheduleFile, err)
	}
	s.late, s.orders, s.machines = s.LateJobs(), s.listOrders(), s.listMachines()
	s.delayed = s.delayedOrders()

	p.Remarks = slices.DeleteFunc(p.Remarks, func(note string) bool { // the chart gives each order's reason
		return strings.HasPrefix(note, ScheduleFile) || slices.ContainsFunc(s.late, func(job plan.JobEntry) bool { return job.Reason == note })
	})
	p.judgeSchedule(s)
	p.show("Orders", count(len(s.orders)))
	p.show("Operations", count(len(s.Operations)))
	p.show("All work ends", s.clock.at(s.Makespan))
	p.show("Moved since the last plan", optional(s.Moved, count))
	if len(s.late) > 0 {
		p.add(s.lateSection())
	}
	p.add(s.ganttSection())
	p.add(s.machineSection())
	p.add(s.orderSection())
	return true, nil
}

func (s *schedule) listOrders() (orders []order) {
	position := map[string]int{}
	for _, entry := range s.Operations {
		if _, seen := position[entry.Job]; !seen {
			position[entry.Job] = len(orders)
			orders = append(orders, order{JobEntry: plan.JobEntry{Job: entry.Job}, start: entry.Start})
		}
		o := &orders[position[entry.Job]]
		o.start, o.End = min(o.start, entry.Start), max(o.End, entry.End)
		o.operations++
	}
	for _, job := range s.Jobs {
		if at, hasWork := position[job.Job]; hasWork {
			orders[at].JobEntry = job
		}
	}
	return orders
}

func (s *schedule) listMachines() (loads []machineLoad) {
	begin := slices.MinFunc(s.Operations, func(a, b plan.Entry) int { return cmp.Compare(a.Start, b.Start) }).Start
	closed := s.closedTimes()
	for _, entries := range s.ByMachine() {
		name := entries[0].Machine
		load := machineLoad{name: name, operations: len(entries), firstStart: entries[0].Start}
		for _, entry := range entries {
			load.work += entry.End - entry.Start - lengthFrom(entry.Start, entry.Pauses) - entry.Setup
			load.setups += entry.Setup + entry.Changeover
			load.lastEnd = max(load.lastEnd, entry.End)
		}
		if open := s.Makespan - begin - lengthFrom(begin, closed[name]); open > 0 {
			load.busy = min(1, (load.work+load.setups)/open) // a changeover may pass in closed time
		}
		loads = append(loads, load)
	}
	return loads
}

// lengthFrom adds up the parts of some intervals that lie after a time.
func lengthFrom(time float64, intervals [][2]float64) (length float64) {
	for _, interval := range intervals {
		length += max(0, interval[1]-max(interval[0], time))
	}
	return length
}

func (s *schedule) closedTimes() map[string][][2]float64 {
	closed := map[string][][2]float64{}
	for _, entry := range s.Closed {
		if entry.Machine != "" {
			closed[entry.Machine] = entry.Intervals
		}
	}
	return closed
}

// queues lists the machines and operators for which a late order's critical chain waited, the longest wait first.
func (s *schedule) queues(job plan.JobEntry) []string {
	waits := map[string]float64{}
	for _, index := range job.Chain {
		entry := s.operation(&index)
		if entry.WaitedFor == nil {
			continue
		}
		ahead := s.operation(entry.WaitedFor.Operation)
		switch work := ahead.End - ahead.Start - lengthFrom(ahead.Start, ahead.Pauses); entry.WaitedFor.Cause {
		case jobshop.ByMachine:
			waits[entry.Machine] += work + entry.Changeover
		case jobshop.ByOperator:
			waits[entry.WaitedFor.Operator] += work
		default:
		}
	}
	return greatestFirst(waits)
}

// operation is empty for an index that names none.
func (s *schedule) operation(index *int) plan.Entry {
	if index == nil || *index < 0 || *index >= len(s.Operations) {
		return plan.Entry{}
	}
	return s.Operations[*index]
}

func greatestFirst[N int | float64](amounts map[string]N) []string {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b string) int { return cmp.Or(cmp.Compare(amounts[b], amounts[a]), cmp.Compare(a, b)) })
}

// delayedOrders counts, for each machine and operator, the late orders whose critical chain waited longer for it than for any other.
func (s *schedule) delayedOrders() map[string]int {
	delayed := map[string]int{}
	for _, job := range s.late {
		if queues := s.queues(job); len(queues) > 0 {
			delayed[queues[0]]++
		}
	}
	return delayed
}

func (p *page) judgeSchedule(s *schedule) {
	switch {
	case len(s.late) > 0:
		worst := slices.MaxFunc(s.late, func(a, b plan.JobEntry) int { return cmp.Compare(a.Lateness, b.Lateness) })
		p.Verdict.Tone = doubtful
		p.Verdict.Headline = fmt.Sprintf("%s of %s will be late.", count(len(s.late)), counted(len(s.orders), "order"))
		p.say("%s is furthest behind, by %s.", worst.Job, s.clock.length(worst.Lateness))
	case len(s.Jobs) > 0:
		p.Verdict.Tone, p.Verdict.Headline = good, "Every order is on time."
	default:
		p.Verdict.Headline = fmt.Sprintf("All work ends at %s.", s.clock.at(s.Makespan))
	}
	p.say("%s", s.describeBottleneck())
	p.say("%s", s.describeProof(&p.record))
}

func (s *schedule) describeBottleneck() string {
	busiest := slices.MaxFunc(s.machines, func(a, b machineLoad) int { return cmp.Compare(a.busy, b.busy) })
	text := fmt.Sprintf("The busiest machine is %s, in use for %.0f%% of its open time.", busiest.name, 100*busiest.busy)
	if worst := greatestFirst(s.delayed); len(worst) > 0 {
		text = fmt.Sprintf("The bottleneck is %s, the longest wait of %s. %s", worst[0], counted(s.delayed[worst[0]], "late order"), text)
	}
	return text
}

// describeProof says whether a better schedule can exist.
func (s *schedule) describeProof(r *record) string {
	aim, amount := "the time until all work ends", s.clock.exactLength
	switch s.Minimized {
	case jobshop.Tardiness.String():
		aim = "the weighted sum of lateness"
	case jobshop.LateJobs.String():
		aim, amount = "the weighted number of late orders", allDigits
	}
	reached := amount(*cmp.Or(s.Objective, &s.Makespan))
	if milp.Status(r.Reason) == milp.Optimal {
		return fmt.Sprintf("This plan is proved best for %s: %s.", aim, reached)
	}
	text := fmt.Sprintf("%s, so a better plan may exist. The aim is to cut %s: this plan has %s", r.ending().words, aim, reached)
	if bound := r.Report.Bound; bound != nil && *bound > 0 {
		text += ", and no plan can have less than " + amount(*bound)
	}
	return text + "."
}

// listed returns the items that a table has room for, and a sentence if those are not all.
func listed[T any](items []T) ([]T, string) {
	if len(items) <= maxListed {
		return items, ""
	}
	return items[:maxListed], fmt.Sprintf(" Only the first %s of %s are listed; schedule.csv has them all.", count(maxListed), count(len(items)))
}

func (s *schedule) lateSection() section {
	late, caveat := listed(s.late)
	g := &grid{Header: []string{"Order", "Late by", "Held up by", "Due", "Ends"}}
	for _, job := range late {
		queues := s.queues(job)
		cause := cmp.Or(strings.Join(queues[:min(len(queues), 3)], ", "), "its own work and earliest start")
		g.add(job.Job, s.clock.length(job.Lateness), cause, optional(job.Due, s.clock.due), s.clock.at(job.End))
	}
	return section{Title: "Late orders", Text: "The costliest come first. Find one in the schedule to see the chain of work that makes it late." + caveat, Table: g}
}

func (s *schedule) machineSection() section {
	machines, caveat := listed(slices.SortedStableFunc(slices.Values(s.machines), func(a, b machineLoad) int { return cmp.Compare(b.busy, a.busy) }))
	g := &grid{Header: []string{"Machine", "In use", "Operations", "Work", "Set-ups", "First start", "Last end", "Late orders held up"}}
	for _, m := range machines {
		setups, delayed := "", ""
		if m.setups > 0 {
			setups = s.clock.length(m.setups)
		}
		if s.delayed[m.name] > 0 {
			delayed = count(s.delayed[m.name])
		}
		g.add(m.name, fmt.Sprintf("%.0f%%", 100*m.busy), count(m.operations), s.clock.length(m.work), setups, s.clock.at(m.firstStart), s.clock.at(m.lastEnd), delayed)
	}
	return section{Title: "By machine", Text: "The busiest come first, by the share of their open time in work and set-ups." + caveat, Table: g}
}

func (s *schedule) orderSection() section {
	orders, caveat := listed(slices.SortedStableFunc(slices.Values(s.orders), func(a, b order) int { return cmp.Compare(a.End, b.End) }))
	g := &grid{Header: []string{"Order", "Operations", "Starts", "Ends", "Due", "Deadline", "Late by", "Time to spare"}}
	for _, o := range orders {
		late, spare := "", ""
		if promised := cmp.Or(o.Due, o.Deadline); o.Lateness > 0 {
			late = s.clock.length(o.Lateness)
		} else if promised != nil {
			spare = s.clock.length(*promised - o.End)
		}
		row := g.add(o.Job, count(o.operations), s.clock.at(o.start), s.clock.at(o.End), optional(o.Due, s.clock.due), optional(o.Deadline, s.clock.due), late, spare)
		if late != "" {
			row.tone = doubtful
		}
	}
	return section{Title: "By order", Text: "Those that end first come first." + caveat, Table: g}
}
