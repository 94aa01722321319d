package driver

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// threadMeter measures one thread's processor time. Another thread can read it, as it must for an engine that does not
// stop: on a throttled or busy machine the wall clock would overstate that many times.
type threadMeter struct {
	mu sync.Mutex
	// clock is 0 until the meter has started.
	clock  int32
	before time.Duration
}

// start is called on the thread, which must stay locked.
func (m *threadMeter) start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	const perThreadScheduler = 6 // Linux's encoding of a thread's clock, as pthread_getcpuclockid gives it
	m.clock = int32(^unix.Gettid()<<3 | perThreadScheduler)
	m.before = m.read()
}

func (m *threadMeter) used() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.clock == 0 {
		return 0
	}
	return m.read() - m.before
}

func (m *threadMeter) read() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(m.clock, &now) // the clocks of the process's own threads always exist
	return time.Duration(now.Nano())
}
