// Package journal keeps a search's evaluations durably.
//
// A journal is a folder of immutable segments in JSON lines, each starting with its format version.
// An attempt writes only segments that carry its own random name, so two writers cannot damage each
// other's. Each commit is a small segment, and an attempt merges its own from time to time. An
// entry that appears twice counts once, so a merge may be cut off anywhere.
package journal

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	formatVersion = 2
	suffix        = ".jsonl"
	// An attempt merges its small segments when they reach either of these.
	mergeCount = 256
	mergeBytes = 8 << 20

	parallelCalls = 16
)

// Record is one finished evaluation. It names its inputs, so it outlives a change of the catalogue.
type Record struct {
	Request  evaluate.Request  `json:"request"`
	Response evaluate.Response `json:"response"`
}

// Task is a design that has been given a number and a seed.
type Task struct {
	ID   int   `json:"id"`
	Seed int64 `json:"seed"`
	space.Design
}

// Plan is the state of a search after a proposal.
type Plan struct {
	// Next is the first ID that has not been given out.
	Next int `json:"next"`
	// Awaited are the tasks that had no record yet.
	Awaited []Task `json:"awaited"`
	// Setting identifies what the designs and the state refer to: the catalogue, the goal and the imported evaluations.
	Setting   string `json:"setting"`
	BatchSize int    `json:"batchSize"`
	// State is the method's.
	State json.RawMessage `json:"state,omitempty"`
}

// entry is one line. It has one of its fields.
type entry struct {
	FormatVersion int     `json:"formatVersion,omitempty"`
	Plan          *Plan   `json:"plan,omitempty"`
	Record        *Record `json:"evaluation,omitempty"`
}

// Writer adds to a journal. It is for one goroutine at a time.
type Writer struct {
	folder   *store.Dir
	attempt  string
	segments int

	// unmerged names the small segments, and plan and records are what is worth keeping of them.
	unmerged      []string
	plan, records []byte
}

// NewWriter starts an attempt.
func NewWriter(folder *store.Dir) *Writer {
	return &Writer{folder: folder, attempt: strings.ToLower(rand.Text()[:12])}
}

// Commit stores records, and a plan if there is a new one. They are durable when it returns.
func (w *Writer) Commit(ctx context.Context, plan *Plan, records []Record) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	if plan != nil {
		if err := encoder.Encode(entry{Plan: plan}); err != nil {
			return err
		}
	}
	planBytes := lines.Len()
	for i := range records {
		if err := encoder.Encode(entry{Record: &records[i]}); err != nil {
			return err
		}
	}
	name, err := w.write(ctx, lines.Bytes())
	if err != nil {
		return err
	}
	if plan != nil {
		w.plan = lines.Bytes()[:planBytes]
	}
	w.unmerged, w.records = append(w.unmerged, name), append(w.records, lines.Bytes()[planBytes:]...)
	if len(w.unmerged) >= mergeCount || len(w.records) >= mergeBytes {
		return w.Merge(ctx)
	}
	return nil
}

// Merge replaces the attempt's small segments with one, which keeps only the latest plan.
func (w *Writer) Merge(ctx context.Context) error {
	if len(w.unmerged) < 2 {
		return nil
	}
	if _, err := w.write(ctx, w.plan, w.records); err != nil {
		return err
	}
	var deleting errgroup.Group
	deleting.SetLimit(parallelCalls)
	for _, name := range w.unmerged {
		deleting.Go(func() error { return w.folder.Delete(ctx, name) })
	}
	w.unmerged, w.plan, w.records = nil, nil, nil
	return deleting.Wait()
}

func (w *Writer) write(ctx context.Context, parts ...[]byte) (string, error) {
	w.segments++
	name := fmt.Sprintf("%s-%07d%s", w.attempt, w.segments, suffix)
	header := fmt.Appendf(nil, "{\"formatVersion\":%d}\n", formatVersion)
	if err := w.folder.Write(ctx, name, slices.Concat(header, slices.Concat(parts...))); err != nil {
		return "", errors.Join(errors.New("the journal could not be kept"), err)
	}
	return name, nil
}
