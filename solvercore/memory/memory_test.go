package memory

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime/debug"
	"syscall"
	"testing"
	"time"
)

func TestWatchSeesMemoryThatGoDoesNotOwn(t *testing.T) {
	if Resident() == 0 {
		t.Skip("this system has no /proc/self/statm")
	}
	defer debug.SetMemoryLimit(math.MaxInt64)
	const room = 64 << 20
	limit := Resident() + room
	ctx, stop := Watch(t.Context(), limit)
	defer stop()
	if free := Free(limit); free < room/2 || free > 2*room || ctx.Err() != nil {
		t.Fatalf("%d bytes are free, and the context has %v", free, ctx.Err())
	}
	block, err := syscall.Mmap(-1, 0, 2*room, syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Munmap(block) //nolint:errcheck // the test is over
	for at := 0; at < len(block); at += os.Getpagesize() {
		block[at] = 1
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	if cause := context.Cause(ctx); !errors.Is(cause, ErrLimit) {
		t.Errorf("the cause is %v", cause)
	}
}

func TestOnlyLastingGrowthIsForecast(t *testing.T) {
	growing := trend{last: 100}
	for _, step := range []struct{ now, want int64 }{{100, 100}, {500, 500}, {500, 500}, {510, 510}, {520, 550}, {400, 400}} {
		if got := growing.forecast(step.now); got != step.want {
			t.Errorf("at %d the forecast is %d, want %d", step.now, got, step.want)
		}
	}
}

func TestASmallContainerKeepsMoreInReserve(t *testing.T) {
	for container, want := range map[int64]int64{192: 128, 512: 416, 10240: 9216} {
		if got := withinContainer(container<<20) >> 20; got != want {
			t.Errorf("%d MiB gives %d", container, got)
		}
	}
}
