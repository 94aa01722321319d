package methods_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/methods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/policytest"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// trainForReal counts its budget in processor time, so that a busy machine changes nothing.
// It returns the policy as a solve would read it from its file.
func trainForReal(t *testing.T, spec methods.Spec, instances train.Instances, budget time.Duration) (*policy.Policy, learn.Report) {
	t.Helper()
	policytest.NeedEngines(t, engines.Auto)
	method, err := spec.Method()
	if err != nil {
		t.Fatal(err)
	}
	local := task.NewLocal(&task.Runner{Solver: engines.Auto, Load: instances.Load, ProcessorTime: 1}, 1)
	defer local.Close()
	options := train.Options{Method: method, Solver: engines.Auto, Executor: local, Budget: budget, Scratch: t.TempDir()}
	p, report, err := train.Train(t.Context(), instances, options)
	if err != nil {
		t.Fatal(err)
	}
	data, err := p.Encode()
	if err == nil {
		p, err = parts.Reader(engines.Auto).Decode("policy", data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p, report
}

func solve(t *testing.T, p *policy.Policy, instance task.Instance, params driver.Params) (milp.Result, *policy.Use) {
	t.Helper()
	options := driver.Options{Start: instance.Start, Params: params}
	use := p.Apply(engines.Auto, instance.Model, &options)
	result, err := engines.Auto.Solve(t.Context(), instance.Model, options)
	if err != nil || result.Status != milp.Optimal {
		t.Fatalf("got %+v, %v", result.Outcome, err)
	}
	return result, use
}

func TestTheDefaultTrainingLearnsToSolveJobShopsWithLessWork(t *testing.T) {
	shop := func(i int) task.Instance { return policytest.Generated(t, "jobshop", "6x5", i) }
	instances := train.Instances{Count: 30, Load: func(i int) (task.Instance, error) { return shop(i), nil }}
	p, report := trainForReal(t, methods.Spec{}, instances, 8*time.Second)
	if p.Untrained() || p.SpeedUp == nil || p.SpeedUp.Ratio < 1.5 {
		t.Fatal(report.Summary)
	}
	t.Log(report.Summary)
	var with, without time.Duration
	for unseen := 100; unseen < 105; unseen++ {
		trained, _ := solve(t, p, shop(unseen), nil)
		plain, _ := solve(t, &policy.Policy{}, shop(unseen), nil)
		if math.Abs(trained.Objective-plain.Objective) > 1e-6 {
			t.Errorf("the optimum is %v with the policy and %v without", trained.Objective, plain.Objective)
		}
		with += trained.CPU
		without += plain.CPU
	}
	if with >= without {
		t.Errorf("unseen shops take %v of processor time with the policy and %v without", with, without)
	}
}

// The training ends on counts, long before its budget.
func TestThePapersMethodKeepsANetworkThatBranches(t *testing.T) {
	spec := methods.Spec{Name: methods.Paper, SampleGoals: learn.Counts{Train: 64, Validation: 8, Test: 8}}
	p, report := trainForReal(t, spec, train.Instances{Count: train.MinInstances, Load: policytest.LoadKnapsack}, time.Hour)
	if !slices.Equal(report.Parts, []string{"settings", "branching"}) || report.Test == nil || p.SpeedUp == nil || p.SpeedUp.Instances < 4 {
		t.Fatalf("got %+v", report)
	}
	unseen, _ := policytest.LoadKnapsack(100)
	result, use := solve(t, p, unseen, policytest.QuickSettings())
	if decisions := use.Decisions.Load(); result.Objective != policytest.BruteForce(unseen.Model) || decisions == 0 || decisions > result.Nodes {
		t.Errorf("the network made %d decisions in %d nodes, for the objective %v", decisions, result.Nodes, result.Objective)
	}
}

func TestAFamilyThatNeverBranches(t *testing.T) {
	instances := train.Instances{Count: train.MinInstances, Load: func(i int) (task.Instance, error) {
		model := &milp.Model{}
		model.AddInteger("x", float64(i), 99, 1)
		return task.Instance{Model: model}, nil
	}}
	p, report := trainForReal(t, methods.Spec{Name: methods.Paper}, instances, time.Hour)
	if !report.NeverBranches || !p.Untrained() || !strings.Contains(report.Summary, "never branches") {
		t.Errorf("got %+v", report)
	}
}

func TestInstancesThatOutlastTheBudget(t *testing.T) {
	instances := train.Instances{Count: 20, Load: func(i int) (task.Instance, error) { return policytest.Generated(t, "jobshop", "15x15", i), nil }}
	p, report := trainForReal(t, methods.Spec{Name: methods.Paper}, instances, 300*time.Millisecond)
	if report.NeverBranches || !p.Untrained() || !strings.Contains(report.Summary, "larger budget") || report.Seconds > 3 { // one root takes longer
		t.Errorf("got %+v", report)
	}
}
