package jobshop

import (
	"cmp"
	"slices"
	"sort"
)

// Cause is what an operation last waited for.
type Cause string

// The causes of a start. The values are the ones users see.
const (
	ByRelease  Cause = "release"  // its earliest start, or the start of the plan
	ByFixing   Cause = "fixed"    // its fixed start
	ByKeeping  Cause = "kept"     // its start in the previous schedule
	ByStep     Cause = "step"     // the step before it, with its wait
	ByJob      Cause = "job"      // a job that must end first
	ByMachine  Cause = "machine"  // the operation before it on its machine, with the set-up
	ByOperator Cause = "operator" // an operation that held a person or tool that it needs
)

// Delay says why an operation starts no sooner. Following On from a job's last operation gives its critical chain.
type Delay struct {
	Cause    Cause
	On       *Booking // what it waited for, if that is an operation
	Resource int      // for ByOperator
	Closed   bool     // it then had to wait for open time, too
}

// Last returns the operation with which a job ends, or nil if it has none.
func (e *Evaluation) Last(job int) *Booking {
	for k := len(e.Bookings[job]) - 1; k >= 0; k-- {
		if b := &e.Bookings[job][k]; b.End == e.JobEnds[job] {
			return b
		}
	}
	return nil
}

// Delays returns the delay of each operation, indexed like the schedule.
func (e *Evaluation) Delays() [][]Delay {
	byEnd := e.resourceUsers()
	for _, list := range byEnd {
		slices.SortStableFunc(list, func(a, b *Booking) int { return cmp.Compare(a.End, b.End) })
	}
	delays := make([][]Delay, len(e.Bookings))
	for j, job := range e.shop.Jobs {
		delays[j] = make([]Delay, len(job.Operations))
		var step, nextStep wait // the latest ends, with their waits, before this step and the next
		for k := range job.Operations {
			b := &e.Bookings[j][k]
			if !job.Operations[k].Parallel {
				step = nextStep
			}
			delays[j][k] = e.delay(b, step, byEnd)
			nextStep.extend(b.End+job.Operations[k].Wait, Delay{Cause: ByStep, On: b})
		}
	}
	return delays
}

// wait is the latest of the things that an operation waits for.
type wait struct {
	until int
	Delay
}

func (w *wait) extend(until int, delay Delay) {
	if until > w.until {
		*w = wait{until, delay}
	}
}

func (e *Evaluation) delay(b *Booking, step wait, byEnd [][]*Booking) Delay {
	operation := e.shop.At(b.Index)
	if operation.Fixed != nil {
		return Delay{Cause: ByFixing}
	}
	w := wait{operation.Release, Delay{Cause: ByRelease}}
	w.extend(step.until, step.Delay)
	for _, j := range operation.After {
		w.extend(e.JobEnds[j], Delay{Cause: ByJob, On: e.Last(j)})
	}
	if b.Follows != nil {
		w.extend(b.Follows.End+b.Setup, Delay{Cause: ByMachine, On: b.Follows})
	}
	hours := e.shop.hoursOf(b.Choice)
	explained := func() bool { return hours.earliestStart(w.until, b.Duration, operation.NoPause) == b.Start }
	if !explained() && operation.Previous != nil && operation.Previous.Start == b.Start {
		return Delay{Cause: ByKeeping}
	}
	if !explained() && b.Duration > 0 {
		for _, r := range b.Needs {
			ended := sort.Search(len(byEnd[r]), func(i int) bool { return byEnd[r][i].End > b.Start })
			if ended > 0 {
				w.extend(byEnd[r][ended-1].End, Delay{Cause: ByOperator, On: byEnd[r][ended-1], Resource: r})
			}
		}
	}
	w.Closed = w.until < b.Start && explained()
	return w.Delay
}
