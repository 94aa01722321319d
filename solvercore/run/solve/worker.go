package solve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// worker solves a folder's models, several at once. A model holds a slot only while it is parsed and solved,
// so that no core waits for the store.
type worker struct {
	job      *folderJob
	home     *store.Dir
	outcomes ledger
	lastGood *lastGoodTable
	// checkpoints are the names of those that existed at the start, sorted.
	checkpoints []string
	// takingOver is set once the models are those of a dead pod, which may have left later checkpoints.
	takingOver bool
	// team is set if the pods cooperate on one model.
	team *team

	slots, threadsEach int
	free               *semaphore.Weighted
}

// newWorker gives each model one thread, unless there are fewer models than threads.
func newWorker(ctx context.Context, job *folderJob, storage kind.Storage, outcomes ledger, lastGood *lastGoodTable, pending int) (*worker, error) {
	threads, pods := kind.Threads(job.resource.Spec.Threads), max(job.env.Shard.Count, 1)
	slots := min(threads, max((pending+pods-1)/pods, 1))
	if job.env.EngineLog != nil { // or the models' lines would be mixed
		slots = 1
	}
	checkpoints, err := storage.Home.Sub(incumbentsFolder).List(ctx, "")
	return &worker{
		job: job, home: storage.Home, outcomes: outcomes, lastGood: lastGood, checkpoints: checkpoints,
		slots: slots, threadsEach: threads / slots, free: semaphore.NewWeighted(int64(slots)),
	}, results.Unusable(err)
}

// solve stores a model's outcome and returns it. A fault of the model is an outcome, and an error is one of the
// output, or an interruption. A model that was interrupted has a row but no outcome, and a team's helper has neither.
func (w *worker) solve(ctx context.Context, m member) (*wire.ModelResult, error) {
	row, err := w.outcome(ctx, m)
	if row.State == wire.ModelUnfinished {
		return &row, cmp.Or(err, ctx.Err())
	}
	if err != nil || w.team.helps() {
		return nil, err
	}
	return &row, w.outcomes.add(ctx, m.key, &row)
}

func (w *worker) outcome(ctx context.Context, m member) (wire.ModelResult, error) {
	env := w.job.env
	row := wire.ModelResult{Name: m.name}
	file, err := m.fetch(ctx)
	if errors.Is(err, fs.ErrNotExist) && !m.named { // it was moved away since the listing
		row.State, row.ExitCode = wire.ModelSkipped, wire.ExitRetry
		return row, nil
	}
	if err != nil {
		return failed(ctx, row, err), ctx.Err()
	}
	defer m.discard(file, env.Inputs.Scratch)
	row.SHA256 = file.SHA256
	if earlier := w.lastGood.rows[m.name]; w.onlyTouched(m, file, earlier) {
		earlier.State = wire.ModelUnchanged
		return earlier, nil
	}
	var start []byte
	if !env.Fresh {
		start = w.lastGood.startFor(ctx, m.name, file.SHA256)
	}
	one, found, err := w.run(ctx, file, start, 1)
	if err == nil && found.Status == milp.MemoryLimit && w.slots > 1 { // the limit is for the whole process
		if found.files != nil {
			start = found.files[0].data
		}
		one, found, err = w.run(ctx, file, start, w.slots)
	}
	switch {
	case ctx.Err() != nil && (err != nil || (found.Status == milp.Interrupted && env.Shard.Index > 0)):
		return row, ctx.Err()
	case w.team.helps():
		return row, nil
	case !m.named && problem.IsForeign(file, err):
		row.State = wire.ModelSkipped
		return row, nil
	case err != nil:
		return failed(ctx, row, err), nil
	}
	return w.store(ctx, row, one, found)
}

// onlyTouched recognises a file that was uploaded again as it was, which some stores give a new version.
func (w *worker) onlyTouched(m member, file store.File, earlier wire.ModelResult) bool {
	settings, _, _ := strings.Cut(m.key, "-")
	key, _, _ := strings.Cut(earlier.Entry, ".")
	sameSettings := strings.HasPrefix(key, settings) && earlier.Entry == w.outcomes.entryName(key, &earlier)
	return !w.job.env.Afresh && key != m.key && sameSettings && earlier.SHA256 == file.SHA256 && isAnswer(earlier)
}

func failed(ctx context.Context, row wire.ModelResult, err error) wire.ModelResult {
	verdict := kind.Failure(ctx, err)
	row.State, row.ExitCode, row.Message = wire.ModelFailed, verdict.ExitCode, redact.Addresses(verdict.Message)
	return row
}

// run solves a model as a job of its own, whose time limit begins once it has its slots.
func (w *worker) run(ctx context.Context, file store.File, start []byte, slots int) (*modelJob, answer, error) {
	if err := w.free.Acquire(ctx, int64(slots)); err != nil {
		return nil, answer{}, err
	}
	defer w.free.Release(int64(slots))
	one := w.newModelJob(file)
	one.lastGood, one.team = start, w.team
	if err := one.read(ctx, file); err != nil {
		return nil, answer{}, err
	}
	place := checkpointFile{dir: w.home.Sub(incumbentsFolder), name: one.identity.Problem + checkpointEnding}
	_, listed := slices.BinarySearch(w.checkpoints, place.name)
	place.absent = !listed && slots == 1 && w.team == nil && !w.takingOver
	found, err := one.solve(ctx, place, nil)
	return one, found, err
}

// newModelJob lets a folder's only model show its progress as the resource's own.
func (w *worker) newModelJob(file store.File) *modelJob {
	env, resource := w.job.env, w.job.resource
	env.Started, env.Room = time.Now(), 0
	if len(w.job.members) == 1 {
		one := newModelJob(env, resource, w.job.common, file.SHA256)
		env.Status.Update(func() { w.job.describeSole = one.Describe })
		return one
	}
	resource = &v1alpha1.SolveJob{Spec: resource.Spec}
	resource.Spec.Threads = int32(w.threadsEach)
	env.Status, env.Announce = kind.NewStatus(resource), func(string) {}
	env.Deliver, env.Carried = nil, kind.Carried{}
	return newModelJob(env, resource, w.job.common, file.SHA256)
}

// store gives the model a result like that of a SolveJob of its own, but for the page, which takes longer than a small solve.
func (w *worker) store(ctx context.Context, row wire.ModelResult, one *modelJob, found answer) (wire.ModelResult, error) {
	verdict := one.verdict(found)
	one.env.Status.Update(func() {
		verdict.Message, _ = one.Describe()
		row.SolveReport = *one.progress.report
	})
	row.Models = nil
	row.State, row.ExitCode, row.Message = wire.ModelSolved, verdict.ExitCode, verdict.Message
	if verdict.ExitCode == wire.ExitInterrupted {
		row.State = wire.ModelUnfinished
	} else if verdict.ExitCode != wire.ExitDone {
		row.State = wire.ModelFailed
	}
	parent := path.Join(modelsFolder, storedName(row.Name))
	folder := results.NewFolder(w.home.Sub(parent), 0, one.env.Status.Note)
	summary := one.env.Status.Summary(verdict, row.SHA256)
	err := publish(ctx, folder, found)
	if err == nil {
		err = folder.PublishRecord(ctx, results.Record{
			Kind: w.job.resource.KindName(), Namespace: w.job.resource.Namespace, Name: row.Name,
			RunHash: one.env.RunHash, Summary: summary, Details: verdict.Details,
		})
	}
	row.Notes, row.Problem = summary.Notes, one.identity.Problem
	row.Folder, row.Files = path.Join(parent, folder.Name()), folder.Files()
	return row, results.Unusable(err)
}
