package optimize_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/space/rules"
)

func TestADesignThatBreaksARuleIsNeverEvaluated(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		problem := problemOf(t, parts(30), plane...)
		var err error
		// About 1% of the space is legal, and the optimum of 0.5 lies on the first rule's boundary.
		if problem.Rules, err = rules.Compile(problem.Space, []string{"x + y <= 2 && x >= 2 * y", "maker == 'A' && size < 11"}); err != nil {
			t.Fatal(err)
		}
		budget := map[string]int{"auto": 40, "mdpso": 900, "navco": 900}[method]
		result := mustRun(t, configOf(method, problem, func(in inputs) evaluate.Response {
			if x, y := in.get("x"), in.get("y"); x+y > 2+1e-9 || x < 2*y-1e-9 || in["maker"] != "A" || in.get("size") >= 11 {
				t.Errorf("%v was evaluated", in)
			}
			return evaluate.Response{Objective: bowl(in).Objective}
		}, budget))
		if best := result.Best().Cost(); best > 0.52 {
			t.Errorf("the best is %v", best)
		}
	})
}

func TestTheLegalDesignsOfASmallSpaceAreExhausted(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		problem := problemOf(t, nil, space.Variable{Name: "a", Max: 1, Step: 0.1}, space.Variable{Name: "b", Values: []float64{0.2, 0.1, 0.7, 4}})
		problem.Rules, _ = rules.Compile(problem.Space, []string{"a + b == 0.8"})
		result := mustRun(t, configOf(method, problem, func(in inputs) evaluate.Response { return evaluate.Response{Objective: in.get("a")} }, 50))
		if result.Stop != optimize.SpaceExhausted || result.Evaluations != 3 || result.Best().Cost() != 0.1 {
			t.Errorf("stopped as %s after %d evaluations", result.Stop, result.Evaluations)
		}
	})
}

// The front of this problem is near + far = 1, up to a constraint that cuts off its last fifth.
func TestSeveralObjectivesGiveTheFront(t *testing.T) {
	problem := problemOf(t, parts(30), plane...)
	problem.Objectives = []evaluate.Objective{{Metric: "near", Reference: new(1.0)}, {Metric: "gain", Maximize: true, Reference: new(-1.0)}}
	problem.Limits = []evaluate.Limit{{Metric: "near", Max: new(0.8)}}
	config := configOf("auto", problem, func(in inputs) evaluate.Response {
		waste := math.Pow(in.get("y")-1, 2) + math.Abs(math.Log(in.get("size")/7))
		return evaluate.Response{NoObjective: true, Metrics: map[string]float64{"near": in.get("x") / 3, "gain": in.get("x")/3 - 1 - waste}}
	}, 70)
	config.BatchSize = 2
	result := mustRun(t, config)
	const ideal = 0.8*0.8/2 + 0.2*0.8
	curve, front := result.Curve(10), result.Front()
	if volume := curve[len(curve)-1].Objective; volume < 0.93*ideal || volume > ideal || len(front) < 15 {
		t.Errorf("%d designs have a hypervolume of %v, want nearly %v", len(front), volume, ideal)
	}
	for _, member := range front {
		for _, trial := range result.Own() {
			if trial != member.Trial && trial.Feasible() && pareto.Covers(trial.Costs, member.Costs) || !member.Feasible() {
				t.Errorf("%v is on the front beside %v", member.Outcome, trial.Outcome)
			}
		}
	}
}

// slowly makes the evaluations take from 1 s to 20 s of the test's own clock.
func slowly(config *optimize.Config, workers int, finished func(id int, length time.Duration)) {
	simulate := evaluate.Func(func(ctx context.Context, request evaluate.Request) (evaluate.Response, error) {
		length := time.Duration(float64(time.Second) * math.Pow(20, float64(request.Seed%1000)/1000))
		select {
		case <-time.After(length):
		case <-ctx.Done():
			return evaluate.Response{}, ctx.Err()
		}
		finished(request.ID, length)
		return bowl(request.Inputs), nil
	})
	config.Batcher, config.InFlight = evaluate.Workers{Evaluator: simulate.Evaluator(0), Count: workers}, workers+1
}

func TestAnAsynchronousSearchKeepsItsWorkersBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var busy atomic.Int64
		config := configOf("auto", problemOf(t, parts(30), plane...), bowl, 100)
		slowly(&config, 4, func(_ int, length time.Duration) { busy.Add(int64(length)) })
		start := time.Now()
		result := mustRun(t, config)
		if share := float64(busy.Load()) / 4 / float64(time.Since(start)); share < 0.9 || result.Evaluations != 100 || result.Best().Cost() > 0.505 {
			t.Errorf("the workers were busy %.0f%% of the time, and %d evaluations reached %v", 100*share, result.Evaluations, result.Best().Cost())
		}
	})
}

func TestAnAsynchronousSearchLosesAndRepeatsNothingWhenItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var finished sync.Map
		config := configOf("auto", problemOf(t, parts(30), plane...), bowl, 40)
		config.Journal = journalIn(t)
		slowly(&config, 3, func(id int, _ time.Duration) {
			if _, repeated := finished.LoadOrStore(id, true); repeated {
				t.Errorf("evaluation %d was repeated", id)
			}
		})
		for attempts := 1; ; attempts++ {
			ctx, cancel := context.WithTimeout(t.Context(), 21*time.Second)
			result, err := optimize.Run(ctx, config)
			cancel()
			if errors.Is(err, context.DeadlineExceeded) {
				continue
			}
			if err != nil || attempts < 3 || len(result.Own()) != 40 {
				t.Fatalf("%d attempts made %d evaluations: %v", attempts, len(result.Own()), err)
			}
			for _, trial := range result.Own() {
				if trial.ID() > 40 {
					t.Errorf("an evaluation has the number %d, so a proposed design was dropped", trial.ID())
				}
			}
			return
		}
	})
}

func TestANoisySearchReportsAMeanWithAnInterval(t *testing.T) {
	const runs, deviation = 6, 0.1
	exact := func(x, y float64) float64 { return (x-2)*(x-2) + (y-1)*(y-1) }
	covered := 0
	for seed := range int64(runs) {
		config := configOf("auto", problemOf(t, nil, plane...), nil, 80)
		config.Seed, config.Noisy = seed, []*bool{nil, new(true)}[seed%2]
		config.Batcher = evaluate.Workers{Evaluator: evaluate.Func(func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
			in, noise := inputs(request.Inputs), rand.New(rand.NewPCG(uint64(request.Seed), 1))
			return evaluate.Response{Objective: exact(in.get("x"), in.get("y")) + deviation*noise.NormFloat64()}, nil
		}).Evaluator(0)}
		result := mustRun(t, config)
		best := result.Best()
		low, high, known := best.Interval(result.History.Aims()[0])
		truth, curve := exact(best.Values[0], best.Values[1]), result.Curve(32)
		if !known || best.Replicates < 6 || truth > deviation || result.Evaluations != 80 || curve[len(curve)-1].Objective != best.Cost() {
			t.Errorf("seed %d: %d replicates gave %v for a design of %v", seed, best.Replicates, best.Cost(), truth)
		}
		if low <= truth && truth <= high {
			covered++
		}
	}
	if covered < runs-1 {
		t.Errorf("%d of %d intervals hold the true value", covered, runs)
	}
}

func TestARoughSimulatorIsRepeatedAtMostOnce(t *testing.T) {
	config := configOf("auto", problemOf(t, nil, plane...), func(in inputs) evaluate.Response {
		return evaluate.Response{Objective: in.get("x") + math.Sin(1e9*(in.get("x")+math.Pi*in.get("y")))}
	}, 70)
	config.Noisy = nil
	result := mustRun(t, config)
	designs := map[string]bool{}
	for _, trial := range result.Own() {
		designs[trial.Key()] = true
	}
	if result.History.Noisy || len(designs) != 69 {
		t.Errorf("70 evaluations had %d designs, and noisy is %v", len(designs), result.History.Noisy)
	}
}

// The variances of the terms are 9 : 1 : 0, so those are the total effects.
func TestImportanceAgreesWithTheVariances(t *testing.T) {
	problem := problemOf(t, parts(30), plane...)
	result := mustRun(t, configOf("auto", problem, func(in inputs) evaluate.Response {
		return evaluate.Response{Objective: 3*in.get("y") - in.get("x")}
	}, 25))
	shares := auto.Importance(result.History, evaluate.ObjectiveName)
	if len(shares) != 4 || shares[0].Input != "y" || math.Abs(shares[0].Share-0.9) > 0.03 || shares[1].Input != "x" || shares[2].Share > 0.01 {
		t.Errorf("got %v", shares)
	}
}
