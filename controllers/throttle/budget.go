// Package throttle limits the manager's load on the API server.
package throttle

import (
	"time"

	"golang.org/x/time/rate"
)

// Budget is a rate of requests that all resources share.
type Budget struct{ limiter *rate.Limiter }

// NewBudget allows that many requests a second.
func NewBudget(perSecond float64) *Budget { return &Budget{rate.NewLimiter(rate.Limit(perSecond), 1)} }

// Slot is one resource's place in the queue for a budget.
type Slot struct {
	// Last is the time of the last request.
	Last     time.Time
	reserved time.Time
}

// Take lets the resource make a request now if its time has come, and says when to ask again. Times are
// reserved in order, so n resources each get one every interval, or every n/rate seconds if that is longer.
func (b *Budget) Take(slot *Slot, now time.Time, interval time.Duration) (granted bool, next time.Time) {
	if slot.reserved.IsZero() {
		if earliest := slot.Last.Add(interval); now.Before(earliest) {
			return false, earliest
		}
		slot.reserved = now.Add(b.limiter.ReserveN(now, 1).DelayFrom(now))
	}
	if now.Before(slot.reserved) {
		return false, slot.reserved
	}
	*slot = Slot{Last: now}
	return true, now.Add(interval)
}
