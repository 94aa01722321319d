package share

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/store"
)

// world counts how often each task was finished.
type world struct {
	*testing.T
	dir   *store.Dir
	keys  []string
	mutex sync.Mutex
	done  map[string]int
}

func newWorld(t *testing.T, tasks int) *world {
	dir, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{T: t, dir: dir, done: map[string]int{}}
	for i := range tasks {
		w.keys = append(w.keys, fmt.Sprint("task", i))
	}
	return w
}

func (w *world) queue(shard, shards int) Queue {
	return Queue{Dir: w.dir, Shard: shard, Shards: shards, Patience: time.Hour, Finished: func(context.Context) (map[string]bool, error) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		finished := map[string]bool{}
		for key := range maps.Keys(w.done) {
			finished[key] = true
		}
		return finished, nil
	}}
}

func (w *world) finish(_ context.Context, key string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.done[key]++
	return nil
}

func (w *world) work(q Queue) {
	if err := q.Work(w.Context(), w.keys, w.finish); err != nil {
		w.Error(err)
	}
}

func (w *world) checkEachWasDoneOnce() {
	w.Helper()
	for _, key := range w.keys {
		if w.done[key] != 1 {
			w.Errorf("%s was done %d times", key, w.done[key])
		}
	}
}

func TestEachTaskIsDoneOnceWhicheverShardsStart(t *testing.T) {
	for _, started := range [][]int{{0}, {0, 3}, {0, 1, 2, 3, 4}} {
		w := newWorld(t, 60)
		// No shard finishes a task before all have one, so each must get a share.
		var shards, arrived sync.WaitGroup
		arrived.Add(len(started))
		for _, shard := range started {
			shards.Go(func() {
				q, arrive := w.queue(shard, 5), sync.OnceFunc(arrived.Done)
				q.Workers, q.Ahead = 2, 2
				err := q.Work(t.Context(), w.keys, func(ctx context.Context, key string) error {
					arrive()
					arrived.Wait()
					return w.finish(ctx, key)
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		shards.Wait()
		w.checkEachWasDoneOnce()
	}
}

func TestWithRoomForOnePodTheShardsRunInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		w := newWorld(t, 7)
		for _, shard := range order {
			w.work(w.queue(shard, 2))
		}
		w.checkEachWasDoneOnce()
	}
}

func TestTheLeaderTakesOverTheTaskOfAShardThatStopped(t *testing.T) {
	for shard := range 2 {
		w := newWorld(t, 7)
		evicted := errors.New("evicted")
		if err := w.queue(shard, 2).Work(t.Context(), w.keys, func(context.Context, string) error { return evicted }); !errors.Is(err, evicted) {
			t.Fatal(err)
		}
		w.work(w.queue(0, 2))
		w.checkEachWasDoneOnce()
	}
}

func TestTheLeaderTakesOverTheTaskOfAShardThatWasKilled(t *testing.T) {
	w := newWorld(t, 7)
	if err := errors.Join(w.dir.Write(t.Context(), "claims/task3", []byte("1-DEAD")), w.dir.Write(t.Context(), "alive/1-DEAD", nil)); err != nil {
		t.Fatal(err)
	}
	leader := w.queue(0, 2)
	leader.Patience = 50 * time.Millisecond
	var doneBefore int
	leader.TakingOver = func() { doneBefore = len(w.done) }
	w.work(leader)
	w.checkEachWasDoneOnce()
	if doneBefore != 6 {
		t.Errorf("the takeover was announced after %d tasks, not just before the seventh", doneBefore)
	}
	if left, err := w.dir.List(t.Context(), ""); len(left) > 0 || err != nil {
		t.Errorf("left %q, %v", left, err)
	}
}
