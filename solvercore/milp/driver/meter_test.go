package driver

import (
	"runtime"
	"testing"
	"time"
)

func TestAnotherThreadReadsWorkAndNotWaiting(t *testing.T) {
	const work, wait = 5 * time.Millisecond, 200 * time.Millisecond
	var meter threadMeter
	worked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		meter.start()
		for deadline := time.Now().Add(time.Minute); meter.used() < work && time.Now().Before(deadline); {
			runtime.Gosched()
		}
		close(worked)
		<-t.Context().Done()
	}()
	<-worked
	time.Sleep(wait)
	if used := meter.used(); used < work || used >= wait {
		t.Errorf("got %v", used)
	}
}
