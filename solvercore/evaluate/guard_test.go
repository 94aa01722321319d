package evaluate

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// licensed is a simulator that needs a licence to start, and cannot mesh some designs. Its time is the test's own clock.
type licensed struct {
	from, until  time.Time
	asksForRetry bool
	isBad        func(id int) bool
	calls        atomic.Int64
}

func (l *licensed) simulate(_ context.Context, request Request) (Response, error) {
	l.calls.Add(1)
	if now := time.Now(); !now.Before(l.from) && now.Before(l.until) {
		time.Sleep(time.Millisecond)
		return Response{Error: "no licence", Retry: l.asksForRetry}, nil
	}
	time.Sleep(time.Duration(1+rand.New(rand.NewPCG(uint64(request.ID), 1)).IntN(20)) * time.Second)
	if l.isBad(request.ID) {
		return Response{Error: "mesh failed"}, nil
	}
	return Response{}, nil
}

// run returns each design's error.
func (l *licensed) run(t *testing.T, workers, count int, limit time.Duration) (map[int]string, error) {
	outcomes := map[int]string{}
	guard := Guard{Batcher: Workers{Func(l.simulate).Evaluator(0), workers}, OutageLimit: limit}
	return outcomes, guard.EvaluateAll(t.Context(), numbered(count), func(response Response) error {
		if _, repeated := outcomes[response.ID]; repeated {
			t.Errorf("design %d was handed over twice", response.ID)
		}
		outcomes[response.ID] = response.Error
		return nil
	})
}

func TestAnOutageIsNeverADesignsFailure(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		workers, asksForRetry := 1+rng.IntN(8), rng.IntN(2) == 0
		begins, lasts := time.Duration(45+rng.IntN(60))*time.Second, time.Duration(5+rng.IntN(600))*time.Second
		synctest.Test(t, func(t *testing.T) {
			l := &licensed{from: time.Now().Add(begins), until: time.Now().Add(begins + lasts), asksForRetry: asksForRetry}
			l.isBad = func(id int) bool { return id%7 == 3 || id > 60 && id < 90 }
			outcomes, err := l.run(t, workers, 150, time.Hour)
			if err != nil || len(outcomes) != 150 {
				t.Fatalf("%d outcomes: %v", len(outcomes), err)
			}
			for id, text := range outcomes {
				if (text == "mesh failed") != l.isBad(id) || text == "no licence" {
					t.Errorf("with %d workers and an outage of %v at %v, design %d gave %q", workers, lasts, begins, id, text)
				}
			}
		})
	}
}

func TestALongOutageStopsTheWorkAndLeavesItsDesignsOpen(t *testing.T) {
	for _, count := range []int{14, 100} { // the first has only two designs left when the outage begins
		for _, asksForRetry := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				l := &licensed{from: time.Now().Add(time.Hour), until: time.Now().Add(100 * time.Hour), asksForRetry: asksForRetry}
				l.isBad = func(id int) bool {
					if id == 11 {
						l.from = time.Now()
					}
					return false
				}
				outcomes, err := l.run(t, 1, count, 10*time.Minute)
				if waited := time.Since(l.from); !errors.Is(err, ErrUnavailable) || len(outcomes) != 12 || waited.Round(time.Minute) != 10*time.Minute {
					t.Errorf("%d outcomes after %v: %v", len(outcomes), waited, err)
				}
				if calls := l.calls.Load(); calls > 50 {
					t.Errorf("%d calls are no backing off", calls)
				}
			})
		}
	}
}

func TestARegionOfBadDesignsCostsFewControls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &licensed{isBad: func(id int) bool { return id > 0 }}
		if outcomes, err := l.run(t, 1, 1000, 0); err != nil || len(outcomes) != 1000 || l.calls.Load() > 1012 {
			t.Errorf("%d outcomes took %d calls: %v", len(outcomes), l.calls.Load(), err)
		}
	})
}
