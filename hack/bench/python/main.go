// Command python times a solve from Pyomo and PuLP beside the same library calling the same engine directly,
// and the fixed cost of a small solve beside the scip program.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

var (
	program = flag.String("solvercore", "bin/solvercore", "the program to time")
	before  = flag.String("before", "", "an earlier solvercore, whose fixed cost is timed too")
	only    = flag.String("only", "", "time only the rows that match this, such as 'fixed' or 'PuLP 4.*highs.* 100$'")
	useCPU  = flag.Bool("cpu", false, "compare processor time, for a machine that is not quiet")
)

// The targets.
const (
	allowedSeconds, allowedShare = 0.1, 0.05
	allowedFixedCost             = 20 * time.Millisecond
)

func main() {
	flag.Parse()
	ctx, wanted := context.Background(), regexp.MustCompile(*only)
	if wanted.MatchString("fixed") {
		if err := fixedCost(ctx); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
	bench.Header("Library", "Engine", "Columns", "Directly, s", "Through Espalier, s", "Allowed, s", "Target")
	for _, columns := range []int{100, 500_000} {
		for _, library := range []struct{ name, module, toolSet string }{
			{"Pyomo", "pyomo", "python"}, {"PuLP 3", "pulp", "python"}, {"PuLP 4", "pulp", "pulp4"},
		} {
			for _, engine := range []string{"scip", "highs"} {
				if !wanted.MatchString(fmt.Sprint(library.name, " ", engine, " ", columns)) {
					continue
				}
				direct, ours, err := roundTrip(ctx, library.toolSet, library.module, engine, columns)
				if err != nil {
					log.Fatalf("%s, %s, %d columns: %v", library.name, engine, columns, err)
				}
				allowed := direct*(1+allowedShare) + allowedSeconds
				bench.Row(library.name, engine, columns, direct, ours, allowed, bench.Verdict(ours <= allowed))
			}
		}
	}
}

func roundTrip(ctx context.Context, toolSet, library, engine string, columns int) (direct, ours float64, err error) {
	scip, err := bench.Peer(ctx, "engines", "scip")
	if err != nil {
		return 0, 0, err
	}
	solvercore, err := filepath.Abs(*program)
	if err != nil {
		return 0, 0, err
	}
	cmd, err := bench.Peer(ctx, toolSet, "python", "hack/bench/python/round_trip.py", library, engine, strconv.Itoa(columns), scip.Path)
	if err != nil {
		return 0, 0, err
	}
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "PYTHONPATH=python", "ESPALIER_SOLVERCORE="+solvercore), os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return 0, 0, err
	}
	var times struct{ Direct, Espalier struct{ Wall, CPU float64 } }
	err = json.Unmarshal(printed, &times)
	if *useCPU {
		return times.Direct.CPU, times.Espalier.CPU, err
	}
	return times.Direct.Wall, times.Espalier.Wall, err
}

// fixedCost solves a model of two columns, in turns.
func fixedCost(ctx context.Context) error {
	const repeats = 41
	folder, err := os.MkdirTemp("", "espalier-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	task := bench.Task{Path: filepath.Join(folder, "small.lp"), Maximize: true, Limit: time.Minute}
	if err := os.WriteFile(task.Path, []byte("max\n 3 x + 2 y\nst\n 2 x + 3 y <= 7\n x - y <= 2\ngeneral\n x y\nend\n"), 0o600); err != nil {
		return err
	}
	type side struct {
		name         string
		solve        bench.Solver
		milliseconds []float64
	}
	sides := []*side{
		{name: "scip", solve: bench.SCIP()},
		{name: "solvercore, one thread", solve: bench.Solvercore(*program, "--threads", "1")},
		{name: "solvercore, all cores", solve: bench.Solvercore(*program, "--threads", "0")},
	}
	if *before != "" {
		sides = append(sides, &side{name: *before, solve: bench.Solvercore(*before)})
	}
	for range repeats {
		for _, s := range sides {
			solve, err := s.solve(ctx, task)
			if err != nil {
				return err
			}
			taken := solve.Wall
			if *useCPU {
				taken = solve.CPU
			}
			s.milliseconds = append(s.milliseconds, taken.Seconds()*1000)
		}
	}
	bench.Header("Program", "Whole process, ms", "Over scip, ms", "Target")
	scip := bench.Median(sides[0].milliseconds)
	bench.Row(sides[0].name, scip, "", "")
	for _, s := range sides[1:] {
		median := bench.Median(s.milliseconds)
		bench.Row(s.name, median, median-scip, bench.Verdict(median-scip <= allowedFixedCost.Seconds()*1000))
	}
	return nil
}
