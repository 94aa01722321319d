package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
)

// choosingInstances decide which of several rivals is the fastest.
const choosingInstances = 3

// result is what was measured on one family.
type result struct {
	family, baseline, preset               string
	instances                              int
	plain, twoThreads, overPreset, changed duel
}

// duel holds two sides' geometric mean times, and how many instances the rival finished.
type duel struct {
	theirs, ours float64
	finished     int
}

func (d duel) speedUp() float64 { return d.theirs / d.ours }

func withPolicy(name, file string, threads int) bench.Named {
	return bench.Named{Name: name, Solver: bench.Solvercore(*program, "--policy", file, "--threads", fmt.Sprint(threads))}
}

func (f family) measure(ctx context.Context) (r result, err error) {
	if err := os.MkdirAll(f.path("timings"), 0o755); err != nil {
		return r, err
	}
	earlier, later, err := f.split()
	if err != nil {
		return r, err
	}
	file, err := f.train(ctx, earlier)
	if err != nil {
		return r, err
	}
	tasks, err := f.unpack(later)
	if err != nil {
		return r, err
	}
	baselines, err := bench.Baselines(*peers)
	if err != nil {
		return r, err
	}
	baseline, err := f.fastest(ctx, baselines, tasks)
	if err != nil {
		return r, err
	}
	r = result{family: f.name, baseline: baseline.Name, instances: len(tasks)}
	if r.plain, err = f.duel(ctx, baseline, withPolicy("policy", file, 1), tasks); err != nil || !*extras {
		return r, err
	}
	err = f.measureExtras(ctx, &r, baseline, file, tasks)
	return r, err
}

func (f family) measureExtras(ctx context.Context, r *result, baseline bench.Named, file string, tasks []bench.Task) error {
	ours := withPolicy("policy", file, 1)
	onTwo, err := f.fastest(ctx, []bench.Named{
		baseline, {Name: "HiGHS on two threads", Solver: bench.ParallelHiGHS(2)},
		{Name: "both engines racing", Solver: bench.Solvercore(*program, "--threads", "2")},
	}, tasks)
	if err != nil {
		return err
	}
	if r.twoThreads, err = f.duel(ctx, onTwo, withPolicy("policy on two threads", file, 2), tasks); err != nil {
		return err
	}

	presets, err := f.presets()
	if err != nil {
		return err
	}
	preset, err := f.fastest(ctx, presets, tasks)
	if err != nil {
		return err
	}
	r.preset = preset.Name
	if r.overPreset, err = f.duel(ctx, preset, ours, tasks); err != nil {
		return err
	}

	changed := make([]bench.Task, len(tasks))
	for k, task := range tasks {
		if changed[k], err = changeColumns(ctx, task); err != nil {
			return err
		}
	}
	r.changed, err = f.duel(ctx, baseline, ours, changed)
	return err
}

// presets are the policies that need no training: each engine's portfolio, and its start from the relaxation alone.
func (f family) presets() (presets []bench.Named, err error) {
	add := func(name string, engine driver.Engine, part policy.Part) {
		file := f.path(name + ".safetensors")
		data, encodeErr := (&policy.Policy{Engine: engine.Name(), Parts: []policy.Part{part}}).Encode()
		err = errors.Join(err, encodeErr, os.WriteFile(file, data, 0o600))
		presets = append(presets, withPolicy(name, file, 1))
	}
	for _, engine := range engines.Auto.Engines {
		tuning := driver.TuningOf(engine)
		for k, entry := range tuning.Portfolio {
			add(fmt.Sprint(engine.Title(), " portfolio ", k+1), engine, settings.Part(factor.Choice(entry).Params(tuning.Factors...)))
		}
		add(engine.Title()+" from the relaxation", engine, &start.Part{Recipe: start.Recipe{Relax: true, Quick: true}})
	}
	return presets, err
}

// solve returns the kept timing if there is one.
func (f family) solve(ctx context.Context, side bench.Named, task bench.Task) (solve bench.Solve, err error) {
	file := f.path(fmt.Sprintf("timings/%s, %s, %v, %v", side.Name, filepath.Base(task.Path), task.Gap, task.Limit))
	if data, err := os.ReadFile(file); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&solve) == nil {
		return solve, nil
	}
	if solve, err = side.Solver(ctx, task); err != nil {
		return solve, fmt.Errorf("%s: %w", side.Name, err)
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(solve); err != nil {
		return solve, err
	}
	return solve, os.WriteFile(file, data.Bytes(), 0o600)
}

// seconds counts a time-out at its limit.
func seconds(solve bench.Solve) float64 {
	switch {
	case *processor:
		return solve.CPU.Seconds()
	case !solve.Finished:
		return limit.Seconds()
	}
	return solve.Wall.Seconds()
}

// fastest goes by the time, and by the gap where that is the same because none finishes.
func (f family) fastest(ctx context.Context, rivals []bench.Named, tasks []bench.Task) (best bench.Named, err error) {
	if len(rivals) == 0 {
		return best, errors.New("there is no baseline")
	}
	bestTime, bestGap := math.Inf(1), math.Inf(1)
	for _, rival := range rivals {
		var times, gaps []float64
		for _, task := range tasks[:min(choosingInstances, len(tasks))] {
			solve, err := f.solve(ctx, rival, task)
			if err != nil {
				return best, err
			}
			time := limit.Seconds()
			if solve.Finished {
				time = seconds(solve)
			}
			times = append(times, time)
			gaps = append(gaps, max(solve.Gap(), f.gap))
		}
		time, gap := bench.GeometricMean(times), bench.Median(gaps)
		if cmp.Or(cmp.Compare(time, bestTime), cmp.Compare(gap, bestGap)) < 0 {
			best = rival
			bestTime, bestGap = time, gap
		}
	}
	return best, nil
}

// duel times two sides. Where the rival does not finish, both are timed to the gap that it has at the limit.
func (f family) duel(ctx context.Context, rival, ours bench.Named, tasks []bench.Task) (d duel, err error) {
	bench.Header(f.name, "Gap, %", rival.Name+", s", ours.Name+", s", "Ours reached it")
	var theirTimes, ourTimes []float64
	for _, task := range tasks {
		theirs, err := f.solve(ctx, rival, task)
		if err != nil {
			return d, err
		}
		if theirs.Finished {
			d.finished++
		} else {
			const rounding = 1.001 // of the figures that the rival printed
			task.Gap = max(rounding*theirs.Gap(), f.gap)
			if math.IsInf(task.Gap, 1) { // anything would reach that
				task.Gap = bench.WidestGap
			}
			if theirs, err = f.solve(ctx, rival, task); err != nil {
				return d, err
			}
		}
		mine, err := f.solve(ctx, ours, task)
		if err != nil {
			return d, err
		}
		if contradicts(mine, theirs, task) || contradicts(theirs, mine, task) {
			return d, fmt.Errorf("%s: %s gives %+v, and %s %+v", task.Path, ours.Name, mine.Progress, rival.Name, theirs.Progress)
		}
		ourTime := seconds(mine)
		if !mine.Finished { // on a busy machine it may have had less processor time than the rival
			ourTime = max(ourTime, seconds(theirs))
		}
		bench.Row(filepath.Base(task.Path), 100*task.Gap, seconds(theirs), ourTime, mine.Finished)
		theirTimes = append(theirTimes, seconds(theirs))
		ourTimes = append(ourTimes, ourTime)
	}
	d.theirs, d.ours = bench.GeometricMean(theirTimes), bench.GeometricMean(ourTimes)
	return d, nil
}

// contradicts reports whether one solve's solution is better than another's bound allows.
func contradicts(solved, bounded bench.Solve, task bench.Task) bool {
	beyond := bounded.Bound - solved.Objective
	if task.Maximize {
		beyond = -beyond
	}
	return !math.IsInf(beyond, 0) && beyond > 1e-6*max(math.Abs(solved.Objective), 1)
}
