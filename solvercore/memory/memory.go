// Package memory keeps the whole process within a limit, whatever allocates: Go, or an engine's C library.
package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ErrLimit is the cause with which [Watch] ends its context.
var ErrLimit = errors.New("the memory limit was reached")

const (
	// heapShare is where Go's collector begins to work harder, so that garbage does not count against the limit.
	heapShare    = 0.75
	pollInterval = 10 * time.Millisecond
	// stoppingPolls is how long the work is expected to go on growing once it has been told to stop.
	stoppingPolls = 3
)

// Default is the limit that follows from the process's cgroup, of either version. It is 0 if there is none.
var Default = sync.OnceValue(func() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		return 0
	}
	return withinContainer(int64(limit))
})

// withinContainer leaves room for the kernel's own use, for an engine's growth while it stops, and for storing the result.
// Those do not shrink with the container, so a small one keeps more than a tenth free.
func withinContainer(limit int64) int64 {
	const minReserve = 96 << 20
	return limit - max(limit/10, min(minReserve, limit/3))
}

// Resident is the process's resident memory in bytes, less the mapped files of the program and its libraries, which the kernel
// can drop and read again. It is 0 where the system does not say.
func Resident() int64 {
	text, _ := os.ReadFile("/proc/self/statm")
	var size, pages, mapped int64
	_, _ = fmt.Sscan(string(text), &size, &pages, &mapped)
	return (pages - mapped) * int64(os.Getpagesize())
}

// Free is what a limit leaves for an engine that counts only its own memory. With no limit it is 0, and otherwise at least 1.
func Free(limit int64) int64 {
	if limit == 0 {
		return 0
	}
	return max(1, limit-Resident())
}

// Watch returns a context that ends with the cause [ErrLimit] just before the process would pass the limit.
// A limit of 0 is none. Call stop when the work has ended.
func Watch(ctx context.Context, limit int64) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if limit == 0 {
		return ctx, func() { cancel(nil) }
	}
	if heap := int64(heapShare * float64(limit)); heap < debug.SetMemoryLimit(-1) {
		debug.SetMemoryLimit(heap)
	}
	go func() {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		trend := trend{last: Resident()}
		for ctx.Err() == nil {
			if trend.forecast(Resident()) > limit {
				cancel(ErrLimit)
			}
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// trend follows the growth from one poll to the next.
type trend struct{ last, growth int64 }

// forecast takes a reading, and returns the memory in use once the work has stopped.
// It counts only growth that has lasted for two polls, since one large allocation is no trend.
func (t *trend) forecast(now int64) int64 {
	growth := max(0, now-t.last)
	lasting := min(growth, t.growth)
	t.last, t.growth = now, growth
	return now + stoppingPolls*lasting
}
