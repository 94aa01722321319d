// Command optimize measures OptimizeRun's methods against their targets, the thesis and five peers.
//
// The peers are slow, so their finished runs are kept in a file and never repeated. They can be filled in over several sittings.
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

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// defaultFirstSeed is above every seed that was used in tuning.
const defaultFirstSeed = 101

var (
	parts         = flag.String("parts", "run-peers,peers,basins,listed,engineering,auto,noise,workers,speed,large,navco,study", "the parts to run")
	cases         = flag.String("cases", "", "a regular expression that picks cases by name")
	public        = flag.String("public", publicProblems, "the problems on which to meet the peers")
	seeds         = flag.Int("seeds", 10, "seeds for each case")
	firstSeed     = flag.Int("first-seed", defaultFirstSeed, "the first of them; tune on lower ones")
	studySeeds    = flag.Int("study-seeds", 3, "seeds for each row of the cycle-weight study")
	peerSeeds     = flag.Int("peer-seeds", 3, "seeds that run-peers gives each peer; kept runs count")
	peerBudget    = flag.Int("peer-budget", 200, "evaluations in each of those runs; 100 fills in the first table only")
	peerNames     = flag.String("peers", "", "a regular expression that picks the peers for run-peers")
	peerFile      = flag.String("peer-runs", "hack/bench/optimize/peers.jsonl", "the file that keeps the peers' runs")
	resultsFolder = flag.String("results", filepath.Join(must(os.UserCacheDir()), "espalier", "bench-optimize"), "the folder that keeps reference optima")
)

func main() {
	flag.Parse()
	known := map[string]func(){
		"run-peers": runPeers, "peers": againstPeers, "basins": autoOnManyBasins, "listed": autoOnListedChoices, "engineering": autoOnEngineering, "auto": autoOnThesisCases,
		"noise": noisySearches, "workers": busyWorkers, "speed": speed, "large": largeSearch, "navco": navcoOnThesisCases, "study": cycleStudy,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if known[part] == nil {
			check(fmt.Errorf("there is no part called %q", part))
		}
		known[part]()
	}
}

// resolution ends a run on an engineering problem once it is this near the optimum, a tenth of the target.
const resolution = 0.001

// config searches with one evaluation at a time.
func (in instance) config(method search.Method, evaluations int) optimize.Config {
	config := optimize.Config{
		Problem: in.Problem, NewMethod: func() search.Method { return method },
		Batcher: evaluate.Workers{Evaluator: in.simulate.Evaluator(0)}, MaxEvaluations: evaluations,
	}
	if in.relative {
		config.Target = new(in.optimum + in.Aims()[0].Cost(resolution*math.Abs(in.optimum)))
	}
	return config
}

func (in instance) run(method search.Method, evaluations int) *optimize.Result {
	return must(optimize.Run(context.Background(), in.config(method, evaluations)))
}

func (in instance) evaluate(history *search.History, design space.Design) *search.Trial {
	response := must(in.simulate(context.Background(), evaluate.Request{Inputs: in.Inputs(design)}))
	return history.Add(search.Evaluation{Design: design, Response: response})
}

func wanted(name string) bool { return must(regexp.MatchString(*cases, name)) }

func overSeeds[T any](count int, measure func(seed int) T) (results []T) {
	for i := range count {
		results = append(results, measure(*firstSeed+i))
	}
	return results
}
