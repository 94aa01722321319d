//go:build cgo

package engines_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// Seed 231 has an indicator with whole terms and a fractional side, which SCIP alone gets wrong.
func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		model, options := milptest.Random(seed), driver.Options{}
		if seed%2 == 0 { // by way of a file, whose declarations the loader replays
			var file strings.Builder
			if err := model.WriteMPS(&file); err != nil {
				t.Fatal(err)
			}
			model = parse(t, file.String())
		}
		if seed%3 == 0 {
			options.Params = plain
		}
		wantBruteForce(t, scipAlone, seed, model, options)
	}
}

func TestLazyRowsAndGuessesNeverChangeTheAnswer(t *testing.T) {
	lazy := driver.Params{scip.LazyRows: "3", scip.PresolvingEmphasis: "off", scip.HeuristicsEmphasis: "off"}
	for seed := range uint64(100) {
		model := milptest.Random(seed)
		whole, part := make([]float64, len(model.Columns)), make([]float64, len(model.Columns))
		for j, column := range model.Columns {
			whole[j], part[j] = column.Upper+float64(seed%2), []float64{column.Lower, math.NaN()}[j%2]
		}
		wantBruteForce(t, scipAlone, seed, model, driver.Options{Params: lazy, RootHeuristic: func(p driver.Root) {
			p.Complete(whole, 1)
			p.Complete(part, 1)
		}})
	}
	// Only the lazy rows bound this one.
	if got := solve(t, parse(t, "max\n x + y\nst\n x - 2 y <= 1\n 3 y - x <= 4.5\ngen\n y\nend"), driver.Options{Params: lazy}); got.Objective != 16 {
		t.Errorf("got %+v, want 16", got.Outcome)
	}
}

func TestEveryStopKeepsTheSolutionAndTheBound(t *testing.T) {
	model := knapsack(300)
	for want, limits := range map[milp.Status]milp.Limits{
		milp.NodeLimit:   {Nodes: 20},
		milp.GapLimit:    {Gap: 0.05},
		milp.MemoryLimit: {MemoryBytes: 5 << 20},
		milp.Interrupted: {},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var last milp.Progress
		result := solveWith(ctx, t, scipAlone, model, driver.Options{
			Limits: limits,
			Params: driver.Params{scip.SeparatingEmphasis: "off", scip.HeuristicsEmphasis: "fast", "memory/savefac": "1"},
			Progress: func(p milp.Progress) {
				if p.Nodes < last.Nodes || p.Elapsed < last.Elapsed || last.Elapsed > 0 && p.Objective < last.Objective {
					t.Errorf("progress went from %+v to %+v", last, p)
				}
				if last = p; want == milp.Interrupted && p.Gap() < 0.1 {
					cancel()
				}
			},
		})
		cancel()
		if result.Status != want || result.Objective != last.Objective || !(result.Gap() > 0 && result.Gap() < 0.1) {
			t.Errorf("got %+v after %+v, want %s", result.Outcome, last, want)
		}
		if want == milp.NodeLimit && result.Nodes != limits.Nodes {
			t.Errorf("took %d nodes", result.Nodes)
		}
	}
}

// SCIP looks at its clock only between steps, and on 100 jobs by 20 machines one step can take many seconds.
func TestTimeLimitHoldsOnAHugeModel(t *testing.T) {
	manne := publicShop(t, "taillard_layout/ta71.txt")
	start, err := manne.Start(nil)
	if err != nil {
		t.Fatal(err)
	}
	const limit, generous = 300 * time.Millisecond, 5 * time.Second
	result := solve(t, manne.Model, driver.Options{Limits: milp.Limits{Time: limit}, Start: start})
	if result.Status != milp.TimeLimit || result.Values == nil || result.Elapsed < limit || result.Elapsed > generous {
		t.Errorf("got %+v", result.Outcome)
	}
}

func TestResumingFromEachStopReachesTheOptimum(t *testing.T) {
	model := publicModel(t, "miplib3/stein27.mps.gz")
	var result milp.Result
	for _, nodes := range []int64{1, 5, 25, 0} {
		before := result
		result = solve(t, model, driver.Options{Limits: milp.Limits{Nodes: nodes}, Start: before.Values, Params: driver.Params{scip.SeparatingEmphasis: "off"}})
		if result.Bound > 18 || before.Values != nil && result.Objective > before.Objective {
			t.Errorf("got %+v after %+v", result.Outcome, before.Outcome)
		}
	}
	if result.Status != milp.Optimal || result.Objective != 18 {
		t.Errorf("got %+v", result.Outcome)
	}
}

func TestConcurrentSolvesRepeatExactly(t *testing.T) {
	need(t, scipAlone)
	model := knapsack(25)
	var (
		group   errgroup.Group
		results [6]milp.Result
	)
	for k := range results {
		group.Go(func() (err error) {
			params := with(plain, driver.Params{"randomization/permutevars": "true", "randomization/permutationseed": strconv.Itoa(1 + k%2)})
			results[k], err = scipAlone.Solve(t.Context(), model, driver.Options{Seed: int64(k % 2), Params: params})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	for k, result := range results {
		if twin := results[k%2]; result.Nodes != twin.Nodes || result.Iterations != twin.Iterations || result.Objective != results[0].Objective {
			t.Errorf("solve %d gave %+v, and its twin %+v", k, result.Outcome, twin.Outcome)
		}
	}
	if results[0].Iterations == results[1].Iterations {
		t.Error("the seed changed nothing")
	}
}

func TestSearchIsThatOfTheSCIPProgram(t *testing.T) {
	program := filepath.Join(filepath.Dir(os.Getenv(scip.LibraryEnv)), "..", "bin", "scip")
	if _, err := os.Stat(program); err != nil {
		t.Skipf("set %s to a library with its program beside it", scip.LibraryEnv)
	}
	for _, name := range []string{"miplib3/bell5.mps.gz", "highs/infeasible-mip1.mps", "scip/stein27_inf.lp"} {
		script := fmt.Sprintf("read %q optimize quit", fixture.Path(t, "milp", name))
		output, err := exec.CommandContext(t.Context(), program, "-c", script).Output()
		if err != nil {
			t.Fatal(err)
		}
		nodes := solve(t, publicModel(t, name), driver.Options{}).Nodes
		if !regexp.MustCompile(fmt.Sprintf(`Solving Nodes +: (%d\n|\d+ \(total of %[1]d )`, nodes)).Match(output) {
			t.Errorf("%s took %d nodes, but the program says:\n%s", name, nodes, output[max(len(output)-400, 0):])
		}
	}
}

func TestBadOptionsAreBadInput(t *testing.T) {
	need(t, scipAlone)
	for want, options := range map[string]driver.Options{
		"there is no such parameter":         {Params: driver.Params{"no/such": "1"}},
		"Must be in range [-1,2147483647]":   {Params: driver.Params{"separating/maxrounds": "-5"}}, // SCIP's own words
		"invalid syntax":                     {Params: driver.Params{"separating/maxrounds": "many"}},
		"must be default, aggressive":        {Params: driver.Params{scip.HeuristicsEmphasis: "on"}},
		"the start has 1 values for 5":       {Start: []float64{1}},
		"limits must be finite and not nega": {Limits: milp.Limits{Gap: math.NaN()}},
	} {
		if _, err := scipAlone.Solve(t.Context(), knapsack(5), options); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Output from C bypasses os.Stdout, so the noisiest tests are run again in a process of their own.
func TestEnginesPrintNothing(t *testing.T) {
	need(t, scipAlone)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestBadOptionsAreBadInput|TestEngineRefusesAnUnknownParameter|TestDegenerateModels|TestToleranceTraps")
	cmd.Env = append(os.Environ(), "GOCOVERDIR="+t.TempDir())
	output, err := cmd.CombinedOutput()
	if printed, _, _ := bytes.Cut(output, []byte("PASS\n")); err != nil || len(printed) > 0 {
		t.Errorf("%v\n%s", err, output)
	}
}
