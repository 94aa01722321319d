package methods

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/imitate"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/sample"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/decomposition"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/start"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/task"
)

// The checkpoints of format version 1. Field names are those that were stored.
type (
	state1 struct {
		Stage                int
		StageStart, StageEnd time.Duration
		Spent                time.Duration
		Profile              policy.Profile
		Report               struct {
			Epochs    []learn.Epoch
			BestEpoch int
			Test      *gcnn.Accuracy
		}
		Fit struct {
			Latest, Best imitate.Tensors
			Cuts         int
		}
	}
	run1 struct {
		Choice   map[string]string
		Finished bool
		Seconds  float64
		Nodes    int64
		Distance float64
	}
	solutions1 struct {
		Known []struct {
			Instance int
			Cost     float64
			Solution parts.Version1Solution
		}
		Prices []struct {
			Instance int
			Gap      float64
			Prices   []float64
		}
	}
	sampled1 struct {
		Branched, Finished bool
		Shard              sample.Shard
	}
)

// GobDecode reads the state, which was stored as JSON inside the gob.
func (s *state1) GobDecode(data []byte) error { return json.Unmarshal(data, s) }

var stages1 = []learn.Stage{learn.Searching, learn.Collecting, imitate.Sampling, imitate.Training, learn.Tuning, learn.Evaluating}

// Upgrade converts the checkpoints that a training left in format version 1, if there are any and that has not been done.
// The races, solutions, samples, network and time carry over. Trials are run again, and their time is given back.
func (s Spec) Upgrade(ctx context.Context, instances train.Instances, options train.Options) error {
	s = s.withDefaults()
	key := sha256.Sum256(fmt.Appendln(nil, instances.Digest, instances.Count, s.Name, s.Features, s.NetworkLevels,
		cmp.Or(options.Budget, train.DefaultBudget), options.GapLimit, options.Seed))
	u := upgrade{
		from: train.Journal{Store: options.Checkpoints, Prefix: fmt.Sprintf("train-%x-", key[:8])},
		to:   train.NewJournal(instances, options),
	}
	if spent, err := u.to.Spent(ctx); err != nil || spent > 0 {
		return err
	}
	var state *state1
	if err := u.from.Read(ctx, "state", &state); err != nil || state == nil {
		return err
	}
	u.profile = state.Profile
	for _, convert := range []func(context.Context) error{u.races, u.solutions, u.samples} {
		if err := convert(ctx); err != nil {
			return err
		}
	}
	return u.state(ctx, state)
}

type upgrade struct {
	from, to train.Journal
	profile  policy.Profile
	written  int
}

func (u *upgrade) append(ctx context.Context, purpose train.Purpose, record task.Record) error {
	record.Number, record.Profile = u.written, u.profile
	u.written++
	return u.to.Append(ctx, &train.Entry{Purpose: purpose, Record: record})
}

func (u *upgrade) races(ctx context.Context) error {
	var heats [][]run1
	if err := u.from.Read(ctx, "heats", &heats); err != nil {
		return err
	}
	for _, heat := range heats {
		purpose, record := train.Purpose{Stage: learn.Searching}, task.Record{}
		for _, old := range heat {
			run := trial.Run{Result: milp.Optimal, Seconds: old.Seconds, Nodes: old.Nodes}
			if !old.Finished {
				run.Result, run.Trajectory = milp.TimeLimit, trajectory1(old)
			}
			purpose.Choices = append(purpose.Choices, choice1(old.Choice))
			record.Runs = append(record.Runs, task.Run{Run: run})
		}
		if err := u.append(ctx, purpose, record); err != nil {
			return err
		}
	}
	return nil
}

// trajectory1 takes a gap to have closed in inverse proportion to the time, which is how version 1 compared final gaps.
func trajectory1(old run1) (points []trial.Point) {
	const count = 16
	for k := 1.0; k <= count; k++ {
		points = append(points, trial.Point{Seconds: old.Seconds * k / count, AbsoluteGap: old.Distance * count / k})
	}
	return points
}

func choice1(old map[string]string) factor.Choice {
	choice := factor.Choice{}
	for name, level := range old {
		f := factor.Factor{Part: settings.Name, Engine: parts.Version1Engine, Name: name}
		switch {
		case name == "network":
			f = imitate.Factor(true)
		case name == "start" && level == "split":
			f, level = decomposition.Factor(true), decomposition.On
		case name == "start":
			f, level = start.Factor(true), cmp.Or(renamedStarts[level], level)
		}
		choice[f.Key()] = level
	}
	return choice
}

var renamedStarts = map[string]string{"recall": "reuse", "polish": "improve"}

func (u *upgrade) solutions(ctx context.Context) error {
	var old solutions1
	if err := u.from.Read(ctx, "solutions", &old); err != nil {
		return err
	}
	var faults []error
	for _, known := range old.Known {
		solution := &task.Solution{Cost: known.Cost}
		solution.Columns, solution.Values = known.Solution.Sparse()
		faults = append(faults, u.append(ctx, train.Purpose{Stage: learn.Collecting}, task.Record{Instance: known.Instance, Solution: solution}))
	}
	for _, known := range old.Prices {
		finding, err := json.Marshal(decomposition.Multipliers{Values: known.Prices})
		run := task.Run{Run: trial.Run{Gap: trial.Figure(known.Gap)}, Findings: map[string][]byte{decomposition.Name: finding}}
		purpose := train.Purpose{Stage: learn.Collecting, Learner: decomposition.Name, Choices: []factor.Choice{{}}}
		faults = append(faults, err, u.append(ctx, purpose, task.Record{Instance: known.Instance, Runs: []task.Run{run}}))
	}
	return errors.Join(faults...)
}

func (u *upgrade) samples(ctx context.Context) error {
	const prefix = "solve-"
	names, err := u.from.List(ctx, prefix)
	if err != nil {
		return err
	}
	for _, name := range names {
		var role, turn int
		_, _ = fmt.Sscanf(name, prefix+imitate.TagFormat, &role, &turn)
		tag := fmt.Sprintf(imitate.TagFormat, role, turn)
		if name != prefix+tag {
			continue // such as the temporary file of a write that was killed
		}
		var old sampled1
		if err := u.from.Read(ctx, name, &old); err != nil {
			return err
		}
		finding, err := (&imitate.Finding{Branched: old.Branched, Shard: old.Shard}).Encode()
		if err != nil {
			return err
		}
		run := task.Run{Run: trial.Run{Result: milp.Interrupted}, Findings: map[string][]byte{branching.Name: finding}}
		if old.Finished {
			run.Result = milp.Optimal
		}
		purpose := train.Purpose{Stage: imitate.Sampling, Learner: branching.Name, Tag: tag, Choices: []factor.Choice{{}}}
		if err := u.append(ctx, purpose, task.Record{Runs: []task.Run{run}}); err != nil {
			return err
		}
	}
	return nil
}

// state writes the time last, which marks the conversion as done.
func (u *upgrade) state(ctx context.Context, old *state1) error {
	var spent time.Duration
	if err := u.from.Read(ctx, "clock", &spent); err != nil {
		return err
	}
	spent = max(spent, old.Spent)
	network := imitate.State{
		Latest: old.Fit.Latest, Best: old.Fit.Best, Cuts: old.Fit.Cuts,
		Epochs: old.Report.Epochs, BestEpoch: old.Report.BestEpoch, Test: old.Report.Test,
	}
	if err := u.to.Write(ctx, imitate.StateName, &network); err != nil {
		return err
	}
	at, span := min(max(old.Stage, 0), len(stages1)-1), train.Span{Start: old.StageStart, End: old.StageEnd}
	switch {
	case old.StageStart == 0 && at > 0: // between two stages, so the earlier one is over
		at, span = at-1, train.Span{Start: spent, End: spent}
	case at == slices.Index(stages1, learn.Evaluating):
		spent = old.StageStart
	}
	if err := u.to.Begin(ctx, stages1[at], span); err != nil {
		return err
	}
	return u.to.SetSpent(ctx, max(spent, 1))
}
