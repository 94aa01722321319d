package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/redact"
)

// Dir is a folder, local or in an object store. Names are relative and use slashes.
// A write is atomic, and durable once it returns. A Dir is safe for concurrent use.
type Dir struct {
	bucket *blob.Bucket
	root   address // its key is this folder's prefix in the bucket
	disk   string  // the bucket's own folder, if it is local
	// hasWritten says that an object store has taken a write, so its address and credentials are right.
	hasWritten *atomic.Bool
}

// OpenDir opens a path, which it creates, or an s3, gs or azblob address.
func OpenDir(ctx context.Context, uri string) (*Dir, error) {
	if IsPath(uri) {
		// A temporary file beside its target makes the rename atomic on any mount.
		bucket, err := fileblob.OpenBucket(uri, &fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
		if err != nil {
			return nil, err
		}
		return &Dir{bucket: bucket, disk: uri}, nil
	}
	root, err := parseAddress(uri)
	if err != nil {
		return nil, err
	}
	bucket, err := root.openBucket(ctx)
	if err != nil {
		return nil, err
	}
	return &Dir{bucket: bucket, root: root, hasWritten: new(atomic.Bool)}, nil
}

// Close releases the store, for every folder that came from the same [OpenDir].
func (d *Dir) Close() error { return d.bucket.Close() }

// Sub returns a folder inside this one.
func (d *Dir) Sub(elements ...string) *Dir {
	sub := *d
	sub.root.key = d.key(path.Join(elements...))
	return &sub
}

// URI is an address that [OpenDir] takes.
func (d *Dir) URI() string {
	if d.disk != "" {
		return filepath.Join(d.disk, d.root.key)
	}
	return d.root.String()
}

func (d *Dir) key(name string) string { return path.Join(d.root.key, name) }

// describe names the file in an error, and makes a missing one match [fs.ErrNotExist].
func (d *Dir) describe(action, name string, err error) error {
	if err == nil {
		return nil
	}
	if action == "reading" && isNotFound(err) {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("%s %s: %w", action, redact.Addresses(d.Sub(name).URI()), err)
}

// Read returns a file's contents, or an error that matches [fs.ErrNotExist].
func (d *Dir) Read(ctx context.Context, name string) ([]byte, error) {
	data, err := outlast(ctx, d, func() ([]byte, error) {
		content, err := d.newReader(ctx, name)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	})
	return data, d.describe("reading", name, err)
}

// Open is [Dir.Read] as a stream.
func (d *Dir) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	reader, err := outlast(ctx, d, func() (io.ReadCloser, error) { return d.newReader(ctx, name) })
	if err != nil {
		return nil, d.describe("reading", name, err)
	}
	return reader, nil
}

// Write creates or replaces a file.
func (d *Dir) Write(ctx context.Context, name string, data []byte) error {
	return d.describe("writing", name, d.upload(ctx, name, bytes.NewReader(data), replace))
}

// Create writes a file unless it exists. Of several callers, in any processes, only one creates it.
// After an outage, a caller may be told that the file exists although it was its own request that created it.
func (d *Dir) Create(ctx context.Context, name string, data []byte) (created bool, err error) {
	if d.disk != "" {
		err = createOnDisk(d.Sub(name).URI(), data)
	} else {
		err = d.upload(ctx, name, bytes.NewReader(data), ifAbsent)
	}
	if errors.Is(err, fs.ErrExist) || gcerrors.Code(err) == gcerrors.FailedPrecondition {
		return false, nil
	}
	return err == nil, d.describe("writing", name, err)
}

// createOnDisk stands in for fileblob, whose test and rename are two steps. The file is not made durable.
func createOnDisk(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	whole := name + "." + rand.Text() + unfinishedSuffix
	defer os.Remove(whole)
	if err := os.WriteFile(whole, data, 0o666); err != nil {
		return err
	}
	err := os.Link(whole, name)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Shares and mounted buckets have no links. There a reader may briefly see the file empty.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

type writeMode int

const (
	replace writeMode = iota
	ifAbsent
)

// Stream creates or replaces a file with what fill writes. It calls fill once. If that fails, nothing changes.
func (d *Dir) Stream(ctx context.Context, name string, fill func(io.Writer) error) error {
	if d.disk != "" {
		return d.describe("writing", name, d.put(ctx, name, replace, fill))
	}
	// An upload may have to start again, so the content waits on the local disk.
	spool, err := os.CreateTemp("", "espalier-upload-")
	if err != nil {
		return err
	}
	defer spool.Close()
	if err = os.Remove(spool.Name()); err == nil {
		err = fill(spool)
	}
	if err == nil {
		err = d.upload(ctx, name, spool, replace)
	}
	return d.describe("writing", name, err)
}

func (d *Dir) upload(ctx context.Context, name string, content io.ReadSeeker, mode writeMode) error {
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	_, err = outlast(ctx, d, func() (struct{}, error) {
		ctx, guard := d.guard(ctx, stallLimit+time.Duration(size/minUploadRate)*time.Second)
		defer guard.end()
		return struct{}{}, guard.explain(d.put(ctx, name, mode, func(w io.Writer) (err error) {
			if _, err = content.Seek(0, io.SeekStart); err == nil {
				_, err = io.Copy(w, content)
			}
			return err
		}))
	})
	if err == nil && d.disk == "" {
		d.hasWritten.Store(true)
	}
	return err
}

func (d *Dir) put(ctx context.Context, name string, mode writeMode, fill func(io.Writer) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File
	writer, err := d.bucket.NewWriter(ctx, d.key(name), &blob.WriterOptions{
		ContentType: "application/octet-stream",
		IfNotExist:  mode == ifAbsent,
		BeforeWrite: func(as func(any) bool) error { as(&file); return nil },
	})
	if err != nil {
		return err
	}
	if err = fill(writer); err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abandon()
		_ = writer.Close() // after a cancel, Close only cleans up
		return err
	}
	if err = writer.Close(); err == nil && file != nil {
		err = syncFolder(filepath.Dir(file.Name()))
	}
	return err
}

// syncFolder makes a rename durable.
func syncFolder(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Delete removes a file. One that is not there is no error.
func (d *Dir) Delete(ctx context.Context, name string) error {
	ctx, guard := d.guard(ctx, stallLimit)
	defer guard.end()
	if err := d.bucket.Delete(ctx, d.key(name)); !isNotFound(err) {
		return d.describe("deleting", name, guard.explain(err))
	}
	return nil
}

// RemoveIfEmpty tidies a local folder away. An object store has no empty folders.
func (d *Dir) RemoveIfEmpty() {
	if d.disk != "" {
		_ = os.Remove(d.URI()) // which refuses one that holds anything
	}
}

const parallelDeletions = 32

// RemoveAll deletes the folder and all that it holds.
func (d *Dir) RemoveAll(ctx context.Context) error {
	if d.disk != "" {
		return os.RemoveAll(d.URI())
	}
	names, err := d.List(ctx, "")
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelDeletions)
	for _, name := range names {
		group.Go(func() error { return d.Delete(ctx, name) })
	}
	return group.Wait()
}
