package task_test

import (
	"fmt"
	"math"
	"runtime/debug"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/task"
)

func TestLimitsOfATasksSolves(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		task   task.Task
		needed []float64
		want   string
	}{
		"capped by the quickest": {task.Task{Limit: 10 * s, CapFactor: 2, Window: 99 * s}, []float64{20, 4, 9, 1, 9}, "[10 4 8 1 2]"},
		"skipped if slow":        {task.Task{Limit: 10 * s, SkipIfSlow: true, Window: 99 * s}, []float64{20, 1}, "[10]"},
		"cut off by the window":  {task.Task{Limit: 10 * s, Window: 12 * s}, []float64{20, 20, 20}, "[10 2]"},
		"sharing the window":     {task.Task{Limit: 10 * s, Window: 12 * s, RunAll: true}, []float64{2, 20, 20}, "[2 5 5]"},
	} {
		var (
			now  time.Duration
			took []float64
		)
		c.task.Policies = make([]*policy.Policy, len(c.needed))
		_, err := c.task.Sequence(func() time.Duration { return now }, func(_ *policy.Policy, limit, window time.Duration) (task.Run, error) {
			run := trial.Run{Result: milp.Optimal, Seconds: c.needed[len(took)]}
			if allowed := min(limit, window).Seconds(); run.Seconds > allowed {
				run = trial.Run{Result: milp.TimeLimit, Seconds: allowed}
			}
			took = append(took, run.Seconds)
			now += time.Duration(run.Seconds) * s
			return task.Run{Run: run}, nil
		})
		if got := fmt.Sprint(took); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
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

func TestARecordKeepsOnlyABetterSolution(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	local := task.NewLocal(&task.Runner{Solver: engines.Auto, Load: policytest.LoadKnapsack}, 1)
	defer local.Close()
	model := policytest.Knapsack(3)
	optimum := policytest.BruteForce(model)
	for _, known := range []float64{math.Inf(1), -optimum} {
		both := task.Task{Number: 7, Instance: 3, Policies: []*policy.Policy{{}, {Engine: "highs"}}, Window: time.Hour, KnownCost: known}
		if err := local.Submit(t.Context(), both); err != nil {
			t.Fatal(err)
		}
		record := await(t, local)
		if record.Number != 7 || len(record.Runs) != 2 || float64(record.Runs[1].Objective) != optimum || record.Runs[0].Seconds <= 0 {
			t.Fatalf("got %+v", record)
		}
		if kept := record.Solution != nil; kept != (known > 0) || kept && model.Objective(record.Solution.Dense(model)) != optimum {
			t.Errorf("beside a known cost of %v, it has %+v", known, record.Solution)
		}
	}
}

func TestSolvesStopAtTheMemoryLimitAndFewerRunAtOnce(t *testing.T) {
	policytest.NeedEngines(t, engines.Auto)
	defer debug.SetMemoryLimit(math.MaxInt64)
	hard := policytest.Generated(t, "setcover", "4000x2000", 0)
	debug.FreeOSMemory()
	const room = 20 << 20
	runner := &task.Runner{Solver: engines.Auto, MemoryBytes: memory.Resident() + room, Load: func(int) (task.Instance, error) { return hard, nil }}
	local := task.NewLocal(runner, 2)
	defer local.Close()
	for _, engine := range []string{"scip", "highs"} {
		if err := local.Submit(t.Context(), task.Task{Policies: []*policy.Policy{{Engine: engine}}, Window: time.Hour}); err != nil {
			t.Fatal(err)
		}
		if record := await(t, local); record.Runs[0].Result != milp.MemoryLimit || local.Slots() != 1 {
			t.Errorf("%s ended with %s, and there are %d slots", engine, record.Runs[0].Result, local.Slots())
		}
	}
}
