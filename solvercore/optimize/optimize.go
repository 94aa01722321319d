// Package optimize drives a search: it asks a method for designs, has them evaluated, and keeps each
// outcome in a journal, from which a later attempt carries on.
//
// The methods are in the packages auto, navco and mdpso.
package optimize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Config describes a search.
type Config struct {
	Problem search.Problem
	// Method is given the batch size, which a journal may have fixed.
	Method         func(batchSize int) search.Method
	Batcher        evaluate.Batcher
	MaxEvaluations int
	// Target, if set, stops the search once a feasible objective is at least as good.
	Target *float64
	// Seed gives the requests their seeds.
	Seed int64
	// BatchSize is the user's choice. If it is 0 the journal's serves, and failing that Workers.
	BatchSize, Workers int
	Start              Start

	// Journal is this problem's folder. With nil, nothing is kept.
	Journal *store.Dir
	// CommitInterval lets results wait that long to be stored together. They count only once stored.
	CommitInterval time.Duration
	// Progress is called after each commit.
	Progress func(*Result)
}

// StopReason says why a search ended.
type StopReason string

// The reasons.
const (
	BudgetSpent      StopReason = "BudgetSpent"
	TargetReached    StopReason = "TargetReached"
	Stalled          StopReason = "Stalled"
	SpaceExhausted   StopReason = "SpaceExhausted"
	EvaluatorFailing StopReason = "EvaluatorFailing"
)

// An evaluator counts as broken after this many failures in a row, within one attempt.
const (
	failuresWithNoSuccess = 20
	failuresAfterSuccess  = 100
)

var errFailing = errors.New("the evaluator keeps failing")

// Run searches until there is a reason to stop. With an error, such as the end of ctx, the result
// holds what was done, unless the journal could not be read.
func Run(ctx context.Context, config Config) (*Result, error) {
	d, err := resume(ctx, config)
	if err != nil {
		return nil, err
	}
	d.report()
	for err == nil && d.Stop == "" {
		err = d.step(ctx)
	}
	d.settle(true)
	if d.writer != nil {
		_ = d.writer.Merge(context.WithoutCancel(ctx)) // unmerged segments are as good, only more
	}
	return d.Result, err
}

// driver is one attempt at a search.
type driver struct {
	*Result
	config Config
	method search.Method
	writer *journal.Writer

	// plan is the batch in hand. Its designs before next are in the history.
	plan       journal.Plan
	planStored bool
	next       int
	// unstored results wait for a commit, and stored ones wait for those before them, since the history keeps the plan's order.
	unstored   []journal.Record
	stored     map[int]evaluate.Response
	lastCommit time.Time

	failuresInARow int
	succeeded      bool
}

func (d *driver) step(ctx context.Context) error {
	switch betweenBatches := d.next == len(d.plan.Designs); {
	case betweenBatches && d.reachedTarget():
		d.Stop = TargetReached
	case d.History.Exhausted():
		d.Stop = SpaceExhausted
	case d.Evaluations >= d.config.MaxEvaluations:
		d.Stop = BudgetSpent
	case betweenBatches:
		return d.propose(ctx)
	default:
		return d.evaluate(ctx)
	}
	if d.History.Best == nil {
		d.Stop = EvaluatorFailing
	}
	return nil
}

func (d *driver) reachedTarget() bool {
	best, target := d.History.Best, d.config.Target
	if target == nil || best == nil || best.Violation > 0 {
		return false
	}
	return best.Cost <= d.History.Judge(best.Design, evaluate.Response{Objective: *target}).Cost
}

func (d *driver) propose(ctx context.Context) error {
	queued := d.History.NewBatch()
	for _, design := range d.config.Start.Queued {
		queued.Add(design)
	}
	d.config.Start.Queued = nil
	designs, err := queued.Designs, ctx.Err()
	if err == nil && len(designs) == 0 {
		designs, err = d.method.Propose(ctx, d.History)
	}
	if errors.Is(err, search.ErrStalled) || err == nil && len(designs) == 0 {
		d.Stop = Stalled
		return nil
	} else if err != nil {
		return err
	}
	d.plan.First += len(d.plan.Designs)
	d.plan.Designs, d.plan.BatchSize, d.planStored, d.next = designs, d.BatchSize, false, 0
	if d.writer != nil {
		d.plan.State, err = json.Marshal(d.method.State())
	}
	return err
}

// evaluate runs as much of the plan as the budget allows.
func (d *driver) evaluate(ctx context.Context) error {
	var requests []evaluate.Request
	for i := d.next; i < len(d.plan.Designs) && d.Evaluations+len(requests) < d.config.MaxEvaluations; i++ {
		if _, done := d.stored[d.plan.First+i]; !done {
			requests = append(requests, d.request(d.plan.First+i, d.plan.Designs[i]))
		}
	}
	asked := make(map[int]evaluate.Request, len(requests))
	for _, request := range requests {
		asked[request.ID] = request
	}
	err := d.config.Batcher.EvaluateBatch(ctx, requests, func(response evaluate.Response) error {
		request, found := asked[response.ID]
		if !found {
			return fmt.Errorf("evaluation %d was not asked for, or was answered twice", response.ID)
		}
		delete(asked, response.ID)
		return d.receive(ctx, journal.Record{Request: request, Response: response})
	})
	if errors.Is(err, errFailing) {
		d.Stop, err = EvaluatorFailing, nil
	}
	return errors.Join(err, d.commit(ctx))
}

func (r *Result) request(id int, design space.Design) evaluate.Request {
	return evaluate.Request{ID: id, Seed: evaluate.Seed(r.seed, id), Inputs: r.History.Inputs(design)}
}

func (d *driver) receive(ctx context.Context, record journal.Record) error {
	d.unstored = append(d.unstored, record)
	if d.failuresInARow++; !record.Response.Failed() {
		d.failuresInARow, d.succeeded = 0, true
	}
	if time.Since(d.lastCommit) >= d.config.CommitInterval {
		if err := d.commit(ctx); err != nil {
			return err
		}
	}
	if d.failuresInARow >= failuresAfterSuccess || !d.succeeded && d.failuresInARow >= failuresWithNoSuccess {
		return errFailing
	}
	return nil
}

// commit goes ahead after ctx ends, since a finished evaluation is worth more than a prompt exit.
func (d *driver) commit(ctx context.Context) error {
	if len(d.unstored) == 0 {
		return nil
	}
	if d.writer != nil {
		plan := &d.plan
		if d.planStored {
			plan = nil
		}
		if err := d.writer.Commit(context.WithoutCancel(ctx), plan, d.unstored); err != nil {
			return err
		}
	}
	for _, record := range d.unstored {
		d.stored[record.Request.ID] = record.Response
	}
	d.Evaluations += len(d.unstored)
	d.unstored, d.planStored, d.lastCommit = d.unstored[:0], true, time.Now()
	d.settle(false)
	d.report()
	return nil
}

// settle moves stored results into the history, in the plan's order. Only at the very end may it skip a gap.
func (d *driver) settle(final bool) {
	for ; d.next < len(d.plan.Designs); d.next++ {
		id := d.plan.First + d.next
		if response, done := d.stored[id]; done {
			delete(d.stored, id)
			d.add(d.plan.Designs[d.next], response)
		} else if !final {
			return
		}
	}
}

func (d *driver) report() {
	if d.config.Progress != nil {
		d.config.Progress(d.Result)
	}
}
