// Package results stores a run's result, and finds it again.
//
// Within an output, a run has this layout:
//
//	[namespace/]kind/name/
//	    latest.json           names the last good result
//	    runHash/
//	        complete.json     names the finished result; written after its files
//	        TIME-RANDOM/      one attempt's files, so that two writers never mix
//	        work-DIGEST/      checkpoints for one set of inputs, removed at the end
package results

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Folder takes the files of one attempt's result.
type Folder struct {
	// Tee, if set, gets each file that is published from memory, before it is stored.
	Tee func(files map[string][]byte)

	name  string
	dir   *store.Dir
	room  Room
	note  func(format string, args ...any)
	files []v1alpha1.Artifact
}

// beganLayout starts the name of a [Folder].
const beganLayout = "20060102-150405-"

// Began reads from a folder's path when its attempt began. It is the zero time if the folder was renamed.
func Began(folder string) time.Time {
	name := path.Base(folder)
	began, _ := time.Parse(beganLayout, name[:min(len(name), len(beganLayout))])
	return began
}

// NewFolder names a new folder within a run's. Note receives what the user should know about files left out.
func NewFolder(run *store.Dir, room Room, note func(format string, args ...any)) *Folder {
	now := time.Now().UTC()
	name := fmt.Sprintf("%s%03d%.5s", now.Format(beganLayout), now.Nanosecond()/1e6, strings.ToLower(rand.Text())) // so that names sort by time
	return &Folder{name: name, dir: run.Sub(name), room: room, note: note}
}

// Name is the folder's name within the run's.
func (f *Folder) Name() string { return f.name }

// Files lists what has been published.
func (f *Folder) Files() []v1alpha1.Artifact { return f.files }

// Bytes is the size of what has been published.
func (f *Folder) Bytes() (bytes int64) {
	for _, file := range f.files {
		bytes += file.Bytes
	}
	return bytes
}

// Open reads a published file.
func (f *Folder) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return f.dir.Open(ctx, name)
}

// Publish stores one of the result's files. It goes ahead after ctx ends, since that is when work must be saved.
func (f *Folder) Publish(ctx context.Context, name string, fill func(io.Writer) error) error {
	var size byteCounter
	sum := sha256.New()
	err := f.dir.Stream(context.WithoutCancel(ctx), name, func(w io.Writer) error {
		return fill(io.MultiWriter(w, sum, &size))
	})
	if err == nil {
		f.files = append(f.files, v1alpha1.Artifact{Name: name, SHA256: fmt.Sprintf("%x", sum.Sum(nil)), Bytes: int64(size)})
	}
	return err
}

// PublishBytes is [Folder.Publish] for a file in memory.
func (f *Folder) PublishBytes(ctx context.Context, name string, data []byte) error {
	if f.Tee != nil {
		f.Tee(map[string][]byte{name: data})
	}
	err := f.dir.Write(context.WithoutCancel(ctx), name, data)
	if err == nil {
		f.files = append(f.files, v1alpha1.Artifact{Name: name, SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Bytes: int64(len(data))})
	}
	return err
}

// PublishExtra stores a file that only illustrates the result. If it cannot be made, or has no room, a note says so.
func (f *Folder) PublishExtra(ctx context.Context, name string, fill func(io.Writer) error) error {
	var data bytes.Buffer
	if err := fill(&data); err != nil {
		f.note("there is no %s: %v", name, err)
		return nil
	}
	return f.PublishIfRoom(ctx, name, data.Bytes())
}

// PublishIfRoom is [Folder.PublishExtra] for a file in memory.
func (f *Folder) PublishIfRoom(ctx context.Context, name string, data []byte) error {
	if !f.room.Fits(f.Bytes() + int64(len(data))) {
		f.note("there is no %s, as a ConfigMap has no room for it; set spec.output", name)
		return nil
	}
	return f.PublishBytes(ctx, name, data)
}

type byteCounter int64

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}
