package solve

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// readGrace lets a small file be read under any time limit, so that its solve can still give a first solution.
const readGrace = 500 * time.Millisecond

// modelJob solves one model.
type modelJob struct {
	env  kind.Env
	spec *v1alpha1.SolveJobSpec
	common
	progress *progress
	// identity has the hashes by which stored work is recognised.
	identity wire.Incumbent

	// lastGood is the text of an earlier model's solution, and team is set if pods cooperate. Both may be nil.
	lastGood []byte
	team     *team

	file    store.File
	problem problem.Problem
	// unread is the limit that ended the reading, if one did.
	unread milp.Status
}

func newModelJob(env kind.Env, resource *v1alpha1.SolveJob, shared common, modelDigest string) *modelJob {
	spec := &resource.Spec
	return &modelJob{
		env: env, spec: spec, common: shared,
		progress: &progress{status: env.Status, report: &resource.Status.SolveReport, started: env.Started, timeLimit: spec.TimeLimit.Or(0)},
		identity: wire.Incumbent{RunHash: env.RunHash, Settings: settingsHash(*spec), Problem: problemHash(*spec, modelDigest, shared)},
	}
}

// read parses the model within the limits on time and memory.
func (m *modelJob) read(ctx context.Context, file store.File) error {
	ctx, stop := memory.Watch(ctx, memoryLimit(m.spec))
	defer stop()
	if limit := m.spec.TimeLimit.Or(0); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, max(limit-time.Since(m.env.Started), readGrace), errTimeLimit)
		defer cancel()
	}
	parsed, err := problem.ReadUntil(ctx, file, m.shopOptions)
	if status := statusOf(err); status != "" {
		m.unread = status
		m.env.Status.Note("%v while %s was being read", err, file.Name)
		return nil
	}
	if err != nil {
		return err
	}
	return m.accept(parsed)
}

func (m *modelJob) accept(p problem.Problem) error {
	m.problem = p
	m.identity.Maximize = p.Model != nil && p.Model.Maximize
	if p.Model != nil && m.spec.Engine == v1alpha1.EngineJobShop && recognise.Find(p.Model) == nil {
		return input.Errorf("%s is a MILP in which no job shop was found, which the jobshop engine cannot solve; use engine auto", p.Name)
	}
	if m.shopOptions.NeedTable() && (p.Plan == nil || !p.Plan.FromTable()) {
		return input.Errorf("%s is not a planner's table, so it takes no set-ups, calendar, resources, columns, objective or dates", p.Name)
	}
	return m.env.Room.Check(maxAnswerBytes(p))
}

func (m *modelJob) Describe() (string, float64) { return m.progress.describe() }

func (m *modelJob) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	place := checkpointFile{dir: storage.Home, name: wire.IncumbentFile}
	if m.env.Fresh { // commands share a resource's name whenever their files' names are alike
		place = checkpointFile{dir: storage.Home.Sub(incumbentsFolder), name: m.identity.Problem + checkpointEnding}
	}
	m.lastGood = lastGoodSolution(ctx, m.env, storage.Home)
	if shard := m.env.Shard; shard.Count > 1 {
		m.team = &team{index: shard.Index, run: storage.Run, answered: func(ctx context.Context) bool {
			return results.IsComplete(ctx, storage.Run, m.env.Inputs.Digest())
		}}
	}
	found, err := m.solve(ctx, place, storage.Checkpoints)
	if err != nil {
		return kind.Verdict{}, err
	}
	if m.team.helps() {
		return helperVerdict(ctx)
	}
	return m.verdict(found), publish(ctx, storage.Result, found)
}

// solve goes on from what is stored, and keeps the checkpoint current. The first release's lay among the others, which may be nil.
func (m *modelJob) solve(ctx context.Context, place checkpointFile, checkpoints *store.Dir) (answer, error) {
	keeper := &keeper{
		env: m.env, file: place, identity: m.identity, known: newBest(m.identity.Maximize),
		deliver: m.deliverSoFar, longestPause: longestCheckpointPause,
	}
	var others *listener
	if m.team != nil {
		others = m.team.join(keeper)
	}
	if err := keeper.resume(ctx); err != nil {
		return answer{}, err
	}
	if m.unread != "" {
		return m.finish(ctx, keeper, keeper.known.nothing(m.unread))
	}
	solving, stopListening := ctx, func() {}
	if others != nil {
		others.look(ctx)
		solving, stopListening = others.listen(ctx)
	}
	found, err := m.search(solving, keeper, checkpoints)
	answered := errors.Is(context.Cause(solving), errAnswered)
	stopListening()
	if answered {
		return found, keeper.file.dir.Delete(ctx, keeper.file.name)
	}
	if err != nil {
		keeper.end(ctx, milp.Interrupted)
		return answer{}, err
	}
	return m.finish(ctx, keeper, found)
}

// search runs the engine from the best start that there is.
func (m *modelJob) search(ctx context.Context, keeper *keeper, checkpoints *store.Dir) (answer, error) {
	solution, err := keeper.known.startingText()
	if err == nil && solution == nil {
		solution, err = m.resumeFirstRelease(ctx, checkpoints, keeper.known)
	}
	if err != nil {
		return answer{}, err
	}
	start := m.warmStart
	switch {
	case solution != nil:
		start, err = m.startFile("an earlier attempt's solution", solution)
		m.env.Status.Note("resumed from an earlier attempt's solution")
	case m.takesLastGood():
		start, err = m.startFile("the last good solution", m.lastGood)
		m.env.Status.Note("the warm start is the last good solution")
	}
	if err != nil {
		return answer{}, err
	}
	stopKeeping := keeper.keep(ctx)
	defer stopKeeping()
	return m.runEngine(ctx, keeper.known, start, solution != nil)
}

// finish adds to the engine's answer what was known besides, and stores the last checkpoint.
func (m *modelJob) finish(ctx context.Context, keeper *keeper, found answer) (answer, error) {
	found, err := keeper.known.settle(found, m.limits())
	if err == nil && found.stale && m.problem.Model != nil {
		found, err = restateMILP(m.problem.Model, found)
	}
	if err == nil && found.files != nil && m.problem.Plan != nil {
		found, err = summariseSchedule(m.problem.Plan, found, m.progress.update)
	}
	if err != nil {
		return answer{}, err
	}
	m.progress.end(found.Outcome)
	for _, note := range found.Notes {
		m.env.Status.Note("%s", note)
	}
	m.deliver(found)
	keeper.end(ctx, found.Status)
	return found, nil
}

// limits counts the time and memory that fetching and reading have taken.
func (m *modelJob) limits() milp.Limits {
	limits := milp.Limits{Gap: m.spec.GapLimit, AbsoluteGap: m.spec.AbsoluteGap, Nodes: m.spec.NodeLimit, MemoryBytes: memory.Free(memoryLimit(m.spec))}
	if limit := m.spec.TimeLimit.Or(0); limit > 0 {
		limits.Time = max(time.Millisecond, limit-time.Since(m.env.Started))
	}
	return limits
}

// memoryLimit is 0 for none. A limit above the container's could only end in a kill.
func memoryLimit(spec *v1alpha1.SolveJobSpec) int64 {
	limit := memory.Default()
	if spec.MemoryLimit != nil && (limit == 0 || spec.MemoryLimit.Value() < limit) {
		limit = spec.MemoryLimit.Value()
	}
	return limit
}

func (m *modelJob) startFile(name string, solution []byte) (*store.File, error) {
	file, err := store.Fetcher{Scratch: m.env.Inputs.Scratch}.Copy(name, bytes.NewReader(solution))
	return &file, err
}

// deliver hands the answer to a command that wants it, before any store can fail.
func (m *modelJob) deliver(found answer) {
	if m.env.Deliver != nil {
		m.env.Deliver(filesByName(slices.Concat(found.files, found.extras)))
	}
}

// deliverSoFar words the best solution as an interrupted solve would, which is what a kill makes of this one.
func (m *modelJob) deliverSoFar(state snapshot) {
	if m.env.Deliver == nil || state.files == nil {
		return
	}
	soFar := answer{Outcome: milp.Outcome{Status: milp.Interrupted, Progress: state.Progress}, files: state.files}
	if m.problem.Model != nil {
		soFar, _ = restateMILP(m.problem.Model, soFar) // the text was written for this model a moment ago
	}
	m.deliver(soFar)
}

func (m *modelJob) verdict(found answer) kind.Verdict {
	verdict := kind.Verdict{Reason: string(found.Status), Details: report.Solve{Curve: m.progress.curve}}
	switch {
	case found.Status == milp.Interrupted:
		verdict.ExitCode = wire.ExitInterrupted
	case found.Status == milp.NumericalFailure, !found.Status.Proved() && found.files == nil:
		verdict.ExitCode = wire.ExitNoSolution
	}
	return verdict
}

func publish(ctx context.Context, folder *results.Folder, found answer) error {
	for _, file := range found.files {
		if err := folder.PublishBytes(ctx, file.name, file.data); err != nil {
			return err
		}
	}
	for _, file := range found.extras {
		if err := folder.PublishIfRoom(ctx, file.name, file.data); err != nil {
			return err
		}
	}
	return nil
}
