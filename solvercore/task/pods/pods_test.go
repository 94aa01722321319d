package pods_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
	"github.com/espalier-ops/espalier/solvercore/task/pods"
)

// stuck is an executor whose tasks never end.
type stuck struct{ began chan int }

func (stuck) Slots() int         { return 1 }
func (stuck) Now() time.Duration { return 0 }

func (s stuck) Submit(_ context.Context, t task.Task) error {
	s.began <- t.Number
	return nil
}

func (stuck) Await(ctx context.Context) (*task.Record, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// waiting is an executor whose tasks end when it is told.
type waiting struct {
	stuck
	ended chan int
}

func (w waiting) Await(ctx context.Context) (*task.Record, error) {
	select {
	case number := <-w.ended:
		return &task.Record{Number: number, Name: "week"}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

const patience = 4 * time.Second

func newFolder(t *testing.T) *store.Dir {
	t.Helper()
	dir, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func lead(t *testing.T, dir *store.Dir) *pods.Executor {
	leader := pods.NewExecutor(stuck{make(chan int, 1)}, dir, patience)
	t.Cleanup(leader.Close)
	return leader
}

// team starts a leader whose own slot is taken, and one helper. It returns when the leader has seen that.
func team(t *testing.T, dir *store.Dir, executor task.Executor) (leader *pods.Executor, kill func()) {
	t.Helper()
	leader = lead(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		helper := pods.Helper{Dir: dir, Executor: executor, Reader: parts.Reader(engines.Auto), Patience: patience}
		helper.Finished = func(context.Context) bool { return false }
		if err := helper.Work(ctx); ctx.Err() == nil {
			t.Errorf("the helper ended with %v", err)
		}
	}()
	kill = func() {
		cancel()
		<-gone
	}
	t.Cleanup(kill)
	for leader.Slots() < 2 {
		time.Sleep(10 * time.Millisecond)
	}
	submit(t, leader, task.Task{})
	return leader, kill
}

func submit(t *testing.T, executor task.Executor, job task.Task) {
	t.Helper()
	job.Window = time.Minute
	if err := executor.Submit(t.Context(), job); err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, executor task.Executor) *task.Record {
	t.Helper()
	for {
		record, err := executor.Await(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if record != nil {
			return record
		}
	}
}

func TestAHelperRunsAWholeComparison(t *testing.T) {
	if _, err := engines.Auto.Engines[0].Version(); err != nil {
		t.Skip(err)
	}
	runner := &task.Runner{Solver: engines.Auto, Load: func(int) (task.Instance, error) {
		model, err := milp.Read(strings.NewReader("Maximize\n 4 a + 5 b + 6 c\nSubject To\n 3 a + 4 b + 5 c <= 7\nBinary\n a b c\nEnd\n"), "knapsack")
		return task.Instance{Model: model}, err
	}}
	local := task.NewLocal(runner, 1)
	t.Cleanup(local.Close)
	leader, _ := team(t, newFolder(t), local)
	submit(t, leader, task.Task{Number: 7, Policies: []*policy.Policy{{}, {Engine: "scip"}}, KnownCost: math.Inf(1)})
	record := await(t, leader)
	if record.Number != 7 || len(record.Runs) != 2 || record.Runs[1].Objective != 9 || record.Solution.Cost != -9 || leader.Helped() != 1 {
		t.Errorf("got %+v", record)
	}
}

func TestAHelpersDeathLosesOnlyItsTask(t *testing.T) {
	began := make(chan int, 1)
	leader, kill := team(t, newFolder(t), stuck{began})
	submit(t, leader, task.Task{Number: 7})
	<-began
	kill()
	if record := await(t, leader); record.Number != 7 || !record.Lost || leader.Slots() != 1 {
		t.Errorf("got %+v, and %d slots", record, leader.Slots())
	}
}

func TestALeadersDeathLosesNoHelpersTask(t *testing.T) {
	for name, endsBetweenLeaders := range map[string]bool{"ended": true, "under way": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, helper := newFolder(t), waiting{stuck{make(chan int, 1)}, make(chan int)}
			first, _ := team(t, dir, helper)
			submit(t, first, task.Task{Number: 7, Label: []byte("a race")})
			number := <-helper.began
			first.Close()
			if endsBetweenLeaders {
				helper.ended <- number
			}
			second := lead(t, dir)
			if !endsBetweenLeaders {
				time.Sleep(patience + time.Second) // by when it has heard the helper, and would have given up a dead one's task
				if slots := second.Slots(); slots != 1 {
					t.Errorf("there are %d slots, though the helper is busy", slots)
				}
				helper.ended <- number
			}
			if record := await(t, second); string(record.Inherited) != "a race" || record.Name != "week" {
				t.Errorf("got %+v", record)
			}
		})
	}
}
