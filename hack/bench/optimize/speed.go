package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

func usage() (used syscall.Rusage) {
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return used
}

func cpuTime() time.Duration {
	used := usage()
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// proposalTime continues a search, and gives the mean processor time of its last proposals, their learning included.
func proposalTime(in instance, method search.Method, history *search.History, evaluations int) time.Duration {
	const timed = 100
	var start time.Duration
	for len(history.Trials) < evaluations {
		if len(history.Trials) == evaluations-timed {
			start = cpuTime()
		}
		in.evaluate(history, must(method.Propose(context.Background(), history, 1))[0])
	}
	return ((cpuTime() - start) / timed).Round(10 * time.Microsecond)
}

func speed() {
	const short, long = 300, 3000
	bench.Header("Processor time for a proposal", "At 300 evaluations", "At 3,000", "Ratio", "Target: at most 10")
	for _, in := range []instance{thesisCases[0].instance(*firstSeed), tenBars.instance()} {
		if !wanted(in.name) {
			continue
		}
		method, history := auto.New(in.Problem, int64(*firstSeed)), search.NewHistory(in.Problem)
		early := proposalTime(in, method, history, short)
		late := proposalTime(in, method, history, long)
		ratio := late.Seconds() / early.Seconds()
		bench.Row(in.name, early, late, fmt.Sprintf("%.1f", ratio), bench.Verdict(ratio <= long/short))
	}
}

func largeSearch() {
	large := gearStage
	large.tables = []partsTable{{gearStage.tables[0].columns, 100_000, gearStage.tables[0].draw}}
	in := large.instance()
	history, rng := search.NewHistory(in.Problem), rand.New(rand.NewPCG(1, 1))
	for range 4800 {
		in.evaluate(history, in.Random(rng))
	}
	took, peak := proposalTime(in, auto.New(in.Problem, int64(*firstSeed)), history, 5000), usage().Maxrss>>10
	bench.Header("A large search", "A proposal", "Peak memory", "Target: below 1 s and 1 GiB")
	bench.Row("5,000 evaluations, 100,000 rows, 10 constraints", took, fmt.Sprint(peak, " MiB"), bench.Verdict(took < time.Second && peak < 1024))
}

// busyWorkers times whole searches whose evaluations sleep, from 50 ms to 1 s. It needs a quiet machine.
func busyWorkers() {
	const workers, shortest, spread, target = 4, 50 * time.Millisecond, 20, 0.9
	bench.Header("Search", "Workers busy", "Seconds", "Error", "Target: 90%")
	in, _ := floor.solved()
	for _, asynchronous := range []bool{false, true} {
		var busy atomic.Int64
		slow := evaluate.Func(func(ctx context.Context, request evaluate.Request) (evaluate.Response, error) {
			length := time.Duration(float64(shortest) * math.Pow(spread, rand.New(rand.NewPCG(uint64(request.Seed), 1)).Float64()))
			time.Sleep(length)
			busy.Add(int64(length))
			return in.simulate(ctx, request)
		})
		config := in.config(auto.New(in.Problem, int64(*firstSeed)), autoEvaluations)
		config.Batcher, config.Workers, config.Target = evaluate.Workers{Evaluator: slow.Evaluator(0), Count: workers}, workers, nil
		name := "in batches"
		if asynchronous {
			name, config.InFlight = "asynchronous", workers+1
		}
		start := time.Now()
		result := must(optimize.Run(context.Background(), config))
		took := time.Since(start)
		share, verdict := float64(busy.Load())/workers/float64(took), ""
		if asynchronous {
			verdict = bench.Verdict(share >= target)
		}
		bench.Row(name, fmt.Sprintf("%.0f%%", 100*share), took.Round(time.Second).Seconds(), formatError(in.errorAfter(result, autoEvaluations)), verdict)
	}
}
