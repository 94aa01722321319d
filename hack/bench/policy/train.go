package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// model returns an instance for training or an unseen one. A job shop becomes Manne's model, so its own engine stays out.
func (f family) model(size string, unseen bool, index int) (*milp.Model, error) {
	series := *seed
	if unseen {
		series++
	}
	if f.name == knapsackSeries {
		if unseen {
			index += f.history
		}
		return milp.ReadFile(filepath.Join(os.Getenv(fixture.DataEnv), "families", knapsackSeries, fmt.Sprintf("obj_s1_i%02d.mps.gz", index+1)))
	}
	instance, err := generate.New(f.name, size, series, index)
	if err != nil || instance.Shop == nil {
		return instance.Model, err
	}
	manne, err := jobshop.NewManne(instance.Shop)
	if err != nil {
		return nil, err
	}
	return manne.Model, nil
}

// write puts instances in a folder as plain MPS files.
func (f family) write(size string, unseen bool, count int) (tasks []bench.Task, err error) {
	const seriesInstances = 50
	if f.name == knapsackSeries && unseen {
		count = min(count, seriesInstances-f.history)
	}
	folder := filepath.Join(*keep, fmt.Sprintf("%s-%s-%d-unseen-%v", f.name, size, *seed, unseen))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	for index := range count {
		model, err := f.model(size, unseen, index)
		if err != nil {
			return nil, err
		}
		task := bench.Task{Path: filepath.Join(folder, fmt.Sprintf("%04d.mps", index)), Maximize: model.Maximize, Gap: f.gap, Limit: *limit}
		if err := bench.WriteMPS(task.Path, model); err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// train returns a policy's file. The training's summary has each part's share.
func (f family) train(ctx context.Context, method string) (file string, err error) {
	file = filepath.Join(*keep, fmt.Sprintf("%s-%s-%d-%s.safetensors", f.name, f.size, *seed, method))
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	tasks, err := f.write(f.size, false, f.history)
	if err != nil {
		return "", err
	}
	fmt.Printf("\nTraining %s on %s %s, for %v on %d threads:\n", method, f.name, f.size, *budget, *trainers)
	cmd := exec.CommandContext(ctx, *program, "train", filepath.Dir(tasks[0].Path), "--out", file, "--output", filepath.Join(*keep, "results"),
		"--engine", f.engine(), "--method", method, "--budget", budget.String(), "--gap", fmt.Sprint(f.gap), "--threads", fmt.Sprint(*trainers))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return file, cmd.Run()
}

// engine keeps a job shop's own engine out, which would otherwise take its Manne model.
func (f family) engine() string {
	if f.name == "jobshop" {
		return "scip"
	}
	return "auto"
}
