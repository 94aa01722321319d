package study

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// finish publishes a complete batch.
func (j *batchJob) finish(ctx context.Context, storage kind.Storage, writeTable func(io.Writer) (*batch.Summary, error)) (kind.Verdict, error) {
	var summary *batch.Summary
	err := storage.Result.Publish(ctx, EvaluationsFile, func(w io.Writer) (err error) {
		summary, err = writeTable(w)
		return err
	})
	if err = cmp.Or(err, j.env.Room.Check(storage.Result.Bytes())); err != nil {
		return kind.Verdict{}, err
	}
	j.env.Status.Update(func() {
		j.report.Succeeded = new(int32(summary.Succeeded))
		j.report.Infeasible = new(int32(summary.Infeasible))
		j.report.Failed = new(int32(summary.Failed))
	})
	if err := j.publishHighlights(ctx, storage, summary); err != nil {
		return kind.Verdict{}, err
	}
	details := report.Study{Goal: j.goal, Labels: j.evaluator.problem.Labels}
	if history := j.historyOf(summary.Sample); history != nil {
		details.Importance = explain(history)
	}
	return kind.Verdict{ExitCode: wire.ExitDone, Reason: "Completed", Details: details}, nil
}

// publishHighlights stores the front, the kept files and the best design's trajectory, where the batch has them.
func (j *batchJob) publishHighlights(ctx context.Context, storage kind.Storage, summary *batch.Summary) error {
	if summary.FrontTooLarge {
		j.env.Status.Note("there is no %s, since the Pareto front passed %d designs; name fewer objectives", report.FrontFile, batch.MaxFront)
	} else if len(j.goal.Objectives) > 1 {
		if err := storage.Result.PublishExtra(ctx, report.FrontFile, summary.WriteFront); err != nil {
			return err
		}
	}
	var best []int
	for _, row := range summary.Best {
		best = append(best, row.Request.ID)
	}
	err := j.evaluator.publishFiles(ctx, storage.Result, storage.Checkpoints.Sub(filesFolder), best, len(best), summary.LastFailures)
	if err != nil || len(summary.Best) == 0 {
		return err
	}
	return j.evaluator.publishTrajectory(ctx, storage.Result, summary.Best[0].Request)
}

// historyOf places evaluations in the batch's space. It returns nil if they make none.
func (j *batchJob) historyOf(rows []*batch.Evaluated) *search.History {
	within := j.space
	if within == nil {
		within = spaceOfRows(rows)
	}
	if within == nil {
		return nil
	}
	history := search.NewHistory(search.Problem{Space: within, Goal: j.goal})
	for _, row := range rows {
		if design, match := within.Locate(space.CellsOfInputs(row.Request.Inputs)); match == space.Found {
			history.Add(search.Evaluation{Design: design, Response: row.Response})
		}
	}
	return history
}

// spaceOfRows takes listed designs for a catalogue. It returns nil if there are none, or if they pass a catalogue's limits.
func spaceOfRows(rows []*batch.Evaluated) *space.Space {
	if len(rows) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(rows[0].Request.Inputs))
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for _, name := range names {
			cells[i] = append(cells[i], space.Format(row.Request.Inputs[name]))
		}
	}
	table, err := space.NewTable("designs", names, cells)
	if err != nil {
		return nil
	}
	catalog, err := space.NewCatalog(table)
	if err != nil {
		return nil
	}
	return &space.Space{Catalog: catalog}
}
