package batch

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

const (
	// unsavedLimit is how many responses may wait for the store before the workers do.
	unsavedLimit = 1024
	// refreshInterval is the least time between two looks at what the other shards have done.
	refreshInterval = time.Second
)

// ErrTooManyFailures says that the whole batch has passed its limit on failed evaluations.
var ErrTooManyFailures = errors.New("too many evaluations failed")

// Shard is one machine's part of a batch: every Count-th block, from the block numbered Index.
type Shard struct {
	Designs Designs
	Ledger  *Ledger
	// Guard has the workers. The shard gives it a control.
	Guard        evaluate.Guard
	Goal         evaluate.Goal
	Index, Count int
	// MaxFailures is how many evaluations may fail in the whole batch.
	MaxFailures int
}

// openBlock is a block with designs under way. Only the goroutine that saves changes it.
type openBlock struct {
	number    int
	responses []*evaluate.Response
}

// job is one design on its way from the feeder, through a worker, to the store.
type job struct {
	block    *openBlock
	offset   int
	response evaluate.Response
}

// Run evaluates the shard's designs that the ledger lacks. Each response is stored as soon as the store
// is free, together with any others that are waiting. When ctx ends, what has finished is still stored.
// On a nil return, the ledger has been refreshed: of several shards, at least one then finds it complete.
func (s Shard) Run(ctx context.Context) error {
	if err := s.checkFailures(); err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if s.Count > 1 {
		go s.watchOthers(running, stop)
	}

	if err := s.findControl(ctx); err != nil {
		return err
	}
	requests, finished := make(chan evaluate.Request), make(chan job, unsavedLimit)
	var underWay sync.Map // the jobs, by their requests' IDs
	work, working := errgroup.WithContext(running)
	work.Go(func() error { return s.feed(working, requests, &underWay) })
	work.Go(func() error {
		return s.Guard.EvaluateAll(working, requests, func(response evaluate.Response) error {
			value, _ := underWay.LoadAndDelete(response.ID)
			done := value.(job)
			done.response = response
			done.response.Error = s.Goal.Judge(response, evaluate.Shape{}).Error
			finished <- done
			return nil
		})
	})
	go func() {
		if err := work.Wait(); err != nil {
			stop(err)
		}
		close(finished)
	}()

	for first := range finished {
		if err := cmp.Or(s.save(context.WithoutCancel(ctx), first, finished), s.checkFailures()); err != nil {
			stop(err)
		}
	}
	if err := context.Cause(running); err != nil {
		return err
	}
	return cmp.Or(s.Ledger.Refresh(ctx), s.checkFailures())
}

// findControl takes a success from an earlier attempt, by which an outage that is still going on can be told.
func (s *Shard) findControl(ctx context.Context) error {
	index, err := s.Ledger.someSuccess(ctx)
	if err != nil || index < 0 {
		return err
	}
	control, err := s.Designs.Request(index)
	s.Guard.Control = &control
	return err
}

func (s Shard) checkFailures() error {
	if s.Ledger.Counts().Failed > s.MaxFailures {
		return ErrTooManyFailures
	}
	return nil
}

// watchOthers keeps the counts those of the whole batch. It spends at most a twentieth of its time listing.
func (s Shard) watchOthers(ctx context.Context, stop context.CancelCauseFunc) {
	for wait := refreshInterval; sleep(ctx, wait) == nil; {
		start := time.Now()
		_ = s.Ledger.Refresh(ctx) // a store that stays away fails the next write
		if err := s.checkFailures(); err != nil {
			stop(err)
		}
		wait = max(refreshInterval, 20*time.Since(start))
	}
}

func (s Shard) feed(ctx context.Context, requests chan<- evaluate.Request, underWay *sync.Map) error {
	ledger := s.Ledger
	for number := s.Index; number < len(ledger.blocks); number += s.Count {
		if ledger.fileOf(number).Finished == ledger.sizeOf(number) {
			continue
		}
		responses, err := ledger.read(ctx, number)
		if err != nil {
			return err
		}
		block := &openBlock{number, responses}
		for offset, response := range responses {
			if response != nil {
				continue
			}
			request, err := s.Designs.Request(number*ledger.blockSize + offset)
			if err != nil {
				return err
			}
			underWay.Store(request.ID, job{block: block, offset: offset})
			select {
			case requests <- request:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	close(requests)
	return nil
}

// save stores one finished job and all that wait behind it.
func (s Shard) save(ctx context.Context, first job, finished <-chan job) error {
	changed := map[*openBlock]bool{}
	add := func(done job) {
		done.block.responses[done.offset] = &done.response
		changed[done.block] = true
	}
	add(first)
	for range len(finished) {
		add(<-finished)
	}
	var writing errgroup.Group
	writing.SetLimit(parallelFiles)
	for block := range changed {
		writing.Go(func() error { return s.Ledger.write(ctx, block.number, block.responses) })
	}
	return writing.Wait()
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
