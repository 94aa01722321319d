package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

const (
	answeredTarget = 0.99
	slow           = 500 * time.Millisecond // far more than any of these tiny models should take
)

// variant is a way to solve that must not change the answer.
type variant struct {
	name    string
	options driver.Options
	// warm starts it from the plain solve's solution.
	warm bool
}

func variants() []variant {
	all := []variant{
		{name: "two threads", options: driver.Options{Threads: 2}},
		{name: "a start", warm: true},
		{name: "exact", options: driver.Options{Exact: true}},
	}
	for _, engine := range engines.Auto.Engines {
		all = append(all, variant{name: engine.Title(), options: driver.Options{Engine: engine.Name()}})
		for _, setting := range driver.Settings(engine) {
			all = append(all, variant{name: engine.Title() + ", " + setting.Name, options: driver.Options{Engine: engine.Name(), Params: setting.Params}})
		}
	}
	return all
}

type tally struct {
	solves, answered, exact, wrong int
	cpu                            time.Duration
}

func (t *tally) add(result milp.Result, wrong bool) {
	count := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	t.solves++
	t.cpu += result.CPU
	count(&t.answered, isAnswer(result))
	count(&t.exact, result.Exact)
	count(&t.wrong, wrong)
}

func isAnswer(result milp.Result) bool {
	return result.Status.Proved() && result.Status != milp.InfeasibleOrUnbounded
}

func (t *tally) print(name string) {
	share := func(count int) string { return fmt.Sprintf("%.2f%%", 100*float64(count)/float64(t.solves)) }
	bench.Row(name, t.solves, t.wrong, share(t.answered), share(t.exact), 1000*t.cpu.Seconds()/float64(t.solves))
}

func checkClaims(ctx context.Context) error {
	var (
		total  tally
		byKind = map[string]*tally{}
		all    = variants()
	)
	for seed := *from; seed < *from+*count; seed++ {
		model := milptest.IllScaled(seed)
		truth := milptest.Enumerate(model)
		if byKind[model.Name] == nil {
			byKind[model.Name] = &tally{}
		}
		// Consecutive seeds go through the kinds, so a variant lasts for a round of them.
		turn := int(seed/milptest.IllScaledKinds) % len(all)
		chosen := all[turn : turn+1]
		if *each {
			chosen = all
		}
		var plain milp.Result
		for k, v := range slices.Concat([]variant{{name: "defaults"}}, chosen) {
			v.options.Limits.Time = *limit
			if v.warm {
				v.options.Start = plain.Values
			}
			result, err := engines.Auto.Solve(ctx, model, v.options)
			if err != nil {
				return fmt.Errorf("seed %d with %s: %w", seed, v.name, err)
			}
			if k == 0 {
				plain = result
			}
			wrong := truth.Contradicts(model, result)
			if wrong || !isAnswer(result) {
				log.Printf("seed %d (%s) with %s: false %v: got %+v, and the truth is %+v", seed, model.Name, v.name, wrong, result.Outcome, truth)
			}
			if result.CPU > slow {
				log.Printf("seed %d (%s) with %s took %v", seed, model.Name, v.name, result.CPU)
			}
			total.add(result, wrong)
			byKind[model.Name].add(result, wrong)
		}
		if done := seed + 1 - *from; done%1000 == 0 {
			log.Printf("%d models: %d solves, %d false, %d answered", done, total.solves, total.wrong, total.answered)
		}
	}
	bench.Header("Kind of model", "Solves", "False claims", "Answered", "In exact arithmetic", "Mean CPU ms")
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		byKind[kind].print(kind)
	}
	total.print("All")
	met := total.wrong == 0 && float64(total.answered) >= answeredTarget*float64(total.solves)
	fmt.Printf("\n%d variants. No false claim, and %v%% answered: %s\n", len(all), 100*answeredTarget, bench.Verdict(met))
	return nil
}
