package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
)

// interrupted is the result of a solve that was stopped from outside.
const interrupted = "Interrupted"

// incumbent returns the best solution that an unfinished run has stored, or nil if it has none.
func (c *cluster) incumbent(ctx context.Context, solve *v1alpha1.SolveJob) (*result, error) {
	data, err := c.readIncumbent(ctx, solve)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	incumbent, err := wire.ReadIncumbent(data)
	if err != nil {
		return nil, err
	}
	var report v1alpha1.SolveReport
	if err := json.Unmarshal(incumbent.Report, &report); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", wire.IncumbentFile, err)
	}
	// That of another run, or of a solve that ended, may answer another model.
	ended := report.Result != "" && report.Result != interrupted
	if incumbent.RunHash != solve.Status.RunHash || ended || report.Objective == nil || len(incumbent.Files) == 0 {
		return nil, nil
	}
	best := &result{folder: inMemory(incumbent.Files), report: &report}
	best.notice = fmt.Sprintf("this is its best solution so far, with the objective %.12g", *report.Objective)
	if report.Bound != nil {
		best.notice += fmt.Sprintf(" and the bound %.12g", *report.Bound)
	}
	for _, name := range slices.Sorted(maps.Keys(incumbent.Files)) {
		best.files = append(best.files, v1alpha1.Artifact{Name: name, SHA256: fmt.Sprintf("%x", sha256.Sum256(incumbent.Files[name]))})
	}
	return best, nil
}

func (c *cluster) readIncumbent(ctx context.Context, solve *v1alpha1.SolveJob) (data []byte, err error) {
	status := &solve.Status
	if status.Folder == "" && status.IncumbentConfigMap == "" {
		return nil, fs.ErrNotExist
	}
	if status.State == v1alpha1.StateSuspended || status.State == v1alpha1.StateFailed {
		c.awaitStop(ctx, solve)
	}
	if status.State == v1alpha1.StateRunning && status.IncumbentConfigMap != "" {
		// With no store, a pod at work has it only in its log. If that cannot be read, an earlier pod's will do.
		log, _ := c.output(ctx, "logs", "--container="+children.SolverContainer, "job/"+status.Attempt.Job)
		if data := wire.LastIncumbent(log); data != nil {
			return data, nil
		}
	}
	from, err := c.open(ctx, solve, status.IncumbentConfigMap, status.Folder)
	if err != nil {
		return nil, err
	}
	data, err = from.read(wire.IncumbentFile)
	return data, errors.Join(err, from.close())
}

// awaitStop gives pods that were told to stop their grace period, in which they store a last solution.
func (c *cluster) awaitStop(ctx context.Context, r v1alpha1.Resource) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	selector := fmt.Sprintf("--selector=%s=%s", children.LabelUID, r.GetUID())
	for {
		running, err := c.output(ctx, "get", "--output=name", "--field-selector=status.phase=Running", selector, "pods")
		if err != nil || len(running) == 0 {
			return
		}
		time.Sleep(250 * time.Millisecond)
	}
}
