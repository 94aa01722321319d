package driver

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// scripted is an engine that does what a test tells it to, rightly or not.
type scripted struct {
	name string
	run  func(context.Context, Request) (Claim, error)
}

func (e *scripted) Name() string           { return e.name }
func (e *scripted) Title() string          { return e.name }
func (*scripted) Version() (string, error) { return "1", nil }
func (*scripted) Supports(Request) error   { return nil }
func (*scripted) Variation(int) Params     { return nil }
func (e *scripted) Run(ctx context.Context, request Request) (Claim, error) {
	return e.run(ctx, request)
}

// claiming always reports the same points, bound and status.
func claiming(name string, status milp.Status, bound float64, points ...[]float64) *scripted {
	return &scripted{name, func(_ context.Context, request Request) (Claim, error) {
		for _, point := range points {
			request.Solution(point)
		}
		request.Progress(Work{Bound: bound, Nodes: 1})
		return Claim{Status: status}, nil
	}}
}

// cover minimises 2x + 3y over binaries with x + y >= 1.
func cover() *milp.Model {
	m := &milp.Model{}
	m.AddRow("cover", 1, milp.Inf, milp.Term{Column: m.AddBinary("x", 2), Value: 1}, milp.Term{Column: m.AddBinary("y", 3), Value: 1})
	return m
}

var best, secondBest, broken = []float64{1, 0}, []float64{0, 1}, []float64{0, 0}

func solveCover(t *testing.T, solver Solver, options Options) milp.Result {
	t.Helper()
	result, err := solver.Solve(t.Context(), cover(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestClaimsAreJudged(t *testing.T) {
	for name, c := range map[string]struct {
		engine *scripted
		want   milp.Status
		values []float64
		bound  float64
	}{
		"a true optimum":                 {claiming("e", milp.Optimal, 2, secondBest, best), milp.Optimal, best, 2},
		"a stop":                         {claiming("e", milp.NodeLimit, 1, secondBest), milp.NodeLimit, secondBest, 1},
		"a point that breaks a row":      {claiming("e", milp.Optimal, 0, broken), milp.NumericalFailure, nil, -milp.Inf},
		"a bound short of the solution":  {claiming("e", milp.Optimal, 1, best), milp.NumericalFailure, best, -milp.Inf},
		"a bound that a solution beats":  {claiming("e", milp.Optimal, 3, best), milp.NumericalFailure, best, -milp.Inf},
		"infeasible, despite a solution": {claiming("e", milp.Infeasible, milp.Inf, best), milp.NumericalFailure, best, -milp.Inf},
	} {
		got := solveCover(t, Solver{Engines: []Engine{c.engine}}, Options{})
		if got.Status != c.want || !slices.Equal(got.Values, c.values) || got.Bound != c.bound {
			t.Errorf("%s: got %+v with %v", name, got.Outcome, got.Values)
		}
	}
}

func TestTheExactEngineSettlesADoubt(t *testing.T) {
	solver := Solver{Engines: []Engine{claiming("wrong", milp.Optimal, 3, best)}, Exact: claiming("exact", milp.Optimal, 2, best)}
	if got := solveCover(t, solver, Options{}); got.Status != milp.Optimal || !got.Exact || got.Objective != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestALimitHoldsForAnEngineThatIgnoresIt(t *testing.T) {
	deaf := &scripted{"deaf", func(_ context.Context, request Request) (Claim, error) {
		request.Solution(secondBest)
		<-t.Context().Done()
		return Claim{}, nil
	}}
	got := solveCover(t, Solver{Engines: []Engine{deaf}}, Options{Limits: milp.Limits{Time: 500 * time.Millisecond}})
	if got.Status != milp.TimeLimit || !slices.Equal(got.Values, secondBest) {
		t.Errorf("got %+v", got)
	}
}

func TestARaceSharesSolutionsAndEndsAtTheFirstProof(t *testing.T) {
	finder := &scripted{"finder", func(ctx context.Context, request Request) (Claim, error) {
		request.Solution(best)
		<-ctx.Done()
		return Claim{Status: milp.Interrupted}, nil
	}}
	prover := &scripted{"prover", func(_ context.Context, request Request) (Claim, error) {
		for request.Import() == nil {
			time.Sleep(time.Millisecond)
		}
		request.Log("proved\n")
		request.Progress(Work{Bound: 2})
		return Claim{Status: milp.Optimal}, nil
	}}
	var log strings.Builder
	got := solveCover(t, Solver{Engines: []Engine{finder, prover}}, Options{Threads: 2, Log: &log})
	if got.Status != milp.Optimal || got.Engine != "prover" || !slices.Equal(got.Values, best) || log.String() != "[2] proved\n" {
		t.Errorf("got %+v and the log %q", got, &log)
	}
}

func TestNoMoreThreadsRaceThanTheMemoryHolds(t *testing.T) {
	for memoryBytes, want := range map[int64]int32{1: 1, 7000: 2, 1 << 30: 4, 0: 4} {
		var runs atomic.Int32
		counting := &scripted{"counting", func(context.Context, Request) (Claim, error) {
			runs.Add(1)
			return Claim{Status: milp.NodeLimit}, nil
		}}
		solveCover(t, Solver{Engines: []Engine{counting}}, Options{Threads: 4, Limits: milp.Limits{MemoryBytes: memoryBytes}})
		if runs.Load() != want {
			t.Errorf("%d bytes: %d threads ran, want %d", memoryBytes, runs.Load(), want)
		}
	}
}
