package throttle

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A burst is more than burstSize Jobs created faster than calmRate a second. It is over after burstLull without one.
	burstSize = 20
	calmRate  = 2
	burstLull = 2 * time.Second
	// maxDelay bounds the wait where one burst follows another.
	maxDelay = 2 * time.Minute
)

// Burst notices that many resources have been applied at once, so that the API server's time can go to creating Jobs.
type Burst struct {
	calm  *rate.Limiter
	until atomic.Int64 // in Unix nanoseconds
}

// NewBurst starts calm.
func NewBurst() *Burst { return &Burst{calm: rate.NewLimiter(calmRate, burstSize)} }

// JobCreated counts a Job.
func (b *Burst) JobCreated(now time.Time) {
	if !b.calm.AllowN(now, 1) {
		b.until.Store(now.Add(burstLull).UnixNano())
	}
}

// Delay says how much longer to put off a write that has been waiting since the given time. Zero means to write now.
// The delay doubles, which keeps reconciles few and spreads the writes that follow the burst.
func (b *Burst) Delay(since, now time.Time) time.Duration {
	waited := now.Sub(since)
	if now.UnixNano() >= b.until.Load() || waited >= maxDelay {
		return 0
	}
	return min(max(waited, 2*burstLull), maxDelay-waited)
}
