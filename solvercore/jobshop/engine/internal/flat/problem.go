// Package flat is a shop in the form that the searches share: one array of operations, with times in 32 bits.
package flat

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// None stands for a missing operation, machine or time.
const None = -1

// Choice is a way to run an operation. In a plain problem its duration is positive and its mode is 0.
type Choice struct{ Machine, Duration, Mode int32 }

// Mode is what a choice needs beside its machine. Mode 0 needs nothing, and is that of every choice of length zero.
type Mode struct {
	Calendar *Calendar // when the machine and all the resources are open; nil if always
	NoPause  bool
	Needs    []int32 // resources
}

// Link is a precedence: one operation starts at least Lag after another ends. Op is the one at the far end.
type Link struct{ Op, Lag int32 }

// Op is an operation.
type Op struct {
	// Job is shared only by operations that must run in the order of their indexes.
	Job        int32
	Choices    []Choice
	Shortest   int32
	Release    int32
	Head, Tail int32         // the least time before it starts and after it ends, from precedences alone
	Source     jobshop.Index // its Operation is None if it only marks the end of a job

	Prev, Next int32 // in a plain problem: its neighbours in its job, or None
	*Details         // in any other
}

// Details are an operation's part of the rules that a plain problem lacks.
type Details struct {
	Before, After []Link
	Family        int32 // 0 needs no set-up
	Fixed         int32 // its start, or None
	Deadline      int32 // its latest end
	// PreviousStart is None for a new operation. PreviousMachine is None if it can no longer run there.
	PreviousStart, PreviousMachine int32
}

// Due is a job that costs something if it is late.
type Due struct {
	Op           int32 // with which the job ends
	Time, Weight int64
}

// Problem lists the operations so that each comes after all that it waits for.
type Problem struct {
	Ops      []Op
	Machines int
	Flexible bool
	Prices   *Prices // only if flexible
	Floor    int32   // no makespan is below it
	Horizon  int32   // if there is a schedule, a best one ends by it
	// Plain problems have only the rules of [jobshop.Shop.Plain], and leave the fields below empty but for mode 0.
	Plain bool

	Objective    jobshop.Objective
	Dues         []Due // empty if the objective is the makespan
	Modes        []Mode
	Counts       []int32     // by resource
	Calendars    []*Calendar // by machine and then by resource, as [Problem.Unary] numbers them; nil if all are always open
	Setups       []*Setups   // by machine, with nil for one that has none; nil if none has any
	Rescheduling bool        // some operation has a previous start

	Shop *jobshop.Shop
}

// New flattens a valid shop.
func New(shop *jobshop.Shop) *Problem {
	p := &Problem{Machines: len(shop.Machines), Plain: shop.Plain(), Modes: []Mode{{}}, Horizon: jobshop.MaxHorizon, Shop: shop}
	p.Ops = make([]Op, 0, shop.OperationCount())
	if p.Plain {
		p.addChains()
	} else {
		newBuilder(p).build()
	}
	for i := range p.Ops {
		p.Flexible = p.Flexible || len(p.Ops[i].Choices) > 1
	}
	if p.Flexible {
		p.Prices = findPrices(p)
	}
	return p
}

// addChains flattens a plain shop. An operation that can take no time is left out, and hands its release time on.
func (p *Problem) addChains() {
	for j, job := range p.Shop.Jobs {
		first := len(p.Ops)
		var release, head int32
		for k := range job.Operations {
			operation := &job.Operations[k]
			release = max(release, int32(operation.Release))
			op := Op{Job: int32(j), Source: jobshop.Index{Job: j, Operation: k}, Prev: None, Next: None}
			op.Shortest, op.Release, op.Head = int32(operation.Shortest().Duration), release, max(head, release)
			if op.Shortest == 0 {
				continue
			}
			for _, choice := range operation.Choices {
				op.Choices = append(op.Choices, Choice{Machine: int32(choice.Machine), Duration: int32(choice.Duration)})
			}
			if last := len(p.Ops) - 1; last >= first {
				op.Prev, p.Ops[last].Next = int32(last), int32(last+1)
			}
			p.Ops = append(p.Ops, op)
			head = op.Head + op.Shortest
		}
		for i := len(p.Ops) - 2; i >= first; i-- {
			p.Ops[i].Tail = p.Ops[i+1].Tail + p.Ops[i+1].Shortest
		}
		p.Floor = max(p.Floor, release)
	}
}

// Fit returns the start and end of a choice that starts as early as it can from a time on.
func (p *Problem) Fit(c Choice, time int32) (start, end int32) {
	if mode := &p.Modes[c.Mode]; mode.Calendar != nil {
		return mode.Calendar.Fit(time, c.Duration, mode.NoPause)
	}
	return time, time + c.Duration
}

// LatestStart returns the last start from which a choice ends by a time. It is negative if there is none.
func (p *Problem) LatestStart(c Choice, end int32) int32 {
	if mode := &p.Modes[c.Mode]; mode.Calendar != nil {
		return mode.Calendar.LatestStart(end, c.Duration, mode.NoPause)
	}
	return end - c.Duration
}

// Unary appends what a choice holds all to itself: its machine, and each resource with a count of one.
// Those resources are numbered on from the machines.
func (p *Problem) Unary(into []int32, c Choice) []int32 {
	if c.Duration == 0 {
		return into
	}
	into = append(into, c.Machine)
	for _, r := range p.Modes[c.Mode].Needs {
		if p.Counts[r] == 1 {
			into = append(into, int32(p.Machines)+r)
		}
	}
	return into
}

// Setup returns the gap that a machine needs between two direct neighbours.
func (p *Problem) Setup(machine, from, to int32) int32 {
	if p.Setups == nil || p.Setups[machine] == nil {
		return 0
	}
	return p.Setups[machine].Between(p.Ops[from].Family, p.Ops[to].Family)
}

// Cost returns what a job adds to the objective if it ends at a time.
func (p *Problem) Cost(due *Due, end int32) int64 {
	late := max(0, int64(end)-due.Time)
	if p.Objective == jobshop.LateJobs {
		late = min(1, late)
	}
	return due.Weight * late
}

// The levels of a [Score], in falling order of importance.
const (
	ObjectiveLevel = iota
	MovedLevel
	MakespanLevel
	Levels
)

// Score judges a schedule as [jobshop.Score] does. As a ceiling, it limits each level by itself.
type Score [Levels]int64

// Unlimited is above every level of every schedule's score.
const Unlimited = math.MaxInt64 / 2

// NoScore is the score of having no schedule.
var NoScore = Score{Unlimited, Unlimited, Unlimited}

// Ceiling returns the ceiling that keeps a score's earlier levels, limits one level to a value, and frees the rest.
func (s Score) Ceiling(level int, value int64) Score {
	ceiling := NoScore
	copy(ceiling[:level], s[:])
	ceiling[level] = value
	return ceiling
}

// Deadline returns the time by which a ceiling makes all operations end.
func (p *Problem) Deadline(ceiling Score) int32 {
	deadline := min(int64(p.Horizon), ceiling[MakespanLevel])
	if p.Objective == jobshop.Makespan {
		deadline = min(deadline, ceiling[ObjectiveLevel])
	}
	return int32(deadline)
}
