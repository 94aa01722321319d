// Command policy trains a policy for each family, and times it beside the best tuned open solver.
// At full size it takes many hours; the flags choose a slice.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

var (
	program   = flag.String("solvercore", "bin/solvercore", "the program to time")
	chosen    = flag.String("families", "", "families to run, as name or name:size, with commas between (default: all)")
	budget    = flag.Duration("budget", 20*time.Minute, "training budget for each family")
	trainers  = flag.Int("train-threads", 2, "threads to train on")
	count     = flag.Int("count", 20, "unseen instances to time")
	limit     = flag.Duration("limit", time.Minute, "time limit of each solve")
	larger    = flag.Int("larger", 20, "unseen instances to time one size up")
	peers     = flag.String("baselines", "all", "all, none, or names as the tables print them, with commas between")
	ablate    = flag.Bool("no-network", true, "also train and time a policy with no network")
	asInPaper = flag.Bool("default", true, "run SCIP's default to the limit, as the paper's Table 2 does, even when it is not the fastest")
	threads   = flag.Int("threads", 2, "if above 1, also time the policy on this many threads")
	seed      = flag.Int64("seed", 9101, "seed of the training instances; the unseen ones take the next")
	keep      = flag.String("keep", "", "a folder for the instances and policies, from which a later run takes them")
)

type family struct {
	name, size, larger string
	history            int // instances to train on
	gap                float64
	target             float64 // speed-up over the baseline, for one of the six
}

const (
	overallTarget = 2
	// knapsackSeries is a folder of the public data.
	knapsackSeries = "obj_series_1"
)

var families = []family{
	{"jobshop", "10x10", "11x11", 120, 0, 2},
	{"deliveries", "21", "28", 120, 0.008, 2},
	{"setcover", "600x1000", "700x1000", 120, 0, 1},
	{"auctions", "120x600", "150x750", 120, 0, 1},
	{"facilities", "60x60", "80x80", 120, 0, 1},
	{"indset", "500", "600", 120, 0, 1},
	{"jobshop", "7x7", "", 120, 0, 0},
	{"deliveries", "420", "", 24, 0.008, 0},
	{knapsackSeries, "", "", 35, 0, 0},
}

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func chosenFamilies() (list []family, err error) {
	if *chosen == "" {
		return families, nil
	}
	for entry := range strings.SplitSeq(*chosen, ",") {
		name, size, _ := strings.Cut(entry, ":")
		at := slices.IndexFunc(families, func(f family) bool { return f.name == name && f.size == size })
		if at < 0 {
			at = slices.IndexFunc(families, func(f family) bool { return f.name == name })
		}
		if at < 0 {
			return nil, fmt.Errorf("there is no family %q", name)
		}
		f := families[at]
		f.size = cmp.Or(size, f.size)
		list = append(list, f)
	}
	return list, nil
}

func run(ctx context.Context) error {
	list, err := chosenFamilies()
	if err != nil {
		return err
	}
	if *keep == "" {
		if *keep, err = os.MkdirTemp("", "espalier-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(*keep)
	}
	var speedUps []float64
	for _, f := range list {
		speedUp, err := f.measure(ctx)
		if err != nil {
			return fmt.Errorf("%s %s: %w", f.name, f.size, err)
		}
		if f.target > 0 && speedUp > 0 {
			fmt.Printf("\n%s: %.3gx the baseline. The target is %gx: %s.\n", f.name, speedUp, f.target, bench.Verdict(speedUp >= f.target))
			speedUps = append(speedUps, speedUp)
		}
	}
	if mean := bench.GeometricMean(speedUps); len(speedUps) > 1 {
		fmt.Printf("\nOver %d families: %.3gx. The target over all six is %dx: %s.\n", len(speedUps), mean, overallTarget, bench.Verdict(mean >= overallTarget))
	}
	return nil
}

// measure prints a table for each size, and returns the speed-up at the size that was trained on, or 0 if none was timed.
func (f family) measure(ctx context.Context) (speedUp float64, err error) {
	file, err := f.train(ctx, "auto")
	if err != nil {
		return 0, err
	}
	ours := []side{f.withPolicy("Policy", file, 1)}
	if *ablate {
		without, err := f.train(ctx, "no-network")
		if err != nil {
			return 0, err
		}
		ours = append(ours, f.withPolicy("Policy trained with no network", without, 1))
	}
	if *threads > 1 {
		ours = append(ours, f.withPolicy(fmt.Sprintf("Policy, %d threads", *threads), file, *threads))
	}
	if *count > 0 {
		if speedUp, err = f.compare(ctx, f.size, *count, ours); err != nil {
			return 0, err
		}
	}
	if *larger > 0 && f.larger != "" {
		_, err = f.compare(ctx, f.larger, *larger, ours[:1])
	}
	return speedUp, err
}
