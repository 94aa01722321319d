// Package share spreads tasks over processes that meet only in a store.
//
// Each shard starts on its own stripe of the tasks, and then steals from the far ends of the others' (Blumofe and
// Leiserson's work stealing). A task is claimed by creating a file, which only one shard can do. Shard 0 leads: it
// stays until every task is finished, and takes over those whose owner has gone silent. So no shard waits for one
// that has not started, and a death costs only the tasks that were under way.
package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	defaultPatience = 30 * time.Second
	// quickTask is the time under which a task is cheap enough to be claimed ahead of its turn.
	quickTask = time.Second

	claimsFolder, heartbeatsFolder = "claims", "alive"
)

// Queue is one shard's view of the tasks.
type Queue struct {
	// Dir is the same for all shards, and holds nothing else.
	Dir           *store.Dir
	Shard, Shards int
	// Workers is the number of tasks under way at once.
	Workers int
	// Ahead is how many more are under way while tasks are quick, so that waiting for the store leaves no core idle.
	// The caller must then limit how many of them compute at once.
	Ahead int
	// Finished returns the tasks whose outcome is stored.
	Finished func(context.Context) (map[string]bool, error)
	// TakingOver, if set, is called before the leader does tasks that a dead shard had begun.
	TakingOver func()
	// Patience is how long a shard may be silent before it counts as dead. The default is 30 s.
	Patience time.Duration
}

// Work calls do for this shard's share of the tasks, whose keys must be file names. When do returns, the task's outcome
// must be stored or given up on. The leader returns once that holds for all tasks, and another shard once all are claimed.
// A task is done twice only if its owner was taken for dead.
func (q Queue) Work(ctx context.Context, keys []string, do func(ctx context.Context, key string) error) error {
	if q.Shards <= 1 {
		return q.drain(ctx, inOrder(keys), do)
	}
	s := &shard{Queue: q, name: fmt.Sprint(q.Shard, "-", rand.Text()[:8]), mine: map[string]bool{}, beats: map[string]beat{}}
	s.Patience = cmp.Or(q.Patience, defaultPatience)
	stopBeating, err := s.beat(ctx)
	if err != nil {
		return err
	}
	defer stopBeating()
	finished, err := q.Finished(ctx)
	if err != nil {
		return err
	}
	for i, key := range keys {
		switch {
		case finished[key]:
		case i%q.Shards == q.Shard:
			s.stripe = append(s.stripe, key)
		default:
			s.others = append(s.others, key)
		}
	}
	if err := q.drain(ctx, s, do); err != nil || q.Shard > 0 {
		return err
	}
	if err := s.awaitOthers(ctx, keys, do); err != nil {
		return err
	}
	stopBeating()
	// A shard that is still about may go by an old list of finished tasks, and then only the claims stop it.
	if others, err := q.Dir.Sub(heartbeatsFolder).List(ctx, ""); err == nil && !slices.ContainsFunc(others, s.mayBeAlive) {
		_ = q.Dir.RemoveAll(ctx) // a claim left behind only takes room
	}
	return nil
}

// A source hands out tasks to several goroutines.
type source interface {
	// next returns "" when there is no task.
	next(context.Context) (key string, err error)
	// left estimates how many more tasks will fall to this shard.
	left() int
}

// ordered is a source that no other shard draws on.
type ordered chan string

func inOrder(keys []string) ordered {
	queue := make(ordered, len(keys))
	for _, key := range keys {
		queue <- key
	}
	close(queue)
	return queue
}

func (o ordered) next(context.Context) (string, error) { return <-o, nil }
func (o ordered) left() int                            { return len(o) }

// drain works until the source is empty.
func (q Queue) drain(ctx context.Context, tasks source, do func(context.Context, string) error) error {
	workers := max(q.Workers, 1)
	group, ctx := errgroup.WithContext(ctx)
	aheadSlots := make(chan struct{}, q.Ahead)
	var work func(isAhead bool) error
	work = func(isAhead bool) error {
		for ctx.Err() == nil {
			// Fewer are held towards the end, so that the shards finish together (guided self-scheduling).
			if isAhead && q.Shards > 1 && len(aheadSlots) > tasks.left() {
				return nil
			}
			key, err := tasks.next(ctx)
			if err != nil || key == "" {
				return err
			}
			began := time.Now()
			if err := do(ctx, key); err != nil {
				return err
			}
			if time.Since(began) > quickTask && q.Shards > 1 {
				if isAhead { // what it would claim, another shard could start sooner
					return nil
				}
				continue
			}
			select {
			case aheadSlots <- struct{}{}:
				group.Go(func() error {
					defer func() { <-aheadSlots }()
					return work(true)
				})
			default:
			}
		}
		return ctx.Err()
	}
	for range workers {
		group.Go(func() error { return work(false) })
	}
	return group.Wait()
}

// shard is one life of a shard. A pod's replacement has another name.
type shard struct {
	Queue
	name string

	mutex sync.Mutex
	// stripe and others are the tasks that may be unclaimed.
	stripe, others []string
	// mine are the tasks that this shard has begun.
	mine map[string]bool
	// beats is what the leader has seen of each shard.
	beats map[string]beat
}

func (s *shard) left() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return cmp.Or(len(s.stripe), len(s.others)/s.Shards)
}

// next claims a task.
func (s *shard) next(ctx context.Context) (string, error) {
	for {
		key := s.pick()
		if key == "" {
			return "", nil
		}
		created, err := s.Dir.Sub(claimsFolder).Create(ctx, key, []byte(s.name))
		if err != nil {
			return "", err
		}
		if created {
			s.begin(key)
			return key, nil
		}
		if err := s.dropClaimed(ctx); err != nil {
			return "", err
		}
	}
}

func (s *shard) pick() (key string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.stripe) > 0 {
		key, s.stripe = s.stripe[0], s.stripe[1:]
	} else if n := len(s.others); n > 0 {
		// Owners work from the front, and thieves that choose at random seldom collide.
		at := n - 1 - mathrand.IntN(min(n, s.Shards-1))
		key = s.others[at]
		s.others = slices.Delete(s.others, at, at+1)
	}
	return key
}

func (s *shard) begin(key string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.mine[key] = true
}

// dropClaimed learns of all claims with one listing, which costs less than losing them one by one.
func (s *shard) dropClaimed(ctx context.Context) error {
	claimed, err := s.Dir.Sub(claimsFolder).List(ctx, "")
	isClaimed := func(key string) bool {
		_, found := slices.BinarySearch(claimed, key)
		return found
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stripe = slices.DeleteFunc(s.stripe, isClaimed)
	s.others = slices.DeleteFunc(s.others, isClaimed)
	return err
}
