package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/validate"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
)

// attempt is one try at a run. It takes a job through the steps that all kinds share.
type attempt struct {
	resource v1alpha1.Resource
	options  Options
	env      kind.Env
}

func newAttempt(resource v1alpha1.Resource, options Options) *attempt {
	runHash := cmp.Or(options.RunHash, v1alpha1.RunHash(resource))
	resource.RunStatus().RunHash = runHash
	if options.Announce == nil {
		options.Announce = func(string) {}
	}
	return &attempt{resource: resource, options: options, env: kind.Env{
		Inputs:    &inputs.Inputs{Site: options.Site},
		Status:    kind.NewStatus(resource),
		Announce:  options.Announce,
		Started:   time.Now(),
		Policy:    options.Policy,
		Fresh:     options.Fresh,
		Room:      options.Room,
		Shard:     options.Shard,
		RunHash:   runHash,
		Afresh:    options.Afresh,
		Deliver:   options.Deliver,
		Expect:    options.Expect,
		EngineLog: options.EngineLog,
		Carried:   options.Carried,
	}}
}

func (a *attempt) run(ctx context.Context) (wire.Summary, error) {
	if !a.options.Checked {
		if err := validate.Resource(a.resource); err != nil {
			return wire.Summary{}, input.Errorf("%w", err)
		}
	}
	scratch, err := os.MkdirTemp("", "espalier-")
	if err != nil {
		return wire.Summary{}, err
	}
	defer os.RemoveAll(scratch)
	uri, err := outputURI(a.resource, a.options)
	if err != nil {
		return wire.Summary{}, err
	}
	a.env.Inputs.Scratch, a.env.Inputs.Output = scratch, uri

	job := newJob(a.resource, a.env, a.options)
	if closer, ok := job.(io.Closer); ok {
		defer closer.Close()
	}
	if err := job.Load(ctx); err != nil {
		return wire.Summary{}, err
	}
	out, err := a.openOutput(ctx, uri, job)
	if err != nil {
		return wire.Summary{}, err
	}
	defer out.Home.Close()
	stored, err := a.storedResult(ctx, out, job)
	if err != nil {
		return wire.Summary{}, err
	}
	after := upkeep{resource: a.resource, job: job, out: out, options: a.options}
	if stored != nil {
		return a.reuse(ctx, after, stored), nil
	}
	if err := out.checkWritable(ctx, a.env.Shard); err != nil && !a.goesOnDespite(err) {
		return wire.Summary{}, err
	}

	stopReporting := reportProgress(job, a.env.Status, a.options)
	verdict, err := job.Run(ctx, out.Storage)
	stopReporting()
	if err != nil && verdict.Reason == "" {
		return wire.Summary{}, err
	}
	if verdict.Message == "" {
		verdict.Message, _ = job.Describe()
	}
	summary := a.summarize(verdict)
	err = cmp.Or(err, out.unkept)
	if err == nil && !verdict.Partial {
		summary, err = a.conclude(context.WithoutCancel(ctx), after, verdict)
	}
	if err != nil && !verdict.Partial { // there is an answer, though it could not be stored
		summary, err = a.summarize(kind.Failure(ctx, err)), nil
		summary.Answer = verdict.Message
	}
	return summary, err
}

// goesOnDespite reports whether the work is worth doing although the output has failed: a command can still print its answer.
func (a *attempt) goesOnDespite(err error) bool { return a.options.Fresh && results.IsFull(err) }

// storedResult returns the finished result that makes this attempt needless, or nil.
func (a *attempt) storedResult(ctx context.Context, out output, job kind.Job) (*results.Stored, error) {
	if a.options.Fresh {
		return nil, nil
	}
	stored, err := results.Find(ctx, out.Run, a.env.Inputs.Digest())
	if stored == nil {
		return nil, err
	}
	if auditor, ok := job.(kind.Auditor); ok && stored.Revision < results.Revision {
		if reason := auditor.Distrust(ctx, stored); reason != "" {
			a.env.Status.Note("an earlier version's result was not reused: %s", reason)
			return nil, nil
		}
	}
	return stored, nil
}

// reuse reports a stored result.
func (a *attempt) reuse(ctx context.Context, after upkeep, stored *results.Stored) wire.Summary {
	var notes []string
	if a.env.Shard.Index == 0 {
		var err error
		if notes, err = after.afterGood(ctx, stored); err != nil { // an output that is read-only still has its answer
			notes = []string{redact.Addresses(fmt.Sprintf("%s was not brought up to date: %v", wire.LatestFile, err))}
		}
	}
	summary := stored.Summary
	summary.Artifacts = after.out.artifacts(stored.Folder, stored.Files)
	summary.Notes = slices.Concat(summary.Notes, notes, []string{"these inputs have a stored result, which is shown; change runID to run them again"})
	summary.Unchanged = true
	return summary
}

// conclude stores the record and the page, and marks the run complete if it is.
func (a *attempt) conclude(ctx context.Context, after upkeep, verdict kind.Verdict) (wire.Summary, error) {
	out := after.out
	err := out.Result.PublishRecord(ctx, results.Record{
		Kind: a.resource.KindName(), Namespace: a.resource.GetNamespace(), Name: a.resource.GetName(),
		RunHash: a.env.RunHash, Summary: a.summarize(verdict), Details: verdict.Details,
	})
	if err != nil {
		return wire.Summary{}, err
	}
	err = out.Result.PublishExtra(ctx, PageFile, func(w io.Writer) error { return writePage(ctx, w, out.Result, a.options.Builtins.Views) })
	if err != nil {
		return wire.Summary{}, err
	}
	summary := a.summarize(verdict)
	var notes []string
	switch verdict.ExitCode {
	case wire.ExitDone:
		stored, err := results.MarkComplete(ctx, out.Run, out.Result, summary)
		if err != nil {
			return wire.Summary{}, err
		}
		_ = out.Checkpoints.RemoveAll(ctx) // the result stands; checkpoints left behind only take room
		if notes, err = after.afterGood(ctx, stored); err != nil {
			return wire.Summary{}, err
		}
	case wire.ExitBadInput, wire.ExitNoSolution:
		notes = after.prune(ctx, out.Result.Name())
	}
	summary.Notes = append(summary.Notes, notes...)
	summary.Artifacts = out.artifacts(out.Result.Name(), out.Result.Files())
	return summary, nil
}

func (a *attempt) summarize(verdict kind.Verdict) wire.Summary {
	return a.env.Status.Summary(verdict, a.env.Inputs.Digest())
}
