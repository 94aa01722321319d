package jobshop

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/internal/queue"
)

// Dispatch returns a fair schedule of a plain shop and its makespan at once, always the same for one shop. It simulates the shop
// floor under several rules for which waiting job a free machine takes, and keeps the best run.
func (s *Shop) Dispatch() (Schedule, int) {
	const maxDisturbedRuns, operationBudget = 63, 20_000
	random := rand.NewPCG(1, 1)
	mostWork := func(_, work int) int64 { return -int64(work) }
	disturbed := func(_, work int) int64 { return -int64(work) * (100 + int64(random.Uint64()%64)) }
	rules := append([]rule{mostWork}, slices.Repeat([]rule{disturbed}, min(maxDisturbedRuns, operationBudget/s.OperationCount()))...)
	var best Schedule
	bestMakespan := math.MaxInt
	for _, rank := range append(rules, s.slopeRule()) {
		if schedule, makespan := newFloor(s, rank).run(); makespan < bestMakespan {
			best, bestMakespan = schedule, makespan
		}
	}
	return best, bestMakespan
}

// rule ranks a job as it joins a queue, given its work after this operation. The least goes first.
type rule func(job, work int) int64

// slopeRule suits shops whose jobs all flow one way, where favouring the most work starves the later machines.
// It puts first the jobs whose operations grow longer along the way (Palmer 1965).
func (s *Shop) slopeRule() rule {
	slopes := make([]int64, len(s.Jobs))
	for j, job := range s.Jobs {
		for k, operation := range job.Operations {
			slopes[j] += int64(len(job.Operations)-1-2*k) * int64(operation.Shortest().Duration)
		}
	}
	return func(job, _ int) int64 { return slopes[job] }
}

// floor is the state of one simulation.
type floor struct {
	shop     *Shop
	rank     rule
	schedule Schedule
	next     []int         // by job: its first operation not yet started
	work     []int         // by job: the shortest durations of its operations not yet queued
	free     []int         // by machine: when its running operation ends
	booked   []int         // by machine: when its queue will be empty
	waiting  []queue.Queue // by machine
	events   queue.Queue
	makespan int
}

func newFloor(shop *Shop, rank rule) *floor {
	jobs, machines := len(shop.Jobs), len(shop.Machines)
	f := &floor{
		shop: shop, rank: rank, schedule: shop.NewSchedule(),
		next: make([]int, jobs), work: make([]int, jobs),
		free: make([]int, machines), booked: make([]int, machines), waiting: make([]queue.Queue, machines),
	}
	for j, job := range shop.Jobs {
		for _, operation := range job.Operations {
			f.work[j] += operation.Shortest().Duration
		}
	}
	return f
}

// run handles events in order of time. An event's subject is a job or, past the last job, a machine;
// so at one instant all jobs arrive before any machine chooses.
func (f *floor) run() (Schedule, int) {
	for j := range f.shop.Jobs {
		f.advance(j, 0)
	}
	for len(f.events) > 0 {
		event := f.events.Pop()
		if machine := event.Item - len(f.shop.Jobs); machine >= 0 {
			f.serve(machine, int(event.Key))
		} else {
			f.arrive(event.Item, int(event.Key))
		}
	}
	return f.schedule, f.makespan
}

// advance sends a job that is free from a given time on to its next operation.
func (f *floor) advance(job, time int) {
	f.makespan = max(f.makespan, time)
	if operations := f.shop.Jobs[job].Operations; f.next[job] < len(operations) {
		f.events.Push(int64(max(time, operations[f.next[job]].Release)), job)
	}
}

// arrive queues a job at the machine that would finish it first.
func (f *floor) arrive(job, now int) {
	operation := f.shop.Jobs[job].Operations[f.next[job]]
	best := operation.Shortest()
	if best.Duration == 0 {
		f.start(job, best.Machine, now)
		return
	}
	f.work[job] -= best.Duration
	end := func(c Choice) int { return max(now, f.booked[c.Machine]) + c.Duration }
	for _, choice := range operation.Choices {
		if end(choice) < end(best) {
			best = choice
		}
	}
	f.booked[best.Machine] = end(best)
	f.waiting[best.Machine].Push(f.rank(job, f.work[job]), job)
	if f.free[best.Machine] <= now {
		f.events.Push(int64(now), len(f.shop.Jobs)+best.Machine)
	}
}

func (f *floor) serve(machine, now int) {
	if f.free[machine] > now || len(f.waiting[machine]) == 0 {
		return
	}
	f.free[machine] = f.start(f.waiting[machine].Pop().Item, machine, now)
	f.events.Push(int64(f.free[machine]), len(f.shop.Jobs)+machine)
}

// start places a job's next operation and returns its end.
func (f *floor) start(job, machine, now int) int {
	at := Placement{Machine: machine, Start: now}
	choice, _ := f.shop.Jobs[job].Operations[f.next[job]].Chosen(at)
	f.schedule[job][f.next[job]] = at
	f.next[job]++
	f.advance(job, now+choice.Duration)
	return now + choice.Duration
}
