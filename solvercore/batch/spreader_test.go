package batch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// cluster stands in for the pods. Its simulations take from 1 s to 20 s of the test's own clock.
type cluster struct {
	t   *testing.T
	dir *store.Dir
	sim simulator
	// busy sums the time of the simulations that finished.
	busy atomic.Int64
	pods sync.WaitGroup
}

const workersInAPod = 2

func inCluster(t *testing.T, test func(c *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{t: t, dir: newDir(t)}
		c.sim.before = func(ctx context.Context, request evaluate.Request) error {
			length := time.Duration(1+request.Seed%20) * time.Second
			err := sleep(ctx, length)
			if err == nil {
				c.busy.Add(int64(length))
			}
			return err
		}
		t.Cleanup(c.pods.Wait)
		test(c)
	})
}

// startShard returns a function that evicts it.
func (c *cluster) startShard(number int, digest string) context.CancelFunc {
	ctx, evict := context.WithCancel(c.t.Context())
	server := &Server{Dir: c.dir, Shard: number, Digest: digest, Workers: evaluate.Workers{Evaluator: c.sim.evaluator(), Count: workersInAPod}}
	c.pods.Go(func() { _ = server.Run(ctx) })
	return evict
}

func (c *cluster) newSpreader(digest string, announce func()) Spreader {
	return Spreader{
		Dir: c.dir, Digest: digest, Announce: announce, Prefetch: true, MaxSilence: MaxSilence,
		Local:    evaluate.Workers{Evaluator: c.sim.evaluator(), Count: workersInAPod},
		TookOver: func() { c.t.Error("the search did the work itself") },
	}
}

// open holds the IDs of the designs that have no answer yet.
type open map[int]bool

func openUpTo(count int) open {
	designs := open{}
	for id := 1; id <= count; id++ {
		designs[id] = true
	}
	return designs
}

var errKilled = errors.New("killed")

// evaluate fails unless each design is answered once, as a local evaluator answers it. It is killed when only some are left.
func (c *cluster) evaluate(s Spreader, designs open, killedAt int) {
	c.t.Helper()
	all, requests := testDesigns(100), make(chan evaluate.Request, len(designs))
	for index := range all.Len() {
		if designs[index+1] {
			requests <- must(all.Request(index))
		}
	}
	close(requests)
	err := s.EvaluateAll(c.t.Context(), requests, func(response evaluate.Response) error {
		if len(designs) == killedAt && !response.Failed() {
			return errKilled // before the journal has it
		}
		want := must(new(simulator).evaluator().Evaluate(c.t.Context(), must(all.Request(response.ID-1))))
		if !designs[response.ID] || response.Objective != want.Objective {
			c.t.Errorf("unexpected %+v", response)
		}
		delete(designs, response.ID)
		return nil
	})
	if killedAt > 0 && !errors.Is(err, errKilled) || killedAt == 0 && (err != nil || len(designs) > 0) {
		c.t.Fatalf("%d unanswered: %v", len(designs), err)
	}
}

func TestShardsStayBusyThoughLengthsDifferTwentyfold(t *testing.T) {
	inCluster(t, func(c *cluster) {
		const shards = 2
		start := time.Now()
		c.evaluate(c.newSpreader("a", func() {
			for number := range shards {
				c.startShard(number, "a")
			}
		}), openUpTo(100), 0)
		if share := float64(c.busy.Load()) / (shards * workersInAPod) / float64(time.Since(start)); share < 0.9 {
			c.t.Errorf("the workers were busy %.0f%% of the time", 100*share)
		}
		if err := c.dir.RemoveAll(c.t.Context()); err != nil {
			c.t.Fatal(err)
		}
		c.pods.Wait()
		if left := must(c.dir.List(c.t.Context(), "")); len(left) > 0 {
			c.t.Errorf("the shards left %v", left)
		}
	})
}

func TestKillsLoseAndRepeatNothing(t *testing.T) {
	inCluster(t, func(c *cluster) {
		designs := openUpTo(30)
		var evict context.CancelFunc
		c.evaluate(c.newSpreader("a", func() {
			evict = c.startShard(0, "a")
			c.startShard(1, "a")
		}), designs, 22)
		time.Sleep(7 * time.Second) // the shards work on while the search's pod is replaced
		c.evaluate(c.newSpreader("a", func() {}), designs, 12)
		evict()
		c.evaluate(c.newSpreader("a", func() {}), designs, 0)
		if answers := c.sim.answers.Load(); answers != 30 {
			c.t.Errorf("%d evaluations of 30 designs", answers)
		}
	})
}

func TestAnotherEvaluatorsAnswersAreNeverTaken(t *testing.T) {
	inCluster(t, func(c *cluster) {
		var evict context.CancelFunc
		c.evaluate(c.newSpreader("a", func() { evict = c.startShard(0, "a") }), open{1: true}, 0)
		evict()
		c.pods.Wait()
		c.evaluate(c.newSpreader("b", func() { c.startShard(0, "b") }), open{1: true}, 0)
		if answers := c.sim.answers.Load(); answers != 2 {
			c.t.Errorf("%d evaluations", answers)
		}
	})
}

func TestTheSearchWorksAloneOnlyWhileNoShardDoes(t *testing.T) {
	inCluster(t, func(c *cluster) {
		// A pod died before it could take back its heartbeat, and the quota is full.
		if err := shardFolder(c.dir, 0).Write(c.t.Context(), heartbeatPrefix+"1", nil); err != nil {
			c.t.Fatal(err)
		}
		s, alone := c.newSpreader("a", func() {}), 0
		s.TookOver = func() {
			alone++
			if alone == 4 {
				c.startShard(1, "a")
			}
		}
		c.evaluate(s, openUpTo(20), 0)
		if answers := c.sim.answers.Load(); alone < 4 || alone > 5 || answers != 20 {
			c.t.Errorf("it made %d of %d evaluations itself", alone, answers)
		}
	})
}
