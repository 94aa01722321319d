package optimize

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// task is a design on its way to the history.
type task struct {
	journal.Task
	// response is nil until there is one. It is final unless it is held.
	response        *evaluate.Response
	held, inHistory bool
}

func (t *task) isFinal() bool { return t.response != nil && !t.held }

func tasksOf(designs []space.Design) []journal.Task {
	tasks := make([]journal.Task, len(designs))
	for i, design := range designs {
		tasks[i].Design = design
	}
	return tasks
}

// agenda is the designs that have been proposed, until their final responses are in the history.
type agenda struct {
	// tasks are in the order of their IDs, and unsent lists those that have yet to be asked for.
	tasks, unsent []*task
	// unanswered counts the tasks that have no response, sent or not.
	unanswered int
	// started counts what has been sent over all attempts, which is what the budget limits.
	started int
	nextID  int
}

// add gives a task the next ID, and a seed unless it has one.
func (a *agenda) add(t journal.Task, runSeed int64) {
	t.ID = a.nextID
	t.Seed = cmp.Or(t.Seed, evaluate.Seed(runSeed, t.ID))
	a.restore(&task{Task: t})
}

// restore adds a task that has an ID above all others.
func (a *agenda) restore(t *task) {
	a.tasks = append(a.tasks, t)
	a.nextID = max(a.nextID, t.ID+1)
	if t.response == nil {
		a.unsent = append(a.unsent, t)
		a.unanswered++
	} else {
		a.started++
	}
}

func (a *agenda) firstUnsent() *task {
	if len(a.unsent) == 0 {
		return nil
	}
	return a.unsent[0]
}

func (a *agenda) markFirstSent() {
	a.unsent = a.unsent[1:]
	a.started++
}

func (a *agenda) find(id int) *task {
	at, found := slices.BinarySearchFunc(a.tasks, id, func(t *task, id int) int { return cmp.Compare(t.ID, id) })
	if !found {
		return nil
	}
	return a.tasks[at]
}

func (a *agenda) answer(t *task, e event) {
	if t.response == nil {
		a.unanswered--
	}
	t.response, t.held = &e.Response, e.held
}

// settle returns the tasks whose responses may now join the history, and forgets those that are final.
func (a *agenda) settle(skipGaps bool) (joining []*task) {
	end := 0
	for ; end < len(a.tasks) && (skipGaps || a.tasks[end].response != nil); end++ {
		if t := a.tasks[end]; t.response != nil && !t.inHistory {
			t.inHistory = true
			joining = append(joining, t)
		}
	}
	open := slices.DeleteFunc(a.tasks[:end], (*task).isFinal)
	copy(a.tasks[end-len(open):], open)
	a.tasks = a.tasks[end-len(open):]
	return joining
}

// pending lists the designs that the history lacks.
func (a *agenda) pending() (designs []space.Design) {
	for _, t := range a.tasks {
		if !t.inHistory {
			designs = append(designs, t.Design)
		}
	}
	return designs
}

// awaited lists the tasks that a later attempt would have to evaluate.
func (a *agenda) awaited() (tasks []journal.Task) {
	for _, t := range a.tasks {
		if !t.isFinal() {
			tasks = append(tasks, t.Task)
		}
	}
	return tasks
}
