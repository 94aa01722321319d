package train

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	checkpointVersion = 2
	// writeTimeout bounds a write, which goes on after a cancellation so that the work is not lost.
	writeTimeout = 2 * time.Minute

	clockName   = "clock"
	entryPrefix = "task-"
	entryFormat = entryPrefix + "%07d"
	spanPrefix  = "stage-"
)

// Checkpoints keep finished work between attempts. Writes are atomic.
type Checkpoints interface {
	// Read returns an error that matches fs.ErrNotExist if there is no such name.
	Read(ctx context.Context, name string) ([]byte, error)
	Write(ctx context.Context, name string, data []byte) error
	// List returns, sorted, the whole names that start with prefix.
	List(ctx context.Context, prefix string) ([]string, error)
}

// Purpose is why a task was run.
type Purpose struct {
	Stage learn.Stage
	// Learner is the kind of the learner that asked for the task, if one did, and Tag is its own label.
	Learner, Tag string
	// Choices are what the task's policies were made from. In a trial, Arms name them.
	Choices []factor.Choice
	Arms    []trial.Arm
	// Limit is the task's.
	Limit time.Duration
}

// Entry is a finished task. It is written once, and a training's state follows from its entries.
type Entry struct {
	Purpose
	task.Record
	// Spent is the training's time at the task's end.
	Spent time.Duration
}

// Span is when a stage began and when it is due to end, by the training's clock. It is written once.
type Span struct{ Start, End time.Duration }

// Journal stores a training's checkpoints, each as a version and a gob, compressed with a checksum.
type Journal struct {
	// Store may be nil, and then nothing is kept.
	Store  Checkpoints
	Prefix string
}

// NewJournal returns the journal of a training.
func NewJournal(instances Instances, o Options) Journal {
	key := sha256.Sum256(fmt.Appendln(nil,
		instances.Digest, instances.Count, o.Method.Name, o.Method.Variant, cmp.Or(o.Budget, DefaultBudget), o.GapLimit, o.Seed))
	return Journal{o.Checkpoints, fmt.Sprintf("training-%x-", key[:8])}
}

// With these options neither constructor can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
		return decoder
	})
)

// Write stores a value.
func (j Journal) Write(ctx context.Context, name string, value any) error {
	if j.Store == nil {
		return nil
	}
	var plain bytes.Buffer
	encoder := gob.NewEncoder(&plain)
	if err := errors.Join(encoder.Encode(checkpointVersion), encoder.Encode(value)); err != nil {
		return fmt.Errorf("encoding checkpoint %s: %w", name, err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return j.Store.Write(ctx, j.Prefix+name, compressor().EncodeAll(plain.Bytes(), nil))
}

// Read leaves value as it is if there is no such checkpoint.
func (j Journal) Read(ctx context.Context, name string, value any) error {
	if j.Store == nil {
		return nil
	}
	data, err := j.Store.Read(ctx, j.Prefix+name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	plain, err := decompressor().DecodeAll(data, nil)
	decoder, version := gob.NewDecoder(bytes.NewReader(plain)), 0
	if err == nil {
		err = decoder.Decode(&version)
	}
	if err := input.CheckVersion("checkpoint "+j.Prefix+name, version, checkpointVersion); err != nil {
		return err
	}
	if err == nil {
		err = decoder.Decode(value)
	}
	if err != nil {
		return input.Errorf("checkpoint %s is damaged (%w); delete it to redo its work", j.Prefix+name, err)
	}
	return nil
}

// List returns the names of the checkpoints that start with a prefix.
func (j Journal) List(ctx context.Context, prefix string) ([]string, error) {
	if j.Store == nil {
		return nil, nil
	}
	names, err := j.Store.List(ctx, j.Prefix+prefix)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, j.Prefix)
	}
	return names, err
}

// Append stores a finished task.
func (j Journal) Append(ctx context.Context, entry *Entry) error {
	return j.Write(ctx, fmt.Sprintf(entryFormat, entry.Number), entry)
}

// replay passes on each stored entry, in the order of their numbers.
func (j Journal) replay(ctx context.Context, take func(*Entry) error) error {
	names, err := j.List(ctx, entryPrefix)
	if err != nil {
		return err
	}
	for _, name := range names {
		var number int
		if _, err := fmt.Sscanf(name, entryFormat, &number); err != nil || name != fmt.Sprintf(entryFormat, number) {
			continue // such as the temporary file of a write that was killed
		}
		var entry Entry
		if err := j.Read(ctx, name, &entry); err != nil {
			return err
		}
		if err := take(&entry); err != nil {
			return err
		}
	}
	return nil
}

// Begin stores the start of a stage, which also marks the end of those before it.
func (j Journal) Begin(ctx context.Context, stage learn.Stage, span Span) error {
	return j.Write(ctx, spanPrefix+string(stage), span)
}

// span returns nil for a stage that has not begun.
func (j Journal) span(ctx context.Context, stage learn.Stage) (*Span, error) {
	var span *Span
	err := j.Read(ctx, spanPrefix+string(stage), &span)
	return span, err
}

// SetSpent stores the time that all attempts have had, so that even a killed one's counts.
func (j Journal) SetSpent(ctx context.Context, spent time.Duration) error {
	return j.Write(ctx, clockName, spent)
}

// Spent returns what [Journal.SetSpent] stored last, or 0.
func (j Journal) Spent(ctx context.Context) (spent time.Duration, err error) {
	err = j.Read(ctx, clockName, &spent)
	return spent, err
}
