// Package pods spreads a training's tasks over processes that meet only in a store.
//
// The leader's [Executor] has its own threads, and gains the slots of each helper whose heartbeat it sees. It hands a
// whole task to one helper, so a paired comparison stays on one machine. Nobody waits for a helper that has not
// started. A pod that dies costs only the tasks that it was running: a new leader inherits those that the helpers hold.
// The shared folder has:
//
//	helpers/HELPER               a heartbeat, whose name ends with the number of slots
//	tasks/HELPER/LEADER.NUMBER   a task, which its helper deletes once the record is stored
//	records/LEADER.NUMBER        its record, which the leader deletes once it is read
//
// Each life of a pod has a new name, so nothing that an earlier one left is mistaken for its own.
package pods

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/task"
)

const (
	helpersFolder = "helpers"
	tasksFolder   = "tasks"
	recordsFolder = "records"

	defaultPatience  = 20 * time.Second
	beatsPerPatience = 5
	// A side that expects a file looks for it after the shortest pause, and then less and less often.
	shortestPause = 20 * time.Millisecond
	longestPause  = 300 * time.Millisecond
)

// order is a task as it is stored. Its policies are files, since their parts have no other common form.
type order struct {
	Task     task.Task
	Policies [][]byte
}

// reply is a record as it is stored.
type reply struct {
	Record *task.Record
	Label  []byte // the task's
	// Slots is the helper's present number, which falls if its solves do not fit in memory together.
	Slots int
}

func newOrder(t task.Task) (order, error) {
	o := order{Task: t}
	o.Task.Policies = nil
	for _, p := range t.Policies {
		file, err := p.Encode()
		if err != nil {
			return o, err
		}
		o.Policies = append(o.Policies, file)
	}
	return o, nil
}

func (o order) task(reader policy.Reader) (task.Task, error) {
	t := o.Task
	for _, file := range o.Policies {
		p, err := reader.Decode("of a task", file)
		if err != nil {
			return t, err
		}
		t.Policies = append(t.Policies, p)
	}
	return t, nil
}

// With these options neither constructor can fail. Making one for each file would cost more than a small file does.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
		return decoder
	})
)

// encode compresses, since a task's policies are much alike.
func encode(value any) ([]byte, error) {
	var plain bytes.Buffer
	err := gob.NewEncoder(&plain).Encode(value)
	return packer().EncodeAll(plain.Bytes(), nil), err
}

func decode(data []byte, value any) error {
	plain, err := unpacker().DecodeAll(data, nil)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(plain)).Decode(value)
}

// awaitFor returns nil if none of an executor's tasks ends within the time.
func awaitFor(ctx context.Context, executor task.Executor, limit time.Duration) (*task.Record, error) {
	short, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	record, err := executor.Await(short)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ctx.Err()
	}
	return record, err
}

// repeat takes a step at once and then after each pause that it returns, until ctx ends.
func repeat(ctx context.Context, step func() (pause time.Duration)) {
	for ctx.Err() == nil {
		pause := step()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
