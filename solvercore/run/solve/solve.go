// Package solve carries out a SolveJob. The engines' sides are in milp.go and shop.go, which see only a [request].
package solve

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const fetchGrace = 30 * time.Second

type job struct {
	env    kind.Env
	spec   *v1alpha1.SolveJobSpec
	report *v1alpha1.SolveReport

	problem    problem.Problem
	policy     *policy.Policy
	warmStart  *store.File
	interrupts solveCheckpoint
	curve      solveCurve
}

// New returns the job of a SolveJob.
func New(env kind.Env, resource *v1alpha1.SolveJob) kind.Job {
	return &job{env: env, spec: &resource.Spec, report: &resource.Status.SolveReport}
}

func (j *job) Load(ctx context.Context) (err error) {
	if limit := j.spec.TimeLimit.Or(0); limit > 0 { // a server that has stalled must not outlast it by much
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit+fetchGrace)
		defer cancel()
	}
	preloadEngine(j.spec)
	if j.problem, err = j.loadProblem(ctx); err != nil {
		return err
	}
	if err := j.env.Room.Check(maxAnswerBytes(j.problem)); err != nil {
		return err
	}
	if j.spec.WarmStart != nil {
		file, err := j.env.Inputs.File(ctx, "spec.warmStart", j.spec.WarmStart)
		if err != nil {
			return err
		}
		j.warmStart = &file
	}
	file, err := j.env.PolicyFile(ctx, &j.spec.PolicyUse)
	if err != nil || file == nil {
		return err
	}
	data, err := inputs.ReadUpTo(*file, policy.MaxFileBytes+1)
	if err != nil {
		return err
	}
	j.policy, err = parts.Reader(engines.Auto).Decode(file.Name, data)
	return err
}

func (j *job) loadProblem(ctx context.Context) (problem.Problem, error) {
	const field = "spec.model"
	if series := j.spec.Model.Generate; series != nil {
		if series.Count > 1 {
			return problem.Problem{}, input.Errorf("%s.generate.count: a SolveJob solves one instance", field)
		}
		return problem.FirstGenerated(j.env.Inputs, field, &j.spec.Model)
	}
	file, err := j.env.Inputs.File(ctx, field, &j.spec.Model)
	if err != nil {
		return problem.Problem{}, err
	}
	readShop, err := shopReader(ctx, j.env, j.spec)
	if err != nil {
		return problem.Problem{}, err
	}
	return problem.Read(file, readShop)
}

func (j *job) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	if err := j.resume(ctx, storage); err != nil {
		return kind.Verdict{}, err
	}
	found, err := solve(ctx, j.request(), j.problem)
	if err != nil {
		return kind.Verdict{}, err
	}
	j.interrupts.tighten(&found.Outcome, j.problem)
	j.observe(found.Progress)
	j.env.Status.Update(func() { j.report.Result = string(found.Status) })
	for _, note := range found.Notes {
		j.env.Status.Note("%s", note)
	}
	for _, file := range found.files {
		if err := storage.Result.PublishBytes(ctx, file.name, file.data); err != nil {
			return kind.Verdict{}, err
		}
	}
	for _, file := range found.extras {
		if err := storage.Result.PublishIfRoom(ctx, file.name, file.data); err != nil {
			return kind.Verdict{}, err
		}
	}
	ending := kind.Verdict{Reason: string(found.Status), Details: report.Solve{Curve: j.curve}}
	switch {
	case found.Status == milp.Interrupted:
		ending.ExitCode = wire.ExitInterrupted
		return ending, j.saveCheckpoint(ctx, storage, found)
	case found.Status == milp.NumericalFailure, !found.Status.Proved() && found.files == nil:
		ending.ExitCode = wire.ExitNoSolution
	}
	return ending, nil
}

func (j *job) request() request {
	return request{
		spec: j.spec, policy: j.policy, warmStart: j.warmStart,
		limits: j.limits, observe: j.observe, note: j.env.Status.Note, announce: j.env.Announce,
		update: func(change func(*v1alpha1.SolveReport)) { j.env.Status.Update(func() { change(j.report) }) },
	}
}

// limits counts the time already spent on fetching and reading against the time limit.
func (j *job) limits() milp.Limits {
	limits := milp.Limits{Gap: j.spec.GapLimit, Nodes: j.spec.NodeLimit}
	if limit := j.spec.TimeLimit.Or(0); limit > 0 {
		limits.Time = max(time.Millisecond, limit-time.Since(j.env.Started))
	}
	if j.spec.MemoryLimit != nil {
		limits.MemoryBytes = j.spec.MemoryLimit.Value()
	} else {
		limits.MemoryBytes = j.env.MemoryBytes / 4 * 3
	}
	return limits
}

// observe takes an engine's progress.
func (j *job) observe(progress milp.Progress) {
	seconds := time.Since(j.env.Started).Seconds()
	j.env.Status.Update(func() {
		j.report.Objective, j.report.Bound = kind.Finite(progress.Objective), kind.Finite(progress.Bound)
		j.report.Gap, j.report.Nodes = kind.Significant(progress.Gap()), &progress.Nodes
		j.report.Seconds = kind.Rounded(seconds, 3)
		j.curve.add(report.Bounds{Seconds: *j.report.Seconds, Objective: j.report.Objective, Bound: j.report.Bound})
	})
}

func (j *job) Describe() (string, float64) {
	var parts []string
	add := func(name string, value *float64) {
		if value != nil {
			parts = append(parts, name+" "+strconv.FormatFloat(*value, 'g', 12, 64))
		}
	}
	r := j.report
	add("objective", r.Objective)
	if r.Result != string(milp.Optimal) {
		if r.Objective == nil && !milp.Status(r.Result).Proved() {
			parts = append(parts, "no solution")
		}
		add("bound", r.Bound)
		if r.Gap != nil {
			parts = append(parts, fmt.Sprintf("gap %.3g%%", 100**r.Gap))
		}
	}
	if r.Nodes != nil {
		parts = append(parts, fmt.Sprintf("nodes %d, %.2f s", *r.Nodes, *r.Seconds))
	}
	text, done := strings.Join(parts, ", "), -1.0
	if r.Result != "" {
		text = r.Result + ": " + text
	}
	if limit := j.spec.TimeLimit.Or(0); limit > 0 {
		done = math.Min(1, time.Since(j.env.Started).Seconds()/limit.Seconds())
	}
	return text, done
}

type solveCurve []report.Bounds

// add keeps the curve short by dropping every other point when it is full.
func (c *solveCurve) add(point report.Bounds) {
	const maxPoints = 400
	if n := len(*c); n > 0 && ptr.Equal((*c)[n-1].Objective, point.Objective) && ptr.Equal((*c)[n-1].Bound, point.Bound) {
		return
	}
	if len(*c) == maxPoints {
		for i := range maxPoints / 2 {
			(*c)[i] = (*c)[2*i]
		}
		*c = (*c)[:maxPoints/2]
	}
	*c = append(*c, point)
}
