// Command optimize measures OptimizeRun's methods against their targets, the thesis and three peers.
//
// A peer's finished runs are kept outside the repository and never repeated, so the peers can be
// filled in over several sittings.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// firstSeed is above every seed that was used in tuning.
const firstSeed = 101

var (
	parts         = flag.String("parts", "auto,engineering,navco,study,speed", "the parts to run")
	cases         = flag.String("cases", "", "a regular expression that picks cases by name")
	seeds         = flag.Int("seeds", 10, "seeds for each case")
	studySeeds    = flag.Int("study-seeds", 3, "seeds for each row of the cycle-weight study")
	peerSeeds     = flag.Int("peer-seeds", 10, "seeds to run TPE and CMA-ES on; kept runs count as well")
	gpSeeds       = flag.Int("gp-seeds", 1, "seeds to run Optuna's GP sampler on, at 1 to 5 minutes each; kept runs count as well")
	resultsFolder = flag.String("results", filepath.Join(must(os.UserCacheDir()), "espalier", "bench-optimize"), "the folder that keeps peers' runs and reference optima")
)

func main() {
	flag.Parse()
	known := map[string]func(){"auto": autoOnThesisCases, "engineering": autoOnEngineering, "navco": navcoOnThesisCases, "study": cycleStudy, "speed": speed}
	for part := range strings.SplitSeq(*parts, ",") {
		if known[part] == nil {
			check(fmt.Errorf("there is no part called %q", part))
		}
		known[part]()
	}
}

// resolution ends a run on an engineering problem once it is this near the optimum, a tenth of the target.
const resolution = 0.001

// run searches with one evaluation at a time.
func (in instance) run(method search.Method, evaluations int) *optimize.Result {
	var target *float64
	if gap := resolution * math.Abs(in.optimum); in.relative && in.Maximize {
		target = new(in.optimum - gap)
	} else if in.relative {
		target = new(in.optimum + gap)
	}
	return must(optimize.Run(context.Background(), optimize.Config{
		Problem: in.Problem, Method: func(int) search.Method { return method },
		Batcher: evaluate.Workers{Evaluator: in.simulate.Evaluator(0)}, MaxEvaluations: evaluations, Target: target,
	}))
}

func (in instance) evaluate(history *search.History, design space.Design) *search.Trial {
	return history.Add(design, must(in.simulate(context.Background(), evaluate.Request{Inputs: in.Inputs(design)})))
}

func wanted(name string) bool { return must(regexp.MatchString(*cases, name)) }

func overSeeds[T any](count int, measure func(seed int) T) (results []T) {
	for i := range count {
		results = append(results, measure(firstSeed+i))
	}
	return results
}

func usage() (used syscall.Rusage) {
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return used
}

func cpuTime() time.Duration {
	used := usage()
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
