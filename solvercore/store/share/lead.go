package share

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const beatsPerPatience = 6

// beat rewrites the shard's heartbeat until stop is called, which deletes it.
func (s *shard) beat(ctx context.Context) (stop func(), err error) {
	heartbeats := s.Dir.Sub(heartbeatsFolder)
	if err := heartbeats.Write(ctx, s.name, nil); err != nil {
		return nil, err
	}
	beating, cancel := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		for count := 0; pause(beating, s.Patience/beatsPerPatience) == nil; count++ {
			_ = heartbeats.Write(beating, s.name, fmt.Append(nil, count)) // at worst a task is done twice
		}
	})
	return sync.OnceFunc(func() {
		cancel()
		heart.Wait()
		_ = heartbeats.Delete(context.WithoutCancel(ctx), s.name) // else the leader only waits longer
	}), nil
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}

// awaitOthers returns when the tasks that others claimed are finished. It does those of the dead itself.
func (s *shard) awaitOthers(ctx context.Context, keys []string, do func(context.Context, string) error) error {
	open := slices.Clone(keys)
	owners := map[string]string{}
	pauses := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, Multiplier: 1.3, MaxInterval: min(time.Second, s.Patience)}
	for {
		// The heartbeats are read first: an owner that finishes and leaves between the two readings is then not taken for dead.
		alive, err := s.alive(ctx)
		if err != nil {
			return err
		}
		finished, err := s.Finished(ctx)
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(key string) bool { return finished[key] || s.mine[key] })
		if len(open) == 0 {
			return nil
		}
		var orphans []string
		for _, key := range open {
			if owners[key] == "" {
				if owners[key], err = s.owner(ctx, key); err != nil {
					return err
				}
			}
			if !alive[owners[key]] {
				s.begin(key)
				orphans = append(orphans, key)
			}
		}
		if orphans == nil {
			err = pause(ctx, pauses.NextBackOff())
		} else {
			err = s.takeOver(ctx, orphans, do)
		}
		if err != nil {
			return err
		}
	}
}

func (s *shard) takeOver(ctx context.Context, orphans []string, do func(context.Context, string) error) error {
	if s.TakingOver != nil {
		s.TakingOver()
	}
	return s.drain(ctx, inOrder(orphans), do)
}

// beat is a heartbeat's version, and when the leader first saw it. The leader's own clock alone counts.
type beat struct {
	version string
	seen    time.Time
}

func (s *shard) alive(ctx context.Context) (map[string]bool, error) {
	heartbeats, err := s.Dir.Sub(heartbeatsFolder).Objects(ctx, "")
	alive := map[string]bool{}
	for _, heartbeat := range heartbeats {
		if s.beats[heartbeat.Name].version != heartbeat.Version {
			s.beats[heartbeat.Name] = beat{version: heartbeat.Version, seen: time.Now()}
		}
		alive[heartbeat.Name] = s.mayBeAlive(heartbeat.Name)
	}
	return alive, err
}

// mayBeAlive judges a shard that has a heartbeat file. It is false for the leader, whose earlier lives are over
// and whose own claims are all begun.
func (s *shard) mayBeAlive(name string) bool {
	last, known := s.beats[name]
	return !strings.HasPrefix(name, "0-") && (!known || time.Since(last.seen) < s.Patience)
}

func (s *shard) owner(ctx context.Context, key string) (string, error) {
	name, err := s.Dir.Sub(claimsFolder).Read(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(name), err
}
