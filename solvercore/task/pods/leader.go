package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	// collectPause is the time between looks for one helper's record. The more are expected, the shorter it is.
	collectPause = 100 * time.Millisecond
	// awaitLimit is how long [Executor.Await] waits.
	awaitLimit    = 250 * time.Millisecond
	parallelReads = 16
)

// Executor is the leader's. It is used from one goroutine, and must be closed.
type Executor struct {
	local    task.Executor
	dir      *store.Dir
	name     string
	patience time.Duration
	// localTasks counts those under way on the leader's own threads.
	localTasks int

	closed     context.Context
	close      func()
	background sync.WaitGroup

	mutex   sync.Mutex
	helpers map[string]*helperState
	// lent are the tasks that helpers hold, by the names of their files.
	lent  map[string]loan
	ended []*task.Record
	// helped counts the records that helpers have returned.
	helped int
}

var _ task.Executor = (*Executor)(nil)

// helperState is what the leader has seen of a helper. Only the leader's own clock counts.
type helperState struct {
	version string
	// beat is when the version last changed. It is zero for a heartbeat that may be that of an earlier attempt.
	beat  time.Time
	slots int
}

type loan struct {
	helper string
	number int
	// inherited marks an earlier leader's task.
	inherited bool
	// due is when the task counts as lost, even if its helper lives. An inherited one is not lost before then.
	due time.Time
}

// NewExecutor adds helpers to an executor of the leader's own. Patience is how long a helper may be silent, or 0 for 20 s.
func NewExecutor(local task.Executor, dir *store.Dir, patience time.Duration) *Executor {
	e := &Executor{local: local, dir: dir, name: rand.Text()[:8], patience: cmp.Or(patience, defaultPatience), lent: map[string]loan{}}
	e.closed, e.close = context.WithCancel(context.Background())
	e.background.Go(func() {
		e.inherit()
		repeat(e.closed, func() time.Duration {
			e.watchHelpers()
			return e.patience / beatsPerPatience / 4
		})
	})
	e.background.Go(func() { repeat(e.closed, e.collect) })
	return e
}

// inherit takes over the loans of earlier leaders. If the store fails, their work is only done again.
func (e *Executor) inherit() {
	// In this order none is missed, as a task goes only after its record has come.
	tasks, _ := e.dir.Sub(tasksFolder).List(e.closed, "")
	records, _ := e.dir.Sub(recordsFolder).List(e.closed, "")
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, file := range slices.Concat(records, tasks) {
		e.lent[path.Base(file)] = loan{helper: path.Dir(file), inherited: true, due: time.Now().Add(e.patience)}
	}
}

// Close leaves the tasks that helpers hold. The local executor stays open.
func (e *Executor) Close() {
	e.close()
	e.background.Wait()
}

// Now implements [task.Executor].
func (e *Executor) Now() time.Duration { return e.local.Now() }

// Helped counts the tasks that helpers have finished.
func (e *Executor) Helped() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.helped
}

// Slots implements [task.Executor]. Those that inherited tasks take up do not count.
func (e *Executor) Slots() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	slots := e.local.Slots()
	for _, helper := range e.helpers {
		if e.isAlive(helper) {
			slots += helper.slots
		}
	}
	for _, loan := range e.lent {
		if loan.inherited && e.isAlive(e.helpers[loan.helper]) {
			slots--
		}
	}
	return max(slots, e.local.Slots())
}

func (e *Executor) isAlive(helper *helperState) bool {
	return helper != nil && time.Since(helper.beat) < e.patience
}

// Submit implements [task.Executor]. The leader's own threads come first, as they cost no requests.
func (e *Executor) Submit(ctx context.Context, t task.Task) error {
	name, helper := fmt.Sprint(e.name, ".", t.Number), ""
	if e.localTasks >= e.local.Slots() {
		helper = e.lend(name, t)
	}
	if helper == "" {
		e.localTasks++
		return e.local.Submit(ctx, t)
	}
	o, err := newOrder(t)
	if err != nil {
		return err
	}
	e.background.Go(func() {
		data, err := encode(o)
		if err == nil {
			err = e.dir.Sub(tasksFolder, helper).Write(e.closed, name, data)
		}
		if err != nil { // a store that stays down also fails the training's own checkpoints
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.giveUp(name)
		}
	})
	return nil
}

// lend returns the helper that gets a task, or "" if none has a free slot.
func (e *Executor) lend(name string, t task.Task) string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	held := map[string]int{}
	for _, loan := range e.lent {
		held[loan.helper]++
	}
	for helper, state := range e.helpers {
		if e.isAlive(state) && held[helper] < state.slots {
			e.lent[name] = loan{helper: helper, number: t.Number, due: time.Now().Add(t.Window + e.patience)}
			return helper
		}
	}
	return ""
}

// Await implements [task.Executor].
func (e *Executor) Await(ctx context.Context) (*task.Record, error) {
	for range awaitLimit / shortestPause {
		if record := e.nextEnded(); record != nil {
			return record, nil
		}
		record, err := awaitFor(ctx, e.local, shortestPause)
		if record != nil || err != nil {
			e.localTasks--
			return record, err
		}
	}
	return nil, nil
}

func (e *Executor) nextEnded() (record *task.Record) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if len(e.ended) > 0 {
		record = e.ended[0]
		e.ended = e.ended[1:]
	}
	return record
}

// giveUp ends a loan with no record, unless it has ended. It needs the lock.
func (e *Executor) giveUp(name string) {
	if loan, open := e.lent[name]; open && !loan.inherited {
		e.ended = append(e.ended, &task.Record{Number: loan.number, Lost: true})
	}
	delete(e.lent, name)
}

// watchHelpers notes who has come and gone, and gives up the tasks of the dead.
func (e *Executor) watchHelpers() {
	heartbeats, err := e.dir.Sub(helpersFolder).Objects(e.closed, "")
	if err != nil {
		return
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	present := map[string]*helperState{}
	for _, heartbeat := range heartbeats {
		helper := e.helpers[heartbeat.Name]
		if helper == nil {
			helper = &helperState{}
			helper.slots, _ = strconv.Atoi(strings.TrimPrefix(path.Ext(heartbeat.Name), "."))
		}
		if isFirstLook := e.helpers == nil; helper.version != heartbeat.Version && !isFirstLook {
			helper.beat = time.Now()
		}
		helper.version = heartbeat.Version
		present[heartbeat.Name] = helper
	}
	e.helpers = present
	for name, loan := range e.lent {
		if e.isLost(loan) {
			e.giveUp(name)
		}
	}
}

func (e *Executor) isLost(l loan) bool {
	dead, overdue := !e.isAlive(e.helpers[l.helper]), time.Now().After(l.due)
	if l.inherited { // its helper may not have been heard yet
		return dead && overdue
	}
	return dead || overdue
}

// collect reads the records that have come. A request that fails is made again the next time.
func (e *Executor) collect() (pause time.Duration) {
	e.mutex.Lock()
	expected := maps.Clone(e.lent)
	e.mutex.Unlock()
	if len(expected) == 0 {
		return collectPause
	}
	records := e.dir.Sub(recordsFolder)
	names, _ := records.List(e.closed, "")
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for _, name := range names {
		if _, open := expected[name]; !open {
			continue
		}
		reads.Go(func() error {
			data, err := records.Read(e.closed, name)
			if err != nil {
				return err
			}
			e.take(name, data)
			e.background.Go(func() { _ = records.Delete(e.closed, name) }) // else it goes with the checkpoints
			return nil
		})
	}
	_ = reads.Wait()
	return max(collectPause/time.Duration(len(expected)), shortestPause/2)
}

// take ends a loan with its stored reply.
func (e *Executor) take(name string, data []byte) {
	var r reply
	err := decode(data, &r)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	loan, open := e.lent[name]
	if !open || err != nil || r.Record == nil {
		e.giveUp(name)
		return
	}
	delete(e.lent, name)
	if loan.inherited {
		r.Record.Inherited = r.Label
	}
	e.ended = append(e.ended, r.Record)
	e.helped++
	if helper := e.helpers[loan.helper]; helper != nil {
		helper.slots = r.Slots
	}
}
