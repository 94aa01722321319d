package batch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// errClosed ends a server's work when the search has no more need of it.
var errClosed = errors.New("the search has ended")

// Server is a shard that evaluates what a [Spreader] orders from it, for as long as the search goes on.
type Server struct {
	Dir   *store.Dir
	Shard int
	// Digest is the evaluator's.
	Digest  string
	Workers evaluate.Workers
	// Answered, if it is set, is told of each stored response, one call at a time.
	Answered func(evaluate.Response)

	mutex sync.Mutex
	// taken maps the IDs of the requests in hand to their tickets.
	taken map[int]string
	news  time.Time
}

// Run returns nil once the search has ended. What finishes as ctx ends is still stored.
func (s *Server) Run(ctx context.Context) error {
	s.taken, s.news = map[int]string{}, time.Now()
	folder, requests := shardFolder(s.Dir, s.Shard), make(chan evaluate.Request)
	group, working := errgroup.WithContext(ctx)
	group.Go(func() error { return s.fetch(working, folder, requests) })
	group.Go(func() error {
		return s.Workers.EvaluateAll(working, requests, func(response evaluate.Response) error {
			return s.answer(context.WithoutCancel(ctx), folder, response)
		})
	})
	err := group.Wait()
	ctx = context.WithoutCancel(ctx)
	if errors.Is(err, errClosed) {
		return folder.RemoveAll(ctx)
	}
	// With no heartbeat, the search gives this shard's orders to others at once.
	heartbeats, _ := folder.List(ctx, heartbeatPrefix)
	for _, name := range heartbeats {
		_ = folder.Delete(ctx, name)
	}
	return err
}

// fetch keeps up the heartbeat, and hands the workers each order that is new.
func (s *Server) fetch(ctx context.Context, folder *store.Dir, requests chan<- evaluate.Request) error {
	var queue []evaluate.Request
	var lastBeat time.Time
	poll := time.After(0)
	for {
		sending, next := requests, evaluate.Request{}
		if len(queue) > 0 {
			next = queue[0]
		} else {
			sending = nil
		}
		select {
		case sending <- next:
			queue = queue[1:]
			continue
		case <-poll:
		case <-ctx.Done():
			return ctx.Err()
		}
		box, orders, err := s.newOrders(ctx, folder)
		if err != nil {
			return err
		}
		queue = append(queue, orders...)
		// The search removes the heartbeat with the whole folder when it ends.
		if time.Since(lastBeat) >= heartbeatInterval || len(box.heartbeats) == 0 {
			if err := s.beat(ctx, folder, box.heartbeats); err != nil {
				return err
			}
			lastBeat = time.Now()
		}
		s.mutex.Lock()
		poll = pollAfter(s.news)
		s.mutex.Unlock()
	}
}

func (s *Server) beat(ctx context.Context, folder *store.Dir, earlier []string) error {
	if _, err := s.Dir.Read(ctx, openFile); errors.Is(err, fs.ErrNotExist) {
		return errClosed
	}
	if err := folder.Write(ctx, fmt.Sprintf("%s%020d", heartbeatPrefix, time.Now().UnixNano()), nil); err != nil {
		return err
	}
	for _, name := range earlier {
		_ = folder.Delete(ctx, name) // the next beat tries again
	}
	return nil
}

func (s *Server) newOrders(ctx context.Context, folder *store.Dir) (box mailbox, requests []evaluate.Request, err error) {
	s.mutex.Lock()
	inHand := slices.Collect(maps.Values(s.taken)) // before the listing, which may show an order that is answered meanwhile
	s.mutex.Unlock()
	names, err := folder.List(ctx, "")
	if err != nil {
		return box, nil, err
	}
	for _, name := range names {
		box.add(name)
	}
	for _, ticket := range box.orders {
		if slices.Contains(inHand, ticket) || slices.Contains(box.answers, ticket) {
			continue
		}
		order, err := readMessage(ctx, folder, orderPrefix+ticket)
		switch {
		case err != nil:
			return box, nil, err
		case order.Request == nil:
		case order.Evaluator != s.Digest:
			return box, nil, input.Errorf("the evaluator's files are not those that the OptimizeRun started with")
		case s.take(order.Request.ID, ticket):
			requests = append(requests, *order.Request)
		}
	}
	return box, requests, nil
}

// take leaves an order for later if one with the same ID is in hand.
func (s *Server) take(id int, ticket string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, busy := s.taken[id]; busy {
		return false
	}
	s.taken[id], s.news = ticket, time.Now()
	return true
}

func (s *Server) answer(ctx context.Context, folder *store.Dir, response evaluate.Response) error {
	s.mutex.Lock()
	ticket := s.taken[response.ID]
	s.mutex.Unlock()
	if err := (message{Response: &response}).write(ctx, folder, answerPrefix+ticket); err != nil {
		return err
	}
	_ = folder.Delete(ctx, orderPrefix+ticket) // the search deletes one that is left
	s.mutex.Lock()
	delete(s.taken, response.ID)
	s.news = time.Now()
	s.mutex.Unlock()
	if s.Answered != nil {
		s.Answered(response)
	}
	return nil
}
