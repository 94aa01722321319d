package throttle

import (
	"testing"
	"time"
)

var start = time.Unix(1e9, 0)

func TestBudgetIsSharedFairly(t *testing.T) {
	for _, test := range []struct{ runs, wantEach int }{{2, 60}, {4, 60}, {12, 20}, {120, 2}} {
		budget := NewBudget(4)
		slots, wakes, grants := make([]Slot, test.runs), make([]time.Time, test.runs), make([]int, test.runs)
		for now := start; now.Before(start.Add(time.Minute)); now = now.Add(50 * time.Millisecond) {
			for run := range test.runs {
				if now.Before(wakes[run]) {
					continue
				}
				granted, next := budget.Take(&slots[run], now, time.Second)
				wakes[run] = next
				if granted {
					grants[run]++
				}
			}
		}
		for run, got := range grants {
			if got != test.wantEach {
				t.Errorf("run %d of %d made %d requests in a minute, want %d", run, test.runs, got, test.wantEach)
			}
		}
	}
}

func TestBurstDelay(t *testing.T) {
	for name, test := range map[string]struct {
		jobs                int
		waited, after, want time.Duration
	}{
		"few Jobs":      {jobs: burstSize},
		"a burst":       {jobs: burstSize + 1, want: 2 * burstLull},
		"a long burst":  {jobs: 100, waited: 10 * time.Second, want: 10 * time.Second},
		"near the cap":  {jobs: 100, waited: maxDelay - time.Second, want: time.Second},
		"endless burst": {jobs: 100, waited: maxDelay},
		"after a lull":  {jobs: 100, after: burstLull},
	} {
		burst := NewBurst()
		for range test.jobs {
			burst.JobCreated(start)
		}
		if got := burst.Delay(start.Add(-test.waited), start.Add(test.after)); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
