package flat

import (
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// builder flattens a shop that is not plain.
type builder struct {
	*Problem
	families map[string]int32
	lastOf   []int32 // by job: the operation with which it ends, or None

	// Machines and resources that close at the same times share one calendar, and choices share modes.
	closed    []jobshop.Calendar // the distinct ones
	closedOf  []int              // by machine and then by resource: an index into closed, or None
	calendars map[string]*Calendar
	modes     map[string]int32
}

func newBuilder(p *Problem) *builder {
	return &builder{
		Problem: p, families: numberFamilies(p.Shop), lastOf: make([]int32, len(p.Shop.Jobs)),
		calendars: map[string]*Calendar{}, modes: map[string]int32{},
	}
}

func (b *builder) build() {
	b.Objective = b.Shop.Objective
	b.addResources()
	order, _ := b.Shop.JobOrder() // the shop is valid
	for _, j := range order {
		b.addJob(j)
	}
	if len(b.Shop.Setups) > 0 {
		b.addSetups(b.families)
	}
	b.addHeadsAndTails()
	if b.Calendars == nil {
		b.Horizon = b.serialHorizon()
	}
}

func (b *builder) addResources() {
	all := make([]jobshop.Calendar, b.Machines)
	copy(all, b.Shop.Calendars)
	for _, resource := range b.Shop.Resources {
		// More than there are operations is as good as any number.
		b.Counts = append(b.Counts, int32(min(resource.Count, b.Shop.OperationCount())))
		all = append(all, resource.Closed)
	}
	for _, closed := range all {
		at := slices.IndexFunc(b.closed, func(c jobshop.Calendar) bool { return slices.Equal(c, closed) })
		if at == None && len(closed) > 0 {
			at = len(b.closed)
			b.closed = append(b.closed, closed)
		}
		b.closedOf = append(b.closedOf, at)
	}
	if len(b.closed) > 0 {
		for i := range all {
			b.Calendars = append(b.Calendars, b.jointCalendar([]int{i}))
		}
	}
}

// jointCalendar returns when some machines and resources are all open, or nil if they always are.
func (b *builder) jointCalendar(owners []int) *Calendar {
	var parts []int
	for _, owner := range owners {
		if at := b.closedOf[owner]; at != None && !slices.Contains(parts, at) {
			parts = append(parts, at)
		}
	}
	key := fmt.Sprint(parts)
	if len(parts) > 0 && b.calendars[key] == nil {
		var closed []jobshop.Interval
		for _, at := range parts {
			closed = append(closed, b.closed[at]...)
		}
		b.calendars[key] = newCalendar(jobshop.NewCalendar(closed...))
	}
	return b.calendars[key]
}

func (b *builder) modeOf(choice jobshop.Choice, noPause bool) int32 {
	if choice.Duration == 0 || len(choice.Needs) == 0 && b.closedOf[choice.Machine] == None {
		return 0
	}
	key := fmt.Sprint(b.closedOf[choice.Machine], choice.Needs, noPause)
	if b.modes[key] == 0 {
		mode, owners := Mode{NoPause: noPause}, []int{choice.Machine}
		for _, r := range choice.Needs {
			mode.Needs, owners = append(mode.Needs, int32(r)), append(owners, b.Machines+r)
		}
		mode.Calendar = b.jointCalendar(owners)
		b.modes[key] = int32(len(b.Modes))
		b.Modes = append(b.Modes, mode)
	}
	return b.modes[key]
}

func (b *builder) addJob(j int) {
	job := &b.Shop.Jobs[j]
	isChain := !slices.ContainsFunc(job.Operations, func(o jobshop.Operation) bool { return o.Parallel })
	first := int32(len(b.Ops))
	var previousStep, step []Link
	for k := range job.Operations {
		operation := &job.Operations[k]
		if !operation.Parallel {
			previousStep, step = step, nil
		}
		op := b.addOperation(jobshop.Index{Job: j, Operation: k}, previousStep)
		if isChain {
			b.Ops[op].Job = first
		}
		step = append(step, Link{op, int32(operation.Wait)})
	}
	if len(step) == 0 {
		b.lastOf[j] = None
		return
	}
	if len(step) > 1 {
		for i := range step {
			step[i].Lag = 0
		}
		b.add(Op{Choices: []Choice{{}}, Source: jobshop.Index{Job: j, Operation: None}}, step)
	}
	last := int32(len(b.Ops) - 1)
	b.lastOf[j] = last
	if job.Deadline != nil {
		b.Ops[last].Deadline = int32(max(*job.Deadline, None))
	}
	if job.Due != nil && job.Due.Weight > 0 && b.Objective != jobshop.Makespan {
		b.Dues = append(b.Dues, Due{last, int64(job.Due.Time), int64(job.Due.Weight)})
	}
}

func (b *builder) addOperation(at jobshop.Index, previousStep []Link) int32 {
	operation := b.Shop.At(at)
	before := slices.Clone(previousStep)
	for _, j := range operation.After {
		if b.lastOf[j] != None {
			before = append(before, Link{Op: b.lastOf[j]})
		}
	}
	op := b.add(Op{Source: at, Shortest: int32(operation.Shortest().Duration), Release: int32(operation.Release)}, before)
	op.Family = b.families[operation.Family]
	for _, choice := range operation.Choices {
		op.Choices = append(op.Choices, Choice{int32(choice.Machine), int32(choice.Duration), b.modeOf(choice, operation.NoPause)})
	}
	if operation.Fixed != nil {
		op.Fixed = int32(*operation.Fixed)
		op.Release = max(op.Release, op.Fixed)
	}
	if previous := operation.Previous; previous != nil {
		b.Rescheduling = true
		op.PreviousStart = int32(max(previous.Start, 0))
		onIt := func(c jobshop.Choice) bool { return c.Machine == previous.Machine }
		if previous.Start >= 0 && slices.ContainsFunc(operation.Choices, onIt) {
			op.PreviousMachine = int32(previous.Machine)
		}
	}
	return int32(len(b.Ops) - 1)
}

// add appends an operation with its links, and with none of the other rules.
func (b *builder) add(op Op, before []Link) *Op {
	index := int32(len(b.Ops))
	op.Job, op.Prev, op.Next = index, None, None
	op.Details = &Details{Before: before, Fixed: None, Deadline: jobshop.MaxHorizon, PreviousStart: None, PreviousMachine: None}
	for _, link := range before {
		b.Ops[link.Op].After = append(b.Ops[link.Op].After, Link{index, link.Lag})
	}
	b.Ops = append(b.Ops, op)
	return &b.Ops[index]
}

func (b *builder) addHeadsAndTails() {
	ends := make([]int32, len(b.Ops))
	for i := range b.Ops {
		op := &b.Ops[i]
		op.Head = op.Release
		for _, link := range op.Before {
			op.Head = max(op.Head, ends[link.Op]+link.Lag)
		}
		ends[i] = b.EarliestEnd(op)
	}
	for i := len(b.Ops) - 1; i >= 0; i-- {
		op := &b.Ops[i]
		for _, link := range op.After {
			op.Tail = max(op.Tail, link.Lag+b.Ops[link.Op].Shortest+b.Ops[link.Op].Tail)
		}
	}
}

// EarliestEnd returns when an operation could end if it had the shop to itself.
func (p *Problem) EarliestEnd(op *Op) int32 {
	earliest := int32(2 * jobshop.MaxHorizon)
	for _, c := range op.Choices {
		_, end := p.Fit(c, op.Head)
		earliest = min(earliest, end)
	}
	return earliest
}

// serialHorizon is when all would be done if, from the last given start, the operations ran one at a time.
func (b *builder) serialHorizon() int32 {
	longestSetup := make([]int32, len(b.families)+1)
	for _, setup := range b.Shop.Setups {
		to := b.families[setup.To]
		longestSetup[to] = max(longestSetup[to], int32(setup.Duration))
	}
	var start, work int32
	for i := range b.Ops {
		op := &b.Ops[i]
		var duration, lag int32
		for _, c := range op.Choices {
			duration = max(duration, c.Duration)
		}
		for _, link := range op.After {
			lag = max(lag, link.Lag)
		}
		start, work = max(start, op.Release, op.PreviousStart), work+longestSetup[op.Family]+duration+lag
	}
	return start + work
}
