package train

import (
	"context"
	"encoding/json"
	"time"

	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const progressInterval = 200 * time.Millisecond

// stage is a step of the pipeline. It has one of next and work.
type stage struct {
	name learn.Stage
	// next returns a task to be started, or nil for none at present. The stage ends once none is under way either.
	next func(moment) *order
	work func(context.Context, moment) error
}

// order is a task with its purpose. The pipeline gives it its number.
type order struct {
	Purpose
	task.Task
}

// moment is what a stage knows of the time, and of the tasks under way.
type moment struct {
	length      time.Duration
	left, spent func() time.Duration
	slots       int
	running     map[int]*order
	// number is that of the next task.
	number int
	tick   func()
}

// pipeline runs stages on an executor, keeps their time, and stores what they finish.
type pipeline struct {
	options Options
	journal Journal
	history *history
	// earlier is the time that earlier attempts had.
	earlier time.Duration
	// told and stored are when progress was last reported, and the time last written.
	told, stored time.Duration
}

func (p *pipeline) resume(ctx context.Context) (err error) {
	if p.earlier, err = p.journal.Spent(ctx); err != nil {
		return err
	}
	for _, stager := range implementing[learn.Stager](p.history.learners) {
		if err := stager.Restore(ctx, p.journal); err != nil {
			return err
		}
	}
	if err := p.history.addGivenSolutions(); err != nil {
		return err
	}
	err = p.journal.replay(ctx, func(entry *Entry) error {
		p.history.visits[entry.Instance]++
		return p.history.add(entry)
	})
	p.earlier = max(p.earlier, p.history.spent)
	return err
}

func (p *pipeline) spent() time.Duration {
	return p.earlier + p.options.Spent + p.options.Executor.Now()
}

func (p *pipeline) run(ctx context.Context, stages []stage) error {
	// The latest stage that has begun is the one to go on with. Done marks the end of the last.
	stages = append(stages, stage{name: learn.Done})
	first := 0
	var span *Span
	for k, s := range stages {
		stored, err := p.journal.span(ctx, s.name)
		if err != nil {
			return err
		}
		if stored != nil {
			first, span = k, stored
		}
	}
	for _, s := range stages[first:] {
		if span == nil {
			span = p.newSpan(s.name)
			if err := p.journal.Begin(ctx, s.name, *span); err != nil {
				return err
			}
		}
		if err := p.runStage(ctx, s, *span); err != nil {
			return err
		}
		span = nil
	}
	return nil
}

func (p *pipeline) newSpan(name learn.Stage) *Span {
	// The margin lets the last solves notice their limit, and the caller store the policy.
	end := p.options.Budget - min(p.options.Budget/30, 5*time.Second)
	now := p.spent()
	return &Span{Start: now, End: now + time.Duration(p.options.Method.Shares[name]*float64(max(end-now, 0)))}
}

func (p *pipeline) runStage(ctx context.Context, s stage, span Span) error {
	if p.options.Method.Shares[s.name] == 0 {
		return nil
	}
	p.tell(s.name)
	m := moment{
		length: span.End - span.Start, spent: p.spent, slots: p.options.Executor.Slots(), running: map[int]*order{},
		left: func() time.Duration { return span.End - p.spent() },
		tick: func() { p.tick(ctx, s.name) },
	}
	if s.work != nil {
		return s.work(ctx, m)
	}
	for {
		if err := p.fillSlots(ctx, s, m); err != nil || len(m.running) == 0 {
			return err
		}
		record, err := p.options.Executor.Await(ctx)
		if err != nil {
			return err
		}
		if err := p.take(ctx, s, m, record); err != nil {
			return err
		}
		m.tick()
	}
}

func (p *pipeline) fillSlots(ctx context.Context, s stage, m moment) error {
	h := p.history
	for m.slots = p.options.Executor.Slots(); len(m.running) < m.slots && ctx.Err() == nil; {
		m.number = h.nextNumber
		o := s.next(m)
		if o == nil {
			break
		}
		o.Stage, o.Purpose.Limit = s.name, o.Task.Limit
		o.Number, o.Gap = h.nextNumber, p.options.GapLimit
		o.KnownCost = h.knownCost(o.Instance)
		var err error
		if o.Label, err = json.Marshal(o.Purpose); err != nil {
			return err
		}
		if err := p.options.Executor.Submit(ctx, o.Task); err != nil {
			return err
		}
		m.running[o.Number] = o
		h.nextNumber++
		h.visits[o.Instance]++
	}
	return ctx.Err()
}

// take deals with what an executor has returned, which may be nil.
func (p *pipeline) take(ctx context.Context, s stage, m moment, record *task.Record) error {
	if record == nil {
		return nil
	}
	if record.Inherited != nil {
		return p.inherit(ctx, s, *record)
	}
	purpose := m.running[record.Number].Purpose
	delete(m.running, record.Number)
	if record.Lost {
		return nil
	}
	return p.finish(ctx, purpose, *record)
}

// inherit takes the record of an earlier attempt's task as one of this attempt's, unless its stage is over.
func (p *pipeline) inherit(ctx context.Context, s stage, record task.Record) error {
	var purpose Purpose
	if err := json.Unmarshal(record.Inherited, &purpose); err != nil || purpose.Stage != s.name {
		return err
	}
	record.Number, record.Inherited = p.history.nextNumber, nil
	p.history.visits[record.Instance]++
	return p.finish(ctx, purpose, record)
}

func (p *pipeline) finish(ctx context.Context, purpose Purpose, record task.Record) error {
	entry := &Entry{Purpose: purpose, Record: record, Spent: p.spent()}
	if err := p.journal.Append(ctx, entry); err != nil {
		return err
	}
	return p.history.add(entry)
}

// tick reports progress and stores the time, whenever either is due.
func (p *pipeline) tick(ctx context.Context, name learn.Stage) {
	now := p.spent()
	if now-p.told >= progressInterval {
		p.tell(name)
	}
	if now-p.stored >= min(max(p.options.Budget/100, time.Second), 10*time.Second) {
		p.stored = now
		_ = p.journal.SetSpent(ctx, now) // a store that stays broken fails the next checkpoint
	}
}

func (p *pipeline) tell(name learn.Stage) {
	p.told = p.spent()
	if p.options.Progress == nil {
		return
	}
	h := p.history
	p.options.Progress(Progress{
		Stage: name, Elapsed: p.told, Budget: p.options.Budget,
		Tasks: h.nextNumber, Trials: len(h.trials), Figures: h.learners.figures(),
	})
}
