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
func (stuck) Close()             {}

func (s stuck) Submit(_ context.Context, t task.Task) error {
	s.began <- t.Number
	return nil
}

func (stuck) Await(ctx context.Context) (*task.Record, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// team starts a leader whose own slot is taken, and one helper. It returns when the leader has seen that.
func team(t *testing.T, newExecutor func() pods.Closer) (leader *pods.Executor, kill func()) {
	t.Helper()
	const patience = 4 * time.Second
	dir, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	leader = pods.NewExecutor(stuck{make(chan int, 1)}, dir, patience)
	t.Cleanup(leader.Close)
	ctx, cancel := context.WithCancel(t.Context())
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		helper := pods.Helper{Dir: dir, NewExecutor: newExecutor, Reader: parts.Reader(engines.Auto), Patience: patience}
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
	leader, _ := team(t, func() pods.Closer { return task.NewLocal(runner, 1) })
	submit(t, leader, task.Task{Number: 7, Policies: []*policy.Policy{{}, {Engine: "scip"}}, KnownCost: math.Inf(1)})
	record := await(t, leader)
	if record.Number != 7 || len(record.Runs) != 2 || record.Runs[1].Objective != 9 || record.Solution.Cost != -9 || leader.Helped() != 1 {
		t.Errorf("got %+v", record)
	}
}

func TestAHelpersDeathLosesOnlyItsTask(t *testing.T) {
	began := make(chan int, 1)
	leader, kill := team(t, func() pods.Closer { return stuck{began} })
	submit(t, leader, task.Task{Number: 7})
	<-began
	kill()
	if record := await(t, leader); record.Number != 7 || !record.Lost || leader.Slots() != 1 {
		t.Errorf("got %+v, and %d slots", record, leader.Slots())
	}
}
