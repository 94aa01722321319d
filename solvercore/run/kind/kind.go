// Package kind is the contract between a run and the package that does one kind's work.
package kind

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// A Job is one kind's part of a run. Its spec has passed the rules of its kind's definition.
type Job interface {
	// Load fetches the inputs through [Env.Inputs], which records their digest.
	Load(ctx context.Context) error
	// Run does the work, reports through [Env.Status] and publishes to [Storage.Result].
	// When ctx ends it saves what it has, and returns either an error or an interrupted verdict.
	Run(ctx context.Context, storage Storage) (Verdict, error)
	// Describe words the report so far for a person. Done runs from 0 to 1, or is negative if unknown.
	// It is called under the lock that [Status.Update] takes.
	Describe() (text string, done float64)
}

// A CheckpointSharer is a [Job] whose checkpoints also serve runs with another hash, such as one with a higher limit.
type CheckpointSharer interface {
	// WorkHash is the run hash of the spec without the fields that leave its checkpoints valid.
	WorkHash() string
}

// An Auditor is a [Job] for which an earlier release may have stored a wrong answer.
type Auditor interface {
	// Distrust says why a stored result may be wrong for the loaded inputs, or returns "" to have it reused.
	// It is asked only about results from before [results.Revision].
	Distrust(ctx context.Context, stored *results.Stored) (reason string)
}

// An Archiver is a [Job] that copies something of each good result elsewhere.
type Archiver interface {
	// Archive is called again whenever the result is reused, and then adds only what is missing.
	Archive(ctx context.Context, home *store.Dir, stored *results.Stored) error
}

// A Pruner is a [Job] that keeps more in the resource's folder than its runs' own folders.
type Pruner interface {
	// Prune deletes what none of the kept results needs. Their folders are relative to home.
	Prune(ctx context.Context, home *store.Dir, kept []string) error
}

// Env is what a job has from its start.
type Env struct {
	Inputs *inputs.Inputs
	Status *Status
	// Announce shows a line to a user who is watching.
	Announce func(line string)
	RunHash  string
	// Started is when the attempt began. Limits on time count from it.
	Started time.Time
	// Policy is what policyRef resolved to. For a TrainJob it is the policy in service. It may be nil.
	Policy *v1alpha1.StoredPolicy
	// Fresh is set by the commands, which do the work even if a finished result is stored.
	Fresh bool
	// Afresh also sets aside the work of unfinished attempts.
	Afresh bool
	// Room limits the size of the result.
	Room results.Room
	// Shard is this process's place among those that share the run.
	Shard Shard
	// Deliver, if set, takes the files of the answer by name, as soon as there is one and whether or not they can be stored.
	// It may be called again with a better answer.
	Deliver func(files map[string][]byte)
	// Expect, if set, takes the names of a folder's models before any is solved. Its error ends the run.
	Expect func(models []string) error
	// EngineLog, if set, takes the MILP engines' own logs as they come.
	EngineLog io.Writer
	// Carried is set in a pod whose output does not outlive it.
	Carried Carried
}

// Carried is what the manager carries from pod to pod when there is no store. The zero value carries nothing.
type Carried struct {
	// Incumbent is the last one that a pod sent, or nil.
	Incumbent []byte
	// LastGood holds the files of the last good result by name.
	LastGood map[string][]byte
	// Sender passes a [wire.IncumbentFile] to the manager.
	Sender func(incumbent []byte)
}

// Send does nothing if there is no Sender.
func (c Carried) Send(incumbent []byte) {
	if c.Sender != nil {
		c.Sender(incumbent)
	}
}

// Shard is a pod's place in a run, counted from 0. The zero value is a run that has no other pods.
type Shard struct{ Index, Count int }

// Storage is where a job keeps things. It is opened once the inputs' digest is known.
type Storage struct {
	// Result takes the files of this attempt's result.
	Result *results.Folder
	// Checkpoints are for these inputs, and shared by all attempts and shards. They are removed when the run finishes.
	Checkpoints *store.Dir
	// Run is the folder of the run hash.
	Run *store.Dir
	// Home is the resource's own folder, for what outlives a run hash.
	Home *store.Dir
}

// Verdict is how a job ended.
type Verdict struct {
	ExitCode int
	Reason   string
	// Message defaults to the job's description.
	Message string
	// Details go into result.json: what is too long for a status, such as a curve.
	Details any
	// Partial marks a shard that leaves the result to another, and so stores no record.
	Partial bool
}

// Failure is the verdict of a job that ended with an error.
func Failure(ctx context.Context, err error) Verdict {
	switch {
	case input.IsError(err) && errors.Is(err, fs.ErrNotExist):
		return Verdict{ExitCode: wire.ExitBadInput, Reason: wire.ReasonInputMissing, Message: err.Error()}
	case input.IsError(err):
		return Verdict{ExitCode: wire.ExitBadInput, Reason: "BadInput", Message: err.Error()}
	case ctx.Err() != nil:
		return Verdict{ExitCode: wire.ExitInterrupted, Reason: "Interrupted", Message: "interrupted; run it again to resume"}
	case results.IsFull(err):
		return Verdict{ExitCode: wire.ExitRetry, Reason: "DiskFull", Message: err.Error()}
	}
	return Verdict{ExitCode: wire.ExitRetry, Reason: "Error", Message: err.Error()}
}

// ShardDone ends a shard that has done its part and leaves the result to another.
func ShardDone() Verdict {
	return Verdict{ExitCode: wire.ExitDone, Reason: wire.ReasonShardDone, Partial: true}
}

// PolicyFile fetches the policy that a spec names, or returns nil if there is none to use.
// One that came by policyRef stays out of the input digest, since retraining re-runs nothing.
func (e Env) PolicyFile(ctx context.Context, use *v1alpha1.PolicyUse) (*store.File, error) {
	var file store.File
	var err error
	switch {
	case use.Policy != nil:
		file, err = e.Inputs.File(ctx, "spec.policy", use.Policy)
	case use.PolicyRef == nil:
		return nil, nil
	case e.Policy == nil:
		e.Status.Note("TrainJob %s has no policy, so this run used none", use.PolicyRef.Name)
		return nil, nil
	default:
		file, err = e.Inputs.FetchOne(ctx, "spec.policyRef", e.Policy.Source())
		if input.IsError(err) || errors.Is(err, fs.ErrNotExist) { // a policy only adds speed, so its loss must not stop the work
			e.Status.Note("the policy of TrainJob %s is gone or damaged, so this run used none: %v", use.PolicyRef.Name, err)
			e.Status.policyMissing = true
			return nil, nil
		}
		e.Status.resource.RunStatus().Policy = e.Policy
	}
	return &file, err
}
