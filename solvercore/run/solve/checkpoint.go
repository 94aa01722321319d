package solve

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const solveCheckpointFile = "interrupted.json"

// solveCheckpoint is what an interrupted solve leaves for the next attempt. The search tree is not kept.
type solveCheckpoint struct {
	FormatVersion int      `json:"formatVersion"`
	Solution      []byte   `json:"solution,omitempty"`
	Bound         *float64 `json:"bound,omitempty"`
}

func (j *job) saveCheckpoint(ctx context.Context, storage kind.Storage, found answer) error {
	checkpoint := solveCheckpoint{FormatVersion: results.FormatVersion, Solution: j.interrupts.Solution, Bound: kind.Finite(found.Bound)}
	if found.files != nil {
		checkpoint.Solution = found.files[0].data
	}
	data, err := json.Marshal(checkpoint)
	if err != nil {
		return err
	}
	return storage.Checkpoints.Write(context.WithoutCancel(ctx), solveCheckpointFile, data)
}

// resume makes an interrupted attempt's incumbent the warm start.
func (j *job) resume(ctx context.Context, storage kind.Storage) error {
	if j.env.Fresh {
		return nil
	}
	if found, err := results.ReadJSON(ctx, storage.Checkpoints, solveCheckpointFile, &j.interrupts); err != nil || !found || j.interrupts.Solution == nil {
		return err
	}
	file, err := store.Fetcher{Scratch: j.env.Inputs.Scratch}.Copy("the interrupted attempt's solution", bytes.NewReader(j.interrupts.Solution))
	j.warmStart = &file
	j.env.Status.Note("resumed from an interrupted attempt's solution")
	return err
}

// tighten keeps an earlier attempt's bound where this one stopped with a weaker one.
func (c solveCheckpoint) tighten(outcome *milp.Outcome, model problem.Problem) {
	if c.Bound == nil || outcome.Status.Proved() {
		return
	}
	if model.Model != nil && model.Model.Maximize {
		outcome.Bound = min(outcome.Bound, *c.Bound)
	} else {
		outcome.Bound = max(outcome.Bound, *c.Bound)
	}
}
