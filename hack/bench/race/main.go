// Command race times an untrained solve on two threads beside each engine alone on one, on the public families.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
)

const (
	target = 1.1 // the race's time over the faster engine's, at most
	// leastGap is asked for first. Where neither engine reaches it in time, all are timed to a gap that one has reached.
	leastGap = 1e-4
)

var (
	program   = flag.String("solvercore", "bin/solvercore", "the program to time")
	only      = flag.String("only", "*", "the families whose folder matches this pattern")
	instances = flag.Int("instances", 5, "the last so many instances of each family")
	limit     = flag.Duration("limit", time.Minute, "time limit of one engine alone")
)

func main() {
	flag.Parse()
	if err := compareAll(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func compareAll(ctx context.Context) error {
	data := os.Getenv(fixture.DataEnv)
	if data == "" {
		log.Printf("%s is not set, so there is nothing to time", fixture.DataEnv)
		return nil
	}
	folders, err := filepath.Glob(filepath.Join(data, "families", *only))
	if err != nil {
		return err
	}
	bench.Header("Instance", "Gap", "Faster engine", "Alone s", "Race s", "Ratio")
	var ratios []float64
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.mps.gz")) // the pattern is valid
		for _, path := range paths[max(len(paths)-*instances, 0):] {
			ratio, err := compare(ctx, path)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			ratios = append(ratios, ratio)
		}
	}
	mean := bench.GeometricMean(ratios)
	fmt.Printf("\nGeometric mean %.3g, with a target of at most %v: %s\n", mean, target, bench.Verdict(mean <= target))
	return nil
}

func compare(ctx context.Context, path string) (ratio float64, err error) {
	task := bench.Task{Path: path, Gap: leastGap, Limit: *limit}
	engine, alone, err := fasterEngine(ctx, task)
	if err == nil && !alone.Finished {
		task.Gap, task.Limit = math.Min(1.01*alone.Gap(), 0.99), 2**limit
		engine, alone, err = fasterEngine(ctx, task)
	}
	if err != nil {
		return 0, err
	}
	task.Limit = 4 * *limit
	race, err := bench.Solvercore(*program, "--threads", "2")(ctx, task)
	ratio = race.Wall.Seconds() / alone.Wall.Seconds()
	bench.Row(filepath.Base(path), task.Gap, engine, alone.Wall.Seconds(), race.Wall.Seconds(), ratio)
	return ratio, err
}

// fasterEngine gives the second engine only as long as the first has taken. If neither finishes, the smaller gap wins.
func fasterEngine(ctx context.Context, task bench.Task) (name string, best bench.Solve, err error) {
	for _, engine := range []string{"highs", "scip"} {
		s, err := bench.Solvercore(*program, "--threads", "1", "--engine", engine)(ctx, task)
		if err != nil {
			return "", s, err
		}
		sooner := s.Finished && (!best.Finished || s.Wall < best.Wall)
		if name == "" || sooner || !best.Finished && s.Gap() < best.Gap() {
			name, best = engine, s
		}
		if s.Finished {
			task.Limit = s.Wall.Round(time.Millisecond)
		}
	}
	return name, best, nil
}
