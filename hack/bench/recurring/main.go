// Command recurring trains a policy on the earlier instances of each public family, and times it on the later ones beside
// the fastest open solver. At full size it takes about a day. With -keep, a later run goes on where it stopped.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
)

var (
	program   = flag.String("solvercore", "bin/solvercore", "the program to time")
	chosen    = flag.String("families", "", "families to run, with commas between (default: all)")
	budget    = flag.Duration("budget", 20*time.Minute, "training budget for each family")
	trainers  = flag.Int("train-threads", 2, "threads to train on")
	count     = flag.Int("count", 0, "later instances to time, evenly spaced (default: all)")
	limit     = flag.Duration("limit", time.Minute, "time limit of each solve")
	peers     = flag.String("baselines", "all", "all, or names as the policy benchmark prints them, with commas between")
	extras    = flag.Bool("extras", true, "also time two threads, the best untrained preset, and models with other columns")
	processor = flag.Bool("cpu", false, "count processor time, for a machine that is not quiet; limits stay by the clock")
	keep      = flag.String("keep", "", "a folder for the models, policies and timings, from which a later run takes them")
)

const (
	overallTarget, familyTarget = 2, 1
	// keptTarget is the share of the speed-up that must remain when the columns change.
	keptTarget = 0.9
)

var families = []family{
	{name: "nurses_inrc2", gap: 1e-4},
	{name: "power_rts", gap: 1e-3},
	{name: "hydro_rhs_obj_2", gap: 1e-4},
	{name: "rococo_bnd_1", gap: 1e-4},
	{name: "servers_rhs_1", gap: 1e-4},
	{name: "timetable_udine", gap: 1e-4},
	{name: "lots_trigeiro", gap: 1e-4, byLastLetter: true},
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
	for name := range strings.SplitSeq(*chosen, ",") {
		at := slices.IndexFunc(families, func(f family) bool { return f.name == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no family %q", name)
		}
		list = append(list, families[at])
	}
	return list, nil
}

func run(ctx context.Context) error {
	list, err := chosenFamilies()
	if err != nil {
		return err
	}
	if os.Getenv(fixture.DataEnv) == "" {
		fmt.Printf("Skipped: set %s to the folder of public instances.\n", fixture.DataEnv)
		return nil
	}
	if *keep == "" {
		if *keep, err = os.MkdirTemp("", "espalier-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(*keep)
	}
	var results []result
	for _, f := range list {
		measured, err := f.measure(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		results = append(results, measured)
	}
	printResults(results)
	return nil
}

func printResults(results []result) {
	mean := func(value func(result) float64) float64 {
		var values []float64
		for _, r := range results {
			values = append(values, value(r))
		}
		return bench.GeometricMean(values)
	}
	bench.Header("Family", "Instances", "Baseline finished", "Baseline", "Seconds", "With the policy", "Speed-up", "Target of 1x")
	for _, r := range results {
		bench.Row(r.family, r.instances, r.plain.finished, r.baseline, r.plain.theirs, r.plain.ours, r.plain.speedUp(), bench.Verdict(r.plain.speedUp() >= familyTarget))
	}
	overall := mean(func(r result) float64 { return r.plain.speedUp() })
	fmt.Printf("\nOver %d of %d families: %.3gx. The target is %dx: %s.\n", len(results), len(families), overall, overallTarget, bench.Verdict(overall >= overallTarget))
	if !*extras {
		return
	}
	bench.Header("Family", "Two threads on both sides", "Best untrained preset", "Speed-up over it", "Speed-up with other columns")
	for _, r := range results {
		bench.Row(r.family, r.twoThreads.speedUp(), r.preset, r.overPreset.speedUp(), r.changed.speedUp())
	}
	kept := mean(func(r result) float64 { return r.changed.speedUp() }) / overall
	fmt.Printf("\nWith other columns, %.0f%% of the speed-up remains. The target is %.0f%%: %s.\n", 100*kept, 100*keptTarget, bench.Verdict(kept >= keptTarget))
}
