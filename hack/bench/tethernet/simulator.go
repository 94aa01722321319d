package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/tethernet"
)

// sampleSeed was not used while the simulator was written.
const sampleSeed = 2027

func nominal(seed uint64) tethernet.Options {
	return tethernet.Options{Target: tethernet.Scenarios()[0], Seed: seed}
}

// sampleDesigns draws a Latin hypercube from the whole space of the co-design study.
func sampleDesigns(count int) ([]tethernet.Design, error) {
	problem, err := tethernet.Builtin().New(nil)
	if err != nil {
		return nil, err
	}
	sample, err := batch.Sample(&space.Space{Catalog: problem.Catalog, Variables: problem.Variables}, batch.LatinHypercube, count, 1, sampleSeed)
	if err != nil {
		return nil, err
	}
	designs := make([]tethernet.Design, count)
	for i := range designs {
		request, err := sample.Request(i)
		if err != nil {
			return nil, err
		}
		if designs[i], err = tethernet.DesignOf(request); err != nil {
			return nil, err
		}
	}
	return designs, nil
}

// captureSeconds is the processor time of one whole capture.
func captureSeconds(design tethernet.Design, options tethernet.Options) float64 {
	used := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	start := used()
	tethernet.Simulate(design, options)
	return used() - start
}

func drawBaseline(_ context.Context, s *settings) error {
	path := filepath.Join(s.out, "baseline.png")
	fmt.Printf("\nThe baseline's frames: %s\n", path)
	return drawFrames(tethernet.Record(tethernet.Baseline(), nominal(1), 10), path)
}

func timeCaptures(context.Context, *settings) error {
	designs, err := sampleDesigns(36)
	if err != nil {
		return err
	}
	var all []float64
	byKnots := map[int][]float64{}
	for i, design := range designs {
		seconds := captureSeconds(design, nominal(uint64(i)))
		all, byKnots[design.Knots] = append(all, seconds), append(byKnots[design.Knots], seconds)
	}
	bench.Header("A 35 s capture", "Designs", "Mean core-seconds", "Most", "Target: 0.25")
	for _, knots := range []int{9, 11, 13} {
		bench.Row(fmt.Sprintf("%d by %[1]d knots", knots), len(byKnots[knots]), stat.Mean(byKnots[knots], nil), slices.Max(byKnots[knots]), "")
	}
	bench.Row("all", len(all), stat.Mean(all, nil), slices.Max(all), bench.Verdict(stat.Mean(all, nil) <= 0.25))
	return nil
}

func halveTheStep(ctx context.Context, s *settings) error {
	designs, err := sampleDesigns(s.designs)
	if err != nil {
		return err
	}
	captures := make([][2]tethernet.Capture, len(designs))
	var flights errgroup.Group
	flights.SetLimit(runtime.GOMAXPROCS(0))
	for i, design := range designs {
		flights.Go(func() error {
			options := nominal(uint64(i))
			for ; options.Halvings < 2 && ctx.Err() == nil; options.Halvings++ {
				captures[i][options.Halvings] = tethernet.Simulate(design, options)
			}
			return ctx.Err()
		})
	}
	if err := flights.Wait(); err != nil {
		return err
	}

	var changes, penetrations []float64
	var fuelKept, verdictKept, bothKept, captured int
	for _, pair := range captures {
		change, same := 100*math.Abs(pair[0].Fuel/pair[1].Fuel-1), pair[0].Succeeded() == pair[1].Succeeded()
		changes, penetrations = append(changes, change), append(penetrations, 1000*pair[0].Penetration)
		fuelKept += count(change < 1)
		verdictKept += count(same)
		bothKept += count(change < 1 && same)
		captured += count(pair[0].Succeeded())
	}
	bench.Header(fmt.Sprintf("Halving the step on %d designs", len(designs)), "Measured", "Target", "")
	share := func(what string, kept int) {
		bench.Row(what, percent(float64(kept)/float64(len(designs))), "95%", bench.Verdict(100*kept >= 95*len(designs)))
	}
	share("fuel moves by under 1%", fuelKept)
	share("the verdict stays", verdictKept)
	share("both", bothKept)
	bench.Row("change in fuel: median, most", fmt.Sprintf("%.2f%%, %.2f%%", bench.Median(changes), slices.Max(changes)), "", "")
	bench.Row("deepest penetration: median, most", fmt.Sprintf("%.0f mm, %.0f mm", bench.Median(penetrations), slices.Max(penetrations)), "", "")
	bench.Row("designs that capture", percent(float64(captured)/float64(len(designs))), "", "")
	return nil
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
