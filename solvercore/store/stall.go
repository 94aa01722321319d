package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

// stallLimit is how long a server may send nothing. A slow transfer that keeps moving has no limit.
var stallLimit = time.Minute

// minUploadRate, in bytes a second, sets the time for an upload, whose progress the clients do not show.
const minUploadRate = 64 << 10

var errStalled = errors.New("timed out")

// stallGuard ends a request's context when the server has been silent for too long.
// That also ends a client's own retries, which for Google's store go on for ever.
type stallGuard struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

func newStallGuard(ctx context.Context, limit time.Duration) (context.Context, *stallGuard) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(errStalled) })
	return ctx, &stallGuard{ctx: ctx, cancel: cancel, timer: timer, limit: limit}
}

// guard sets no limit for a local disk, where a request cannot be ended anyway.
func (d *Dir) guard(ctx context.Context, limit time.Duration) (context.Context, *stallGuard) {
	if d.disk != "" {
		limit = math.MaxInt64
	}
	return newStallGuard(ctx, limit)
}

// restart gives the server the whole limit again.
func (g *stallGuard) restart() { g.timer.Reset(g.limit) }

func (g *stallGuard) end() {
	g.timer.Stop()
	g.cancel(nil)
}

// explain replaces the error of a request that the guard ended.
func (g *stallGuard) explain(err error) error {
	if err != nil && errors.Is(context.Cause(g.ctx), errStalled) {
		return fmt.Errorf("%w: the server gave no usable answer for %v", errStalled, g.limit)
	}
	return err
}

// body guards each read of a response, but not the caller's time between reads. Closing it ends the guard.
func (g *stallGuard) body(content io.ReadCloser) io.ReadCloser {
	g.timer.Stop()
	return guardedBody{content, g}
}

type guardedBody struct {
	content io.ReadCloser
	guard   *stallGuard
}

func (b guardedBody) Read(data []byte) (int, error) {
	b.guard.restart()
	n, err := b.content.Read(data)
	b.guard.timer.Stop()
	return n, b.guard.explain(err)
}

func (b guardedBody) Close() error {
	defer b.guard.end()
	return b.content.Close()
}
