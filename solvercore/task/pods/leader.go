package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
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
	// read has the names of the records that have been, so that their deletion holds up no others.
	read sync.Map

	mutex   sync.Mutex
	helpers map[string]*helperState
	// lent are the tasks that helpers hold, by number.
	lent  map[int]loan
	ended []*task.Record
	// helped counts the records that helpers have returned.
	helped int
}

var _ task.Executor = (*Executor)(nil)

// helperState is what the leader has seen of a helper. Only the leader's own clock counts.
type helperState struct {
	version string
	// beat is when the version last changed. It is zero for a heartbeat that may be that of an earlier attempt.
	beat         time.Time
	slots, tasks int
}

type loan struct {
	helper string
	// due is when the task counts as lost, even if its helper lives.
	due time.Time
}

// NewExecutor adds helpers to an executor of the leader's own. Patience is how long a helper may be silent, or 0 for 20 s.
func NewExecutor(local task.Executor, dir *store.Dir, patience time.Duration) *Executor {
	e := &Executor{local: local, dir: dir, name: rand.Text()[:8], patience: cmp.Or(patience, defaultPatience), lent: map[int]loan{}}
	e.closed, e.close = context.WithCancel(context.Background())
	e.background.Go(func() {
		repeat(e.closed, func() time.Duration {
			e.watchHelpers()
			return e.patience / beatsPerPatience / 4
		})
	})
	e.background.Go(func() { repeat(e.closed, e.collect) })
	return e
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

// Slots implements [task.Executor].
func (e *Executor) Slots() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	slots := e.local.Slots()
	for _, helper := range e.helpers {
		if e.isAlive(helper) {
			slots += helper.slots
		}
	}
	return slots
}

func (e *Executor) isAlive(helper *helperState) bool {
	return helper != nil && time.Since(helper.beat) < e.patience
}

// Submit implements [task.Executor]. The leader's own threads come first, as they cost no requests.
func (e *Executor) Submit(ctx context.Context, t task.Task) error {
	helper := ""
	if e.localTasks >= e.local.Slots() {
		helper = e.lend(t)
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
			err = e.dir.Sub(tasksFolder, helper).Write(e.closed, fmt.Sprint(e.name, ".", t.Number), data)
		}
		if err != nil { // a store that stays down also fails the training's own checkpoints
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.end(&task.Record{Number: t.Number, Lost: true})
		}
	})
	return nil
}

// lend returns "" if no helper has a free slot.
func (e *Executor) lend(t task.Task) string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for name, helper := range e.helpers {
		if e.isAlive(helper) && helper.tasks < helper.slots {
			helper.tasks++
			e.lent[t.Number] = loan{helper: name, due: time.Now().Add(t.Window + e.patience)}
			return name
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

// end settles a loan, unless it has been settled, and returns its helper if that is still known. It needs the lock.
func (e *Executor) end(record *task.Record) *helperState {
	loan, open := e.lent[record.Number]
	if !open {
		return nil
	}
	delete(e.lent, record.Number)
	e.ended = append(e.ended, record)
	helper := e.helpers[loan.helper]
	if helper != nil {
		helper.tasks--
	}
	return helper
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
	for number, loan := range e.lent {
		if !e.isAlive(e.helpers[loan.helper]) || time.Now().After(loan.due) {
			e.end(&task.Record{Number: number, Lost: true})
		}
	}
}

// collect reads the records that have come. A request that fails is made again the next time.
func (e *Executor) collect() (pause time.Duration) {
	e.mutex.Lock()
	expected := len(e.lent)
	e.mutex.Unlock()
	if expected == 0 {
		return collectPause
	}
	records := e.dir.Sub(recordsFolder)
	names, _ := records.List(e.closed, e.name+".")
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for _, name := range names {
		if _, read := e.read.Load(name); read {
			continue
		}
		reads.Go(func() error {
			data, err := records.Read(e.closed, name)
			if err != nil {
				return err
			}
			var r reply
			if decode(data, &r) == nil && r.Record != nil {
				e.take(r)
			}
			e.read.Store(name, true)
			e.background.Go(func() { _ = records.Delete(e.closed, name) }) // else it goes with the checkpoints
			return nil
		})
	}
	_ = reads.Wait()
	return max(collectPause/time.Duration(expected), shortestPause/2)
}

func (e *Executor) take(r reply) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if helper := e.end(r.Record); helper != nil {
		helper.slots = r.Slots
		e.helped++
	}
}
