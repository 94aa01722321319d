package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// previousSuffix names the file that was at a destination, for as long as nothing has replaced it.
const previousSuffix = ".previous"

// Destination is a file that the user named for a command's answer.
type Destination struct {
	name string
	// path is where links lead.
	path string
	// mode is that of the file that was there, or 0.
	mode fs.FileMode
	// isStream marks a pipe or a device, which can be written only once.
	isStream bool

	// latest is what has been written last, or is to be written to a stream.
	latest []byte
	err    error
}

// OpenDestination refuses now a file that could not be written at the end, or that is one of the command's inputs.
func OpenDestination(name string, sources ...string) (*Destination, error) {
	d := &Destination{name: name, path: name}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = d.tryFolder()
	case err != nil:
	case info.IsDir():
		return nil, input.Errorf("%s is a folder; name a file", name)
	case !info.Mode().IsRegular() || strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/"):
		d.isStream = true
	default:
		for _, source := range sources {
			if isInput(name, source) {
				return nil, input.Errorf("%s is an input of this command, and would be overwritten; name another file", name)
			}
		}
		d.mode = info.Mode().Perm()
		err = d.tryFile()
	}
	if err != nil {
		return nil, input.Errorf("%s cannot be written: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return d, nil
}

func (d *Destination) tryFolder() error {
	draft := d.draftName()
	defer os.Remove(draft)
	return os.WriteFile(draft, []byte{0}, 0o600)
}

func (d *Destination) tryFile() (err error) {
	if d.path, err = filepath.EvalSymlinks(d.name); err != nil {
		return err
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// isInput reports whether a file is a source, or would be taken for a model in a source that is a folder.
func isInput(name, source string) bool {
	if !store.IsPath(source) {
		return false
	}
	if sameFile(name, source) {
		return true
	}
	if !inputs.MayBeModel(filepath.Base(name)) {
		return false
	}
	for folder, _ := filepath.Abs(name); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if sameFile(folder, source) {
			return true
		}
	}
	return false
}

// draftName is hidden, so that no folder of models takes it for one.
func (d *Destination) draftName() string {
	return filepath.Join(filepath.Dir(d.path), ".espalier-"+rand.Text()[:8])
}

// setAside moves the file that is there out of the way, so that nobody takes it for this command's answer.
// It returns the new name, or "" if there is no file or it cannot be moved.
func (d *Destination) setAside() string {
	if d.mode == 0 || os.Rename(d.path, d.path+previousSuffix) != nil {
		return ""
	}
	return d.path + previousSuffix
}

// Write replaces the file. An error is kept for [Destination.Close], unless a later write succeeds.
func (d *Destination) Write(data []byte) {
	if d.latest != nil && d.err == nil && bytes.Equal(data, d.latest) {
		return
	}
	d.latest = data
	if !d.isStream {
		d.err = d.replace(data)
	}
}

// replace leaves the file whole, even under a kill, wherever its folder allows that.
func (d *Destination) replace(data []byte) error {
	draft := d.draftName()
	defer os.Remove(draft)
	err := os.WriteFile(draft, data, 0o666)
	if err == nil && d.mode != 0 {
		_ = os.Chmod(draft, d.mode) // some shares have no modes
	}
	if err == nil && os.Rename(draft, d.path) == nil {
		return nil
	}
	if results.IsFull(err) {
		return err
	}
	return os.WriteFile(d.path, data, 0o666) // its folder is closed, or the file is mounted by itself
}

// Close reports whether the file holds what was written last.
func (d *Destination) Close() error {
	if d.isStream && d.latest != nil {
		file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, err = file.Write(d.latest)
			err = errors.Join(err, file.Close())
		}
		d.err = err
	}
	if d.err != nil {
		return fmt.Errorf("%s could not be written: %w", d.name, d.err)
	}
	return nil
}

// SourceURIs lists the addresses of sources, for [OpenDestination].
func SourceURIs(sources []*v1alpha1.Source) (uris []string) {
	for _, source := range sources {
		uris = append(uris, source.URI)
	}
	return uris
}
