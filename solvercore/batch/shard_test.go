package batch

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

var testSpace = newSpace(3, space.Variable{Name: "x", Max: 1})

func testDesigns(count int) Designs { return must(Sample(testSpace, LatinHypercube, count, 1, 4)) }

func newDir(t *testing.T) *store.Dir {
	dir := must(store.OpenDir(t.Context(), t.TempDir()))
	t.Cleanup(func() { dir.Close() })
	return dir
}

// thinnest is the least x for which the simulator succeeds.
const thinnest = 0.1

// simulator counts its answers. It fails for a tenth of the designs, and has a metric that only some report.
type simulator struct {
	answers atomic.Int64
	// before, if it is set, runs first and may call the evaluation off.
	before func(ctx context.Context, request evaluate.Request) error
}

func (s *simulator) evaluator() evaluate.Evaluator {
	return evaluate.Func(func(ctx context.Context, request evaluate.Request) (evaluate.Response, error) {
		if s.before != nil {
			if err := s.before(ctx, request); err != nil {
				return evaluate.Response{}, err
			}
		}
		s.answers.Add(1)
		x := request.Inputs["x"].(float64)
		switch {
		case x < thinnest:
			return evaluate.Failure(request.ID, "=too thin,\n\"%d\"", request.ID), nil
		case x > 0.9:
			return evaluate.Response{Objective: x, Constraints: []float64{-1}, Metrics: map[string]float64{"rare": float64(request.Seed)}}, nil
		}
		return evaluate.Response{Objective: x, Constraints: []float64{0.5 - x}}, nil
	}).Evaluator(0)
}

// newShard starts afresh from the store, as a new pod does.
func newShard(dir *store.Dir, designs Designs, sim *simulator, index, count int) Shard {
	return Shard{
		Designs: designs, Ledger: must(OpenLedger(context.Background(), dir, designs.Len())),
		Guard: evaluate.Guard{Batcher: evaluate.Workers{Evaluator: sim.evaluator(), Count: 3}}, Index: index, Count: count, MaxFailures: designs.Len(),
	}
}

func tableOf(t *testing.T, shard Shard) string {
	t.Helper()
	var text bytes.Buffer
	if !shard.Ledger.Complete() {
		t.Fatalf("only %+v", shard.Ledger.Counts())
	}
	best := must(shard.Ledger.WriteTable(t.Context(), &text, shard.Designs, testSpace.Names(), evaluate.Goal{})).Best[0].Request
	if x := best.Inputs["x"].(float64); x < 0.5 || x > 0.5+1/float64(shard.Designs.Len()) {
		t.Errorf("the best design has x = %g, and not the lowest that is feasible", x)
	}
	return text.String()
}

func unbrokenTable(t *testing.T, count int) string {
	t.Helper()
	shard := newShard(newDir(t), testDesigns(count), new(simulator), 0, 1)
	if err := shard.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tableOf(t, shard)
}

func TestTableIsTheSameHoweverItIsSharded(t *testing.T) {
	const count = 40
	want := unbrokenTable(t, count)
	rows := must(evaluate.NewTableReader("result", strings.NewReader(want), evaluate.Goal{}))
	for index := range count {
		design, match := testSpace.Locate(must(rows.Next()).Inputs)
		if match != space.Found || design.Values[0] != must(testDesigns(count).Request(index)).Inputs["x"] {
			t.Fatalf("row %d is %+v", index+1, design)
		}
	}
	for _, shards := range []int{2, 7, 50} {
		// A shard that ends on failures repeats a success as its control. Nothing else is evaluated twice.
		var seen sync.Map
		var controls atomic.Int64
		dir, sim := newDir(t), &simulator{before: func(_ context.Context, request evaluate.Request) error {
			x := request.Inputs["x"].(float64)
			if _, repeated := seen.LoadOrStore(x, true); repeated && x >= thinnest {
				controls.Add(1)
			}
			return nil
		}}
		var running sync.WaitGroup
		var merged atomic.Int64
		for index := range shards {
			running.Go(func() {
				shard := newShard(dir, testDesigns(count), sim, index, shards)
				if err := shard.Run(t.Context()); err != nil {
					t.Error(err)
				} else if shard.Ledger.Complete() && tableOf(t, shard) == want {
					merged.Add(1)
				}
			})
		}
		running.Wait()
		if merged.Load() == 0 || sim.answers.Load()-controls.Load() != count || controls.Load() > int64(shards) {
			t.Errorf("%d shards: %d wrote the right table, after %d evaluations", shards, merged.Load(), sim.answers.Load())
		}
	}
}

// An interruption loses no success. It may lose the latest failures, which nothing has yet told from an outage.
func TestInterruptedShardsKeepTheirWork(t *testing.T) {
	const count = 1030 // blocks of two, so that some are left half done
	const latestFailures = 5
	dir, sim := newDir(t), new(simulator)
	var shard Shard
	var recording sync.Mutex
	succeeded := map[int]bool{}
	for _, attempt := range []struct{ index, shards, stopAt int }{{0, 2, 101}, {1, 2, 208}, {2, 3, 333}, {0, 1, 2 * count}} {
		ctx, interrupt := context.WithCancel(t.Context())
		controls, failures := 0, 0
		sim.before = func(_ context.Context, request evaluate.Request) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if sim.answers.Load() >= int64(attempt.stopAt) {
				interrupt() // this evaluation still finishes, and must be kept
			}
			recording.Lock()
			defer recording.Unlock()
			switch {
			case succeeded[request.ID]:
				controls++
			case request.Inputs["x"].(float64) < thinnest:
				failures++
			default:
				succeeded[request.ID] = true
			}
			return nil
		}
		shard = newShard(dir, testDesigns(count), sim, attempt.index, attempt.shards)
		failedBefore := shard.Ledger.Counts().Failed
		if err := shard.Run(ctx); errors.Is(err, context.Canceled) != (attempt.stopAt < count) {
			t.Fatalf("%+v: %v", attempt, err)
		}
		interrupt()

		stored := must(OpenLedger(t.Context(), dir, count)).Counts()
		if stored.Finished-stored.Failed != len(succeeded) {
			t.Errorf("%+v: %d designs succeeded, and the store has %+v", attempt, len(succeeded), stored)
		}
		if lost := failures - (stored.Failed - failedBefore); lost > latestFailures || lost > 0 && attempt.stopAt > count {
			t.Errorf("%+v: %d failures were lost or repeated", attempt, lost)
		}
		if controls > 1 {
			t.Errorf("%+v: %d successes were repeated, where one control is enough", attempt, controls)
		}
	}
	if tableOf(t, shard) != unbrokenTable(t, count) {
		t.Error("the table differs from that of an unbroken run")
	}
}

// A kill gives no time to save, so a response must reach the store while a slower design is still under way.
func TestResponsesAreStoredAtOnce(t *testing.T) {
	dir, release := newDir(t), make(chan struct{})
	sim := &simulator{before: func(_ context.Context, request evaluate.Request) error {
		if request.ID > 5 {
			<-release
			return context.Canceled
		}
		request.Inputs["x"] = 0.5 // a failure would wait for the next success
		return nil
	}}
	var running sync.WaitGroup
	running.Go(func() { _ = newShard(dir, testDesigns(5000), sim, 0, 1).Run(t.Context()) })
	defer running.Wait()
	defer close(release)
	eventually(t, func() bool { return must(OpenLedger(t.Context(), dir, 5000)).Counts().Finished == 5 })
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}

func TestFailuresInOneShardStopAnother(t *testing.T) {
	dir := newDir(t)
	hanging := newShard(dir, testDesigns(200), &simulator{before: func(ctx context.Context, _ evaluate.Request) error {
		<-ctx.Done()
		return ctx.Err()
	}}, 0, 2)
	failing := newShard(dir, testDesigns(200), new(simulator), 1, 2)
	hanging.MaxFailures, failing.MaxFailures = 2, 2
	stopped := make(chan error)
	go func() { stopped <- hanging.Run(t.Context()) }()
	for _, err := range []error{failing.Run(t.Context()), <-stopped} {
		if !errors.Is(err, ErrTooManyFailures) {
			t.Errorf("got %v", err)
		}
	}
	failures := must(hanging.Ledger.Failures(t.Context(), 2))
	if len(failures) != 2 || !failures[0].Failed() || failures[0].ID >= failures[1].ID {
		t.Errorf("failures %+v", failures)
	}
}

func TestDamagedAndNewerBlocks(t *testing.T) {
	dir, sim := newDir(t), new(simulator)
	runAndMerge := func() error {
		shard := newShard(dir, testDesigns(4), sim, 0, 1)
		err := shard.Run(t.Context())
		_, mergeErr := shard.Ledger.WriteTable(t.Context(), new(bytes.Buffer), shard.Designs, nil, evaluate.Goal{})
		return errors.Join(err, mergeErr)
	}
	overwrite := func(text string) {
		if err := errors.Join(runAndMerge(), dir.Write(t.Context(), must(dir.List(t.Context(), "blocks/"))[0], []byte(text))); err != nil {
			t.Fatal(err)
		}
	}
	overwrite(`{"formatVersion": 1, "respon`)
	if err := runAndMerge(); err == nil || input.IsError(err) {
		t.Errorf("a damaged block must ask for a retry, but gave %v", err)
	}
	overwrite(`{"formatVersion": 3}`)
	if err := runAndMerge(); sim.answers.Load() != 5 || !input.IsError(err) || !strings.Contains(err.Error(), "version 3") {
		t.Errorf("after %d evaluations, a newer block gave %v", sim.answers.Load(), err)
	}
}

func TestAnAnswerThatLacksConstraintsIsNotFeasibleWhereverItComes(t *testing.T) {
	shard := newShard(newDir(t), testDesigns(4), new(simulator), 0, 1)
	shard.Guard.Batcher = evaluate.Workers{Evaluator: evaluate.Func(func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
		if request.ID == 1 {
			return evaluate.Response{Objective: -100}, nil
		}
		return evaluate.Response{Objective: float64(request.ID), Constraints: []float64{-1}}, nil
	}).Evaluator(0)}
	if err := shard.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	var table bytes.Buffer
	summary := must(shard.Ledger.WriteTable(t.Context(), &table, shard.Designs, nil, evaluate.Goal{}))
	if summary.Best[0].Request.ID != 2 || summary.Failed != 1 || !strings.Contains(table.String(), ",-100,false,") {
		t.Errorf("got %+v from\n%s", summary, &table)
	}
}
