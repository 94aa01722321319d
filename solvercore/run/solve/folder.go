package solve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store/share"
)

const (
	// queueFolder lies in a run's folder. Pods whose listings differ still share it, as its keys follow the contents.
	queueFolder = "queue"
	// aheadPerWorker is how many more quick models wait for the store while one is being solved.
	aheadPerWorker = 8
	// collectPause is the time between the leader's looks at what the helpers have done.
	collectPause = 5 * time.Second
)

// folderJob solves the models of a folder that are new or changed.
type folderJob struct {
	env      kind.Env
	resource *v1alpha1.SolveJob
	common
	members []member
	// skipped names the files that are not models by their names alone.
	skipped []string
	// describeSole is set under the status's lock once a folder's only model is under way.
	describeSole func() (string, float64)
}

func newFolderJob(ctx context.Context, env kind.Env, resource *v1alpha1.SolveJob, members []member, skipped []string) (*folderJob, error) {
	if err := digestUnversioned(ctx, members); err != nil {
		return nil, err
	}
	var names, versions []string
	for _, m := range members {
		names = append(names, m.name)
		versions = append(versions, m.name, m.version)
	}
	env.Inputs.AddDigest(digestOf(versions))
	shared, err := loadCommon(ctx, env, &resource.Spec)
	if err != nil {
		return nil, err
	}
	settings := hashOf(settingsHash(resource.Spec), env.Inputs.Digests()[1:], fmt.Sprint(results.Revision))
	for i, m := range members {
		members[i].key = settings + "-" + hashOf(m.name, m.version)
	}
	if env.Expect != nil {
		if err := env.Expect(names); err != nil {
			return nil, err
		}
	}
	resource.Status.Models = &v1alpha1.ModelCounts{Total: int32(len(members))}
	return &folderJob{env: env, resource: resource, common: shared, members: members, skipped: skipped}, nil
}

// Distrust has nothing to say, as the first release solved no folders.
func (*folderJob) Distrust(context.Context, *results.Stored) string { return "" }

func (f *folderJob) Describe() (string, float64) {
	if f.describeSole != nil {
		return f.describeSole()
	}
	counts := f.resource.Status.Models
	return describeCounts(counts), float64(counts.Solved+counts.Unchanged+counts.Failed) / float64(max(counts.Total, 1))
}

func (f *folderJob) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	lastGood, err := readLastGoodTable(ctx, storage.Home)
	if err != nil {
		return kind.Verdict{}, err
	}
	outcomes := ledger{home: storage.Home, limits: v1alpha1.RunHash(f.resource)}
	rows := newTable(f.env.Status, &f.resource.Status.SolveReport, f.members, outcomes, lastGood.rows)
	pending, err := f.pending(ctx, outcomes, rows)
	if err != nil {
		return kind.Verdict{}, err
	}
	worker, err := newWorker(ctx, f, storage, outcomes, lastGood, len(pending))
	if err != nil {
		return kind.Verdict{}, err
	}
	err = f.work(ctx, storage, worker, rows, pending)
	if err != nil && (ctx.Err() == nil || f.env.Shard.Index > 0) {
		return kind.Verdict{}, err
	}
	if f.env.Shard.Index > 0 {
		return kind.ShardDone(), nil
	}
	ctx = context.WithoutCancel(ctx) // an interrupted run shows how far it got
	if f.env.Shard.Count > 1 {
		if err := rows.collect(ctx); err != nil {
			return kind.Verdict{}, err
		}
	}
	return conclude(ctx, f.env, storage, &f.resource.Status.SolveReport, rows.list(), f.skipped)
}

// pending returns the models that have no outcome. The leader also puts the others in its table.
func (f *folderJob) pending(ctx context.Context, outcomes ledger, rows *table) ([]member, error) {
	// Like a solve of one file, a command that finds one model never reuses a result.
	if f.env.Afresh || (f.env.Fresh && len(f.members) == 1) {
		return f.members, nil
	}
	if f.env.Shard.Index == 0 {
		err := rows.resume(ctx, f.env.Fresh)
		return rows.missing(), err
	}
	entries, err := outcomes.list(ctx)
	return slices.DeleteFunc(slices.Clone(f.members), func(m member) bool { return entries[m.key] != "" }), err
}

// work returns when this pod has nothing more to do. For the leader, every model then has an outcome.
func (f *folderJob) work(ctx context.Context, storage kind.Storage, w *worker, rows *table, pending []member) error {
	byKey := map[string]member{}
	for _, m := range f.members {
		byKey[m.key] = m
	}
	do := func(ctx context.Context, key string) error {
		row, err := w.solve(ctx, byKey[key])
		if row != nil {
			rows.put(key, *row)
		}
		return err
	}
	queue := share.Queue{Workers: w.slots, Ahead: aheadPerWorker * w.slots}
	shard := f.env.Shard
	switch {
	case shard.Count > 1 && len(pending) == 1:
		w.team = &team{index: shard.Index, run: storage.Run, answered: func(ctx context.Context) bool {
			entries, _ := w.outcomes.list(ctx)
			return entries[pending[0].key] != ""
		}}
	case shard.Count > 1 && len(pending) > 1:
		queue.Dir, queue.Shard, queue.Shards = storage.Run.Sub(queueFolder), shard.Index, shard.Count
		queue.TakingOver = func() { w.takingOver = true }
		queue.Finished = func(ctx context.Context) (map[string]bool, error) {
			entries, err := w.outcomes.list(ctx)
			finished := map[string]bool{}
			for key := range entries {
				finished[key] = true
			}
			return finished, err
		}
		pending = f.members // so that the pods' stripes agree, whenever each has started
		if shard.Index == 0 {
			defer every(ctx, collectPause, func(ctx context.Context) { _ = rows.collect(ctx) })() // the last look reports any fault
		}
	}
	var keys []string
	for _, m := range pending {
		keys = append(keys, m.key)
	}
	return cmp.Or(queue.Work(ctx, keys, do), ctx.Err())
}

// every repeats a step, with a pause before each time, until stop is called or ctx ends.
func every(ctx context.Context, pause time.Duration, step func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				step(ctx)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func describeCounts(counts *v1alpha1.ModelCounts) string {
	noun := "models"
	if counts.Total == 1 {
		noun = "model"
	}
	return fmt.Sprintf("%d %s: %d solved, %d unchanged, %d failed", counts.Total, noun, counts.Solved, counts.Unchanged, counts.Failed)
}

// isAnswer reports whether a model has a proof, or a solution at a limit.
func isAnswer(row wire.ModelResult) bool {
	return row.State == wire.ModelSolved || row.State == wire.ModelUnchanged
}
