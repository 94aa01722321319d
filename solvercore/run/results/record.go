package results

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// FormatVersion is that of result.json, complete.json and the other small JSON files of a run.
const FormatVersion = report.RecordVersion

// Revision rises with each release that fixes a fault which could give a wrong answer. It is stored with a
// result, so that a kind can refuse to reuse one from before the fix. The first release stored none, which reads as 0.
const Revision = 1

const markerFile = "complete.json"

// Record is result.json: a result, readable without its resource. It leaves out the spec, whose addresses may be signed.
type Record struct {
	FormatVersion int    `json:"formatVersion"`
	Kind          string `json:"kind"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name"`
	RunHash       string `json:"runHash"`
	// Finished is in UTC. The first release stored none.
	Finished time.Time `json:"finished,omitzero"`
	wire.Summary
	Details any `json:"details,omitempty"`
}

// Stored is a finished result, as complete.json describes it. It names its folder relatively, so an output can be moved.
type Stored struct {
	FormatVersion int                 `json:"formatVersion"`
	Revision      int                 `json:"revision,omitempty"`
	Folder        string              `json:"folder"`
	Files         []v1alpha1.Artifact `json:"files"`
	Summary       wire.Summary        `json:"summary"`
	// Dir holds the files.
	Dir *store.Dir `json:"-"`
}

// PublishRecord stores result.json.
func (f *Folder) PublishRecord(ctx context.Context, record Record) error {
	record.FormatVersion, record.Finished = FormatVersion, time.Now().UTC()
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return f.PublishBytes(ctx, report.RecordFile, data)
}

// MarkComplete makes the folder the finished result of a run.
func MarkComplete(ctx context.Context, run *store.Dir, folder *Folder, summary wire.Summary) (*Stored, error) {
	stored := &Stored{FormatVersion: FormatVersion, Revision: Revision, Folder: folder.name, Files: folder.files, Summary: summary, Dir: folder.dir}
	return stored, WriteJSON(ctx, run, markerFile, stored)
}

// IsComplete reports whether this release has finished a run for these inputs. Unlike [Find], it reads none of the result's files.
func IsComplete(ctx context.Context, run *store.Dir, inputDigest string) bool {
	var stored Stored
	found, _ := ReadJSON(ctx, run, markerFile, &stored)
	return found && stored.Revision == Revision && stored.Summary.InputDigest == inputDigest
}

// Find returns a run's finished result if it answers these very inputs and its files are whole, and otherwise nil.
func Find(ctx context.Context, run *store.Dir, inputDigest string) (*Stored, error) {
	var stored Stored
	found, err := ReadJSON(ctx, run, markerFile, &stored)
	if err != nil || !found || stored.Summary.InputDigest != inputDigest {
		return nil, err
	}
	stored.Dir = run.Sub(stored.Folder)
	for _, file := range stored.Files {
		if whole, err := isWhole(ctx, stored.Dir, file); err != nil || !whole {
			return nil, err
		}
	}
	return &stored, nil
}

// ReadJSON reads a file that has a formatVersion. A missing or damaged one counts as not found.
func ReadJSON(ctx context.Context, folder *store.Dir, name string, target any) (found bool, err error) {
	data, err := folder.Read(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, Unusable(err)
	}
	var head struct{ FormatVersion int }
	_ = json.Unmarshal(data, &head) // damage shows below
	if err := input.CheckVersion(folder.Sub(name).URI(), head.FormatVersion, FormatVersion); err != nil {
		return false, err
	}
	return json.Unmarshal(data, target) == nil, nil
}

// Unusable words an error of the output for the user. It returns nil for nil.
func Unusable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the result could not be kept; check output: %w", err)
}

// IsFull reports whether an error is that of a full disk or quota.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

func isWhole(ctx context.Context, folder *store.Dir, file v1alpha1.Artifact) (bool, error) {
	content, err := folder.Open(ctx, file.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return fmt.Sprintf("%x", sum.Sum(nil)) == file.SHA256, err
}
