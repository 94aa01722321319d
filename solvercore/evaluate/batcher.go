package evaluate

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Batcher evaluates requests somewhere. It is all that a search knows of its evaluator.
type Batcher interface {
	// EvaluateAll takes requests as it has room for them, and hands each response to done as it arrives, one call at a
	// time and in any order. No two requests that are under way have the same ID.
	// It returns nil only when the channel is closed and every request is answered, and stops at done's first error.
	EvaluateAll(ctx context.Context, requests <-chan Request, done func(Response) error) error
}

// Workers is the [Batcher] that uses this machine.
type Workers struct {
	Evaluator Evaluator
	Count     int
}

// EvaluateAll implements [Batcher].
func (w Workers) EvaluateAll(ctx context.Context, requests <-chan Request, done func(Response) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var handing sync.Mutex
	handOver := func(response Response) error {
		handing.Lock()
		defer handing.Unlock()
		return done(response)
	}
	for range max(w.Count, 1) {
		group.Go(func() error { return w.work(ctx, requests, handOver) })
	}
	return group.Wait()
}

func (w Workers) work(ctx context.Context, requests <-chan Request, done func(Response) error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case request, open := <-requests:
			if !open {
				return nil
			}
			response, err := w.Evaluator.Evaluate(ctx, request)
			if err != nil {
				return err
			}
			if err := done(response); err != nil {
				return err
			}
		}
	}
}
