package batch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// answerLifetime is how long an answer's file outlives its delivery, so that a kill before the journal has it costs nothing.
const answerLifetime = 20 * time.Second

// Spreader is the [evaluate.Batcher] that has other machines do the work. It gives each request to the least busy [Server]
// whose heartbeat it sees, so shards may come and go, and a quota may admit only some.
//
// After a restart it takes up the orders and answers that it finds, so nothing is lost or repeated. If no shard shows a
// sign of life, perhaps because this very process fills a quota, it does the work itself.
type Spreader struct {
	Dir *store.Dir
	// Digest is the evaluator's.
	Digest string
	// Announce asks for shards to be started on the folder.
	Announce func()
	// Prefetch gives each shard one order more than it has workers, so that none waits for the store.
	Prefetch bool
	// Local has as many workers as each shard. It takes over after MaxSilence without a sign of life, until there is
	// one. TookOver is called each time.
	Local      evaluate.Workers
	MaxSilence time.Duration
	TookOver   func()
}

var _ evaluate.Batcher = Spreader{}

// dispatch is the state of one call of [Spreader.EvaluateAll].
type dispatch struct {
	Spreader
	done func(evaluate.Response) error

	queue  []evaluate.Request
	shards map[int]*remoteShard
	// leftovers are the orders and answers of an earlier attempt, by their requests' digests.
	leftovers map[string]posted
	delivered []posted

	local          chan evaluate.Request
	runningLocally int
	// lastAlive is when some shard was last known to be, and news when anything last happened.
	lastAlive, news time.Time
}

type remoteShard struct {
	heartbeat string
	// heard is when the heartbeat changed. It is zero while there is none.
	heard  time.Time
	orders map[string]evaluate.Request // by ticket
}

// posted is an order or an answer in the store.
type posted struct {
	shard  int
	ticket string
	at     time.Time
}

// EvaluateAll implements [evaluate.Batcher].
func (s Spreader) EvaluateAll(ctx context.Context, requests <-chan evaluate.Request, done func(evaluate.Response) error) error {
	d := &dispatch{
		Spreader: s, done: done, shards: map[int]*remoteShard{}, leftovers: map[string]posted{},
		local: make(chan evaluate.Request, s.Local.Count), lastAlive: time.Now(), news: time.Now(),
	}
	if err := d.open(ctx); err != nil {
		return err
	}
	group, working := errgroup.WithContext(ctx)
	answers := make(chan evaluate.Response, s.Local.Count)
	group.Go(func() error {
		return s.Local.EvaluateAll(working, d.local, func(response evaluate.Response) error {
			answers <- response
			return nil
		})
	})
	group.Go(func() error {
		defer close(d.local)
		return d.run(working, requests, answers)
	})
	err := group.Wait()
	for range len(answers) {
		_ = done(<-answers) // it finished as the work was called off, and the first error stands
	}
	return err
}

func (d *dispatch) open(ctx context.Context) error {
	boxes, err := listMailboxes(ctx, d.Dir)
	if err != nil {
		return err
	}
	for shard, box := range boxes {
		for _, ticket := range slices.Concat(box.orders, box.answers) {
			d.leftovers[digestIn(ticket)] = posted{shard: shard, ticket: ticket}
		}
	}
	if err := d.Dir.Write(ctx, openFile, nil); err != nil {
		return err
	}
	d.Announce()
	return nil
}

// digestOf identifies a request to one evaluator.
func (d *dispatch) digestOf(request evaluate.Request) string {
	encoded, _ := json.Marshal(request) // its inputs are finite numbers and texts
	return fmt.Sprintf("%.10x", sha256.Sum256(append(encoded, d.Digest...)))
}

// A ticket is a time, by which a shard takes its orders in turn, and the request's digest.
func digestIn(ticket string) string { return ticket[strings.LastIndexByte(ticket, '-')+1:] }

func (d *dispatch) run(ctx context.Context, requests <-chan evaluate.Request, answers <-chan evaluate.Response) error {
	poll := time.After(0)
	for requests != nil || d.underWay() > 0 {
		taking := requests
		if len(d.queue) > 2*d.capacity()+len(d.leftovers) {
			taking = nil
		}
		var err error
		select {
		case request, open := <-taking:
			if !open {
				requests = nil
				continue
			}
			d.accept(request)
			poll = time.After(time.Millisecond) // the rest of a batch comes first
		case response := <-answers:
			d.runningLocally--
			poll = time.After(0)
			err = d.done(response)
		case <-poll:
			if err = d.collect(ctx); err == nil {
				err = d.assign(ctx)
			}
			poll = pollAfter(d.news)
		case <-ctx.Done():
			return ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *dispatch) underWay() int {
	count := len(d.queue) + d.runningLocally
	for _, shard := range d.shards {
		count += len(shard.orders)
	}
	return count
}

func (d *dispatch) capacity() int { return max(len(d.shards), 1) * d.Local.Count }

func (d *dispatch) shard(number int) *remoteShard {
	if d.shards[number] == nil {
		d.shards[number] = &remoteShard{orders: map[string]evaluate.Request{}}
	}
	return d.shards[number]
}

func (d *dispatch) accept(request evaluate.Request) {
	d.news = time.Now()
	digest := d.digestOf(request)
	if left, found := d.leftovers[digest]; found {
		delete(d.leftovers, digest)
		d.shard(left.shard).orders[left.ticket] = request
	} else {
		d.queue = append(d.queue, request)
	}
}

func (d *dispatch) isAlive(shard *remoteShard) bool { return time.Since(shard.heard) < d.MaxSilence }

// collect delivers the answers that have come, and takes back the orders of shards that have gone.
func (d *dispatch) collect(ctx context.Context) error {
	boxes, err := listMailboxes(ctx, d.Dir)
	if err != nil {
		return err
	}
	for number := range boxes {
		d.shard(number)
	}
	for number, shard := range d.shards {
		box := boxes[number]
		if box == nil {
			box = &mailbox{}
		}
		if len(box.heartbeats) == 0 {
			shard.heard = time.Time{}
		} else if latest := slices.Max(box.heartbeats); latest != shard.heartbeat {
			shard.heartbeat, shard.heard = latest, time.Now()
		}
		if shard.heard.After(d.lastAlive) {
			d.lastAlive = shard.heard
		}
		for _, ticket := range box.answers {
			if err := d.deliver(ctx, posted{number, ticket, time.Now()}); err != nil {
				return err
			}
		}
		if !d.isAlive(shard) {
			d.takeBack(ctx, number)
		}
	}
	for len(d.delivered) > 0 && time.Since(d.delivered[0].at) >= answerLifetime {
		d.remove(ctx, d.delivered[0])
		d.delivered = d.delivered[1:]
	}
	return nil
}

func (d *dispatch) deliver(ctx context.Context, p posted) error {
	orders := d.shards[p.shard].orders
	if _, awaited := orders[p.ticket]; !awaited {
		return nil
	}
	answer, err := readMessage(ctx, shardFolder(d.Dir, p.shard), answerPrefix+p.ticket)
	if err != nil || answer.Response == nil {
		return err
	}
	delete(orders, p.ticket)
	d.news = time.Now()
	if answer.Response.Failed() {
		// If this is an outage, the requests that check on it and that follow it must get fresh answers.
		d.remove(ctx, p)
		maps.DeleteFunc(d.leftovers, func(_ string, left posted) bool { return left.ticket < p.ticket })
	} else {
		d.delivered = append(d.delivered, p)
	}
	return d.done(*answer.Response)
}

// remove deletes the order first, or a shard could take it for a new one. Files left behind go with the folder.
func (d *dispatch) remove(ctx context.Context, p posted) {
	folder := shardFolder(d.Dir, p.shard)
	if folder.Delete(ctx, orderPrefix+p.ticket) == nil {
		_ = folder.Delete(ctx, answerPrefix+p.ticket)
	}
}

func (d *dispatch) takeBack(ctx context.Context, number int) {
	orders := d.shards[number].orders
	for _, ticket := range slices.Backward(slices.Sorted(maps.Keys(orders))) {
		d.remove(ctx, posted{shard: number, ticket: ticket})
		d.queue = slices.Insert(d.queue, 0, orders[ticket])
	}
	clear(orders)
}

// assign hands out the queue, as far as there is room.
func (d *dispatch) assign(ctx context.Context) error {
	room := d.Local.Count
	if d.Prefetch || len(d.queue) > d.capacity() {
		room++
	}
	var writing errgroup.Group
	writing.SetLimit(parallelFiles)
	for len(d.queue) > 0 {
		request := d.queue[0]
		if number, found := d.leastBusy(room); found {
			ticket := fmt.Sprintf("%020d-%s", time.Now().UnixNano(), d.digestOf(request))
			d.shards[number].orders[ticket] = request
			order := message{Evaluator: d.Digest, Request: &request}
			writing.Go(func() error { return order.write(ctx, shardFolder(d.Dir, number), orderPrefix+ticket) })
		} else if time.Since(d.lastAlive) >= d.MaxSilence && d.runningLocally < d.Local.Count {
			d.TookOver()
			d.runningLocally++
			d.local <- request
		} else {
			break
		}
		d.queue = d.queue[1:]
	}
	return writing.Wait()
}

// leastBusy finds a live shard that has fewer orders than the limit.
func (d *dispatch) leastBusy(limit int) (best int, found bool) {
	for number, shard := range d.shards {
		if d.isAlive(shard) && len(shard.orders) < limit {
			best, found, limit = number, true, len(shard.orders)
		}
	}
	return best, found
}
