package optimize

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

// An evaluator counts as broken after this many failures in a row, within one attempt.
const (
	failuresWithNoSuccess = 20
	failuresAfterSuccess  = 100
)

// driver is one attempt at a search.
type driver struct {
	*Result
	config Config
	method search.Method
	agenda agenda

	writer  *journal.Writer
	setting string
	// unstored records wait for a commit, and so does the plan if it has changed.
	unstored   []journal.Record
	newPlan    bool
	lastCommit time.Time

	failuresInARow, lostImports int
	// control is the latest request that succeeded.
	control *evaluate.Request
}

// event is a response. A held one is a failure that may yet prove to be an outage.
type event struct {
	evaluate.Response
	held bool
}

// eventBuffer is how many responses may wait while the driver proposes or commits, before the workers must.
const eventBuffer = 4096

// search ends the batcher's work before it returns, and takes in all that had finished.
func (d *driver) search(ctx context.Context) error {
	evaluating, stop := context.WithCancel(ctx)
	defer stop()
	requests, events := make(chan evaluate.Request), make(chan event, eventBuffer)
	guard := evaluate.Guard{
		Batcher: d.config.Batcher, Control: d.control, OutageLimit: d.config.OutageLimit, BackingOff: d.config.BackingOff,
		Held: func(response evaluate.Response) { events <- event{response, true} },
	}
	var batcherErr error
	go func() {
		defer close(events)
		batcherErr = guard.EvaluateAll(evaluating, requests, func(response evaluate.Response) error {
			events <- event{Response: response}
			return nil
		})
	}()
	err := d.exchange(ctx, requests, events)
	if err != nil {
		stop()
	}
	for e := range events {
		d.receive(e)
	}
	return cmp.Or(err, batcherErr)
}

// exchange sends requests and takes in responses, until the batcher has ended.
func (d *driver) exchange(ctx context.Context, requests chan<- evaluate.Request, events <-chan event) error {
	for {
		if err := d.plan(ctx); err != nil {
			return err
		}
		if d.Stop != "" && requests != nil {
			close(requests)
			requests = nil
		}
		sending, request := requests, evaluate.Request{}
		next := d.agenda.firstUnsent()
		if next != nil && d.agenda.started < d.config.MaxEvaluations {
			request = d.request(next.Task)
		} else {
			sending = nil
		}
		var commitDue <-chan time.Time
		if len(d.unstored) > 0 {
			commitDue = time.After(time.Until(d.lastCommit.Add(d.config.CommitInterval)))
		}

		select {
		case sending <- request:
			d.agenda.markFirstSent()
		case e, open := <-events:
			if !open {
				return nil
			}
			d.receive(e)
			for range len(events) {
				d.receive(<-events)
			}
		case <-commitDue:
		}
		if len(d.unstored) > 0 && time.Since(d.lastCommit) >= d.config.CommitInterval {
			if err := d.commit(ctx); err != nil {
				return err
			}
		}
	}
}

func (d *driver) request(task journal.Task) evaluate.Request {
	return evaluate.Request{ID: task.ID, Seed: task.Seed, Inputs: d.History.Inputs(task.Design)}
}

// room is how many designs to propose now.
func (d *driver) room() int {
	if d.config.InFlight > 0 {
		return min(d.config.InFlight-d.agenda.unanswered, d.config.MaxEvaluations-d.agenda.started-len(d.agenda.unsent))
	}
	if d.agenda.unanswered > 0 || d.agenda.started >= d.config.MaxEvaluations {
		return 0
	}
	return d.BatchSize
}

// plan proposes designs if there is room for them, and sets the reason to stop once nothing is left to wait for.
func (d *driver) plan(ctx context.Context) error {
	switch {
	case d.Stop != "":
		return nil
	case d.failuresInARow >= failuresAfterSuccess || d.History.Best == nil && d.failuresInARow >= failuresWithNoSuccess:
		d.Stop = EvaluatorFailing
		return nil
	}
	if room := d.room(); room > 0 && !d.reachedTarget() {
		if err := d.propose(ctx, room); err != nil {
			return err
		}
	}
	running := d.agenda.unanswered - len(d.agenda.unsent)
	spent := d.agenda.started >= d.config.MaxEvaluations
	switch {
	case running > 0 || len(d.agenda.unsent) > 0 && !spent:
	case d.History.Best == nil && d.Evaluations > 0:
		d.Stop = EvaluatorFailing
	case d.reachedTarget():
		d.Stop = TargetReached
	case len(d.agenda.unsent) == 0 && d.isExhausted():
		d.Stop = SpaceExhausted
	case spent:
		d.Stop = BudgetSpent
	default:
		d.Stop = Stalled
	}
	return nil
}

func (d *driver) isExhausted() bool {
	d.History.Pending = nil
	return d.History.Exhausted()
}

func (d *driver) reachedTarget() bool {
	best, target := d.History.Best, d.config.Target
	meets := func(trial *search.Trial) bool {
		return trial != nil && trial.Feasible() && !trial.Imported && trial.Cost() <= d.History.Aims()[0].Cost(*target)
	}
	if target == nil || !meets(best) {
		return false
	}
	if !d.History.Noisy {
		return true
	}
	estimate := d.Best()
	return estimate != nil && estimate.Replicates >= targetReplicates && meets(estimate.Trial)
}

// propose adds to the agenda: first what the search owes the user, and otherwise the method's choice.
func (d *driver) propose(ctx context.Context, room int) error {
	d.History.Pending = d.agenda.pending()
	remaining := d.config.MaxEvaluations - d.agenda.started - len(d.agenda.unsent)
	tasks := slices.Concat(d.config.Start.queued(d.History), recheckImports(d.History, remaining))
	d.config.Start.Queued = nil
	if len(tasks) == 0 {
		tasks = d.repeats(room, remaining)
	}
	if len(tasks) == 0 {
		designs, err := d.method.Propose(ctx, d.History, room)
		if err != nil && !errors.Is(err, search.ErrStalled) {
			return err
		}
		tasks = tasksOf(designs)
	}
	if len(tasks) == 0 && d.History.Noisy {
		tasks = d.confirm(room, remaining) // with nothing new to try, what is left goes to telling the designs apart
	}
	for _, task := range tasks {
		d.agenda.add(task, d.config.Seed)
	}
	d.newPlan = d.newPlan || len(tasks) > 0
	if d.config.InFlight > 0 && d.config.CommitInterval == 0 && len(tasks) > 0 {
		return d.commit(ctx) // a later attempt could not propose the same designs, so it must find them in the journal
	}
	return ctx.Err()
}

func (d *driver) receive(e event) {
	t := d.agenda.find(e.ID)
	if t.response == nil {
		d.failuresInARow++
	} else if t.inHistory && t.response.Error != e.Error {
		d.retract(func(trial *search.Trial) bool { return trial.ID() == e.ID })
		t.inHistory = false
	}
	d.agenda.answer(t, e)
	request := d.request(t.Task)
	if !e.Failed() {
		d.control = &request
	}
	if outcome := d.History.Judge(e.Response, evaluate.Shape{}); !outcome.Failed() {
		d.failuresInARow = 0
	}
	if !e.held {
		d.unstored = append(d.unstored, journal.Record{Request: request, Response: e.Response})
		d.Evaluations++
	}
	d.settle(d.config.InFlight > 0)
}

// settle moves responses into the history. Unless it may skip gaps, it keeps the order of the IDs.
func (d *driver) settle(skipGaps bool) {
	for _, t := range d.agenda.settle(skipGaps) {
		d.add(search.Evaluation{Design: t.Design, Seed: t.Seed, Response: *t.response})
	}
}

func (d *driver) add(evaluation search.Evaluation) {
	earlier := d.History.Find(evaluation.Design)
	trial := d.History.Add(evaluation)
	switch {
	case earlier == nil:
	case earlier.Imported:
		stale := d.contradicts(trial, earlier)
		d.retract(func(other *search.Trial) bool { return other == earlier || stale && other.Imported })
	case d.config.Noisy == nil && differ(trial, earlier):
		d.History.Noisy = true
	}
}

// retract takes trials out of the history. A method expects a history only to grow, so the next proposal comes from a new one.
func (d *driver) retract(unwanted func(*search.Trial) bool) {
	d.History = d.History.Without(unwanted)
	state, _ := json.Marshal(d.method.State()) // without it, the method starts afresh
	d.restoreMethod(state)
}

// restoreMethod starts afresh if the state does not fit, as when another version's method wrote it.
func (d *driver) restoreMethod(state []byte) {
	d.method = d.config.NewMethod()
	if json.Unmarshal(state, d.method.State()) != nil {
		d.method = d.config.NewMethod()
	}
}

// commit goes ahead after ctx ends, since a finished evaluation is worth more than a prompt exit.
func (d *driver) commit(ctx context.Context) error {
	if d.writer != nil {
		var plan *journal.Plan
		if d.newPlan {
			state, err := json.Marshal(d.method.State())
			if err != nil {
				return err
			}
			plan = &journal.Plan{Next: d.agenda.nextID, Awaited: d.agenda.awaited(), Setting: d.setting, BatchSize: d.BatchSize, State: state}
		}
		if err := d.writer.Commit(context.WithoutCancel(ctx), plan, d.unstored); err != nil {
			return err
		}
	}
	d.unstored, d.newPlan, d.lastCommit = d.unstored[:0], false, time.Now()
	d.report()
	return nil
}

// finish stores what is left. Failures that are still held may be an outage's, and so leave no trace.
func (d *driver) finish(ctx context.Context) error {
	d.settle(true)
	d.History.Pending = nil
	if len(d.agenda.tasks) > 0 {
		d.History = d.History.Without(func(trial *search.Trial) bool { return d.agenda.find(trial.ID()) != nil })
	}
	if len(d.unstored) > 0 {
		if err := d.commit(ctx); err != nil {
			return err
		}
	}
	if d.writer != nil {
		_ = d.writer.Merge(ctx) // unmerged segments are as good, only more
	}
	return nil
}

func (d *driver) report() {
	if d.config.Progress != nil {
		d.config.Progress(d.Result)
	}
}
